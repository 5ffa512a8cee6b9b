package tools

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// What the writing workflows share. They keep no state: what is done is read from the guests and their tasks.

// argUnderWay carries a task from one call to the next, so that its failure is reported and not tried again.
const argUnderWay = "under_way"

// jobOutcome begins the result of every writing workflow.
type jobOutcome struct {
	State    tool.State        `json:"state"`
	Detail   string            `json:"detail,omitempty"`
	Continue tool.Continuation `json:"continue,omitempty"`
}

// result makes a result of the report that holds the outcome. A dry run is never an error.
func (o jobOutcome) result(call *tool.Call, report any) tool.Result {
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

// continueOr ends a job that has stopped on an error. One that was only held up goes on with next, which must be safe to send twice.
func continueOr(ctx context.Context, call *tool.Call, next tool.Continuation, err error) (tool.Result, error) {
	why := heldUp(ctx, err)
	if why == "" || call.DryRun() {
		return tool.Result{}, err
	}
	return tool.Value(jobOutcome{tool.StateInProgress, why, next}), nil
}

// jobSurvey begins a survey that is patient enough even when the call has spent its time waiting for a task.
func jobSurvey(call *tool.Call, cluster inventory.Cluster) *inventory.Survey {
	const least = 25 * time.Second
	patient := *call
	patient.Until = time.Now().Add(max(time.Until(call.Until), least))
	return inventory.NewSurvey(&patient, cluster.Nodes...)
}

// tasksOfNodes lists each node's running tasks, and those begun since a time unless that is zero. A node that fails is a gap in the topic.
func tasksOfNodes(ctx context.Context, survey *inventory.Survey, topic string, nodes []string, since int64) [][]tool.Task {
	lists := make([][]tool.Task, len(nodes))
	survey.Each(topic, len(nodes), func(i int) string { return nodes[i] }, func(i int) error {
		return survey.Do(ctx, nodes[i], func(ctx context.Context, call *tool.Call) (err error) {
			lists[i], err = call.Tasks(ctx, nodes[i], 0, since)
			return err
		})
	})
	return lists
}

// unlessDry returns the call to wait with: a dry run looks once, and does not wait.
func unlessDry(call *tool.Call) *tool.Call {
	if !call.DryRun() {
		return call
	}
	brief := *call
	brief.Until = time.Time{}
	return &brief
}

// sendAndFollow sends a write, and follows its task for as long as the call may wait.
func sendAndFollow(ctx context.Context, call *tool.Call, op gate.Operation) (tool.Receipt, error) {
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

func readGuestConfig(ctx context.Context, call *tool.Call, guest gate.Guest) (guestconf.Config, error) {
	reply, err := call.Do(ctx, ops.GetGuestConfig{Type: guest.Type, Node: guest.Node, VMID: guest.ID})
	if err != nil {
		return nil, err
	}
	config := guestconf.Config{}
	for name, value := range gjson.ParseBytes(reply.Data).ForEach {
		// Proxmox leaves out what is unset. To take a null for that would wipe tags, or reuse a disk's slot.
		if value.Type == gjson.Null {
			return nil, gate.Refusef("the settings of %s came with null for %s, so they cannot be changed safely; try again", guest, name.Str)
		}
		config[name.Str] = value.String()
	}
	if config["digest"] == "" {
		return nil, gate.Refusef("the settings of %s came without a digest, so they cannot be changed safely; try again", guest)
	}
	return config, nil
}

// onlineNode matches a caller's name for a node, in any case and with any domain.
func onlineNode(cluster inventory.Cluster, given string) (string, error) {
	host, _, _ := strings.Cut(given, ".")
	at := slices.IndexFunc(cluster.Nodes, func(node inventory.Node) bool { return strings.EqualFold(node.Name, host) })
	switch {
	case at < 0:
		return "", gate.Refusef("the cluster has no node %s; use one of %s", given, strings.Join(cluster.NodeNames(), ", "))
	case cluster.Nodes[at].Offline():
		return "", gate.Refusef("node %s is offline, so nothing can move to or from it; bring it back, or choose another", cluster.Nodes[at].Name)
	}
	return cluster.Nodes[at].Name, nil
}

// orZero reads an optional argument.
func orZero[T any](value *T) T {
	return *cmp.Or(value, new(T))
}
