package tools

import (
	"cmp"
	"context"
	"fmt"
	"time"

	generated "github.com/proxmox-mcp/proxmox-mcp/generated/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/generated/pbs/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
)

// WaitForTask follows a task to its end, or to that of the wait.
func (Set) WaitForTask(ctx context.Context, call *pbs.Call, args generated.WaitForTaskArgs) (tool.Result, error) {
	receipt, _, err := follow(ctx, call, args.UPID, call.Until)
	return receipt.Result(), err
}

// ExplainTask says how a task ended, and why. That it failed is the answer, not an error.
func (Set) ExplainTask(ctx context.Context, call *pbs.Call, args generated.ExplainTaskArgs) (tool.Result, error) {
	receipt, server, err := follow(ctx, call, args.UPID, time.Now())
	task, _ := pbs.ParseUPID(args.UPID)
	return tool.Value(struct {
		State      tool.State `json:"state"`
		UPID       string     `json:"upid"`
		Type       string     `json:"type"`
		Server     string     `json:"server"`
		Of         string     `json:"of,omitempty"`
		User       string     `json:"user"`
		Started    string     `json:"started"`
		ExitStatus string     `json:"exitstatus,omitempty"`
		Cause      string     `json:"cause,omitempty"`
		Remedy     string     `json:"remedy,omitempty"`
		Log        []string   `json:"log,omitempty"`
		Detail     string     `json:"detail,omitempty"`
	}{
		receipt.State, args.UPID, task.Type, server, task.ID, task.User, period.Format(task.Start) + ", " + finding.Span(time.Since(task.Start)) + " ago",
		receipt.ExitStatus, receipt.Cause, receipt.Remedy, receipt.Log, receipt.Detail,
	}), err
}

// follow finds the server that has a task by its log, since any server gives a status for any id: that of a task which ended without a result.
func follow(ctx context.Context, call *pbs.Call, upid string, until time.Time) (receipt tool.Receipt, server string, err error) {
	servers := call.On(pbs.Name)
	failures := call.Each(len(servers), func(i int) error {
		_, err := servers[i].Do(ctx, ops.GetNodeTaskLog{Node: pbs.Node, UPID: upid, Limit: new(1)})
		return err
	})
	for i, own := range servers {
		switch {
		case failures[i] == nil:
			own.Until = until
			receipt, err = own.FollowTask(ctx, upid)
			return receipt, own.Gate().Name(), err
		case !client.IsKind(failures[i], client.KindNotFound):
			err = cmp.Or(err, failures[i])
		}
	}
	return receipt, "", cmp.Or(err, fmt.Errorf("no backup server that is set knows this task; list_pbs_tasks shows those that one keeps (%w)", failures[0]))
}
