// Package waste finds what holds space and serves nothing. Gather reads the facts, and Judge is a pure function of them.
//
// To take a volume for unused when it is not loses data. So a volume is reported only if every guest that could use it was read,
// and whatever leaves a doubt withholds it.
package waste

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

// Scope is the part of a cluster that is searched.
type Scope struct {
	Guests []inventory.Guest
	Nodes  pve.Nodes
	// Cluster is the name that a call must give to reach it. It is empty where the server has only one.
	Cluster string
}

// Facts are all that was seen. A guest that was not read is missing from the maps, and noted in the survey.
type Facts struct {
	inventory.Cluster
	// Now is when the first volume was listed.
	Now   time.Time
	Scope Scope

	definitions inventory.Definitions
	shelves     []*shelf
	allVisible  bool

	settings  map[int]guestconf.Pending
	snapshots map[int][]pve.Snapshot
	// saved holds the settings of a guest's snapshots, and raw a container's low-level keys. They are read only where a suspect calls for it.
	saved map[int][]guestconf.Config
	raw   map[int]guestconf.Config
	// replicas is nil where the jobs are not known.
	replicas map[int][]string

	history tasks.History
	// relisted holds the guests as they were after the settings had been read. It is nil where that is not known.
	relisted *inventory.Cluster
	// free says of an id that is not among the guests whether no guest has it. Where it is false, one is hidden or new.
	free map[int]bool
	rest map[int]rest
}

// Gather reads the volumes first, then the guests, and last the tasks and the list of guests once more.
// In that order a volume that appears meanwhile is not seen, and one that is still being made has a guest, a lock or a task to show for it.
func Gather(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, scope Scope) *Facts {
	f := &Facts{Cluster: cluster, Now: time.Now(), Scope: scope}
	survey.Together("storages",
		func() { f.allVisible = survey.SeesAllGuests(ctx); survey.SeesAllStorages(ctx) },
		func() {
			f.definitions, _ = inventory.Ask[inventory.Definitions](ctx, survey, "storages' definitions", "", ops.GetStorage{})
		},
	)
	f.shelves = f.shelvesInScope()
	survey.Together("guests",
		func() {
			f.listShelves(ctx, survey, func(s *shelf) bool { return !s.onlyArchives() })
			f.readGuests(ctx, survey)
		},
		func() { f.listShelves(ctx, survey, (*shelf).onlyArchives) },
	)
	suspects := newJudge(f).suspects()
	survey.Together("guests",
		func() {
			f.history = tasks.Read(ctx, survey, scope.Nodes)
			f.readRest(ctx, survey)
		},
		func() { f.confirmGuests(ctx, survey, suspects) },
		func() { f.readSaved(ctx, survey, suspects) },
		func() { f.readRaw(ctx, survey, suspects) },
	)
	return f
}

func (f *Facts) readGuests(ctx context.Context, survey *inventory.Survey) {
	survey.Together("guests",
		func() { f.settings = survey.ReadPending(ctx, f.Scope.Guests) },
		func() { f.snapshots = survey.ReadSnapshots(ctx, f.Scope.Guests) },
		func() {
			if !slices.ContainsFunc(f.shelves, func(s *shelf) bool { return s.Type == "zfspool" && s.disksSeen }) {
				return
			}
			if replicas, known := survey.ReadReplicas(ctx, true); known {
				f.replicas = replicas
			}
		},
	)
}

// confirmGuests looks for guests that have come since the first list, or that it hides: Proxmox does not tell of NoAccess on a single one.
func (f *Facts) confirmGuests(ctx context.Context, survey *inventory.Survey, suspects suspects) {
	if !f.allVisible || len(suspects.reaches)+len(suspects.goneIDs) == 0 {
		return
	}
	if err := survey.Do(ctx, "", func(ctx context.Context, call *pve.Call) error {
		relisted, err := inventory.Read(ctx, call)
		if err == nil {
			f.relisted = &relisted
		}
		return err
	}); err != nil {
		survey.Miss("new guests", "", err.Error())
	}
	ids := suspects.goneIDs
	free, taken := make([]bool, len(ids)), make([]bool, len(ids))
	survey.Each("the guest", len(ids), func(i int) string { return "id " + strconv.Itoa(ids[i]) }, func(i int) error {
		id, err := inventory.Try[client.Int](ctx, survey, "", ops.GetClusterNextid{VMID: &ids[i]})
		switch free[i], taken[i] = err == nil && int(id) == ids[i], client.IsKind(err, client.KindBadParams); {
		case taken[i]:
			return errors.New("it exists, and is new or hidden without VM.Audit on it")
		case err == nil && !free[i]:
			return errors.New("cannot use the reply: it does not confirm that the id is free")
		}
		return err
	})
	f.free = map[int]bool{}
	for i, id := range ids {
		if free[i] || taken[i] {
			f.free[id] = free[i]
		}
	}
}

// readSaved reads the snapshots that could be all that holds a suspect.
func (f *Facts) readSaved(ctx context.Context, survey *inventory.Survey, suspects suspects) {
	guests := slices.DeleteFunc(slices.Clone(f.Scope.Guests), func(guest inventory.Guest) bool {
		return len(f.snapshots[guest.ID]) == 0 || !slices.ContainsFunc(suspects.reaches, func(r reach) bool { return f.reaches(guest, r) })
	})
	f.saved = inventory.OfEachGuest(survey, "snapshots", guests, func(guest inventory.Guest) ([]guestconf.Config, error) {
		snapshots := f.snapshots[guest.ID]
		saved := make([]guestconf.Config, len(snapshots))
		return saved, abreast.Try(len(snapshots), func(i int) (err error) {
			saved[i], err = inventory.Try[guestconf.Config](ctx, survey, guest.Node,
				ops.GetGuestSnapshotConfig{Type: guest.Type, Node: guest.Node, VMID: guest.ID, Snapname: string(snapshots[i].Name)})
			if err == nil && saved[i]["snaptime"] == "" {
				return errors.New("cannot use the reply: it has no time")
			}
			return err
		})
	})
}

// readRaw asks containers a second time, since the pending settings lack the raw keys, by which one can mount any folder.
func (f *Facts) readRaw(ctx context.Context, survey *inventory.Survey, suspects suspects) {
	f.raw = survey.ReadSettings(ctx, slices.DeleteFunc(slices.Clone(f.Scope.Guests), func(guest inventory.Guest) bool {
		return guest.Type != pve.Container || !slices.ContainsFunc(suspects.reaches, func(r reach) bool { return r.folder && f.reaches(guest, r) })
	}))
}
