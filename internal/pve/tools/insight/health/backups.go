package health

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

// duty is a job's work on one node. Each node's own scheduler starts it, so one can fall silent while the others go on.
type duty struct {
	job backups.Job
	tasks.Want
}

func (d duty) subject() string { return "backup job " + d.job.ID + " on " + d.Node }

// rare says that the job's last run may lie further back than logs are read.
func (d duty) rare() bool { return d.job.Limit() > tasks.BackupWindow }

func (f *Facts) readBackups(ctx context.Context, survey *inventory.Survey) {
	var wants []tasks.Want
	for _, job := range f.schedule.Jobs {
		byNode := map[string][]int{}
		for _, guest := range f.Guests {
			if job.Takes(guest) {
				byNode[guest.Node] = append(byNode[guest.Node], guest.ID)
			}
		}
		for _, node := range f.Nodes {
			// A node whose tasks were not seen is a gap already.
			if byNode[node.Name] == nil || !f.history.Seen[node.Name] {
				continue
			}
			d := duty{job, tasks.Want{Node: node.Name, Guests: byNode[node.Name], Storage: job.Storage, Since: f.Now.Add(-job.Limit())}}
			if f.duties = append(f.duties, d); !d.rare() {
				wants = append(wants, d.Want)
			}
		}
	}
	f.backups = tasks.ReadBackups(ctx, survey, f.history.Tasks, tasks.BackupQuery{Since: f.Now.Add(-tasks.BackupWindow), Wants: wants, Anywhere: true})
	for _, d := range f.duties {
		if !f.done(d) && !f.history.Reaches(f.backups, d.Since) {
			survey.Miss("the last run", d.subject(), "not among the tasks that could be read; check_backups looks at the archives")
		}
	}
}

// done takes any backup task for a run of a rare job.
func (f *Facts) done(d duty) bool {
	if !d.rare() {
		return f.backups.Meets(d.Want)
	}
	return slices.ContainsFunc(f.history.Tasks, func(task pve.Task) bool { return task.Type == tasks.Backup && task.Start.After(d.Since) })
}

func (j *judge) failedBackups() {
	when := func(failure tasks.BackupFailure) string {
		if failure.Storage == "" || failure.Storage == tasks.DefaultStorage {
			return j.ago(failure.Task) + ": "
		}
		return j.ago(failure.Task) + ", to " + failure.Storage + ": "
	}
	for _, run := range j.schedule.Unmended(j.Cluster, j.backups.Broken) {
		remedy := tasklog.Diagnose(run.Error, nil).Remedy
		j.AddTask(finding.Warning, "backup_failed", "backup job on "+run.Task.Node, when(run)+run.Error, cmp.Or(remedy, askExplainTask), run.Task.UPID)
	}
	for _, failure := range j.schedule.Unmended(j.Cluster, j.backups.Failures()) {
		// Of a guest that is gone, only a job that still names it matters.
		if _, exists := j.Guest(failure.Guest); !exists && !strings.Contains(failure.Error, "unable to find") {
			continue
		}
		diagnosis := failure.Diagnose()
		j.AddTask(finding.Warning, "backup_failed", j.Label(failure.Guest), when(failure)+diagnosis.Cause, cmp.Or(diagnosis.Remedy, askExplainTask), failure.Task.UPID)
	}
}

// overdueBackups leaves out a job that fails or is still running, which is reported as that, if at all.
func (j *judge) overdueBackups() {
	failures := slices.Concat(j.backups.Broken, j.backups.Failures())
	for _, d := range j.duties {
		fails := slices.ContainsFunc(failures, func(failure tasks.BackupFailure) bool {
			return failure.To(d.Storage) && failure.Task.Node == d.Node && failure.Task.Start.After(d.Since)
		})
		runs := slices.ContainsFunc(j.history.Tasks, func(task pve.Task) bool { return task.Type == tasks.Backup && task.Running() && task.Node == d.Node })
		if !fails && !runs && !j.done(d) && j.history.Reaches(j.backups, d.Since) {
			j.Add(finding.Warning, "backup_overdue", d.subject(),
				fmt.Sprintf("none of its %d guest(s) there has had a backup to %s in %s", len(d.Guests), d.Storage, finding.Span(d.job.Limit())),
				"Unless the job or its guests are new, check pvescheduler and that the node is on at that hour; check_backups shows the archives.")
		}
	}
}

// withoutJob lists the guests that no job is seen to take, other than templates.
func (f Facts) withoutJob() []inventory.Guest {
	return slices.DeleteFunc(slices.Clone(f.Guests), func(guest inventory.Guest) bool {
		return guest.Status == inventory.Template || len(f.schedule.JobsOf(guest)) > 0
	})
}

// withJob counts the guests that a job takes, other than templates.
func (f Facts) withJob() (count int) {
	for _, guest := range f.Guests {
		if guest.Status != inventory.Template && len(f.schedule.JobsOf(guest)) > 0 {
			count++
		}
	}
	return count
}

func (j *judge) backupJobs() {
	if bare := j.withoutJob(); j.schedule.Whole && len(bare) > 0 {
		evidence := fmt.Sprintf("%d of %d guests are in no enabled backup job", len(bare), len(bare)+j.withJob())
		j.Add(finding.Warning, "no_backup_job", inventory.Labels(bare), evidence, "Add them to a job; check_backups shows their archives.")
	}
}
