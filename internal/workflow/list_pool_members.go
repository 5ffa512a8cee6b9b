package workflow

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// ListPoolMembers takes the members out of the one-row list that Proxmox answers with, so that they can be paged.
func (Set) ListPoolMembers(ctx context.Context, call *tool.Call, args generated.ListPoolMembersArgs) (tool.Result, error) {
	result, err := call.Read(ctx, ops.GetPools{Poolid: args.Poolid})
	members := gjson.GetBytes(result.Data, "0.members")
	if result.Data = jsontext.Value("[]"); members.IsArray() {
		result.Data = jsontext.Value(members.Raw)
	}
	return result, err
}
