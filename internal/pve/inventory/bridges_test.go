package inventory

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

func TestWhetherANICFitsItsBridge(t *testing.T) {
	rows, err := client.Decode[[]interfaceRow]([]byte(`[
		{"iface":"plain","type":"bridge","active":1,"bridge_ports":"eno1"},
		{"iface":"inner","type":"bridge","active":1,"bridge_ports":""},
		{"iface":"innervl","type":"bridge","active":1,"bridge_ports":"","bridge_vlan_aware":1,"bridge_vids":"10"},
		{"iface":"aware","type":"bridge","active":1,"bridge_ports":"eno2","bridge_vlan_aware":1,"bridge_vids":"10 20-29","mtu":"9000"},
		{"iface":"native","type":"bridge","active":1,"bridge_ports":"eno2","bridge_vlan_aware":1,"bridge_vids":"10","options":["bridge-pvid 7"]},
		{"iface":"byport","type":"bridge","active":1,"bridge_ports":"eno3 eno4","bridge_vlan_aware":1,"bridge_vids":"10"},
		{"iface":"eno3","type":"eth","active":1,"bridge_vids":"30"},
		{"iface":"eno4","type":"eth","active":1,"bridge-access":"40"},
		{"iface":"eno1","type":"eth","active":1,"exists":1},
		{"iface":"bonded","type":"bridge","active":1,"bridge_ports":"bond0"},
		{"iface":"bond0","type":"bond","active":1,"slaves":"eno6 eno7"},
		{"iface":"tunnel","type":"bridge","active":1,"bridge_ports":"vxlan1"},
		{"iface":"vxlan1","type":"vxlan","active":1},
		{"iface":"ovs","type":"OVSBridge","active":1},
		{"iface":"fresh","type":"bridge","bridge_ports":"eno5"},
		{"iface":"vnet","type":"vnet","active":"1","vlanaware":0},
		{"iface":"vnetvl","type":"vnet","active":"1","vlanaware":1},
		{"iface":"vnetold","type":"vnet","active":"1"}]`))
	if err != nil {
		t.Fatal(err)
	}
	bridges := Bridges{Node: "pve1", Whole: true}
	for _, row := range rows {
		bridges.Listed = append(bridges.Listed, row.bridge(rows))
	}
	for nic, want := range map[string]MisfitKind{
		"plain": 0, "plain,tag=20": 0, "plain,trunks=20": VLANRefused, "plain,mtu=1": 0, "plain,mtu=9000": MTUTooLarge,
		"bonded,tag=20": 0, "tunnel": 0, "tunnel,tag=20": VLANRefused,
		"inner": 0, "inner,tag=20": VLANRefused, "innervl,tag=20": 0,
		"aware": 0, "aware,tag=1": 0, "aware,tag=10": 0, "aware,tag=29,mtu=9000": 0, "aware,tag=30": VLANNotPassed,
		"aware,trunks=10;25": 0, "aware,trunks=2-4094": 0, "aware,trunks=10;31-39": VLANNotPassed,
		"native,tag=7": 0, "native,tag=1": VLANNotPassed,
		"byport,tag=30": 0, "byport,tag=40": 0, "byport,tag=10": VLANNotPassed,
		"ovs,tag=20,trunks=30": 0, "fresh": BridgeDown, "gone": BridgeMissing,
		"vnet,mtu=9000": 0, "vnet,tag=20": VLANRefused, "vnet,trunks=20": VLANRefused, "vnetvl,tag=20": 0, "vnetold,tag=20": 0,
	} {
		port := guestconf.Config{"net0": "virtio=BC:24:11:00:00:01,bridge=" + nic}.Ports()[0]
		if got, found := bridges.Misfit(port); got.Kind != want || found != (want != 0) {
			t.Errorf("%s: got %+v, want kind %d", nic, got, want)
		}
	}
	if got, found := bridges.Misfit(guestconf.Config{"net0": "e1000=BC:24:11:00:00:01,bridge=plain,mtu=9000"}.Ports()[0]); found {
		t.Errorf("an MTU that the model ignores: %+v", got)
	}
	bridges.Whole = false
	if got, found := bridges.Misfit(guestconf.Port{Bridge: "gone"}); found {
		t.Errorf("a bridge that may be hidden: %+v", got)
	}
}
