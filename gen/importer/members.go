package importer

import (
	"maps"
	"reflect"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// typeSchemaKey marks a oneOf whose variants are whole objects, as of late 9.2.
const typeSchemaKey = "type-property-schema"

type schemas = map[string]*apispec.Schema

func (c *converter) parameters(o *object) (params schemas, open bool) {
	open = isOpen(o.members)
	params = c.members(o, sent)
	o.finish(objectKeywords...)
	return params, open
}

// objectKeywords are those of an object's schema that say nothing of its members.
var objectKeywords = []string{"type", "description", "optional", "additionalProperties"}

// isOpen reports whether an object takes undeclared members: it does unless it says otherwise.
// One made of parts takes them if any part does.
func isOpen(schema map[string]any) bool {
	if additional := schema["additionalProperties"]; additional != nil {
		text, _ := scalarText(additional)
		return text != "0"
	}
	allOf, _ := schema["allOf"].([]any)
	oneOf, _ := schema["oneOf"].([]any)
	parts := slices.Concat(allOf, oneOf)
	return len(parts) == 0 || slices.ContainsFunc(parts, func(part any) bool {
		members, _ := part.(map[string]any)
		return isOpen(members)
	})
}

// members flattens an object's properties, allOf parts and oneOf variants into one set.
func (c *converter) members(o *object, dir direction) schemas {
	members := c.schemas(o.place, o.entries("properties"), dir)
	merge := func(more schemas) {
		for name, schema := range more {
			if known := members[name]; known != nil && !reflect.DeepEqual(known, schema) {
				c.unknown.add(o.place+" > "+name, "a property that two parts describe differently")
			}
			members[name] = schema
		}
	}
	for _, value := range o.list("allOf") {
		part := c.object(o.place+" > allOf", value)
		merge(c.members(part, dir))
		part.finish(objectKeywords...)
	}
	if o.has(typeSchemaKey) {
		merge(c.variantMembers(o, dir))
	}
	return members
}

// variantMembers turns variants of a whole object into members that depend on its type
// property, which is how earlier releases describe the same thing.
func (c *converter) variantMembers(o *object, dir direction) schemas {
	typeParam := o.text("type-property")
	byType := map[string]schemas{}
	for _, value := range o.list("oneOf") {
		variant := c.object(o.place+" > oneOf", value)
		instanceType := variant.text("instance-type")
		if instanceType == "" || typeParam == "" {
			c.unknown.add(variant.place, "a variant that no type selects")
			continue
		}
		variant.place += " " + instanceType
		byType[instanceType] = c.members(variant, dir)
		variant.finish(objectKeywords...)
	}
	forms := map[string][]*apispec.Schema{}
	for _, instanceType := range slices.Sorted(maps.Keys(byType)) {
		for name, schema := range byType[instanceType] {
			if schema.TypeParam != "" {
				c.unknown.add(o.place+" > "+name, "a property that depends on two type properties")
			}
			forms[name] = addForm(forms[name], schema, instanceType)
		}
	}
	members := schemas{}
	for name, variants := range forms {
		members[name] = joinForms(variants, typeParam, len(byType))
	}
	selector := c.schema(o.child(typeSchemaKey), dir)
	selector.Optional = o.flag("optional")
	members[typeParam] = selector
	return members
}

// addForm files a type under the form that equals schema, or under a new one.
func addForm(forms []*apispec.Schema, schema *apispec.Schema, instanceType string) []*apispec.Schema {
	for _, form := range forms {
		if schema.ForTypes = form.ForTypes; reflect.DeepEqual(form, schema) {
			form.ForTypes = append(form.ForTypes, instanceType)
			return forms
		}
	}
	schema.ForTypes = []string{instanceType}
	return append(forms, schema)
}

func joinForms(forms []*apispec.Schema, typeParam string, types int) *apispec.Schema {
	first := forms[0]
	if len(first.ForTypes) == types {
		first.ForTypes = nil
		return first
	}
	if len(forms) == 1 {
		first.TypeParam = typeParam
		return first
	}
	joined := &apispec.Schema{Type: first.Type, Optional: true, TypeParam: typeParam, Variants: forms}
	if slices.ContainsFunc(forms, func(form *apispec.Schema) bool { return form.Type != first.Type }) {
		joined.Type = ""
	}
	return joined
}
