// Package outcome tells what a write to Proxmox VE has really done, where its answer or its task's exit status does not.
package outcome

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Product returns Proxmox VE's part in the runtime.
func Product() tool.Product {
	return tool.Product{NewTarget: pve.NewTarget, Outcomes: outcomes{}, Settings: settings{}, Respell: pve.Respell, IDArgument: pve.ArgVMID}
}

type outcomes struct{}

// sequel is what is yet to be seen of a write.
type sequel struct {
	// request is zero for a task that this call did not start, and late says that such a task had ended before.
	request gate.Request
	late    bool
	// goal is set where the write is about a guest's power or place.
	goal *goal
}

// follower is a call at work on a sequel.
type follower struct {
	*pve.Call
	sequel
}

func (outcomes) Expect(ctx context.Context, call *tool.Call, request gate.Request) func(tool.Receipt) tool.Receipt {
	f := follower{pve.CallOf(call), sequel{request: request}}
	f.goal = f.haMoveGoal(ctx, request)
	return func(receipt tool.Receipt) tool.Receipt {
		receipt.VMID = cmp.Or(pve.GuestOf(request).ID, f.Guest.ID)
		switch data := gjson.ParseBytes(receipt.Data); {
		case receipt.State == tool.StateDryRun:
		case receipt.UPID != "":
			return f.withTask(receipt)
		case request.Operation == "POST /nodes/{node}/lxc/{vmid}/template":
			return f.withUnnamedTask(ctx, receipt, "vztemplate")
		case len(data.Get("blocking-resources").Array()) > 0:
			receipt.State, receipt.Detail = tool.StateFailed, "not done: HA rules keep the guest from moving there, see blocking-resources"
		case request.Operation == "POST /nodes/{node}/vzdump" && data.Str == "OK":
			receipt.State, receipt.Detail = tool.StateFailed, "no backup was made: none of the chosen guests is on this node"
		case f.goal != nil:
			receipt.State, receipt.Sequel = tool.StateAccepted, f.sequel
			receipt.Detail = "the HA manager acts on the request later, and may drop it; check the guest, or pass wait=true"
		}
		return receipt
	}
}

func (outcomes) Adopt(call *tool.Call, receipt tool.Receipt, ended bool) tool.Receipt {
	upid, _ := pve.ParseUPID(receipt.UPID)
	receipt = follower{pve.CallOf(call), sequel{late: ended}}.withTask(receipt)
	receipt.VMID, receipt.Detail = upid.Guest(), ""
	return receipt
}

// WhyEmpty recognises what a caller without rights gets: no rows, or nodes without figures.
func (outcomes) WhyEmpty(ctx context.Context, call *tool.Call, data jsontext.Value) string {
	const longestBareList = 16 << 10
	if len(data) > longestBareList || len(data) == 0 || data[0] != '[' {
		return ""
	}
	for _, row := range gjson.ParseBytes(data).ForEach {
		if row.Get("type").Str != "node" || !row.Get("status").Exists() || row.Get("maxmem").Exists() {
			return ""
		}
	}
	return pve.NewReader(call).MissingRights(ctx, call.Tool.FilteredBy)
}

func (f follower) withTask(receipt tool.Receipt) tool.Receipt {
	upid, _ := pve.ParseUPID(receipt.UPID)
	f.goal = goalOf(f.request, upid)
	outlasts := outlastsTask(f.goal, upid)
	switch receipt.Sequel, receipt.PollWith = f.sequel, f.pollWith(outlasts); {
	case f.goal != nil && f.goal.viaHA:
		receipt.Detail = "the task only asks the HA manager, which may refuse, or acts later; check the guest, not the task"
	case outlasts:
		receipt.Detail = "this task can end well though the work fails; only a wait for it tells"
	}
	return receipt
}

// withUnnamedTask is for a handler that starts a task for a guest, and answers without its id.
// Proxmox lists a task before it answers, so the newest of its type is the one.
func (f follower) withUnnamedTask(ctx context.Context, receipt tool.Receipt, taskType string) tool.Receipt {
	receipt.State, receipt.Data, receipt.Sequel = tool.StateAccepted, nil, f.sequel
	tasks, _ := f.Tasks(ctx, receipt.Node, receipt.VMID, 1) // The write was taken, so this must not fail it.
	if at := slices.IndexFunc(tasks, func(task pve.Task) bool { return task.Type == taskType }); at >= 0 {
		receipt.UPID, receipt.PollWith = tasks[at].UPID, f.pollWith(false)
	} else {
		receipt.Detail = "Proxmox has started a task without naming it, and it cannot be found; check the guest"
	}
	return receipt
}

// AlsoMoving turns the receipt of a move by HA into that of a guest which HA takes along.
func AlsoMoving(receipt tool.Receipt, guest pve.Guest) tool.Receipt {
	if s, _ := receipt.Sequel.(sequel); s.goal != nil {
		s.goal = new(*s.goal)
		s.goal.guest, receipt.Sequel = guest, s
	}
	receipt.VMID = guest.ID
	return receipt
}

// outlastsTask says that a task's exit status does not tell how its work went.
func outlastsTask(g *goal, task pve.Task) bool {
	return g != nil && g.deferred && !strings.HasSuffix(task.Type, "create") && !strings.HasSuffix(task.Type, "restore") || mayHideFailure(task.Type)
}

// pollWith names a tool that this caller can follow a task with, and if it can one that looks beyond the exit status.
func (f follower) pollWith(beyondExit bool) string {
	const usual, thorough = "get_task_status", "wait_for_task"
	switch {
	case beyondExit && f.Offers(thorough):
		return thorough
	case f.Offers(usual) || f.Tool.Toolsets[0] == "core":
		return usual
	case f.Offers(thorough):
		return thorough
	}
	return ""
}
