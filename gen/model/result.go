package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Kind says what a tool returns.
type Kind string

// The kinds of result. The last three belong to writes.
const (
	KindObject    Kind = "object"
	KindList      Kind = "list"
	KindInventory Kind = "inventory"
	KindSeries    Kind = "series"
	KindAny       Kind = "any"
	KindTask      Kind = "task"
	KindDone      Kind = "done"
	KindSettings  Kind = "settings"
)

var kinds = []Kind{KindObject, KindList, KindInventory, KindSeries, KindAny, KindTask, KindDone, KindSettings}

// OfWrite says that the result tells what became of a write, and holds no reply to shape.
func (k Kind) OfWrite() bool { return k == KindTask || k == KindDone || k == KindSettings }

// Result is a tool's resolved result.
type Result struct {
	Kind Kind
	// Fields is the compact projection; empty keeps every field.
	Fields  []string
	Derived []Percent
	Sort    []string
	Within  string
	// Tree is zero unless the reply nests its rows.
	Tree shape.Tree
	// Only holds the tests of which a row must pass one; empty keeps every row.
	Only       []shape.Test
	Wrap       string
	FilteredBy []string
}

// Percent is a derived field: Part as a percentage of Whole, or of 1 where Whole is empty. With As, it is Part in that form.
type Percent struct {
	Name  string
	Part  string
	Whole string
	As    shape.Form
}

// Formula writes the field as overrides do.
func (p Percent) Formula() string {
	return cmp.Or(string(p.As), "percent") + "(" + strings.TrimSuffix(p.Part+", "+p.Whole, ", ") + ")"
}

func (t *toolResolver) resolveResult() {
	entry := t.entry.Result
	result := &t.tool.Result
	*result = Result{Kind: Kind(entry.Kind), Sort: entry.Sort, Within: entry.Within, Wrap: entry.Wrap, FilteredBy: entry.FilteredBy}
	if len(entry.Fields) > 0 {
		result.Fields = list.AppendNew(nil, slices.Concat(entry.Fields, entry.Undocumented)...)
	}
	replies := t.replies()
	if result.Kind == "" || !oneOf(t, "result/kind", result.Kind, kinds) {
		result.Kind = t.inferKind(replies)
	}
	if request := t.tool.Request; request != nil && !request.Writes() && result.Kind.OfWrite() {
		t.fail("result", "a GET has no result %s; use object, list, inventory, series or any", result.Kind)
	}
	if result.Kind.OfWrite() && len(t.entry.Source.Keys("result")) > 1 {
		t.fail("result", "result %s has no reply to shape; keep the kind alone", result.Kind)
	}
	t.resolveRows(replies)
	if entry.Tree != nil {
		replies = nil // They describe the top of the tree, and not its rows.
	}
	t.resolveFields(replies)
}

// replies returns the schemas of what the named operations return, below within.
func (t *toolResolver) replies() []*apispec.Schema {
	var replies []*apispec.Schema
	for _, id := range t.tool.own() {
		for _, major := range t.tool.Majors {
			schema := t.Operation(id).In(major)
			if schema == nil || schema.Returns == nil {
				continue
			}
			if within := t.entry.Result.Within; within == "" || t.tool.Workflow() {
				replies = append(replies, schema.Returns)
			} else if member := schema.Returns.Fields[within]; member != nil {
				replies = append(replies, member)
			}
		}
	}
	return replies
}

func (t *toolResolver) inferKind(replies []*apispec.Schema) Kind {
	result := t.tool.Result
	returns := func(kind Type) bool {
		return slices.ContainsFunc(replies, func(reply *apispec.Schema) bool { return Type(reply.Type) == kind })
	}
	writes := !t.tool.Workflow() && t.tool.Request.Writes()
	rows := result.Within != "" || t.entry.Result.Tree != nil || returns(Array)
	switch {
	case writes && returns(String):
		return KindTask
	case writes:
		return KindDone
	case rows && len(result.Fields) > 0:
		return KindInventory
	case rows && !t.tool.Workflow():
		return KindList
	}
	return KindObject
}

func (t *toolResolver) resolveFields(replies []*apispec.Schema) {
	entry := t.entry.Result
	// documented counts the replies whose schema has each field.
	documented := map[string]int{}
	for _, reply := range replies {
		for name := range RowFields(reply) {
			documented[name]++
		}
	}
	known := append(sortedKeys(documented), entry.Undocumented...)
	check := func(key, name string) { t.checkField(key, name, known) }
	for _, name := range entry.Undocumented {
		if count := documented[name]; count > 0 && count == len(replies) && !t.tool.Workflow() {
			t.fail("result/undocumented", "every version documents the field %s; take it out of undocumented", name)
		}
	}
	for _, name := range entry.Fields {
		check("result/fields/"+name, name)
	}
	for names := t.entry.Source.Keys("result", "derived"); len(names) > 0; names = names[1:] {
		name, formula := names[0], entry.Derived[names[0]]
		// Inside braces, YAML ends the value of percent(a, b) at the comma, and takes "b)" for a key.
		if len(names) > 1 && strings.HasSuffix(names[1], ")") && entry.Derived[names[1]] == "" {
			names = names[1:]
			formula += ", " + names[0]
		}
		form, operands := parseFormula(formula)
		if operands == nil {
			t.fail("result/derived/"+name, "%q is not a formula; write percent(fraction), percent(part, whole), gib(bytes) or time(seconds)", formula)
			continue
		}
		for _, operand := range operands {
			check("result/derived/"+name, operand)
		}
		t.tool.Result.Derived = append(t.tool.Result.Derived, Percent{name, operands[0], strings.Join(operands[1:], ""), form})
		known = append(known, name)
	}
	for _, name := range entry.Sort {
		check("result/sort", strings.TrimPrefix(name, "-"))
	}
}

func (t *toolResolver) checkField(key, name string, known []string) {
	t.checkKnown(key, name, known, "no version's reply has the field %q (if Proxmox does send it, list it under undocumented)", name)
}

// RowFields returns the documented fields of a reply, or of its rows if it is a list.
func RowFields(reply *apispec.Schema) map[string]*apispec.Schema {
	switch {
	case reply == nil:
		return nil
	case reply.Items != nil:
		return reply.Items.Fields
	}
	return reply.Fields
}

// parseFormula returns no operands for what is none.
func parseFormula(formula string) (shape.Form, []string) {
	name, inner, _ := strings.Cut(formula, "(")
	inner, closed := strings.CutSuffix(inner, ")")
	operands := strings.Split(strings.ReplaceAll(inner, " ", ""), ",")
	switch form := shape.Form(name); {
	case closed && name == "percent" && len(operands) <= 2:
		return "", operands
	case closed && (form == shape.AsGiB || form == shape.AsTime) && len(operands) == 1:
		return form, operands
	}
	return "", nil
}
