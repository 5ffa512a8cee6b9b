package capacity

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/mobility"
)

// mostSettingsRead caps the guests whose settings one call reads.
const mostSettingsRead = 500

// readMobility reads the settings of the running guests, node by node and the busiest first, so that the cap leaves some nodes with an answer.
func (f *Facts) readMobility(ctx context.Context, survey *inventory.Survey) {
	replicas, jobsKnown := survey.ReadReplicas(ctx, false)
	shared := mobility.SharingOf(f.Cluster)
	guests, given := f.activeOn(""), f.allotments()
	slices.SortStableFunc(guests, func(a, b inventory.Guest) int {
		return cmp.Or(cmp.Compare(given[b.Node].memory, given[a.Node].memory), strings.Compare(a.Node, b.Node))
	})
	asked := min(len(guests), mostSettingsRead)
	survey.MissGuests("disks", guests[asked:], fmt.Sprintf("only the settings of %d guests are read", mostSettingsRead))
	read := make([]*mobility.Needs, asked)
	survey.EachGuest("disks", guests[:asked], func(i int) error {
		guest := guests[i]
		// Pending changes count, since a start applies them.
		config, err := inventory.Try[guestconf.Config](ctx, survey, guest.Node, ops.GetGuestConfig{Type: guest.Type, Node: guest.Node, VMID: guest.ID})
		if err != nil || !jobsKnown {
			return err
		}
		read[i] = new(mobility.NeedsOf(guest.Type, config, shared, replicas[guest.ID]))
		return nil
	})
	f.mobility = map[int]*mobility.Needs{}
	for i, m := range read {
		f.mobility[guests[i].ID] = m
	}
}
