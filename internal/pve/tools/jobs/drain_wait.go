package jobs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/outcome"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
)

// noteMove takes a migration that was followed, notes its failure, and says whether the call ends while it runs.
func (j *drainJob) noteMove(receipt tool.Receipt) (paused bool) {
	if why := whyFailed(receipt, nil); why != "" {
		j.fail(receipt.VMID, why)
	}
	if paused = receipt.State == tool.StateRunning; paused {
		j.pause(strings.TrimSuffix(fmt.Sprintf("guest %d is moving; %s", receipt.VMID, receipt.Detail), "; "), receipt.UPID)
	}
	return paused
}

// awaitCompanions follows the guests that HA moves along with the first, each in a task of its own.
func (j *drainJob) awaitCompanions(ctx context.Context, move placement.Move, first tool.Receipt) (paused bool) {
	for _, id := range move.Guests[1:] {
		guest, _ := j.cluster.Guest(id)
		if j.noteMove(j.call.Follow(ctx, outcome.AlsoMoving(first, guest.Guest))) {
			return true
		}
	}
	return false
}

// awaitRest waits until nothing is leaving the node, whoever began it, and says whether the call ends before that.
func (j *drainJob) awaitRest(ctx context.Context) (busy bool, err error) {
	underHA := slices.ContainsFunc(j.cluster.Guests, func(guest inventory.Guest) bool { return guest.Node == j.node && guest.HAState != "" })
	rested, err := unlessDry(j.call).Poll(ctx, func(ctx context.Context) (bool, error) {
		tasks, err := j.call.Tasks(ctx, j.node, 0, 0)
		if err != nil {
			// A node that does not answer is not waited for.
			return false, gate.Refusef("the tasks of %s cannot be read, so nothing more is moved: %v", j.node, err)
		}
		moving := slices.ContainsFunc(tasks, func(task pve.Task) bool {
			return task.Running() && (task.MovesGuest() || task.Type == "hamigrate")
		})
		if !moving && underHA {
			// If this cannot be read, the plan keeps HA guests where they are.
			status, _ := tool.Fetch[inventory.HAStatus](ctx, j.call, ops.GetClusterHAStatusCurrent{})
			moving = status.IsMovingFrom(j.node)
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
