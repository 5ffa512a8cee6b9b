package backups

import (
	"cmp"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tasks"
)

const (
	// grace lets a job run late and long.
	grace = 12 * time.Hour
	// unscheduledLimit is for a guest whose schedule is not known.
	unscheduledLimit = 7*finding.Day + grace
)

// Verdict sums up one guest's backups.
type Verdict string

// The verdicts, the worst first.
const (
	// None means that every storage was listed, and holds no archive of the guest.
	None Verdict = "none"
	// Corrupt means that the newest archive failed its verification.
	Corrupt Verdict = "corrupt"
	Failed  Verdict = "failed"
	Stale   Verdict = "stale"
	NoJob   Verdict = "no_job"
	Unknown Verdict = "unknown"
	// Template is for one without a job or an archive, which is seldom an oversight.
	Template Verdict = "template"
	OK       Verdict = "ok"
)

func (v Verdict) rank() int {
	return slices.Index([]Verdict{None, Corrupt, Failed, Stale, NoJob, Unknown, Template, OK}, v)
}

// Standing is how one guest is backed up.
type Standing struct {
	Guest   inventory.Guest
	Verdict Verdict
	// Newest is the time of the newest good backup, or zero.
	Newest time.Time
	// Storage holds that backup. It is empty where only a task tells of it.
	Storage string
	Job     string
	// Last is the newest attempt, or nil.
	Last *tasks.Attempt
	// Inherited says that there are archives under the guest's id which are of an earlier guest.
	Inherited bool
}

// Judge gives each guest's standing, the worst first. A maxAge of 0 follows from each guest's schedule.
func Judge(f Facts, maxAge time.Duration) []Standing {
	standings := make([]Standing, len(f.Guests))
	for i, guest := range f.Guests {
		standings[i] = f.judge(guest, maxAge)
	}
	slices.SortFunc(standings, func(a, b Standing) int {
		return cmp.Or(a.Verdict.rank()-b.Verdict.rank(), a.Newest.Truncate(time.Hour).Compare(b.Newest.Truncate(time.Hour)), a.Guest.ID-b.Guest.ID)
	})
	return standings
}

func (f *Facts) judge(guest inventory.Guest, maxAge time.Duration) Standing {
	s := Standing{Guest: guest}
	born, corrupt := f.born[guest.ID], false
	for _, a := range f.archives[guest.ID] {
		switch {
		case a.taken().Before(born) || a.Subtype != "" && a.Subtype != "unknown" && string(a.Subtype) != string(guest.Type):
			s.Inherited = true
		case !s.Newest.IsZero():
		case a.Verification.State == "failed":
			corrupt = true
		default:
			s.Newest, s.Storage = a.taken(), a.storage
		}
	}
	whole := f.seesArchivesOf(guest)
	// Where archives are out of sight, a task that succeeded stands in for one.
	if good, ok := f.attempts.LastGood[guest.ID]; ok && !whole && !corrupt && good.Task.Start.After(born) && good.Task.Start.After(s.Newest) {
		s.Newest, s.Storage = good.Task.Start, ""
	}
	job, scheduled := f.schedule.JobOf(guest)
	if s.Job, s.Last = job.ID, f.lastAttempt(guest, scheduled); scheduled {
		maxAge = cmp.Or(maxAge, job.Interval+grace)
	}
	maxAge = cmp.Or(maxAge, unscheduledLimit)
	old, template := f.Now.Sub(s.Newest) > maxAge, guest.Status == inventory.Template

	switch {
	case template && !scheduled && s.Newest.IsZero():
		s.Verdict = Template
	case corrupt:
		s.Verdict = Corrupt
	// A node that is down may hold archives from the time when the guest was there.
	case s.Newest.IsZero() && whole && len(f.unlisted) == 0:
		s.Verdict = None
	case s.Last != nil && s.Last.Error != "" && !s.Newest.After(cmp.Or(s.Last.Task.End, s.Last.Task.Start)):
		s.Verdict = Failed
	case template && !scheduled:
		s.Verdict = OK // It does not change.
	case old && whole && !s.Newest.IsZero(), old && (scheduled || !s.Newest.IsZero()) && f.historyReaches(maxAge):
		s.Verdict = Stale
	case !scheduled && f.schedule.Whole:
		s.Verdict = NoJob
	case old:
		s.Verdict = Unknown
	default:
		s.Verdict = OK
	}
	return s
}

// historyReaches says that any backup within that time would have been found among the tasks.
func (f *Facts) historyReaches(back time.Duration) bool {
	since := f.Now.Add(-back)
	for node, seen := range f.history.Seen {
		if !seen || f.history.CutAt[node].After(since) {
			return false
		}
	}
	return f.attempts.Unread.Before(since)
}

// lastAttempt also knows that where there is only one job, a run that failed as a whole has failed each of its guests.
func (f *Facts) lastAttempt(guest inventory.Guest, scheduled bool) *tasks.Attempt {
	last := f.attempts.Last[guest.ID]
	for _, task := range f.attempts.Broken {
		if scheduled && len(f.schedule.Jobs) == 1 && task.Node == guest.Node && task.Start.After(last.Task.Start) {
			last = tasks.Attempt{Guest: guest.ID, Task: task, Error: task.Exit}
		}
	}
	if !last.Task.Start.After(f.born[guest.ID]) {
		return nil
	}
	return &last
}

// Basis says what the ages rest on.
func (f *Facts) Basis() string {
	switch {
	case f.seesAllArchives():
		return "archives"
	case len(f.archives) == 0:
		return "task history only, so whether the archives still exist is not known"
	}
	return "archives, and the task history where storage is null"
}

// Severity is the status that a verdict gives to a whole check.
func (v Verdict) Severity() finding.Severity {
	switch v {
	case None, Corrupt:
		return finding.Critical
	case Failed, Stale, NoJob:
		return finding.Warning
	case Unknown:
		return finding.Unknown
	default:
		return finding.OK
	}
}
