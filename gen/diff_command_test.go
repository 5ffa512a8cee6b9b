package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/gen/diff"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

// workbench is a small project, with the real toolsets, that a test changes as a maintainer would.
type workbench struct {
	*testing.T
	project
}

func newWorkbench(t *testing.T) *workbench {
	t.Helper()
	w := &workbench{T: t, project: project{root: t.TempDir()}}
	settings, err := os.ReadFile("../overrides/overrides.yaml")
	if err != nil {
		t.Fatal(err)
	}
	w.put("overrides/overrides.yaml", string(settings))
	w.put("overrides/secrets.yaml", "version: 1\nfields: [password]\n")
	return w
}

func (w *workbench) put(name, content string) string { return putFile(w.T, w.path(name), content) }

func (w *workbench) gen(args ...string) string {
	w.Helper()
	out, err := runCommand(w.root, args...)
	if err != nil {
		w.Fatalf("gen %v: %v\n%s", args, err, out)
	}
	return out
}

func (w *workbench) commit() {
	w.Helper()
	for _, args := range []string{"init -q", "add -A", "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm change"} {
		if _, err := w.git(w.Context(), strings.Fields(args)...); err != nil {
			w.Fatal(err)
		}
	}
}

// changes runs the diff, and returns each change as "rule subject".
func (w *workbench) changes(args ...string) []string {
	w.Helper()
	var report diff.Report
	if err := json.Unmarshal([]byte(w.gen(append([]string{"diff", "--format", "json"}, args...)...)), &report); err != nil {
		w.Fatal(err)
	}
	var changes []string
	for _, change := range report.Changes {
		changes = append(changes, string(change.Rule)+" "+change.Subject)
	}
	return changes
}

func (w *workbench) expect(args []string, want ...string) {
	w.Helper()
	if got := w.changes(args...); !slices.Equal(got, want) {
		w.Errorf("diff %v: got %q, want %q", args, got, want)
	}
}

func (w *workbench) importReboot(params string) {
	w.Helper()
	description := `[{"path":"/reboot","info":{"POST":{"parameters":{"additionalProperties":0,"properties":{` + params + `}}}}}]`
	w.gen("import", "--pve", "9.2", w.put("apidoc.js", description))
}

func TestDiffFollowsAReviewThroughGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	w, head := newWorkbench(t), []string{"HEAD"}
	w.importReboot("")
	w.commit()
	if out := w.gen("diff", "HEAD", "--fail-on", "widening"); !strings.Contains(out, "Nothing was compared") {
		t.Errorf("against a revision without a surface: %s", out)
	}
	w.gen()
	w.commit()
	w.expect(head)

	w.put("overrides/operations/a.yaml", "POST /reboot: {tier: all, affects: none, summary: Reboot}\n")
	w.expect(head, "operation-callable POST /reboot")
	w.gen("diff", "HEAD", "--fail-on", "breaking,info")
	if out, err := runCommand(w.root, "diff", "HEAD", "--fail-on", "widening,breaking"); err == nil || !strings.Contains(out, "operation-callable") {
		t.Errorf("a widening gave %v after printing %s", err, out)
	}
	w.gen()
	w.commit()
	w.expect([]string{w.path(surface.Path), "HEAD~1"}, "operation-uncallable POST /reboot")

	w.importReboot(`"force":{"type":"boolean","optional":1}`)
	w.expect(head, "parameter-unreviewed POST /reboot")
	w.gen("accept", "POST /reboot")
	w.expect(head, "parameter-callable POST /reboot")

	for want, args := range map[string][]string{
		"neither a file nor a revision": {"no-such-branch"},
		"has no generated/surface.json": {"HEAD", "HEAD~2"},
		"not a surface file":            {w.path("apispec/pve-9.json")},
		"format 2 is newer":             {w.put("newer.json", `{"format":2,"tools":[]}`)},
		"not a class":                   {"HEAD", "--fail-on", "wide"},
		"needs a revision after the @":  {"HEAD", "--accept", "widening@"},
		"not a format":                  {"HEAD", "--format", "html"},
	} {
		if _, err := runCommand(w.root, append([]string{"diff"}, args...)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("diff %v: got %v, want %q", args, err, want)
		}
	}
}

func TestAReportWithoutChangesOfTheSurfaceNamesTheChangedCode(t *testing.T) {
	w := newHistory(t)
	if out := w.gen("diff", "HEAD"); !strings.HasSuffix(out, "\nNo changes.\n") {
		t.Errorf("nothing has changed, and it says:\n%s", out)
	}
	w.put("internal/core/gate/permit.go", "package gate")
	w.commit()
	w.put("internal/pve/fence/new file.go", "package fence")
	w.put("internal/pve/fence/fence_test.go", "package fence")
	wantAll(t, strings.Join(strings.Fields(w.gen("diff", "HEAD~1")), " "),
		"gate internal/core/gate/permit.go fences internal/pve/fence/new file.go Tool list", "The surface is the same. Changed files of code to read: 2.")
	wantAll(t, w.gen("diff", "HEAD~1", "HEAD"), "permit.go", "to read: 1.")
	wantAll(t, w.gen("diff", w.path(surface.Path)), "The surface is the same. Not compared: the code")
}

// newHistory is a repository whose one commit has two writes without a policy.
func newHistory(t *testing.T) *workbench {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	w := newWorkbench(t)
	const write = `"info":{"POST":{"parameters":{"additionalProperties":0,"properties":{"force":{"type":"boolean","optional":1}}}}}`
	w.gen("import", "--pve", "9.2", w.put("apidoc.js", `[{"path":"/reboot",`+write+`},{"path":"/wipe",`+write+`}]`))
	w.gen()
	w.commit()
	return w
}

func TestAnAcceptanceHoldsOnlyForTheChangesThatWereThere(t *testing.T) {
	w := newHistory(t)
	git := func(args string) { must(w.git(t.Context(), strings.Fields(args)...)) }
	push := func(file, policy string) {
		w.put("overrides/operations/"+file, policy)
		w.gen()
		w.commit()
	}
	const guarded, open = "{tier: all, affects: none, summary: Do, refuse: [force]}", "{tier: all, affects: none, summary: Do}"
	against := func(base string) []string {
		return []string{"diff", base, "--fail-on", "widening,breaking", "--accept", "widening@labelled"}
	}
	git("tag base")
	push("a.yaml", "POST /reboot: "+guarded)
	git("tag labelled")
	w.fails(t, []string{"diff", "base", "--fail-on", "widening", "--accept", "breaking"}, "1 widening")
	w.gen(against("base")...)

	push("a.yaml", "POST /reboot: "+strings.Replace(guarded, "Do", "Reboot", 1))
	w.gen(against("base")...)

	push("b.yaml", "POST /wipe: "+guarded)
	out, err := runCommand(w.root, against("base")...)
	wantAll(t, fmt.Sprint(out, err), "Came after the acceptance (1)\n  widening  operation-callable  POST /wipe", "1 widening since the acceptance")
	w.gen("diff", "base", "--fail-on", "widening", "--accept", "widening")
	w.gen("diff", "base", "--fail-on", "widening", "--accept", "widening@HEAD")

	// Against the base, this is still the one change that was accepted: the operation is callable.
	git("reset -q --hard labelled")
	push("a.yaml", "POST /reboot: "+open)
	out, err = runCommand(w.root, against("base")...)
	wantAll(t, fmt.Sprint(out, err), "POST /reboot: loses refuse force", "1 widening since the acceptance")

	// Nor does the base show that a guard which came with the change has gone again.
	git("reset -q --hard base")
	w.put("overrides/secrets.yaml", "version: 1\nfields: [password, pin]\n")
	push("a.yaml", "POST /reboot: "+guarded)
	w.put("overrides/secrets.yaml", "version: 1\nfields: [password]\n")
	w.fails(t, []string{"diff", "base", "--fail-on", "widening", "--accept", "widening@HEAD"}, "1 widening since the acceptance")

	// A surface file that was not current tells nothing of what the reviewer saw.
	git("reset -q --hard labelled")
	push("b.yaml", "POST /wipe: "+guarded)
	w.put("overrides/operations/b.yaml", "")
	w.commit()
	w.put("overrides/operations/b.yaml", "POST /wipe: "+guarded)
	w.fails(t, []string{"diff", "base", "--fail-on", "widening", "--accept", "widening@HEAD"}, "1 widening since the acceptance")

	// What others have merged meanwhile is not the pull request's.
	git("reset -q --hard base")
	push("b.yaml", "POST /wipe: "+guarded)
	git("tag moved")
	push("a.yaml", "POST /reboot: "+guarded)
	w.gen(against("moved")...)

	// Nor did the reviewer accept the undoing of it.
	push("b.yaml", "POST /wipe: "+open)
	w.fails(t, against("moved"), "1 widening since the acceptance")
}

// Each of these edits of the project's own overrides once passed as harmless.
func TestEditsThatWidenDoNotPass(t *testing.T) {
	t.Parallel()
	const core = "overrides/tools/core.yaml"
	peek := `
- name: peek
  operation: GET /nodes/{node}/qemu/{vmid}/agent/file-read
  description: Look at a file.
  params: {file: {description: Its path.}}
`
	for want, edit := range map[string]func(*project){
		"keep the tool in agent alone": func(p *project) { p.put(t, core, p.get(core)+peek+"  also_in: [agent]\n") },
		"guarded-tool-added":           func(p *project) { p.put(t, core, p.get(core)+peek) },
		"create_ceph_pool: the handler goes from func CreateCephPool to generated": func(p *project) {
			const file = "overrides/tools/ceph.yaml"
			handler := regexp.MustCompile(`func: CreateCephPool\n  operations:.*\n(    - .*\n)*`)
			p.put(t, file, handler.ReplaceAllString(p.get(file), "operation: POST /nodes/{node}/ceph/pool\n"))
		},
		"gains the privilege Sys.Console": func(p *project) { p.replace(t, "overrides/privileges.yaml", "        extra: true\n", "") },
	} {
		p := realCheckout(t)
		edit(p)
		out, err := runCommand(p.root, "diff", "--format", "list", "--fail-on", "widening", filepath.Join(repository, surface.Path))
		if err == nil || !strings.Contains(out+err.Error(), want) {
			t.Errorf("got %v, want a failure with %q:\n%s", err, want, out)
		}
	}
}

func TestTheStepFrom91To92MakesNothingNewCallable(t *testing.T) {
	reference := os.Getenv("PVE_REFERENCE_DIR")
	if reference == "" {
		t.Skip("PVE_REFERENCE_DIR is not set")
	}
	w := newWorkbench(t)
	update := func(release string) {
		w.gen("import", "--pve", release, filepath.Join(reference, "schemas", "pve-"+release+".js.gz"))
	}
	update("9.1")
	w.gen()
	update("9.2")

	m, err := w.resolve()
	if err != nil {
		t.Fatal(err)
	}
	changes := w.changes(w.path(surface.Path), "--fail-on", "widening,breaking")
	for _, change := range changes {
		id, added := strings.CutPrefix(change, "operation-added ")
		if !added || m.Operation(id).Judge(nil).Refusal == "" {
			t.Errorf("%s: not a new operation that is refused", change)
		}
	}
	if len(changes) != 26 {
		t.Fatalf("%d new operations, want 26: %q", len(changes), changes)
	}

	w.gen()
	const reviewed = "GET /cluster/sdn/prefix-lists"
	w.put("overrides/operations/a.yaml", reviewed+": {tier: read, summary: List prefix lists}\n")
	w.expect([]string{w.path(surface.Path)}, "operation-callable "+reviewed)
	if m, err = w.resolve(); err != nil || m.Operation(reviewed).Judge(nil).Refusal != "" {
		t.Errorf("%s is still refused with a policy: %v", reviewed, err)
	}
}
