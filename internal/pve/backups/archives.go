package backups

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

const (
	anyStorage   = ""
	rightsNeeded = "hidden on a backup server without Datastore.AllocateSpace and VM.Backup, so the task history stands in"
)

// archive is a row of a storage's content, or of the preview of a prune, which has only the guest, its type and the time.
type archive struct {
	VMID         client.Int  `json:"vmid"`
	Time         client.Int  `json:"ctime"`
	Size         *client.Int `json:"size"`
	Subtype      client.Text `json:"subtype"`
	Type         client.Text `json:"type"`
	Notes        client.Text `json:"notes"`
	Verification struct {
		State client.Text `json:"state"`
	} `json:"verification"`

	storage *inventory.Storage
	// otherOwner is set where a backup server files the archive under someone whom the storage does not log in as.
	otherOwner string
}

// definition is a storage's settings. Those from Server on are a backup server's.
type definition struct {
	ID       client.Text `json:"storage"`
	Content  client.Text `json:"content"`
	Disabled client.Bool `json:"disable"`

	Server      client.Text `json:"server"`
	Port        client.Int  `json:"port"`
	Fingerprint client.Text `json:"fingerprint"`
	Datastore   client.Text `json:"datastore"`
	Namespace   client.Text `json:"namespace"`
	User        client.Text `json:"username"`
}

func (a archive) taken() time.Time { return time.Unix(int64(a.Time), 0) }

// kind is empty where the archive's name does not tell.
func (a archive) kind() pve.GuestType {
	if kind := cmp.Or(a.Subtype, a.Type); kind != "unknown" {
		return pve.GuestType(kind)
	}
	return pve.AnyGuest
}

// finished knows that a backup server lists a snapshot that is still being written, or broke off, with a size of 1.
// On other storages an unfinished archive has a name that is not listed.
func (a archive) finished() bool { return a.Time > 0 && (a.Size == nil || *a.Size > 1) }

// blindSpot is a place whose archives were not listed.
type blindSpot struct {
	// storage is anyStorage for those that the credentials cannot see, and node is empty for a shared one.
	storage, node string
	// guests is nil for all.
	guests map[int]bool
}

func (b blindSpot) hides(guest int) bool { return b.guests == nil || b.guests[guest] }

// mayBe says whether a storage is, or may be, the one that a job or a question means.
func mayBe(meant, storage string) bool {
	return meant == anyStorage || meant == tasks.DefaultStorage || meant == storage
}

// sees says that every archive which the guest could rely on in a storage was listed.
func (f *Facts) sees(guest inventory.Guest, storage string) bool {
	return !slices.ContainsFunc(f.blind, func(spot blindSpot) bool {
		return mayBe(storage, spot.storage) && (spot.node == "" || spot.node == guest.Node) && spot.hides(guest.ID)
	})
}

// readArchives returns the storages that it has read on a backup server.
func (f *Facts) readArchives(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, definitions []definition) (shelves []shelf) {
	storages := slices.DeleteFunc(cluster.DistinctStorages(), func(storage inventory.Storage) bool { return !storage.Holds("backup") })
	if !survey.SeesAllStorages(ctx) {
		f.blind = append(f.blind, blindSpot{storage: anyStorage})
		for _, job := range f.schedule.Jobs {
			if !slices.ContainsFunc(storages, func(storage inventory.Storage) bool { return storage.ID == job.Storage }) {
				f.blind = append(f.blind, blindSpot{storage: job.Storage})
			}
		}
	}
	listings, turns := make([]listing, len(storages)), NewTurns()
	survey.Each("archives", len(storages), func(i int) string { return storages[i].Label() }, func(i int) (err error) {
		defer turns.Take(storages[i].Shared && len(f.Guests) > 1)()
		if listings[i] = f.listOnServer(ctx, survey, cluster, storages[i], definitions); listings[i].shelf == nil {
			listings[i], err = f.list(ctx, survey, cluster, storages[i])
		}
		listings[i].archives, listings[i].read = f.telling(listings[i].archives, &storages[i]), err == nil
		return Narrowable(err)
	})
	for i, listing := range listings {
		storage := &storages[i]
		spot := blindSpot{storage: storage.ID}
		if !storage.Shared {
			spot.node = storage.Node
		}
		if listing.read {
			spot.guests = listing.hidden
		}
		if !listing.read || len(listing.hidden) > 0 {
			f.blind = append(f.blind, spot)
		}
		if listing.shelf != nil {
			shelves = append(shelves, *listing.shelf)
		}
		f.withoutNotes = f.withoutNotes || listing.previewed
		for _, a := range listing.archives {
			f.archives[int(a.VMID)] = append(f.archives[int(a.VMID)], a)
		}
	}
	for _, guest := range f.Guests {
		slices.SortStableFunc(f.archives[guest.ID], func(a, b archive) int { return int(b.Time - a.Time) })
	}
	return shelves
}

// telling thins a storage's archives to the finished ones that can bear on a verdict: of each guest the oldest,
// and the newest among those that are judged alike.
func (f *Facts) telling(all []archive, storage *inventory.Storage) []archive {
	type likeness struct {
		guest   client.Int
		kind    pve.GuestType
		corrupt bool
		// doubt is empty unless the archive may be another guest's.
		doubt string
	}
	guests, jobs := map[client.Int]*inventory.Guest{}, map[client.Int][]Job{}
	for i := range f.Guests {
		guests[client.Int(f.Guests[i].ID)] = &f.Guests[i]
	}
	slices.SortStableFunc(all, func(a, b archive) int { return cmp.Compare(b.Time, a.Time) })
	var kept []archive
	seen, oldest := map[likeness]bool{}, map[client.Int]archive{}
	for _, a := range all {
		guest := guests[a.VMID]
		if a.storage = storage; guest == nil || !a.finished() {
			continue
		}
		if _, known := jobs[a.VMID]; !known {
			jobs[a.VMID] = f.schedule.JobsOf(*guest)
		}
		like := likeness{guest: a.VMID, kind: a.kind(), corrupt: a.Verification.State == "failed"}
		if f.doubtOf(a, *guest, jobs[a.VMID]) != "" {
			like.doubt = a.otherOwner + " " + string(a.Notes)
		}
		if seen[like] {
			oldest[a.VMID] = a
		} else {
			seen[like], kept = true, append(kept, a)
		}
	}
	return slices.AppendSeq(kept, maps.Values(oldest))
}

// listing is what one storage gave.
type listing struct {
	archives        []archive
	read, previewed bool
	// hidden holds the guests whose archives Proxmox has left out.
	hidden map[int]bool
	// shelf is set where a backup server gave the archives.
	shelf *shelf
}

// list takes a storage's content. That shows archives only to those who could delete them, so others get the preview
// of a prune that keeps all. A backup server is never asked for one: the node would start a client for each guest,
// which needs the right to prune there, and the answer does not tell a finished snapshot from one that broke off.
func (f *Facts) list(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, storage inventory.Storage) (l listing, err error) {
	path := "/storage/" + storage.ID
	var hidden []inventory.Guest
	if !survey.Holds(ctx, path, "Datastore.Allocate") {
		mayUse := survey.Holds(ctx, path, "Datastore.AllocateSpace")
		if !mayUse && storage.Type == "pbs" {
			return l, errors.New(rightsNeeded)
		}
		hidden = slices.DeleteFunc(slices.Clone(f.Guests), func(guest inventory.Guest) bool {
			return mayUse && survey.Holds(ctx, "/vms/"+strconv.Itoa(guest.ID), "VM.Backup")
		})
	}
	if l.previewed = len(hidden) > 0 && storage.Type != "pbs"; !l.previewed {
		l.hidden = map[int]bool{}
		for _, guest := range hidden {
			l.hidden[guest.ID] = true
		}
		survey.MissGuests("archives", hidden, rightsNeeded)
	}
	var only *int
	if len(f.Guests) == 1 {
		only = &f.Guests[0].ID
	}
	err = survey.ThroughAnyNode(cluster, storage, func(node string) (err error) {
		var op gate.Operation = ops.GetNodeStorageContent{Node: node, Storage: storage.ID, Content: "backup", VMID: only}
		if l.previewed {
			op = ops.GetNodeStoragePrunebackups{Node: node, Storage: storage.ID, PruneBackups: "keep-all=1", VMID: only}
		}
		l.archives, err = inventory.TrySlow[[]archive](ctx, survey, node, op)
		return err
	})
	return l, err
}

// noteDisabledStorages looks for those that the inventory leaves out. Some people enable a storage only while its job runs.
// One that no job needs matters only while a guest has no recent archive elsewhere.
func (f *Facts) noteDisabledStorages(survey *inventory.Survey, definitions []definition) {
	for _, storage := range definitions {
		matters := func(guest inventory.Guest) bool {
			archives, jobs := f.archives[guest.ID], f.schedule.JobsOf(guest)
			lacking := guest.Status != inventory.Template && (len(archives) == 0 || len(jobs) == 0 && f.Now.Sub(archives[0].taken()) > unscheduledLimit)
			return lacking || slices.ContainsFunc(jobs, func(job Job) bool { return job.Storage == string(storage.ID) })
		}
		if bool(storage.Disabled) && slices.Contains(apispec.SplitList(string(storage.Content)), "backup") && slices.ContainsFunc(f.Guests, matters) {
			f.blind = append(f.blind, blindSpot{storage: string(storage.ID)})
			survey.Miss("archives", string(storage.ID), "the storage is disabled, so the task history stands in")
		}
	}
}
