package areas_test

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestCephOSDsAndFlags(t *testing.T) {
	inArea(t, "ceph", func(_ *testing.T, a area) {
		a.Sim.Update(func(s *sim.State) { s.Ceph.OSDsDown = 1 })
		a.asksFirst("mark_ceph_osd_out", mcptest.Args{"node": "pve1", "osdid": 8})
		a.OK("list_ceph_osds", mcptest.Args{"node": "pve1"}).Want("#", 9).Want("8.id", 8).Want("8.host", "pve3").Want("8.status", "down").Want("8.in", 0).Want("0.used_pct", 35)
		a.OK("mark_ceph_osd_in", mcptest.Args{"node": "pve1", "osdid": 8})
		a.OK("get_ceph_status", nil).Want("osdmap.num_in_osds", 9).Want("osdmap.num_up_osds", 8)

		a.changesAndUndoes("set_ceph_flag", mcptest.Args{"flag": "noout", "value": true}, "list_ceph_flags", nil, func(r mcptest.Result) { r.Want("#(value==1)#.name", `["noout"]`) })
		a.asksFirst("set_ceph_flag", mcptest.Args{"flag": "pause", "value": true})
	})
}

func TestCephPools(t *testing.T) {
	inArea(t, "ceph", func(_ *testing.T, a area) {
		node := mcptest.Args{"node": "pve1"}
		a.OK("create_ceph_pool", mcptest.Args{"node": "pve1", "name": "fast", "add_storages": true, "wait": true}).Want("state", "succeeded")
		a.OK("list_storage", node).Says("fast")
		a.refuses("create_ceph_pool", mcptest.Args{"node": "pve1", "name": "guests", "size": 2}, "already has a pool guests")
		a.changesAndUndoes("update_ceph_pool", mcptest.Args{"node": "pve1", "name": "fast", "size": 4, "pg_autoscale_mode": "on", "wait": true}, "list_ceph_pools", node, func(r mcptest.Result) {
			r.Want("0.size", 4).Want("0.pg_autoscale_mode", "on").Want("#(pool_name==guests).used_pct", 35)
		})
		a.Fails("delete_ceph_pool", mcptest.Args{"node": "pve1", "name": "guests", "wait": true, "require_confirm": "YES"}, "still in use")
		a.asksFirst("delete_ceph_pool", mcptest.Args{"node": "pve1", "name": "fast", "remove_storages": true, "wait": true})
		a.OK("list_ceph_pools", node).Want("#.pool_name", `["guests","scratch"]`)
		a.OK("list_storage", node).Omits("fast")

		a.Sim.Update(func(s *sim.State) { s.Ceph = nil })
		a.Fails("get_ceph_status", nil, "not installed")
	})
}
