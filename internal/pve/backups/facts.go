package backups

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	pbssurvey "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/survey"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

// Facts are all that was seen of some guests' backups.
type Facts struct {
	Now    time.Time
	Guests []inventory.Guest

	schedule Schedule
	history  tasks.History
	attempts tasks.Backups
	// broken are the runs that failed as a whole, and still matter.
	broken []tasks.BackupFailure
	// archives are by guest, newest first. Only those that can bear on a verdict are kept.
	archives map[int][]archive
	blind    []blindSpot
	// withoutNotes says that some storage gave only the names and times of its archives.
	withoutNotes bool
	// born is when a guest took its id, where that is known.
	born map[int]time.Time
	// servers are the backup servers that the settings have, and lodged what they hold of each guest.
	servers []*pbssurvey.Server
	lodged  map[int]Lodged
}

// Gather reads the jobs, the task history and the archives of every backup storage. Those of a storage that lies
// on one of the servers are read there.
func Gather(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, guests []inventory.Guest, servers []*pbssurvey.Server) Facts {
	f := Facts{Now: time.Now(), Guests: guests, archives: map[int][]archive{}, servers: servers}
	var definitions []definition
	var defined bool
	survey.Together("jobs and tasks",
		func() {
			definitions, defined = inventory.Ask[[]definition](ctx, survey, "disabled storages", "", ops.GetStorage{})
		},
		func() { f.schedule = ReadSchedule(ctx, survey) },
		func() { f.history = tasks.Read(ctx, survey, cluster.Nodes) },
	)
	f.born = births(f.history.Tasks)
	if !defined {
		f.blind = append(f.blind, blindSpot{storage: anyStorage})
	}
	shelves := f.readArchives(ctx, survey, cluster, definitions)
	f.noteDisabledStorages(survey, definitions)
	f.readCreationTimes(ctx, survey)
	f.readLodged(ctx, shelves)
	f.attempts = tasks.ReadBackups(ctx, survey, f.history.Tasks, tasks.BackupQuery{
		Since: f.Now.Add(-tasks.BackupWindow), Wants: f.wants(), Anywhere: len(f.blind) > 0,
	})
	f.broken = f.schedule.Unmended(cluster, f.attempts.Broken)
	return f
}

// wants looks for each guest's last success on each job's storage; for one without a job, only where its archives cannot tell.
func (f *Facts) wants() []tasks.Want {
	var wants []tasks.Want
	for _, guest := range f.Guests {
		want, jobs := tasks.Want{Node: guest.Node, Guests: []int{guest.ID}}, f.schedule.JobsOf(guest)
		if len(jobs) == 0 && !f.sees(guest, anyStorage) {
			wants = append(wants, want)
		}
		for _, job := range jobs {
			want.Storage = job.Storage
			wants = append(wants, want)
		}
	}
	return wants
}

// births finds when an id last passed to a new guest. A restore hands it to the guest of the archive, so that is none.
func births(newestFirst []pve.Task) map[int]time.Time {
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
		return guest.Type != pve.VM || guest.Status == inventory.Unknown || len(archives) == 0 ||
			f.Now.Sub(archives[0].taken()) < time.Duration(guest.Uptime)*time.Second
	})
	read := inventory.OfEachGuest(survey, "creation time", doubtful, func(guest inventory.Guest) (guestconf.Config, error) { return survey.SettingsOf(ctx, guest) })
	for _, guest := range doubtful {
		if seconds, err := strconv.ParseInt(guestconf.Property(read[guest.ID]["meta"], "ctime"), 10, 64); err == nil && time.Unix(seconds, 0).After(f.born[guest.ID]) {
			f.born[guest.ID] = time.Unix(seconds, 0)
		}
	}
}
