package model

import (
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// resolveReads adds what a generated handler reads on the way to its one request: the entry's reads, then the target's.
func (t *toolResolver) resolveReads() {
	if t.tool.Workflow() {
		if t.entry.Reads != nil {
			t.fail("reads", "a func lists all that it requests under operations; move these there")
		}
		return
	}
	for _, id := range list.AppendNew(slices.Clone(t.entry.Reads), t.tool.Target.reads()...) {
		if scoped(id) && t.tool.Levels == nil {
			t.fail("reads/"+id, "%s has levels, and the tool's operation has none; name the level's own path", id)
			continue
		}
		request := t.request(id, t.entry.Source.At("reads", id))
		if request == nil || !t.narrowToLevels(request) {
			continue
		}
		for _, op := range request.Operations {
			switch {
			case !t.checkCallable("reads", id, op):
			case op.Policy.Tier != catalog.TierRead || op.Policy.Needs != "":
				t.fail("reads/"+id, "%s is not a plain read, and only those are made for a generated handler; remove it, or name a func", op.ID)
			case slices.Contains(t.tool.Request.Operations, op):
				t.fail("reads/"+id, "%s is the tool's own operation; take it out of reads", op.ID)
			default:
				t.tool.Reads = list.AppendNew(t.tool.Reads, op.ID)
			}
		}
	}
	t.tool.Operations = append(t.tool.Operations, t.tool.Reads...)
}

// own lists the operations that are the tool's work, without its Reads.
func (t *Tool) own() []string { return t.Operations[:len(t.Operations)-len(t.Reads)] }
