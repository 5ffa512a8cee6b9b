package emit

import (
	jsonv1 "encoding/json"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/invopop/jsonschema"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
)

// InputSchema returns the JSON Schema of a tool's arguments, compact, in the small
// dialect that every client takes. Unknown arguments are refused in code, not here.
func InputSchema(t *model.Tool) ([]byte, error) {
	root := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties()}
	for _, arg := range t.Arguments {
		property := valueSchema(arg.Domain)
		property.Description, property.Default = arg.Description, arg.Default
		root.Properties.Set(arg.Name, property)
		if arg.Required {
			root.Required = append(root.Required, arg.Name)
		}
	}
	text, err := root.MarshalJSON()
	if err != nil {
		return nil, err
	}
	// Formatting undoes the HTML escapes, each of which would cost a model tokens.
	value := jsontext.Value(text)
	err = value.Format()
	return value, err
}

// unlisted returns what the server takes beyond the tool's InputSchema, or nothing.
func unlisted(t *model.Tool) ([]byte, error) {
	type property struct {
		Aliases []string  `json:"aliases,omitempty"`
		Enum    []string  `json:"enum,omitempty"`
		Items   *property `json:"items,omitempty"`
	}
	properties := map[string]property{}
	for _, arg := range t.Arguments {
		var long []string
		if arg.ListedEnum() == nil {
			long = arg.Enum
		}
		switch {
		case long != nil && arg.Type == model.Array:
			properties[arg.Name] = property{Aliases: arg.Aliases, Items: &property{Enum: long}}
		case long != nil || arg.Aliases != nil:
			properties[arg.Name] = property{Aliases: arg.Aliases, Enum: long}
		}
	}
	if len(properties) == 0 {
		return nil, nil
	}
	return json.Marshal(map[string]map[string]property{"properties": properties}, json.Deterministic(true))
}

func valueSchema(domain model.Domain) *jsonschema.Schema {
	if domain.Type == model.Array {
		domain.Type = model.String
		return &jsonschema.Schema{Type: string(model.Array), Items: valueSchema(domain)}
	}
	schema := &jsonschema.Schema{
		Type:    string(domain.Type),
		Minimum: number(domain.Minimum),
		Maximum: number(domain.Maximum),
		Pattern: domain.Pattern,
		Enum:    enum(domain.ListedEnum()),
	}
	if domain.MaxLength != nil {
		schema.MaxLength = new(uint64(*domain.MaxLength))
	}
	return schema
}

func enum[T any](values []T) []any { return list.Each(values, func(value T) any { return value }) }

func number(bound *float64) jsonv1.Number {
	if bound == nil {
		return ""
	}
	return jsonv1.Number(model.Wire(*bound))
}
