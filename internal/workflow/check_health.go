package workflow

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/health"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// findingsPerPage keeps the answer short on a bad day. The note gives the offset of the rest.
const findingsPerPage = 10

// checkReport is how the result of a check begins.
type checkReport struct {
	Status    finding.Severity `json:"status"`
	Findings  finding.List     `json:"findings"`
	Unchecked []string         `json:"unchecked,omitempty"`
}

// reportFindings makes a result of one page of findings, followed by the members of details.
func reportFindings[Details any](call *tool.Call, survey *inventory.Survey, findings finding.List, details Details) tool.Result {
	unchecked := survey.Unchecked()
	page, skipped := pageOfRows(call, findings, findingsPerPage)
	result := tool.Value(struct {
		checkReport
		Details Details `json:",embed"`
	}{checkReport{findings.Status(unchecked), page, unchecked}, details})
	result.Skipped, result.Total = skipped, len(findings)
	return result
}

// CheckHealth ranks what is wrong with the cluster.
func (Set) CheckHealth(ctx context.Context, call *tool.Call, args generated.CheckHealthArgs) (tool.Result, error) {
	cluster, err := inventory.Read(ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	survey := inventory.NewSurvey(call, cluster.Nodes...)
	facts := health.Gather(ctx, survey, cluster, args.Deep != nil && *args.Deep)
	return reportFindings(call, survey, health.Judge(facts), facts.Overview()), nil
}
