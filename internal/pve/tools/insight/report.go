package insight

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// noDetails is for a check that has only findings to tell.
type noDetails struct{}

// examine runs a check through readEstate. Details is a struct.
func examine[Details any](ctx context.Context, call *pve.Call, narrowing string, check func(site) (finding.List, Details, error)) (finding.Report, error) {
	r, _, err := examineEach(ctx, call, narrowing, check)
	return r, err
}

// examineEach is examine that also gives each cluster's own details.
func examineEach[Details any](ctx context.Context, call *pve.Call, narrowing string, check func(site) (finding.List, Details, error)) (finding.Report, []tool.Share[Details], error) {
	type examined struct {
		findings finding.List
		ignored  int
		details  Details
	}
	e, err := readEstate(ctx, call, narrowing, func(s site) (examined, error) {
		found, details, err := check(s)
		kept := found.Without(s.call.IgnoredFindings())
		return examined{kept, len(found) - len(kept), details}, err
	})
	r := finding.Report{Unchecked: e.unchecked, Hint: e.hint, Details: joinDetails(e.shares, func(one examined) any { return one.details })}
	var details []tool.Share[Details]
	for _, share := range e.shares {
		details = append(details, tool.Share[Details]{Cluster: share.Cluster, Value: share.Value.details})
		r.Ignored += share.Value.ignored
		for _, found := range share.Value.findings {
			found.Cluster = share.Cluster
			r.Findings = append(r.Findings, found)
		}
	}
	return r, details, err
}
