package workflow

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// guestSettings is a guest's configuration in wire form, with its pending values and its digest.
type guestSettings map[string]string

func readGuestSettings(ctx context.Context, call *tool.Call) (guestSettings, error) {
	settings, err := readGuestConfig(ctx, call, call.Guest)
	return guestSettings(settings), err
}

// editOf begins a change of the call's guest.
func editOf(call *tool.Call) ops.PutGuestConfig {
	return ops.PutGuestConfig{Type: call.Guest.Type, Node: call.Guest.Node, VMID: call.Guest.ID}
}

// settingSchema describes one setting of the call's guest, or is nil.
func settingSchema(call *tool.Call, name string) *apispec.Schema {
	return call.Gate().Catalog().Find(editOf(call).OperationID()).Newest().Param(name)
}

// guestChange is the account of a change to a guest's settings.
type guestChange struct {
	tool.Receipt
	tool.Difference
	// Disk is the slot that a new disk was given.
	Disk string `json:"disk,omitempty"`
	// Pending names the changed settings that the guest takes only when it is next started.
	Pending []string `json:"pending,omitempty"`
	// NotApplied says which settings were stored but have no effect, and why.
	NotApplied string `json:"not_applied,omitempty"`

	unchecked []string
}

// apply sends an edit that was worked out from these settings. Without the caller's digest it carries
// theirs, so that neither the edit nor its undo rests on settings that have changed since.
func (s guestSettings) apply(ctx context.Context, call *tool.Call, edit gate.Operation) (guestChange, error) {
	request, err := gate.Encode(edit)
	if err != nil {
		return guestChange{}, err
	}
	request.Params.Set("digest", cmp.Or(request.Params.Get("digest"), s["digest"]))
	if err := call.Check(ctx, request); err != nil {
		return guestChange{}, err
	}
	change := guestChange{Difference: call.Compare(ctx, s.withBootOrderAfter(request)), NotApplied: s.idleCloudInit(request)}
	if change.Receipt, err = call.Send(ctx, request); err != nil || call.DryRun() {
		return change, err
	}
	change.notePending(ctx, call, func(key string) bool { return change.Before[key] != nil || change.After[key] != nil })
	return change, nil
}

// withBootOrderAfter adds what Proxmox does unasked, so that the undo covers it: a deleted device leaves the boot order.
func (s guestSettings) withBootOrderAfter(request gate.Request) gate.Request {
	list, ok := strings.CutPrefix(s["boot"], "order=")
	order, deleted := strings.Split(list, ";"), apispec.SplitList(request.Params.Get("delete"))
	left := slices.DeleteFunc(slices.Clone(order), func(device string) bool { return slices.Contains(deleted, device) })
	if !ok || len(left) == len(order) || request.Params.Has("boot") || slices.Contains(deleted, "boot") {
		return request
	}
	request.Params = maps.Clone(request.Params)
	request.Params.Set("boot", "order="+strings.Join(left, ";"))
	return request
}

// idleCloudInit warns of cloud-init settings for a VM that has no drive to hand them over on.
func (s guestSettings) idleCloudInit(request gate.Request) string {
	var idle []string
	isDrive := func(name, value string) bool {
		return inSettingFamily(name, "ide", "sata", "scsi") && strings.Contains(tool.DriveVolume(value), "cloudinit")
	}
	for name, value := range s {
		if isDrive(name, value) {
			return ""
		}
	}
	for _, name := range slices.Sorted(maps.Keys(request.Params)) {
		if isDrive(name, request.Params.Get(name)) {
			return ""
		}
		if inSettingFamily(name, "ipconfig") || slices.Contains([]string{"ciuser", "cipassword", "sshkeys", "nameserver", "searchdomain"}, name) {
			idle = append(idle, name)
		}
	}
	if len(idle) == 0 || !strings.Contains(request.Operation, "/qemu/") {
		return ""
	}
	return strings.Join(idle, ", ") + `: stored, but the VM has no cloud-init drive; add one with update_guest and params {"ide0":"STORAGE:cloudinit"}`
}

// inSettingFamily says whether a name is one of the families with a number, as net0 is of net.
func inSettingFamily(name string, families ...string) bool {
	family := strings.TrimRight(name, "0123456789")
	return family != name && slices.Contains(families, family)
}

func (c *guestChange) notePending(ctx context.Context, call *tool.Call, changed func(key string) bool) {
	reply, err := call.Do(ctx, pendingOf(call.Guest))
	if err != nil {
		c.unchecked = []string{"whether the change waits for a restart: " + inventory.Reason(err)}
		return
	}
	for _, row := range gjson.ParseBytes(reply.Data).Array() {
		if key := row.Get("key").Str; isPending(row) && changed(key) {
			c.Pending = append(c.Pending, key)
		}
	}
	slices.Sort(c.Pending)
}

// undoneBy replaces the undo, for a tool whose arguments are not settings themselves.
func (c guestChange) undoneBy(undo map[string]jsontext.Value) guestChange {
	c.Undo, c.CannotUndo = undo, nil
	return c
}

func (c guestChange) result(call *tool.Call) tool.Result {
	if call.DryRun() {
		c.Undo = nil
	}
	if len(c.Pending) > 0 {
		c.Detail = "what is pending applies when the guest is next started or rebooted through Proxmox"
	}
	result := c.ResultWithin(c)
	result.Unchecked = c.unchecked
	return result
}

// unchangedGuest is the result of a call that asked for what is already so.
func unchangedGuest(call *tool.Call) tool.Result {
	return tool.Receipt{
		State: tool.StateDone, Operation: call.Tool.Name, Node: call.Guest.Node, VMID: call.Guest.ID,
		Detail: "it was so already, and nothing was sent",
	}.Result()
}

// GetPendingChanges leaves out the settings that have no pending change, which Proxmox lists too.
func (Set) GetPendingChanges(ctx context.Context, call *tool.Call, _ generated.GetPendingChangesArgs) (tool.Result, error) {
	result, err := call.Read(ctx, pendingOf(call.Guest))
	result.Keep = isPending
	return result, err
}

func pendingOf(guest gate.Guest) ops.GetGuestPending {
	return ops.GetGuestPending{Type: guest.Type, Node: guest.Node, VMID: guest.ID}
}

func isPending(row gjson.Result) bool {
	return row.Get("pending").Exists() || row.Get("delete").Int() != 0
}
