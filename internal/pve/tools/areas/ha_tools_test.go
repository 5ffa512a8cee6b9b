package areas_test

import (
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestHAResources(t *testing.T) {
	inArea(t, "ha", func(t *testing.T, a area) {
		a.do("add_ha_resource", mcptest.Args{"vmid": "dns", "max_restart": 2})
		a.OK("list_ha_resources", nil).Want("#.sid", `["ct:200","vm:102"]`).Want("0.max_restart", 2)
		a.changesAndUndoes("update_ha_resource", mcptest.Args{"vmid": "db-1", "state": "stopped", "max_relocate": 4, "delete": "comment"}, "list_ha_resources", nil, func(r mcptest.Result) {
			r.Want("1.state", "stopped").Want("1.max_relocate", 4).Omits("Primary")
		})
		a.Fails("update_ha_resource", mcptest.Args{"vmid": 102, "comment": "x", "digest": "stale"}, "changed")
		a.do("migrate_ha_resource", mcptest.Args{"vmid": 102, "target": "pve3", "wait": true}).Want("state", "succeeded")
		if guest := a.Sim.Guest(102); guest.Node != "pve3" || guest.Status != sim.Running {
			t.Errorf("the guest is %s on %s", guest.Status, guest.Node)
		}
		a.asksFirst("remove_ha_resource", mcptest.Args{"vmid": 200})
		a.OK("list_ha_resources", nil).Want("#.sid", `["vm:102"]`)
	})
}

func TestHAMigrationIsNotDoneUntilTheGuestHasMoved(t *testing.T) {
	t.Parallel()
	demo := sim.Demo()
	demo.Delays.HA = time.Hour
	client := mcptest.Start(t, demo, mcptest.WaitLimit(200*time.Millisecond))
	client.OK("migrate_ha_resource", mcptest.Args{"vmid": 102, "target": "pve1"}).Want("state", "accepted")
	client.OK("migrate_ha_resource", mcptest.Args{"vmid": 102, "target": "pve1", "wait": true}).Want("state", "running")
}

func TestHAGroupsAreFor8AndRulesFor9(t *testing.T) {
	inArea(t, "ha", func(_ *testing.T, a area) {
		group, rule := mcptest.Args{"group": "db", "nodes": "pve2:2,pve1"}, mcptest.Args{"rule": "db", "type": "node-affinity", "resources": "vm:102", "nodes": "pve2,pve1", "strict": true}
		if a.version == 8 {
			a.Fails("list_ha_rules", nil, "only in Proxmox VE 9")
			a.Fails("create_ha_rule", a.agreed("create_ha_rule", rule), "only in Proxmox VE 9")
			a.Fails("update_ha_resource", mcptest.Args{"vmid": 102, "failback": false}, "Proxmox VE 9")
			a.do("create_ha_group", group)
			a.changesAndUndoes("update_ha_group", mcptest.Args{"group": "db", "nodes": "pve3", "restricted": true}, "list_ha_groups", nil, func(r mcptest.Result) {
				r.Want("#(group==db).nodes", "pve3").Want("#(group==db).restricted", 1)
			})
			a.asksFirst("delete_ha_group", mcptest.Args{"group": "db"})
			a.OK("list_ha_groups", nil).Want("#.group", `["any-node"]`)
			return
		}
		a.Fails("list_ha_groups", nil, "only in Proxmox VE 8")
		a.Fails("create_ha_group", group, "only in Proxmox VE 8")
		a.Fails("update_ha_resource", mcptest.Args{"vmid": 102, "group": "db"}, "only in Proxmox VE 8")
		a.asksFirst("create_ha_rule", rule)
		a.Fails("migrate_ha_resource", mcptest.Args{"vmid": 102, "target": "pve3", "wait": true}, "not done", "blocking-resources")
		a.changesAndUndoes("update_ha_rule", mcptest.Args{"rule": "db", "type": "node-affinity", "nodes": "pve2", "disable": true}, "list_ha_rules", nil, func(r mcptest.Result) {
			r.Want("#(rule==db).nodes", "pve2").Want("#(rule==db).disable", 1)
		})
		a.asksFirst("delete_ha_rule", mcptest.Args{"rule": "db"})
		a.OK("list_ha_rules", mcptest.Args{"resource": "vm:102"}).Want("#.rule", `["any-node"]`)
	})
}
