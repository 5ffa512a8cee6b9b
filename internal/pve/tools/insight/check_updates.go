package insight

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/updates"
)

// CheckUpdates says how current each node's software is, and what stands in the way of a major upgrade.
func (Set) CheckUpdates(ctx context.Context, call *pve.Call, args generated.CheckUpdatesArgs) (tool.Result, error) {
	r, err := examine(ctx, call, "node", func(s site) (finding.List, updates.Report, error) {
		guests, nodes, err := s.narrowedTo(args.Node)
		if err != nil {
			return nil, updates.Report{}, err
		}
		facts := updates.Gather(ctx, s.survey, s.Cluster, updates.Scope{Nodes: nodes, Guests: guests, Upgrade: tool.OrZero(args.Upgrade)})
		return updates.Judge(facts), facts.Report(), nil
	})
	if err != nil {
		return tool.Result{}, err
	}
	return r.Ranked(call.Call), nil
}
