package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/proxmox-mcp/proxmox-mcp/gen/emit"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// portable has the only keywords that every known client takes, each in the only form that they take.
type portable struct {
	Type        string    `json:"type"`
	Description string    `json:"description"`
	Enum        []string  `json:"enum"`
	Minimum     *float64  `json:"minimum"`
	Maximum     *float64  `json:"maximum"`
	MaxLength   *float64  `json:"maxLength"`
	Pattern     string    `json:"pattern"`
	Default     any       `json:"default"`
	Items       *portable `json:"items"`
}

func validator(t *testing.T, text []byte) *jsonschema.Resolved {
	t.Helper()
	var schema jsonschema.Schema
	if err := schema.UnmarshalJSON(text); err != nil {
		t.Fatal(err)
	}
	return must(schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true}))
}

// asJSON returns a value as it is after a trip through JSON.
func asJSON(t *testing.T, value any) (decoded any) {
	t.Helper()
	if err := json.Unmarshal(must(json.Marshal(value)), &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

// One bad schema can fail every request of a conversation, or make a client drop the tool.
func TestEveryToolIsPortable(t *testing.T) {
	t.Parallel()
	toolName, propertyName := regexp.MustCompile(`^[a-z0-9_]{1,40}$`), regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	m := must((&project{root: repository}).resolve())
	for _, definition := range m.Tools {
		t.Run(definition.Name, func(t *testing.T) {
			text := must(emit.InputSchema(definition))
			var root struct {
				Type       string              `json:"type"`
				Properties map[string]portable `json:"properties"`
				Required   []string            `json:"required"`
			}
			if err := json.Unmarshal(text, &root, json.RejectUnknownMembers(true)); err != nil || root.Type != "object" || root.Properties == nil {
				t.Fatalf("the schema is not a plain object with properties (%v): %s", err, text)
			}
			// At three bytes or more for a token, this is well under 5,000 of them.
			if !toolName.MatchString(definition.Name) || len(definition.Description) >= 1024 || len(text) > 9000 {
				t.Errorf("the name, the description (%d bytes) or the schema (%d) is out of bounds", len(definition.Description), len(text))
			}
			for name, property := range root.Properties {
				if !propertyName.MatchString(name) || property.Description == "" || len(property.Description) >= 1024 {
					t.Errorf("%s: bad name or description", name)
				}
				checkProperty(t, name, property.Description, property)
			}
			if definition.Example == nil {
				t.Fatal("the tool has required arguments and no example")
			}
			if err := validator(t, text).Validate(asJSON(t, definition.Example)); err != nil {
				t.Errorf("the example: %v", err)
			}
		})
	}
}

func checkProperty(t *testing.T, name, description string, property portable) {
	t.Helper()
	if property.Type == "array" && property.Items != nil {
		checkProperty(t, name, description, *property.Items)
	} else if !slices.Contains([]string{"string", "integer", "number", "boolean"}, property.Type) {
		t.Errorf("%s has type %q, or is an array without items", name, property.Type)
	}
	if property.Enum != nil && property.Type != "string" {
		t.Errorf("%s has an enum and is no string", name)
	}
	for _, bound := range []*float64{property.Minimum, property.Maximum, property.MaxLength} {
		if bound != nil && !strings.Contains(description, model.Wire(*bound)) {
			t.Errorf("%s: %q does not repeat the limit %v", name, description, *bound)
		}
	}
	if property.Default != nil && !strings.Contains(description, "default ") {
		t.Errorf("%s: %q does not repeat the default", name, description)
	}
}

func TestTheRuntimeKnowsEveryArgumentThatTheGeneratorAdds(t *testing.T) {
	t.Parallel()
	added := map[string]bool{}
	for _, definition := range must(smallCheckout(t).resolve()).Tools {
		for _, arg := range definition.Arguments {
			if arg.GoName == "" || arg.FreeForm || arg.Name == tool.ArgUPID {
				added[arg.Name] = true
			}
		}
	}
	want := []string{
		pve.ArgVMID, tool.ArgNode, tool.ArgUPID, tool.ArgParams, tool.ArgWait, tool.ArgDryRun,
		tool.ArgConfirm, tool.ArgOffset, tool.ArgLimit, tool.ArgFields, tool.ArgVerbose,
	}
	if got := slices.Sorted(maps.Keys(added)); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("the generator adds %v, and the runtime reads %v", got, want)
	}
}

func TestEachOverridesFileFitsTheEditorSchemaThatItNames(t *testing.T) {
	t.Parallel()
	folder := &project{root: repository + "/overrides"}
	header := regexp.MustCompile(`^# yaml-language-server: \$schema=(\S+)\n`)
	for name, text := range folder.files(t) {
		if !strings.HasSuffix(name, ".yaml") {
			continue
		}
		named := header.FindStringSubmatch(text)
		if named == nil {
			t.Errorf("%s does not begin with a yaml-language-server line; copy a neighbour's", name)
			continue
		}
		var content any
		if err := yaml.Unmarshal([]byte(text), &content); err != nil {
			t.Fatal(err)
		}
		schema := validator(t, []byte(folder.get(fmt.Sprint(name, "/../", named[1]))))
		if err := schema.Validate(asJSON(t, content)); err != nil && content != nil {
			t.Errorf("%s: %v", name, err)
		}
		if schema.Validate([]any{map[string]any{"no_such_key": true}}) == nil {
			t.Errorf("the schema of %s takes an unknown key", name)
		}
	}
}
