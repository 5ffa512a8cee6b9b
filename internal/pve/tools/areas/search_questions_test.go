package areas_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// answered counts the questions of a file for which search_api has a right operation among its first five.
func answered(t *testing.T, file string) (right, asked int) {
	t.Helper()
	text, err := os.ReadFile(file)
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
	t.Logf("%s: %d of %d", file, right, asked)
	return right, asked
}

func TestAnAdminsWordsFindTheOperation(t *testing.T) {
	if right, asked := answered(t, "testdata/questions.tsv"); asked != 60 || right*10 < asked*9 {
		t.Errorf("%d of %d questions were answered, want 90%% of 60", right, asked)
	}
}

// TestQuestionsThatTheRankingHasNotSeen guards against a fall. Tuning on these would make the figure worthless.
func TestQuestionsThatTheRankingHasNotSeen(t *testing.T) {
	if right, asked := answered(t, "testdata/held-out.tsv"); right*10 < asked*9 {
		t.Errorf("%d of %d questions were answered", right, asked)
	}
}
