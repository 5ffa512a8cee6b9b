// Package backups judges whether each guest has a backup that is recent and real.
package backups

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Job is a scheduled backup that is enabled.
type Job struct {
	ID string
	// Interval is the longest time between two runs.
	Interval time.Duration

	node, pool string
	all        bool
	// ids are the guests that it takes, or with all, those that it leaves out.
	ids map[int]bool
}

// Schedule is the cluster's enabled backup jobs, the most frequent first.
// Proxmox's own list of guests without a job counts a disabled job as cover, so it is not used.
type Schedule struct {
	Jobs []Job
	// Whole says that a guest which no job is seen to take has none.
	Whole bool
}

type jobRow struct {
	ID       pve.Text  `json:"id"`
	Enabled  *pve.Bool `json:"enabled"`
	Schedule pve.Text  `json:"schedule"`
	Weekdays pve.Text  `json:"dow"`
	Node     pve.Text  `json:"node"`
	Pool     pve.Text  `json:"pool"`
	All      pve.Bool  `json:"all"`
	VMID     pve.Text  `json:"vmid"`
	Exclude  pve.Text  `json:"exclude"`
}

// ReadSchedule requests GET /cluster/backup.
func ReadSchedule(ctx context.Context, survey *inventory.Survey) Schedule {
	rows, ok := inventory.Ask[[]jobRow](ctx, survey, "backup jobs", "", ops.GetClusterBackup{})
	schedule := Schedule{Whole: ok}
	for _, row := range rows {
		if row.Enabled != nil && !*row.Enabled {
			continue
		}
		job := Job{
			ID: string(row.ID), Interval: Interval(string(row.Weekdays + " " + row.Schedule)), node: string(row.Node), pool: string(row.Pool),
			all: row.VMID == "" && (bool(row.All) || row.Exclude != ""), ids: map[int]bool{},
		}
		listed := row.VMID
		if job.all {
			listed = row.Exclude
		}
		for _, text := range apispec.SplitList(string(listed)) {
			id, _ := strconv.Atoi(text)
			job.ids[id] = true
		}
		if job.pool != "" && !survey.Sees(ctx, "the guests of backup job "+job.ID, "/pool/"+job.pool, "Pool.Audit") {
			schedule.Whole = false
		}
		schedule.Jobs = append(schedule.Jobs, job)
	}
	slices.SortStableFunc(schedule.Jobs, func(a, b Job) int { return int((a.Interval - b.Interval) / time.Hour) })
	return schedule
}

// JobOf finds the most frequent job that takes a guest.
func (s Schedule) JobOf(guest inventory.Guest) (Job, bool) {
	for _, job := range s.Jobs {
		takes := job.all != job.ids[guest.ID]
		if job.pool != "" {
			takes = job.pool == guest.Pool
		}
		if takes && (job.node == "" || job.node == guest.Node) {
			return job, true
		}
	}
	return Job{}, false
}

// Interval is the longest time between two runs of a Proxmox calendar event, and at least a day.
// One that names a date counts as monthly.
func Interval(event string) time.Duration {
	days := 1
	for word := range strings.FieldsSeq(strings.ToLower(event)) {
		switch {
		case word == "yearly" || word == "annually":
			days = 366
		case strings.HasPrefix(word, "semi"):
			days = 184
		case word == "quarterly":
			days = 92
		case word == "monthly" || strings.Contains(word, "-") && !strings.HasSuffix(word, "-*") && longestWeekdayGap(word) == 0:
			days = max(days, 35) // "the first Saturday" can be five weeks from the next
		case word == "weekly":
			days = max(days, 7)
		default:
			days = max(days, longestWeekdayGap(word))
		}
	}
	return time.Duration(days) * finding.Day
}

// longestWeekdayGap reads a list such as mon..fri,sun, and gives 0 for any other word.
func longestWeekdayGap(word string) int {
	dayOf := func(name string) int {
		return slices.IndexFunc([]string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}, func(day string) bool { return strings.HasPrefix(name, day) })
	}
	var runs [7]bool
	for item := range strings.SplitSeq(word, ",") {
		from, to, isRange := strings.Cut(item, "..")
		if !isRange {
			to = from
		}
		first, last := dayOf(from), dayOf(to)
		if first < 0 || last < 0 {
			return 0
		}
		for day := first; day != last; day = (day + 1) % 7 {
			runs[day] = true
		}
		runs[last] = true
	}
	longest, gap := 0, 0
	for day := range 14 {
		if gap++; runs[day%7] {
			longest, gap = max(longest, gap), 0
		}
	}
	return longest
}
