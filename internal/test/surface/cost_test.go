package surface

import (
	"slices"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestListingToolsOpensNoConnection(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo(), mcptest.WithPassword())
	if tools, connections := client.Tools(), client.Sim.Connections(); len(tools) == 0 || connections.Accepted > 0 {
		t.Errorf("%d tools were listed with %d connections", len(tools), connections.Accepted)
	}
}

func TestCommonReadsCostOneRequestEachOnOneConnection(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Large(32, 1000))
	for _, test := range []struct {
		tool string
		args mcptest.Args
		want string
	}{
		{"get_vm_status", mcptest.Args{"vmid": 100, "node": "pve1"}, "GET /nodes/pve1/qemu/100/status/current"},
		{"list_vms", nil, "GET /cluster/resources"},
		{"list_vms", mcptest.Args{"offset": 500}, "GET /cluster/resources"},
		{"list_vms", mcptest.Args{"node": "pve1"}, "GET /nodes/pve1/qemu"},
		{"list_containers", nil, "GET /cluster/resources"},
		{"list_nodes", nil, "GET /nodes"},
	} {
		client.OK(test.tool, test.args)
		if sent := client.Sent(); !slices.Equal(sent, []string{test.want}) {
			t.Errorf("%s %v sent %v, want only %s", test.tool, test.args, sent, test.want)
		}
	}
	if accepted := client.Sim.Connections().Accepted; accepted != 1 {
		t.Errorf("calls in turn took %d connections", accepted)
	}
}

func TestManyCallsAtOnceShareFewConnections(t *testing.T) {
	t.Parallel()
	const calls = 200
	client := mcptest.Start(t, sim.Large(1, 4*calls))
	var callers sync.WaitGroup
	for i := range calls {
		callers.Go(func() {
			id := 100 + 4*i
			client.Call("get_vm_status", mcptest.Args{"vmid": id, "node": "pve1"}).Want("vmid", id)
		})
	}
	callers.Wait()
	if sent, connections := len(client.Sent()), client.Sim.Connections(); sent != calls || connections.Peak > 16 {
		t.Errorf("%d calls made %d requests on these connections: %+v", calls, sent, connections)
	}
}

func TestTheDefaultListFitsItsBudget(t *testing.T) {
	client := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_TOOLSETS", "", "PROXMOX_RISK_LEVEL", ""))
	list, err := client.Session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(list)
	if t.Logf("%d tools in %d bytes", len(list.Tools), len(text)); len(text) > 30000 {
		t.Error("that is more than 30,000 bytes")
	}
}
