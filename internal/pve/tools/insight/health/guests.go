package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

const askExplainTask = "Call explain_task with this upid."

func (j *judge) guestStates() {
	for _, guest := range j.Guests {
		switch guest.Status {
		case "io-error":
			j.Add(finding.Critical, "guest_state", guest.Label(), "frozen by an I/O error", "Free or reconnect its storage, then resume it.")
		case "internal-error", "guest-panicked":
			j.Add(finding.Critical, "guest_state", guest.Label(), "has crashed: "+guest.Status, "Read the node's journal, then stop and start it.")
		case inventory.Running, inventory.Stopped, inventory.Template, inventory.Unknown:
		case "suspended":
			j.Add(finding.Info, "guest_state", guest.Label(), "has put itself to sleep", "Resume it, and turn off sleep inside it.")
		default:
			// A backup, a snapshot and a migration all lock the VM while they hold it still.
			if guest.Lock == "" {
				j.Add(finding.Warning, "guest_state", guest.Label(), "does not run: its state is "+guest.Status, "Unless that is meant, resume it, or stop and start it.")
			}
		}
		j.fileSystems(guest)
		if guest.Type != pve.Container || !guest.Active() {
			continue
		}
		if severity, full := finding.Over(inventory.Percent(guest.Disk, guest.MaxDisk), guestDiskWarning, guestDiskCritical); full {
			j.Add(severity, "guest_disk", guest.Label(), "root disk "+usage(guest.Disk, guest.MaxDisk), "Clean up inside it, or enlarge rootfs.")
		}
	}
}

func (j *judge) ago(task pve.Task) string { return finding.Span(j.Now.Sub(task.Start)) + " ago" }

func (j *judge) failedTasks() {
	recent := j.history.Since(j.Now.Add(-taskWindow))
	subject := func(task pve.Task) string {
		if id := task.Guest(); id != 0 {
			return j.Label(id)
		}
		return strings.TrimSpace(task.Node + " " + task.ID)
	}
	for _, task := range tasks.Latest(recent) {
		evidence := fmt.Sprintf("%s %s: %s", task.Type, j.ago(task), task.Exit)
		switch {
		case task.Console():
		case task.Warned():
			j.AddTask(finding.Info, "task_warnings", subject(task), evidence, askExplainTask, task.UPID)
		case task.Failed() && task.Type != tasks.Backup:
			remedy := tasklog.Diagnose(task.Exit, nil).Remedy
			j.AddTask(finding.Warning, "task_failed", subject(task), evidence, cmp.Or(remedy, askExplainTask), task.UPID)
		}
	}
	for _, task := range recent {
		if task.Running() && !task.Console() && j.Now.Sub(task.Start) > longTask {
			j.AddTask(finding.Warning, "task_stuck", subject(task), task.Type+" began "+j.ago(task)+" and still runs", "See in its log whether it moves; if not, stop it.", task.UPID)
		}
	}
}

func (j *judge) locks() {
	// The guests were listed a moment before the tasks, so one that has just ended still explains a lock.
	busy := slices.DeleteFunc(slices.Clone(j.history.Tasks), func(task pve.Task) bool {
		return task.Console() || !task.Running() && task.End.Before(j.Now.Add(-10*time.Second))
	})
	for _, guest := range j.Guests {
		if guest.Lock == "" || guest.Lock == "suspended" { // hibernated
			continue
		}
		unlock := guest.UnlockCommand()
		switch at := slices.IndexFunc(busy, func(task pve.Task) bool { return tasks.MayHoldLock(task, guest) }); {
		case at >= 0:
			j.AddTask(finding.Info, "lock", guest.Label(), fmt.Sprintf("locked (%s) while %s runs", guest.Lock, busy[at].Type), "Wait for the task.", busy[at].UPID)
		case j.history.Seen[guest.Node]:
			j.Add(finding.Warning, "lock", guest.Label(), "locked ("+guest.Lock+"), and no task runs for it", "See what the broken task left, then run "+unlock+".")
		default:
			j.Add(finding.Warning, "lock", guest.Label(), "locked ("+guest.Lock+"); its node's tasks cannot be seen", "Only if no task runs for it: "+unlock+".")
		}
	}
}

func (j *judge) guestDetail(guest inventory.Guest, detail guestDetail) {
	if bool(detail.OnBoot) && guest.HAState == "" {
		j.Add(finding.Warning, "onboot_stopped", guest.Label(), "stopped, though set to start at boot", "Start it, or turn onboot off.")
	}
	for _, s := range detail.snapshots {
		if s.State != "" && guest.Lock == "" {
			j.Add(finding.Warning, "snapshot_unfinished", guest.Label(), fmt.Sprintf("snapshot %s is stuck in state %s", s.Name, s.State), "Delete it, with force if need be.")
		}
	}
	if old := inventory.OldSnapshots(detail.snapshots, j.Now); len(old) > 0 {
		age := finding.Span(j.Now.Sub(time.Unix(int64(old[0].Time), 0)))
		j.Add(finding.Warning, "snapshot_old", guest.Label(), fmt.Sprintf("%d old snapshot(s); %s is %s old", len(old), old[0].Name, age), "Delete those that are no longer needed; they hold space.")
	}
}
