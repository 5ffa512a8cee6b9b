package diff

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// policy compares rules by their text. A rewritten rule is thus one lost and one gained,
// and so always a widening, whatever it matches.
func (r recorder) policy(beforeOp, afterOp surface.Operation) {
	before, after := beforeOp.Policy, afterOp.Policy
	r.at("tier").tier(before.Tier, after.Tier)
	r.writesMark(before, after)
	if before.Tier < catalog.TierAll && after.Tier == catalog.TierAll && r.writes() && !after.Destructive.Always {
		if unlisted := unlistedParams(r.subject, beforeOp); len(unlisted) > 0 {
			r.at("tier").add(confirmationDropped, "at tier all, a request is no longer destructive for carrying %s", strings.Join(unlisted, ", "))
		}
	}
	r.at("allow").members(list.Texts(before.Allow), list.Texts(after.Allow), allowAdded, allowRemoved, "allow")
	r.at("refuse").members(list.Texts(before.Refuse), list.Texts(after.Refuse), guardAdded, guardRemoved, "refuse")
	r.at("needs").members(strings.Fields(before.Needs), strings.Fields(after.Needs), guardAdded, guardRemoved, "needs")
	r.at("reserved_for").members(strings.Fields(before.ReservedFor), strings.Fields(after.ReservedFor), guardAdded, guardRemoved, "reserved_for")
	r.condition(before.Destructive, after.Destructive, confirmationAdded, confirmationDropped, "destructive")
	r.condition(before.Unredactable, after.Unredactable, guardAdded, guardRemoved, "unredactable")
	for _, toolset := range keysOf(before.NeedsIf, after.NeedsIf) {
		r.condition(before.NeedsIf[toolset], after.NeedsIf[toolset], guardAdded, guardRemoved, "needs_if "+toolset)
	}
	for _, id := range keysOf(before.AmountsTo, after.AmountsTo) {
		r.condition(before.AmountsTo[id], after.AmountsTo[id], guardAdded, guardRemoved, "amounts_to "+id)
	}
	r.at("affects").text(strings.Join(before.Affects, ", "), strings.Join(after.Affects, ", "), affectsChanged, "affects")
	r.policyTexts(before, after)
	was, is := unordered(*before), unordered(*after)
	for _, key := range keysOf(was, is) {
		r.at(key).text(was[key].Raw, is[key].Raw, policyChanged, key)
	}
}

// writesMark matters for a denied operation too, since whoever opens that one relies on it.
func (r recorder) writesMark(before, after *catalog.Policy) {
	r.condition(catalog.Condition{Always: before.Writes}, catalog.Condition{Always: after.Writes}, guardAdded, guardRemoved, "writes")
}

func (r recorder) policyTexts(before, after *catalog.Policy) {
	r.at("summary").wording(before.Summary, after.Summary, "the summary")
	r.at("keywords").wording(strings.Join(before.Keywords, ", "), strings.Join(after.Keywords, ", "), "the list of keywords")
	r.at("loses").wording(before.Loses, after.Loses, "the warning")
	r.at("cases").wording(casesText(before), casesText(after), "the wording of its cases")
	r.at("denied").wording(before.Denied, after.Denied, "the reason for the denial")
}

func casesText(policy *catalog.Policy) string {
	return strings.Join(list.Each(policy.Cases, func(c catalog.Case) string {
		return strings.TrimSpace(strings.Join(list.Texts(c.When), ", ") + ": " + c.Does + inBrackets(c.Loses))
	}), "; ")
}

// unordered returns the keys of a policy that have no safe direction: defaults, raise (which
// also spares a parameter its confirmation), and whichever key is added to the format later.
func unordered(policy catalog.Policy) map[string]gjson.Result {
	keys := gjson.Parse(policyText(policy)).Map()
	for _, compared := range []string{
		"tier", "writes", "allow", "refuse", "needs", "reserved_for", "destructive", "unredactable", "needs_if", "amounts_to", "affects", "summary", "loses", "cases", "keywords",
	} {
		delete(keys, compared)
	}
	return keys
}

func policyText(policy catalog.Policy) string {
	encoded, err := json.Marshal(policy, json.Deterministic(true))
	if err != nil {
		panic(err) // A policy was read from JSON or YAML, and holds nothing that JSON cannot.
	}
	return string(encoded)
}

func (r recorder) condition(before, after catalog.Condition, stricter, laxer Rule, what string) {
	key, _, _ := strings.Cut(what, " ")
	switch r := r.at(key); {
	case before.Always == after.Always:
		r.members(list.Texts(before.Rules), list.Texts(after.Rules), stricter, laxer, what)
	case after.Always:
		r.add(stricter, "%s now always holds", what)
	default:
		r.add(laxer, "%s no longer always holds", what)
	}
}

// unlistedParams names the parameters that a write below tier all does not allow outright.
func unlistedParams(id string, op surface.Operation) []string {
	listed := slices.Concat(op.Policy.Allow, op.Policy.Raise)
	return slices.DeleteFunc(keysOf(op.Params), func(name string) bool {
		_, nested := surface.Parent(name)
		member := apispec.FirstMember(name)
		return nested || strings.Contains(id, "{"+name+"}") ||
			slices.ContainsFunc(listed, func(rule catalog.Rule) bool { return catalog.Pattern(rule).Matches(member) })
	})
}
