package insight

import (
	"cmp"
	"context"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/waste"
)

// FindWaste lists what could be deleted, the largest first, and adds it up.
func (Set) FindWaste(ctx context.Context, call *pve.Call, args generated.FindWasteArgs) (tool.Result, error) {
	checks, err := finding.Wanted(call.Call, args.Check, pve.Checks())
	if err != nil {
		return tool.Result{}, err
	}
	r, err := examine(ctx, call, "node", func(s site) (finding.List, noDetails, error) {
		guests, nodes, err := s.narrowedTo(args.Node)
		if err != nil {
			return nil, noDetails{}, err
		}
		scope := waste.Scope{Guests: guests, Nodes: nodes}
		if len(s.call.Runtime.Clusters()) > 1 {
			scope.Cluster = s.call.Gate().Name()
		}
		found, withheld := waste.Judge(waste.Gather(ctx, s.survey, s.Cluster, scope))
		for _, one := range withheld {
			s.survey.Miss("use", one.Subject, one.Reason)
		}
		return found, noDetails{}, nil
	})
	if err != nil {
		return tool.Result{}, err
	}
	r.Details = tool.Value(waste.Sum(r.Findings)).Data
	return r.Answer(call.Call, slices.SortedStableFunc(slices.Values(r.Of(checks).Sorted()), func(a, b finding.Finding) int { return cmp.Compare(b.Bytes, a.Bytes) })), nil
}
