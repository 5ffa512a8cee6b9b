package insight

import (
	"cmp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	// shortReport is the size in bytes that a check keeps to on a bad day. The note gives the offset of the rest.
	shortReport     = 3900
	findingsPerPage = 12
)

// pageOfRows cuts out the rows that the caller asked for, so that no work is spent on the others.
func pageOfRows[Rows ~[]Row, Row any](call *pve.Call, rows Rows, usualLimit int) (page Rows, skipped int) {
	skipped = min(call.View.Offset, len(rows))
	return rows[skipped:][:min(len(rows)-skipped, cmp.Or(call.View.Limit, usualLimit))], skipped
}

// shortPage makes a result of one page of rows. To stay short it gives up rows, but no more than half a page.
func shortPage[Rows ~[]Row, Row any](call *pve.Call, rows Rows, perPage int, report func(page Rows) any) tool.Result {
	page, skipped := pageOfRows(call, rows, perPage)
	result := tool.Value(report(page))
	for len(result.Data) > shortReport && len(page) > perPage/2 {
		page = page[:len(page)-1]
		result = tool.Value(report(page))
	}
	result.Skipped, result.Total, result.Hint = skipped, len(rows), inventory.OtherClustersHint(call)
	return result
}

// reportFindings answers with a status and a page of findings, followed by the members of details.
func reportFindings[Details any](call *pve.Call, survey *inventory.Survey, findings finding.List, details Details) tool.Result {
	unchecked := survey.Unchecked()
	return shortPage(call, findings, findingsPerPage, func(page finding.List) any {
		return struct {
			Status    finding.Severity `json:"status"`
			Findings  finding.List     `json:"findings"`
			Unchecked []string         `json:"unchecked,omitempty"`
			Details   Details          `json:",embed"` //nolint:staticcheck // It knows only the options of encoding/json.
		}{findings.Status(unchecked), page, unchecked, details}
	})
}
