package model

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// completePrivileges merges privileges.yaml into the schemas: a check that every request must pass
// joins the schema's own rule, and the others become its Further.
func (r *resolver) completePrivileges(schemas map[string]map[int]*apispec.Operation) {
	known := slices.Clone(r.source.Privileges.Names)
	for _, byMajor := range schemas {
		for _, schema := range byMajor {
			if schema.Permission != nil {
				known = append(known, schema.Permission.Check.AllPrivileges()...)
			}
		}
	}
	for _, entry := range r.source.Privileges.Rules {
		majors := r.narrowMajors(r.Majors, entry.PVE, entry.Source.At("pve"))
		for _, id := range entry.Operations {
			if r.find(id, entry.Source.At("operations", id)) == nil {
				continue
			}
			needs := r.resolveNeeds(&catalog.Operation{ID: id, Versions: versions(schemas[id], r.Majors)}, entry.Needs, known)
			for _, major := range majors {
				// No privilege opens an operation that only root@pam may call.
				if schema := schemas[id][major]; schema != nil && schema.Permission != nil {
					schemas[id][major] = withNeeds(*schema, needs)
				}
			}
		}
	}
}

func (r *resolver) resolveNeeds(op *catalog.Operation, written []overrides.Need, known []string) []apispec.Need {
	var needs []apispec.Need
	for _, need := range written {
		check := parsePrivilegeRule(need.Rule, op.Newest())
		if check == nil {
			r.problems.Add(need.Source.At("rule"), "the rule has the wrong form; write it as in \"VM.Audit or VM.Backup on /vms/{vmid}\"")
			continue
		}
		for _, privilege := range check.AllPrivileges() {
			r.checkName(need.Source.At("rule"), privilege, known, "there is no privilege %s", privilege)
		}
		for _, rule := range need.When {
			for _, message := range op.LintRule(catalog.Rule(rule)) {
				r.problems.Add(need.Source.At("when"), "%s: %s", op.ID, message)
			}
		}
		needs = append(needs, apispec.Need{Check: check, When: need.When, For: need.For, Shows: need.Shows, Extra: need.Extra})
	}
	return needs
}

// parsePrivilegeRule reads what Rule.String writes, or returns nil.
func parsePrivilegeRule(text string, schema *apispec.Operation) *apispec.Rule {
	var ways []*apispec.Rule
	for way := range strings.SplitSeq(text, ", or ") {
		list, path, _ := strings.Cut(way, " on ")
		if !strings.HasPrefix(path, "/") || strings.Contains(path, " ") {
			return nil
		}
		rule := &apispec.Rule{Kind: apispec.RulePerm, Path: path, Privileges: strings.Split(list, " and ")}
		if strings.Contains(list, " or ") {
			rule.Privileges, rule.Any = strings.Split(list, " or "), true
		}
		// Rights on a pool count only for a request that names the pool.
		if len(ways) > 0 && path == "/pool/{pool}" && schema.Params["pool"] != nil {
			rule.RequireParam = "pool"
		}
		ways = append(ways, rule)
	}
	if len(ways) == 1 {
		return ways[0]
	}
	return &apispec.Rule{Kind: apispec.RuleOr, Rules: ways}
}

// withNeeds works on copies, as the vendored schemas are shared.
func withNeeds(schema apispec.Operation, needs []apispec.Need) *apispec.Operation {
	permission := *schema.Permission
	for _, need := range needs {
		switch {
		case len(need.When) > 0 || need.For != "" || need.Shows != "":
			permission.Further = append(slices.Clip(permission.Further), need)
		case permission.Check == nil:
			permission.User, permission.Check = "", need.Check
		case permission.Check.Kind == apispec.RuleAnd:
			permission.Check = &apispec.Rule{Kind: apispec.RuleAnd, Rules: append(slices.Clip(permission.Check.Rules), need.Check)}
		default:
			permission.Check = &apispec.Rule{Kind: apispec.RuleAnd, Rules: []*apispec.Rule{permission.Check, need.Check}}
		}
	}
	permission.Partial = len(permission.Further) > 0
	schema.Permission = &permission
	return &schema
}
