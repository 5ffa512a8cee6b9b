package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// rust is the dialect of Proxmox Backup Server and Datacenter Manager.
type rust struct{ *converter }

// isRust goes by the first node, which only this dialect gives the path /.
func isRust(tree []any) bool { return len(tree) > 0 && pathOf(tree[0]) == "/" }

func pathOf(node any) string {
	members, _ := node.(map[string]any)
	path, _ := members["path"].(string)
	return path
}

// roots leaves out the APIs that are spoken after a connection has changed its protocol.
func (d rust) roots(tree []any) []any {
	return slices.DeleteFunc(slices.Clone(tree), func(node any) bool {
		upgraded := strings.HasSuffix(pathOf(node), "/_upgrade_")
		if upgraded {
			d.omitted.add(pathOf(node), "an API of another protocol")
		}
		return upgraded
	})
}

func (d rust) operation(operation *apispec.Operation, info *object) (keep bool) {
	operation.Unstable = info.flag("unstable")
	// This is written wherever a handler declares no result, and many of those return one.
	if operation.Returns != nil && operation.Returns.Type == "null" {
		operation.Returns = nil
	}
	// DOWNLOAD and UPLOAD mark a handler that writes its own reply, which may well be JSON.
	if method := info.text("method"); !slices.Contains([]string{"", operation.Method, "DOWNLOAD", "UPLOAD"}, method) {
		d.unknown.add(info.place, "the method %q", method)
	}
	isIndex := operation.OpenParams && info.text("description") == "Directory index."
	if isIndex {
		d.omitted.add(operation.ID(), "a directory index")
	}
	info.finish("description")
	return !isIndex
}

func (d rust) permission(o *object) *apispec.Permission {
	permission := d.callers(o)
	if permission.User == "" {
		permission.Check = d.rule(o)
		permission.Partial = permission.Partial || permission.Check == nil
	}
	o.finish()
	return permission
}

// rule reads one of {check: {path, privs, partial}}, {userParam}, {and} and {or}. It reports what it cannot read, and then returns nil.
func (d rust) rule(o *object) *apispec.Rule {
	switch {
	case o.has("check"):
		check := o.child("check")
		defer check.finish()
		rule := &apispec.Rule{Kind: apispec.RulePerm, Path: "/" + strings.Join(check.texts("path"), "/"), Privileges: check.texts("privs"), Any: check.flag("partial")}
		if len(rule.Privileges) > 0 && check.has("path") {
			return rule
		}
	case o.text("userParam") == "userid":
		return &apispec.Rule{Kind: apispec.RuleUserIDParam, Argument: "self"}
	case o.has(apispec.RuleAnd):
		return d.joined(o, apispec.RuleAnd)
	case o.has(apispec.RuleOr):
		return d.joined(o, apispec.RuleOr)
	}
	d.unknown.add(o.place, "the privilege rule %v", o.members)
	return nil
}

func (d rust) joined(o *object, kind string) *apispec.Rule {
	rule := &apispec.Rule{Kind: kind}
	for _, value := range o.list(kind) {
		part := d.object(o.place+" > "+kind, value)
		rule.Rules = append(rule.Rules, d.rule(part))
		part.finish()
	}
	if len(rule.Rules) == 0 {
		o.misshapen(kind)
	}
	if len(rule.Rules) == 0 || slices.Contains(rule.Rules, nil) {
		return nil
	}
	return rule
}

func (d rust) composition(s *apispec.Schema, o *object, dir direction) {
	if o.has("format") {
		d.format(s, o.child("format"), dir)
	}
	if !o.has("typeProperty") {
		return
	}
	s.Fields[o.text("typeProperty")] = d.schema(o.child("typeSchema"), dir)
	for _, value := range o.list("oneOf") {
		described := d.object(o.place+" > oneOf", value)
		if described.text("title") == "" {
			d.unknown.add(described.place, "a variant that no type selects")
			continue
		}
		variant := d.schema(described, dir)
		variant.ForTypes = []string{described.text("title")}
		s.Variants = append(s.Variants, variant)
	}
}

// format reads the schema of what a text holds: an object for a property string, an array for a list.
func (d rust) format(s *apispec.Schema, o *object, dir direction) {
	switch kind := o.text("type"); kind {
	case "object":
		s.Keys = d.members(o, dir)
		if bare := o.text("default_key"); s.Keys[bare] != nil {
			s.Keys[bare].DefaultKey = true
		} else if bare != "" {
			o.misshapen("default_key")
		}
		o.finish(objectKeywords...)
	case "array":
		s.Format, s.Items = "item-list", d.schema(o.child("items"), dir)
		if dir == sent {
			d.unchecked.add(o.place, "the number and form of a list's items")
		}
		o.finish("description", "minLength", "maxLength")
	default:
		d.unknown.add(o.place, "a format of the type %q", kind)
	}
}

// pattern takes off the slashes and the anchors. Rust searches for a pattern where apispec ties it to both ends,
// so one without anchors of its own may have anything around it.
func (rust) pattern(written string) (pattern string, ok bool) {
	written, opens := strings.CutPrefix(written, "/")
	written, closes := strings.CutSuffix(written, "/")
	pattern, begins := strings.CutPrefix(written, "^")
	pattern, ends := strings.CutSuffix(pattern, "$")
	if !begins || !ends || pattern == "" || strings.HasSuffix(pattern, `\`) {
		pattern = "(?s:.*)(?:" + written + ")(?s:.*)"
	}
	if _, err := regexp.Compile(pattern); err != nil || !opens || !closes {
		return "", false
	}
	return pattern, true
}
