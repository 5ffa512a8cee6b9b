package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEachClusterHasItsOwnCredentialsLevelAndFences(t *testing.T) {
	small := sim.Empty(1)
	small.Version = 8
	small.AddGuest(sim.VM(100, "mail", "pve1"))
	lab, office := mcptest.Serve(t, sim.Demo()), mcptest.Serve(t, small)
	file := filepath.Join(t.TempDir(), "settings.yaml")
	writeFile(t, file, fmt.Sprintf(`default_server: "*"
servers:
  lab: {pve_url: %q, pve_fingerprint: %q, pve_token: "%s=%s", protect: ["vmid:101"]}
  office: {pve_url: %q, pve_fingerprint: %q, pve_user: %s, pve_password: %s, pve_readonly: true}
`, lab.Server.URL, lab.Server.Fingerprint, sim.AdminTokenID, sim.AdminTokenSecret,
		office.Server.URL, office.Server.Fingerprint, sim.AdminUser, sim.AdminPassword))
	client := lab.Connect(t, mcptest.Env("PROXMOX_MCP_CONFIG", file,
		"PROXMOX_HOST", "", "PROXMOX_FINGERPRINT", "", "PROXMOX_USER", "", "PROXMOX_TOKEN_NAME", "", "PROXMOX_TOKEN_VALUE", ""))

	client.OK("get_vm_status", mcptest.Args{"cluster": "lab", "vmid": 100}).Want("name", "web-1")
	client.OK("get_vm_status", mcptest.Args{"cluster": "office", "vmid": 100}).Want("name", "mail")
	client.Fails("get_vm_status", mcptest.Args{"cluster": "office", "vmid": "web-1"}, "web-1")
	client.Fails("list_vms", mcptest.Args{"cluster": "home"}, "lab", "office")
	client.Fails("stop_vm", mcptest.Args{"vmid": 100}, "cluster")
	client.Fails("stop_vm", mcptest.Args{"cluster": "office", "vmid": 100}, "read")
	client.Fails("stop_vm", mcptest.Args{"cluster": "lab", "vmid": 101}, "vmid:101")
	client.OK("stop_vm", mcptest.Args{"cluster": "lab", "vmid": 100, "wait": true})

	got := []sim.Status{lab.Sim.Guest(100).Status, lab.Sim.Guest(101).Status, office.Sim.Guest(100).Status}
	if !slices.Equal(got, []sim.Status{sim.Stopped, sim.Running, sim.Running}) {
		t.Errorf("the guests are %v", got)
	}
	for _, request := range office.Sim.Requests() {
		if request.Header.Get("Authorization") != "" {
			t.Errorf("office got lab's token with %s", request.Operation)
		}
	}
}

func TestAddressesOfOneClusterFailOver(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	first := cluster.Server
	second, err := cluster.Sim.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(second.Close)
	both := mcptest.Env("PROXMOX_HOST", first.Address+","+second.Address, "PROXMOX_FINGERPRINT", first.Fingerprint+","+second.Fingerprint)
	stop := func(vmid int, node string) mcptest.Args { return mcptest.Args{"vmid": vmid, "node": node} }

	cluster.Sim.Inject(sim.Fault{Kind: sim.BadGateway, Method: "GET", Count: 1})
	cluster.Connect(t, both).OK("get_server_info", nil).Want("proxmox_host", second.Address).Omits("proxmox_error")

	cluster.Sim.Inject(sim.Fault{Kind: sim.ResetAfterEffect, Method: "POST", Count: 1})
	cluster.Connect(t, both).Fails("stop_vm", stop(100, "pve1"), "may have happened")
	if writes := cluster.Sim.Writes(); len(writes) != 1 {
		t.Errorf("a write whose reply was lost was sent %d times", len(writes))
	}

	loggedIn := cluster.Connect(t, both, mcptest.WithPassword())
	loggedIn.OK("list_nodes", nil)
	first.Close()
	cluster.Sim.ClearRequests()
	loggedIn.OK("list_nodes", nil).Want("#", 3)
	cluster.Connect(t, both).OK("stop_vm", stop(101, "pve2"))
	if writes := cluster.Sim.Writes(); len(writes) != 1 || cluster.Sim.Guest(101).Status != sim.Stopped {
		t.Errorf("want one write, and no new login, past a dead address: %v", cluster.Sent())
	}

	second.Close()
	cluster.Connect(t, both).Fails("stop_vm", stop(103, "pve3"), first.Address, second.Address).Omits("may have happened")
}

func TestARotatedTokenNeedsNoRestart(t *testing.T) {
	file := filepath.Join(t.TempDir(), "token")
	writeFile(t, file, sim.AdminTokenSecret+"\n")
	client := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_TOKEN_VALUE", "", "PROXMOX_TOKEN_VALUE_FILE", file))
	client.OK("list_nodes", nil)
	client.Sim.Update(func(state *sim.State) {
		state.Access.User(sim.AdminUser).Token(sim.AdminTokenName).Secret = mcptest.NewTokenSecret
	})
	client.Fails("list_nodes", nil, "refused the credentials")
	writeFile(t, file, mcptest.NewTokenSecret+"\n")
	client.OK("list_nodes", nil).Want("#", 3)
}
