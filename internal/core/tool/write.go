package tool

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// State is how far a write has come.
type State string

// The states.
const (
	// StateAccepted says that a task was started and not followed.
	StateAccepted State = "accepted"
	// StateRunning says that it was followed, and had not ended when the wait did.
	StateRunning   State = "running"
	StateSucceeded State = "succeeded"
	StateFailed    State = "failed"
	// StateDone ends a write that has no task.
	StateDone   State = "done"
	StateDryRun State = "dry_run"
	// StateInProgress ends a workflow that the caller must continue.
	StateInProgress State = "in_progress"
)

// Receipt is the account of one write.
type Receipt struct {
	State State `json:"state"`
	// Operation is the tool's name.
	Operation  string `json:"operation"`
	Node       string `json:"node,omitempty"`
	VMID       int    `json:"vmid,omitzero"`
	UPID       string `json:"upid,omitempty"`
	PollWith   string `json:"poll_with,omitempty"`
	ExitStatus string `json:"exitstatus,omitempty"`
	// Cause says why a task failed or warned, and Remedy what to do, where that is known.
	Cause  string `json:"cause,omitempty"`
	Remedy string `json:"remedy,omitempty"`
	// Log holds the lines that matter, of a task that failed or warned.
	Log    []string `json:"log,omitempty"`
	Detail string   `json:"detail,omitempty"`
	// Data is what Proxmox answered, where that is not a task.
	Data jsontext.Value `json:"result,omitzero"`

	// request is zero for a task that this call did not start, and late says that such a task had ended before.
	request gate.Request
	late    bool
	// goal is set where the write is about a guest's power or place.
	goal *goal
}

// Result makes the receipt a call's result.
func (r Receipt) Result() Result { return r.ResultWithin(r) }

// ResultWithin makes a result of a fuller account, which fails if the receipt does.
func (r Receipt) ResultWithin(account any) Result {
	result := Value(account)
	result.Failed = r.State == StateFailed
	return result
}

// AlsoMoving turns the receipt of a move by HA into that of a guest which HA takes along.
func (r Receipt) AlsoMoving(guest gate.Guest) Receipt {
	if r.VMID = guest.ID; r.goal != nil {
		along := *r.goal
		along.guest, r.goal = guest, &along
	}
	return r
}

// Write sends one write, follows it if the caller asked to wait, and makes its receipt the result.
func (c *Call) Write(ctx context.Context, op gate.Operation) (Result, error) {
	receipt, err := c.Send(ctx, op)
	if err != nil {
		return Result{}, err
	}
	return c.FollowIfAsked(ctx, receipt).Result(), nil
}

// FollowIfAsked follows a write if the caller asked to wait.
func (c *Call) FollowIfAsked(ctx context.Context, receipt Receipt) Receipt {
	if !c.Wait {
		return receipt
	}
	return c.Follow(ctx, receipt)
}

// Send sends one write and does not wait. The state is accepted, done, failed or dry_run.
func (c *Call) Send(ctx context.Context, op gate.Operation) (Receipt, error) {
	request, err := gate.Encode(op)
	if err != nil {
		return Receipt{}, err
	}
	haMove := c.haMoveGoal(ctx, request)
	reply, err := c.Do(ctx, request)
	if err != nil {
		return Receipt{}, err
	}
	if request.Operation == "POST /nodes/{node}/lxc/{vmid}/template" && !c.DryRun() {
		return c.receiptOfUnnamedTask(ctx, request, "vztemplate"), nil
	}
	receipt := c.receiptOf(request, reply)
	switch data := gjson.ParseBytes(reply.Data); {
	case len(data.Get("blocking-resources").Array()) > 0:
		receipt.State, receipt.Detail = StateFailed, "not done: HA rules keep the guest from moving there, see blocking-resources"
	case request.Operation == "POST /nodes/{node}/vzdump" && data.Str == "OK":
		receipt.State, receipt.Detail = StateFailed, "no backup was made: none of the chosen guests is on this node"
	case haMove != nil:
		receipt.State, receipt.goal, receipt.Detail = StateAccepted, haMove, "the HA manager acts on the request later, and may drop it; check the guest, or pass wait=true"
	}
	return receipt, nil
}

func (c *Call) receiptOf(request gate.Request, reply client.Reply) Receipt {
	receipt := Receipt{State: StateDone, Operation: c.Tool.Name, Node: request.Params.Get("node"), VMID: c.Guest.ID, request: request}
	if id, err := strconv.Atoi(request.Params.Get("vmid")); err == nil {
		receipt.VMID = id
	}
	if c.DryRun() {
		receipt.State = StateDryRun
		return receipt
	}
	// The schema's return types cannot be trusted: only the reply tells whether there is a task.
	data := gjson.ParseBytes(reply.Data)
	upid, err := client.ParseUPID(data.Str)
	if err != nil {
		if data.Type != gjson.Null {
			receipt.Data = reply.Data
		}
		return receipt
	}
	receipt.State, receipt.Node, receipt.UPID, receipt.goal = StateAccepted, upid.Node, data.Str, goalOf(request, upid)
	outlasts := outlastsTask(receipt.goal, upid)
	switch receipt.PollWith = c.pollWith(outlasts); {
	case receipt.goal != nil && receipt.goal.viaHA:
		receipt.Detail = "the task only asks the HA manager, which may refuse, or acts later; check the guest, not the task"
	case outlasts:
		receipt.Detail = "this task can end well though the work fails; only a wait for it tells"
	}
	return receipt
}

// receiptOfUnnamedTask is for a handler that starts a task for a guest, and answers without its id.
// Proxmox lists a task before it answers, so the newest of its type is the one.
func (c *Call) receiptOfUnnamedTask(ctx context.Context, request gate.Request, taskType string) Receipt {
	receipt := c.receiptOf(request, client.Reply{})
	tasks, _ := c.Tasks(ctx, receipt.Node, receipt.VMID, 1) // The write was taken, so this must not fail it.
	if at := slices.IndexFunc(tasks, func(task Task) bool { return task.Type == taskType }); at >= 0 {
		receipt.UPID, receipt.PollWith = tasks[at].Raw, c.pollWith(false)
	} else {
		receipt.Detail = "Proxmox has started a task without naming it, and it cannot be found; check the guest"
	}
	receipt.State = StateAccepted
	return receipt
}

// outlastsTask says that a task's exit status does not tell how its work went.
func outlastsTask(g *goal, task client.UPID) bool {
	return g != nil && g.deferred && !strings.HasSuffix(task.Type, "create") && !strings.HasSuffix(task.Type, "restore") || mayHideFailure(task.Type)
}

// pollWith names a tool that this caller can follow a task with, and if it can one that looks beyond the exit status.
func (c *Call) pollWith(beyondExit bool) string {
	const usual, thorough = "get_task_status", "wait_for_task"
	switch {
	case beyondExit && c.Offers(thorough):
		return thorough
	case c.Offers(usual) || c.Tool.Toolsets[0] == "core":
		return usual
	case c.Offers(thorough):
		return thorough
	}
	return ""
}
