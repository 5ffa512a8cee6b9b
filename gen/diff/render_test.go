package diff

import (
	"flag"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestRender(t *testing.T) {
	report := Compare(fixture(t), fixture(t,
		func(s *surface.Surface) { s.PVE = []string{"8.4", "9.3"} },
		writer(func(t *surface.Tool) { t.Tier, t.ListingBytes = catalog.TierRead, 450 }),
		policy(func(p *rules) { p.Refuse = append(p.Refuse, "a|b=<!--\n@team `*") }),
		operation("POST /new", func(*op) {}),
	))
	for format, golden := range map[string]string{"text": "testdata/report.txt", "markdown": "testdata/report.md", "json": "testdata/report.json"} {
		got, err := report.Render(format)
		if err == nil && *update {
			err = os.WriteFile(golden, []byte(got), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		want, _ := os.ReadFile(golden)
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s, -want +got (refresh with -update):\n%s", format, diff)
		}
	}
}
