package extras_test

import (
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
