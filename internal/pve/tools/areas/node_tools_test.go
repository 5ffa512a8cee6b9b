package areas_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestNodeServicesAndPower(t *testing.T) {
	inArea(t, "nodes", func(t *testing.T, a area) {
		postfix := func() mcptest.Args { return mcptest.Args{"node": "pve1", "service": "postfix", "wait": true} }
		wantState := func(state string) {
			a.OK("get_node_services", mcptest.Args{"node": "pve1"}).Want("#(name==postfix).state", state)
		}
		a.asksFirst("stop_node_service", postfix())
		wantState("dead")
		a.OK("start_node_service", postfix())
		wantState("running")
		a.asksFirst("restart_node_service", postfix())
		a.OK("get_node_journal", mcptest.Args{"node": "pve1", "lines": 1}).Says("Restarted postfix")
		a.Fails("stop_node_service", mcptest.Args{"node": "pve1", "service": "pveproxy", "wait": true, "require_confirm": "YES"}, "essential")

		a.Sim.SetDelays(sim.Delays{Task: time.Hour, Boot: time.Hour})
		upid := a.OK("refresh_node_updates", mcptest.Args{"node": "pve2"}).Says("aptupdate").Get("upid").Str
		a.asksFirst("stop_task", mcptest.Args{"upid": upid})
		a.OK("get_task_status", mcptest.Args{"upid": upid}).Want("status", "stopped").Says("interrupt")

		a.asksFirst("reboot_node", mcptest.Args{"node": "pve3"})
		a.OK("list_nodes", nil).Want("2.status", "offline")
		a.Sim.Settle()
		a.OK("list_nodes", nil).Want("2.status", "online")
		if a.Sim.Guest(103).Status != sim.Stopped {
			t.Error("a guest that does not start at boot is running")
		}
	})
}

func TestNodeLogsAreBounded(t *testing.T) {
	inArea(t, "nodes", func(_ *testing.T, a area) {
		a.Sim.Update(func(s *sim.State) {
			n, start := s.Node("pve1"), time.Date(2026, time.January, 31, 0, 0, 0, 0, time.UTC)
			n.Journal = nil
			for i := range 3000 {
				n.Journal = append(n.Journal, sim.JournalEntry{Time: start.Add(time.Duration(i) * time.Minute), Unit: []string{"cron", "sshd"}[i%2], Message: fmt.Sprintf("line %d.", i)})
			}
			n.Journal[2999].Message += " password=hunter2hunter2"
		})
		a.OK("get_node_journal", mcptest.Args{"node": "pve1"}).Want("#", 102).Says("line 2900.", "line 2999.").Omits("hunter2")
		a.Fails("get_node_journal", mcptest.Args{"node": "pve1", "lines": -1}, "from 1")
		a.OK("get_node_syslog", mcptest.Args{"node": "pve1", "since": "2026-01-31 01:00", "service": "sshd", "offset": 100}).Want("#", 100).Says("line 261.", `"next_offset":200`).Omits("cron")
		a.Connect(a.t, mcptest.AsAuditor()).Fails("get_node_journal", mcptest.Args{"node": "pve1"}, "Sys.Syslog")
	})
}

func TestNodeHardware(t *testing.T) {
	inArea(t, "nodes", func(_ *testing.T, a area) {
		a.Sim.Update(func(s *sim.State) {
			n := s.Node("pve1")
			n.Disks[1].Health, n.ZFSPools[0].Health, n.ZFSPools[0].Faulted = "FAILED", "DEGRADED", []string{"/dev/sdc1"}
		})
		a.OK("get_disk_smart", mcptest.Args{"node": "pve1", "disk": "/dev/sda"}).Want("health", "FAILED").Want("attributes.0.raw", 3912)
		a.OK("list_zfs_pools", mcptest.Args{"node": "pve1"}).Want("0.health", "DEGRADED")
		a.OK("get_zfs_pool", mcptest.Args{"node": "pve1", "name": "tank"}).Want("children.0.children.0.children.#.state", `["ONLINE","FAULTED"]`)
		a.OK("list_node_certificates", mcptest.Args{"node": "pve1"}).Want("1.filename", "pve-ssl.pem").Says("notafter").Omits("BEGIN")
	})
}
