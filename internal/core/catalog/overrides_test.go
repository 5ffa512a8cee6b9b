package catalog_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

func TestEveryEntryIsSoundAndSurvivesJSON(t *testing.T) {
	all := generated.Catalog()
	for id := range all.IDs() {
		operation := all.Find(id)
		if operation.Policy == nil {
			continue
		}
		for _, problem := range operation.Lint() {
			t.Errorf("%s: %s", id, problem)
		}
		for other := range operation.Policy.AmountsTo {
			if all.Find(other) == nil {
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
	secrets, find := generated.Secrets(), generated.Catalog().Find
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
