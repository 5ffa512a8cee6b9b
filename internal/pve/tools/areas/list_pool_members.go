package areas

import (
	"context"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// ListPoolMembers takes the members out of the one-row list that Proxmox answers with, so that they can be paged.
func (Set) ListPoolMembers(ctx context.Context, call *pve.Call, args generated.ListPoolMembersArgs) (tool.Result, error) {
	var result tool.Result
	var nodes pve.Nodes
	var err, nodesErr error
	abreast.Run(
		func() { result, err = call.Read(ctx, ops.GetPools{Poolid: args.Poolid}) },
		func() { nodes, nodesErr = call.Nodes(ctx) },
	)
	if err != nil {
		return result, err
	}
	if nodesErr != nil {
		result.Unchecked = []string{"whether the members' nodes are up: " + tool.Reason(nodesErr)}
	}
	result.Data = pve.UnknownOn(nodes.Offline(), gjson.GetBytes(result.Data, "0.members"))
	return result, nil
}
