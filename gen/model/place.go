package model

import (
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// The path values that name a storage and a volume.
const (
	paramStorage = "storage"
	paramVolume  = "volume"
)

// Stored says that the target is a storage or lies on one. The generated handler finds the node that has it.
func (t Target) Stored() bool { return t == TargetStorage || t == TargetVolume || t == TargetBackup }

// Param is the path value that names a stored target.
func (t Target) Param() string {
	if t == TargetStorage {
		return paramStorage
	}
	return paramVolume
}

// reads lists what finding a stored target requests.
func (t Target) reads() []string {
	const storages, content = "GET /cluster/resources", "GET /nodes/{node}/storage/{storage}/content"
	switch {
	case t == TargetStorage:
		return []string{storages}
	case t.Stored():
		return []string{storages, content}
	}
	return nil
}

// checkStored says whether a tool can have a stored target.
func (t *toolResolver) checkStored(target Target) bool {
	if t.tool.Workflow() {
		t.fail("target", "only a generated handler finds target %s; remove the key, and call inventory.OnePlace or inventory.FindVolume", target)
		return false
	}
	needed := list.AppendNew([]string{tool.ArgNode, paramStorage}, target.Param())
	lacking := slices.IndexFunc(needed, func(param string) bool {
		field, _ := t.tool.Request.field(param)
		return field == nil || !field.InPath
	})
	if lacking >= 0 {
		t.fail("target", "target %s needs {%s} in the operation's path; remove the key, or choose another target", target, needed[lacking])
	}
	return lacking < 0
}

// bindPlace fills the path values that the handler finds.
func (t *toolResolver) bindPlace() {
	t.bind("target", Binding{Param: tool.ArgNode, Found: FoundPlaceNode})
	if t.tool.Target != TargetStorage {
		t.bind("target", Binding{Param: paramStorage, Found: FoundPlaceStorage})
	}
	if _, fixed := t.entry.Fixed[t.tool.Target.Param()]; fixed {
		t.fail("fixed", "target %s is found from an argument; take %s out of fixed", t.tool.Target, t.tool.Target.Param())
	}
}
