package main

import (
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
)

const migrate = "POST /nodes/{node}/qemu/{vmid}/migrate"

func compareWithFile(t *testing.T, name string, got *txtar.Archive) {
	t.Helper()
	if *update {
		(&project{root: "."}).put(t, name, string(txtar.Format(got)))
	}
	if diff := cmp.Diff(string(must(os.ReadFile(name))), string(txtar.Format(got))); diff != "" {
		t.Errorf("%s differs; if that is intended, run go test ./gen -update (-want +got):\n%s", name, diff)
	}
}

func TestOutputMatchesTheGoldenFilesAndCompiles(t *testing.T) {
	t.Parallel()
	p := smallCheckout(t)
	p.succeeds(t)
	files, got := p.files(t), &txtar.Archive{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if slices.Contains([]string{".go", ".jsonl", ".lock", ".md"}, path.Ext(name)) {
			got.Files = append(got.Files, txtar.File{Name: name, Data: []byte(files[name])})
		}
	}
	compareWithFile(t, "testdata/golden.txtar", got)
	p.goCommand(t, "build", "./generated")
}

// Each archive holds files that spoil the small checkout, and last the error that they cause.
func TestProblemsAreReportedTogetherAndChangeNoFile(t *testing.T) {
	t.Parallel()
	for _, name := range must(filepath.Glob("testdata/errors/*.txtar")) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive := must(txtar.ParseFile(name))
			last := len(archive.Files) - 1
			p := smallCheckout(t, archive.Files[:last]...)
			p.put(t, "generated/earlier.go", "package generated")
			before := p.files(t)
			_, err := runCommand(p.root)
			if err == nil {
				t.Fatal("generation succeeded")
			}
			archive.Files[last].Data = []byte(err.Error() + "\n")
			compareWithFile(t, name, archive)
			if diff := cmp.Diff(before, p.files(t)); diff != "" {
				t.Errorf("the failed run changed files:\n%s", diff)
			}
		})
	}
}

// The committed files come from another process, so this also shows that the output is deterministic.
func TestTheRepositoryIsCurrent(t *testing.T) {
	t.Parallel()
	(&project{root: repository}).succeeds(t, "--check")
}

func TestCheckNamesWhatGeneratingThenMends(t *testing.T) {
	t.Parallel()
	p := smallCheckout(t)
	p.succeeds(t)
	p.succeeds(t, "--check")
	current := p.files(t)

	p.put(t, "generated/tools.go", "not Go at all")
	p.put(t, "generated/ops/left_over.go", "package ops")
	p.put(t, "docs/tools.md", "")
	if err := os.Remove(p.path("generated/catalog.go")); err != nil {
		t.Fatal(err)
	}
	spoiled := p.files(t)
	p.fails(t, []string{"--check"},
		"stale: generated/tools.go", "stale: docs/tools.md", "stray: generated/ops/left_over.go", "missing: generated/catalog.go")
	if !maps.Equal(spoiled, p.files(t)) {
		t.Error("--check changed files")
	}
	for range 5 {
		p.succeeds(t)
		if diff := cmp.Diff(current, p.files(t)); diff != "" {
			t.Fatalf("generating again gave other files:\n%s", diff)
		}
	}
}

func TestThePageOfAToolsetGoesWithItAndNoOtherFile(t *testing.T) {
	t.Parallel()
	p := smallCheckout(t)
	const toolset, page = "  - {name: spare, description: Not for long.}\n", "docs/tools/spare.md"
	p.replace(t, overrides.SettingsFile, "toolsets:\n", "toolsets:\n"+toolset)
	p.succeeds(t)
	wantAll(t, p.get("docs/tools.md"), "[spare](tools/spare.md)")
	p.put(t, "docs/tools/notes.md", "# My notes\n")
	p.put(t, "docs/tools/copy.md", p.get(page))
	p.put(t, "docs/tools/drafts.md/first.md", p.get(page))
	p.succeeds(t, "--check")

	p.replace(t, overrides.SettingsFile, toolset, "")
	p.fails(t, []string{"--check"}, "stray: "+page, "stale: docs/tools.md")
	p.succeeds(t)
	left := slices.Sorted(maps.Keys((&project{root: p.path("docs/tools")}).files(t)))
	if want := []string{"copy.md", "core.md", "drafts.md/first.md", "extra.md", "notes.md"}; !slices.Equal(left, want) {
		t.Errorf("docs/tools holds %v, want %v", left, want)
	}
}

func TestRemovingAParameterFailsAtTheLineThatUsesIt(t *testing.T) {
	t.Parallel()
	p := smallCheckout(t)
	const parameter = `,"with-local-disks":{"type":"boolean","optional":true}`
	p.replace(t, "apispec/pve-9.json", parameter, "")
	p.fails(t, nil, "overrides/tools/core.yaml:9: migrate_vm: "+migrate+" has no parameter with-local-disks in Proxmox VE 9")
	p.replace(t, "apispec/pve-8.json", parameter, "")
	p.fails(t, nil, "overrides/tools/core.yaml:9: migrate_vm: "+migrate+` has no parameter "with-local-disks"`)
}

func TestANewParameterIsUnreviewedUntilAccepted(t *testing.T) {
	t.Parallel()
	p := smallCheckout(t)
	refusal := func() string {
		return must(p.resolve()).Operation(migrate).Judge(map[string][]string{"with-conntrack-state": {"1"}}).Refusal
	}
	p.succeeds(t)
	wantAll(t, refusal(), "not been reviewed")
	wantAll(t, p.succeeds(t, "coverage"), migrate+": with-conntrack-state")

	p.replace(t, "overrides/operations/all.yaml", "allow: [target,", "allow: [with-conntrack-state, target,")
	p.replace(t, "overrides/tools/core.yaml", "    target:", "    with_conntrack_state: {pve: [9], description: Keep connections.}\n    target:")
	p.fails(t, nil, "core.yaml:7:", `go run ./gen accept "`+migrate+`"`)
	p.fails(t, []string{"accept", "POST /nodes/{node}/qemu/{vmid}/migrat"}, "did you mean "+migrate)
	p.fails(t, []string{"accept", "GET /version"}, "has no policy")

	wantAll(t, p.succeeds(t, "accept", migrate), "accepted with-conntrack-state")
	wantAll(t, p.get(overrides.LockFile), "target, with-conntrack-state, with-local-disks]")
	if got := refusal(); got != "" {
		t.Errorf("the accepted parameter is refused: %s", got)
	}
	p.succeeds(t, "--check")
}

func TestCoverageCountsEachVersion(t *testing.T) {
	t.Parallel()
	got := strings.Join(strings.Fields(smallCheckout(t).succeeds(t, "coverage")), " ")
	wantAll(t, got,
		"8.4 9.2 any operations 9 10 10 callable 7 8 8 used by named tools 7 8 8 reserved for a tool 0 0 0 denied 1 1 1 unreviewed 1 1 1",
		"POST /nodes/{node}/execute: runs other API calls past this policy",
		"scaffold OPERATION): GET /version")
}

func TestAScaffoldGeneratesOnceItsBlanksAreFilled(t *testing.T) {
	t.Parallel()
	p := smallCheckout(t)
	p.fails(t, []string{"scaffold", "POST /nodes/{node}/execute"}, "is denied")

	policy, entry, _ := strings.Cut(p.succeeds(t, "scaffold", "GET /version"), "\n\n")
	p.put(t, "overrides/operations/new.yaml", policy)
	p.put(t, "overrides/tools/extra.yaml", entry)
	p.fails(t, nil, "summary", "has no description")

	p.replace(t, "overrides/operations/new.yaml", `""`, "Show the version")
	p.replace(t, "overrides/tools/extra.yaml", `""`, "get_version")
	p.succeeds(t)
	wantAll(t, p.get("generated/extra_tools.go"), "call.Read(ctx, ops.GetVersion{})")
}

func TestOneEntryMakesAWorkingTool(t *testing.T) {
	t.Parallel()
	p := realCheckout(t)
	const file = "overrides/tools/core.yaml"
	p.put(t, file, p.get(file)+`
- name: resize_memory
  operation: PUT /nodes/{node}/{guest}/{vmid}/config
  description: Set a guest's memory.
  params:
    mib: {from: memory, type: integer, minimum: 64, required: true, description: The new size.}
  result: settings
`)
	p.succeeds(t)
	p.put(t, "generated/added_test.go", string(must(os.ReadFile("testdata/added_tool_test.go"))))
	wantAll(t, p.goCommand(t, "test", "-vet=off", "-v", "./generated"), "--- PASS: TestTheAddedTool")
}

func TestEveryKeyOfAWritesPropertyStringsIsLocked(t *testing.T) {
	t.Parallel()
	const config = "PUT /nodes/{node}/qemu/{vmid}/config"
	root := os.DirFS("..")
	source, _ := overrides.Load(root)
	source.Lock.Operations[config] = slices.DeleteFunc(source.Lock.Operations[config], func(name string) bool { return name == "scsi[n].import-from" })
	m, _ := model.Resolve(must(apispec.LoadDir("../apispec")), source)
	if got := m.Operation(config).UnreviewedParams; !slices.Equal(got, []string{"scsi[n].import-from"}) {
		t.Errorf("unreviewed: %v", got)
	}
}

func TestOverridesOfFormat1StillGenerate(t *testing.T) {
	t.Parallel()
	p := &project{root: t.TempDir()}
	for _, file := range must(txtar.ParseFile("testdata/format-1.txtar")).Files {
		p.put(t, file.Name, string(file.Data))
	}
	p.succeeds(t)
	wantAll(t, p.get("generated/core_tools.go"), `"migrate_vm"`)
	wantAll(t, p.succeeds(t, "coverage"), migrate+": with-conntrack-state")
}

func TestANoBreakSpaceCannotHideASecretsName(t *testing.T) {
	t.Parallel()
	p := smallCheckout(t, txtar.File{Name: "overrides/secrets.yaml", Data: []byte("version: 1\nfields: [cipassword,\u00a0password]\n")})
	p.fails(t, nil, "overrides/secrets.yaml:2:", "no-break space")
}

func TestGoGenerateFillsAnEmptiedFolder(t *testing.T) {
	t.Parallel()
	p := realCheckout(t)
	for _, dir := range []string{"gen", "internal/core", "internal/pve", "internal/pbs"} {
		if err := os.CopyFS(p.path(dir), os.DirFS(filepath.Join(repository, dir))); err != nil {
			t.Fatal(err)
		}
	}
	original := &project{root: repository}
	p.put(t, "go.mod", original.get("go.mod"))
	p.put(t, "go.sum", original.get("go.sum"))
	p.put(t, "generated/stray.go", "package generated")
	command := exec.CommandContext(t.Context(), "go", "generate", "./...")
	command.Dir = p.root
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if !maps.Equal((&project{root: p.path("generated")}).files(t), (&project{root: original.path("generated")}).files(t)) {
		t.Error("go generate did not write the repository's generated files")
	}
}
