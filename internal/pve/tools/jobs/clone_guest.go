package jobs

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// VMClone is CloneGuest for a full copy beside the original.
func (s Set) VMClone(ctx context.Context, call *pve.Call, args generated.VMCloneArgs) (tool.Result, error) {
	return s.CloneGuest(ctx, call, generated.CloneGuestArgs{Newid: args.Newid, Name: args.Name, Full: true})
}

// CloneGuest copies a VM or a container. The receipt's vmid is the source, as in Proxmox's task.
func (Set) CloneGuest(ctx context.Context, call *pve.Call, args generated.CloneGuestArgs) (tool.Result, error) {
	clone := ops.PostGuestClone{
		Type: call.Guest.Type, Node: call.Guest.Node, VMID: call.Guest.ID,
		Full: &args.Full, Storage: args.Storage, Target: args.Target, Snapname: args.Snapname, Pool: args.Pool, Format: args.Format,
	}
	clone.Name, clone.Hostname = call.Guest.Type.NameOrHostname(args.Name)
	id, receipt, err := sendUnderNewID(ctx, call, args.Newid, func(id int) gate.Operation {
		clone.Newid = id
		return clone
	})
	if err != nil {
		return tool.Result{}, err
	}
	receipt = call.FollowIfAsked(ctx, receipt)
	return receipt.ResultWithin(struct {
		tool.Receipt
		NewID int `json:"newid"`
	}{receipt, id}), nil
}
