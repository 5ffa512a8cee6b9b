package main

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

const (
	sweep       = "POST /vaults/sweep"
	pbsPolicies = "overrides/pbs/operations/all.yaml"
	pbsTools    = "overrides/pbs/tools/pbs.yaml"
)

// checkoutWithPBS is smallCheckout with testdata/pbs.txtar.
func checkoutWithPBS(t testing.TB, changes ...txtar.File) *project {
	t.Helper()
	return smallCheckout(t, append(must(txtar.ParseFile("testdata/pbs.txtar")).Files, changes...)...)
}

// generatedWithPBS has been generated from, so that a change can be compared with its surface file.
func generatedWithPBS(t *testing.T) *workbench {
	t.Helper()
	w := &workbench{T: t, project: *checkoutWithPBS(t)}
	w.gen()
	return w
}

// nextPBS describes the backup server of testdata/pbs.txtar with one more operation, and with these parameters for sweep.
func nextPBS(params ...string) string {
	for i, name := range params {
		params[i] = `"` + name + `":{"type":"boolean","optional":1}`
	}
	const open = `"permissions":{"user":"all"},"parameters":{"additionalProperties":false`
	return `var apiSchema = [{"path":"/","info":{"GET":{"description":"Directory index."}},"children":[
{"path":"/reels/discard","info":{"GET":{"parameters":{"additionalProperties":false}}}},
{"path":"/reels/rewind","info":{"GET":{` + open + `}}}},
{"path":"/vaults","info":{"GET":{` + open + `},"returns":{"type":"array","items":{"type":"object","properties":
  {"swept":{"type":"integer"},"size":{"type":"integer"},"vault":{"type":"string"}}}}}}},
{"path":"/vaults/sweep","info":{"POST":{` + open + `,"properties":{` + strings.Join(params, ",") + `}}}}},
{"path":"/version","info":{"GET":{` + open + `},"returns":{"type":"object"}}}},
{"path":"/winch","info":{"POST":{}}}]}];`
}

func TestImportWritesABackupServersOwnFile(t *testing.T) {
	t.Parallel()
	server := serveAt(t, "/docs/api-viewer/apidoc.js", nextPBS())
	pin := client.Fingerprint(server.Certificate())
	for name, args := range map[string][]string{
		"file":      {putFile(t, filepath.Join(t.TempDir(), "apidoc.js"), nextPBS())},
		"address":   {server.URL, "--fingerprint", pin},
		"whole URL": {server.URL + "/docs/api-viewer/apidoc.js", "--fingerprint", pin},
	} {
		p := &project{root: t.TempDir()}
		wantAll(t, p.succeeds(t, append([]string{"import", "--pbs", "5.1"}, args...)...),
			"left out: a directory index at GET /\n", "apispec/pbs-5.json: Proxmox Backup Server 5.1, 6 operations")
		specs, err := apispec.PBS.LoadDir(p.path("apispec"))
		if err != nil || specs[0].PBS != "5.1" || specs[0].Find(sweep) == nil || len(p.files(t)) != 1 {
			t.Errorf("%s: got %v, %v", name, specs, err)
		}
	}
}

func TestAFailedImportOrUpdateOfABackupServerChangesNothing(t *testing.T) {
	t.Parallel()
	server := serveAt(t, "/docs/api-viewer/apidoc.js", nextPBS())
	file := func(content string) string { return putFile(t, filepath.Join(t.TempDir(), "file"), content) }
	w := generatedWithPBS(t)
	before := w.files(t)
	for want, args := range map[string][]string{
		"proxmox-backup-manager cert info": {"--pbs", "4.3", server.URL},
		"https://pbs.example:8007":         {"--pbs", "4.3", w.path("absent")},
		`--pbs: "four" is not a release`:   {"--pbs", "four", file(nextPBS())},
		"import Proxmox VE's with --pve":   {"--pbs", "4.3", file(oneOperation)},
		"a backup server's with --pbs":     {"--pve", "4.3", file(nextPBS())},
		"[pbs pve] were all set":           {"--pve", "9.2", "--pbs", "4.3", file(nextPBS())},
		"[pve pbs] is required":            {file(nextPBS())},
	} {
		w.fails(t, append([]string{"import"}, args...), want)
		w.fails(t, append([]string{"update"}, args...), want)
	}
	w.fails(t, []string{"update", "--pbs", "4.3", file(nextPBS("shallow"))}, pbsPolicies+":4: "+sweep, "apispec/pbs-4.json is as it was")
	if diff := cmp.Diff(before, w.files(t)); diff != "" {
		t.Errorf("files have changed:\n%s", diff)
	}
}

func TestAnUpdateOfTheBackupServerNamesCommandsThatFinishItsReview(t *testing.T) {
	t.Parallel()
	w := generatedWithPBS(t)
	before := w.files(t)
	report := w.gen("update", "--pbs", "4.3", putFile(t, filepath.Join(t.TempDir(), "apidoc.js"), nextPBS("deep", "wet")))
	wantAll(t, report, "From Proxmox Backup Server 4.2 to 4.3.", "wet cannot be sent yet ("+pbsPolicies+":4)", "Wrote apispec/pbs-4.json")
	w.gen("--check")
	for name, content := range w.files(t) {
		if content != before[name] && name != surface.Path && name != "docs/tools.md" && !strings.Contains(name, "pbs") {
			t.Errorf("%s has changed, which is not the backup server's", name)
		}
	}

	refusal := func() string {
		return must(w.resolve()).Companions[0].Operation(sweep).Judge(url.Values{"wet": {"1"}}).Refusal
	}
	wantAll(t, refusal(), "not been reviewed")
	wantAll(t, w.gen("coverage"), "pbs:"+sweep+": wet", "pbs:POST /winch")
	var printed string
	for _, command := range regexp.MustCompile(`go run \./gen (accept|scaffold) "(.*)"`).FindAllStringSubmatch(report, -1) {
		printed += w.gen(command[1], command[2])
	}
	wantAll(t, printed, "accepted wet", "# overrides/pbs/operations/AREA.yaml\nPOST /winch:")
	wantAll(t, w.get("overrides/pbs/parameters.lock"), sweep+": [deep, wet]")
	if got := refusal(); got != "" {
		t.Errorf("the accepted parameter is refused: %s", got)
	}
}

func TestAcceptTellsTheProductsApart(t *testing.T) {
	t.Parallel()
	w := generatedWithPBS(t)
	// Both products now have the operation, each with a parameter that is unreviewed.
	w.replace(t, "apispec/pbs-4.json", `"operations":[`,
		`"operations":[{"method":"POST","path":"/nodes/{node}/qemu/{vmid}/migrate","params":{"node":{},"vmid":{},"far":{"type":"boolean","optional":true}}},`)
	w.put(pbsPolicies, w.get(pbsPolicies)+migrate+": {tier: all, affects: none, summary: Move}\n")
	w.put("overrides/pbs/parameters.lock", w.get("overrides/pbs/parameters.lock")+"  "+migrate+": []\n")
	w.gen("accept", "pbs:"+migrate)
	m := must(w.resolve())
	if own, other := m.Companions[0].Operation(migrate).UnreviewedParams, m.Operation(migrate).UnreviewedParams; len(own) != 0 || len(other) != 1 {
		t.Errorf("unreviewed are %v of the backup server, and %v of Proxmox VE", own, other)
	}
	w.fails(t, []string{"accept", sweep}, "only Proxmox Backup Server has", `write "pbs:`+sweep+`"`)
	w.fails(t, []string{"accept", "pbs:GET /version"}, "has no policy", `scaffold "pbs:GET /version"`)
	w.fails(t, []string{"accept", "pbs:POST /vaults/swep"}, "did you mean pbs:"+sweep)
}

func TestAScaffoldForTheBackupServerGeneratesInItsFolder(t *testing.T) {
	t.Parallel()
	w := generatedWithPBS(t)
	w.fails(t, []string{"scaffold", "pbs:GET /reels/discard"}, "is denied")
	scaffold := w.gen("scaffold", "pbs:GET /version")
	if inTwoWords := w.gen("scaffold", "pbs:GET", "/version"); inTwoWords != scaffold {
		t.Errorf("without quotes it gives:\n%s", inTwoWords)
	}
	wantAll(t, scaffold, "# overrides/pbs/operations/AREA.yaml", "# overrides/pbs/tools/TOOLSET.yaml")
	policy, entry, _ := strings.Cut(scaffold, "\n\n")
	w.put(pbsPolicies, w.get(pbsPolicies)+strings.ReplaceAll(policy, `""`, "Show the version"))
	w.put(pbsTools, w.get(pbsTools)+strings.ReplaceAll(entry, `""`, "get_pbs_version"))
	// Proxmox VE's operation of the same name stays unreviewed.
	w.expect([]string{w.path(surface.Path)}, "operation-callable pbs:GET /version", "guarded-tool-added pbs:get_pbs_version", "wording-changed pbs:get_pbs_version")
	w.gen()
	wantAll(t, w.get("generated/pbs/pbs_tools.go"), "call.Read(ctx, ops.GetVersion{})", `Part: "size", As: "gib"`, `Part: "swept", As: "time"`)
}

func TestTheDiffMarksAGETThatGainsOrLosesWrites(t *testing.T) {
	t.Parallel()
	w := generatedWithPBS(t)
	against := []string{w.path(surface.Path)}
	const plain, marked = "summary: Rewind a reel}", "summary: Rewind a reel, writes: true}"
	w.replace(t, pbsPolicies, plain, marked)
	w.expect(against, "guard-added pbs:GET /reels/rewind")
	w.gen()

	w.replace(t, pbsPolicies, marked, plain)
	w.expect(against, "guard-removed pbs:GET /reels/rewind")
	out, err := runCommand(w.root, "diff", "--fail-on", "widening", against[0])
	if err == nil || !strings.Contains(out, pbsPolicies+":2") {
		t.Errorf("got %v after printing:\n%s", err, out)
	}

	w.replace(t, pbsPolicies, plain, marked)
	w.put(pbsTools, w.get(pbsTools)+"- {name: rewind_reel, operation: GET /reels/rewind, description: Rewind.}\n")
	if got := w.changes(against...); !slices.Contains(got, "write-tool-added pbs:rewind_reel") {
		t.Errorf("a tool that sends it gives %q", got)
	}
	w.gen()
	wantAll(t, w.get("generated/pbs/pbs_tools.go"), "call.Write(ctx, ops.GetReelsRewind{})")
}

func TestAProductThatComesOrGoesShowsInTheDiff(t *testing.T) {
	t.Parallel()
	with, without := generatedWithPBS(t), smallCheckout(t)
	without.succeeds(t)
	wantAll(t, with.gen("diff", "--format", "list", without.path(surface.Path)), "operation-callable", "pbs:"+sweep, "pbs:list_vaults")
	with.fails(t, []string{"diff", "--fail-on", "widening", without.path(surface.Path)}, "widening")
	without.fails(t, []string{"diff", "--fail-on", "breaking", with.path(surface.Path)}, "breaking")
}

// The server does not build without the backup server's code.
func TestOverridesWithoutAFolderForAProductLeaveItsCodeAlone(t *testing.T) {
	t.Parallel()
	w := generatedWithPBS(t)
	code := &project{root: w.path("generated/pbs")}
	before := code.files(t)
	if err := os.RemoveAll(w.path("overrides/pbs")); err != nil {
		t.Fatal(err)
	}
	w.gen()
	w.gen("--check")
	if !maps.Equal(before, code.files(t)) {
		t.Errorf("of %v there remain %v", slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(code.files(t))))
	}
}

func TestNoOperationOfEitherProductIsUnreviewed(t *testing.T) {
	t.Parallel()
	report := (&project{root: repository}).succeeds(t, "coverage")
	wantAll(t, report, "Proxmox VE ", "\nProxmox Backup Server ")
	reviewed := regexp.MustCompile(`(?m)^ *unreviewed( +0)+$`).FindAllString(report, -1)
	if len(reviewed) != len(apispec.Products) || strings.Contains(report, "gen accept") {
		t.Errorf("something is unreviewed:\n%s", report)
	}
}
