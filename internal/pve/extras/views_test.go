package extras_test

import (
	"encoding/json"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// What the pages draw is tested in a browser, by internal/test/e2e/views.test.js.
func TestEveryViewThatAToolNamesIsServed(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	for _, definition := range mcptest.EveryTool() {
		if definition.View != "" {
			wantResource(t, client, tool.ViewURI(definition.View), `start("`+definition.View+`"`)
		}
	}
	if _, ok := client.Session.InitializeResult().Capabilities.Extensions["io.modelcontextprotocol/ui"]; !ok {
		t.Error("the extension is not announced")
	}
}

func TestTheDefaultToolListStaysSmall(t *testing.T) {
	client := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_TOOLSETS", "", "PROXMOX_RISK_LEVEL", ""))
	list, err := client.Session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(list)
	if t.Logf("%d tools take %d bytes", len(list.Tools), len(encoded)); err != nil || len(encoded) > 30_000 {
		t.Errorf("want at most 30,000 bytes: %v", err)
	}
}
