package insight

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/capacity"
)

// CheckCapacity says where the cluster is short of room, or will be.
func (Set) CheckCapacity(ctx context.Context, call *pve.Call, _ generated.CheckCapacityArgs) (tool.Result, error) {
	cluster, err := inventory.Read(ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	survey := inventory.NewSurvey(call, cluster.Nodes...)
	findings, report := capacity.Judge(capacity.Gather(ctx, survey, cluster))
	return reportFindings(call, survey, findings, report), nil
}
