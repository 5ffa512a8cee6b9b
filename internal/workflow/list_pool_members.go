package workflow

import (
	"context"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// ListPoolMembers takes the members out of the one-row list that Proxmox answers with, so that they can be paged.
func (Set) ListPoolMembers(ctx context.Context, call *tool.Call, args generated.ListPoolMembersArgs) (tool.Result, error) {
	result, err := call.Read(ctx, ops.GetPools{Poolid: args.Poolid})
	if err != nil {
		return result, err
	}
	nodes, err := call.Nodes(ctx)
	if err != nil {
		result.Unchecked = []string{"whether the members' nodes are up: " + tool.Reason(err)}
	}
	offline := map[string]bool{}
	for _, node := range nodes {
		offline[node.Name] = !node.Online
	}
	result.Data = inventory.UnknownOn(offline, gjson.GetBytes(result.Data, "0.members"))
	return result, nil
}
