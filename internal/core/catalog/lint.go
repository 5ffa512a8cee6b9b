package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

type problems []string

func (p *problems) addIf(wrong bool, format string, args ...any) {
	if wrong {
		*p = append(*p, fmt.Sprintf(format, args...))
	}
}

// Lint lists what is wrong with the policy entry, each problem with its remedy.
// A rule that can match nothing is an error: it is a safeguard that a typo or an update has switched off.
func (o *Operation) Lint() []string {
	policy := o.Policy
	if policy == nil {
		return nil
	}
	var found problems
	found.addIf(policy.Writes && !strings.HasPrefix(o.ID, "GET "), "every method but GET writes anyway: remove writes")
	if policy.Denied != "" {
		found.addIf(policy.Tier != 0, "a denied operation has no tier: remove one of the two")
		found.addIf(policy.ReservedFor != "", "a denied operation is reserved for no tool: remove one of the two")
		return found
	}
	found.addIf(policy.Summary == "", "it has no summary: say in a few words what it does")
	found.addIf(policy.Tier == 0, "it has no tier: set read, lifecycle or all, or deny it with a reason")
	if o.Writes() {
		found.addIf(policy.Tier == TierRead, "only a GET that changes nothing can have tier read: use lifecycle or all")
		found.addIf(len(policy.Affects) == 0, "a write must say what it affects: add affects, such as guest, node or none")
		found.addIf(policy.Tier == TierAll && len(policy.Allow)+len(policy.Raise) > 0, "allow and raise mean nothing at tier all: remove them or lower the tier")
	} else {
		found.addIf(len(policy.Allow) > 0 || !policy.Destructive.IsZero(), "allow and destructive are for writes: remove them")
		found.addIf(len(policy.Affects) > 0 && policy.Tier == TierRead, "the fences do not judge tier read: remove affects or raise the tier")
	}
	for _, effect := range policy.Effects() {
		usual, known := effect.Reach.defaultParam()
		found.addIf(!known, "affects has the unknown word %q: docs/policy.md lists the valid ones", effect.Reach)
		found.addIf(known && usual == "" && effect.Param != "", "affects: %s takes no parameter: remove :%s", effect.Reach, effect.Param)
		found.addIf(usual != "" && o.param(effect.Param) == nil,
			"affects: %s reads the parameter %s, which the operation lacks: name the right one as %[1]s:PARAMETER", effect.Reach, effect.Param)
	}
	for _, name := range slices.Sorted(maps.Keys(policy.Defaults)) {
		for _, version := range o.Versions {
			found.addIf(version.Schema.Param(name) == nil, "the default for %s would be refused by version %v, which lacks it: remove it", name, version.Majors)
		}
	}
	for _, name := range policy.OffByUnsetting {
		flag := o.param(name)
		found.addIf(flag == nil || flag.Type != "boolean", "off_by_unsetting names %q, which is no flag of the operation: correct or remove it", name)
	}
	for _, name := range policy.ASCII {
		found.addIf(o.param(name) == nil, "ascii names %q, which is no parameter of the operation: correct or remove it", name)
	}
	found.addIf(len(policy.WorkOf) > 0 && policy.Tier == TierRead, "denying a tool refuses no request of tier read: remove work_of")
	found.addIf(policy.ReservedFor != "" && policy.Tier == TierRead, "any tool may look up what has tier read: remove reserved_for or raise the tier")
	found.addIf(len(policy.Preflight) > 0 && !o.Writes(), "preflight is for writes: remove it")
	for _, rule := range policy.Allow {
		found.addIf(rule.tests()[0].negated, "allow: %q starts with a negation and so allows nothing: start with the parameter to allow", rule)
	}
	for _, c := range policy.Cases {
		found.addIf(len(c.When) == 0 || c.Does+c.Loses == "", "a case needs when, and does or loses: complete or remove it")
	}
	for _, rule := range policy.rules() {
		found = append(found, o.LintRule(rule)...)
	}
	return found
}

// LintRule says what is wrong with a rule against the operation's schemas.
func (o *Operation) LintRule(rule Rule) []string {
	var found problems
	for _, t := range rule.tests() {
		problem := o.lintTest(t)
		found.addIf(problem != "", "the rule %q %s", rule, problem)
	}
	return found
}

func (p *Policy) rules() []Rule {
	rules := slices.Concat(p.Allow, p.Raise, p.Refuse, p.LowerCase, p.Destructive.Rules, p.Unredactable.Rules)
	for _, c := range p.Cases {
		rules = append(rules, c.When...)
	}
	for _, conditions := range []map[string]Condition{p.NeedsIf, p.AmountsTo, p.WorkOf} {
		for _, key := range slices.Sorted(maps.Keys(conditions)) {
			rules = append(rules, conditions[key].Rules...)
		}
	}
	return rules
}

func (o *Operation) lintTest(t test) string {
	var subjects []*apispec.Schema
	for name := range strings.SplitSeq(string(t.name), "|") {
		named := o.paramsLike(Pattern(name))
		if len(named) == 0 {
			return fmt.Sprintf("names %q, which is no parameter of the operation: correct or remove it", name)
		}
		subjects = append(subjects, named...)
	}
	if t.key != "" {
		holders := subjects
		subjects = nil
		// The keys of a format that Proxmox only names are not known here.
		opaque := slices.ContainsFunc(holders, func(s *apispec.Schema) bool { return len(s.Keys) == 0 && s.Format != "" })
		for key := range strings.SplitSeq(string(t.key), "|") {
			keys := keysLike(holders, Pattern(key))
			if len(keys) == 0 && !opaque {
				return fmt.Sprintf("names the key %q, which %s lacks or has only as an alias: use the key's own name", key, t.name)
			}
			subjects = append(subjects, keys...)
		}
	}
	if !t.compares || len(subjects) == 0 {
		return ""
	}
	for value := range strings.SplitSeq(string(t.value), "|") {
		if !slices.ContainsFunc(subjects, func(s *apispec.Schema) bool { return canBe(s, Pattern(value)) }) {
			return fmt.Sprintf("compares with %q, which is not a possible value: use one of the schema's, and 1 or 0 for a boolean", value)
		}
	}
	return ""
}

// paramsLike returns the schemas, of every version, of the parameters whose name can match.
func (o *Operation) paramsLike(pattern Pattern) []*apispec.Schema {
	var schemas []*apispec.Schema
	for _, version := range o.Versions {
		for name, schema := range version.Schema.Params {
			if pattern.Matches(apispec.FirstMember(name)) || familyPattern(name).Matches(string(pattern)) {
				schemas = append(schemas, element(schema))
				for _, variant := range schema.Variants {
					schemas = append(schemas, element(variant))
				}
			}
		}
	}
	return schemas
}

// familyPattern turns the name of a numbered family, such as net[n], into the pattern of its members.
func familyPattern(name string) Pattern { return Pattern(strings.Replace(name, "[n]", "#", 1)) }

func keysLike(holders []*apispec.Schema, pattern Pattern) []*apispec.Schema {
	var schemas []*apispec.Schema
	for _, holder := range holders {
		for key, schema := range holder.Keys {
			if schema.Alias == "" && pattern.Matches(key) {
				schemas = append(schemas, schema)
			}
		}
	}
	return schemas
}

func canBe(schema *apispec.Schema, value Pattern) bool {
	if schema.Type == "boolean" {
		return value.Matches("0") || value.Matches("1")
	}
	return len(schema.Enum) == 0 || slices.ContainsFunc(schema.Enum, value.Matches)
}
