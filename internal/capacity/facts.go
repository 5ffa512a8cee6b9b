// Package capacity judges whether a cluster has room: now, after the loss of a node, and as its storages fill.
// Gather reads the facts, and Judge is a pure function of them.
package capacity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// mostGuestHistories caps the histories that one call reads; on version 9 each is over 100 kB.
const mostGuestHistories = 200

// Facts are all that was seen. What could not be read is noted in the survey.
type Facts struct {
	inventory.Cluster
	// allGuests says that no guest is hidden.
	allGuests bool
	// pinned holds the guests of the largest node that no other could start; pinnedKnown says that all were asked.
	pinned      []inventory.Guest
	pinnedKnown bool
	loads       []load
	growths     []growth
}

// Gather reads the histories of the storages and of the largest running guests, and the settings of the largest node's guests.
func Gather(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster) Facts {
	f := Facts{Cluster: cluster, allGuests: survey.SeesAllGuests(ctx)}
	survey.SeesAllStorages(ctx)
	survey.MissFigures(cluster)
	f.readGrowths(ctx, survey)
	f.readPinned(ctx, survey)
	f.readLoads(ctx, survey)
	return f
}

func (f *Facts) readGrowths(ctx context.Context, survey *inventory.Survey) {
	// Some kinds, such as iSCSI, have no size of their own.
	storages := slices.DeleteFunc(f.DistinctStorages(), func(storage inventory.Storage) bool { return storage.Available && storage.Total == 0 })
	f.growths = make([]growth, len(storages))
	survey.Each("growth", len(storages), func(i int) string { return storages[i].Label() }, func(i int) (err error) {
		var samples []spaceSample
		f.growths[i].Storage = storages[i]
		err = survey.ThroughAnyNode(f.Cluster, storages[i], func(node string) (err error) {
			samples, err = inventory.Try[[]spaceSample](ctx, survey, node,
				ops.GetNodeStorageRrddata{Node: node, Storage: storages[i].ID, Timeframe: "month", Cf: "AVERAGE"})
			return err
		})
		if err != nil {
			return err
		}
		if f.growths[i].trend, f.growths[i].known = trendOf(samples); !f.growths[i].known {
			return errors.New("less than 3 days of history")
		}
		return nil
	})
}

func (f *Facts) activeOn(node string) []inventory.Guest {
	return slices.DeleteFunc(slices.Clone(f.Guests), func(guest inventory.Guest) bool { return !guest.Active() || node != "" && guest.Node != node })
}

func largestFirst(guests []inventory.Guest) []inventory.Guest {
	slices.SortStableFunc(guests, func(a, b inventory.Guest) int { return cmp.Compare(b.MaxMem, a.MaxMem) })
	return guests
}

func (f *Facts) readLoads(ctx context.Context, survey *inventory.Survey) {
	guests := largestFirst(f.activeOn(""))
	asked := min(len(guests), mostGuestHistories)
	survey.MissGuests("sizing", guests[asked:], fmt.Sprintf("only the %d guests with the most memory are read", mostGuestHistories))
	f.loads = make([]load, asked)
	survey.EachGuest("sizing", guests[:asked], func(i int) error {
		guest := guests[i]
		week := func(merge string) ([]guestSample, error) {
			samples, err := inventory.Try[[]guestSample](ctx, survey, guest.Node,
				ops.GetGuestRrddata{Type: guest.Type, Node: guest.Node, VMID: guest.ID, Timeframe: "week", Cf: merge})
			if err != nil && strings.Contains(err.Error(), "RRD error") {
				return nil, nil // A new guest has no file yet.
			}
			return samples, err
		}
		peaks, err := week("MAX")
		if err != nil {
			return err
		}
		l := load{Guest: guest, peaks: usageOf(peaks)}
		if l.peaks.days < 1 {
			return errors.New("less than a day of history")
		}
		// Averages are never above the peaks, so most guests need no second request.
		if l.peaks.starved() {
			averages, err := week("AVERAGE")
			if err != nil {
				return err
			}
			l.averages = usageOf(averages)
		}
		f.loads[i] = l
		return nil
	})
}

func (f *Facts) readPinned(ctx context.Context, survey *inventory.Survey) {
	node, ok := f.largestNode()
	if !ok || len(f.Nodes) == 1 {
		return
	}
	type replication struct {
		Guest    pve.Int  `json:"guest"`
		Disabled pve.Bool `json:"disable"`
	}
	jobs, known := inventory.Ask[[]replication](ctx, survey, "replication", "", ops.GetClusterReplication{})
	replicated, shared := map[int]bool{}, map[string]bool{}
	for _, job := range jobs {
		replicated[int(job.Guest)] = replicated[int(job.Guest)] || !bool(job.Disabled)
	}
	for _, storage := range f.Storages {
		shared[storage.ID] = storage.Shared
	}
	guests := f.activeOn(node.Name)
	pinned, read := make([]bool, len(guests)), make([]bool, len(guests))
	survey.EachGuest("disks", guests, func(i int) error {
		guest := guests[i]
		config, err := inventory.Try[map[string]pve.Text](ctx, survey, guest.Node, ops.GetGuestConfig{Type: guest.Type, Node: guest.Node, VMID: guest.ID, Current: new(true)})
		pinned[i], read[i] = tiedToNode(config, shared, replicated[guest.ID]), err == nil
		return err
	})
	f.pinnedKnown = known && !slices.Contains(read, false)
	for i, guest := range guests {
		if pinned[i] {
			f.pinned = append(f.pinned, guest)
		}
	}
}

// tiedToNode says whether a guest needs a disk or a device that only its own node has.
// shared tells of each storage that can be seen whether it is shared.
func tiedToNode(config map[string]pve.Text, shared map[string]bool, replicated bool) bool {
	for key, value := range config {
		properties := strings.Split(string(value), ",")
		switch strings.TrimRight(key, "0123456789") {
		case "hostpci", "usb", "dev":
			if !strings.Contains(string(value), "mapping=") && !strings.Contains(string(value), "spice") {
				return true
			}
		case "scsi", "virtio", "sata", "ide", "efidisk", "tpmstate", "rootfs", "mp":
			if slices.Contains(properties, "shared=1") || slices.Contains(properties, "media=cdrom") {
				continue
			}
			storage, _, _ := strings.Cut(properties[0], ":")
			isShared, seen := shared[storage]
			if strings.HasPrefix(storage, "/") || seen && !isShared && (!replicated || slices.Contains(properties, "replicate=0")) {
				return true
			}
		}
	}
	return false
}
