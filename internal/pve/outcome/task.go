package outcome

import (
	"context"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
)

func (s sequel) Follow(ctx context.Context, call *tool.Call, receipt tool.Receipt) tool.Receipt {
	f := follower{pve.CallOf(call), s}
	if receipt.UPID != "" {
		if receipt = f.followTask(ctx, receipt); receipt.State != tool.StateSucceeded {
			return f.correctAlreadyRunning(ctx, receipt)
		}
	}
	if s.goal != nil {
		return f.await(ctx, receipt)
	}
	return receipt
}

// correctAlreadyRunning tells a paused VM from a running one, which Proxmox does not when it refuses a start.
func (f follower) correctAlreadyRunning(ctx context.Context, receipt tool.Receipt) tool.Receipt {
	if f.goal != nil && strings.HasSuffix(receipt.ExitStatus, "already running") {
		if status, _ := f.StatusOf(ctx, f.goal.guest); status.Power() == pve.Paused {
			receipt.Remedy = "The VM is paused, not running: use resume_vm."
		}
	}
	return receipt
}

// followOther is followTask for a task that the write has led to.
func (f follower) followOther(ctx context.Context, receipt tool.Receipt) tool.Receipt {
	receipt.Sequel = sequel{}
	return follower{Call: f.Call}.followTask(ctx, receipt)
}

// followTask waits for a task's end, and judges it by its exit status and its log.
func (f follower) followTask(ctx context.Context, receipt tool.Receipt) tool.Receipt {
	if receipt = f.AwaitTask(ctx, receipt); receipt.State == tool.StateRunning {
		return receipt
	}
	task, _ := pve.ParseUPID(receipt.UPID)
	var lines []tool.LogLine
	var err error
	if receipt.ExitStatus != "OK" || needsLog(task.Type) {
		if lines, err = f.TaskLog(ctx, receipt.Node, receipt.UPID); err != nil {
			receipt.Detail = "the task's log cannot be read: " + err.Error()
		}
	}
	if texts := tool.LogTexts(lines); receipt.ExitStatus != "OK" {
		diagnosis := tasklog.Diagnose(receipt.ExitStatus, texts)
		receipt.Log, receipt.Cause, receipt.Remedy = tasklog.Excerpt(texts), diagnosis.Cause, diagnosis.Remedy
	}
	switch {
	case receipt.State == tool.StateFailed:
		return receipt
	case err != nil && mayHideFailure(task.Type):
		receipt.State, receipt.PollWith = tool.StateRunning, f.pollWith(true)
		return receipt
	}
	return f.unmask(ctx, receipt, task, lines)
}
