package jobs

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// What the jobs share. They keep no state: what is done is read from the guests and their tasks.

// argUnderWay carries a task from one call to the next, so that its failure is reported and not tried again.
const argUnderWay = "under_way"

// jobOutcome begins the result of every job.
type jobOutcome struct {
	State    tool.State        `json:"state"`
	Detail   string            `json:"detail,omitempty"`
	Continue tool.Continuation `json:"continue,omitempty"`
}

// result makes a result of the report that holds the outcome. A dry run is never an error.
func (o jobOutcome) result(call *pve.Call, report any) tool.Result {
	result := tool.Value(report)
	result.Failed = o.State == tool.StateFailed && !call.DryRun()
	return result
}

// heldUp says why a write is left for the next call, where it is not to blame for its error: the write rate, or this server's deadline.
func heldUp(ctx context.Context, err error) (why string) {
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok && refusal.Limit == gate.LimitRate {
		return refusal.Reason
	}
	if err != nil && tool.OutOfTime(ctx) {
		return tool.ErrOutOfTime.Error()
	}
	return ""
}

// awaitsAnswer is heldUp for a job that asks anew where a later write was not in its question.
func awaitsAnswer(ctx context.Context, call *pve.Call, err error) (why string) {
	if unconfirmed(err) && !call.MayAsk() {
		return "the next step needs a confirmation, for which the next call asks"
	}
	return heldUp(ctx, err)
}

// unconfirmed recognises the error that a handler must return for the question to be asked.
func unconfirmed(err error) bool {
	_, is := errors.AsType[*gate.Unconfirmed](err)
	return is
}

// mayHaveHappened says that a write's reply was lost.
func mayHaveHappened(err error) bool {
	failure, ok := errors.AsType[*client.Error](err)
	return ok && failure.MayHaveHappened
}

// continueOr ends a job that has stopped on an error. One that was only held up goes on with next, which must be safe to send twice.
func continueOr(ctx context.Context, call *pve.Call, next tool.Continuation, err error) (tool.Result, error) {
	why := heldUp(ctx, err)
	if why == "" || call.DryRun() {
		return tool.Result{}, err
	}
	return tool.Value(jobOutcome{tool.StateInProgress, why, next}), nil
}

// jobSurvey begins a survey that is patient enough even when the call has spent its time waiting for a task.
func jobSurvey(call *pve.Call, cluster inventory.Cluster) *inventory.Survey {
	const least = 25 * time.Second
	return inventory.NewSurvey(call.WaitingUntil(time.Now().Add(max(time.Until(call.Until), least))), cluster.Nodes...)
}

// tasksOfNodes lists each node's running tasks, and those begun since a time unless that is zero. A node that fails is a gap in the topic.
func tasksOfNodes(ctx context.Context, survey *inventory.Survey, topic string, nodes []string, since int64) [][]pve.Task {
	lists := make([][]pve.Task, len(nodes))
	survey.Each(topic, len(nodes), func(i int) string { return nodes[i] }, func(i int) error {
		return survey.Do(ctx, nodes[i], func(ctx context.Context, call *pve.Call) (err error) {
			lists[i], err = call.Tasks(ctx, nodes[i], 0, since)
			return err
		})
	})
	return lists
}

// unlessDry returns the call to wait with: a dry run looks once, and does not wait.
func unlessDry(call *pve.Call) *pve.Call {
	if !call.DryRun() {
		return call
	}
	return call.WaitingUntil(time.Time{})
}

// sendAndFollow sends a write, and follows its task for as long as the call may wait.
func sendAndFollow(ctx context.Context, call *pve.Call, op gate.Operation) (tool.Receipt, error) {
	receipt, err := call.Send(ctx, op)
	return call.Follow(ctx, receipt), err
}

// whyFailed words an error, or else a task that failed. It is empty for anything else.
func whyFailed(receipt tool.Receipt, err error) string {
	const longest = 500
	var text string
	switch {
	case err != nil:
		text = err.Error()
	case receipt.State == tool.StateFailed:
		text = cmp.Or(strings.Trim(receipt.Detail+": "+receipt.Cause, ": "), "the task failed")
		if receipt.Remedy != "" {
			text += " (" + receipt.Remedy + ")"
		}
	}
	return shape.Shorten(text, longest)
}
