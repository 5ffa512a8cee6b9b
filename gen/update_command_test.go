package main

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

// rebootWith describes a release whose one operation has these parameters.
func rebootWith(t *testing.T, params ...string) string {
	t.Helper()
	for i, name := range params {
		params[i] = `"` + name + `":{"type":"boolean","optional":1}`
	}
	description := `[{"path":"/reboot","info":{"POST":{"parameters":{"additionalProperties":0,"properties":{` + strings.Join(params, ",") + `}}}}}]`
	return putFile(t, filepath.Join(t.TempDir(), "apidoc.js"), description)
}

func beforeAnUpdate(t *testing.T) *workbench {
	t.Helper()
	w := newWorkbench(t)
	w.put("overrides/operations/a.yaml", "POST /reboot: {tier: all, affects: none, summary: Reboot, refuse: [force]}\n")
	w.gen("import", "--pve", "9.1", rebootWith(t, "force"))
	w.gen()
	return w
}

func TestAnUpdateImportsReportsAndGenerates(t *testing.T) {
	t.Parallel()
	w := beforeAnUpdate(t)
	wantAll(t, w.gen("update", "--pve", "9.2", rebootWith(t, "force", "now")),
		"now cannot be sent yet (overrides/operations/a.yaml:1)", `go run ./gen accept "POST /reboot"`, "From Proxmox VE 9.1 to 9.2.", "Wrote apispec/pve-9.json")
	w.gen("--check")
	wantAll(t, w.gen("update", "--pve", "10.0", rebootWith(t, "force")), "From Proxmox VE 9.2 to 9.2 and 10.0.", "Wrote apispec/pve-10.json")
	w.gen("--check")
}

func TestAnUpdateThatSaysThatItWroteNothingWroteNothing(t *testing.T) {
	t.Parallel()
	w := beforeAnUpdate(t)
	before := w.files(t)
	for want, args := range map[string][]string{
		`overrides/operations/a.yaml:1: POST /reboot: the rule "force"`: {rebootWith(t, "now")},
		"not a format": {rebootWith(t, "force", "now"), "--format", "html"},
	} {
		w.fails(t, append([]string{"update", "--pve", "9.2"}, args...), want, "nothing was written")
		if diff := cmp.Diff(before, w.files(t)); diff != "" {
			t.Errorf("%s: files have changed:\n%s", want, diff)
		}
	}
}

func TestAnUpdateThatBreaksOffNamesWhatItWroteAndCanBeRunAgain(t *testing.T) {
	t.Parallel()
	w := beforeAnUpdate(t)
	update := []string{"update", "--pve", "9.2", rebootWith(t, "force", "now")}
	w.put("docs/tools.md", "")
	obstacle := filepath.Dir(w.put("docs/tools.md.tmp/file", ""))
	w.fails(t, update, "changed before that: apispec/pve-9.json\n")
	if err := os.RemoveAll(obstacle); err != nil {
		t.Fatal(err)
	}
	wantAll(t, w.gen(update...), "now cannot be sent yet")
	w.gen("--check")
}

// checkoutOf91 is this project as it would be without Proxmox VE 9.2: its overrides lack whatever names something newer.
func checkoutOf91(t *testing.T, schemas string) *project {
	t.Helper()
	p := realCheckout(t)
	p.succeeds(t, "import", "--pve", "9.1", filepath.Join(schemas, "pve-9.1.js.gz"))
	_, problems := runCommand(p.root)
	for _, found := range regexp.MustCompile(`(?m)^(\S+):\d+: no vendored version has the operation "([^"]+)"`).FindAllStringSubmatch(problems.Error(), -1) {
		// It is named by its policy, or in a func's list of operations.
		id := regexp.QuoteMeta(found[2])
		entry := regexp.MustCompile(`(?m)^` + id + `:.*\n( .*\n)*|^ +- ` + id + `\n`)
		p.put(t, found[1], entry.ReplaceAllString(p.get(found[1]), ""))
	}
	p.replace(t, "overrides/operations/access.yaml", "regenerate=1, ", "")
	p.replace(t, "overrides/operations/access.yaml", "  unredactable: [regenerate=1]\n", "")
	p.replace(t, "overrides/operations/access.yaml", "    - {when: [regenerate=1]", "    # - {when: [regenerate=1]")
	p.replace(t, "overrides/tools/access.yaml", "    regenerate: {", "    # regenerate: {")
	p.succeeds(t)
	return p
}

func TestTheUpdateFrom91To92(t *testing.T) {
	t.Parallel()
	reference := os.Getenv("PVE_REFERENCE_DIR")
	if reference == "" {
		t.Skip("PVE_REFERENCE_DIR is not set")
	}
	schemas := filepath.Join(reference, "schemas")
	p := checkoutOf91(t, schemas)
	report := p.succeeds(t, "update", "--pve", "9.2", filepath.Join(schemas, "pve-9.2.js.gz"))
	if lines := strings.Count(report, "\n"); lines > 80 {
		t.Errorf("the report has %d lines:\n%s", lines, report)
	}
	tools, review, _ := strings.Cut(report, "\nNeeds a review")
	review, upstream, _ := strings.Cut(review, "\nChanged upstream")
	wantAll(t, tools, "create_backup_job, update_backup_job: maxfiles can no longer be sent", "create_sdn_vnet")
	wantAll(t, review, "mp[n].idmap, rootfs.idmap cannot be sent yet", "regenerate cannot be sent yet", "interfaces.network_type", "delete/wireguard now also takes allowed_ips")
	wantAll(t, upstream, "31 operations: the format of controller or dns or ipam or vnet or zone became a pattern")

	// The gate refuses what the report calls locked, and the report's commands leave nothing unreviewed or unmentioned.
	const fabricNode = "POST /cluster/sdn/fabrics/node/{fabric_id}"
	refusal := func() string {
		return must(p.resolve()).Operation(fabricNode).Judge(url.Values{"protocol": {"ospf"}, "interfaces": {"name=eth0,network_type=broadcast"}}).Refusal
	}
	wantAll(t, refusal(), "interfaces.network_type came with a Proxmox update")
	p.put(t, "updated.json", p.get(surface.Path))
	scaffolded, accept := 0, []string{"accept"}
	for _, command := range regexp.MustCompile(`go run \./gen (accept|scaffold) "(.*)"`).FindAllStringSubmatch(review, -1) {
		if command[1] == "accept" {
			accept = append(accept, strings.Split(command[2], `" "`)...)
		} else {
			scaffolded += strings.Count(p.succeeds(t, "scaffold", command[2]), `summary: ""`)
		}
	}
	p.succeeds(t, accept...)
	if coverage := p.succeeds(t, "coverage"); scaffolded != 26 || refusal() != "" || strings.Contains(coverage, "gen accept") {
		t.Errorf("%d of 26 policies were scaffolded; the refusal is %q; coverage:\n%s", scaffolded, refusal(), coverage)
	}
	wantAll(t, p.succeeds(t, "diff", p.path("updated.json")), "interfaces/ospf.network_type", "mp[n].idmap, rootfs.idmap can now be sent")
}
