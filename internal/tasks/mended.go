package tasks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// scheduleSlack is how late the scheduler may start a job.
const scheduleSlack = 2 * time.Minute

// MendedBy finds the task by which what failed has since succeeded. For a backup that is a run to the same storage,
// and each of the guests must have had one: a guest's success elsewhere does not fill the gap.
func (h History) MendedBy(ctx context.Context, survey *inventory.Survey, failure Task, log []tool.LogLine, guests []int) (Task, bool) {
	later := slices.DeleteFunc(slices.Clone(h.Tasks), func(task Task) bool { return !task.Start.After(failure.Start) || task.Running() })
	if failure.Type == Backup {
		return mendedBackup(ctx, survey, backupRun{failure, log}, later, guests)
	}
	at := slices.IndexFunc(later, func(task Task) bool { return task.Job() == failure.Job() && task.Succeeded() })
	if at < 0 {
		return Task{}, false
	}
	return later[at], true
}

func mendedBackup(ctx context.Context, survey *inventory.Survey, failure backupRun, newestFirst []Task, guests []int) (Task, bool) {
	// A job that failed before it came to any guest stands under the id 0.
	if len(guests) == 0 {
		guests = []int{0}
	}
	byNode := map[string][]Task{}
	for _, task := range newestFirst {
		forGuests := guests[0] != 0 && (task.Guest() == 0 || task.Succeeded() && slices.Contains(guests, task.Guest()))
		if task.Type == Backup && (forGuests || task.Job() == failure.Job() && task.Succeeded()) {
			byNode[task.Node] = append(byNode[task.Node], task)
		}
	}
	nodes := slices.Sorted(maps.Keys(byNode))
	found := make([]map[int]Task, len(nodes))
	survey.Each("later backup logs", len(nodes), func(i int) string { return nodes[i] }, func(i int) (err error) {
		found[i], err = newestSuccesses(ctx, survey, failure, byNode[nodes[i]], guests)
		return err
	})
	newest := map[int]Task{}
	for _, successes := range found {
		for id, task := range successes {
			if task.Start.After(newest[id].Start) {
				newest[id] = task
			}
		}
	}
	return newest[guests[0]], len(newest) == len(guests)
}

// newestSuccesses reads one node's logs until each guest has had a success in a repeat of the failed run.
func newestSuccesses(ctx context.Context, survey *inventory.Survey, failure backupRun, newestFirst []Task, guests []int) (map[int]Task, error) {
	successes := map[int]Task{}
	for i, task := range newestFirst {
		if len(successes) == len(guests) {
			break
		}
		if i == mostBackupLogs {
			return successes, fmt.Errorf("only the newest %d are read", mostBackupLogs)
		}
		log, err := Log(ctx, survey, task)
		if err != nil {
			return successes, err
		}
		if !(backupRun{task, log}).repeats(failure) {
			continue
		}
		// The empty attempt is the success of the job as a whole.
		for _, attempt := range append(Attempts(task, log), Attempt{}) {
			if _, known := successes[attempt.Guest]; !known && attempt.Error == "" && slices.Contains(guests, attempt.Guest) {
				successes[attempt.Guest] = task
			}
		}
	}
	return successes, nil
}

// backupRun is a backup task with its log. Proxmox names the job in neither.
type backupRun struct {
	Task
	log []tool.LogLine
}

// repeats says whether the run does the work of an earlier one. Of one that never got to name its storage, only the schedule is known.
func (r backupRun) repeats(earlier backupRun) bool {
	if storage := BackupStorage(earlier.Task, earlier.log); storage != "" {
		return BackupStorage(r.Task, r.log) == storage
	}
	const day = 24 * time.Hour
	reachedGuests := len(Attempts(Task{}, earlier.log)) > 0
	return reachedGuests || r.Start.Sub(earlier.Start) > scheduleSlack && (r.Start.Sub(earlier.Start)+scheduleSlack)%day < 2*scheduleSlack
}
