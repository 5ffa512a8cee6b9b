package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// Format 1 was released without the key, and its server had these values built in.
func TestOverridesOfFormat1HaveTheReleasedConventions(t *testing.T) {
	t.Parallel()
	p := &project{root: t.TempDir()}
	for _, file := range must(txtar.ParseFile("testdata/format-1.txtar")).Files {
		p.put(t, file.Name, string(file.Data))
	}
	p.succeeds(t)
	const wide = "-_.:@!+=,'$~#&|()[]"
	strict := catalog.Alphabet{Punctuation: "-_."}
	want := &catalog.Conventions{
		PathAlphabets: map[string]catalog.Alphabet{
			"node": strict, "vmid": strict, "snapname": strict, "storage": strict,
			"upid":   {Punctuation: wide, AnyScript: true},
			"userid": {Punctuation: wide, AnyScript: true},
			"volume": {Punctuation: wide, AnyScript: true, Segments: true},
			"cidr":   {Punctuation: "-_.:@", Segments: true},
			"*":      {Punctuation: "-_.:@"},
		},
		MayBeNull:  []catalog.Pattern{"GET /nodes/{node}/lxc/{vmid}/interfaces"},
		NeverEmpty: []catalog.Pattern{"GET */agent/*", "GET */ceph/status", "GET /storage/{storage}"},
		Sort: []catalog.Terms{
			{"pos"}, {"n"}, {"-starttime"}, {"-time", "-uid"}, {"time"}, {"volid"}, {"vmid"}, {"id"}, {"name"}, {"iface"},
			{"storage"}, {"devpath"}, {"Package"}, {"poolid"}, {"userid"}, {"key"}, {"node"},
		},
		Integers: []string{"vmid"},
	}
	got := catalog.New("", p.get("generated/conventions.json"), nil).Conventions()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-released +generated:\n%s", diff)
	}
}

func TestAWrittenConventionReplacesItsKeyAloneAndShowsInTheDiff(t *testing.T) {
	t.Parallel()
	p := smallCheckout(t)
	p.succeeds(t)
	p.put(t, "before.json", p.get("generated/surface.json"))
	p.put(t, overrides.SettingsFile, p.get(overrides.SettingsFile)+"conventions:\n  may_be_null: []\n  path_alphabets: {\"*\": {punctuation: \"-_.:@\"}}\n")
	p.succeeds(t)

	want := overrides.DefaultConventions()
	want.MayBeNull, want.PathAlphabets = nil, map[string]catalog.Alphabet{"*": {Punctuation: "-_.:@"}}
	if diff := cmp.Diff(want, catalog.New("", p.get("generated/conventions.json"), nil).Conventions()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	wantAll(t, p.succeeds(t, "diff", "--format", "list", p.path("before.json")), "conventions: gains in the path value node @", "loses in the path value volume several segments")
	p.fails(t, []string{"diff", p.path("before.json"), "--fail-on", "widening"}, "widening")
}
