package model

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// scopePath begins every path that has {scope}.
const scopePath = "/" + overrides.ScopeSegment + "/firewall"

// level is a place where Proxmox has a firewall's operations.
type level struct {
	name pve.FirewallLevel
	// argument says which of the level's firewalls is meant, if it has several.
	argument string
	// path takes the place of replaces.
	replaces, path string
}

var levels = []level{
	{pve.LevelCluster, "", scopePath, "/cluster/firewall"},
	{pve.LevelNode, tool.ArgNode, scopePath, "/nodes/{node}/firewall"},
	{pve.LevelGuest, pve.ArgVMID, scopePath, "/nodes/{node}/{guest}/{vmid}/firewall"},
	{pve.LevelGroup, pve.ArgGroup, scopePath + "/rules", "/cluster/firewall/groups/{group}"},
}

func scoped(id string) bool { return strings.Contains(id, overrides.ScopeSegment) }

// namesFirewall says that a path value or an argument of this name tells which firewall is meant.
func namesFirewall(name string) bool {
	return slices.ContainsFunc(levels, func(l level) bool { return l.argument == name })
}

// AtLevel returns the ID that one with {scope} has at a level; a guest's has {guest}.
// It is empty where the level can have no such path, and an ID without {scope} stays as it is.
func AtLevel(id string, name pve.FirewallLevel) string {
	if !scoped(id) {
		return id
	}
	method, path, _ := strings.Cut(id, " ")
	for _, l := range levels {
		if below, ok := strings.CutPrefix(path, l.replaces); ok && l.name == name {
			return method + " " + l.path + below
		}
	}
	return ""
}

// expandAt is Expand for an ID that may have {scope}.
func expandAt(id string, names ...pve.FirewallLevel) (ids []string) {
	if !scoped(id) {
		return Expand(id)
	}
	for _, name := range names {
		if one := AtLevel(id, name); one != "" {
			ids = append(ids, Expand(one)...)
		}
	}
	return ids
}

// levelsOf lists the levels at which some vendored version has an operation with {scope}.
func (m *Model) levelsOf(id string) (names []pve.FirewallLevel) {
	for _, l := range levels {
		if scoped(id) && slices.ContainsFunc(expandAt(id, l.name), func(one string) bool { return m.Operation(one) != nil }) {
			names = append(names, l.name)
		}
	}
	return names
}

// atEveryLevel says that each version which has a parameter at one level has it at all that have the operation.
func atEveryLevel(ops []*catalog.Operation, param string) bool {
	for _, op := range ops {
		for _, major := range op.Majors() {
			lacks := func(other *catalog.Operation) bool {
				return other.In(major) != nil && other.In(major).Params[param] == nil
			}
			if !lacks(op) && slices.ContainsFunc(ops, lacks) {
				return false
			}
		}
	}
	return true
}

// resolveLevels reads the key levels, and says whether it suits the entry's operations.
func (t *toolResolver) resolveLevels(ids []string) bool {
	before := len(t.problems)
	valid := list.Each(levels, func(l level) pve.FirewallLevel { return l.name })
	for _, name := range list.AppendNew(nil, t.entry.Levels...) {
		if t.checkKnown("levels/"+name, name, list.Texts(valid), "there is no level %q", name) {
			t.tool.Levels = append(t.tool.Levels, pve.FirewallLevel(name))
		}
	}
	switch needed := slices.ContainsFunc(ids, scoped); {
	case needed && len(t.entry.Levels) == 0:
		t.fail("levels", "%s needs the key levels; say which the tool serves, as levels: [cluster, guest]", overrides.ScopeSegment)
	case !needed && t.entry.Levels != nil:
		t.fail("levels", "levels has no effect without an operation below %s; remove the key", scopePath)
	}
	return len(t.problems) == before
}

// narrowToLevels leaves the tool's own copy of a request the operations of the tool's levels, and says whether it has them all.
func (t *toolResolver) narrowToLevels(request *Request) bool {
	if !scoped(request.ID) {
		return true
	}
	for _, name := range t.tool.Levels {
		if !slices.Contains(request.Levels, name) {
			t.fail("levels/"+string(name), "no vendored version has %s at level %s; take it out of levels", request.ID, name)
			return false
		}
	}
	request.Operations = list.Each(t.expand(request.ID), t.Operation)
	return true
}

// expand returns the operations that an ID stands for in this tool.
func (t *toolResolver) expand(id string) []string { return expandAt(id, t.tool.Levels...) }

// FirewallArguments lists the arguments with which a caller names a firewall of one of these levels.
func FirewallArguments(served []pve.FirewallLevel) (names []string) {
	for _, l := range levels {
		if !slices.Contains(served, l.name) {
			continue
		}
		if names = list.AppendNew(names, pve.ArgLevel); l.argument != "" {
			names = append(names, l.argument)
		}
	}
	return names
}

// addFirewallArguments adds the arguments that name the tool's firewall, and returns the names that no other may have.
func (t *toolResolver) addFirewallArguments() []string {
	names := FirewallArguments(t.tool.Levels)
	for _, name := range names {
		arg := &Argument{Name: name, Domain: Domain{Type: String}}
		if name == pve.ArgLevel {
			arg.Enum, arg.Required = list.Texts(t.tool.Levels), true
		}
		t.addNaming(arg)
	}
	for _, l := range levels {
		if _, declared := t.entry.Params[l.argument]; declared && !slices.Contains(names, l.argument) {
			t.fail("params/"+l.argument, "%s belongs to level %s; add that to levels, or remove the argument", l.argument, l.name)
			names = append(names, l.argument)
		}
	}
	return names
}

// checkLevels holds a parameter to every level of the tool, or to those that its argument names.
func (t *toolResolver) checkLevels(key, param string, majors []int, written []string) bool {
	for _, name := range written {
		t.checkKnown(key+"/levels", name, list.Texts(t.tool.Levels), "the tool has no level %q", name)
	}
	for _, name := range t.tool.Levels {
		if len(written) > 0 && !slices.Contains(written, string(name)) {
			continue
		}
		for _, id := range expandAt(t.tool.Request.ID, name) {
			if i := slices.IndexFunc(majors, func(major int) bool { return t.Operation(id).In(major).Param(param) == nil }); i >= 0 {
				t.fail(key, "%s has no parameter %s in Proxmox VE %d; remove it, or say with levels or pve where the argument holds", id, param, majors[i])
				return false
			}
		}
	}
	return true
}
