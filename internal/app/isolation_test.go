package app_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestAHangingNodeLeavesConnectionsToTheRest(t *testing.T) {
	const calls = 40
	cluster := mcptest.Serve(t, sim.Demo())
	hanging := make(chan struct{}, calls)
	cluster.Sim.Inject(sim.Fault{Kind: sim.Stall, Path: "/nodes/pve2/status", Hold: func(context.Context) { hanging <- struct{}{} }})
	url := cluster.ServeHTTP(t, mcptest.Env("PROXMOX_TIMEOUT", "120"))
	client := cluster.Dial(t, url, "")

	var (
		callers sync.WaitGroup
		ended   atomic.Int32
	)
	defer callers.Wait()
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	for range calls {
		callers.Go(func() {
			_, _ = client.Session.CallTool(ctx, &mcp.CallToolParams{Name: "get_node_status", Arguments: mcptest.Args{"node": "pve2"}})
			ended.Add(1)
		})
	}
	for range 12 {
		<-hanging
	}
	for range calls {
		client.Tools() // These need no connection, and let the rest of the calls arrive.
	}

	response, err := http.Get(strings.TrimSuffix(url, "/mcp") + "/readyz")
	if err != nil {
		t.Fatal(err)
	}
	if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
		t.Fatalf("/readyz answered %s", response.Status)
	}
	client.OK("get_node_status", mcptest.Args{"node": "pve1"})
	client.OK("start_vm", mcptest.Args{"vmid": 104, "wait": true}).Want("state", "succeeded")
	if ended.Load() > 0 {
		t.Errorf("the others passed only after %d of the hanging calls had ended", ended.Load())
	}
}
