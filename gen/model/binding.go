package model

import (
	"slices"
	"strconv"

	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Binding says where a generated handler gets one parameter: from Argument, Fixed or Found.
type Binding struct {
	Param string
	Field *Field
	// Number is the parameter's place in the field's family.
	Number   int
	Argument *Argument
	// Fixed is a string, int, float64, bool or []string.
	Fixed any
	Found Found
	// Guest is the only type of guest for which the parameter is sent, if there is one.
	Guest pve.GuestType
}

// Found is a fact about the target, which has been found before the request is made.
type Found int

// The facts.
const (
	FoundGuestNode Found = iota + 1
	FoundGuestID
	FoundTaskNode
	FoundPlaceNode
	FoundPlaceStorage
)

func (t *toolResolver) bound(param string) bool {
	return slices.ContainsFunc(t.tool.Bindings, func(b Binding) bool { return b.Param == param })
}

func (t *toolResolver) bind(key string, binding Binding) {
	field, number := t.tool.Request.field(binding.Param)
	if field == nil || len(t.schemas(binding.Param)) == 0 {
		t.failUnknownParam(key, binding.Param)
		return
	}
	if t.bound(binding.Param) {
		t.fail(key, "the parameter %s is set twice; keep one", binding.Param)
	}
	for _, op := range t.tool.Request.Operations {
		if slices.Contains(op.UnreviewedParams, field.Param) {
			t.fail(key, "the parameter %s came with an update and is unreviewed; check the policy, then run go run ./gen accept %q", binding.Param, Qualify(t.Product, op.ID))
		}
	}
	binding.Field = field
	binding.Number, _ = strconv.Atoi(number)
	t.tool.Bindings = append(t.tool.Bindings, binding)
}

func (t *toolResolver) bindFixed() {
	for _, param := range t.entry.Source.Keys("fixed") {
		key := "fixed/" + param
		if len(t.schemas(param)) == 0 {
			t.failUnknownParam(key, param)
			continue
		}
		domain, written := t.domain(param), t.entry.Fixed[param]
		if number, ok := written.(uint64); ok && domain.Type == Boolean && number <= 1 {
			written = number == 1
		}
		value, err := domain.accept(written)
		if err != nil {
			t.fail(key, "the fixed value of %s %v; change it", param, err)
			continue
		}
		t.checkAvailable(key, param, overrides.Argument{}, true)
		t.bind(key, Binding{Param: param, Fixed: value})
	}
}

// demands says whether any request of the tool fails without the parameter.
func (t *toolResolver) demands(param string) bool {
	field, _ := t.tool.Request.field(param)
	return field != nil && field.InPath || slices.ContainsFunc(t.schemas(param), demanded)
}

// checkAvailable holds a parameter to the tool's versions and levels. One that only a twin or a declared
// version or level has must be the caller's choice, since every other call would fail on it.
func (t *toolResolver) checkAvailable(key, param string, entry overrides.Argument, alwaysSent bool) {
	majors := t.narrowMajors(t.tool.Majors, entry.PVE, t.at(key+"/pve"))
	if !t.checkLevels(key, param, majors, entry.Levels) {
		return
	}
	ops := t.tool.Request.Operations
	for _, major := range t.tool.Majors {
		having := 0
		for _, op := range ops {
			if op.In(major).Param(param) != nil {
				having++
			}
		}
		switch {
		case having == 0 && slices.Contains(majors, major):
			t.fail(key, "%s has no parameter %s in %s %d; remove it, or say with pve which versions the tool or the argument is for", t.entry.Operation, param, t.Product.Name(), major)
			return
		case having < len(ops) && alwaysSent && t.tool.Levels != nil:
			t.fail(key, "%s would always be sent, but not every version and level takes it; make it optional and without a default, or split the tool", param)
			return
		case having < len(ops) && alwaysSent:
			t.fail(key, "%s would always be sent, but not every version and guest type takes it; make it optional and without a default, or split the tool", param)
			return
		}
	}
}

func (t *toolResolver) checkCovered() {
	for _, field := range t.tool.Request.Fields {
		declared := slices.ContainsFunc(t.entry.Source.Keys("params"), func(name string) bool { return t.paramOf(name) == field.Param })
		_, fixed := t.entry.Fixed[field.Param]
		if t.demands(field.Param) && !t.bound(field.Param) && !declared && !fixed {
			t.fail("operation", "%s requires the parameter %s; add it under params or fixed", t.entry.Operation, field.Param)
		}
	}
}
