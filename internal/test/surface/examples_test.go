package surface

import (
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestEveryExampleWorks(t *testing.T) {
	t.Parallel()
	for _, definition := range mcptest.EveryTool() {
		if !slices.Contains([]string{"basic", "guests", "backup", "storage", "agent"}, definition.Toolsets[0]) {
			continue
		}
		t.Run(definition.Name, func(t *testing.T) {
			t.Parallel()
			mcptest.EachVersion(t, sim.Stocked, func(t *testing.T, cluster sim.Options) {
				c := mcptest.Start(t, cluster, mcptest.Env("PROXMOX_TOOLSETS", definition.Toolsets[0]))
				sample := mcptest.Sample(definition)
				if strings.Contains(definition.Schema, `"wait":`) {
					sample["wait"] = true
				}
				c.OK(definition.Name, sample)
				for _, request := range c.Sim.Requests() {
					if request.Unmodelled {
						t.Errorf("the simulator does not model %s", request.Operation)
					}
				}
			})
		})
	}
}
