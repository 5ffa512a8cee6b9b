package backups

import (
	"fmt"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	mostFailures = 3
	longestCause = 160
)

// Summary is what holds for all the guests that were judged.
type Summary struct {
	// Status stands for the whole answer, which may be about several clusters.
	Status finding.Severity `json:"-"`
	Basis  string           `json:"basis"`
	Counts map[Verdict]int  `json:"counts"`
	// Failures holds the first few causes.
	Failures []Failure `json:"failures,omitempty"`
	// Behind holds the first few jobs whose guests have newer backups from elsewhere, so that their rows do not show the gap.
	Behind []JobBehind `json:"jobs_behind,omitempty"`
	// Doubtful says whose archives may be another cluster's.
	Doubtful string `json:"doubtful_archives,omitempty"`
	// Inherited names the guests under whose id lie archives of an earlier guest, which do not count.
	Inherited string `json:"ignored_archives_of_reused_ids,omitempty"`
}

// Failure is a cause, and whose backups it broke.
type Failure struct {
	Of    string `json:"of"`
	Cause string `json:"cause"`
	UPID  string `json:"upid"`
}

// JobBehind is a job whose storage lacks a good and recent backup of some of its guests.
type JobBehind struct {
	Job     string `json:"job"`
	Storage string `json:"storage"`
	Guests  string `json:"guests"`
	// AgeHours is that of the newest good backup of any of them there, and null if none was seen.
	AgeHours *int `json:"age_hours"`
}

// Summarize never gives the status OK while something is unchecked.
func (f *Facts) Summarize(standings []Standing, unchecked []string) Summary {
	summary := Summary{Status: finding.OK, Basis: f.Basis(), Counts: map[Verdict]int{}}
	if summary.Behind = f.jobsBehind(standings); len(unchecked)+len(summary.Behind) > 0 {
		summary.Status = finding.Unknown
	}
	var inherited, doubtful []string
	var victims [mostFailures][]string
	fail := func(of, cause string, task pve.Task) {
		cause = shape.Shorten(cause, longestCause)
		at := slices.IndexFunc(summary.Failures, func(failure Failure) bool { return failure.Cause == cause })
		if at < 0 && len(summary.Failures) < mostFailures {
			at, summary.Failures = len(summary.Failures), append(summary.Failures, Failure{Cause: cause, UPID: task.UPID})
		}
		if at >= 0 {
			victims[at] = append(victims[at], of)
		}
	}
	for _, run := range f.broken {
		suspects := f.schedule.suspects(run.Attempt)
		if slices.ContainsFunc(f.Guests, func(guest inventory.Guest) bool {
			return guest.Node == run.Task.Node && (len(suspects) == 0 || slices.ContainsFunc(suspects, func(job Job) bool { return job.Takes(guest) }))
		}) {
			summary.Status = finding.Warning
			fail("the job on "+run.Task.Node, run.Error, run.Task)
		}
	}
	for _, s := range standings {
		summary.Counts[s.Verdict]++
		summary.Status = finding.Worse(summary.Status, s.Verdict.Severity())
		if s.Last != nil && s.Last.Error != "" && s.Verdict != OK && s.Last.Guest != 0 {
			fail(s.Guest.Label(), s.Last.Diagnose().Cause, s.Last.Task)
		}
		if s.doubt != "" {
			doubtful = append(doubtful, fmt.Sprintf("%s (%s)", s.Guest.Label(), s.doubt))
		}
		if s.Inherited {
			inherited = append(inherited, s.Guest.Label())
		}
	}
	for i := range summary.Failures {
		summary.Failures[i].Of = shape.Some(victims[i])
	}
	summary.Inherited = shape.Some(inherited)
	if len(doubtful) > 0 {
		summary.Doubtful = shape.Some(doubtful) + ": another cluster may write to the same storage under the same id; check before a restore or a prune"
	}
	return summary
}

func (f *Facts) jobsBehind(standings []Standing) []JobBehind {
	guests, newest := map[string][]string{}, map[string]time.Time{}
	for _, s := range standings {
		for _, lag := range s.behind {
			if guests[lag.job.ID] = append(guests[lag.job.ID], s.Guest.Label()); lag.newest.After(newest[lag.job.ID]) {
				newest[lag.job.ID] = lag.newest
			}
		}
	}
	var behind []JobBehind
	for _, job := range f.schedule.Jobs {
		if guests[job.ID] == nil || len(behind) == mostFailures {
			continue
		}
		row := JobBehind{Job: job.ID, Storage: job.Storage, Guests: shape.Some(guests[job.ID])}
		if taken, seen := newest[job.ID]; seen {
			row.AgeHours = new(f.hoursSince(taken))
		}
		behind = append(behind, row)
	}
	return behind
}

func (f *Facts) hoursSince(t time.Time) int { return max(int(f.Now.Sub(t).Hours()), 0) }

// Row is a standing with the facts that it rests on.
type Row struct {
	Standing
	Facts *Facts
}

// Columns are those of a table of standings. The job is "" where there is none, and null where that is not known.
func Columns() inventory.Columns[Row] {
	return inventory.Columns[Row]{
		{Name: "vmid", Cell: func(r Row) any { return float64(r.Guest.ID) }},
		{Name: "name", Cell: func(r Row) any { return inventory.Known(r.Guest.Name != "", r.Guest.Name) }},
		{Name: "verdict", Cell: func(r Row) any { return string(r.Verdict) }},
		{Name: "age_hours", Cell: func(r Row) any { return inventory.Known(!r.Newest.IsZero(), float64(r.Facts.hoursSince(r.Newest))) }},
		{Name: "storage", Cell: func(r Row) any { return inventory.Known(r.Storage != "", r.Storage) }},
		{Name: "job", Cell: func(r Row) any { return inventory.Known(r.Job != "" || r.Facts.schedule.Whole, r.Job) }},
		{Name: "last_result", Cell: func(r Row) any {
			if r.Last != nil && r.Last.Error != "" {
				return "failed"
			}
			return inventory.Known(r.Last != nil, "ok")
		}},
	}
}
