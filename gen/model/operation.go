package model

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// resolveOperations builds the catalog: patched schemas, their policies and the lock.
func (r *resolver) resolveOperations(specs []*apispec.Spec) {
	schemas := map[string]map[int]*apispec.Operation{}
	for _, spec := range specs {
		for _, schema := range spec.Operations {
			if schemas[schema.ID()] == nil {
				schemas[schema.ID()] = map[int]*apispec.Operation{}
			}
			schemas[schema.ID()][spec.Major()] = schema
		}
	}
	r.Operations = list.Each(sortedKeys(schemas), func(id string) *catalog.Operation { return &catalog.Operation{ID: id} })
	for _, patch := range r.source.Patches {
		if r.find(patch.Operation, patch.Source.At("operation")) != nil {
			r.applyPatch(patch, schemas[patch.Operation])
		}
	}
	r.completePrivileges(schemas)
	for _, op := range r.Operations {
		op.Versions = versions(schemas[op.ID], r.Majors)
	}
	r.Lock = overrides.Lock{Version: overrides.FormatVersion, Operations: map[string][]string{}}
	for id, entry := range r.source.Policies {
		if op := r.find(id, entry.Source.At()); op != nil {
			r.applyPolicy(op, entry)
		}
	}
	r.lintSecrets()
}

// find returns an operation, or reports that there is none.
func (r *resolver) find(id string, at overrides.Position) *catalog.Operation {
	op, err := r.Find(id)
	if err != nil {
		r.problems.Add(at, "%v", err)
	}
	return op
}

// lintSecrets checks each place alone, so that a problem has that place's line.
func (r *resolver) lintSecrets() {
	source, rest := r.source.SecretsSource, *r.Secrets
	rest.Places = nil
	for _, message := range rest.Lint(r.Operation) {
		r.problems.Add(source.At(), "%s", message)
	}
	for i, place := range r.Secrets.Places {
		one := catalog.Secrets{Version: catalog.SecretsVersion, Places: []catalog.SecretPlace{place}}
		for _, message := range one.Lint(r.Operation) {
			r.problems.Add(source.Item("places", i), "%s", message)
		}
	}
}

func versions(byMajor map[int]*apispec.Operation, majors []int) []catalog.Version {
	var all []catalog.Version
	for _, major := range slices.Backward(majors) {
		schema := byMajor[major]
		switch last := len(all) - 1; {
		case schema == nil:
		case last >= 0 && reflect.DeepEqual(all[last].Schema, schema):
			all[last].Majors = slices.Insert(all[last].Majors, 0, major)
		default:
			all = append(all, catalog.Version{Majors: []int{major}, Schema: schema})
		}
	}
	return all
}

func (r *resolver) applyPolicy(op *catalog.Operation, entry overrides.Policy) {
	op.Policy, r.policySources[op.ID] = &entry.Policy, entry.Source
	for _, message := range op.Lint() {
		if entry.OfTwins() && strings.Contains(message, "rule") {
			message += "; if the rule suits only one type of guest, split the entry into one for qemu and one for lxc"
		}
		r.problems.Add(entry.Source.At(), "%s: %s", op.ID, message)
	}
	for _, name := range op.Policy.Preflight {
		r.checkName(entry.Source.At("preflight", string(name)), string(name), list.Texts(pve.Preflights), "%s: preflight has the unknown word %q", op.ID, name)
	}
	if r.IsCompanion() {
		r.checkCompanionPolicy(op, entry.Source)
	}
	if op.Policy.Needs != "" {
		r.checkToolset(op.Policy.Needs, entry.Source.At("needs"))
	}
	for toolset := range op.Policy.NeedsIf {
		r.checkToolset(toolset, entry.Source.At("needs_if", toolset))
	}
	for id := range op.Policy.AmountsTo {
		r.find(id, entry.Source.At("amounts_to", id))
	}
	if !op.Writes() || op.Policy.Denied != "" {
		return
	}
	// Writing a policy is the first review, so an operation that the lock lacks enters it whole.
	reviewed, locked := r.source.Lock.Operations[op.ID]
	accepted := []string{}
	for _, name := range slices.Sorted(slices.Values(slices.Concat(Parameters(op), propertyKeys(op)))) {
		if !locked || slices.Contains(reviewed, name) {
			accepted = append(accepted, name)
		} else {
			op.UnreviewedParams = append(op.UnreviewedParams, name)
		}
	}
	r.Lock.Operations[op.ID] = accepted
}

// checkWorkOf comes after the tools, whose names it needs.
func (r *resolver) checkWorkOf() {
	names := list.Each(r.source.Tools, func(entry overrides.Tool) string { return entry.Name })
	for id, entry := range r.source.Policies {
		for name := range entry.Policy.WorkOf {
			r.checkName(entry.Source.At("work_of", name), name, names, "%s: work_of names %s, which is no tool", id, name)
		}
	}
}

// Parameters lists, sorted, what any version of an operation takes besides its path values.
func Parameters(op *catalog.Operation) []string {
	params := map[string]*apispec.Schema{}
	for _, version := range op.Versions {
		maps.Copy(params, version.Schema.Params)
	}
	for _, name := range op.Newest().PathParams() {
		delete(params, name)
	}
	return sortedKeys(params)
}

// propertyKeys lists the keys of an operation's property strings, as net[n].bridge. A new one
// can reach as far as a new parameter. An alias needs no review: the policy sees the key that it stands for.
func propertyKeys(op *catalog.Operation) []string {
	names := map[string]bool{}
	var collect func(param string, schema *apispec.Schema)
	collect = func(param string, schema *apispec.Schema) {
		for key, part := range schema.Keys {
			if part.Alias == "" {
				names[param+"."+key] = true
			}
		}
		for _, form := range append([]*apispec.Schema{schema.Items}, schema.Variants...) {
			if form != nil {
				collect(param, form)
			}
		}
	}
	for _, version := range op.Versions {
		for param, schema := range version.Schema.Params {
			collect(param, schema)
		}
	}
	return sortedKeys(names)
}

func (r *resolver) applyPatch(patch overrides.Patch, byMajor map[int]*apispec.Operation) {
	if patch.Reason == "" {
		r.problems.Add(patch.Source.At(), "the patch has no reason; say which fault it corrects")
	}
	changed := false
	for _, major := range r.narrowMajors(r.Majors, patch.PVE, patch.Source.At("pve")) {
		original := byMajor[major]
		if original == nil {
			continue
		}
		patched, err := merged(original, patch.Merge)
		if err != nil || patched.ID() != original.ID() {
			r.problems.Add(patch.Source.At("merge"), "the patch does not fit the schema's format; use the keys and types of apispec/spec.go, and leave method and path alone")
			return
		}
		changed = changed || !reflect.DeepEqual(patched, original)
		byMajor[major] = patched
	}
	if !changed {
		r.problems.Add(patch.Source.At(), "the patch of %s no longer changes anything; remove it", patch.Operation)
	}
}

func merged(original *apispec.Operation, patch map[string]any) (*apispec.Operation, error) {
	var tree any
	if err := recode(original, &tree); err != nil {
		return nil, err
	}
	patched := new(apispec.Operation)
	return patched, recode(mergePatch(tree, patch), patched)
}

func recode(from, into any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into, json.RejectUnknownMembers(true))
}

// mergePatch follows RFC 7386: maps merge, null removes, and all else replaces.
func mergePatch(target, patch any) any {
	changes, ok := patch.(map[string]any)
	if !ok {
		return patch
	}
	members, ok := target.(map[string]any)
	if !ok {
		members = map[string]any{}
	}
	for key, change := range changes {
		if change == nil {
			delete(members, key)
		} else {
			members[key] = mergePatch(members[key], change)
		}
	}
	return members
}
