package insight

import (
	"context"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/symptoms"
)

// ExplainGuest says why a guest is slow, or would not start. It shows what the owner has accepted too, since that may be the cause.
func (Set) ExplainGuest(ctx context.Context, call *pve.Call, args generated.ExplainGuestArgs) (tool.Result, error) {
	now := time.Now()
	wanted, err := period.Parse(args.Since, "", now)
	if err != nil {
		return tool.Result{}, err
	}
	found, err := call.FindGuest(ctx, pve.GuestQuery{Ref: args.VMID})
	if err != nil {
		return tool.Result{}, err
	}
	cluster, err := inventory.Read(ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	guest, there := cluster.Guest(found.ID)
	if !there {
		return tool.Result{}, gate.Refusef("%s has just gone; check its tasks with list_changes", found)
	}
	survey := inventory.NewSurvey(call, cluster.Nodes...)
	findings, figures := symptoms.Judge(symptoms.Gather(ctx, survey, cluster, guest, wanted.OrLast(time.Hour, now), args.Since != ""))
	r := finding.Report{Findings: findings, Unchecked: survey.Unchecked(), Details: tool.Value(figures).Data}
	return tool.Value(r.Showing(findings.Ranked())), nil
}
