package views_test

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/views"
)

// What the pages draw is tested in a browser, by internal/test/e2e/views.test.js.

func pageOf(t *testing.T, name string) string {
	t.Helper()
	page, err := views.Page(name)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestAPageIsOneScriptInWhichNoNameIsDeclaredTwice(t *testing.T) {
	declaration := regexp.MustCompile(`(?m)^(?:export )?(?:async )?(?:const|let|function) (\w+)`)
	for _, name := range []string{"health", "findings", "history"} {
		page := pageOf(t, name)
		if strings.Contains(page, "\nimport ") || strings.Count(page, "</script") != 1 || !strings.Contains(page, "color-scheme") {
			t.Errorf("%s has an import left, ends its script early, or lacks the shared styles", name)
		}
		declared := map[string]bool{}
		for _, match := range declaration.FindAllStringSubmatch(page, -1) {
			if declared[match[1]] {
				t.Errorf("%s declares %s twice", name, match[1])
			}
			declared[match[1]] = true
		}
		if !declared["start"] {
			t.Errorf("%s lacks the module that talks to the host", name)
		}
	}
	if _, err := views.Page("nothing"); err == nil {
		t.Error("a view that does not exist has a page")
	}
}

func TestEveryCheckHasATitle(t *testing.T) {
	page, checks := pageOf(t, "findings"), pve.Checks()
	maps.Copy(checks, pbs.Checks())
	for tool, ids := range checks {
		for _, id := range ids {
			if !strings.Contains(page, "\n  "+id+`: "`) {
				t.Errorf("kinds.js has no title for %s of %s", id, tool)
			}
		}
	}
}
