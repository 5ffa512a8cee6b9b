package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// Refresh replaces the statistics of the guests on these nodes by what the nodes say now, as a write
// needs it, and adds guests that have appeared there. A guest that its node does not confirm gets the
// status Unknown, and keeps its name. It requests GET /nodes/{node}/{guest}.
func (s *Survey) Refresh(ctx context.Context, guests []Guest, nodes ...string) []Guest {
	types := []pve.GuestType{pve.VM, pve.Container}
	lists := make([][]Guest, len(nodes)*len(types))
	s.Each("guests", len(lists), func(i int) string { return nodes[i/len(types)] }, func(i int) error {
		node, kind := nodes[i/len(types)], types[i%len(types)]
		rows, err := Try[[]pve.Resource](ctx, s, node, ops.GetNodeGuest{Type: kind, Node: node})
		for _, row := range rows {
			row.Node, row.Type = client.Text(node), client.Text(kind)
			if guest, ok := guestIn(row); ok {
				lists[i] = append(lists[i], guest)
			}
		}
		return err
	})
	listed, fresh := map[int]Guest{}, map[int]Guest{}
	for _, guest := range guests {
		listed[guest.ID] = guest
		if slices.Contains(nodes, guest.Node) {
			guest.Status = Unknown
		}
		fresh[guest.ID] = guest
	}
	for _, guest := range slices.Concat(lists...) {
		// A node's own list knows neither pools nor HA, and calls a paused VM running.
		old := listed[guest.ID]
		guest.Pool, guest.HAState, guest.CPUs = old.Pool, old.HAState, old.CPUs
		guest.MaxMem = cmp.Or(guest.MaxMem, old.MaxMem)
		if guest.Status == Running && old.Active() {
			guest.Status = old.Status
		}
		fresh[guest.ID] = guest
	}
	return slices.SortedFunc(maps.Values(fresh), func(a, b Guest) int { return a.ID - b.ID })
}

// ReadConfig reads settings that a write may rest on. It requests GET /nodes/{node}/{guest}/{vmid}/config.
func ReadConfig(ctx context.Context, call *pve.Call, guest pve.Guest) (guestconf.Config, error) {
	reply, err := call.Do(ctx, ops.GetGuestConfig{Type: guest.Type, Node: guest.Node, VMID: guest.ID})
	if err != nil {
		return nil, err
	}
	for name, value := range gjson.ParseBytes(reply.Data).ForEach {
		// Proxmox leaves out what is unset. To take a null for that would wipe tags, or reuse a disk's slot.
		if value.Type == gjson.Null {
			return nil, gate.Refusef("the settings of %s came with null for %s, so they cannot be changed safely; try again", guest, name.Str)
		}
	}
	config := guestconf.FromJSON(gjson.ParseBytes(reply.Data))
	if config["digest"] == "" {
		return nil, gate.Refusef("the settings of %s came without a digest, so they cannot be changed safely; try again", guest)
	}
	return config, nil
}
