package checkup

import (
	"fmt"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs/survey"
)

const (
	// longestBackup is how long a snapshot may be under way.
	longestBackup = 3 * finding.Day
	// unverifiedFor is how long a snapshot may wait where no job will verify it.
	unverifiedFor = 7 * finding.Day
	// longestUnverified is how long it may wait for a job, which leaves room for a monthly one.
	longestUnverified = 35 * finding.Day
	// shortestPause spans a long weekend, for a job that runs on working days.
	shortestPause = 4 * finding.Day
	// retiredAfter is when a group that has stopped is taken for that of a guest which is gone. No prune ever removes one.
	retiredAfter = 45 * finding.Day
)

func subjectOf(ns Namespace, group survey.Group) string { return ns.String() + " " + group.String() }

func (j *judge) snapshots(s *Store) {
	for _, ns := range s.Namespaces {
		for _, group := range ns.Groups {
			if group.Corrupt.Count > 0 {
				which := "the latest of them from " + period.Format(group.Corrupt.Newest)
				if group.Recent[0].Verified == survey.Corrupt {
					which = "among them the newest, from " + period.Format(group.Corrupt.Newest)
				}
				j.AddTask(finding.Critical, "snapshot_corrupt", subjectOf(ns, group),
					fmt.Sprintf("%d of %d snapshots failed verification, %s", group.Corrupt.Count, group.Finished.Count, which),
					"Back it up again, check the datastore's disks, then run verify_pbs_snapshots on the group.", group.CorruptUPID)
			}
			// The server removes what a client has broken off, and only a group's newest can be under way.
			if lost := group.Unfinished; lost.Count > 0 && (j.Now.Sub(lost.Oldest) > longestBackup || lost.Oldest.Before(group.Finished.Newest)) {
				j.Add(finding.Warning, "snapshot_unreadable", subjectOf(ns, group),
					"the snapshot of "+period.Format(lost.Oldest)+" was never finished, or its manifest cannot be read",
					"Run verify_pbs_snapshots on the group; a prune removes one that was never finished.")
			}
		}
	}
}

// count adds up one kind of snapshot.
func count(namespaces []Namespace, kind func(survey.Group) survey.Tally) (total survey.Tally) {
	for _, ns := range namespaces {
		for _, group := range ns.Groups {
			total.Add(kind(group))
		}
	}
	return total
}

func finished(g survey.Group) survey.Tally   { return g.Finished }
func corrupt(g survey.Group) survey.Tally    { return g.Corrupt }
func unverified(g survey.Group) survey.Tally { return g.Unverified }
func atSource(g survey.Group) survey.Tally   { return g.AtSource }

// neverHere counts the copies too whose verification is that of their source.
func neverHere(g survey.Group) survey.Tally {
	g.Unverified.Add(g.AtSource)
	return g.Unverified
}

func (j *judge) verification(s *Store) {
	if !s.Audited || !j.Verify.Whole {
		return
	}
	name := string(s.Name)
	covered := func(place survey.Place) bool {
		return j.Verify.any(func(job survey.Job) bool { return job.Covers(place) })
	}
	if bare := s.holding(func(place survey.Place) bool { return !covered(place) }); len(bare) > 0 {
		evidence, never := "no verify job with a schedule covers "+placesOf(bare), count(bare, neverHere)
		if never.Count > 0 {
			evidence = fmt.Sprintf("%d of %d snapshots were never verified here, the oldest from %s; %s", never.Count, count(bare, finished).Count, j.ago(never.Oldest), evidence)
		} else if s.Settings != nil && s.Settings.VerifyNew {
			evidence += ", so each snapshot is verified only when it is new"
		}
		j.Add(finding.WarningIf(never.Count > 0 && j.Now.Sub(never.Oldest) > unverifiedFor), "verify_missing", name, evidence,
			"proxmox-backup-manager verify-job create verify-"+name+" --store "+name+" --schedule weekly --outdated-after 30")
	}
	for _, ns := range s.holding(covered) {
		one := []Namespace{ns}
		never, copies := count(one, unverified), count(one, atSource)
		// A run that has failed is a finding of its own.
		passedOver := j.Verify.any(func(job survey.Job) bool {
			return job.Covers(ns.Place) && job.State == "OK" && job.Started().Sub(never.Oldest) > longestBackup
		})
		switch {
		case never.Count > 0 && passedOver:
			j.Add(finding.Warning, "snapshot_unverified", ns.String(),
				fmt.Sprintf("%d snapshots were never verified, the oldest from %s, though a verify job has ended OK since", never.Count, j.ago(never.Oldest)),
				"Run verify_pbs_snapshots on the namespace with ignore_verified=true.")
		case never.Count > 0 && j.Now.Sub(never.Oldest) > longestUnverified:
			j.Add(finding.Warning, "snapshot_unverified", ns.String(),
				fmt.Sprintf("%d snapshots were never verified, the oldest from %s", never.Count, j.ago(never.Oldest)),
				"Run verify_pbs_snapshots on the namespace with ignore_verified=true, and let its verify job run more often.")
		case copies.Count > 0 && !j.Verify.any(func(job survey.Job) bool { return job.Covers(ns.Place) && job.Reverifies() }):
			j.Add(finding.WarningIf(j.Now.Sub(copies.Oldest) > unverifiedFor), "snapshot_unverified", ns.String(),
				fmt.Sprintf("%d synced copies were never verified here: they bring their source's verification along, so the verify job skips them", copies.Count),
				"Give the verify job a limit: proxmox-backup-manager verify-job update ID --outdated-after 30")
		}
	}
}

// growth finds the groups that have stopped. One with a single snapshot has shown no habit.
func (j *judge) growth(s *Store) {
	for _, ns := range s.Namespaces {
		var pulled time.Time
		for _, job := range j.Sync.List {
			if !job.Pushes() && job.Covers(ns.Place) && job.Started().After(pulled) {
				pulled = job.Started()
			}
		}
		for _, group := range ns.Groups {
			if len(group.Recent) < 2 {
				continue
			}
			usual, newest := usualGap(group.Recent), group.Recent[0].Taken
			limit, asOf := max(2*usual, shortestPause)+lateness, j.Now
			// What a sync fills can be no newer than its last run, and a sync that fails or hangs is a finding of its own.
			if newest.Before(pulled.Add(lateness)) {
				asOf = pulled
			}
			if pause := asOf.Sub(newest); pause > limit {
				j.Add(finding.WarningIf(pause < limit+retiredAfter), "group_stale", subjectOf(ns, group),
					fmt.Sprintf("its newest snapshot is from %s, and it used to get one every %s", j.ago(newest), finding.Span(usual)),
					"If its guest or host still exists, find out why with check_backups.")
			}
		}
	}
}

// usualGap is the middle one of the last three. Earlier ones have been widened by pruning.
func usualGap(newestFirst []survey.Snapshot) time.Duration {
	var gaps []time.Duration
	for i := 1; i < min(len(newestFirst), 4); i++ {
		gaps = append(gaps, newestFirst[i-1].Taken.Sub(newestFirst[i].Taken))
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}
