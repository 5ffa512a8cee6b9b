package apispec

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryVendoredOperationIsFoundAndDeclaresItsPath(t *testing.T) {
	if len(Majors()) < 2 {
		t.Fatalf("vendored versions: %v", Majors())
	}
	for _, major := range Majors() {
		spec, err := Vendored(major)
		if err != nil {
			t.Fatal(err)
		}
		for _, op := range spec.Operations {
			if spec.Find(op.ID()) != op {
				t.Errorf("%s: %s is not found", spec.PVE, op.ID())
			}
			for _, name := range op.PathParams() {
				if op.Param(name) == nil {
					t.Errorf("%s: %s does not declare %s", spec.PVE, op.ID(), name)
				}
			}
		}
	}
	if _, err := Vendored(5); err == nil {
		t.Error("version 5 was found")
	}
}

func TestFormat1StaysReadable(t *testing.T) {
	specs, err := LoadDir("testdata/format-1")
	if err != nil {
		t.Fatal(err)
	}
	if op := specs[0].Find("POST /widgets"); specs[0].Major() != 9 || !op.TicketOnly || op.Param("net31").Keys["thin"].KeyAlias != "model" {
		t.Errorf("read %+v", op)
	}
}

func TestLoadDirRefuses(t *testing.T) {
	for content, want := range map[string]string{
		`{"format":2,"operations":{"new":"shape"}}`: "pve-9.json: format 2 is newer",
		`{"pve":"9.2"}`:                                `"format" is missing`,
		`{"format":1,"pbs":"9.2"}`:                     "belongs in another file",
		`{"format":1,"pve":"8.4"}`:                     "belongs in another file",
		`{"format":1,"pve":"9.2","operations":[null]}`: "is null",
		`{"format":1,"pve":"9.2","operations":[`:       "unexpected EOF",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, FileName(9)), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadDir(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
	if _, err := LoadDir(t.TempDir()); err == nil {
		t.Error("an empty folder was accepted")
	}
}
