package checkup

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs/survey"
)

const (
	// lateness lets a job wait for a restart, or for another that holds its lock.
	lateness = 6 * time.Hour
	// longestRun is when a job is taken to hang. It is not started again while it runs.
	longestRun = 3 * finding.Day
	// firstGC is nearly all the history that the server keeps of a datastore.
	firstGC = 28 * finding.Day
)

// run judges a job's last run, and whether its next has been missed. kind begins the ids of the two checks.
func (j *judge) run(kind, subject string, run survey.Run, active bool) {
	ended, due := time.Unix(int64(run.End), 0), time.Unix(int64(run.Next), 0)
	switch {
	case run.Running() && j.Now.Sub(run.Started()) > longestRun:
		j.AddTask(finding.Warning, kind+"_overdue", subject, "its last run began "+j.ago(run.Started())+", and has not ended",
			"See whether it makes progress with get_pbs_task_log; if not, stop it on the backup server.", string(run.UPID))
	case run.Running():
	case run.State != "" && run.State != "OK":
		// A job that is run only by hand has an owner who saw it fail.
		j.AddTask(finding.WarningIf(active), kind+"_failed", subject, fmt.Sprintf("its last run, %s, ended with: %s", j.ago(ended), run.State),
			"Read the cause with explain_task.", string(run.UPID))
	case active && run.Next > 0 && j.Now.Sub(due) > lateness:
		j.Add(finding.Warning, kind+"_overdue", subject, fmt.Sprintf("it was due %s (%s), and has not run", j.ago(due), run.Schedule),
			"See on the backup server why its scheduler has not started it: journalctl -u proxmox-backup-proxy")
	}
}

// resting says that no job is expected to work on the datastore. Its state is a finding of its own.
func (s *Store) resting() bool { return s.unmounted() || s.Maintenance != "" }

func (j *judge) gc(s *Store) {
	name := string(s.Name)
	if s.GC == nil || s.resting() {
		return
	}
	j.run("gc", name, s.GC.Run, true)
	// Until one run has succeeded, the server counts the next from now.
	if s.GC.Schedule != "" && s.GC.Succeeded == "" && s.GC.UPID == "" && s.Usage != nil && s.Usage.watched() >= firstGC {
		j.Add(finding.Warning, "gc_overdue", name, "it has a schedule ("+string(s.GC.Schedule)+"), but has not succeeded once in four weeks", "Run start_pbs_gc, and see how that ends.")
	}
	if s.GC.BadChunks > 0 {
		j.Add(finding.Warning, "chunks_bad", name, fmt.Sprintf("chunks that were found damaged, and have not been backed up again: %d", s.GC.BadChunks),
			"Check the datastore's disks, and find the snapshots that need them with verify_pbs_snapshots.")
	}
	if s.GC.Schedule == "" && (s.Settings == nil || !s.Settings.GCOnUnmount) && len(s.holding(func(survey.Place) bool { return true })) > 0 {
		j.Add(finding.Warning, "gc_missing", name, "garbage collection has no schedule, so pruning frees no space",
			"proxmox-backup-manager datastore update "+name+" --gc-schedule daily")
	}
}

func (j *judge) jobs(s *Store) {
	for _, kind := range []struct {
		name string
		jobs Jobs
	}{{"prune", j.Prune}, {"verify", j.Verify}, {"sync", j.Sync}} {
		for _, job := range kind.jobs.List {
			if job.Store == s.Name && !s.resting() && !bool(job.Disabled) {
				j.run(kind.name, fmt.Sprintf("%s on %s", job.ID, job.Local()), job.Run, job.Active())
			}
		}
	}
	if !s.Audited {
		return
	}
	unpruned := s.holding(func(place survey.Place) bool {
		return !j.Prune.any(func(job survey.Job) bool { return job.Covers(place) && job.Prunes() }) && !j.mirrored(place)
	})
	if j.Prune.Whole && len(unpruned) > 0 {
		// Proxmox VE can prune too, and a backup server does not show whether it does.
		j.Add(finding.WarningIf(j.tight(s)), "prune_missing", string(s.Name), "no prune job with a schedule and a limit covers "+placesOf(unpruned),
			"Unless the backup jobs of Proxmox VE have a retention, add one: proxmox-backup-manager prune-job create")
	}
	uncopied := s.holding(func(place survey.Place) bool {
		return !j.Sync.any(func(job survey.Job) bool {
			_, takes := job.CopiesTo(place)
			return job.Covers(place) || takes && job.Remote == ""
		})
	})
	if j.Sync.Whole && len(uncopied) > 0 {
		j.Add(finding.Info, "sync_missing", string(s.Name), "no sync job of this server copies "+placesOf(uncopied)+"; one that pulls from another server does not show here",
			"If there is no second copy, add a sync job or a tape job.")
	}
}

// any looks among the jobs that run by themselves.
func (jobs Jobs) any(is func(survey.Job) bool) bool {
	return slices.ContainsFunc(jobs.List, func(job survey.Job) bool { return job.Active() && is(job) })
}

// mirrored says that a sync removes from the namespace what its source has pruned.
func (j *judge) mirrored(place survey.Place) bool {
	return j.Sync.any(func(job survey.Job) bool { return !job.Pushes() && bool(job.RemovesVanished) && job.Covers(place) })
}

// tight says that the datastore's space is a finding.
func (j *judge) tight(s *Store) bool {
	if !s.measured() {
		return false
	}
	until, filling := s.Usage.untilFull(j.Now)
	return s.Usage.percent() >= finding.SpaceWarning || filling && until < fullSoon
}

// holding lists the namespaces that have snapshots, and of which is holds.
func (s *Store) holding(is func(survey.Place) bool) []Namespace {
	return slices.DeleteFunc(slices.Clone(s.Namespaces), func(ns Namespace) bool { return len(ns.Groups) == 0 || !is(ns.Place) })
}

func placesOf(namespaces []Namespace) string {
	var names []string
	for _, ns := range namespaces {
		names = append(names, cmp.Or(ns.Namespace, "the root namespace"))
	}
	return shape.Some(names)
}
