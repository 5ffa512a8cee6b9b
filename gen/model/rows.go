package model

import (
	"regexp"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// The runtime reads a field by a path, so a name has none of the signs of one.
const fieldName = `[A-Za-z][\w-]*`

var (
	plainField = regexp.MustCompile(`^` + fieldName + `$`).MatchString
	rowTest    = regexp.MustCompile(`^(` + fieldName + `)(?:=([\w.-]+)|!=([\w.-]+))?$`).FindStringSubmatch
)

// resolveRows settles which rows of the reply are returned.
func (t *toolResolver) resolveRows(replies []*apispec.Schema) {
	entry, result := t.entry.Result, &t.tool.Result
	if (entry.Only != nil || entry.Tree != nil) && result.Kind != KindList && result.Kind != KindInventory {
		t.fail("result", "only and tree choose the rows of a list, and the result is %s; write kind: list, or remove them", result.Kind)
	}
	if (entry.Only != nil || entry.Tree != nil) && entry.Within != "" {
		t.fail("result/within", "the rows of within are returned as they come; remove it, or only and tree")
	}
	var documented []string
	for _, reply := range replies {
		documented = append(documented, sortedKeys(RowFields(reply))...)
	}
	for _, written := range entry.Only {
		parts := rowTest(written)
		if parts == nil {
			t.fail("result/only/"+written, "%q is not a test; write FIELD, FIELD=VALUE or FIELD!=VALUE", written)
			continue
		}
		// A misspelt field would hide every row. No schema describes the rows of a tree.
		if entry.Tree == nil {
			t.checkField("result/only/"+written, parts[1], slices.Concat(documented, entry.Undocumented))
		}
		result.Only = append(result.Only, shape.Test{Field: parts[1], Is: parts[2], IsNot: parts[3]})
	}
	switch tree := entry.Tree; {
	case tree == nil:
	case !plainField(tree.Root) || !plainField(tree.Children) || !plainField(tree.Key):
		t.fail("result/tree", "tree needs a field's name for each of its keys; write it as {root: root, children: children, key: id}")
	case t.tool.Workflow() || t.tool.Request.Writes():
		t.fail("result/tree", "tree takes apart the reply of a generated read; remove the key")
	case t.checkKnown("result/tree/root", tree.Root, documented, "no version's reply has the member %q", tree.Root):
		result.Tree = shape.Tree(*tree)
	}
}
