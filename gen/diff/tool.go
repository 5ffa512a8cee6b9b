package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

func (c *comparison) tools() {
	before, after := c.before, c.after
	about := func(name string) recorder { return c.about(name, sectionTools) }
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
			about(name).newTool(t)
		}
	}
}

func (r recorder) newTool(t surface.Tool) {
	rule := pick(r.mayWrite(t), writeToolAdded, pick(r.guarded(t), guardedToolAdded, readToolAdded))
	fixed := list.Each(keysOf(t.Fixed), func(name string) string { return name + "=" + t.Fixed[name] })
	arguments := list.Each(keysOf(t.Arguments), func(name string) string { return name + effectOf(t, name) })
	r.holding(
		labelled("func", t.Handling.Func), labelled("requests", reach(t)...), labelled("always sends", fixed...), labelled("takes", arguments...),
		labelled("confirm:", without([]string{t.Confirm}, []string{surface.ConfirmDestructive})...), labelled("aliases:", t.Aliases...),
	).add(rule, "new in %s, at tier %s", strings.Join(t.Toolsets, ", "), t.Tier)
	// A title that only repeats the name, and what other tools have said of such an argument all along, are no news.
	known := surface.Texts{MadeFor: t.Texts.MadeFor, Arguments: map[string]string{}}
	if strings.EqualFold(strings.ReplaceAll(t.Texts.Title, " ", "_"), r.subject) {
		known.Title = t.Texts.Title
	}
	for _, other := range r.before.Tools {
		for name, text := range other.Texts.Arguments {
			if text == t.Texts.Arguments[name] {
				known.Arguments[name] = text
			}
		}
	}
	r.texts(known, t.Texts)
}

// labelled returns nothing where there is nothing to label.
func labelled(label string, values ...string) string {
	if text := strings.Join(values, ", "); text != "" {
		return label + " " + text
	}
	return ""
}

// effectOf says what an argument does that its name does not tell.
func effectOf(t surface.Tool, argument string) string {
	return inBrackets(labelled("sets", renames(t, argument)), labelled("default", t.Arguments[argument].Default))
}

// guarded is true of a tool that reads what not every caller may: above tier read, behind a toolset, or whatever is asked for.
func (c *comparison) guarded(t surface.Tool) bool {
	return t.Generic || t.Tier > catalog.TierRead || slices.ContainsFunc(keysOf(t.Operations), func(id string) bool {
		policy := c.after.Operations[id].Policy
		return policy != nil && (policy.Needs != "" || len(policy.NeedsIf) > 0 || policy.Tier > catalog.TierRead)
	})
}

// mayWrite does not rely on the hint alone.
func (r recorder) mayWrite(t surface.Tool) bool {
	writes := func(id string) bool { return r.after.Operations[id].Writes(id) }
	return !t.Hints.ReadOnly || t.Generic && t.Tier > catalog.TierRead || slices.ContainsFunc(keysOf(t.Operations), writes)
}

func (r recorder) tool(before, after surface.Tool) {
	r.members(before.Aliases, after.Aliases, aliasAdded, aliasRemoved, "the alias")
	r.members(before.Toolsets, after.Toolsets, toolJoinedToolset, toolLeftToolset, "the toolset")
	r.members(before.StandsFor, after.StandsFor, guardAdded, guardRemoved, "stands_for")
	r.members(reach(before), reach(after), toolOperationAdded, toolOperationRemoved, "the use of")
	r.versions(before.PVE, after.PVE)
	if before.AllClusters != after.AllClusters {
		r.add(pick(after.AllClusters, readArgumentWidened, inputNarrowed), "%s * for cluster", pick(after.AllClusters, "now takes", "no longer takes"))
	}
	r.text(before.Extends, after.Extends, pick(r.mayWrite(after), writeRequestChanged, readRequestChanged), "extends")
	r.tier(before.Tier, after.Tier)
	r.hint("destructive", before.Hints.Destructive, after.Hints.Destructive, false)
	r.hint("read-only", before.Hints.ReadOnly, after.Hints.ReadOnly, true)
	r.hint("idempotent", before.Hints.Idempotent, after.Hints.Idempotent, true)

	strictness := []string{surface.ConfirmExempt, surface.ConfirmDestructive, surface.ConfirmPrivileged}
	stricter := slices.Index(strictness, after.Confirm) > slices.Index(strictness, before.Confirm)
	r.text(before.Confirm, after.Confirm, pick(stricter, confirmationAdded, confirmationDropped), "confirm")

	rules := inputRules{widened: readArgumentWidened, redirected: readRequestChanged, added: readArgumentAdded}
	if r.mayWrite(after) || r.guarded(after) {
		rules = inputRules{widened: inputWidened, redirected: writeRequestChanged, added: writeArgumentAdded}
	}
	r.arguments(before, after, rules)
	r.result(before, after)
	if r.detailed() {
		r.handling(before.Handling, after.Handling, rules)
		r.texts(before.Texts, after.Texts)
	} else if before.Wording != after.Wording {
		r.add(wordingChanged, "its title or descriptions differ")
	}
}

func (r recorder) handling(before, after surface.Handling, rules inputRules) {
	handler := func(h surface.Handling) string {
		if h.Func == "" {
			return "generated"
		}
		return "func " + h.Func
	}
	r.text(handler(before), handler(after), handlerChanged, "the handler")
	r.text(before.Target, after.Target, rules.redirected, "the target")
	r.constraint("at_least_one", strings.Join(before.AtLeastOne, ", "), strings.Join(after.AtLeastOne, ", "), rules.widened)
	for _, key := range keysOf(before.Result, after.Result) {
		// A derived field that came or went has had its line.
		if was, is := before.Result[key], after.Result[key]; was != "" && is != "" || !strings.HasPrefix(key, "derived ") {
			r.text(was, is, resultChanged, "the result's "+key)
		}
	}
	r.members(before.FilteredBy, after.FilteredBy, guardAdded, guardRemoved, "filtered_by")
	r.text(before.View, after.View, viewChanged, "the view")
}

func (r recorder) texts(before, after surface.Texts) {
	r.wording(before.Title, after.Title, "the title")
	r.wording(before.Description, after.Description, "the description")
	r.wording(strings.Join(before.Keywords, ", "), strings.Join(after.Keywords, ", "), "the list of keywords")
	r.wording(strings.Join(before.MadeFor, ", "), strings.Join(after.MadeFor, ", "), "made_for")
	for _, name := range keysOf(after.Arguments) {
		r.ofInput(name).wording(before.Arguments[name], after.Arguments[name], "the description of "+theInput)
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

func (r recorder) arguments(before, after surface.Tool, rules inputRules) {
	for _, name := range keysOf(before.Arguments, after.Arguments) {
		r := r.ofInput(name)
		was, is := find(before.Arguments, name), find(after.Arguments, name)
		switch {
		case is == nil:
			r.add(argumentRemoved, "loses the argument %s", theInput)
		case was == nil:
			r.add(pick(steersTheCall(name), readArgumentAdded, rules.added), "gains the argument %s%s", theInput, effectOf(after, name))
			r.newInput(*is)
		default:
			if r.detailed() {
				was.Sets, is.Sets = renames(before, name), renames(after, name)
			}
			r.members(was.Aliases, is.Aliases, aliasAdded, aliasRemoved, "the alias")
			r.input(*was, *is, rules)
		}
	}
	for _, name := range keysOf(before.Fixed, after.Fixed) {
		r.text(before.Fixed[name], after.Fixed[name], rules.redirected, "the fixed value of "+name)
	}
}

// renames returns the parameter that an argument stands for, if that has another name.
func renames(t surface.Tool, argument string) string {
	if param := cmp.Or(t.Arguments[argument].Sets, t.Handling.Params[argument]); param != argument {
		return param
	}
	return ""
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
