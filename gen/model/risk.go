package model

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// risk is what a tool's requests to one operation can amount to.
type risk struct {
	// tier is the least that the tool needs, and why says what sets it.
	tier catalog.Tier
	why  string
	// always and sometimes say when a request is destructive.
	always, sometimes bool
}

// resolveRisk settles the tier and the hints, and says whether a call can need a confirmation.
func (t *toolResolver) resolveRisk() (confirmable bool) {
	tool, entry := t.tool, t.entry
	total := risk{tier: catalog.TierRead}
	writes := entry.Generic && entry.Tier > catalog.TierRead
	total.sometimes = writes
	for _, id := range tool.own() {
		op := t.Operation(id)
		one := t.riskOf(op)
		if one.tier > total.tier && (!slices.Contains(t.escalating, id) || entry.Tier == 0) {
			total.tier, total.why = one.tier, one.why
		}
		if op.Writes() && one.tier > catalog.TierRead {
			writes = true
			total.always = total.always || one.always && !tool.Workflow()
			total.sometimes = total.sometimes || one.always || one.sometimes
		}
	}
	tool.Tier = cmp.Or(entry.Tier, total.tier)
	if tool.Tier < total.tier {
		t.fail("tier", "tier %s is below %s, the tier of %s; raise it, or list the operation under escalates if only some calls need it", tool.Tier, total.tier, total.why)
	}
	if entry.Generic && entry.Tier == 0 {
		t.fail("generic", "a generic tool has no operation to take its tier from; write tier")
	}
	t.resolveHints(writes, total)
	if entry.Confirm != "" {
		oneOf(t, "confirm", entry.Confirm, []string{ConfirmExempt, ConfirmPrivileged})
	}
	return !tool.Hints.ReadOnly && entry.Confirm != ConfirmExempt && (total.sometimes || entry.Confirm == ConfirmPrivileged)
}

func (t *toolResolver) resolveHints(writes bool, total risk) {
	written := t.entry.Hints
	if !writes {
		t.tool.Hints = Hints{ReadOnly: true, Idempotent: true}
		if *cmp.Or(written.Destructive, new(false)) || t.entry.Confirm != "" {
			t.fail("hints", "a tool that only reads is neither destructive nor confirmed; remove the key")
		}
		return
	}
	t.tool.Hints = Hints{
		Destructive: *cmp.Or(written.Destructive, new(total.sometimes || t.tool.Tier == catalog.TierAll)),
		Idempotent:  *cmp.Or(written.Idempotent, new(false)),
	}
	if total.always && !t.tool.Hints.Destructive {
		t.fail("hints/destructive", "the policy holds every such request to be destructive; remove destructive: false")
	}
}

func (t *toolResolver) riskOf(op *catalog.Operation) risk {
	policy := op.Policy
	limited := op.Writes() && policy.Tier < catalog.TierAll
	if t.tool.Workflow() {
		beyond := limited && (t.entry.FreeParams || t.entry.Tier > policy.Tier)
		return risk{policy.Tier, op.ID, policy.Destructive.Always, len(policy.Destructive.Rules) > 0 || beyond}
	}
	// Rules can turn on what is absent, so the verdict on the fixed parameters holds
	// for every call only where no argument has a say in it.
	verdict := op.Judge(t.fixedParams())
	found := risk{tier: max(policy.Tier, verdict.Tier), why: op.ID}
	open := t.entry.FreeParams
	mayRefuse, mayDestroy, mayExceed := open, open && len(policy.Destructive.Rules) > 0, open && limited
	// The path values of {scope} are the caller's choice too, and have no binding.
	for _, param := range op.Newest().PathParams() {
		if !t.bound(param) {
			judged, _ := mentions(policy.Refuse, param)
			destroys, _ := mentions(policy.Destructive.Rules, param)
			mayRefuse, mayDestroy = mayRefuse || judged, mayDestroy || destroys
		}
	}
	for _, binding := range t.tool.Bindings {
		param := binding.Param
		if binding.Fixed != nil || !binding.Field.InPath && !slices.Contains(Parameters(op), binding.Field.Param) {
			continue
		}
		judged, refused := mentions(policy.Refuse, param)
		if refused {
			t.fail("params", "the policy of %s refuses the parameter %s; remove the argument", op.ID, param)
		}
		destroys, _ := mentions(policy.Destructive.Rules, param)
		mayRefuse, mayDestroy = mayRefuse || judged, mayDestroy || destroys
		if !limited || binding.Field.InPath {
			continue
		}
		allowed, whollyAllowed := mentions(policy.Allow, param)
		raising, whollyRaising := mentions(policy.Raise, param)
		mayExceed = mayExceed || !whollyAllowed && !whollyRaising
		if whollyRaising || !allowed && !raising {
			found.tier, found.why = catalog.TierAll, op.ID+" with "+param
		}
	}
	if verdict.Refusal != "" && !mayRefuse {
		t.fail("fixed", "the policy of %s refuses every call of the tool (%s); change one of them", op.ID, verdict.Refusal)
	}
	found.always = policy.Destructive.Always || verdict.Destructive && !mayDestroy
	found.sometimes = mayDestroy || mayExceed
	return found
}

func (t *toolResolver) fixedParams() url.Values {
	params := url.Values{}
	for _, binding := range t.tool.Bindings {
		if list, ok := binding.Fixed.([]string); ok {
			params[binding.Param] = list
		} else if binding.Fixed != nil {
			params.Set(binding.Param, Wire(binding.Fixed))
		}
	}
	return params
}

// mentions says whether a rule looks at a parameter, and whether one matches whatever its value is.
func mentions(rules []catalog.Rule, param string) (partly, wholly bool) {
	for _, rule := range rules {
		looks, matches := rule.Mentions(param)
		partly, wholly = partly || looks, wholly || matches
	}
	return partly, wholly
}
