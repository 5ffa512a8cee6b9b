// Package model resolves the vendored API and the overrides into one checked value.
// Everything that the generator emits comes from it, so code, schemas and docs cannot disagree.
package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// Model is one product's surface. That of Proxmox VE holds the others.
type Model struct {
	Product    apispec.Product
	Companions []*Model
	// Majors and Releases name the vendored versions in rising order, as 9 and "9.2".
	Majors   []int
	Releases []string
	Toolsets []overrides.Toolset
	// Tools are in the order of their toolsets, then of their entries.
	Tools []*Tool
	// Operations holds every operation of every vendored version, sorted by ID.
	Operations []*catalog.Operation
	// Requests are the typed operations that tools name, sorted by Go name.
	Requests    []*Request
	Secrets     *catalog.Secrets
	Conventions *catalog.Conventions
	// Patches are those that the operations' schemas have had.
	Patches []overrides.Patch
	// Lock is what the lock file must hold.
	Lock overrides.Lock

	policySources map[string]overrides.Source
}

// Operation returns the operation with this ID, or nil.
func (m *Model) Operation(id string) *catalog.Operation {
	i, found := slices.BinarySearchFunc(m.Operations, id, func(op *catalog.Operation, id string) int { return cmp.Compare(op.ID, id) })
	if !found {
		return nil
	}
	return m.Operations[i]
}

// PolicyLine returns the file and line of a key of an operation's policy, or of the entry if it lacks the key.
// It returns nothing for an operation without a policy. The ID may be qualified.
func (m *Model) PolicyLine(id, key string) string {
	m, id = m.Owner(id)
	if source, ok := m.policySources[id]; ok {
		return source.At(key).String()
	}
	return ""
}

// Find is Operation for an ID that someone typed: its error names the nearest one.
func (m *Model) Find(id string) (*catalog.Operation, error) {
	if op := m.Operation(id); op != nil {
		return op, nil
	}
	ids := list.Each(m.Operations, func(op *catalog.Operation) string { return op.ID })
	return nil, noOperation(id, ids)
}

func noOperation(id string, ids []string) error {
	return fmt.Errorf("no vendored version has the operation %q; %s", id, overrides.Suggest(id, ids))
}

// Resolve joins specs, each product's in rising order, to the overrides. A further product without specs is left out.
// With problems, the model is not fit to emit.
func Resolve(specs []*apispec.Spec, source *overrides.Overrides) (*Model, overrides.Problems) {
	r := resolve(specsOf(apispec.PVE, specs), source)
	for _, further := range source.Companions {
		if own := specsOf(further.Product, specs); len(own) > 0 {
			r.join(resolve(own, further))
		}
	}
	return r.Model, r.problems
}

func specsOf(product apispec.Product, specs []*apispec.Spec) []*apispec.Spec {
	return slices.DeleteFunc(slices.Clone(specs), func(spec *apispec.Spec) bool { return spec.Product() != product })
}

func resolve(specs []*apispec.Spec, source *overrides.Overrides) *resolver {
	r := &resolver{
		Model:    &Model{Product: cmp.Or(source.Product, apispec.PVE), Toolsets: source.Settings.Toolsets, Patches: source.Patches, Secrets: &source.Secrets, Conventions: &source.Settings.Conventions},
		source:   source,
		requests: map[string]*Request{},
		claimed:  map[string]overrides.Position{},
	}
	r.Majors, r.Releases = list.Each(specs, (*apispec.Spec).Major), list.Each(specs, (*apispec.Spec).Release)
	r.policySources = map[string]overrides.Source{}
	r.checkSettings()
	r.checkConventions()
	r.resolveOperations(specs)
	for _, entry := range source.Tools {
		r.resolveTool(entry)
	}
	r.checkWorkOf()
	r.checkReserved()
	r.checkSwitches()
	order := r.toolsetNames()
	slices.SortStableFunc(r.Tools, func(a, b *Tool) int {
		return cmp.Compare(slices.Index(order, a.Toolsets[0]), slices.Index(order, b.Toolsets[0]))
	})
	r.Requests = list.Each(sortedKeys(r.requests), func(name string) *Request { return r.requests[name] })
	return r
}

type resolver struct {
	*Model
	source   *overrides.Overrides
	problems overrides.Problems
	// requests are keyed by Go name.
	requests map[string]*Request
	claimed  map[string]overrides.Position
}

// claim takes a name that must be unique among its kind.
func (r *resolver) claim(kind, name string, at overrides.Position) bool {
	earlier, taken := r.claimed[kind+" "+name]
	if taken {
		r.problems.Add(at, "the %s %s is already used at %s; choose another", kind, name, earlier)
	} else {
		r.claimed[kind+" "+name] = at
	}
	return !taken
}

func (r *resolver) checkSettings() {
	settings := r.source.Settings
	for _, toolset := range settings.Toolsets {
		at := toolset.Source.At()
		r.claim("toolset name", toolset.Name, at)
		if !validName(toolset.Name) || toolset.Name == "default" || toolset.Name == "everything" {
			r.problems.Add(at, "%q cannot name a toolset; use %s, other than default and everything", toolset.Name, nameRule)
		}
		if toolset.Description == "" {
			r.problems.Add(at, "the toolset %s has no description; write one", toolset.Name)
		}
	}
	for _, key := range runtimeKeys {
		if settings.Runtime[key] == "" {
			r.problems.Add(settings.Source.At("runtime_arguments"), "runtime_arguments lacks %s; describe it", key)
		}
	}
	for key := range settings.Runtime {
		r.checkName(settings.Source.At("runtime_arguments", key), key, runtimeKeys, "the runtime has no argument %s", key)
	}
}

// checkName says whether a name is valid. If not, it reports the problem with the nearest names as its remedy.
func (r *resolver) checkName(at overrides.Position, name string, valid []string, format string, args ...any) bool {
	known := slices.Contains(valid, name)
	if !known {
		r.problems.Add(at, "%s; %s", fmt.Sprintf(format, args...), overrides.Suggest(name, valid))
	}
	return known
}

func (r *resolver) toolsetNames() []string {
	return list.Each(r.Toolsets, func(toolset overrides.Toolset) string { return toolset.Name })
}

func (r *resolver) checkToolset(name string, at overrides.Position) {
	r.checkName(at, name, r.toolsetNames(), "%s declares no toolset %s", r.Path(overrides.SettingsFile), name)
}

// narrowMajors returns the versions that a key pve leaves of those in force.
func (r *resolver) narrowMajors(inForce, written []int, at overrides.Position) []int {
	if len(written) == 0 {
		return inForce
	}
	for _, major := range written {
		if !slices.Contains(inForce, major) {
			r.problems.Add(at, "pve %d is not among the versions here, %v; remove it", major, inForce)
			return inForce
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(written)))
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
