package areas

import (
	"context"
	"net/url"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// CreateCephPool refuses a name that is taken. Ceph would call that a success, and Proxmox
// would then give the existing pool the new one's copies and placement groups.
func (Set) CreateCephPool(ctx context.Context, call *pve.Call, args generated.CreateCephPoolArgs) (tool.Result, error) {
	reply, err := call.Do(ctx, ops.GetNodeCephPool{Node: args.Node})
	if err != nil {
		return tool.Result{}, err
	}
	names := []string{args.Name}
	if args.Params["erasure-coding"] != nil {
		names = []string{args.Name + "-data", args.Name + "-metadata"}
	}
	for _, taken := range gjson.GetBytes(reply.Data, "#.pool_name").Array() {
		if slices.Contains(names, taken.String()) {
			return tool.Result{}, gate.Refusef("Ceph already has a pool %s; choose another name, or change it with update_ceph_pool", taken)
		}
	}
	return call.Write(ctx, ops.PostNodeCephPool{
		Node: args.Node, Name: args.Name, Size: args.Size, MinSize: args.MinSize, PgNum: args.PgNum,
		PgAutoscaleMode: args.PgAutoscaleMode, CrushRule: args.CrushRule, AddStorages: args.AddStorages, More: url.Values(args.Params),
	})
}

// UpdateCephPool warns of what a new size does besides. Sending the old min_size along would not keep it: Proxmox skips a value that it sees unchanged.
func (Set) UpdateCephPool(ctx context.Context, call *pve.Call, args generated.UpdateCephPoolArgs) (tool.Result, error) {
	update := ops.PutNodeCephPoolByName{
		Node: args.Node, Name: args.Name, Size: args.Size, MinSize: args.MinSize, PgNum: args.PgNum,
		PgAutoscaleMode: args.PgAutoscaleMode, CrushRule: args.CrushRule, More: url.Values(args.Params),
	}
	if args.Size != nil {
		call.Warnf("a new size makes Ceph reset min_size to its default, which may be 1; the result shows it if it has changed")
	}
	return call.Change(ctx, update)
}
