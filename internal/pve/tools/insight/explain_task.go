package insight

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

// Limits that keep an explanation short.
const (
	longestExplainedLine = 200
	mostOtherCauses      = 4
)

type taskExplanation struct {
	// State is failed, succeeded or running; after a search that found nothing, no_failure or unknown.
	State      string `json:"state"`
	UPID       string `json:"upid,omitempty"`
	Type       string `json:"type,omitempty"`
	Node       string `json:"node,omitempty"`
	User       string `json:"user,omitempty"`
	Started    string `json:"started,omitempty"`
	ExitStatus string `json:"exitstatus,omitempty"`
	Guest      string `json:"guest,omitempty"`
	Cause      string `json:"cause,omitempty"`
	Remedy     string `json:"remedy,omitempty"`
	// Log holds the lines that matter.
	Log            []string `json:"log,omitempty"`
	OtherCauses    []string `json:"other_causes,omitempty"`
	SucceededSince string   `json:"succeeded_since,omitempty"`
	Searched       string   `json:"searched,omitempty"`
	Unchecked      []string `json:"unchecked,omitempty"`
}

// WaitForTask follows a task to its end, or to that of the wait.
func (Set) WaitForTask(ctx context.Context, call *pve.Call, args generated.WaitForTaskArgs) (tool.Result, error) {
	receipt, err := call.FollowTask(ctx, args.UPID)
	return receipt.Result(), err
}

// ExplainTask says why a task failed. That it failed is the answer, not an error.
func (Set) ExplainTask(ctx context.Context, call *pve.Call, args generated.ExplainTaskArgs) (tool.Result, error) {
	cluster, err := inventory.Read(ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	filter := tasks.Filter{Type: args.Type}
	if filter.Guest, err = call.GuestID(ctx, args.VMID); err != nil {
		return tool.Result{}, err
	}
	survey := inventory.NewSurvey(call, cluster.Nodes...)
	var task pve.Task
	var history tasks.History
	if args.UPID != "" {
		if task, err = readTask(ctx, call, args.UPID); err != nil {
			return tool.Result{}, err
		}
		if task.Failed() {
			history = tasks.Read(ctx, survey, cluster.Nodes)
		}
	} else {
		history = tasks.Read(ctx, survey, cluster.Nodes)
		guest, _ := cluster.Guest(filter.Guest)
		var found bool
		if task, found = history.NewestFailure(ctx, survey, filter, guest.Node); !found {
			return tool.Value(explainNoFailure(survey, history, filter)), nil
		}
	}
	return tool.Value(explainOneTask(ctx, survey, cluster, history, task, filter.Guest)), nil
}

func readTask(ctx context.Context, call *pve.Call, upid string) (pve.Task, error) {
	task, err := pve.ParseUPID(upid)
	if err != nil {
		return task, gate.Refusef("upid is not a task id; give it whole, from UPID: to the closing colon")
	}
	status, err := tool.Fetch[struct {
		Status client.Text `json:"status"`
		Exit   client.Text `json:"exitstatus"`
	}](ctx, call, ops.GetNodeTaskStatus{Node: task.Node, UPID: upid})
	if status.Status == "stopped" {
		task = task.Ended(status.Exit)
	}
	return task, err
}

func explainNoFailure(survey *inventory.Survey, history tasks.History, filter tasks.Filter) taskExplanation {
	history.MissBefore(survey, time.Time{})
	answer := taskExplanation{State: "no_failure", Searched: history.Describe(filter), Unchecked: survey.Unchecked()}
	if len(answer.Unchecked) > 0 {
		answer.State = "unknown"
	}
	return answer
}

func explainOneTask(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, history tasks.History, task pve.Task, guest int) taskExplanation {
	when := func(task pve.Task) string {
		return period.Format(task.Start) + ", " + finding.Span(time.Since(task.Start)) + " ago"
	}
	short := func(line string) string { return tasklog.Shorten(line, longestExplainedLine) }
	answer := taskExplanation{
		State: string(tool.StateSucceeded), UPID: task.UPID, Type: task.Type, Node: task.Node, User: task.User, Started: when(task), ExitStatus: short(task.Exit),
	}
	log, err := tasks.Log(ctx, survey, task)
	if err != nil {
		survey.Miss("the log", "", err.Error())
	}
	explanation := tasks.Explain(task, log, guest)
	var guests []string
	for _, id := range explanation.Guests {
		guests = append(guests, cluster.Label(id))
	}
	answer.Guest = shape.Some(guests)
	for _, line := range explanation.Lines {
		answer.Log = append(answer.Log, short(line))
	}
	for _, id := range slices.Sorted(maps.Keys(explanation.OtherCauses))[:min(len(explanation.OtherCauses), mostOtherCauses)] {
		answer.OtherCauses = append(answer.OtherCauses, short(cluster.Label(id)+": "+explanation.OtherCauses[id]))
	}
	if task.Failed() || task.Warned() {
		answer.Cause, answer.Remedy = short(explanation.Cause), explanation.Remedy
	}
	switch {
	case task.Running():
		answer.State = string(tool.StateRunning)
	case task.Failed():
		answer.State = string(tool.StateFailed)
		if later, mended := history.MendedBy(ctx, survey, task, log, explanation.Guests); mended {
			answer.SucceededSince = when(later)
		}
	}
	answer.Unchecked = survey.Unchecked()
	return answer
}
