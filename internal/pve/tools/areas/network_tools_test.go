package areas_test

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestNetworkChangesWaitForApply(t *testing.T) {
	inArea(t, "network", func(_ *testing.T, a area) {
		node := mcptest.Args{"node": "pve1"}
		bridge := mcptest.Args{"node": "pve1", "iface": "vmbr1", "type": "bridge", "cidr": "10.30.0.11/24", "comments": "password=hunter2hunter2"}
		a.OK("create_network_interface", bridge)
		a.OK("get_pending_network_changes", node).Want("pending", true).Says("+auto vmbr1", "10.30.0.11/24").Omits("hunter2")
		a.OK("get_node_networks", node).Says("vmbr1", "pending")
		a.asksFirst("revert_network_changes", mcptest.Args{"node": "pve1"})
		a.OK("get_node_networks", node).Omits("vmbr1", "pending")

		a.OK("create_network_interface", bridge)
		a.asksFirst("apply_network_changes", mcptest.Args{"node": "pve1", "wait": true}).Want("state", "succeeded")
		a.OK("get_pending_network_changes", node).Want("pending", false)
		a.OK("get_node_networks", node).Want("#(iface==vmbr1).active", 1)
		a.asksFirst("delete_network_interface", mcptest.Args{"node": "pve1", "iface": "vmbr1"})
		a.OK("get_pending_network_changes", node).Says("-iface vmbr1")
	})
}

func TestAnInterfaceKeepsItsAddresses(t *testing.T) {
	inArea(t, "network", func(_ *testing.T, a area) {
		const vmbr0 = "#(iface==vmbr0)."
		node := mcptest.Args{"node": "pve1"}
		a.OK("update_network_interface", mcptest.Args{"node": "pve1", "iface": "vmbr0", "cidr6": "2001:db8::11/64"}).Says("pending")
		a.changesAndUndoes("update_network_interface", mcptest.Args{"node": "pve1", "iface": "vmbr0", "mtu": 9000, "params": mcptest.Args{"bridge_vids": "2-100"}}, "get_node_networks", node, func(r mcptest.Result) {
			r.Want(vmbr0+"mtu", 9000).Want(vmbr0+"method", "static").Want(vmbr0+"cidr", "192.0.2.11/24").Want(vmbr0+"cidr6", "2001:db8::11/64").Want(vmbr0+"bridge_ports", "eno1")
		})
		a.changesAndUndoes("update_network_interface", mcptest.Args{"node": "pve1", "iface": "vmbr0", "delete": "cidr,gateway"}, "get_node_networks", node, func(r mcptest.Result) {
			r.Want(vmbr0+"method", "manual").Want(vmbr0+"method6", "static").Omits("192.0.2.1")
		})
		a.refuses("update_network_interface", mcptest.Args{"node": "pve1", "iface": "vmbr0", "delete": "address"}, "cidr")

		a.Sim.Update(func(s *sim.State) {
			s.Node("pve2").Interfaces.Add("eno2", sim.Settings{"type": "eth", "method": "dhcp"})
		})
		a.refuses("update_network_interface", mcptest.Args{"node": "pve2", "iface": "eno2", "mtu": 9000}, "dhcp")
		a.OK("update_network_interface", mcptest.Args{"node": "pve2", "iface": "eno2", "cidr": "10.9.0.2/24"}).Want("cannot_undo", `["method"]`)
	})
}

func TestSDNChangesWaitForApply(t *testing.T) {
	inArea(t, "network", func(_ *testing.T, a area) {
		const subnet = "office-10.50.0.0-24"
		vnet := mcptest.Args{"vnet": "staff"}
		a.OK("create_sdn_zone", mcptest.Args{"zone": "office", "type": "vlan", "bridge": "vmbr0"})
		a.OK("create_sdn_vnet", mcptest.Args{"vnet": "staff", "zone": "office", "tag": 50})
		a.OK("create_sdn_subnet", mcptest.Args{"vnet": "staff", "cidr": "10.50.0.0/24", "dhcp_range": []string{"end-address=10.50.0.200,start-address=10.50.0.100"}})
		a.OK("list_sdn_vnets", nil).Want("#(vnet==staff).state", "new").Want("#(vnet==staff).pending.tag", 50)
		a.asksFirst("apply_sdn_changes", mcptest.Args{"wait": true}).Want("state", "succeeded")
		a.OK("list_sdn_zones", nil).Want("#(zone==office).bridge", "vmbr0").Omits("state")

		a.changesAndUndoes("update_sdn_zone", mcptest.Args{"zone": "office", "mtu": 1400}, "list_sdn_zones", nil, func(r mcptest.Result) { r.Want("#(zone==office).pending.mtu", 1400) })
		a.changesAndUndoes("update_sdn_vnet", mcptest.Args{"vnet": "staff", "tag": 51, "isolate_ports": true}, "list_sdn_vnets", nil, func(r mcptest.Result) {
			r.Want("#(vnet==staff).tag", 50).Want("#(vnet==staff).pending.tag", 51)
		})
		a.changesAndUndoes("update_sdn_subnet", mcptest.Args{"vnet": "staff", "subnet": subnet, "snat": true, "delete": "dhcp-range"}, "list_sdn_subnets", vnet, func(r mcptest.Result) {
			r.Want("0.subnet", subnet).Want("0.pending.snat", 1).Want("0.pending.dhcp-range", "deleted")
		})

		a.Fails("delete_sdn_zone", mcptest.Args{"zone": "office", "require_confirm": "YES"}, "used by vnet staff")
		a.asksFirst("delete_sdn_subnet", mcptest.Args{"vnet": "staff", "subnet": subnet})
		a.asksFirst("delete_sdn_vnet", mcptest.Args{"vnet": "staff"})
		a.asksFirst("delete_sdn_zone", mcptest.Args{"zone": "office"})
		a.OK("list_sdn_zones", nil).Want("#(zone==office).state", "deleted")
		a.do("apply_sdn_changes", mcptest.Args{})
		a.OK("list_sdn_zones", nil).Omits("office")
	})
}
