package insight

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/security"
)

// CheckSecurity says who can do anything to the cluster, and what is less guarded than it looks.
func (Set) CheckSecurity(ctx context.Context, call *pve.Call, args generated.CheckSecurityArgs) (tool.Result, error) {
	checks, err := finding.Wanted(call.Call, args.Check, pve.Checks())
	if err != nil {
		return tool.Result{}, err
	}
	r, err := examine(ctx, call, "node", func(s site) (finding.List, security.Report, error) {
		guests, nodes, err := s.narrowedTo(args.Node)
		if err != nil {
			return nil, security.Report{}, err
		}
		findings, administrators := security.Judge(security.Gather(ctx, s.survey, nodes, guests))
		return findings, administrators, nil
	})
	if err != nil {
		return tool.Result{}, err
	}
	return r.Ranked(call.Call, checks...), nil
}
