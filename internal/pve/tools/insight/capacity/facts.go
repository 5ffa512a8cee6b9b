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
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/mobility"
)

// mostGuestHistories caps the histories that one call reads; on version 9 each is over 100 kB.
const mostGuestHistories = 200

// Facts are all that was seen. What could not be read is noted in the survey.
type Facts struct {
	inventory.Cluster
	// allGuests says that no guest is hidden.
	allGuests bool
	votes     inventory.Votes
	ha        mobility.HA
	// mobility is by guest, and nil for one whose settings were not read.
	mobility map[int]*mobility.Needs
	// spareCache is by node.
	spareCache map[string]int64
	loads      []load
	growths    []growth
}

// Gather reads the histories of the storages and of the largest running guests, and in a cluster what decides where a guest could restart.
func Gather(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster) Facts {
	f := Facts{Cluster: cluster, allGuests: survey.SeesAllGuests(ctx)}
	survey.SeesAllStorages(ctx)
	survey.MissFigures(cluster)
	f.readGrowths(ctx, survey)
	f.readSpareCaches(ctx, survey)
	if len(f.Nodes) > 1 && len(f.measuredNodes()) > 0 {
		survey.Together("failover",
			func() { f.votes = survey.ReadVotes(ctx, cluster) },
			func() { f.ha = mobility.ReadHA(ctx, survey, f.Guests) },
			func() { f.readMobility(ctx, survey) },
		)
	}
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
		l := load{Guest: guest, peaks: usageOf(peaks), allCPUs: f.takesAllCPUs(guest)}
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

// readSpareCaches leaves a node of version 8 without one, as that does not tell.
func (f *Facts) readSpareCaches(ctx context.Context, survey *inventory.Survey) {
	nodes := f.measuredNodes()
	caches := make([]int64, len(nodes))
	survey.EachNode("ZFS cache", nodes, func(i int) error {
		caches[i], _ = survey.ReadSpareCache(ctx, nodes[i])
		return nil
	})
	f.spareCache = map[string]int64{}
	for i, node := range nodes {
		f.spareCache[node.Name] = caches[i]
	}
}

// freeOn is the memory that further guests could take.
func (f *Facts) freeOn(node pve.Node) int64 {
	return node.MaxMem - node.Mem + f.spareCache[node.Name]
}
