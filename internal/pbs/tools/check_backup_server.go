package tools

import (
	"context"
	"slices"
	"strings"

	generated "github.com/proxmox-mcp/proxmox-mcp/generated/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs/checkup"
)

// CheckBackupServer ranks what is wrong with every backup server, or with the one that is named.
func (Set) CheckBackupServer(ctx context.Context, call *pbs.Call, args generated.CheckBackupServerArgs) (tool.Result, error) {
	checks, err := finding.Wanted(call, args.Check, pbs.Checks())
	if err != nil {
		return tool.Result{}, err
	}
	scope := checkup.Scope{Store: args.Store, Namespace: strings.Trim(args.NS, "/")}
	all := checkup.Examine(ctx, call, scope, call.Until)
	if scope != (checkup.Scope{}) && !slices.ContainsFunc(all, func(e checkup.Examined) bool { return e.Has(scope) }) {
		return tool.Result{}, gate.Refusef("the token sees no such datastore or namespace; list_pbs_datastores and list_pbs_namespaces show those that it does")
	}
	var report finding.Report
	var details struct {
		Datastores []checkup.Overview `json:"datastores"`
	}
	for _, e := range all {
		report.Findings, report.Ignored = append(report.Findings, e.Findings...), report.Ignored+len(e.Accepted)
		report.Unchecked, details.Datastores = append(report.Unchecked, e.Server.Lines()...), append(details.Datastores, e.Overviews()...)
		if e.CutShort {
			report.Hint = "one call had no room for all: narrow it with store and ns"
		}
	}
	report.Details = tool.Value(details).Data
	return report.Ranked(call, checks...), nil
}
