package emit

import (
	jsonv1 "encoding/json"
	"reflect"

	"github.com/invopop/jsonschema"

	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// editorSchemas writes the JSON Schemas from which editors complete the files of overrides/.
func (o *output) editorSchemas() {
	for name, content := range map[string]any{
		"overrides":  overrides.Settings{},
		"operations": map[string]catalog.Policy{},
		"patches":    []overrides.Patch{},
		"privileges": overrides.Privileges{},
		"secrets":    catalog.Secrets{},
		"tools":      []overrides.Tool{},
	} {
		schema := reflectSchema(content)
		o.files[Dir+"/editor/"+name+".json"] = append(o.must(jsonv1.MarshalIndent(schema, "", "  ")), '\n')
	}
}

func reflectSchema(value any) *jsonschema.Schema {
	return (&jsonschema.Reflector{Anonymous: true, DoNotReference: true, Mapper: shorthand}).Reflect(value)
}

// shorthand describes the types whose YAML is not what their Go form suggests.
func shorthand(t reflect.Type) *jsonschema.Schema {
	text := &jsonschema.Schema{Type: "string"}
	texts := &jsonschema.Schema{Type: "array", Items: text}
	switch t {
	case reflect.TypeFor[catalog.Tier]():
		return &jsonschema.Schema{Type: "string", Enum: enum(catalog.Tiers)}
	case reflect.TypeFor[catalog.Preflight]():
		return &jsonschema.Schema{Type: "string", Enum: enum(pve.Preflights)}
	case reflect.TypeFor[catalog.Condition]():
		return anyOf(&jsonschema.Schema{Type: "boolean"}, texts)
	case reflect.TypeFor[catalog.Terms]():
		return anyOf(text, texts)
	case reflect.TypeFor[map[string]string]():
		// YAML reads a bare 0 as a number, and the loader takes it as text.
		return &jsonschema.Schema{Type: "object", AdditionalProperties: anyOf(text, &jsonschema.Schema{Type: "number"})}
	case reflect.TypeFor[overrides.Argument]():
		// A bare name takes the parameter as it is.
		type asMap overrides.Argument
		long := reflectSchema(asMap{})
		long.Version = ""
		return anyOf(&jsonschema.Schema{Type: "null"}, long)
	case reflect.TypeFor[overrides.Result]():
		type asMap overrides.Result
		long := reflectSchema(asMap{})
		long.Version = ""
		return anyOf(long.Properties.Value("kind"), long)
	}
	return nil
}

func anyOf(forms ...*jsonschema.Schema) *jsonschema.Schema { return &jsonschema.Schema{AnyOf: forms} }
