package areas_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// The ranking has been tuned on these questions, so they only guard against a fall.
func TestAnAdminsWordsFindTheOperationAmongTheFirstFive(t *testing.T) {
	right, asked := 0, 0
	text, err := os.ReadFile("testdata/questions.tsv")
	if err != nil {
		t.Fatal(err)
	}
	client := mcptest.Start(t, sim.Empty(1))
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		columns := strings.Split(strings.TrimSpace(line), "\t")
		var found []string
		for _, hit := range client.OK("search_api", mcptest.Args{"query": columns[0]}).Get("@this").Array() {
			found = append(found, hit.Get("method").Str+" "+hit.Get("path").Str)
		}
		found = found[:min(len(found), 5)]
		if asked++; slices.ContainsFunc(found, func(id string) bool { return slices.Contains(columns[1:], id) }) {
			right++
		} else {
			t.Logf("missed %q: %v", columns[0], found)
		}
	}
	if asked == 0 || right*100 < asked*98 {
		t.Errorf("%d of %d questions were answered", right, asked)
	}
}
