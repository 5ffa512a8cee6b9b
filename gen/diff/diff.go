// Package diff tells what a change of the surface means for a model and for its callers.
package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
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
	// Updates says of each further product whose vendored releases differ, from which to which.
	Updates []string `json:"updates,omitempty"`
	// Changes are sorted by class, the gravest first, then by subject.
	Changes   []Change   `json:"changes"`
	ToolLists []ToolList `json:"tool_lists"`
	// Code lists the changed files whose effect no surface shows.
	Code []Code `json:"code,omitempty"`
	// Uncompared names what the report could not look at.
	Uncompared []string `json:"uncompared,omitempty"`
	// Unaccepted are the changes that came after their class was accepted.
	Unaccepted []Change `json:"unaccepted,omitempty"`

	// Locate, if set, returns the file and line of a key of an operation's policy, or nothing.
	Locate func(operation, key string) string `json:"-"`
}

// Change is one difference.
type Change struct {
	Class Class `json:"class"`
	Rule  Rule  `json:"rule"`
	// Subject is a tool, an operation, a toolset, a role, "secrets", "conventions" or "apispec". That of a further product is qualified, as in "pbs:secrets".
	Subject string `json:"subject"`
	Detail  string `json:"detail"`

	Layout Layout `json:"-"`
}

// same leaves aside what a new thing holds. A later change of that has a rule of its own.
func (c Change) same(other Change) bool {
	return c.Rule == other.Rule && c.Subject == other.Subject &&
		strings.TrimSuffix(c.Detail, c.Layout.content) == strings.TrimSuffix(other.Detail, other.Layout.content)
}

// namedSecrets leaves out the places of free text. That is redacted everywhere, so listing one or not changes nothing.
func namedSecrets(s *surface.Surface) []string {
	return slices.DeleteFunc(slices.Clone(s.Secrets), func(entry string) bool { return strings.HasSuffix(entry, ":"+catalog.PartText) })
}

// Compare classifies every difference between two surfaces.
func Compare(before, after *surface.Surface) *Report {
	report := &Report{OldPVE: before.PVE, NewPVE: after.PVE, Changes: compareProduct(apispec.PVE, before, after), ToolLists: toolLists(before, after)}
	for _, product := range apispec.Products {
		was, is := before.Companions[product], after.Companions[product]
		if was == nil && is == nil {
			continue
		}
		if was, is = cmp.Or(was, emptied(is)), cmp.Or(is, emptied(was)); !slices.Equal(was.PVE, is.PVE) {
			report.Updates = append(report.Updates, describeUpdate(product, was.PVE, is.PVE))
		}
		report.Changes = append(report.Changes, compareProduct(product, was, is)...)
	}
	report.Changes = inOrder(report.Changes)
	if before.Edition != after.Edition {
		report.Uncompared = []string{"handlers, the texts of tools, patches and roles, which one of the surface files is too old to record"}
	}
	return report
}

// emptied stands in for the side that lacks a product, so that all which the other holds is told as new or gone.
func emptied(other *surface.Surface) *surface.Surface {
	if other == nil {
		return nil
	}
	return &surface.Surface{Edition: other.Edition, PVE: other.PVE, Conventions: other.Conventions}
}

func describeUpdate(product apispec.Product, from, to []string) string {
	return "From " + product.Name() + " " + strings.Join(from, " and ") + " to " + strings.Join(to, " and ") + "."
}

func compareProduct(product apispec.Product, before, after *surface.Surface) []Change {
	c := &comparison{product: product, before: before, after: after}
	c.toolsets()
	c.tools()
	for _, id := range keysOf(before.Operations, after.Operations) {
		c.about(id, sectionReview).operation(find(before.Operations, id), find(after.Operations, id))
	}
	c.about(subjectSecrets, sectionReview).members(namedSecrets(before), namedSecrets(after), secretRedacted, secretUnredacted, "redacting")
	unstated := overrides.DefaultConventions()
	c.about(subjectConventions, sectionReview).conventions(cmp.Or(before.Conventions, unstated), cmp.Or(after.Conventions, unstated))
	c.roles()

	// A major version that comes or goes is told once, not for each tool and operation.
	overall := &comparison{product: product}
	overall.about("apispec", sectionUpstream).versions(before.Majors(), after.Majors())
	changes := slices.DeleteFunc(c.changes, func(change Change) bool {
		change.Subject = c.qualified("apispec")
		return slices.ContainsFunc(overall.changes, change.same)
	})
	return append(changes, overall.changes...)
}

// inOrder also drops repeats: each major version is compared by itself, so one change may have been found twice.
func inOrder(changes []Change) []Change {
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(a.Class.compare(b.Class), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Detail, b.Detail))
	})
	return slices.CompactFunc(changes, Change.same)
}

// First is the report on a surface that has none before it.
func First(note string, after *surface.Surface) *Report {
	return &Report{Note: note, NewPVE: after.PVE, ToolLists: toolLists(&surface.Surface{}, after)}
}

// Of returns the changes of one class.
func (r *Report) Of(class Class) []Change {
	return slices.DeleteFunc(slices.Clone(r.Changes), func(change Change) bool { return change.Class != class })
}

func (c *comparison) toolsets() {
	before, after := c.before.Toolsets, c.after.Toolsets
	for _, name := range keysOf(before, after) {
		r := c.about("toolset "+name, sectionTools)
		switch {
		case find(before, name) == nil:
			r.add(toolsetAdded, "new")
			r.wording("", after[name].Description, "the description")
		case find(after, name) == nil:
			r.add(toolsetRemoved, "removed")
		case c.detailed():
			r.wording(before[name].Description, after[name].Description, "the description")
		}
		switch was, is := before[name].Default, after[name].Default; {
		case is && !was:
			r.add(defaultToolsetAdded, "now on by default")
		case was && !is:
			r.add(defaultToolsetGone, "no longer on by default")
		}
	}
}

// roles compares those of a new major version with the newest before it, and leaves out those of one that has gone.
func (c *comparison) roles() {
	if !c.detailed() {
		return
	}
	named := func(s *surface.Surface, major, as int) map[string][]string {
		roles := map[string][]string{}
		for _, role := range s.Roles {
			if role.PVE == major {
				role.PVE = as
				roles[role.Name()] = role.Privileges
			}
		}
		return roles
	}
	for _, major := range c.after.Majors() {
		before, after := named(c.before, former(c.before.Majors(), major), major), named(c.after, major, major)
		for _, name := range keysOf(before, after) {
			c.about(rolePrefix+name, sectionReview).members(before[name], after[name], roleWidened, roleNarrowed, "the privilege")
		}
	}
}

// former is the version with which one is compared: itself or, if it is new, the newest that there was.
func former(known []int, major int) int {
	if len(known) > 0 && !slices.Contains(known, major) {
		return slices.Max(known)
	}
	return major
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
