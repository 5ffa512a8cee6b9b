package search_test

import (
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

func library() *search.Index {
	drive := &apispec.Operation{Method: "PUT", Path: "/drives/{id}", Params: map[string]*apispec.Schema{
		"id": {}, "eject-after": {}, "lto": {Keys: map[string]*apispec.Schema{"wrm": {}}},
	}}
	return search.NewIndex(slices.Values([]*catalog.Operation{
		{ID: "GET /tape/media", Policy: &catalog.Policy{Summary: "List the tapes"}},
		{ID: "GET /vms", Policy: &catalog.Policy{Summary: "List the VM backups"}},
		{ID: "PUT /drives/{id}", Policy: &catalog.Policy{Summary: "Change a unit"}, Versions: []catalog.Version{{Schema: drive}}},
	}), []search.Tool{{Name: "shelve", MadeFor: []string{"GET /tape/media"}}}, search.Vocabulary{
		Synonyms:   map[string]string{"tape": "cartridge"},
		Parameters: map[string]string{".wrm": "write once"},
		Beyond:     []search.Wish{{Asked: []string{"clean wash, head"}, Unless: "count", Advice: "use a cloth"}},
		Family:     func(id string) string { return id },
	})
}

func TestAProductsWordsComeFromItsVocabularyAndItsTools(t *testing.T) {
	for _, query := range []string{"cartridges", "shelve it"} {
		if hits := library().Ask(query).Operations(5); len(hits) != 1 || hits[0].ID != "GET /tape/media" {
			t.Errorf("%s found %v", query, hits)
		}
	}
	if hits := library().Ask("qemu").Operations(5); len(hits) != 0 {
		t.Errorf("another product's synonym found %v", hits)
	}
}

func TestAParameterCountsWhereAllOfItsWordsAreAsked(t *testing.T) {
	for query, want := range map[string]string{"eject it after use": "eject-after", "write only once": "lto", "wrm": "lto"} {
		if hits := library().Ask(query).Operations(5); len(hits) != 1 || !slices.Equal(hits[0].Parameters, []string{want}) {
			t.Errorf("%s found %v, want the parameter %s", query, hits, want)
		}
	}
	for _, query := range []string{"once", "id"} {
		if hits := library().Ask(query).Operations(5); len(hits) != 0 {
			t.Errorf("%s found %v", query, hits)
		}
	}
}

func TestAWishNeedsAWordOfEachGroup(t *testing.T) {
	for query, want := range map[string]string{"washing the heads": "use a cloth", "clean up": "", "count the head cleanings": ""} {
		if advice := library().Beyond(query); advice != want {
			t.Errorf("%s: %q, want %q", query, advice, want)
		}
	}
}
