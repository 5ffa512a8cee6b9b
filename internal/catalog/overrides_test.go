package catalog_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/catalog"
)

// reviewed joins the overrides to the vendored schemas without the generator, which depends on this package.
var reviewed = sync.OnceValues(func() (map[string]*catalog.Operation, error) {
	operations := map[string]*catalog.Operation{}
	for _, major := range slices.Backward(apispec.Majors()) {
		spec, err := apispec.Vendored(major)
		if err != nil {
			return nil, err
		}
		for _, schema := range spec.Operations {
			if operations[schema.ID()] == nil {
				operations[schema.ID()] = &catalog.Operation{ID: schema.ID()}
			}
			operation := operations[schema.ID()]
			operation.Versions = append(operation.Versions, catalog.Version{Majors: []int{major}, Schema: schema})
		}
	}
	files, err := filepath.Glob("../../overrides/operations/*.yaml")
	for _, file := range files {
		var policies map[string]*catalog.Policy
		if err := readYAML(file, &policies); err != nil {
			return nil, err
		}
		for id, policy := range policies {
			if operation := operations[id]; operation != nil {
				operation.Policy = policy
			}
		}
	}
	return operations, err
})

func readYAML(file string, into any) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return yaml.UnmarshalWithOptions(text, into, yaml.Strict())
}

func operations(t *testing.T) map[string]*catalog.Operation {
	t.Helper()
	all, err := reviewed()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestEveryEntryIsSoundAndSurvivesJSON(t *testing.T) {
	all := operations(t)
	for id, operation := range all {
		if operation.Policy == nil {
			continue
		}
		for _, problem := range operation.Lint() {
			t.Errorf("%s: %s", id, problem)
		}
		for other := range maps.Keys(operation.Policy.AmountsTo) {
			if all[other] == nil {
				t.Errorf("%s amounts to %s, which does not exist", id, other)
			}
		}
		encoded, err := json.Marshal(operation.Policy)
		decoded := new(catalog.Policy)
		if err == nil {
			err = json.Unmarshal(encoded, decoded)
		}
		if diff := cmp.Diff(operation.Policy, decoded); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", id, err, diff)
		}
	}
}

func TestSecretsAreSound(t *testing.T) {
	var secrets catalog.Secrets
	if err := readYAML("../../overrides/secrets.yaml", &secrets); err != nil {
		t.Fatal(err)
	}
	find := func(id string) *catalog.Operation { return operations(t)[id] }
	for _, problem := range secrets.Lint(find) {
		t.Error(problem)
	}
	broken := catalog.Secrets{Version: 1, Fields: []string{"pass*"}, Places: []catalog.SecretPlace{
		{Operations: []string{"GET /nope", "POST /storage"}, Request: []catalog.SecretField{"nope", "keyring:half"}},
	}}
	if problems := broken.Lint(find); len(problems) != 4 {
		t.Errorf("want a problem each for the pattern, the operation, the part and the parameter, got %q", problems)
	}
	if problems := (&catalog.Secrets{Version: 2}).Lint(find); len(problems) != 1 {
		t.Errorf("a newer format gives %q", problems)
	}
}
