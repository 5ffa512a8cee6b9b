package finding

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const findingsPerPage = 12

// Report is what a check has found on all that the caller asked about.
type Report struct {
	Findings List
	// Ignored counts the findings that the owner has accepted, which Findings lacks.
	Ignored   int
	Unchecked []string
	Hint      string
	// Details is an object, whose members follow the findings.
	Details jsontext.Value
}

// Ranked answers with the worst findings first, and a flood of one kind folded. With checks, it shows only theirs, each on its own.
func (r Report) Ranked(call *tool.Call, checks ...string) tool.Result {
	if len(checks) == 0 {
		return r.Answer(call, r.Findings.Ranked())
	}
	return r.Answer(call, r.Of(checks).Sorted())
}

// Of keeps the findings of some checks, or all where none is named.
func (r Report) Of(checks []string) List {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(found Finding) bool { return len(checks) > 0 && !slices.Contains(checks, found.Check) })
}

// Answer gives a page of the findings that are shown.
func (r Report) Answer(call *tool.Call, shown List) tool.Result {
	return tool.ShortPage(call, shown, findingsPerPage, r.Hint, r.Showing)
}

// Showing gives the status of all findings, some of them, and the details.
func (r Report) Showing(some List) any {
	return struct {
		Status    Severity       `json:"status"`
		Findings  List           `json:"findings"`
		Ignored   int            `json:"ignored,omitzero"`
		Unchecked []string       `json:"unchecked,omitempty"`
		Details   jsontext.Value `json:",embed"` //nolint:staticcheck // It knows only the options of encoding/json.
	}{r.Findings.Status(r.Unchecked), some, r.Ignored, r.Unchecked, r.Details}
}

// Wanted reads the argument check. It refuses a name that the tool has no check of, which would find nothing and look like good news.
// checks gives the ids of each tool's findings.
func Wanted(call *tool.Call, list string, checks map[string][]string) ([]string, error) {
	wanted, own := apispec.SplitList(strings.ToLower(list)), checks[call.Tool.Name]
	for _, check := range wanted {
		if !slices.Contains(own, check) {
			return nil, gate.Refusef("%s has no check %q; it has %s", call.Tool.Name, check, strings.Join(own, ", "))
		}
	}
	return wanted, nil
}
