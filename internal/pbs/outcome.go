package pbs

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const protection = "/admin/datastore/{store}/protected"

// outcomes tells what a write has really done, where its answer or its task's exit status does not.
type outcomes struct{}

func (o outcomes) Expect(ctx context.Context, call *tool.Call, request gate.Request) func(tool.Receipt) tool.Receipt {
	return func(receipt tool.Receipt) tool.Receipt {
		switch {
		case receipt.State == tool.StateDryRun:
		case receipt.UPID != "":
			return o.Adopt(call, receipt, false)
		case request.Operation == "PUT "+protection:
			return readProtection(ctx, call, request, receipt)
		default:
			receipt.Detail = "the backup server named no task, so whether one was started is not known; see list_pbs_tasks"
		}
		return receipt
	}
}

func readProtection(ctx context.Context, call *tool.Call, write gate.Request, receipt tool.Receipt) tool.Receipt {
	read := gate.Request{Operation: "GET " + protection, Params: maps.Clone(write.Params)}
	read.Params.Del("protected")
	reply, err := call.Lookup(ctx, read)
	switch {
	case err != nil:
		receipt.Detail = "the backup server took the request, but the protection cannot be read back: " + tool.Reason(err)
	case string(reply.Data) == "true":
		receipt.State, receipt.Detail = tool.StateSucceeded, "the snapshot is protected; only the backup server's own interface can lift that"
	default:
		receipt.State, receipt.Detail = tool.StateFailed, "the backup server took the request, but does not show the snapshot as protected"
	}
	return receipt
}

func (outcomes) Adopt(call *tool.Call, receipt tool.Receipt, _ bool) tool.Receipt {
	receipt.Sequel = taskSequel{}
	if call.Offers("wait_for_task") {
		receipt.PollWith = "wait_for_task"
	}
	return receipt
}

// WhyEmpty is asked about the lists that hide what the token may not see.
func (outcomes) WhyEmpty(ctx context.Context, call *tool.Call, data jsontext.Value) string {
	if string(data) != "[]" || len(call.Tool.FilteredBy) == 0 {
		return ""
	}
	grants, err := ReadGrants(ctx, call)
	lacking := slices.DeleteFunc(slices.Clone(call.Tool.FilteredBy), grants.Everywhere)
	if err != nil || len(lacking) == 0 {
		return ""
	}
	return "the list may be empty because the token does not hold " + strings.Join(lacking, " and ") + " everywhere; the backup server hides rows without a word"
}

type taskSequel struct{}

// Follow waits for a task's end, and judges it by its exit status and its log.
func (taskSequel) Follow(ctx context.Context, call *tool.Call, receipt tool.Receipt) tool.Receipt {
	if receipt = call.AwaitTask(ctx, receipt); receipt.State == tool.StateRunning {
		return receipt
	}
	task, _ := ParseUPID(receipt.UPID)
	lines, err := call.TaskLog(ctx, receipt.Node, receipt.UPID)
	log := LogOf(lines)
	if receipt.ExitStatus != "OK" {
		receipt.Log = log.Troubles()
		receipt.Cause, receipt.Remedy = log.Diagnose(receipt.ExitStatus)
	}
	switch succeeded := receipt.State == tool.StateSucceeded; {
	case err != nil && succeeded && task.Verifies():
		// Its exit status alone proves nothing.
		receipt.State, receipt.Detail = tool.StateDone, "the task has ended, but what it has checked is not known, as its log cannot be read: "+tool.Reason(err)
	case err != nil:
		receipt.Detail = "the task's log cannot be read: " + tool.Reason(err)
	case succeeded && task.Verifies():
		return judgeVerification(receipt, log.verification(), len(lines) > 0 && int(lines[len(lines)-1].Number) > len(lines))
	case succeeded:
		receipt.Detail = log.collected()
	}
	return receipt
}

// judgeVerification fails a task that has found nothing of what it was to check, and calls it no success where it has
// checked nothing or missed some. abridged says that the middle of its log was not read.
func judgeVerification(receipt tool.Receipt, found verification, abridged bool) tool.Receipt {
	receipt.Detail, receipt.Log = found.String(), append(receipt.Log, found.missed[:min(len(found.missed), mostLogLines)]...)
	switch {
	case abridged:
		receipt.Detail = "at the two ends of a very long log, " + receipt.Detail
	case found.checked+found.verifiedBefore == 0:
		receipt.State, receipt.Detail = tool.StateFailed, "the task ended OK, but has verified nothing: no snapshot was there, or it was locked"
		receipt.Remedy = "Check the namespace, the group and the time against list_pbs_snapshots."
		return receipt
	}
	if found.checked == 0 || len(found.missed) > 0 {
		receipt.State = tool.StateDone
	}
	return receipt
}
