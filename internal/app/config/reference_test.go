package config

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
)

var update = flag.Bool("update", false, "rewrite the manual's tables and the JSON Schema from the table of settings")

func holdCurrent(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		write(t, path, want)
	} else if read(t, path) != want {
		t.Errorf("%s does not match the table of settings: run `go test ./internal/app/config -update`", path)
	}
}

func TestEveryNameIsUsedOnce(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range settings() {
		for _, name := range slices.Concat(s.spellings(s.Key, "_file"), s.spellings(s.Variable, "_FILE"), s.spellings(s.Twin, "_FILE")) {
			if seen[name] {
				t.Errorf("%s names two settings", name)
			}
			seen[name] = true
		}
		if s.Key == "" || s.Help == "" {
			t.Errorf("%s needs a key and a help text", s.Name())
		}
	}
}

func TestManualListsEverySetting(t *testing.T) {
	const path, begin, end = "../../../docs/configuration.md", "<!-- Written from internal/app/config/settings.go by `go test ./internal/app/config -update`. -->\n", "<!-- End of the written part. -->"
	code := func(names ...string) string {
		var cells []string
		for _, name := range names {
			if name != "" && name != "--" {
				cells = append(cells, "`"+name+"`")
			}
		}
		return strings.Join(cells, "<br>")
	}
	var tables strings.Builder
	for _, section := range sections() {
		fmt.Fprintf(&tables, "\n### %s\n\n| Flag and variables | Key | Default | Meaning |\n|---|---|---|---|\n", section.title)
		for _, s := range section.settings {
			if s.Secret {
				s.Help += " *Secret.*"
			}
			fmt.Fprintf(&tables, "| %s | %s | %s | %s |\n", code("--"+s.Flag, s.Variable, s.Twin), code(s.Key), code(s.Default), s.Help)
		}
	}
	before, rest, _ := strings.Cut(read(t, path), begin)
	_, after, _ := strings.Cut(rest, end)
	holdCurrent(t, path, before+begin+tables.String()+"\n"+end+after)
}

func TestJSONSchemaIsCurrent(t *testing.T) {
	root := objectSchema(settings())
	root.Version, root.Title = jsonschema.Version, "proxmox-mcp settings"
	root.Properties.Set(keyVersion, &jsonschema.Schema{Description: "Version of this file's format.", Enum: []any{fileVersion}})
	root.Properties.Set(keyServers, &jsonschema.Schema{
		Description: "Clusters, by name.", Type: "object",
		AdditionalProperties: objectSchema(slices.DeleteFunc(slices.Clone(settings()), func(s *setting) bool { return s.scope < scopeLimits })),
	})
	root.Properties.Set(keyBackupServers, &jsonschema.Schema{Description: "Backup servers, by name.", Type: "object", AdditionalProperties: objectSchema(backupServerKeys())})
	rendered, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	holdCurrent(t, "../../../proxmox-mcp.schema.json", string(rendered)+"\n")
}

func objectSchema(fields []*setting) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
	for _, s := range fields {
		property := &jsonschema.Schema{Description: s.Help}
		switch {
		case s.form.fields != nil:
			property.Type, property.Items = "array", objectSchema(s.form.fields)
		case s.form.choices != nil:
			for _, choice := range s.form.choices {
				property.Enum = append(property.Enum, choice)
			}
		default:
			property.Extras = map[string]any{"type": s.form.types}
		}
		object.Properties.Set(s.Key, property)
		if s.Secret {
			object.Properties.Set(s.Key+"_file", &jsonschema.Schema{Type: "string", Description: "File that holds " + s.Key + "."})
		}
	}
	return object
}
