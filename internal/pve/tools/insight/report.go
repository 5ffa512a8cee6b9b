package insight

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/finding"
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

// shortPage makes a result of one page of rows. To stay short it gives up rows, but no more than half a page, and none that the caller's limit asks for.
func shortPage[Rows ~[]Row, Row any](call *pve.Call, rows Rows, perPage int, hint string, report func(page Rows) any) tool.Result {
	page, skipped := pageOfRows(call, rows, perPage)
	result := tool.Value(report(page))
	for len(result.Data) > shortReport && len(page) > perPage/2 && call.View.Limit == 0 {
		page = page[:len(page)-1]
		result = tool.Value(report(page))
	}
	result.Skipped, result.Total, result.Hint = skipped, len(rows), hint
	return result
}

// report is what a check has found on the clusters that the caller asked about.
type report struct {
	findings finding.List
	// ignored counts the findings that the owner has accepted, which findings lacks.
	ignored   int
	unchecked []string
	hint      string
	// details is an object, whose members follow the findings.
	details jsontext.Value
}

// noDetails is for a check that has only findings to tell.
type noDetails struct{}

// examine runs a check through readEstate. Details is a struct.
func examine[Details any](ctx context.Context, call *pve.Call, narrowing string, check func(site) (finding.List, Details, error)) (report, error) {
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
	r := report{unchecked: e.unchecked, hint: e.hint, details: joinDetails(e.shares, func(one examined) any { return one.details })}
	for _, share := range e.shares {
		r.ignored += share.Value.ignored
		for _, found := range share.Value.findings {
			found.Cluster = share.Cluster
			r.findings = append(r.findings, found)
		}
	}
	return r, err
}

// ranked answers with the worst findings first, and a flood of one kind folded. With checks, it shows only theirs, each on its own.
func (r report) ranked(call *pve.Call, checks ...string) tool.Result {
	if len(checks) == 0 {
		return r.answer(call, r.findings.Ranked())
	}
	return r.answer(call, r.of(checks).Sorted())
}

// of keeps the findings of some checks, or all where none is named.
func (r report) of(checks []string) finding.List {
	return slices.DeleteFunc(slices.Clone(r.findings), func(found finding.Finding) bool { return len(checks) > 0 && !slices.Contains(checks, found.Check) })
}

// wantedChecks reads the argument check. It refuses a name that the tool has no check of, which would find nothing and look like good news.
func wantedChecks(call *pve.Call, list string) ([]string, error) {
	wanted, own := apispec.SplitList(strings.ToLower(list)), finding.Checks()[call.Tool.Name]
	for _, check := range wanted {
		if !slices.Contains(own, check) {
			return nil, gate.Refusef("%s has no check %q; it has %s", call.Tool.Name, check, strings.Join(own, ", "))
		}
	}
	return wanted, nil
}

// answer gives a page of the findings that are shown.
func (r report) answer(call *pve.Call, shown finding.List) tool.Result {
	return shortPage(call, shown, findingsPerPage, r.hint, r.showing)
}

// showing gives the status of all findings, some of them, and the details.
func (r report) showing(some finding.List) any {
	return struct {
		Status    finding.Severity `json:"status"`
		Findings  finding.List     `json:"findings"`
		Ignored   int              `json:"ignored,omitzero"`
		Unchecked []string         `json:"unchecked,omitempty"`
		Details   jsontext.Value   `json:",embed"` //nolint:staticcheck // It knows only the options of encoding/json.
	}{r.findings.Status(r.unchecked), some, r.ignored, r.unchecked, r.details}
}
