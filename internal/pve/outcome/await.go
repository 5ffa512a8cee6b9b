package outcome

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// How long after its task began a deferred effect may fail to begin. The HA manager needs two minutes to wake on an idle node.
const (
	haPatience    = 5 * time.Minute
	startPatience = 30 * time.Second
)

// haMoveGoal is the goal of a move that is asked of HA directly. That has no task, so the guest's last one marks the moment.
func (f follower) haMoveGoal(ctx context.Context, request gate.Request) *goal {
	if !strings.HasPrefix(request.Operation, "POST /cluster/ha/resources/{sid}/") || f.DryRun() {
		return nil
	}
	sid := request.Params.Get("sid")
	g := &goal{guest: f.Guest, target: request.Params.Get("node"), deferred: true, viaHA: true}
	if !f.Wait {
		return g
	}
	if g.guest.ID == 0 {
		g.guest.ID = guestconf.HAGuest(sid)
		g.guest, _ = f.locate(ctx, g.guest)
	}
	if tasks, _ := f.Tasks(ctx, g.guest.Node, g.guest.ID, 1); len(tasks) > 0 {
		g.after = tasks[0]
	}
	return g
}

// await watches a guest until it is as the write meant it to be, or cannot become so.
func (f follower) await(ctx context.Context, receipt tool.Receipt) tool.Receipt {
	g := f.goal
	if f.late {
		later, _ := f.TasksAfter(ctx, g.guest.Node, g.guest.ID, g.after)
		if effect, over := g.inHindsight(later, time.Now()); over && effect.Failed() {
			return f.failedThrough(ctx, receipt, effect)
		} else if over {
			return receipt
		}
	}
	if g.viaHA && g.power == "" && g.target == "" {
		g.target = f.requestedNode(ctx, receipt)
	}
	waitingSince := time.Now()
	if g.viaHA && receipt.UPID != "" {
		waitingSince = g.after.Start
	}
	var v verdict
	var seen sight
	_, err := f.Poll(ctx, func(ctx context.Context) (bool, error) {
		next, err := f.look(ctx, g)
		if err != nil {
			return false, err
		}
		patience := startPatience
		if next.status.HA.Managed {
			patience = haPatience
		}
		next.wasMoving, next.overdue = seen.wasMoving || seen.moving(), time.Since(waitingSince) > patience
		seen, v = next, g.judge(next)
		f.Progress("%s", v.detail)
		return v.state != tool.StateRunning, nil
	})
	if err != nil {
		v = verdict{state: tool.StateRunning, detail: "the request was taken, but its effect cannot be seen, as the guest's state cannot be read: " + err.Error()}
	}
	if v.state == tool.StateFailed && v.task.Failed() {
		receipt = f.failedThrough(ctx, receipt, v.task)
	}
	receipt.State, receipt.Detail, receipt.PollWith = v.state, v.detail, ""
	if v.state == tool.StateRunning && receipt.UPID == "" {
		receipt.UPID = v.task.UPID
	}
	if v.state == tool.StateRunning && receipt.UPID != "" {
		receipt.PollWith = f.pollWith(true)
	}
	return receipt
}

// failedThrough gives a write the id, the exit status and the cause of the task that was to bring about its effect.
func (f follower) failedThrough(ctx context.Context, receipt tool.Receipt, task pve.Task) tool.Receipt {
	failed := f.followOther(ctx, tool.Receipt{Operation: receipt.Operation, VMID: receipt.VMID, Node: task.Node, UPID: task.UPID})
	failed.State = tool.StateFailed
	return failed
}

// requestedNode reads from the log of hamigrate where the guest was to go.
func (f follower) requestedNode(ctx context.Context, receipt tool.Receipt) string {
	lines, _ := f.TaskLog(ctx, receipt.Node, receipt.UPID)
	for _, line := range lines {
		if request, node, _ := strings.Cut(string(line.Text), " to node "); strings.HasPrefix(request, "Requesting HA migration for ") {
			return node
		}
	}
	return ""
}

// look takes one request where the task has done the work itself. It reads the tasks after the state,
// so that a state is never newer than the task that explains it.
func (f follower) look(ctx context.Context, g *goal) (seen sight, err error) {
	seen.guest = g.guest
	if g.power == "" && g.target != "" && !g.deferred {
		seen.guest.Node = g.target
	}
	// HA may start a guest on another node.
	if g.viaHA || g.power == "" && g.target == "" {
		seen.guest, err = f.locate(ctx, g.guest)
	}
	if err == nil {
		seen.status, err = f.StatusOf(ctx, seen.guest)
	}
	if client.IsKind(err, client.KindNotFound) {
		if seen.guest, err = f.locate(ctx, g.guest); err == nil {
			seen.status, err = f.StatusOf(ctx, seen.guest)
		}
	}
	if err != nil || !g.deferred && !bool(seen.status.HA.Managed) && (!g.restarts || seen.status.Power() != pve.Stopped) {
		return seen, err
	}
	for _, node := range slices.Compact([]string{g.guest.Node, seen.guest.Node}) {
		tasks, err := f.TasksAfter(ctx, node, g.guest.ID, g.after)
		if err != nil && node == seen.guest.Node {
			return seen, err
		}
		seen.tasks = append(seen.tasks, tasks...)
	}
	pve.SortTasks(seen.tasks)
	// A start that has ended since the state was read would pass for one that did not last.
	if len(seen.tasks) > 0 && !seen.tasks[0].Running() {
		seen.status, err = f.StatusOf(ctx, seen.guest)
	}
	return seen, err
}

func (f follower) locate(ctx context.Context, guest pve.Guest) (pve.Guest, error) {
	found, seen, err := f.GuestByID(ctx, guest.ID)
	if !seen {
		return guest, cmp.Or(err, errors.New("it is not among the guests that these credentials see"))
	}
	return found, nil
}
