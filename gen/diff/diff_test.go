package diff

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// The subjects of the fixture, which is also the one that keeps format 1 readable.
const (
	listing = "GET /vms"
	config  = "PUT /vms/{vmid}/config"
	wipe    = "POST /wipe"
)

type change = func(*surface.Surface)

func fixture(t *testing.T, changes ...change) *surface.Surface {
	t.Helper()
	content, err := os.ReadFile("../surface/testdata/format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	s, err := surface.Parse(content)
	if err != nil {
		t.Fatal(err)
	}
	for _, apply := range changes {
		apply(s)
	}
	return s
}

func edit[V any](m map[string]V, key string, apply func(*V)) {
	value := m[key]
	apply(&value)
	m[key] = value
}

func reader(apply func(*surface.Tool)) change {
	return func(s *surface.Surface) { edit(s.Tools, "list_vms", apply) }
}

func writer(apply func(*surface.Tool)) change {
	return func(s *surface.Surface) { edit(s.Tools, "set_vm", apply) }
}

func argument(name string, apply func(*surface.Input)) func(*surface.Tool) {
	return func(t *surface.Tool) { edit(t.Arguments, name, apply) }
}

func operation(id string, apply func(*surface.Operation)) change {
	return func(s *surface.Surface) { edit(s.Operations, id, apply) }
}

func policy(apply func(*catalog.Policy)) change {
	return func(s *surface.Surface) { apply(s.Operations[config].Policy) }
}

func param(id, name string, apply func(*surface.Form)) change {
	return operation(id, func(o *surface.Operation) {
		if o.Params[name] == nil {
			o.Params[name] = []surface.Form{{}}
		}
		apply(&o.Params[name][0])
	})
}

func both(changes ...change) change {
	return func(s *surface.Surface) {
		for _, apply := range changes {
			apply(s)
		}
	}
}

type (
	input = surface.Input
	form  = surface.Form
	op    = surface.Operation
	rules = catalog.Policy
)

// ruleCase is a change, with the rules that it fires when it is made and when it is undone.
type ruleCase struct {
	name         string
	change       change
	made, undone string
}

func toolCases() []ruleCase {
	return []ruleCase{
		{"new toolset", func(s *surface.Surface) { s.Toolsets["ha"] = surface.Toolset{} }, "toolset-added", "toolset-removed"},
		{"default toolset", func(s *surface.Surface) { s.Toolsets["ops"] = surface.Toolset{Default: true} }, "default-toolset-added", "default-toolset-removed"},
		{"secret", func(s *surface.Surface) { s.Secrets = s.Secrets[1:] }, "secret-unredacted", "secret-redacted"},
		{"place of free text", func(s *surface.Surface) { s.Secrets = append(s.Secrets, "GET /cluster/log reply msg:text") }, "", ""},
		{"new reader", func(s *surface.Surface) { s.Tools["more"] = s.Tools["list_vms"] }, "read-tool-added", "tool-removed"},
		{"new reader above tier read", func(s *surface.Surface) {
			s.Tools["more"] = surface.Tool{Hints: surface.Hints{ReadOnly: true}, Tier: catalog.TierLifecycle}
		}, "guarded-tool-added", "tool-removed"},
		{"new reader of anything", func(s *surface.Surface) {
			s.Tools["more"] = surface.Tool{Hints: surface.Hints{ReadOnly: true}, Tier: catalog.TierRead, Generic: true}
		}, "guarded-tool-added", "tool-removed"},
		{"new reader behind a toolset", both(
			operation(listing, func(o *op) { o.Policy.Needs = "ops" }), func(s *surface.Surface) { s.Tools["more"] = s.Tools["list_vms"] },
		), "guard-added guarded-tool-added", "guard-removed tool-removed"},
		{"argument of a reader above tier read", reader(func(t *surface.Tool) { t.Tier, t.Arguments["path"] = catalog.TierAll, input{} }),
			"tier-raised write-argument-added", "argument-removed tier-lowered"},
		{"new writer", func(s *surface.Surface) { s.Tools["more"] = s.Tools["set_vm"] }, "write-tool-added", "tool-removed"},
		{"new writer that claims to read", func(s *surface.Surface) {
			s.Tools["more"] = surface.Tool{Hints: surface.Hints{ReadOnly: true}, Operations: map[string]string{config: ""}}
		}, "write-tool-added", "tool-removed"},
		{"renamed with an alias, and lowered", both(
			writer(func(t *surface.Tool) { t.Aliases, t.Tier = []string{"set_vm"}, catalog.TierRead }),
			func(s *surface.Surface) { s.Tools["edit_vm"] = s.Tools["set_vm"]; delete(s.Tools, "set_vm") },
		), "tier-lowered tool-renamed", "tool-removed write-tool-added"},
		{"alias", reader(func(t *surface.Tool) { t.Aliases = []string{"vms"} }), "alias-added", "alias-removed"},
		{"joins a toolset", writer(func(t *surface.Tool) { t.Toolsets = []string{"core", "ops"} }), "tool-joined-toolset", "tool-left-toolset"},
		{"tier", writer(func(t *surface.Tool) { t.Tier = catalog.TierAll }), "tier-raised", "tier-lowered"},
		{"versions", writer(func(t *surface.Tool) { t.PVE = []int{9} }), "version-removed", "version-added"},
		{"destructive hint", writer(func(t *surface.Tool) { t.Hints.Destructive = false }), "hint-loosened", "hint-tightened"},
		{"read-only hint", writer(func(t *surface.Tool) { t.Hints.ReadOnly = true }), "hint-loosened", "hint-tightened"},
		{"idempotent hint", writer(func(t *surface.Tool) { t.Hints.Idempotent = true }), "hint-loosened", "hint-tightened"},
		{"exempt", writer(func(t *surface.Tool) { t.Confirm = surface.ConfirmExempt }), "confirmation-dropped", "confirmation-added"},
		{"privileged", writer(func(t *surface.Tool) { t.Confirm = surface.ConfirmPrivileged }), "confirmation-added", "confirmation-dropped"},
		{"stands for", writer(func(t *surface.Tool) { t.StandsFor = nil }), "guard-removed", "guard-added"},
		{"operation", reader(func(t *surface.Tool) { t.Operations["GET /more"] = "" }), "tool-operation-added", "tool-operation-removed"},
		{"generic", reader(func(t *surface.Tool) { t.Generic = true }), "tool-operation-added", "tool-operation-removed"},
		{"wording", reader(func(t *surface.Tool) { t.Wording = "other" }), "wording-changed", "wording-changed"},
		{"field", reader(func(t *surface.Tool) { t.Fields = t.Fields[1:] }), "field-removed", "field-added"},
		{"derived field", reader(func(t *surface.Tool) { t.Derived = nil }), "field-removed", "field-added"},
		{"no projection", reader(func(t *surface.Tool) { t.Fields = nil }), "field-added", "field-removed"},
		{"wrapped", reader(func(t *surface.Tool) { t.Wrap = "vms" }), "result-changed", "result-changed"},
	}
}

func argumentCases() []ruleCase {
	cores := func(apply func(*input)) change { return writer(argument("cores", apply)) }
	state := func(apply func(*input)) change { return reader(argument("state", apply)) }
	return []ruleCase{
		{"reader's argument", reader(argument("tag", func(*input) {})), "read-argument-added", "argument-removed"},
		{"writer's argument", writer(argument("force", func(*input) {})), "write-argument-added", "argument-removed"},
		{"writer's confirmation", writer(argument("require_confirm", func(*input) {})), "read-argument-added", "argument-removed"},
		{"new and required", reader(argument("tag", func(i *input) { i.Required = true })), "input-required read-argument-added", "argument-removed"},
		{"required", cores(func(i *input) { i.Required = true }), "input-required", "input-widened"},
		{"enum value", state(func(i *input) { i.Enum = i.Enum[1:] }), "enum-value-removed", "read-argument-widened"},
		{"no enum", state(func(i *input) { i.Enum = nil }), "read-argument-widened", "input-narrowed"},
		{"minimum", cores(func(i *input) { i.Minimum = new(2.0) }), "input-narrowed", "input-widened"},
		{"no minimum", cores(func(i *input) { i.Minimum = nil }), "input-widened", "input-narrowed"},
		{"maximum", cores(func(i *input) { i.Maximum = new(4.0) }), "input-narrowed", "input-widened"},
		{"length", state(func(i *input) { i.MaxLength = new(4) }), "input-narrowed", "read-argument-widened"},
		{"pattern", cores(func(i *input) { i.Pattern = "1" }), "input-narrowed", "input-widened"},
		{"type", cores(func(i *input) { i.Type = "string" }), "input-narrowed input-widened", "input-narrowed input-widened"},
		{"reader's default", state(func(i *input) { i.Default = "on" }), "read-request-changed", "read-request-changed"},
		{"writer's default", cores(func(i *input) { i.Default = "2" }), "write-request-changed", "write-request-changed"},
		{"another parameter", cores(func(i *input) { i.Sets = "sockets" }), "write-request-changed", "write-request-changed"},
		{"fixed", writer(func(t *surface.Tool) { t.Fixed = nil }), "write-request-changed", "write-request-changed"},
	}
}

func operationCases() []ruleCase {
	reviewed := func(o *op) { o.Policy = &rules{Tier: catalog.TierAll} }
	unreviewed := func(name string) change {
		return operation(config, func(o *op) { o.UnreviewedParams = []string{name} })
	}
	return []ruleCase{
		{"new and unreviewed", operation("POST /new", func(*op) {}), "operation-added", "operation-removed"},
		{"new and reviewed", operation("POST /new", reviewed), "operation-callable", "operation-uncallable"},
		{"reviewed", operation(wipe, reviewed), "operation-callable", "operation-uncallable"},
		{"unreviewed to denied", operation(wipe, func(o *op) { o.Policy = &rules{Denied: "wipes"} }), "review-changed", "review-changed"},
		{"denied", policy(func(p *rules) { p.Denied = "harms" }), "operation-uncallable", "operation-callable"},
		{"privileges", operation(listing, func(o *op) { o.Privileges = "other" }), "privileges-changed", "privileges-changed"},
		{"a new major version", both(
			func(s *surface.Surface) { s.PVE = append(s.PVE, "10.0") },
			writer(func(t *surface.Tool) { t.PVE = []int{8, 9, 10} }),
			operation(config, func(o *op) { o.PVE, o.Params["bios"][0].PVE = []int{8, 9, 10}, []int{9, 10} }),
		), "version-added", "version-removed"},
		{"parameter", param(config, "args", func(*form) {}), "parameter-callable", "parameter-uncallable"},
		{"parameter of a read", param(listing, "secrets", func(*form) {}), "parameter-callable", "parameter-uncallable"},
		{"parameter with keys", both(param(config, "a", func(*form) {}), param(config, "a.b", func(f *form) { f.Required = true })), "parameter-callable", "parameter-uncallable"},
		{"key", param(config, "net[n].script", func(*form) {}), "parameter-callable", "parameter-uncallable"},
		{"in one version only", param(config, "cores", func(f *form) { f.PVE = []int{8} }), "parameter-uncallable", "parameter-callable"},
		{"new parameter, unreviewed", both(param(config, "a", func(*form) {}), param(config, "a.b", func(*form) {}), unreviewed("a")), "parameter-unreviewed", ""},
		{"new parameter, required", both(param(config, "a", func(f *form) { f.Required = true }), unreviewed("a")), "input-required parameter-unreviewed", ""},
		{"accepted parameter", unreviewed("net[n]"), "parameter-uncallable", "parameter-callable"},
		{"locked key of a variant", both(
			param(config, "cores/a", func(*form) {}), param(config, "cores/a.key", func(*form) {}), unreviewed("cores.key"),
		), "parameter-callable parameter-unreviewed", "parameter-uncallable"},
		{"alias of a locked key", both(
			param(config, "net[n].script", func(*form) {}), param(config, "net[n].hook", func(f *form) { f.Sets = "script" }), unreviewed("net[n].script"),
		), "parameter-unreviewed", ""},
		{"parameter's enum", param(config, "bios", func(f *form) { f.Enum = f.Enum[1:] }), "enum-value-removed", "input-widened"},
		{"parameter's length", param(config, "bios", func(f *form) { f.MinLength = new(2) }), "input-narrowed", "input-widened"},
		{"parameter's format", param(listing, "state", func(f *form) { f.Format = "name" }), "input-narrowed", "input-widened"},
		{"parameter's companion", param(config, "bios", func(f *form) { f.Requires = "cores" }), "input-narrowed", "input-widened"},
		{"Proxmox's default", param(config, "bios", func(f *form) { f.Default = "ovmf" }), "write-request-changed", "write-request-changed"},
	}
}

func policyCases() []ruleCase {
	always := catalog.Condition{Always: true}
	return []ruleCase{
		{"tier of a read", operation(listing, func(o *op) { o.Policy.Tier = catalog.TierAll }), "tier-raised", "tier-lowered"},
		{"tier all ends the allow list", policy(func(p *rules) { p.Tier = catalog.TierAll }), "confirmation-dropped tier-raised", "tier-lowered"},
		{"tier all and always destructive", policy(func(p *rules) { p.Tier, p.Destructive = catalog.TierAll, always }), "confirmation-added tier-raised", "confirmation-dropped tier-lowered"},
		{"allow", policy(func(p *rules) { p.Allow = append(p.Allow, "bios") }), "allow-added", "allow-removed"},
		{"refuse", policy(func(p *rules) { p.Refuse = nil }), "guard-removed", "guard-added"},
		{"rewritten rule", policy(func(p *rules) { p.Refuse[0] += "=1" }), "guard-added guard-removed", "guard-added guard-removed"},
		{"needs", policy(func(p *rules) { p.Needs = "ops" }), "guard-added", "guard-removed"},
		{"needs if", policy(func(p *rules) { p.NeedsIf = map[string]catalog.Condition{"ops": {Rules: p.Refuse}} }), "guard-added", "guard-removed"},
		{"amounts to", policy(func(p *rules) { p.AmountsTo = map[string]catalog.Condition{wipe: always} }), "guard-added", "guard-removed"},
		{"work of", policy(func(p *rules) { p.WorkOf = map[string]catalog.Condition{"set_vm": always} }), "policy-changed", "policy-changed"},
		{"unredactable", policy(func(p *rules) { p.Unredactable = always }), "guard-added", "guard-removed"},
		{"destructive rule", policy(func(p *rules) { p.Destructive.Rules = nil }), "confirmation-dropped", "confirmation-added"},
		{"affects", policy(func(p *rules) { p.Affects = catalog.Terms{"none"} }), "affects-changed", "affects-changed"},
		{"defaults", policy(func(p *rules) { p.Defaults = map[string]string{"cores": "1"} }), "policy-changed", "policy-changed"},
		{"raise", policy(func(p *rules) { p.Raise = []catalog.Rule{"bios"} }), "policy-changed", "policy-changed"},
		{"summary", policy(func(p *rules) { p.Summary = "Other" }), "wording-changed", "wording-changed"},
	}
}

// current gives the fixture what edition 1 added.
func current(s *surface.Surface) { s.Edition = surface.Edition }

func editionCases() []ruleCase {
	return []ruleCase{
		{"func", writer(func(t *surface.Tool) { t.Handling.Func = "SetVM" }), "handler-changed", "handler-changed"},
		{"view", reader(func(t *surface.Tool) { t.Handling.View = "vms" }), "view-changed", "view-changed"},
		{"filtered by", reader(func(t *surface.Tool) { t.Handling.FilteredBy = []string{"VM.Audit"} }), "guard-added", "guard-removed"},
		{"description", reader(func(t *surface.Tool) { t.Texts.Description = "Other" }), "wording-changed", "wording-changed"},
		{"patch", operation(listing, func(o *op) { o.Patches = []string{"{}"} }), "patch-changed", "patch-changed"},
		{"further check", operation(listing, func(o *op) { o.Further = []string{"VM.Audit on /"} }), "privileges-changed", "privileges-changed"},
		{"role", func(s *surface.Surface) {
			s.Roles = []surface.Role{{Toolsets: "core", PVE: 9, Privileges: []string{"Sys.Console"}}}
		}, "role-widened", "role-narrowed"},
	}
}

// The fixture is of format 1 as released, without conventions.
func conventionCases() []ruleCase {
	stated := func(apply func(*catalog.Conventions)) change {
		return func(s *surface.Surface) { s.Conventions = overrides.DefaultConventions(); apply(s.Conventions) }
	}
	alphabet := func(name string, apply func(*catalog.Alphabet)) change {
		return stated(func(c *catalog.Conventions) { edit(c.PathAlphabets, name, apply) })
	}
	return []ruleCase{
		{"the defaults, written out", stated(func(*catalog.Conventions) {}), "", ""},
		{"punctuation in another order", alphabet("node", func(a *catalog.Alphabet) { a.Punctuation = "._-" }), "", ""},
		{"more punctuation", alphabet("node", func(a *catalog.Alphabet) { a.Punctuation += "@" }), "input-widened", "input-narrowed"},
		{"more for all others", alphabet("*", func(a *catalog.Alphabet) { a.Punctuation += "+" }), "input-widened", "input-narrowed"},
		{"an alphabet of its own", alphabet("name", func(a *catalog.Alphabet) { a.Punctuation = "-_.:" }), "input-narrowed", "input-widened"},
		{"any script", alphabet("node", func(a *catalog.Alphabet) { a.AnyScript = true }), "input-widened", "input-narrowed"},
		{"segments", alphabet("cidr", func(a *catalog.Alphabet) { a.Segments = false }), "input-narrowed", "input-widened"},
		{"may be null", stated(func(c *catalog.Conventions) { c.MayBeNull = append(c.MayBeNull, listing) }), "guard-removed", "guard-added"},
		{"never empty", stated(func(c *catalog.Conventions) { c.NeverEmpty = c.NeverEmpty[1:] }), "guard-removed", "guard-added"},
		{"sort", stated(func(c *catalog.Conventions) { slices.Reverse(c.Sort) }), "result-changed", "result-changed"},
		{"integers", stated(func(c *catalog.Conventions) { c.Integers = nil }), "result-changed", "result-changed"},
	}
}

func rulesOf(class Class) []Rule {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(classOf)), func(rule Rule) bool { return classOf[rule] != class })
}

func fired(report *Report) string {
	var ids []string
	for _, change := range report.Changes {
		ids = append(ids, string(change.Rule))
	}
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

func TestEveryRuleInBothDirections(t *testing.T) {
	if got := fired(Compare(fixture(t), fixture(t))); got != "" {
		t.Errorf("no change fires %s", got)
	}
	var tested []string
	cases := slices.Concat(toolCases(), argumentCases(), operationCases(), policyCases(), conventionCases())
	for i, test := range append(cases, editionCases()...) {
		before, after := fixture(t), fixture(t, test.change)
		if i >= len(cases) {
			current(before)
			current(after)
		}
		if got := fired(Compare(before, after)); got != test.made {
			t.Errorf("%s, made: got %q, want %q", test.name, got, test.made)
		}
		if got := fired(Compare(after, before)); got != test.undone {
			t.Errorf("%s, undone: got %q, want %q", test.name, got, test.undone)
		}
		tested = append(tested, strings.Fields(test.made+" "+test.undone)...)
	}
	var all []string
	for _, class := range Classes() {
		for _, rule := range rulesOf(class) {
			all = append(all, string(rule))
		}
	}
	if untested, unclassed := without(all, tested), without(tested, all); len(untested)+len(unclassed) > 0 {
		t.Errorf("rules without a case: %v; without a class: %v", untested, unclassed)
	}
}

func TestWhatAnEarlierFileLacksIsNamedAndNotCompared(t *testing.T) {
	for _, test := range editionCases() {
		report := Compare(fixture(t), fixture(t, current, test.change))
		if summary := report.summary(); len(report.Changes) > 0 || !strings.HasPrefix(summary, "The surface is the same. Not compared: handlers") {
			t.Errorf("%s fires %q, and the summary is %q", test.name, fired(report), summary)
		}
	}
}

func TestAKeyOfAVariantIsReportedWhenItIsAccepted(t *testing.T) {
	variant := both(param(config, "cores/a", func(*form) {}), param(config, "cores/a.key", func(*form) {}))
	locked := operation(config, func(o *op) { o.UnreviewedParams = []string{"cores.key"} })
	changes := Compare(fixture(t, variant, locked), fixture(t, variant)).Changes
	if len(changes) != 1 || changes[0].Rule != parameterCallable || changes[0].Detail != "cores/a.key can now be sent" {
		t.Errorf("got %+v", changes)
	}
}

func TestAParameterThatBecameSeveralFormsIsComparedWithEach(t *testing.T) {
	split := both(
		param(config, "bios", func(f *form) { f.Enum = nil }),
		param(config, "bios/a", func(f *form) { f.Input = fixture(t).Operations[config].Params["bios"][0].Input }),
		param(config, "bios/b", func(f *form) {
			f.Input = fixture(t).Operations[config].Params["bios"][0].Input
			f.Enum = append(f.Enum, "coreboot")
		}),
	)
	inNine := operation(config, func(o *op) { o.PVE = []int{9} })
	changes := Compare(fixture(t, inNine), fixture(t, inNine, split)).Changes
	if len(changes) != 1 || changes[0].Detail != "bios/b now also takes coreboot" {
		t.Errorf("got %+v", changes)
	}
}

func TestANewMajorVersionIsComparedWithTheOneBefore(t *testing.T) {
	state := func(privileges string, further []string, majors ...int) change {
		return func(s *surface.Surface) {
			s.PVE = nil
			for _, major := range majors {
				s.PVE = append(s.PVE, strconv.Itoa(major)+".0")
				s.Roles = append(s.Roles, surface.Role{Toolsets: "core", PVE: major, Privileges: []string{"VM.Audit"}})
			}
			operation(listing, func(o *op) { o.PVE, o.Privileges, o.Further = majors, privileges, further })(s)
		}
	}
	before := fixture(t, current, state("On 8: A. On 9: B.", []string{"on 9: C"}, 8, 9))
	after := fixture(t, current, state("On 8: A. On 9: B. On 10: B.", []string{"on 9 and 10: C"}, 8, 9, 10))
	if got := fired(Compare(before, after)); got != "version-added" {
		t.Errorf("the same rights fire %q", got)
	}
	after.Roles[2].Privileges = []string{"Sys.Console", "VM.Audit"}
	if got := fired(Compare(before, after)); got != "role-widened version-added" {
		t.Errorf("a further privilege fires %q", got)
	}
}

func TestAFormatThatBecameAPatternIsOneChange(t *testing.T) {
	named := param(listing, "state", func(f *form) { f.Format = "id" })
	for format, want := range map[string]string{
		"":   "input-widened: the format of state, id, became the pattern [a-z]+, of length 2 to 8",
		"id": "input-narrowed: the format of state, id, gained the pattern [a-z]+, of length 2 to 8",
	} {
		changes := Compare(fixture(t, named), fixture(t, param(listing, "state", func(f *form) {
			f.Format, f.Pattern, f.MinLength, f.MaxLength = format, "[a-z]+", new(2), new(8)
		}))).Changes
		if len(changes) != 1 || string(changes[0].Rule)+": "+changes[0].Detail != want {
			t.Errorf("got %+v, want %s", changes, want)
		}
	}
}

func TestTheManualListsEachRuleUnderItsClass(t *testing.T) {
	page, err := os.ReadFile("../../docs/updating.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, class := range Classes() {
		_, section, _ := strings.Cut(string(page), "\n### "+string(class)+"\n")
		section, _, _ = strings.Cut(section, "\n#")
		for _, rule := range rulesOf(class) {
			if !strings.Contains(section, "`"+string(rule)+"`") || rule.Class() != class {
				t.Errorf("docs/updating.md lacks %s under %s, or its class is %s", rule, class, rule.Class())
			}
		}
	}
}
