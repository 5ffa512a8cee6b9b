package workflow

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// movesGuest leaves out hamigrate, which only files a request.
func movesGuest(task jobTask) bool { return task.Type == "qmigrate" || task.Type == "vzmigrate" }

// awaitMove follows a migration, notes its failure, and says whether the call ends while it runs.
func (j *drainJob) awaitMove(ctx context.Context, task string) (paused bool) {
	upid, err := pve.ParseUPID(task)
	if err != nil {
		return false // Whatever is running is waited for in any case.
	}
	id, _ := strconv.Atoi(upid.ID)
	call := unlessDry(j.call)
	receipt := call.Follow(ctx, tool.Receipt{State: tool.StateAccepted, Node: upid.Node, UPID: task})
	if receipt.State == tool.StateSucceeded && upid.Type == "hamigrate" {
		receipt = j.awaitHAMove(ctx, call, gate.Guest{ID: id, Node: upid.Node}, upid.Start)
	}
	if why := whyFailed(call, receipt, nil); why != "" {
		j.fail(id, why)
	}
	if paused = receipt.State == tool.StateRunning; paused {
		j.pause(strings.TrimSuffix("guest "+upid.ID+" is moving; "+receipt.Detail, "; "), task)
	}
	return paused
}

// awaitHAMove waits until the guest has left. The HA manager reports no failure to whoever asked:
// that shows only in its own task, or in its never starting one.
func (j *drainJob) awaitHAMove(ctx context.Context, call *tool.Call, guest gate.Guest, asked int64) tool.Receipt {
	const patience = 5 * time.Minute
	receipt := tool.Receipt{State: tool.StateRunning}
	_, err := call.Poll(ctx, func(ctx context.Context) (bool, error) {
		call.Progress("waiting for the HA manager to move guest %d", guest.ID)
		tasks, err := guestTasks(ctx, call, guest, int(asked))
		if err != nil {
			return false, err
		}
		guests, err := call.Guests(ctx)
		gone := slices.ContainsFunc(guests, func(other gate.Guest) bool { return other.ID == guest.ID && other.Node != guest.Node })
		at := slices.IndexFunc(tasks, movesGuest)
		switch {
		case err != nil, at >= 0 && tasks[at].Running:
		case at >= 0 && tasks[at].Failed:
			receipt = call.Follow(ctx, tool.Receipt{State: tool.StateAccepted, Node: guest.Node, UPID: tasks[at].Raw})
		case gone:
			receipt.State = tool.StateSucceeded
		case time.Since(time.Unix(asked, 0)) > patience:
			receipt.State, receipt.Detail = tool.StateFailed, "the HA manager has not acted on the request; check its status"
		}
		return receipt.State != tool.StateRunning, err
	})
	if receipt.State == tool.StateRunning {
		receipt.Detail = whyFailed(call, tool.Receipt{}, err)
	}
	return receipt
}

// awaitRest waits until nothing is leaving the node, whoever began it, and says whether the call ends before that.
func (j *drainJob) awaitRest(ctx context.Context) (busy bool, err error) {
	underHA := slices.ContainsFunc(j.cluster.Guests, func(guest inventory.Guest) bool { return guest.Node == j.node && guest.HAState != "" })
	rested, err := unlessDry(j.call).Poll(ctx, func(ctx context.Context) (bool, error) {
		rows, err := tool.Fetch[[]listedTask](ctx, j.call, jobTaskQuery(j.node, 0))
		if err != nil {
			// A node that does not answer is not waited for.
			return false, gate.Refusef("the tasks of %s cannot be read, so nothing more is moved: %v", j.node, err)
		}
		moving := slices.ContainsFunc(jobTasks(j.call, rows), func(task jobTask) bool { return task.Running && (movesGuest(task) || task.Type == "hamigrate") })
		if !moving && underHA {
			// If this cannot be read, the plan keeps HA guests where they are.
			status, _ := tool.Fetch[haManagerRows](ctx, j.call, ops.GetClusterHAStatusCurrent{})
			moving = status.isMovingFrom(j.node)
		}
		if moving {
			j.call.Progress("waiting for a migration from %s", j.node)
		}
		return !moving, nil
	})
	if busy = !rested && err == nil; busy && !j.call.DryRun() {
		j.pause("a migration from "+j.node+" is under way", "")
	}
	return busy, err
}
