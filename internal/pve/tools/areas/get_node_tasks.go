package areas

import (
	"context"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// GetNodeTasks lists a node's tasks, with Proxmox's filters in the words of the other tools.
func (Set) GetNodeTasks(ctx context.Context, call *pve.Call, args generated.GetNodeTasksArgs) (tool.Result, error) {
	begun, err := period.Parse(args.Since, args.Until, time.Now())
	if err != nil {
		return tool.Result{}, err
	}
	request := ops.GetNodeTasks{
		Node: args.Node, Limit: &args.Limit, Errors: args.ErrorsOnly, Since: epochOf(begun.Since), Until: epochOf(begun.Until),
		Source: args.Source, Statusfilter: args.Status, Typefilter: args.Type, Userfilter: args.User,
	}
	// Proxmox would drop the status without a word.
	if tool.OrZero(args.ErrorsOnly) && args.Status != "" {
		return tool.Result{}, gate.Refusef("give errors_only or status, not both")
	}
	switch id, err := call.GuestID(ctx, args.VMID); {
	case err != nil:
		return tool.Result{}, err
	case id != 0:
		request.VMID = &id
	}
	return call.Read(ctx, request)
}

func epochOf(moment time.Time) *int {
	if moment.IsZero() {
		return nil
	}
	return new(int(moment.Unix()))
}
