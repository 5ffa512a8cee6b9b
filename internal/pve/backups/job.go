// Package backups judges whether each guest has a backup that is recent and real.
package backups

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

// Job is a scheduled backup that is enabled.
type Job struct {
	ID string
	// Storage is tasks.DefaultStorage where the job names none.
	Storage string
	// Interval is the longest time between two runs.
	Interval time.Duration
	// Plan has the rest of its settings.
	Plan Plan

	node, pool string
	// notes matches the notes that the job gives an archive. It is nil without a template.
	notes *regexp.Regexp
	all   bool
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

// ReadSchedule requests GET /cluster/backup.
func ReadSchedule(ctx context.Context, survey *inventory.Survey) Schedule {
	rows, ok := inventory.Ask[[]guestconf.Config](ctx, survey, "backup jobs", "", ops.GetClusterBackup{})
	schedule := Schedule{Whole: ok}
	for _, row := range rows {
		plan := PlanOf(row)
		if plan.isOff("enabled") {
			continue
		}
		job := Job{
			ID: plan.ID(), Plan: plan, Interval: Interval(row["dow"] + " " + row["schedule"]), node: plan.Node(), pool: plan.Pool(),
			all: row["vmid"] == "" && (guestconf.IsOn(row["all"]) || row["exclude"] != ""), ids: map[int]bool{},
			Storage: cmp.Or(plan.Storage, tasks.DefaultStorage), notes: notesPattern(row["notes-template"]),
		}
		for _, text := range apispec.SplitList(cmp.Or(row["vmid"], row["exclude"])) {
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

// Limit is the age from which the job's last backup is overdue.
func (j Job) Limit() time.Duration { return j.Interval + grace }

func (j Job) runsOn(node string) bool { return j.node == "" || j.node == node }

// Takes says whether the job backs a guest up.
func (j Job) Takes(guest inventory.Guest) bool {
	if j.pool != "" {
		return j.pool == guest.Pool && j.runsOn(guest.Node)
	}
	return j.all != j.ids[guest.ID] && j.runsOn(guest.Node)
}

// JobsOf lists the jobs that take a guest, the most frequent first.
func (s Schedule) JobsOf(guest inventory.Guest) []Job {
	var jobs []Job
	for _, job := range s.Jobs {
		if job.Takes(guest) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// suspects lists the jobs that a run may have been.
func (s Schedule) suspects(run tasks.Attempt) []Job {
	return slices.DeleteFunc(slices.Clone(s.Jobs), func(job Job) bool { return !run.To(job.Storage) || !job.runsOn(run.Task.Node) })
}

// Unmended keeps the failures that still matter. A success on another storage makes up for one only if no job needs the storage that failed.
func (s Schedule) Unmended(cluster inventory.Cluster, failures []tasks.BackupFailure) []tasks.BackupFailure {
	return slices.DeleteFunc(slices.Clone(failures), func(failure tasks.BackupFailure) bool {
		guest, exists := cluster.Guest(failure.Guest)
		return failure.WorksElsewhere && s.Whole && !slices.ContainsFunc(s.Jobs, func(job Job) bool {
			return job.Storage == failure.Storage && (exists && job.Takes(guest) || !exists && job.runsOn(failure.Task.Node))
		})
	})
}
