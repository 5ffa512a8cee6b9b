package diff

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

func compareTools(about func(string) recorder, before, after *surface.Surface) {
	// successors maps every name that can still be called to the tool that answers it.
	successors := map[string]string{}
	for name, t := range after.Tools {
		for _, callable := range append([]string{name}, t.Aliases...) {
			successors[callable] = name
		}
	}
	known := map[string]bool{}
	for name, t := range before.Tools {
		successor, kept := successors[name]
		if !kept {
			about(name).add(toolRemoved, "removed")
			continue
		}
		if successor != name {
			about(name).add(toolRenamed, "renamed to %s; the old name still works, but is not listed", successor)
			t.Aliases = append(without(t.Aliases, []string{successor}), name)
		}
		known[successor] = true
		about(successor).tool(t, after.Tools[successor])
	}
	for name, t := range after.Tools {
		if !known[name] {
			about(name).add(pick(mayWrite(t), writeToolAdded, readToolAdded), "new in %s, at tier %s", strings.Join(t.Toolsets, ", "), t.Tier)
		}
	}
}

// mayWrite does not rely on the hint alone.
func mayWrite(t surface.Tool) bool {
	return !t.Hints.ReadOnly || t.Generic && t.Tier > catalog.TierRead || slices.ContainsFunc(keysOf(t.Operations), writes)
}

func (r recorder) tool(before, after surface.Tool) {
	r.members(before.Aliases, after.Aliases, aliasAdded, aliasRemoved, "the alias")
	r.members(before.Toolsets, after.Toolsets, toolJoinedToolset, toolLeftToolset, "the toolset")
	r.members(before.StandsFor, after.StandsFor, guardAdded, guardRemoved, "stands_for")
	r.members(reach(before), reach(after), toolOperationAdded, toolOperationRemoved, "the use of")
	r.versions(before.PVE, after.PVE)
	r.tier(before.Tier, after.Tier)
	r.hint("destructive", before.Hints.Destructive, after.Hints.Destructive, false)
	r.hint("read-only", before.Hints.ReadOnly, after.Hints.ReadOnly, true)
	r.hint("idempotent", before.Hints.Idempotent, after.Hints.Idempotent, true)

	strictness := []string{surface.ConfirmExempt, surface.ConfirmDestructive, surface.ConfirmPrivileged}
	stricter := slices.Index(strictness, after.Confirm) > slices.Index(strictness, before.Confirm)
	r.text(before.Confirm, after.Confirm, pick(stricter, confirmationAdded, confirmationDropped), "confirm")

	r.arguments(before, after)
	r.result(before, after)
	if before.Wording != after.Wording {
		r.add(wordingChanged, "its title or descriptions differ")
	}
}

func reach(t surface.Tool) []string {
	operations := keysOf(t.Operations)
	if t.Generic {
		operations = append(operations, "any callable operation")
	}
	return operations
}

// hint files a changed annotation. trusting is the value at which clients ask or hesitate less.
func (r recorder) hint(name string, before, after, trusting bool) {
	if before != after {
		r.add(pick(after == trusting, hintLoosened, hintTightened), "the %s hint is now %t", name, after)
	}
}

func (r recorder) arguments(before, after surface.Tool) {
	writing := mayWrite(after)
	rules := inputRules{
		widened:    pick(writing, inputWidened, readArgumentWidened),
		redirected: pick(writing, writeRequestChanged, readRequestChanged),
	}
	for _, name := range keysOf(before.Arguments, after.Arguments) {
		was, is := find(before.Arguments, name), find(after.Arguments, name)
		switch {
		case is == nil:
			r.add(argumentRemoved, "loses the argument %s", name)
		case was == nil:
			r.add(pick(writing && !steersTheCall(name), writeArgumentAdded, readArgumentAdded), "gains the argument %s", name)
			r.newInput(name, *is)
		default:
			r.input(name, *was, *is, rules)
		}
	}
	for _, name := range keysOf(before.Fixed, after.Fixed) {
		r.text(before.Fixed[name], after.Fixed[name], rules.redirected, "the fixed value of "+name)
	}
}

// steersTheCall is true of the arguments that change nothing in what a write sends.
func steersTheCall(argument string) bool {
	return argument == tool.ArgDryRun || argument == tool.ArgWait || argument == tool.ArgConfirm
}

func (r recorder) result(before, after surface.Tool) {
	r.text(before.Wrap, after.Wrap, resultChanged, "the key of the result")
	r.members(before.Derived, after.Derived, fieldAdded, fieldRemoved, "the field")
	switch was, is := len(before.Fields) > 0, len(after.Fields) > 0; {
	case was && !is:
		r.add(fieldAdded, "now returns every field")
	case is && !was:
		r.add(fieldRemoved, "now returns only %s", strings.Join(after.Fields, ", "))
	default:
		r.members(before.Fields, after.Fields, fieldAdded, fieldRemoved, "the field")
	}
}
