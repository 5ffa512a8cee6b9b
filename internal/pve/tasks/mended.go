package tasks

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// scheduleSlack is how late the scheduler may start a job.
const scheduleSlack = 2 * time.Minute

// MendedBy finds the task by which what failed has since succeeded. For a backup that is a run to the same storage,
// and each of the guests must have had one: a guest's success elsewhere does not fill the gap.
func (h History) MendedBy(ctx context.Context, survey *inventory.Survey, failure pve.Task, log []tool.LogLine, guests []int) (pve.Task, bool) {
	later := slices.DeleteFunc(slices.Clone(h.Tasks), func(task pve.Task) bool { return !task.Start.After(failure.Start) })
	storage := BackupStorage(failure, log)
	// Of a run that never got its turn, only the schedule is known.
	if failure.Type == Backup && storage == "" && len(Attempts(pve.Task{}, log)) == 0 {
		later = slices.DeleteFunc(later, func(task pve.Task) bool { return !sameTimeOfDay(failure.Start, task.Start) })
	}
	if failure.Type == Backup && len(guests) > 0 {
		return guestsBackedUp(ctx, survey, later, Want{Node: failure.Node, Storage: storage, Since: failure.Start}, guests)
	}
	repeats := slices.DeleteFunc(later, func(task pve.Task) bool { return jobOf(task) != jobOf(failure) || !task.Succeeded() })
	if failure.Type == Backup && storage != "" {
		return newestTo(ctx, survey, repeats, storage)
	}
	if len(repeats) == 0 {
		return pve.Task{}, false
	}
	return repeats[0], true
}

func sameTimeOfDay(earlier, later time.Time) bool {
	apart := later.Sub(earlier)
	return apart > scheduleSlack && (apart+scheduleSlack)%(24*time.Hour) < 2*scheduleSlack
}

// guestsBackedUp returns the first guest's newest success of the wanted kind, if every guest has had one.
func guestsBackedUp(ctx context.Context, survey *inventory.Survey, newestFirst []pve.Task, want Want, guests []int) (pve.Task, bool) {
	query := BackupQuery{Since: time.Now(), Anywhere: true}
	for _, guest := range guests {
		want.Guests = []int{guest}
		query.Wants = append(query.Wants, want)
	}
	backups := ReadBackups(ctx, survey, newestFirst, query)
	if slices.ContainsFunc(query.Wants, func(want Want) bool { return !backups.Meets(want) }) {
		if !backups.Unread.IsZero() {
			survey.Miss("later backup logs", "", "not all of them could be read")
		}
		return pve.Task{}, false
	}
	attempts := backups.Attempts[guests[0]]
	return attempts[slices.IndexFunc(attempts, want.isMetBy)].Task, true
}

// newestTo finds the newest of one node's backup tasks that wrote to a storage.
func newestTo(ctx context.Context, survey *inventory.Survey, newestFirst []pve.Task, storage string) (pve.Task, bool) {
	for i, task := range newestFirst {
		if i == mostBackupLogs {
			survey.Miss("later backup logs", task.Node, fmt.Sprintf("only the newest %d are read", mostBackupLogs))
			break
		}
		log, err := Log(ctx, survey, task)
		if err != nil {
			survey.Miss("later backup logs", task.Node, err.Error())
		} else if BackupStorage(task, log) == storage {
			return task, true
		}
	}
	return pve.Task{}, false
}
