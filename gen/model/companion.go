package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// The ways in which a further product's entry extends the tool of its name.
const (
	ExtendsAnswers = "answers"
	ExtendsJoins   = "joins"
)

// IsCompanion says that the product is not Proxmox VE.
func (m *Model) IsCompanion() bool { return m.Product != "" && m.Product != apispec.PVE }

// All lists the model and its companions.
func (m *Model) All() []*Model { return append([]*Model{m}, m.Companions...) }

// Path is overrides.PathIn for the model's product.
func (m *Model) Path(file string) string { return overrides.PathIn(m.Product, file) }

// Qualify tells a name from the same one of another product, as in "pbs:GET /version". Those of Proxmox VE stay as they are.
func Qualify(product apispec.Product, name string) string {
	if product == "" || product == apispec.PVE {
		return name
	}
	return string(product) + ":" + name
}

// Unqualify undoes Qualify.
func Unqualify(qualified string) (product apispec.Product, name string) {
	if first, rest, _ := strings.Cut(qualified, ":"); slices.Contains(apispec.Products, apispec.Product(first)) {
		return apispec.Product(first), rest
	}
	return apispec.PVE, qualified
}

// Owner returns the model that a qualified name belongs to, and the name within it.
func (m *Model) Owner(qualified string) (*Model, string) {
	product, name := Unqualify(qualified)
	if i := slices.IndexFunc(m.All(), func(one *Model) bool { return one.Product == product }); i >= 0 {
		return m.All()[i], name
	}
	return m, qualified
}

// FindQualified is Find across the products. What it suggests is qualified too, since a bare name would mean Proxmox VE's operation.
func (m *Model) FindQualified(qualified string) (*catalog.Operation, error) {
	if owner, id := m.Owner(qualified); owner.Operation(id) != nil {
		return owner.Operation(id), nil
	}
	var ids []string
	for _, product := range m.All() {
		if product.Operation(qualified) != nil {
			return nil, fmt.Errorf("only %s has the operation %q; write %q", product.Product.Name(), qualified, Qualify(product.Product, qualified))
		}
		for _, op := range product.Operations {
			ids = append(ids, Qualify(product.Product, op.ID))
		}
	}
	return nil, noOperation(qualified, ids)
}

// join adds a further product. Its tools and toolsets are listed among the others, so their names must be free.
func (r *resolver) join(companion *resolver) {
	r.Companions, r.problems = append(r.Companions, companion.Model), append(r.problems, companion.problems...)
	for _, toolset := range companion.Toolsets {
		r.claim("toolset name", toolset.Name, toolset.Source.At())
	}
	for _, entry := range companion.source.Tools {
		if entry.Extends == "" {
			for _, name := range append([]string{entry.Name}, entry.Aliases...) {
				r.claim("tool name", name, entry.Source.At("name"))
			}
		} else if part := companion.tool(entry.Name); part != nil {
			r.checkPart(part, entry.Source)
		}
	}
}

func (m *Model) tool(name string) *Tool {
	if i := slices.IndexFunc(m.Tools, func(t *Tool) bool { return t.Name == name }); i >= 0 {
		return m.Tools[i]
	}
	return nil
}

// checkPart holds a part to the tool that it extends, whose listing is all that a caller and the owner's settings see.
func (r *resolver) checkPart(part *Tool, source overrides.Source) {
	whole := r.tool(part.Name)
	switch {
	case whole == nil && slices.ContainsFunc(r.source.Tools, func(entry overrides.Tool) bool { return entry.Name == part.Name }):
		return // That entry has problems of its own, which have been reported.
	case whole == nil:
		r.problems.Add(source.At("extends"), "%s: Proxmox VE has no tool of this name to extend; correct the name, or remove extends", part.Name)
		return
	case part.Tier > whole.Tier, whole.Hints.ReadOnly && !part.Hints.ReadOnly:
		r.problems.Add(source.At("extends"), "%s: the part can do more than the tool that it extends, which has tier %s; make it a tool of its own", part.Name, whole.Tier)
	case part.Extends == ExtendsJoins && (!whole.Workflow() || part.Tier > catalog.TierRead):
		r.problems.Add(source.At("extends"), "%s: only reads can join in, and only a func's work; make it a tool of its own", part.Name)
	}
	for _, arg := range part.Arguments {
		if listed := whole.Argument(arg.Name); listed == nil || listed.Type != arg.Type || arg.Required && !listed.Required && arg.Name != tool.ArgUPID {
			r.problems.Add(source.At("params", arg.Name), "%s: the tool that it extends does not list the argument %s in this form; make them alike", part.Name, arg.Name)
		}
	}
}

// checkProduct refuses what only one kind of product can say. Guests, firewalls and storages are Proxmox VE's.
func (t *toolResolver) checkProduct() {
	entry := t.entry
	switch {
	case entry.Extends != "" && !t.IsCompanion():
		t.fail("extends", "only a further product's entry extends a tool; remove the key")
	case entry.Extends != "" && !oneOf(t, "extends", entry.Extends, []string{ExtendsAnswers, ExtendsJoins}):
	case entry.Extends == ExtendsJoins && (entry.Func != "" || entry.Operation != "" || entry.Params != nil):
		t.fail("extends", "a part that joins has no handler or arguments of its own; keep its operations alone")
	case entry.Extends != "" && len(entry.Aliases) > 0:
		t.fail("aliases", "a part has only the names of the tool that it extends; remove the key")
	case t.IsCompanion() && entry.Target != "" && Target(entry.Target) != TargetNone:
		t.fail("target", "%s has no target to find; remove the key", t.Product.Name())
	case t.IsCompanion() && entry.AllClusters:
		t.fail("all_clusters", "%s has no clusters; remove the key, and call Call.On for all of its servers", t.Product.Name())
	}
}

// checkCompanionPolicy refuses the words of a policy that Proxmox VE's fences and preflights give a meaning to.
func (r *resolver) checkCompanionPolicy(op *catalog.Operation, source overrides.Source) {
	if slices.ContainsFunc(op.Policy.Effects(), func(effect catalog.Effect) bool { return effect.Reach != catalog.ReachNone }) {
		r.problems.Add(source.At("affects"), "%s: no request to %s is about a guest; write affects: none", op.ID, r.Product.Name())
	}
	if len(op.Policy.Preflight) > 0 {
		r.problems.Add(source.At("preflight"), "%s: %s has no preflights; remove the key", op.ID, r.Product.Name())
	}
}
