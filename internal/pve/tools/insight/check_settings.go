package insight

import (
	"context"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/settings"
)

// CheckSettings ranks what works today and will hurt later.
func (Set) CheckSettings(ctx context.Context, call *pve.Call, args generated.CheckSettingsArgs) (tool.Result, error) {
	checks, err := finding.Wanted(call.Call, args.Check, pve.Checks())
	if err != nil {
		return tool.Result{}, err
	}
	r, err := examine(ctx, call, "node", func(s site) (finding.List, settings.Details, error) {
		guests, nodes, err := s.narrowedTo(args.Node)
		if err != nil {
			return nil, settings.Details{}, err
		}
		scope := settings.Scope{Guests: guests, Nodes: nodes, EveryAgent: slices.Contains(checks, "agent_silent")}
		facts := settings.Gather(ctx, s.survey, s.Cluster, scope)
		return settings.Judge(facts), facts.Details(), nil
	})
	if err != nil {
		return tool.Result{}, err
	}
	return r.Ranked(call.Call, checks...), nil
}
