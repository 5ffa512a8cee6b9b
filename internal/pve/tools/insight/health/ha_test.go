package health

import (
	"fmt"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

func TestEveryHAStateThatIsNotKnownToBeGoodIsAFinding(t *testing.T) {
	const at = ", Fri Dec 25 09:05:41 2026)"
	daemon := func(kind, node, status string) inventory.HARow {
		return inventory.HARow{Type: client.Text(kind), Node: client.Text(node), Status: client.Text(node + " (" + status)}
	}
	resource := func(state string) inventory.HARow {
		return inventory.HARow{Type: "service", SID: "vm:101", Node: "pve1", State: client.Text(state)}
	}
	for _, test := range []struct {
		row  inventory.HARow
		want string
	}{
		{daemon("lrm", "pve1", "active, watchdog active"+at), ""},
		{daemon("lrm", "pve1", "idle"+at), ""},
		{daemon("lrm", "deadpool", "active, watchdog active"+at), ""},
		{daemon("lrm", "lost-ark", "idle, watchdog standby"+at), ""},
		{daemon("lrm", "maintenance1", "active"+at), ""},
		{daemon("master", "deadpool", "active"+at+" - static load CRS"), ""},
		{daemon("lrm", "pve1", "disarm mode, watchdog released"+at), ""},
		{daemon("lrm", "deadpool", "maintenance mode, watchdog active"+at), "info ha_maintenance"},
		{daemon("lrm", "pve1", "unable to read lrm status)"), "warning ha_manager"},
		{daemon("lrm", "pve1", "detected time drift!, watchdog standby"+at), "warning ha_manager"},
		{daemon("lrm", "pve1", "wait_for_agent_lock, watchdog standby"+at), "warning ha_manager"},
		{daemon("lrm", "pve1", "lost_agent_lock"+at), "warning ha_manager"},
		{daemon("lrm", "pve1", "restart mode"+at), "warning ha_manager"},
		{daemon("master", "pve1", "detected time drift!"+at), "warning ha_manager"},
		{daemon("master", "pve1", "old timestamp - dead?"+at), "critical ha_manager"},
		{inventory.HARow{Type: "fencing", Armed: "armed"}, ""},
		{inventory.HARow{Type: "fencing", Armed: "disarming"}, "warning ha_manager"},
		{inventory.HARow{Type: "fencing", Armed: "something new"}, "warning ha_manager"},
		{resource("stopped"), ""},
		{resource("disabled"), ""},
		{resource("ignored"), ""},
		{resource("starting"), "info ha_resource"},
		{resource("migrate"), "info ha_resource"},
		{resource("not found"), "warning ha_resource"},
		{resource("something new"), "warning ha_resource"},
		{resource("recovery"), "critical ha_resource"},
	} {
		got := ""
		for _, found := range Judge(Facts{ha: []inventory.HARow{resource("started"), test.row}}) {
			got += fmt.Sprint(found.Severity, " ", found.Check)
		}
		if got != test.want {
			t.Errorf("%+v: %q, want %q", test.row, got, test.want)
		}
	}
	if found := Judge(Facts{ha: []inventory.HARow{resource("ignored"), daemon("master", "pve1", "old timestamp - dead?"+at)}}); len(found) > 0 {
		t.Errorf("a manager with nothing to manage: %+v", found)
	}
}
