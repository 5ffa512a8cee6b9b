package insight

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/health"
)

// CheckHealth ranks what is wrong with the cluster.
func (Set) CheckHealth(ctx context.Context, call *pve.Call, args generated.CheckHealthArgs) (tool.Result, error) {
	r, err := examine(ctx, call, "", func(s site) (finding.List, health.Overview, error) {
		facts := health.Gather(ctx, s.survey, s.Cluster, health.Scope{Deep: tool.OrZero(args.Deep), SkipSMART: tool.OrZero(args.SkipSmart)})
		return health.Judge(facts), facts.Overview(), nil
	})
	if err != nil {
		return tool.Result{}, err
	}
	return r.ranked(call), nil
}
