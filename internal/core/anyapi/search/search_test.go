package search_test

import (
	"maps"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

func TestAProductsWordsComeFromItsVocabularyAlone(t *testing.T) {
	index := search.NewIndex(maps.All(map[string]*catalog.Policy{
		"GET /tape/media": {Summary: "List the tapes"},
		"GET /vms":        {Summary: "List the VM backups"},
	}), search.Vocabulary{Synonyms: map[string]string{"tape": "cartridge"}, Family: func(id string) string { return id }})
	if hits := index.Search("cartridges", 5); len(hits) != 1 || hits[0].ID != "GET /tape/media" {
		t.Errorf("its synonym found %v", hits)
	}
	if hits := index.Search("qemu", 5); len(hits) != 0 {
		t.Errorf("another product's synonym found %v", hits)
	}
}
