package app_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestAnExpiredLoginIsRenewedOnceForAllCalls(t *testing.T) {
	client := mcptest.Start(t, sim.Demo(), mcptest.WithPassword())
	client.OK("get_server_info", nil).Want("proxmox_auth", "password")
	client.Sim.Advance(3 * time.Hour)
	client.Sim.ClearRequests()
	var calls sync.WaitGroup
	for range 10 {
		calls.Go(func() { client.Call("get_vm_status", mcptest.Args{"vmid": 100, "node": "pve1"}).Want("name", "web-1") })
	}
	calls.Wait()
	logins := 0
	for _, request := range client.Sent() {
		if strings.HasPrefix(request, "POST /access/ticket") {
			logins++
		}
	}
	if logins != 1 {
		t.Errorf("%d logins", logins)
	}
	client.OK("start_vm", mcptest.Args{"vmid": 104, "wait": true}).Want("state", "succeeded")
}
