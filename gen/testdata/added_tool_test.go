package generated_test

import (
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// This runs in a server that was built with one more entry; see TestOneEntryMakesAWorkingTool.
func TestTheAddedTool(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	if !slices.Contains(client.Tools(), "resize_memory") {
		t.Fatal("the added tool is not listed")
	}
	client.Fails("resize_memory", mcptest.Args{"vmid": "web-1", "mib": 8}, "mib", "64")
	for name, id := range map[string]int{"web-1": 100, "dns": 200} {
		client.OK("resize_memory", mcptest.Args{"vmid": name, "mib": 3072}).Want("state", "done")
		guest := client.Sim.Guest(id)
		if guest.Config["memory"] != "3072" && guest.Pending["memory"] != "3072" {
			t.Errorf("%s has memory %q, and %q pending", name, guest.Config["memory"], guest.Pending["memory"])
		}
	}
}
