package importer

import (
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// callers reads what both dialects say alike: who may call without any privilege, and whether the handler checks more.
func (c *converter) callers(o *object) *apispec.Permission {
	permission := &apispec.Permission{User: o.text("user")}
	if !slices.Contains([]string{"", "all", "world"}, permission.User) {
		c.unknown.add(o.place, "the user class %q", permission.User)
		permission.User = ""
	}
	// Prose beside a rule tells of checks that the handler makes itself.
	permission.Partial = o.text("description") != "" && permission.User != "world"
	return permission
}

func (d perl) permission(o *object) *apispec.Permission {
	permission := d.callers(o)
	if o.has("check") {
		if permission.Check = d.rule(o.place, o.take("check")); permission.Check == nil {
			permission.Partial = true
		}
	}
	o.finish()
	return permission
}

// rule reads a check such as ["perm", "/vms/{vmid}", ["VM.Audit"], "any", 1]. It reports
// what it cannot read, and then returns nil.
func (c *converter) rule(place string, value any) *apispec.Rule {
	list, _ := value.([]any)
	if len(list) == 1 { // One release wraps a rule in a second list.
		if inner, wrapped := list[0].([]any); wrapped {
			return c.rule(place, inner)
		}
	}
	if len(list) < 2 {
		c.unknown.add(place, "the privilege rule %v", value)
		return nil
	}
	kind, _ := list[0].(string)
	rule, args, ok := &apispec.Rule{Kind: kind}, list[1:], false
	switch kind {
	case apispec.RuleAnd, apispec.RuleOr:
		for _, arg := range args {
			rule.Rules = append(rule.Rules, c.rule(place, arg))
		}
		if slices.Contains(rule.Rules, nil) {
			return nil
		}
		return rule
	case apispec.RulePerm:
		rule.Path, ok = args[0].(string)
		ok = ok && c.readPrivileges(place, rule, args[1:])
	case apispec.RuleUserIDGroup:
		ok = c.readPrivileges(place, rule, args)
	case apispec.RulePermModify:
		rule.Path, ok = args[0].(string)
		ok = ok && len(args) == 1
	case apispec.RuleUserIDParam:
		rule.Argument, _ = args[0].(string)
		ok = len(args) == 1 && (rule.Argument == "self" || rule.Argument == "Realm.AllocateUser")
	}
	if !ok {
		c.unknown.add(place, "the privilege rule %v", value)
		return nil
	}
	return rule
}

// readPrivileges reads a list of privileges and the pairs of options that follow it.
func (c *converter) readPrivileges(place string, rule *apispec.Rule, args []any) (ok bool) {
	if len(args)%2 != 1 {
		return false
	}
	pairs := map[string]any{}
	for pair := range slices.Chunk(args[1:], 2) {
		name, _ := scalarText(pair[0])
		pairs[name] = pair[1]
	}
	options := c.object(place+" > "+rule.Kind, pairs)
	rule.Any, rule.RequireParam, rule.Argument = options.flag("any"), options.text("require_param"), options.text("groups_param")
	options.finish()
	if lone, isLone := args[0].(string); isLone { // as in one rule of 7.3 to 8.0
		rule.Privileges = []string{lone}
		return true
	}
	rule.Privileges, ok = scalarTexts(args[0])
	return ok
}
