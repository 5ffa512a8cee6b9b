package tool

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// Choice is the owner's choice of tools.
type Choice struct {
	// Toolsets may hold "default" and "everything"; empty means the default ones.
	Toolsets []string
	// Allow, when set, is the whole list.
	Allow []string
	Deny  []string
}

// Registry holds every tool, and knows which the owner has turned on.
type Registry struct {
	tools    []*Definition
	toolsets []Toolset
	// chosenToolsets is the owner's list of toolsets, and on what it stands for.
	chosenToolsets []string
	on             []string
	allow          []string
	deny           []string

	companions []Companion
}

// NewRegistry applies a choice. The error names the setting that holds an unknown name.
func NewRegistry(tools []Definition, toolsets []Toolset, choice Choice, companions ...Companion) (*Registry, error) {
	r := &Registry{toolsets: slices.Clip(toolsets), companions: companions}
	r.add(tools)
	for _, companion := range companions {
		r.toolsets = append(r.toolsets, companion.Toolsets...)
		r.add(companion.Tools)
	}
	if r.chosenToolsets = slices.Clip(choice.Toolsets); len(r.chosenToolsets) == 0 {
		r.chosenToolsets = []string{"default"}
	}
	var err error
	if r.on, err = r.expandToolsets(r.chosenToolsets); err != nil {
		return nil, err
	}
	if r.allow, err = r.currentNames("PROXMOX_TOOLS_ALLOW", choice.Allow); err != nil {
		return nil, err
	}
	if r.deny, err = r.currentNames("PROXMOX_TOOLS_DENY", choice.Deny); err != nil {
		return nil, err
	}
	return r, nil
}

// add copies no definition, since they are large and this is part of every start.
func (r *Registry) add(tools []Definition) {
	r.tools = slices.Grow(r.tools, len(tools))
	for i := range tools {
		if tools[i].Extends == 0 {
			r.tools = append(r.tools, &tools[i])
		}
	}
}

func (r *Registry) expandToolsets(chosen []string) ([]string, error) {
	valid := []string{"default", "everything"}
	var on []string
	for _, toolset := range r.toolsets {
		valid = append(valid, toolset.Name)
		if !r.lacksServer(toolset) && toolset.isAmong(chosen) {
			on = append(on, toolset.Name)
		}
	}
	for _, name := range chosen {
		if !slices.Contains(valid, name) {
			return nil, fmt.Errorf("PROXMOX_TOOLSETS: %q is not a toolset; use a comma list of %s", name, strings.Join(valid, ", "))
		}
	}
	return on, nil
}

func (t Toolset) isAmong(chosen []string) bool {
	return slices.Contains(chosen, t.Name) || slices.Contains(chosen, "everything") || t.Default && slices.Contains(chosen, "default")
}

func (r *Registry) currentNames(setting string, names []string) ([]string, error) {
	var current []string
	for _, name := range names {
		definition := r.Find(name)
		if definition == nil {
			return nil, fmt.Errorf("%s: %q is not a tool; the nearest name is %s", setting, name, r.Nearest(name))
		}
		current = append(current, definition.Name)
	}
	slices.Sort(current)
	return slices.Compact(current), nil
}

// Nearest returns the tool whose name is most like this one.
func (r *Registry) Nearest(name string) string {
	return slices.MinFunc(r.tools, func(a, b *Definition) int {
		return levenshtein.ComputeDistance(name, a.Name) - levenshtein.ComputeDistance(name, b.Name)
	}).Name
}

// Misspelt returns the tool of which the name is a slip, or nothing. A tool whose name is merely the nearest may do anything.
func (r *Registry) Misspelt(name string) string {
	const slip = 2
	if nearest := r.Nearest(name); levenshtein.ComputeDistance(name, nearest) <= slip {
		return nearest
	}
	return ""
}

// Find returns the tool with this name or alias, on or off, or nil.
func (r *Registry) Find(name string) *Definition {
	for _, definition := range r.tools {
		if definition.Name == name || slices.Contains(definition.Aliases, name) {
			return definition
		}
	}
	return nil
}

// Enabled lists, by name, the tools that are on and within the tier.
func (r *Registry) Enabled(tier catalog.Tier) []*Definition {
	var enabled []*Definition
	for _, definition := range r.tools {
		if r.Offers(definition, tier) {
			enabled = append(enabled, definition)
		}
	}
	slices.SortFunc(enabled, func(a, b *Definition) int { return strings.Compare(a.Name, b.Name) })
	return enabled
}

// EnabledFor is Enabled for the tools of one product.
func (r *Registry) EnabledFor(product string, tier catalog.Tier) []*Definition {
	return slices.DeleteFunc(r.Enabled(tier), func(definition *Definition) bool { return definition.Product != product })
}

// Offers says whether a tool is on and within the tier. A nil tool is not.
func (r *Registry) Offers(definition *Definition, tier catalog.Tier) bool {
	return definition != nil && definition.Tier <= tier && r.chosen(definition) && !r.Denies(definition.Name) && r.lack(definition.Product) == ""
}

func (r *Registry) chosen(definition *Definition) bool {
	if len(r.allow) > 0 {
		return slices.Contains(r.allow, definition.Name)
	}
	return slices.ContainsFunc(definition.Toolsets, func(name string) bool { return slices.Contains(r.on, name) })
}

// InToolsets counts the tools of the toolsets that are on, at any tier and whatever the allow-list says.
func (r *Registry) InToolsets() int {
	return len((&Registry{tools: r.tools, on: r.on, companions: r.companions}).Enabled(catalog.TierAll))
}

// ToolsetsOn names the toolsets that are on.
func (r *Registry) ToolsetsOn() []string { return r.on }

func (r *Registry) lacksServer(toolset Toolset) bool {
	return slices.ContainsFunc(r.companions, func(c Companion) bool { return len(c.Servers) == 0 && slices.Contains(c.Toolsets, toolset) })
}

// ToolsetsOff lists the toolsets that are off, and that naming them would turn on.
func (r *Registry) ToolsetsOff() []Toolset {
	return slices.DeleteFunc(slices.Clone(r.toolsets), func(toolset Toolset) bool { return slices.Contains(r.on, toolset.Name) || r.lacksServer(toolset) })
}

// Allowed is the allow-list, sorted, or nil.
func (r *Registry) Allowed() []string { return r.allow }

// DeniedOperations maps to a denied tool each write that it stands for, each that only denied tools declare,
// and its own name, by which a policy's work_of knows it. It is for one product, whose catalog operations is.
func (r *Registry) DeniedOperations(product string, operations *catalog.Catalog) map[string]string {
	denied := map[string]string{}
	for _, name := range r.deny {
		denied[name] = name
		definition := r.Find(name)
		if definition.Product != product {
			continue
		}
		for _, operation := range definition.StandsFor {
			denied[operation] = name
		}
		for _, operation := range definition.Operations {
			if denied[operation] == "" && operations.Find(operation).Writes() && !r.declaredByOthers(product, operation) {
				denied[operation] = name
			}
		}
	}
	return denied
}

// declaredByOthers says whether a tool that is not denied declares the operation.
func (r *Registry) declaredByOthers(product, operation string) bool {
	return slices.ContainsFunc(r.tools, func(other *Definition) bool {
		return other.Product == product && !r.Denies(other.Name) && slices.Contains(other.Operations, operation)
	})
}
