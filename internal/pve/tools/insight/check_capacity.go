package insight

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/capacity"
)

// CheckCapacity says where the cluster is short of room, or will be.
func (Set) CheckCapacity(ctx context.Context, call *pve.Call, _ generated.CheckCapacityArgs) (tool.Result, error) {
	r, err := examine(ctx, call, "", func(s site) (finding.List, capacity.Report, error) {
		findings, figures := capacity.Judge(capacity.Gather(ctx, s.survey, s.Cluster))
		return findings, figures, nil
	})
	if err != nil {
		return tool.Result{}, err
	}
	return r.Ranked(call.Call), nil
}
