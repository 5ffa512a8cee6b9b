package pve

import (
	"context"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// Reader makes the look-ups that tools, preflights and diagnoses share. They need no declaration, and change nothing.
type Reader struct{ session gate.Reader }

// NewReader reads through a session.
func NewReader(session gate.Reader) Reader { return Reader{session} }

// IsInventory recognises the request for the list of all guests.
func IsInventory(request gate.Request) bool {
	kind := request.Params.Get("type")
	return request.Operation == "GET /cluster/resources" && (kind == "" || kind == "vm")
}

// Guests lists every guest that the credentials can see. Ids, types and nodes are current;
// names come from statistics, which lag.
func (r Reader) Guests(ctx context.Context) ([]Guest, error) {
	reply, err := r.session.Lookup(ctx, gate.Request{Operation: "GET /cluster/resources"})
	if err != nil {
		return nil, err
	}
	guests := make([]Guest, 0, GuestsIn(reply.Data))
	if err := EachResource(reply.Data, nil, func(row Resource) {
		if guest, ok := row.AsGuest(); ok {
			guests = append(guests, guest)
		}
	}); err != nil {
		return nil, err
	}
	slices.SortFunc(guests, func(a, b Guest) int { return a.ID - b.ID })
	return guests, nil
}

// GuestByID finds one of Guests.
func (r Reader) GuestByID(ctx context.Context, id int) (guest Guest, seen bool, err error) {
	guests, err := r.Guests(ctx)
	if at := slices.IndexFunc(guests, func(guest Guest) bool { return guest.ID == id }); at >= 0 {
		return guests[at], true, nil
	}
	return Guest{}, false, err
}
