package pve

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// ArgVMID is the argument that names a guest.
const ArgVMID = "vmid"

// What a tool can have found for it: a guest from vmid and node, a task's node from upid,
// or a firewall from level and the name that goes with it.
const (
	TargetVM tool.TargetKind = iota + 1
	TargetContainer
	TargetGuest
	TargetTask
	TargetFirewall
)

// Found is a call's tool.Target.
type Found struct {
	// Guest is set for a tool whose target is a guest; Node for those and for a task.
	Guest Guest
	Node  string
	// Firewall is set for a tool whose target is a firewall, and Guest too where it is a guest's.
	Firewall Firewall

	// known holds, by id, the guests that the call has looked up, to name them in a question.
	known sync.Map
}

// NewTarget returns a target of which nothing has been found.
func NewTarget() tool.Target { return &Found{} }

// NoteFound lets a question name a guest that the handler has found by other means than FindGuest.
func (f *Found) NoteFound(guest Guest) { f.known.Store(guest.ID, guest) }

// guestTypes lists the types that a target may have.
func guestTypes(kind tool.TargetKind) []GuestType {
	return map[tool.TargetKind][]GuestType{TargetVM: {VM}, TargetContainer: {Container}, TargetGuest: {VM, Container}}[kind]
}

// Find implements tool.Target.
func (f *Found) Find(ctx context.Context, call *tool.Call) (err error) {
	f.Node = call.Given(tool.ArgNode)
	if call.Tool.Target == TargetFirewall {
		return f.findFirewall(ctx, call)
	}
	if call.Tool.Target == TargetTask {
		// A task's record is only on the node that ran it, whatever the caller believes.
		upid, err := ParseUPID(call.Given(tool.ArgUPID))
		if err != nil {
			return gate.Refusef("upid is not a task id; give it whole, from UPID: to the closing colon")
		}
		f.Node = upid.Node
	}
	types := guestTypes(call.Tool.Target)
	if len(types) == 0 {
		return nil
	}
	query := GuestQuery{Ref: call.Given(ArgVMID), Node: f.Node}
	if len(types) == 1 {
		query.Type = types[0]
	}
	f.Guest, err = CallOf(call).FindGuest(ctx, query)
	f.Node = f.Guest.Node
	return err
}

// StandIns implements tool.Target.
func (f *Found) StandIns(call *tool.Call) (standIns []tool.Target) {
	types := guestTypes(call.Tool.Target)
	if len(types) == 1 && call.Given(tool.ArgNode) != "" && strings.Trim(call.Given(ArgVMID), "0123456789") == "" {
		return nil
	}
	for _, guestType := range types {
		standIns = append(standIns, &Found{Guest: Guest{ID: guestconf.LowestID, Type: guestType, Node: "node"}, Node: "node"})
	}
	return standIns
}

// Pin implements tool.Target: a guest is named by its id alone.
func (f *Found) Pin(arguments map[string]jsontext.Value) {
	if f.Guest.ID != 0 {
		arguments[ArgVMID] = tool.Value(strconv.Itoa(f.Guest.ID)).Data
		delete(arguments, tool.ArgNode)
	}
}

// Subjects implements tool.Target. A guest is known again by its settings, and a free id by its being free.
func (f *Found) Subjects(ctx context.Context, call *tool.Call, steps []gate.Step) ([]tool.Subjects, error) {
	operations := call.Gate().Catalog()
	aimed, involved := make([][]int, len(steps)), make([][]int, len(steps))
	for i, step := range steps {
		aimed[i], involved[i] = Named(operations.Find(step.Request.Operation), step.Request.Params)
	}
	guests, err := f.guestsAmong(ctx, NewReader(call), slices.Concat(slices.Concat(aimed, involved)...))
	subjects := make([]tool.Subjects, len(steps))
	for i, step := range steps {
		about := &subjects[i]
		name := func(ids []int) string {
			var names []string
			for _, id := range ids {
				read := gate.Request{Operation: "GET /cluster/nextid", Params: url.Values{"vmid": {strconv.Itoa(id)}}}
				if guest, exists := guests[id]; exists {
					if names = append(names, guest.String()); !guest.NodeOffline {
						read = guest.Request("GET", "/config")
					}
				}
				about.Witnesses = append(about.Witnesses, gate.Witness{Operation: read.Operation, Params: read.Params, Of: fmt.Sprint("guest ", id)})
			}
			return strings.Join(names, " and ")
		}
		about.Aimed, about.Involved = name(aimed[i]), name(involved[i])
		// A guest's own path is only an index.
		if object, exists := step.Object(operations); exists && !strings.HasSuffix(object.Operation, "{vmid}") {
			about.Witnesses = append(about.Witnesses, object)
		}
	}
	return subjects, err
}

// guestsAmong returns those of the guests that exist and can be seen. It costs no request where the call has found each with its name.
func (f *Found) guestsAmong(ctx context.Context, reader Reader, ids []int) (map[int]Guest, error) {
	guests, unnamed := map[int]Guest{}, map[int]bool{}
	for _, id := range ids {
		if guest, found := f.known.Load(id); found {
			guests[id] = guest.(Guest)
		}
		if guests[id].Name == "" {
			unnamed[id] = true
		}
	}
	if len(unnamed) == 0 {
		return guests, nil
	}
	listed, err := reader.Guests(ctx)
	listed = slices.DeleteFunc(listed, func(guest Guest) bool { return !unnamed[guest.ID] })
	reader.nameNewGuests(ctx, listed)
	for _, guest := range listed {
		guests[guest.ID] = guest
	}
	return guests, err
}
