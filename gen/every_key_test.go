package main

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/gen/diff"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

// keyEdit changes one key of the overrides in testdata/every-key.txtar.
type keyEdit struct {
	// key is its path in the editor's schema, after the schema's name.
	key string
	// old stands once in the overrides, and becomes new.
	old, new string
	// want is "rule subject: part of the detail", or because and the reason why no line is due.
	want string
}

const because = "because "

func everyKeyCheckout(t *testing.T) *project {
	t.Helper()
	p := checkoutWithPBS(t, must(txtar.ParseFile("testdata/every-key.txtar")).Files...)
	for _, spec := range []string{"apispec/pve-8.json", "apispec/pve-9.json"} {
		p.replace(t, spec, `"operations":[`, `"operations":[`+p.get("further-operations"))
	}
	return p
}

// schemaKeys lists the paths of the keys that hold a value, and not further keys.
func schemaKeys(path string, schema gjson.Result) (keys []string) {
	for name, property := range schema.Get("properties").ForEach {
		if below := schemaKeys(path+"."+name.Str, property); len(below) > 0 {
			keys = append(keys, below...)
		} else {
			keys = append(keys, path+"."+name.Str)
		}
	}
	for _, inner := range append(schema.Get("anyOf").Array(), schema.Get("items"), schema.Get("additionalProperties")) {
		if inner.IsObject() {
			keys = append(keys, schemaKeys(path, inner)...)
		}
	}
	return keys
}

func TestEveryKeyOfTheOverridesHasAnEdit(t *testing.T) {
	t.Parallel()
	// The lock is written by the generator, so no editor has a schema for it.
	keys := []string{"lock.version", "lock.operations"}
	for name, schema := range (&project{root: repository + "/generated/editor"}).files(t) {
		keys = append(keys, schemaKeys(strings.TrimSuffix(name, ".json"), gjson.Parse(schema))...)
	}
	var edited []string
	for _, edit := range keyEdits {
		edited = append(edited, edit.key)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(keys)), slices.Compact(slices.Sorted(slices.Values(edited)))); diff != "" {
		t.Errorf("make the surface record a new key, and add it to keyEdits (-schema +edits):\n%s", diff)
	}
}

func TestEveryKeyOfTheOverridesShowsInTheDiff(t *testing.T) {
	t.Parallel()
	original := everyKeyCheckout(t)
	original.succeeds(t)
	for _, edit := range keyEdits {
		t.Run(edit.key, func(t *testing.T) {
			t.Parallel()
			p := everyKeyCheckout(t)
			p.apply(t, edit)
			out, err := runCommand(p.root, "diff", "--format", "json", original.path(surface.Path))
			if reason, excused := strings.CutPrefix(edit.want, because); excused {
				wantNoEffect(t, original, p, reason)
				return
			}
			var report diff.Report
			if err != nil || json.Unmarshal([]byte(out), &report) != nil {
				t.Fatalf("%v: %s", err, out)
			}
			head, detail, _ := strings.Cut(edit.want, ": ")
			if !slices.ContainsFunc(report.Changes, func(c diff.Change) bool {
				return string(c.Rule)+" "+c.Subject == head && strings.Contains(c.Detail, detail)
			}) {
				t.Errorf("no %q in:\n%s", edit.want, must(report.Render("list")))
			}
		})
	}
}

func (p *project) apply(t *testing.T, edit keyEdit) {
	t.Helper()
	found := 0
	for name, content := range p.files(t) {
		if count := strings.Count(content, edit.old); count > 0 && strings.HasPrefix(name, "overrides/") {
			found += count
			p.replace(t, name, edit.old, edit.new)
		}
	}
	if found != 1 {
		t.Fatalf("%q stands %d times in the overrides", edit.old, found)
	}
}

// wantNoEffect holds a reason to its word: generation refuses the edit, or gives the server that it gave before.
func wantNoEffect(t *testing.T, original, edited *project, reason string) {
	t.Helper()
	_, err := runCommand(edited.root)
	if refused := strings.Contains(reason, "is refused"); refused != (err != nil) {
		t.Fatalf("no line is due because %s, but generation gave: %v", reason, err)
	} else if refused {
		return
	}
	server := func(p *project) map[string][]string {
		files := map[string][]string{}
		for name, content := range (&project{root: p.path("generated")}).files(t) {
			files[name] = slices.DeleteFunc(strings.Split(content, "\n"), func(line string) bool { return strings.Contains(line, "Example:") })
		}
		return files
	}
	if before, after := server(original), server(edited); !maps.EqualFunc(before, after, slices.Equal) {
		t.Errorf("no line is due because %s, but the server has changed:\n%s", reason, cmp.Diff(before, after))
	}
}
