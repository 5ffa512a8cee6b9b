package tool

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

const (
	firstPause   = 20 * time.Millisecond
	longestPause = time.Second
)

// Poll calls check, less and less often, until it is done, fails, or the call's wait ends.
// Failures that may pass, such as a node that does not answer, are tried again; the last one is returned.
func (c *Call) Poll(ctx context.Context, check func(context.Context) (done bool, err error)) (bool, error) {
	// A request that stalls must not carry the call far past its wait.
	const grace = 5 * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, max(time.Until(c.Until), 0)+grace, ErrOutOfTime)
	defer cancel()
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		done, err := check(ctx)
		if done && err == nil || err != nil && !mayPass(err) || !time.Now().Before(c.Until) {
			return done && err == nil, err
		}
		c.passage.EndTurn()
		select {
		case <-ctx.Done():
			return false, err
		case <-time.After(min(pause, time.Until(c.Until))):
		}
	}
}

func mayPass(err error) bool {
	_, fromProxmox := errors.AsType[*client.Error](err)
	return fromProxmox && !client.IsKind(err, client.KindAuth, client.KindGateway, client.KindForbidden, client.KindBadParams)
}

// Follow waits for an accepted write to take effect, and returns it as succeeded, failed or running.
// Any other receipt, and one without a Sequel, is returned as it is. Ending the wait does not stop the task.
func (c *Call) Follow(ctx context.Context, receipt Receipt) Receipt {
	if receipt.Sequel == nil || receipt.State != StateAccepted && receipt.State != StateRunning {
		return receipt
	}
	return receipt.Sequel.Follow(ctx, c, receipt)
}

// FollowTask is Follow for a task that this call did not start. It fails if Proxmox does not know the task.
func (c *Call) FollowTask(ctx context.Context, id string) (Receipt, error) {
	node, isTask := c.Gate().Dialect().TaskNode(id)
	if !isTask {
		return Receipt{}, errors.New("expected a whole task id, from UPID: to the closing colon")
	}
	status, err := c.taskStatus(ctx, node, id)
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{State: StateAccepted, Operation: c.Tool.Name, Node: node, UPID: id}
	return c.Follow(ctx, c.product().Outcomes.Adopt(c, receipt, status.ended())), nil
}

func taskRequest(part, node, upid string) gate.Request {
	return gate.Request{Operation: "GET /nodes/{node}/tasks/{upid}/" + part, Params: url.Values{"node": {node}, "upid": {upid}}}
}

type taskStatus struct {
	Status     client.Text `json:"status"`
	ExitStatus client.Text `json:"exitstatus"`
}

func (s taskStatus) ended() bool { return s.Status == "stopped" }

func (c *Call) taskStatus(ctx context.Context, node, upid string) (taskStatus, error) {
	reply, err := c.Lookup(ctx, taskRequest("status", node, upid))
	if err != nil {
		return taskStatus{}, err
	}
	return client.Decode[taskStatus](reply.Data)
}

// AwaitTask waits for the end of a receipt's task, and believes its exit status. It is for a Sequel; a handler uses Follow.
func (c *Call) AwaitTask(ctx context.Context, receipt Receipt) Receipt {
	var status taskStatus
	done, err := c.Poll(ctx, func(ctx context.Context) (_ bool, err error) {
		c.Progress(WaitingFor+"%s", receipt.UPID)
		status, err = c.taskStatus(ctx, receipt.Node, receipt.UPID)
		return status.ended(), err
	})
	if !done {
		receipt.State = StateRunning
		if err != nil {
			receipt.Detail = "the task was started, but its state cannot be read: " + err.Error()
		}
		return receipt
	}
	receipt.State, receipt.PollWith, receipt.Detail, receipt.ExitStatus = StateFailed, "", "", client.RepairText(string(status.ExitStatus))
	if TaskSucceeded(receipt.ExitStatus) {
		receipt.State = StateSucceeded
	}
	return receipt
}

// TaskSucceeded says whether an exit status is a success. One with warnings is.
func TaskSucceeded(exitStatus string) bool {
	return exitStatus == "OK" || strings.HasPrefix(exitStatus, "WARNINGS")
}

// WaitingFor begins the progress message that names the task which is being followed.
const WaitingFor = "waiting for "
