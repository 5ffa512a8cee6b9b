package capacity

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// mostSettingsRead caps the guests whose settings one call reads.
const mostSettingsRead = 500

// mobility is what a guest needs of a node on which it is to start once its own is gone.
type mobility struct {
	// tied says that it needs a disk or a device that only its own node has.
	tied bool
	// storages must be there; replicas are the nodes that have its local disks, and nil if it has none.
	storages, replicas []string
	// threads is the fewest that a node must have. QEMU is refused a VM with more cores, even if they are not plugged in.
	threads float64
}

// readMobility reads the settings of the running guests, node by node and the busiest first, so that the cap leaves some nodes with an answer.
func (f *Facts) readMobility(ctx context.Context, survey *inventory.Survey) {
	replicas, jobsKnown := survey.ReadReplicas(ctx, false)
	shared := map[string]bool{}
	for _, storage := range f.Storages {
		shared[storage.ID] = storage.Shared
	}
	guests, given := f.activeOn(""), f.allotments()
	slices.SortStableFunc(guests, func(a, b inventory.Guest) int {
		return cmp.Or(cmp.Compare(given[b.Node].memory, given[a.Node].memory), strings.Compare(a.Node, b.Node))
	})
	asked := min(len(guests), mostSettingsRead)
	survey.MissGuests("disks", guests[asked:], fmt.Sprintf("only the settings of %d guests are read", mostSettingsRead))
	read := make([]*mobility, asked)
	survey.EachGuest("disks", guests[:asked], func(i int) error {
		guest := guests[i]
		// Pending changes count, since a start applies them.
		config, err := inventory.Try[guestconf.Config](ctx, survey, guest.Node, ops.GetGuestConfig{Type: guest.Type, Node: guest.Node, VMID: guest.ID})
		if err != nil || !jobsKnown {
			return err
		}
		read[i] = new(mobilityOf(guest.Type, config, shared, replicas[guest.ID]))
		return nil
	})
	f.mobility = map[int]*mobility{}
	for i, m := range read {
		f.mobility[guests[i].ID] = m
	}
}

// mobilityOf takes from shared, for each storage that can be seen, whether it is shared.
func mobilityOf(kind pve.GuestType, config guestconf.Config, shared map[string]bool, replicas []string) (m mobility) {
	if kind == pve.VM {
		m.threads = float64(config.VCPUs())
	}
	m.tied = slices.ContainsFunc(config.Keys("hostpci", "usb", "dev"), func(key string) bool {
		return guestconf.Property(config[key], "mapping") == "" && !strings.Contains(config[key], "spice")
	})
	for _, volume := range config.Volumes() {
		switch isShared, seen := shared[volume.Storage]; {
		case volume.Unused(), volume.ISO, volume.CloudInit, volume.Shared:
		case volume.Storage == "":
			m.tied = true
		case isShared:
			m.storages = append(m.storages, volume.Storage)
		case seen:
			m.replicas = replicas
			m.tied = m.tied || len(replicas) == 0 || !volume.Replicable
		}
	}
	return m
}
