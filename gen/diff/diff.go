// Package diff tells what a change of the surface means for a model and for its callers.
package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// Report is the comparison of two surfaces.
type Report struct {
	// Note says why nothing was compared, where that is so.
	Note   string   `json:"note,omitempty"`
	OldPVE []string `json:"old_pve"`
	NewPVE []string `json:"new_pve"`
	// Changes are sorted by class, the gravest first, then by subject.
	Changes   []Change   `json:"changes"`
	ToolLists []ToolList `json:"tool_lists"`
}

// Change is one difference.
type Change struct {
	Class Class `json:"class"`
	Rule  Rule  `json:"rule"`
	// Subject is a tool, an operation, a toolset, "secrets", "conventions" or "apispec".
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
}

// namedSecrets leaves out the places of free text. That is redacted everywhere, so listing one or not changes nothing.
func namedSecrets(s *surface.Surface) []string {
	return slices.DeleteFunc(slices.Clone(s.Secrets), func(entry string) bool { return strings.HasSuffix(entry, ":"+catalog.PartText) })
}

// Compare classifies every difference between two surfaces.
func Compare(before, after *surface.Surface) *Report {
	var changes []Change
	about := func(subject string) recorder { return recorder{changes: &changes, subject: subject} }
	compareToolsets(about, before.Toolsets, after.Toolsets)
	compareTools(about, before, after)
	for _, id := range keysOf(before.Operations, after.Operations) {
		about(id).operation(find(before.Operations, id), find(after.Operations, id))
	}
	about("secrets").members(namedSecrets(before), namedSecrets(after), secretRedacted, secretUnredacted, "redacting")
	unstated := overrides.DefaultConventions()
	about("conventions").conventions(cmp.Or(before.Conventions, unstated), cmp.Or(after.Conventions, unstated))

	// A major version that comes or goes is told once, not for each tool and operation.
	var overall []Change
	recorder{changes: &overall, subject: "apispec"}.versions(before.Majors(), after.Majors())
	changes = slices.DeleteFunc(changes, func(change Change) bool {
		change.Subject = "apispec"
		return slices.Contains(overall, change)
	})
	changes = append(changes, overall...)

	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(
			cmp.Compare(slices.Index(Classes(), a.Class), slices.Index(Classes(), b.Class)),
			cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Detail, b.Detail),
		)
	})
	// Each major version is compared by itself, so one change may have been found twice.
	return &Report{OldPVE: before.PVE, NewPVE: after.PVE, Changes: slices.Compact(changes), ToolLists: toolLists(before, after)}
}

// First is the report on a surface that has none before it.
func First(note string, after *surface.Surface) *Report {
	return &Report{Note: note, NewPVE: after.PVE, ToolLists: toolLists(&surface.Surface{}, after)}
}

// Of returns the changes of one class.
func (r *Report) Of(class Class) []Change {
	return slices.DeleteFunc(slices.Clone(r.Changes), func(change Change) bool { return change.Class != class })
}

func compareToolsets(about func(string) recorder, before, after map[string]surface.Toolset) {
	for _, name := range keysOf(before, after) {
		r := about("toolset " + name)
		switch {
		case find(before, name) == nil:
			r.add(toolsetAdded, "new")
		case find(after, name) == nil:
			r.add(toolsetRemoved, "removed")
		}
		switch was, is := before[name].Default, after[name].Default; {
		case is && !was:
			r.add(defaultToolsetAdded, "now on by default")
		case was && !is:
			r.add(defaultToolsetGone, "no longer on by default")
		}
	}
}

// recorder files the changes of one subject.
type recorder struct {
	changes *[]Change
	subject string
}

func (r recorder) add(rule Rule, format string, args ...any) {
	*r.changes = append(*r.changes, Change{Class: rule.Class(), Rule: rule, Subject: r.subject, Detail: fmt.Sprintf(format, args...)})
}

// members files what a set gained and lost.
func (r recorder) members(before, after []string, gained, lost Rule, what string) {
	for _, member := range without(after, before) {
		r.add(gained, "gains %s %s", what, member)
	}
	for _, member := range without(before, after) {
		r.add(lost, "loses %s %s", what, member)
	}
}

// text files a value that differs.
func (r recorder) text(before, after string, rule Rule, what string) {
	if before != after {
		r.add(rule, "%s goes from %s to %s", what, cmp.Or(before, "none"), cmp.Or(after, "none"))
	}
}

func (r recorder) tier(before, after catalog.Tier) {
	r.text(before.String(), after.String(), pick(after < before, tierLowered, tierRaised), "the tier")
}

func (r recorder) versions(before, after []int) {
	r.members(list.Texts(before), list.Texts(after), versionAdded, versionRemoved, "Proxmox VE")
}

func pick(condition bool, then, otherwise Rule) Rule {
	if condition {
		return then
	}
	return otherwise
}

func without(all, others []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(member string) bool { return slices.Contains(others, member) })
}

func find[V any](m map[string]V, key string) *V {
	if value, ok := m[key]; ok {
		return &value
	}
	return nil
}

// keysOf lists, sorted, the keys that any of the maps has.
func keysOf[V any](all ...map[string]V) []string {
	var keys []string
	for _, m := range all {
		keys = slices.AppendSeq(keys, maps.Keys(m))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func writes(operation string) bool { return !strings.HasPrefix(operation, "GET ") }
