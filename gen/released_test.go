package main

import (
	"archive/zip"
	"os"
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
)

// releasedCheckout unpacks the overrides of the first release, with the API that they were written for. The archive never changes:
//
//	git archive --format=zip -9 280c72d overrides apispec/pve-8.json apispec/pve-9.json
func releasedCheckout(t *testing.T) *project {
	t.Helper()
	archive := must(zip.OpenReader("testdata/released.zip"))
	defer archive.Close()
	p := &project{root: t.TempDir()}
	if err := os.CopyFS(p.root, archive); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestTheReleasedOverridesStillGenerate(t *testing.T) {
	t.Parallel()
	p := releasedCheckout(t)
	p.succeeds(t)
	if got := len(must(p.resolve()).Tools); got != 225 {
		t.Errorf("they give %d tools, and gave 225", got)
	}
	// These entries name a func, and list each level by its own path.
	wantAll(t, p.get("generated/tools.go"), "AddFirewallRule(ctx", "PruneBackups(ctx", "ListIPSets(ctx")
	wantAll(t, p.get("generated/firewall_tools.go"), `"POST /cluster/firewall/groups/{group}"`)
}

func TestTheReleasedGoNamesAreStillGenerated(t *testing.T) {
	t.Parallel()
	names := func(p *project) []string {
		m := must(p.resolve())
		all := list.Each(m.Requests, func(request *model.Request) string { return "ops." + request.Name })
		for _, tool := range m.Tools {
			for _, arg := range tool.Arguments {
				if arg.GoName != "" {
					all = append(all, "generated."+tool.GoName+"Args."+arg.GoName)
				}
			}
			all = append(all, "generated."+tool.GoName+"Args")
		}
		return all
	}
	present := names(&project{root: repository})
	for _, name := range names(releasedCheckout(t)) {
		if !slices.Contains(present, name) {
			t.Errorf("%s was released, and is gone", name)
		}
	}
}
