package backups

import (
	"cmp"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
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
	// Doubtful means that the notes of the newest archive name another guest, or that it has another owner.
	Doubtful Verdict = "doubtful"
	NoJob    Verdict = "no_job"
	Unknown  Verdict = "unknown"
	// Template is for one without a job or an archive, which is seldom an oversight.
	Template Verdict = "template"
	OK       Verdict = "ok"
)

func (v Verdict) rank() int {
	return slices.Index([]Verdict{None, Corrupt, Failed, Stale, Doubtful, NoJob, Unknown, Template, OK}, v)
}

// Standing is how one guest is backed up.
type Standing struct {
	Guest inventory.Guest
	// Verdict is the worst of the guest's backups as a whole and of each of its jobs.
	Verdict Verdict
	// Newest is the time of the newest good backup, or zero.
	Newest time.Time
	// Storage holds that backup. It is empty where only a task tells of it.
	Storage string
	// Job is the one that the verdict is about, or else the most frequent.
	Job string
	// Last is the newest attempt, of that job where the verdict is about one, or nil.
	Last *tasks.Attempt
	// Inherited says that there are archives under the guest's id which are of an earlier guest.
	Inherited bool

	// doubt says why an archive may be another guest's.
	doubt  string
	behind []lag
}

// lag is a job that has not done its work for a guest.
type lag struct {
	job Job
	// newest is the guest's last good backup on the job's storage, or zero.
	newest time.Time
}

// holding is what one storage, or all of them, hold of a guest.
type holding struct {
	newest             time.Time
	storage, doubt     string
	corrupt, inherited bool
	// whole says that every archive there was listed.
	whole bool
	last  *tasks.Attempt
}

func (h holding) failed() bool {
	return h.last != nil && h.last.Error != "" && !h.newest.After(cmp.Or(h.last.Task.End, h.last.Task.Start))
}

// Judge gives each guest's standing, the worst first. A maxAge of 0 follows from each guest's schedule.
func Judge(f Facts, maxAge time.Duration) []Standing {
	standings := make([]Standing, len(f.Guests))
	for i, guest := range f.Guests {
		standings[i] = f.judge(guest, maxAge)
	}
	slices.SortFunc(standings, Standing.Compare)
	return standings
}

// Compare puts the worst first, and of those the oldest.
func (s Standing) Compare(other Standing) int {
	return cmp.Or(s.Verdict.rank()-other.Verdict.rank(), s.Newest.Truncate(time.Hour).Compare(other.Newest.Truncate(time.Hour)), s.Guest.ID-other.Guest.ID)
}

// Check is the id under which the owner can accept the verdict, or empty for one that is no finding. Where check_health
// reports the same, it is that one's, so a guest that is meant to have no job is accepted for both.
func (s Standing) Check() string {
	switch {
	case s.Verdict == NoJob, s.Job == "" && (s.Verdict == None || s.Verdict == Stale):
		return "no_backup_job"
	case s.Verdict == Stale:
		return "backup_overdue"
	case s.Verdict.rank() < NoJob.rank():
		return "backup_" + string(s.Verdict)
	}
	return ""
}

func (f *Facts) judge(guest inventory.Guest, maxAge time.Duration) Standing {
	jobs := f.schedule.JobsOf(guest)
	all := f.holding(guest, jobs, anyStorage)
	s := Standing{Guest: guest, Newest: all.newest, Storage: all.storage, Last: all.last, Inherited: all.inherited, doubt: all.doubt}
	limit := unscheduledLimit
	if len(jobs) > 0 {
		s.Job, limit = jobs[0].ID, jobs[0].Limit()
	}
	s.Verdict = f.verdictOfAll(guest, all, len(jobs) > 0, cmp.Or(maxAge, limit))
	for _, job := range jobs {
		held := f.holding(guest, jobs, job.Storage)
		verdict := f.verdictOfJob(job, held, maxAge == 0)
		// With one job and one storage, the guest's own row says it all.
		if (verdict != OK || held.newest.IsZero()) && held.newest.Before(all.newest) {
			s.behind = append(s.behind, lag{job, held.newest})
		}
		if verdict.rank() < s.Verdict.rank() {
			s.Verdict, s.Job, s.Last = verdict, job.ID, held.last
		}
		s.doubt = cmp.Or(s.doubt, held.doubt)
	}
	return s
}

func (f *Facts) verdictOfAll(guest inventory.Guest, all holding, scheduled bool, maxAge time.Duration) Verdict {
	never, template := all.newest.IsZero(), guest.Status == inventory.Template
	old := f.Now.Sub(all.newest) > maxAge
	switch {
	case template && !scheduled && never:
		return Template
	case all.corrupt:
		return Corrupt
	case never && all.doubt != "":
		return Doubtful
	// A node that is down may hold archives from the time when the guest was there.
	case never && !slices.ContainsFunc(f.blind, func(spot blindSpot) bool { return spot.hides(guest.ID) }):
		return None
	case all.failed():
		return Failed
	case template && !scheduled:
		return OK // It does not change.
	case (scheduled || !never) && f.stale(all, maxAge):
		return Stale
	case all.doubt != "":
		return Doubtful
	case !scheduled && f.schedule.Whole:
		return NoJob
	case old:
		return Unknown
	}
	return OK
}

// verdictOfJob finds no fault with a job that has yet to try: it may be new, and so may the guest.
func (f *Facts) verdictOfJob(job Job, held holding, byAge bool) Verdict {
	switch {
	case held.corrupt:
		return Corrupt
	case held.failed():
		return Failed
	case byAge && !held.newest.IsZero() && f.stale(held, job.Limit()):
		return Stale
	case held.doubt != "":
		return Doubtful
	case held.whole && held.newest.IsZero() && held.last != nil && held.last.Storage == job.Storage: // What it wrote is gone.
		return Stale
	case byAge && !held.newest.IsZero() && f.Now.Sub(held.newest) > job.Limit():
		return Unknown
	}
	return OK
}

// stale says that there is no backup within that time, and that one would have been seen.
func (f *Facts) stale(held holding, maxAge time.Duration) bool {
	return f.Now.Sub(held.newest) > maxAge && (held.whole && !held.newest.IsZero() || f.history.Reaches(f.attempts, f.Now.Add(-maxAge)))
}

func (f *Facts) holding(guest inventory.Guest, jobs []Job, storage string) holding {
	h := holding{whole: f.sees(guest, storage), last: f.lastAttempt(guest, storage)}
	born := f.born[guest.ID]
	for _, a := range f.archives[guest.ID] {
		switch kind := a.kind(); {
		case !mayBe(storage, a.storage.ID):
		case a.taken().Before(born) || kind != "" && kind != guest.Type:
			h.inherited = true
		case !h.newest.IsZero():
		case f.doubtOf(a, guest, jobs) != "":
			h.doubt = cmp.Or(h.doubt, f.doubtOf(a, guest, jobs))
		case a.Verification.State == "failed":
			h.corrupt = true
		default:
			h.newest, h.storage = a.taken(), a.storage.Label()
		}
	}
	// Where archives are out of sight, a task that succeeded stands in for one.
	for _, attempt := range f.attempts.Attempts[guest.ID] {
		start := attempt.Task.Start
		if attempt.Error == "" && attempt.To(storage) && !h.whole && !f.sees(guest, attempt.Storage) && !h.corrupt && start.After(born) && start.After(h.newest) {
			h.newest, h.storage = start, ""
		}
	}
	return h
}

// lastAttempt also knows that a run which failed as a whole has failed a guest, if every job that it may have been takes the guest.
func (f *Facts) lastAttempt(guest inventory.Guest, storage string) *tasks.Attempt {
	last, _ := f.attempts.Last(guest.ID, storage)
	for _, run := range f.broken {
		suspects := f.schedule.suspects(run.Attempt)
		certain := len(suspects) > 0 && !slices.ContainsFunc(suspects, func(job Job) bool { return !job.Takes(guest) })
		if certain && run.To(storage) && run.Task.Node == guest.Node && run.Task.Start.After(last.Task.Start) {
			last = run.Attempt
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
	case len(f.blind) == 0 && f.withoutNotes:
		return "archives, listed without their notes"
	case len(f.blind) == 0:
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
	case Failed, Stale, Doubtful, NoJob:
		return finding.Warning
	case Unknown:
		return finding.Unknown
	default:
		return finding.OK
	}
}
