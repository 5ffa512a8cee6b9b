package rights

import (
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// argSet is the argument through which a caller names keys of a device.
const argSet = "set"

// Tool judges every call of a tool. It is Missing only if the tool can do none of its work:
// a writing tool none of its writes, a reading tool none of its reads.
func (h Holder) Tool(operations *catalog.Catalog, definition *tool.Definition) Verdict {
	return h.ToolOn(operations, definition, nil)
}

// ToolOn is Tool for the calls that concern certain objects, given as parameters such as vmid and storage.
func (h Holder) ToolOn(operations *catalog.Catalog, definition *tool.Definition, objects url.Values) Verdict {
	if sendsAnyOperation(definition) && h.ID() != "root@pam" {
		return Verdict{Status: Unknown, Notes: []string{"it depends on the operation that is asked for"}}
	}
	var verdict Verdict
	var work, blocked, unknown int
	var absent Verdict
	writes := slices.ContainsFunc(definition.Operations, func(id string) bool { return operations.Find(id).Writes() })
	for _, id := range requestsOf(operations, definition) {
		op := operations.Find(id)
		one := h.judge(op, objects, func(need apispec.Need) relevance { return relevanceTo(definition, op, need) })
		// A tool that serves several versions asks each for what it has.
		if op.In(h.Major) == nil {
			absent = one
			continue
		}
		verdict.absorb(one)
		if one.Status == Unknown {
			unknown++
		}
		if op.Writes() == writes {
			work++
			if one.Status == Missing {
				blocked++
			}
		}
	}
	if work == 0 && absent.Status != "" {
		return absent
	}
	if findsGuest(definition) && !objects.Has("vmid") {
		finding := &apispec.Rule{Kind: apispec.RulePerm, Path: "/vms/" + pve.AnyObject, Privileges: []string{"VM.Audit"}}
		gaps, _ := h.gaps(&apispec.Permission{Check: finding}, nil)
		for _, gap := range gaps {
			gap.Purpose = "to find a guest by name"
			verdict.absorb(Verdict{Gaps: []Gap{gap}})
		}
	}
	switch {
	case work > 0 && blocked == work:
		verdict.Status = Missing
	case len(verdict.Gaps) == 0 && unknown > 0:
		verdict.Status = Unknown
	case len(verdict.Gaps)+len(verdict.Notes) > 0:
		verdict.Status = Limited
	default:
		verdict.Status = Allowed
	}
	return verdict
}

// sendsAnyOperation is false for the generic tools that only look operations up, and so need no privilege.
func sendsAnyOperation(definition *tool.Definition) bool {
	return definition.Generic && takes(definition, tool.ArgParams)
}

func takes(definition *tool.Definition, argument string) bool {
	return strings.Contains(definition.Schema, `"`+argument+`":{`)
}

// requestsOf adds to a generated settings tool's write the read that tells the values before it.
// It leaves out what is reserved for another tool: that is sent only while the other is on, which then answers for its privileges.
func requestsOf(operations *catalog.Catalog, definition *tool.Definition) []string {
	if definition.Workflow {
		return slices.DeleteFunc(slices.Clone(definition.Operations), func(id string) bool {
			owner := operations.Find(id).Policy.ReservedFor
			return owner != "" && owner != definition.Name
		})
	}
	if definition.Sends == nil {
		return definition.Operations
	}
	ids := slices.Clone(definition.Operations)
	for _, id := range definition.Operations {
		if read := "GET " + operations.Find(id).Newest().Path; operations.Find(read) != nil && !slices.Contains(ids, read) {
			ids = append(ids, read)
		}
	}
	return ids
}

// findsGuest says whether a tool looks up the guest that its caller names: as its target, or by itself in some calls.
func findsGuest(definition *tool.Definition) bool {
	if definition.Target != 0 {
		return definition.Target != pve.TargetTask
	}
	return definition.Workflow && takes(definition, pve.ArgVMID) &&
		slices.ContainsFunc(definition.Operations, func(id string) bool { return strings.Contains(id, "/{vmid}/") })
}

// WithFences adds to the tools a stand-in for what the fences read before each write, if there are both.
func WithFences(tools []*tool.Definition, fences []string) []*tool.Definition {
	if len(fences) == 0 || !anyWrites(tools) {
		return tools
	}
	return append(slices.Clip(tools), &tool.Definition{
		Name: "(fences)", Tier: catalog.TierRead,
		Operations: []string{"GET /cluster/ha/resources", "GET /cluster/resources"},
		FilteredBy: []string{"VM.Audit", "Pool.Audit", "Datastore.Audit"},
	})
}

func anyWrites(tools []*tool.Definition) bool {
	return slices.ContainsFunc(tools, func(definition *tool.Definition) bool { return definition.Tier > catalog.TierRead })
}

// relevanceTo says whether a tool can make a request that has the need.
func relevanceTo(definition *tool.Definition, op *catalog.Operation, need apispec.Need) relevance {
	// A list that names what filters it shows nothing else of the reply.
	if need.Shows != "" && len(definition.FilteredBy) > 0 && !slices.ContainsFunc(need.Check.AllPrivileges(), func(privilege string) bool {
		return slices.Contains(definition.FilteredBy, privilege)
	}) {
		return irrelevant
	}
	if len(need.When) == 0 {
		return possible
	}
	// A hand-written tool may send any ordinary parameter of its own accord, but an extra one only where its caller can name it.
	takesAny := definition.Workflow && !need.Extra || takes(definition, tool.ArgParams) || takes(definition, argSet)
	found := irrelevant
	for family := range op.Newest().Params {
		name := apispec.FirstMember(family)
		if !mentions(rulesOf(need), name) {
			continue
		}
		hasArgument := definition.Sends[name] != "" || slices.ContainsFunc(definition.Carries, func(param string) bool {
			return catalog.Pattern(strings.Replace(family, "[n]", "#", 1)).Matches(param)
		})
		_, hasDefault := op.Policy.Defaults[name]
		switch {
		case hasArgument, slices.Contains(op.Newest().PathParams(), name):
			return offered
		case slices.Contains(definition.Carries, "revert"):
			found = possible
		// Below the highest tier, the policy lets a write carry only what it lists.
		case hasDefault, takesAny && (definition.Tier == catalog.TierAll || !op.Writes() || mentions(op.Policy.Allow, name)):
			found = possible
		}
	}
	return found
}

func mentions(rules []catalog.Rule, param string) bool {
	return slices.ContainsFunc(rules, func(rule catalog.Rule) bool {
		looks, _ := rule.Mentions(param)
		return looks
	})
}
