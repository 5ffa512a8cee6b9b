package diff

import (
	"slices"
	"strconv"

	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

// operation compares two states of an operation; nil says that no vendored version has it.
func (r recorder) operation(before, after *surface.Operation) {
	was, is := before != nil && before.Callable(), after != nil && after.Callable()
	switch {
	case was && is:
		r.policy(*before, *after)
		r.versions(before.PVE, after.PVE)
		if before.Privileges != after.Privileges {
			r.add(privilegesChanged, "Proxmox asked for %q, and now asks for %q", before.Privileges, after.Privileges)
		}
		for _, major := range after.PVE {
			r.parameters(*before, *after, major)
		}
	case is:
		r.add(operationCallable, "was %s, and is now %s", status(before), status(after))
	case was:
		r.add(operationUncallable, "was %s, and is now %s", status(before), status(after))
	case before == nil:
		r.add(operationAdded, "new and %s, so nothing can call it", status(after))
	case after == nil:
		r.add(operationRemoved, "removed; it was %s", status(before))
	default:
		r.text(status(before), status(after), reviewChanged, "the review")
	}
}

func status(op *surface.Operation) string {
	switch {
	case op == nil:
		return "absent"
	case op.Policy == nil:
		return "unreviewed"
	case op.Policy.Denied != "":
		return "denied"
	}
	return "callable at tier " + op.Policy.Tier.String()
}

// parameters compares one major version with itself, or a new one with the newest before it.
func (r recorder) parameters(before, after surface.Operation, major int) {
	former := major
	if len(before.PVE) > 0 && !slices.Contains(before.PVE, major) {
		former = slices.Max(before.PVE)
	}
	old, now := before.ParamsIn(former), after.ParamsIn(major)
	rules := inputRules{widened: inputWidened, redirected: pick(writes(r.subject), writeRequestChanged, readRequestChanged)}
	for _, name := range keysOf(old, now) {
		// A key of a parameter that came or went needs no line of its own.
		if parent, nested := surface.Parent(name); nested && (!sendable(before, old, parent) || !sendable(after, now, parent)) {
			continue
		}
		if find(old, name) == nil {
			r.newInput(name, now[name])
		}
		switch was, is := sendable(before, old, name), sendable(after, now, name); {
		case was && is:
			r.input(name, old[name], now[name], rules)
		case is:
			r.add(parameterCallable, "%s can now be sent", name)
		case was:
			r.add(parameterUncallable, "%s can no longer be sent%s", name, only(after, name, major))
		case find(old, name) == nil:
			r.add(parameterUnreviewed, "%s is new, and cannot be sent before: go run ./gen accept %q", name, r.subject)
		}
	}
}

func sendable(op surface.Operation, params map[string]surface.Input, name string) bool {
	if parent, nested := surface.Parent(name); nested && !sendable(op, params, parent) {
		return false
	}
	return find(params, name) != nil && !slices.Contains(op.UnreviewedParams, name)
}

// only names the version that lost a parameter which another still has.
func only(op surface.Operation, name string, major int) string {
	if len(op.Params[name]) == 0 || slices.Contains(op.UnreviewedParams, name) {
		return ""
	}
	return " to Proxmox VE " + strconv.Itoa(major)
}
