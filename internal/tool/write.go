package tool

import (
	"context"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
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
	// Log holds the lines that matter, of a task that failed or warned.
	Log    []string `json:"log,omitempty"`
	Detail string   `json:"detail,omitempty"`
	// Data is what Proxmox answered, where that is not a task.
	Data jsontext.Value `json:"result,omitzero"`

	// goal is set where Proxmox has only filed a request with the HA manager.
	goal *haGoal
}

// Result makes the receipt a call's result.
func (r Receipt) Result() Result { return r.ResultWithin(r) }

// ResultWithin makes a result of a fuller account, which fails if the receipt does.
func (r Receipt) ResultWithin(account any) Result {
	result := Value(account)
	result.Failed = r.State == StateFailed
	return result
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
	reply, err := c.Do(ctx, request)
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{State: StateDone, Operation: c.Tool.Name, Node: request.Params.Get("node"), VMID: c.Guest.ID}
	if id, err := strconv.Atoi(request.Params.Get("vmid")); err == nil {
		receipt.VMID = id
	}
	if c.DryRun() {
		receipt.State = StateDryRun
		return receipt, nil
	}
	data := gjson.ParseBytes(reply.Data)
	// The schema's return types cannot be trusted: only the reply tells whether there is a task.
	upid, err := pve.ParseUPID(data.Str)
	if err == nil {
		receipt.State, receipt.Node, receipt.UPID, receipt.PollWith = StateAccepted, upid.Node, data.Str, c.pollWith()
	} else if data.Type != gjson.Null {
		receipt.Data = reply.Data
	}
	switch receipt.goal = haGoalOf(request, upid); {
	case len(data.Get("blocking-resources").Array()) > 0:
		receipt.State, receipt.Detail = StateFailed, "not done: HA rules keep the guest from moving there, see blocking-resources"
	case request.Operation == "POST /nodes/{node}/vzdump" && data.Str == "OK":
		receipt.State, receipt.Detail = StateFailed, "no backup was made: none of the chosen guests is on this node"
	case receipt.goal != nil:
		receipt.State, receipt.Detail = StateAccepted, "the HA manager has the request, and acts on it later; check the guest, not the task"
	}
	return receipt, nil
}

// pollWith names a tool that this caller can follow a task with.
func (c *Call) pollWith() string {
	const usual, other = "get_task_status", "wait_for_task"
	switch {
	case c.Offers(usual) || c.Tool.Toolsets[0] == "core":
		return usual
	case c.Offers(other):
		return other
	}
	return ""
}
