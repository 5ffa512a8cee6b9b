package backups

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tasks"
)

// Facts are all that was seen of some guests' backups.
type Facts struct {
	Now    time.Time
	Guests []inventory.Guest

	schedule Schedule
	history  tasks.History
	attempts tasks.Backups
	// archives are by guest, newest first.
	archives map[int][]archive
	// unlisted holds the nodes with a storage that was not listed, and "" for a shared one.
	unlisted map[string]bool
	// hidden holds the guests whose archives Proxmox may have left out.
	hidden map[int]bool
	// born is when a guest took its id, where that is known.
	born map[int]time.Time
}

type archive struct {
	VMID         pve.Int  `json:"vmid"`
	Time         pve.Int  `json:"ctime"`
	Size         pve.Int  `json:"size"`
	Subtype      pve.Text `json:"subtype"`
	Verification struct {
		State pve.Text `json:"state"`
	} `json:"verification"`

	storage string
}

func (a archive) taken() time.Time { return time.Unix(int64(a.Time), 0) }

// Gather reads the jobs, the task history and the archives of every backup storage.
func Gather(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, guests []inventory.Guest) Facts {
	f := Facts{Now: time.Now(), Guests: guests, archives: map[int][]archive{}, unlisted: map[string]bool{}, hidden: map[int]bool{}}
	f.schedule = ReadSchedule(ctx, survey)
	f.history = tasks.Read(ctx, survey, cluster.Nodes)
	f.born = births(f.history.Tasks)
	f.readArchives(ctx, survey, cluster)
	f.readCreationTimes(ctx, survey)
	// A guest without a job is looked for in the logs only where its archives cannot tell.
	wanted := slices.DeleteFunc(slices.Clone(guests), func(guest inventory.Guest) bool {
		_, scheduled := f.schedule.JobOf(guest)
		return !scheduled && f.seesArchivesOf(guest)
	})
	f.attempts = tasks.ReadBackups(ctx, survey, f.history.Tasks, tasks.BackupQuery{
		Since: f.Now.Add(-tasks.BackupWindow), Wanted: wanted, Anywhere: !f.seesAllArchives(),
	})
	return f
}

func (f *Facts) readArchives(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster) {
	const rightsNeeded = "hidden without Datastore.AllocateSpace and VM.Backup, so the task history stands in"
	if !survey.SeesAllStorages(ctx) {
		f.unlisted[""] = true
	}
	storages := slices.DeleteFunc(cluster.DistinctStorages(), func(storage inventory.Storage) bool { return !storage.Holds("backup") })
	lists, read := make([][]archive, len(storages)), make([]bool, len(storages))
	survey.Each("archives", len(storages), func(i int) string { return storages[i].Label() }, func(i int) (err error) {
		path := "/storage/" + storages[i].ID
		if !survey.Holds(ctx, path, "Datastore.Allocate") && !survey.Holds(ctx, path, "Datastore.AllocateSpace") {
			return errors.New(rightsNeeded)
		}
		err = survey.ThroughAnyNode(cluster, storages[i], func(node string) (err error) {
			lists[i], err = inventory.Try[[]archive](ctx, survey, node, ops.GetNodeStorageContent{Node: node, Storage: storages[i].ID, Content: "backup"})
			return err
		})
		read[i] = err == nil
		return err
	})
	byGuestRights := false
	for i, storage := range storages {
		switch {
		case read[i]:
			byGuestRights = byGuestRights || !survey.Holds(ctx, "/storage/"+storage.ID, "Datastore.Allocate")
		case storage.Shared:
			f.unlisted[""] = true
		default:
			f.unlisted[storage.Node] = true
		}
		for _, a := range lists[i] {
			// A backup server lists a snapshot that is still being written, or broke off, with a size of 1.
			if a.storage = storage.Label(); a.Size > 1 && a.Time > 0 {
				f.archives[int(a.VMID)] = append(f.archives[int(a.VMID)], a)
			}
		}
	}
	for _, guest := range f.Guests {
		slices.SortStableFunc(f.archives[guest.ID], func(a, b archive) int { return int(b.Time - a.Time) })
		if byGuestRights && !survey.Holds(ctx, "/vms/"+strconv.Itoa(guest.ID), "VM.Backup") {
			f.hidden[guest.ID] = true
			survey.Miss("archives", guest.Label(), rightsNeeded)
		}
	}
}

// seesArchivesOf says that every archive which the guest could rely on was listed.
func (f *Facts) seesArchivesOf(guest inventory.Guest) bool {
	return !f.unlisted[""] && !f.unlisted[guest.Node] && !f.hidden[guest.ID]
}

func (f *Facts) seesAllArchives() bool { return len(f.unlisted)+len(f.hidden) == 0 }

// births finds when an id last passed to a new guest. A restore hands it to the guest of the archive, so that is none.
func births(newestFirst []tasks.Task) map[int]time.Time {
	born := map[int]time.Time{}
	for _, task := range slices.Backward(newestFirst) {
		switch {
		case !task.Succeeded() || task.Guest() == 0:
		case strings.HasSuffix(task.Type, "destroy"), strings.HasSuffix(task.Type, "create"):
			born[task.Guest()] = task.Start
		case strings.HasSuffix(task.Type, "restore"):
			delete(born, task.Guest())
		}
	}
	return born
}

// readCreationTimes asks the VMs that may be younger than their newest archive. One that has run since before is not.
func (f *Facts) readCreationTimes(ctx context.Context, survey *inventory.Survey) {
	doubtful := slices.DeleteFunc(slices.Clone(f.Guests), func(guest inventory.Guest) bool {
		archives := f.archives[guest.ID]
		return guest.Type != gate.VM || guest.Status == inventory.Unknown || len(archives) == 0 ||
			f.Now.Sub(archives[0].taken()) < time.Duration(guest.Uptime)*time.Second
	})
	type settings struct {
		Meta pve.Text `json:"meta"`
	}
	read := make([]settings, len(doubtful))
	survey.EachGuest("creation time", doubtful, func(i int) (err error) {
		guest := doubtful[i]
		read[i], err = inventory.Try[settings](ctx, survey, guest.Node, ops.GetQemuConfig{Node: guest.Node, VMID: guest.ID})
		return err
	})
	for i, guest := range doubtful {
		_, after, _ := strings.Cut(string(read[i].Meta), "ctime=")
		digits, _, _ := strings.Cut(after, ",")
		if seconds, err := strconv.ParseInt(digits, 10, 64); err == nil && time.Unix(seconds, 0).After(f.born[guest.ID]) {
			f.born[guest.ID] = time.Unix(seconds, 0)
		}
	}
}
