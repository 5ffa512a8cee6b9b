package tool

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// WhyOff says why Offers is false, as the end of a sentence about the tool. It names all that must change, so that one restart is enough.
func (r *Registry) WhyOff(definition *Definition, tier catalog.Tier) string {
	return r.WhyNot(definition, catalog.Verdict{}, tier)
}

// WhyNot is WhyOff for a request that the tool would send, which may need a higher tier or further toolsets. It is empty where nothing is missing.
func (r *Registry) WhyNot(definition *Definition, request catalog.Verdict, tier catalog.Tier) string {
	var clauses []string
	if lack := r.lack(definition.Product); lack != "" {
		clauses = append(clauses, lack)
	}
	if r.Denies(definition.Name) {
		clauses = append(clauses, "is denied by PROXMOX_TOOLS_DENY")
	}
	missing := slices.DeleteFunc(slices.Clone(request.Needs), func(name string) bool { return r.willBeOn(name) || slices.Contains(definition.Toolsets, name) })
	switch {
	case r.chosen(definition):
	case len(r.allow) > 0:
		clauses = append(clauses, "is not in PROXMOX_TOOLS_ALLOW")
	case !r.willBeOn(definition.Toolsets[0]):
		missing = slices.Insert(missing, 0, definition.Toolsets[0])
	}
	if len(missing) > 0 {
		clauses = append(clauses, r.WhyNotOn(missing...))
	}
	if needed := max(definition.Tier, request.Tier); needed > tier {
		clauses = append(clauses, gate.NeedsTier(needed, "", tier))
	}
	return strings.Join(clauses, ", and ")
}

// WhyNotOn words the need of toolsets that are off. Its new value keeps the owner's choice, which naming them alone would drop.
func (r *Registry) WhyNotOn(toolsets ...string) string {
	which := "the toolset " + toolsets[0] + ", which is"
	if len(toolsets) > 1 {
		which = "the toolsets " + strings.Join(toolsets, " and ") + ", which are"
	}
	return "needs " + which + " off (set PROXMOX_TOOLSETS=" + strings.Join(slices.Concat(r.chosenToolsets, toolsets), ",") + ")"
}

// willBeOn counts a toolset that only waits for its product's server.
func (r *Registry) willBeOn(name string) bool {
	return slices.ContainsFunc(r.toolsets, func(toolset Toolset) bool { return toolset.Name == name && toolset.isAmong(r.chosenToolsets) })
}

// WhyNotChosen is WhyOff for a tool by its name and at any tier. It is empty for one that is on.
func (r *Registry) WhyNotChosen(name string) string {
	if definition := r.Find(name); definition != nil {
		return r.WhyOff(definition, catalog.TierAll)
	}
	return "is no tool of this server"
}

// Denies says that the owner has denied a tool.
func (r *Registry) Denies(name string) bool { return slices.Contains(r.deny, name) }

// Nearer orders tools by how little it takes to have them: those that are on, then those that only need a higher tier,
// and last those that the owner has denied. Otherwise the earlier toolset comes first.
func (r *Registry) Nearer(a, b *Definition, tier catalog.Tier) int {
	distance := func(d *Definition) []int {
		steps := slices.Index([]bool{r.Offers(d, tier), r.Offers(d, catalog.TierAll), !r.Denies(d.Name), true}, true)
		return []int{steps, slices.IndexFunc(r.toolsets, func(toolset Toolset) bool { return toolset.Name == d.Toolsets[0] })}
	}
	return slices.Compare(distance(a), distance(b))
}

// MadeFor lists the tools, on or off, whose purpose is one of a product's operations, the nearest first.
func (r *Registry) MadeFor(product, operation string, tier catalog.Tier) []*Definition {
	var made []*Definition
	for _, definition := range r.tools {
		if definition.Product == product && slices.Contains(definition.MadeFor, operation) {
			made = append(made, definition)
		}
	}
	slices.SortStableFunc(made, func(a, b *Definition) int { return r.Nearer(a, b, tier) })
	return made
}

// WithNeeds names a tool, with all that it takes to send such a request through it.
func (r *Registry) WithNeeds(definition *Definition, request catalog.Verdict, tier catalog.Tier) string {
	if why := r.WhyNot(definition, request, tier); why != "" {
		return definition.Name + ", which " + why
	}
	return definition.Name
}

// Jobs lists a product's tools, on or off, that are made for no one operation.
func (r *Registry) Jobs(product string) []*Definition {
	return slices.DeleteFunc(slices.Clone(r.tools), func(d *Definition) bool { return d.Product != product || d.Generic || len(d.MadeFor) > 0 })
}

var toolName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[a-z]+(_[a-z0-9]+)+\b`) })

// whyNamedAreOff says what it takes to have the tools that a refusal points to, so that no advice leads into a second refusal.
// It leaves out those that the text explains itself, those that the owner has denied on purpose, and the generic ones, whose needs depend on the request.
func (r *Registry) whyNamedAreOff(text string, refused *Definition, tier catalog.Tier) (clauses []string) {
	const most = 3
	for _, name := range toolName().FindAllString(text, -1) {
		definition := r.Find(name)
		if definition == nil || definition.Name == refused.Name || definition.Generic || r.Offers(definition, tier) || r.Denies(definition.Name) {
			continue
		}
		explained := strings.Contains(text, cmp.Or(r.WhyNotChosen(name), r.WhyOff(definition, tier)))
		if clause := name + " " + r.WhyOff(definition, tier); !explained && !slices.Contains(clauses, clause) && len(clauses) < most {
			clauses = append(clauses, clause)
		}
	}
	return clauses
}
