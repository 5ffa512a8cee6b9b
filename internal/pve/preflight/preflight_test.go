package preflight

import (
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

func TestEveryPreflightExistsAndIsUsed(t *testing.T) {
	used := map[catalog.Preflight]bool{}
	for _, policy := range generated.Catalog().Policies() {
		for _, name := range policy.Preflight {
			used[name] = true
		}
	}
	if len(All()) != len(pve.Preflights) {
		t.Errorf("%d are written, and %d can be named", len(All()), len(pve.Preflights))
	}
	for _, name := range pve.Preflights {
		if All()[name] == nil || !used[name] {
			t.Errorf("%s: written %v, used %v", name, All()[name] != nil, used[name])
		}
	}
}

func TestAnIPSetEntryAsItIsStored(t *testing.T) {
	for given, want := range map[string]string{"10.1.2.3/32": "10.1.2.3", "10.1.2.3/16": "10.1.0.0/16", "2001:DB8:0::1": "2001:db8::1", "dc/Office": "dc/Office"} {
		if got := storedEntry(given); got != want {
			t.Errorf("%s: %s, want %s", given, got, want)
		}
	}
}

// A settings tool adds the digest that it has read, which must not make a request more dangerous.
func TestADigestChangesNoVerdict(t *testing.T) {
	for id := range generated.Catalog().IDs() {
		operation := generated.Catalog().Find(id)
		if !strings.HasPrefix(id, "PUT ") || operation.Newest().Params["digest"] == nil {
			continue
		}
		if plain, signed := operation.Judge(nil), operation.Judge(url.Values{"digest": {"0"}}); !reflect.DeepEqual(plain, signed) {
			t.Errorf("%s: %+v, and with a digest %+v", id, plain, signed)
		}
	}
}
