package insight_test

import (
	"slices"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestExplainTaskFindsTheFailureAndItsCause(t *testing.T) {
	mcptest.EachVersion(t, sim.Troubled, func(t *testing.T, cluster sim.Options) {
		cluster.Node("pve3").Offline = true
		client := mcptest.Start(t, cluster, mcptest.AsAuditor())
		upid := client.OK("explain_task", nil).Get("upid").Str
		for _, args := range []mcptest.Args{{"type": "backup"}, {"type": "vzdump"}, {"vmid": 102}, {"vmid": "db-1"}, {"upid": upid}} {
			client.OK("explain_task", args).Want("state", "failed").Want("upid", upid).Want("guest", "102 db-1").
				Want("cause", "zstd: error 70 : Write error : cannot write block : No space left on device").
				Says("The storage is full", "of pve3: the node is offline").Omits("succeeded_since", "GiB/s")
		}
		// web-2 was in the same run, and its part worked.
		client.OK("explain_task", mcptest.Args{"vmid": 101}).Want("state", "unknown")
		client.OK("explain_task", mcptest.Args{"type": "bakcup"}).Says("the history has the types", "vzdump")
		client.Fails("explain_task", mcptest.Args{"upid": "UPID:pve1"}, "not a task id")
		client.Fails("explain_task", mcptest.Args{"upid": "UPID:pve1:00001000:00002000:66000000:qmstart:100:root@pam:"}, "no such task")
		client.Fails("explain_task", mcptest.Args{"vmid": "nobody"}, "nobody")
	})
}

func TestExplainTaskCases(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	task := func(kind, id string, days float64, exit string, log ...string) string {
		return cluster.AddTask(sim.Task{Type: kind, ID: id, Started: daysAgo(days), Exit: exit, Log: log}).UPID
	}
	task("qmstart", "104", 0.5, "start failed: QEMU exited with code 1", slices.Concat(
		[]string{"WARN: no efidisk configured, file does not exist"}, slices.Repeat([]string{"working"}, 294),
		[]string{"kvm: cannot set up guest memory 'pc.ram': Cannot allocate memory"}, slices.Repeat([]string{"cleaning up"}, 300))...)
	task("qmstart", "104", 0.25, "OK")
	task("qmigrate", "777", 0.3, "migration aborted", "ERROR: the flux capacitor is für nichts")
	task("vzstart", "200", 0.2, "WARNINGS: 1", "WARN: old systemd detected")
	running := task("qmclone", "9000", 0, "", "transferred 1 GiB")
	mixed := task("vzdump", "", 0.1, "job errors", slices.Concat(backupLog(100, "VM is locked (snapshot)"), backupLog(9000, "err -5 - Input/output error"))...)
	mended := task("vzdump", "", 1, "job errors", backupLog(200, "got timeout")...)
	client := mcptest.Start(t, cluster)

	client.OK("explain_task", mcptest.Args{"type": "start"}).Says("Cannot allocate memory", "lacks free memory", "succeeded_since", "6 hours ago")
	client.OK("explain_task", mcptest.Args{"vmid": 777}).Want("guest", "777").Want("cause", "ERROR: the flux capacitor is für nichts").Omits("remedy")
	client.OK("explain_task", mcptest.Args{"vmid": 200, "type": "start"}).Want("state", "succeeded").Want("cause", "WARN: old systemd detected")
	client.OK("explain_task", mcptest.Args{"upid": running}).Want("state", "running").Omits("cause")
	client.OK("explain_task", mcptest.Args{"upid": mixed}).Want("guest", "100 web-1, 9000 debian-13-template").Says("qm unlock").
		Want("other_causes.0", "9000 debian-13-template: err -5 - Input/output error")
	client.OK("explain_task", mcptest.Args{"vmid": 9000}).Want("upid", mixed).Says("SMART").Omits("locked")
	client.OK("explain_task", mcptest.Args{"upid": mended}).Says("succeeded_since")
	client.OK("explain_task", mcptest.Args{"vmid": 101}).Want("state", "no_failure")
}

func TestWaitForTask(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		cluster.Delays.Task = time.Hour
		failed := cluster.AddTask(sim.Task{Node: "pve2", Type: "qmstart", ID: "101", Exit: "got timeout"}).UPID
		client := mcptest.Start(t, cluster, mcptest.WaitLimit(50*time.Millisecond))
		started := mcptest.Args{"upid": client.OK("start_vm", mcptest.Args{"vmid": 104}).Get("upid").Str}
		client.OK("wait_for_task", started).Want("state", "running")
		client.Sim.Settle()
		client.OK("wait_for_task", started).Want("state", "succeeded").Want("vmid", 104)
		client.Fails("wait_for_task", mcptest.Args{"upid": failed}, `"state":"failed"`, "got timeout")
		client.Fails("wait_for_task", mcptest.Args{"upid": "UPID:pve1:00001000:00002000:66000000:qmstart:100:root@pam:"}, "no such task")
	})
}
