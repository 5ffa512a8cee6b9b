package pve_test

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestGuestsAreFoundByIDOrName(t *testing.T) {
	cluster := sim.Demo()
	cluster.AddGuest(sim.VM(300, "twin", "pve1"))
	cluster.AddGuest(sim.VM(301, "Twin", "pve2"))
	cluster.AddGuest(sim.VM(302, "101", "pve1"))
	client := mcptest.Start(t, cluster)

	client.OK("get_vm_status", mcptest.Args{"vmid": "web-2"}).Want("vmid", 101)
	client.OK("get_vm_status", mcptest.Args{"vmid": "101"}).Want("name", "web-2")
	client.OK("get_vm_status", mcptest.Args{"vmid": "twin", "node": "PVE2.example.com"}).Want("vmid", 301)
	client.Fails("stop_vm", mcptest.Args{"vmid": "twin"}, "VM 300 (twin) on pve1", "VM 301 (Twin) on pve2")
	client.Fails("stop_vm", mcptest.Args{"vmid": "web"}, "no VM is named web", "web-1")
	client.Fails("stop_vm", mcptest.Args{"vmid": "dns"}, "container 200 (dns) on pve1 is not a VM")
	client.Fails("stop_vm", mcptest.Args{"vmid": 777}, "no VM with id 777")
	client.Fails("get_vm_config", mcptest.Args{"vmid": 101, "node": "pve1"}, "on pve2 is not on pve1")
	client.Fails("get_vm_config", mcptest.Args{"vmid": 777, "node": "pve1"}, "does not exist")
	if writes := client.Sim.Writes(); len(writes) > 0 {
		t.Errorf("sent %v", writes)
	}
}

func TestAWriteChecksTheNameAgainstTheGuest(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	rename := func(state *sim.State) { state.Guests[100].Config["name"] = "database" }
	client.Sim.Inject(sim.Fault{Path: "/nodes/pve1/qemu/100/config", Change: rename})
	client.Fails("stop_vm", mcptest.Args{"vmid": "web-1"}, "its own settings", "give the id")
	if client.Sim.Guest(100).Status != sim.Running {
		t.Error("the renamed VM was stopped")
	}
}

func TestANewGuestIsFoundBeforeItHasStatistics(t *testing.T) {
	cluster := sim.Demo()
	cluster.AddGuest(sim.VM(300, "fresh", "pve1")).NoStatistics = true
	client := mcptest.Start(t, cluster)
	client.OK("stop_vm", mcptest.Args{"vmid": "fresh", "wait": true}).Want("vmid", 300).Want("state", "succeeded")
}

func TestWithANodeDown(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		cluster.Node("pve3").Offline = true
		client := mcptest.Start(t, cluster)
		list := client.OK("list_vms", nil).Want("#", 6).Want("#(vmid==103).status", "unknown").Says("node pve3")
		if row := list.Get("#(vmid==103)"); row.Get("mem").Exists() {
			t.Errorf("an unknown guest has figures: %s", row.Raw)
		}
		client.OK("list_nodes", nil).Want("2.status", "offline").Want("2.@keys.#(==cpu_usage_pct)#", "[]")
		client.OK("list_storage", nil).Want("#(storage==local).usage_unknown_on", `["pve3"]`)
		client.Fails("get_node_status", mcptest.Args{"node": "pve3"}, "node pve3", "offline")
		client.OK("get_vm_status", mcptest.Args{"vmid": "web-1"}).Want("vmid", 100)
		client.Fails("get_vm_status", mcptest.Args{"vmid": "ci-runner"}, "a node may be down")
		client.OK("start_vm", mcptest.Args{"vmid": "win-test"})
		client.Fails("stop_vm", mcptest.Args{"vmid": "web-1"}, "vmid=100")
		if client.Sim.Guest(100).Status != sim.Running {
			t.Error("a name that may be ambiguous stopped a VM")
		}
		client.OK("stop_vm", mcptest.Args{"vmid": 100})
	})
}

func TestAMisspeltNodeIsAnsweredWithTheRealNames(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	client.Fails("get_node_status", mcptest.Args{"node": "PVE1"}, "pve1, pve2, pve3")
	client.Fails("start_vm", mcptest.Args{"node": "PVE1", "vmid": 104}, "pve1, pve2, pve3").Omits("may have happened")
	client.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/nodes/PVE3/status", Reason: "proxy loop detected"})
	client.Fails("get_node_status", mcptest.Args{"node": "PVE3"}, "pve1, pve2, pve3")
	client.Fails("get_node_status", mcptest.Args{"node": "pve9"}, "pve1, pve2, pve3")
	client.Fails("get_node_status", mcptest.Args{"node": "pve1.example.com"}, "pve1, pve2, pve3")
	client.Fails("list_vms", mcptest.Args{"node": "pve1.example.com"}, "pve1, pve2, pve3")
}
