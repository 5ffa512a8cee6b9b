package tool

import (
	"context"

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
	// StateInProgress ends a job that the caller must continue.
	StateInProgress State = "in_progress"
)

// Receipt is the account of one write.
type Receipt struct {
	State State `json:"state"`
	// Operation is the tool's name.
	Operation string `json:"operation"`
	Node      string `json:"node,omitempty"`
	// VMID is filled in by a product whose objects have such ids.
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

	// Sequel is set where the state is accepted or running.
	Sequel Sequel `json:"-"`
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
	return c.SendAs(ctx, op, "")
}

// SendAs is Send for a handler that knows better than the operation's summary what the write does. A question then says that.
func (c *Call) SendAs(ctx context.Context, op gate.Operation, does string) (Receipt, error) {
	request, err := gate.Encode(op)
	if err != nil {
		return Receipt{}, err
	}
	complete := c.product().Outcomes.Expect(ctx, c, request)
	reply, err := c.Do(ctx, gate.Worded{Request: request, Does: does})
	if err != nil {
		return Receipt{}, err
	}
	return complete(c.receiptOf(request, reply)), nil
}

func (c *Call) receiptOf(request gate.Request, reply client.Reply) Receipt {
	receipt := Receipt{State: StateDone, Operation: c.Tool.Name, Node: request.Params.Get(ArgNode)}
	// The schema's return types cannot be trusted: only the reply tells whether there is a task.
	data := gjson.ParseBytes(reply.Data)
	switch node, isTask := c.Gate().Dialect().TaskNode(data.Str); {
	case c.DryRun():
		receipt.State = StateDryRun
	case isTask:
		receipt.State, receipt.Node, receipt.UPID = StateAccepted, node, data.Str
	case data.Type != gjson.Null:
		receipt.Data = reply.Data
	}
	return receipt
}
