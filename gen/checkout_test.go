package main

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the expected output and errors in testdata")

// repository is this checkout, as seen from the package's folder.
const repository = ".."

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// smallCheckout unpacks testdata/checkout.txtar, and then the files that replace or join its own.
func smallCheckout(t testing.TB, changes ...txtar.File) *project {
	t.Helper()
	p := &project{root: t.TempDir()}
	for _, file := range append(must(txtar.ParseFile("testdata/checkout.txtar")).Files, changes...) {
		p.put(t, file.Name, string(file.Data))
	}
	return p
}

// realCheckout copies what the generator reads from this repository.
func realCheckout(t *testing.T) *project {
	t.Helper()
	p := &project{root: t.TempDir()}
	for _, dir := range []string{"apispec", "overrides"} {
		if err := os.CopyFS(p.path(dir), os.DirFS(filepath.Join(repository, dir))); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func (p *project) put(t testing.TB, name, content string) {
	t.Helper()
	putFile(t, p.path(name), content)
}

func (p *project) get(name string) string { return string(must(os.ReadFile(p.path(name)))) }

func (p *project) replace(t *testing.T, name, old, replacement string) {
	t.Helper()
	if !strings.Contains(p.get(name), old) {
		t.Fatalf("%s does not hold %q", name, old)
	}
	p.put(t, name, strings.ReplaceAll(p.get(name), old, replacement))
}

// files returns the content of every file, by its path with slashes.
func (p *project) files(t testing.TB) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(p.root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = p.get(name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// succeeds runs gen, and returns what it printed.
func (p *project) succeeds(t *testing.T, args ...string) string {
	t.Helper()
	out, err := runCommand(p.root, args...)
	if err != nil {
		t.Fatalf("gen %v: %v", args, err)
	}
	return out
}

// fails runs gen, and checks that its error holds each of the texts.
func (p *project) fails(t *testing.T, args []string, texts ...string) {
	t.Helper()
	_, err := runCommand(p.root, args...)
	if err == nil {
		t.Fatalf("gen %v succeeded, want an error with %q", args, texts)
	}
	wantAll(t, err.Error(), texts...)
}

func wantAll(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("missing %q in:\n%s", text, got)
		}
	}
}

// goCommand runs go in this repository, with p's generated/ in place of the repository's.
// An overlay, unlike a copy, lets the build cache serve every other package.
func (p *project) goCommand(t *testing.T, verb string, args ...string) string {
	t.Helper()
	root := must(filepath.Abs(repository))
	replaced := map[string]string{}
	for name := range (&project{root: filepath.Join(root, "generated")}).files(t) {
		replaced[filepath.Join(root, "generated", name)] = ""
	}
	for name := range p.files(t) {
		if strings.HasPrefix(name, "generated/") {
			replaced[filepath.Join(root, name)] = p.path(name)
		}
	}
	p.put(t, "overlay.json", string(must(json.Marshal(map[string]any{"Replace": replaced}))))
	command := exec.CommandContext(t.Context(), "go", append([]string{verb, "-overlay", p.path("overlay.json")}, args...)...)
	command.Dir = root
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("go %s %v: %v\n%s", verb, args, err, out)
	}
	return string(out)
}
