package pve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// GuestQuery is a caller's way to name a guest.
type GuestQuery struct {
	// Ref is an id or a name; digits are always an id.
	Ref string
	// Node is optional.
	Node string
	Type GuestType
}

// namelessLookups bounds the requests spent on guests that are too new to have statistics.
const namelessLookups = 16

// unnamedCluster is what the settings call a cluster that is not one of a list.
const unnamedCluster = "default"

// FindGuest resolves a query on fresh data. An id with its node and type costs no request.
// In a call that may write, a name is checked against the guest's own settings.
func (c *Call) FindGuest(ctx context.Context, query GuestQuery) (Guest, error) {
	if query.Ref == "" {
		return Guest{}, gate.Refusef("vmid is empty; give a guest's id or name")
	}
	if !gate.OnlyOf(query.Node, "-_.") {
		return Guest{}, gate.Refusef("node is not a valid name; leave it out, and the guest's node is looked up")
	}
	find := c.findByName
	if strings.Trim(query.Ref, "0123456789") == "" {
		find = c.findByID
	}
	guest, err := find(ctx, query)
	if err == nil {
		c.NoteFound(guest)
	}
	return guest, err
}

// GuestID takes an id as it is, since the guest may be gone or hidden, and looks a name up. It gives 0 for neither.
func (c *Call) GuestID(ctx context.Context, ref string) (int, error) {
	switch id, err := strconv.Atoi(ref); {
	case ref == "" || err == nil && guestconf.IsID(id):
		return id, nil
	case err == nil:
		return 0, notAnID()
	}
	guest, err := c.FindGuest(ctx, GuestQuery{Ref: ref})
	return guest.ID, err
}

func notAnID() error {
	return gate.Refusef("vmid is not a guest id: ids run from %d to %d", guestconf.LowestID, guestconf.HighestID)
}

func (c *Call) findByID(ctx context.Context, query GuestQuery) (Guest, error) {
	id, err := strconv.Atoi(query.Ref)
	if err != nil || !guestconf.IsID(id) {
		return Guest{}, notAnID()
	}
	if query.Node != "" && query.Type != AnyGuest {
		return Guest{ID: id, Type: query.Type, Node: query.Node}, nil
	}
	guests, err := c.Guests(ctx)
	if err != nil {
		return Guest{}, err
	}
	at := slices.IndexFunc(guests, func(guest Guest) bool { return guest.ID == id })
	if at < 0 {
		return Guest{}, c.noSuchGuest(ctx, guests, fmt.Sprintf("there is no %s with id %d", query.Type.Noun(), id))
	}
	return guests[at], query.mismatch(guests[at])
}

// mismatch says how a guest differs from the type and node that the caller gave.
func (q GuestQuery) mismatch(guest Guest) error {
	switch {
	case q.Type != AnyGuest && guest.Type != q.Type:
		return gate.Refusef("%s%s", guest, isNot(q.Type))
	case q.Node != "" && !SameNode(q.Node, guest.Node):
		return gate.Refusef("%s is not on %s; leave node out or correct it", guest, q.Node)
	}
	return nil
}

func (c *Call) findByName(ctx context.Context, query GuestQuery) (Guest, error) {
	if len(query.Ref) > 255 || !gate.OnlyOf(query.Ref, "-_.") {
		return Guest{}, gate.Refusef("vmid is neither an id nor a guest's name, which holds only letters, digits, dots and hyphens")
	}
	guests, err := c.Guests(ctx)
	if err != nil {
		return Guest{}, err
	}
	writing := !c.Tool.Hints.ReadOnly
	if writing || len(named(guests, query.Ref)) == 0 {
		c.nameNewGuests(ctx, guests)
	}
	nameless := len(named(guests, ""))
	namesakes := named(guests, query.Ref)
	candidates := slices.DeleteFunc(slices.Clone(namesakes), func(guest Guest) bool { return query.mismatch(guest) != nil })
	switch {
	case len(candidates) > 1:
		reason := fmt.Sprintf("%d guests are named %s: %s; give the id", len(candidates), query.Ref, listGuests(candidates))
		return Guest{}, &gate.Refusal{Limit: gate.LimitArguments, Reason: reason, Ambiguous: true}
	case len(candidates) == 0 && len(namesakes) > 0:
		return Guest{}, query.mismatch(namesakes[0])
	case len(candidates) == 0:
		return Guest{}, c.noSuchGuest(ctx, guests, unknownName(query, guests, nameless))
	case !writing:
		return candidates[0], nil
	}
	guest := candidates[0]
	if guest.NodeOffline {
		c.Doubtf("%s is offline, so the name of %s cannot be confirmed; if it is the one you mean, repeat the call with vmid=%d", guest.Node, guest, guest.ID)
		return guest, nil
	}
	own, err := c.ownName(ctx, guest)
	if err != nil {
		return Guest{}, err
	}
	if !strings.EqualFold(own, query.Ref) {
		return Guest{}, gate.Refusef("%s %d is listed as %s, but its own settings do not have that name; give the id", guest.Type.Noun(), guest.ID, query.Ref)
	}
	if nameless > 0 {
		c.Doubtf("the names of %d guests cannot be read (a node may be down), so %s may not be the only one of its name; "+
			"if it is the one you mean, repeat the call with vmid=%d", nameless, guest, guest.ID)
	}
	return guest, nil
}

// named matches without regard to case, as host names do, so that web and WEB count as ambiguous.
func named(guests []Guest, name string) []Guest {
	var matches []Guest
	for _, guest := range guests {
		if strings.EqualFold(guest.Name, name) {
			matches = append(matches, guest)
		}
	}
	return matches
}

// nameNewGuests fills in the names of guests that have no statistics yet, where their node answers.
func (r Reader) nameNewGuests(ctx context.Context, guests []Guest) {
	if len(named(guests, "")) == 0 {
		return
	}
	nodes, err := r.Nodes(ctx)
	if err != nil {
		return
	}
	var nameless []*Guest
	for i, guest := range guests {
		if guest.Name == "" && slices.ContainsFunc(nodes, func(node Node) bool { return node.Name == guest.Node && node.Online() }) {
			nameless = append(nameless, &guests[i])
		}
	}
	var failed atomic.Bool
	abreast.Each(min(len(nameless), namelessLookups), func(i int) {
		// A node that has just died is still listed as online, and each request to it waits in vain.
		if failed.Load() {
			return
		}
		if name, err := r.ownName(ctx, *nameless[i]); err != nil {
			failed.Store(true)
		} else {
			nameless[i].Name = cmp.Or(name, "unnamed "+nameless[i].Type.Noun())
		}
	})
}

// ownName takes a container's name from its status, which is as fresh as its settings:
// Proxmox refuses those to most callers once they hold env.
func (r Reader) ownName(ctx context.Context, guest Guest) (string, error) {
	source := "/config"
	if guest.Type == Container {
		source = "/status/current"
	}
	reply, err := r.session.Lookup(ctx, guest.Request("GET", source))
	return gjson.GetBytes(reply.Data, "name").String(), err
}

func unknownName(query GuestQuery, guests []Guest, nameless int) string {
	text := fmt.Sprintf("no %s is named %s", query.Type.Noun(), query.Ref)
	similar := slices.DeleteFunc(slices.Clone(guests), func(guest Guest) bool {
		return !strings.Contains(strings.ToLower(guest.Name), strings.ToLower(query.Ref))
	})
	if len(similar) > 0 {
		text += " (similar: " + listGuests(similar) + ")"
	}
	if nameless > 0 {
		text += fmt.Sprintf(", though the names of %d guests cannot be read (a node may be down)", nameless)
	}
	return text
}

func (r Reader) noSuchGuest(ctx context.Context, guests []Guest, what string) error {
	if name := r.session.Gate().Name(); name != unnamedCluster {
		what = "in cluster " + name + ", " + what
	}
	if len(guests) == 0 {
		if hint := r.MissingRights(ctx, []string{"VM.Audit"}); hint != "" {
			return gate.Refusef("%s that can be seen: %s", what, hint)
		}
	}
	return gate.Refusef("%s; list the guests that these credentials can see, and give one's id", what)
}

func listGuests(guests []Guest) string {
	const most = 8
	var texts []string
	for _, guest := range guests[:min(len(guests), most)] {
		texts = append(texts, guest.String())
	}
	if len(guests) > most {
		texts = append(texts, fmt.Sprintf("%d more", len(guests)-most))
	}
	return strings.Join(texts, ", ")
}
