package insight

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/health"
)

// CheckHealth ranks what is wrong with the cluster.
func (Set) CheckHealth(ctx context.Context, call *pve.Call, args generated.CheckHealthArgs) (tool.Result, error) {
	cluster, err := inventory.Read(ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	survey := inventory.NewSurvey(call, cluster.Nodes...)
	facts := health.Gather(ctx, survey, cluster, health.Scope{Deep: tool.OrZero(args.Deep), SkipSMART: tool.OrZero(args.SkipSmart)})
	return reportFindings(call, survey, health.Judge(facts), facts.Overview()), nil
}
