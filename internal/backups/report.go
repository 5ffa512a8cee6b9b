package backups

import (
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tasks"
)

const (
	mostFailures = 3
	longestCause = 160
)

// Summary is what holds for all the guests that were judged.
type Summary struct {
	Status finding.Severity `json:"status"`
	Basis  string           `json:"basis"`
	Counts map[Verdict]int  `json:"counts"`
	// Failures holds the first few causes.
	Failures []Failure `json:"failures,omitempty"`
	// Inherited names the guests under whose id lie archives of an earlier guest, which do not count.
	Inherited string   `json:"ignored_archives_of_reused_ids,omitempty"`
	Unchecked []string `json:"unchecked,omitempty"`
}

// Failure is a cause, and whose backups it broke.
type Failure struct {
	Of    string `json:"of"`
	Cause string `json:"cause"`
	UPID  string `json:"upid"`
}

// Summarize never gives the status OK while something is unchecked.
func (f *Facts) Summarize(standings []Standing, unchecked []string) Summary {
	summary := Summary{Status: finding.OK, Basis: f.Basis(), Counts: map[Verdict]int{}, Unchecked: unchecked}
	if len(unchecked) > 0 {
		summary.Status = finding.Unknown
	}
	var inherited []string
	var victims [mostFailures][]string
	fail := func(of, cause string, task tasks.Task) {
		cause = shape.Shorten(cause, longestCause)
		at := slices.IndexFunc(summary.Failures, func(failure Failure) bool { return failure.Cause == cause })
		if at < 0 && len(summary.Failures) < mostFailures {
			at, summary.Failures = len(summary.Failures), append(summary.Failures, Failure{Cause: cause, UPID: task.UPID})
		}
		if at >= 0 {
			victims[at] = append(victims[at], of)
		}
	}
	for _, task := range f.attempts.Broken {
		if slices.ContainsFunc(f.Guests, func(guest inventory.Guest) bool { return guest.Node == task.Node }) {
			summary.Status = finding.Warning
			fail("the job on "+task.Node, task.Exit, task)
		}
	}
	for _, s := range standings {
		summary.Counts[s.Verdict]++
		summary.Status = finding.Worse(summary.Status, s.Verdict.Severity())
		if s.Last != nil && s.Last.Error != "" && s.Verdict != OK && !slices.Contains(f.attempts.Broken, s.Last.Task) {
			fail(s.Guest.Label(), s.Last.Diagnose().Cause, s.Last.Task)
		}
		if s.Inherited {
			inherited = append(inherited, s.Guest.Label())
		}
	}
	for i := range summary.Failures {
		summary.Failures[i].Of = inventory.Some(victims[i])
	}
	summary.Inherited = inventory.Some(inherited)
	return summary
}

// Tabulate makes a row of each standing. The job is "" where there is none, and null where that is not known.
func (f *Facts) Tabulate(standings []Standing) inventory.Table {
	table := inventory.Table{Columns: []string{"vmid", "name", "verdict", "age_hours", "storage", "job", "last_result"}}
	for _, s := range standings {
		result := "ok"
		if s.Last != nil && s.Last.Error != "" {
			result = "failed"
		}
		table.Rows = append(table.Rows, []any{
			s.Guest.ID, inventory.Known(s.Guest.Name != "", s.Guest.Name), s.Verdict,
			inventory.Known(!s.Newest.IsZero(), max(int(f.Now.Sub(s.Newest).Hours()), 0)), inventory.Known(s.Storage != "", s.Storage),
			inventory.Known(s.Job != "" || f.schedule.Whole, s.Job), inventory.Known(s.Last != nil, result),
		})
	}
	return table
}
