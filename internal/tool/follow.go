package tool

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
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
	ctx, cancel := context.WithTimeout(ctx, max(time.Until(c.Until), 0)+grace)
	defer cancel()
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		done, err := check(ctx)
		if done && err == nil || err != nil && !mayPass(err) || !time.Now().Before(c.Until) {
			return done && err == nil, err
		}
		select {
		case <-ctx.Done():
			return false, err
		case <-time.After(min(pause, time.Until(c.Until))):
		}
	}
}

func mayPass(err error) bool {
	failure, ok := errors.AsType[*pve.Error](err)
	return ok && failure.Kind != pve.KindAuth && failure.Kind != pve.KindForbidden && failure.Kind != pve.KindBadParams
}

// Follow waits for an accepted write to end, and returns it as succeeded, failed or running.
// Any other receipt is returned as it is. Ending the wait does not stop the task.
func (c *Call) Follow(ctx context.Context, receipt Receipt) Receipt {
	if receipt.State != StateAccepted && receipt.State != StateRunning {
		return receipt
	}
	if receipt.UPID != "" {
		receipt = c.followTask(ctx, receipt)
		if receipt.State != StateSucceeded {
			return receipt
		}
	}
	if receipt.goal != nil {
		return c.followHA(ctx, receipt)
	}
	return receipt
}

// FollowTask is Follow for a task that this call did not start. It fails if Proxmox does not know the task.
func (c *Call) FollowTask(ctx context.Context, id string) (Receipt, error) {
	upid, err := pve.ParseUPID(id)
	if err != nil {
		return Receipt{}, err
	}
	if _, err := c.Lookup(ctx, taskRequest("status", upid.Node, id)); err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{State: StateAccepted, Operation: c.Tool.Name, Node: upid.Node, UPID: id, PollWith: c.pollWith()}
	receipt.VMID, _ = strconv.Atoi(strings.TrimLeft(upid.ID, "vmct:"))
	receipt.goal = haGoalOf(gate.Request{}, upid)
	return c.Follow(ctx, receipt), nil
}

func taskRequest(part, node, upid string) gate.Request {
	return gate.Request{Operation: "GET /nodes/{node}/tasks/{upid}/" + part, Params: url.Values{"node": {node}, "upid": {upid}}}
}

func (c *Call) followTask(ctx context.Context, receipt Receipt) Receipt {
	type taskStatus struct {
		Status     pve.Text `json:"status"`
		ExitStatus pve.Text `json:"exitstatus"`
	}
	var status taskStatus
	done, err := c.Poll(ctx, func(ctx context.Context) (bool, error) {
		c.Progress("waiting for %s", receipt.UPID)
		reply, err := c.Lookup(ctx, taskRequest("status", receipt.Node, receipt.UPID))
		if err == nil {
			status, err = pve.Decode[taskStatus](reply.Data)
		}
		return status.Status == "stopped", err
	})
	if !done {
		receipt.State = StateRunning
		if err != nil {
			receipt.Detail = "the task was started, but its state cannot be read: " + err.Error()
		}
		return receipt
	}
	receipt.State, receipt.PollWith, receipt.ExitStatus = StateFailed, "", pve.RepairText(string(status.ExitStatus))
	if TaskSucceeded(receipt.ExitStatus) {
		receipt.State = StateSucceeded
	}
	if receipt.ExitStatus != "OK" {
		lines, err := c.TaskLog(ctx, receipt.Node, receipt.UPID)
		if receipt.Log = LinesThatMatter(lines); err != nil {
			receipt.Detail = "the task's log cannot be read: " + err.Error()
		}
	}
	return receipt
}

// TaskSucceeded says whether an exit status is a success. One with warnings is.
func TaskSucceeded(exitStatus string) bool {
	return exitStatus == "OK" || strings.HasPrefix(exitStatus, "WARNINGS")
}
