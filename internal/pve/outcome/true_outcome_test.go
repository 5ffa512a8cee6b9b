package outcome_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func waiting(given args) args { return with(given, "wait", true) }

// unhurried gives tasks and the HA manager some time, so that a wait sees each step.
func unhurried(c *mcptest.Client) {
	c.Sim.SetDelays(sim.Delays{Task: 40 * time.Millisecond, HA: 80 * time.Millisecond})
}

func underHA(c *mcptest.Client, sid string) {
	c.Sim.Update(func(s *sim.State) { s.HA.Resources.Add(sid, sim.Settings{"state": "started"}) })
}

func TestARebootSucceedsOnlyOnceTheVMRunsAgain(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		unhurried(c)
		for _, id := range []int{100, 102, 200} {
			finishes(c, "vm_reboot", args{"vmid": id})
			equal(t, "the rebooted guest", c.Sim.Guest(id).Status, sim.Running)
		}
		for tool, given := range map[string]args{
			"reboot_vm": {"vmid": 100},
			"write_api": {"method": "POST", "path": "/nodes/pve2/qemu/101/status/reboot"},
		} {
			change(c, 100, func(g *sim.Guest) { g.Pending = sim.Settings{"cores": "64"} })
			change(c, 101, func(g *sim.Guest) { g.Pending = sim.Settings{"cores": "64"} })
			c.Fails(tool, waiting(given), "qmstart", "is stopped").Want("state", "failed").Want("cause", "MAX 32 vcpus allowed per VM on this node")
		}
	})
}

func TestAWaitAfterwardsJudgesARebootToo(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		change(c, 100, func(g *sim.Guest) { g.StartError = "no such volume" })
		upid := c.OK("reboot_vm", args{"vmid": 100}).Want("poll_with", "wait_for_task").Get("upid").Str
		c.Fails("wait_for_task", args{"upid": upid}).Want("cause", "no such volume")
		change(c, 100, func(g *sim.Guest) { g.StartError = "" })
		started := finishes(c, "start_vm", args{"vmid": 100}).Get("upid").Str
		c.Fails("wait_for_task", args{"upid": upid}).Want("cause", "no such volume")
		// What was asked for later takes nothing from an earlier success.
		finishes(c, "stop_vm", args{"vmid": 100})
		c.OK("wait_for_task", args{"upid": started}).Want("state", "succeeded")
	})
}

func TestAStartThatDoesNotLastFails(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		change(c, 202, func(g *sim.Guest) { g.DiesAtStart = true })
		c.Fails("start_container", waiting(args{"vmid": 202}), "has stopped again").Want("exitstatus", "OK")
		change(c, 100, func(g *sim.Guest) { g.StartError = "no such volume" })
		c.Fails("write_api", confirmed(waiting(args{"method": "POST", "path": "/nodes/pve1/qemu/100/snapshot/before-upgrade/rollback", "params": args{"start": 1}}))).
			Want("cause", "no such volume")
	})
}

func TestAFailedHAMigrationFailsInEveryToolThatWaits(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		unhurried(c)
		change(c, 102, func(g *sim.Guest) { g.Config["ide2"] = sim.InstallerISO + ",media=cdrom" })
		for tool, given := range map[string]args{
			"migrate_vm":          waiting(args{"vmid": 102, "target": "pve3"}),
			"migrate_ha_resource": waiting(args{"vmid": 102, "target": "pve3"}),
			"write_api":           waiting(args{"method": "POST", "path": "/cluster/ha/resources/vm:102/migrate", "params": args{"node": "pve3"}}),
		} {
			c.Fails(tool, given, "local cdrom image", "qmigrate").Want("state", "failed")
			c.Sim.Settle()
		}
		upid := c.OK("migrate_vm", args{"vmid": 102, "target": "pve3"}).Get("upid").Str
		c.Fails("wait_for_task", args{"upid": upid}, "local cdrom image")
		c.Sim.Settle()

		// Earlier failures are not taken for this move's.
		change(c, 102, func(g *sim.Guest) { delete(g.Config, "ide2") })
		finishes(c, "migrate_ha_resource", args{"vmid": 102, "target": "pve3"})
	}, mcptest.WaitLimit(5*time.Second))
}

func TestAnHAMoveSucceedsOnlyWhenAnotherWouldBeTaken(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		c.Sim.SetDelays(sim.Delays{HA: 300 * time.Millisecond})
		underHA(c, "ct:201")
		for _, target := range []string{"pve3", "pve1"} {
			for _, id := range []int{102, 201} {
				finishes(c, "migrate_ha_resource", args{"vmid": id, "target": target})
				equal(t, "the guest", fmt.Sprint(c.Sim.Guest(id).Node, c.Sim.Guest(id).Status), target+"running")
			}
		}
	}, mcptest.WaitLimit(5*time.Second))
}

func TestHARequestsThatComeToNothingSaySo(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		finishes(c, "suspend_vm", args{"vmid": 102})
		c.Fails("start_vm", waiting(args{"vmid": 102}), "is paused", "resume_vm").Omits("is running")
		finishes(c, "suspend_vm", args{"vmid": 101})
		c.Fails("start_vm", waiting(args{"vmid": 101}), "is paused", "resume_vm")

		c.Sim.Update(func(s *sim.State) { s.HA.States = map[string]string{"vm:102": "error"} })
		c.OK("stop_vm", args{"vmid": 102}).Says("may refuse").Omits("has the request")
		c.Fails("stop_vm", waiting(args{"vmid": 102}), "in error state").Omits("has the request")
	})
}

func TestAStartByHAThatFailsHasItsCause(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		unhurried(c)
		finishes(c, "stop_vm", args{"vmid": 102})
		change(c, 102, func(g *sim.Guest) { g.StartError = "no such volume" })
		c.Fails("start_vm", waiting(args{"vmid": 102})).Want("cause", "no such volume")
	})
}

func TestTasksThatHideFailuresFail(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		endsWell := func(path string, log ...string) {
			c.Sim.Inject(sim.Fault{Kind: sim.FailTask, Path: path, Reason: "WARNINGS: 0", Log: log, Count: 1})
		}
		endsWell("/nodes/*/apt/update", "W: Failed to fetch http://debian.example/InRelease  Temporary failure resolving")
		c.Fails("refresh_node_updates", waiting(args{"node": "pve1"}), "index is not current")
		endsWell("/nodes/*/lxc/200/resize", "Failed to update the container's filesystem: command 'resize2fs' failed: exit code 1")
		c.Fails("resize_disk", confirmed(waiting(args{"vmid": 200, "disk": "rootfs", "size": "+1G"})), "its file system has not")
		endsWell("/nodes/*/vzdump", "ERROR: VM 100 qga command 'guest-fsfreeze-freeze' failed - got timeout")
		finishes(c, "create_backup", args{"vmid": 100, "storage": "local"}).Says("guest-fsfreeze-freeze")

		post := func(path string, params args) args {
			return confirmed(waiting(args{"method": "POST", "path": path, "params": params}))
		}
		c.Fails("write_api", post("/nodes/pve1/vzdump", args{"vmid": "100,101", "storage": "local"}), "skip external VMs: 101")
		c.Fails("write_api", post("/nodes/pve3/migrateall", args{"target": "pve1"}), "qmigrate of guest 103 failed")
		c.OK("write_api", post("/nodes/pve1/stopall", nil)).Want("state", "succeeded")

		c.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: "/nodes/*/services/postfix/state", Body: `{"data":{"name":"postfix","state":"failed","active-state":"failed"}}`})
		c.Fails("restart_node_service", confirmed(waiting(args{"node": "pve1", "service": "postfix"})), "postfix is failed")
	})
}

func TestAContainerIsATemplateOnlyOnceItsUnnamedTaskHasEnded(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		unhurried(c)
		setStorageType := func(kind string) { c.Sim.Update(func(s *sim.State) { s.Storage("local-lvm").Type = kind }) }
		setStorageType("lvm")
		c.Fails("convert_to_template", confirmed(waiting(args{"vmid": 202})), "Template feature is not available")
		c.Fails("write_api", confirmed(waiting(args{"method": "POST", "path": "/nodes/pve3/lxc/202/template"})), "Template feature is not available")
		setStorageType("lvmthin")
		c.OK("convert_to_template", confirmed(waiting(args{"vmid": 202}))).Want("state", "succeeded")
		equal(t, "template", c.Sim.Guest(202).Config["template"], "1")
	})
}

func TestAnSDNApplyNamesTheNodesThatDidNotReload(t *testing.T) {
	onEachVersion(t, "network", func(t *testing.T, c *mcptest.Client) {
		finishes(c, "apply_sdn_changes", confirmed(args{}))
		c.Sim.Update(func(s *sim.State) { s.Node("pve3").Offline = true })
		c.Fails("apply_sdn_changes", confirmed(waiting(args{})), "did not reload their network: pve3;", "Connection refused").Want("exitstatus", "OK")
	})
}
