package outcome_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const startPath = "/nodes/{node}/qemu/{vmid}/status/start"

var startAndWait = mcptest.Args{"vmid": 104, "wait": true}

func TestWaitFollowsATaskWithProgress(t *testing.T) {
	cluster := sim.Demo()
	cluster.Delays.Task = 200 * time.Millisecond
	var notified atomic.Int32
	client := mcptest.Start(t, cluster, mcptest.ClientOptions(func(options *mcp.ClientOptions) {
		options.ProgressNotificationHandler = func(context.Context, *mcp.ProgressNotificationClientRequest) { notified.Add(1) }
	}))
	params := &mcp.CallToolParams{Name: "start_vm", Arguments: startAndWait}
	params.SetProgressToken("start")
	result, err := client.Session.CallTool(t.Context(), params)
	if err != nil || result.IsError || client.Sim.Guest(104).Status != sim.Running || notified.Load() == 0 {
		t.Errorf("error %v, result %+v, VM %s, %d notifications", err, result, client.Sim.Guest(104).Status, notified.Load())
	}
}

func TestWaitEndsWhileTheTaskRuns(t *testing.T) {
	cluster := sim.Demo()
	cluster.Delays.Task = time.Hour
	client := mcptest.Start(t, cluster, mcptest.WaitLimit(50*time.Millisecond))
	upid := client.OK("start_vm", startAndWait).Want("state", "running").Want("poll_with", "get_task_status").Get("upid").Str
	client.Sim.Settle()
	client.OK("get_task_status", mcptest.Args{"upid": upid}).Want("exitstatus", "OK")
}

func longLog(cause string) []string {
	lines := make([]string, 299)
	for i := range lines {
		lines[i] = fmt.Sprintf("INFO: step %d", i+1)
	}
	lines[295] = cause
	return lines
}

func TestWaitReportsAFailureWithItsCause(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	const cause = "ERROR: no space left on Gerät"
	client.Sim.Inject(sim.Fault{Kind: sim.FailTask, Path: startPath, Reason: "job errors", Log: longLog(cause)})
	upid := client.Fails("start_vm", startAndWait, cause).Want("state", "failed").Want("exitstatus", "job errors").Omits("step 1").Get("upid").Str

	client.OK("get_task_log", mcptest.Args{"upid": upid, "tail": 5}).Want("#", 5).Want("0.t", cause).Want("4.t", "TASK ERROR: job errors").Omits("next_offset")
	client.OK("get_task_log", mcptest.Args{"upid": upid}).Says(`{"shown":50,"total":300,"next_offset":50}`)
	client.OK("get_task_log", mcptest.Args{"upid": upid, "start": 295, "limit": 1}).Want("0.n", 296)
	client.OK("get_task_log", mcptest.Args{"upid": upid, "offset": 50, "limit": 1}).Want("0.n", 51)
	client.Fails("get_task_log", mcptest.Args{"upid": "UPID:pve1:00000001:00000001:00000001:vzdump::root@pam:"}, "no log")
}

func TestWarningsAreASuccess(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	client.Sim.Inject(sim.Fault{Kind: sim.FailTask, Path: startPath, Reason: "WARNINGS: 1", Log: longLog("WARN: no EFI disk")})
	client.OK("start_vm", startAndWait).Want("state", "succeeded").Says("WARN: no EFI disk")
}

func TestAWriteWithoutATaskIsDone(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	client.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: startPath, Body: `{"data":null}`})
	client.OK("start_vm", startAndWait).Want("state", "done").Omits("upid")
}

func TestWaitFollowsTheGuestBehindAnHATask(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		cluster.Delays.HA = 150 * time.Millisecond
		client := mcptest.Start(t, cluster)
		client.OK("migrate_vm", mcptest.Args{"vmid": 102, "target": "pve3", "wait": true}).Want("state", "succeeded")
		if node := client.Sim.Guest(102).Node; node != "pve3" {
			t.Errorf("the wait ended with the VM on %s", node)
		}
		client.OK("stop_vm", mcptest.Args{"vmid": 102, "wait": true}).Want("state", "succeeded")
		if status := client.Sim.Guest(102).Status; status != sim.Stopped {
			t.Errorf("the wait ended with the VM %s", status)
		}

		client.Sim.SetDelays(sim.Delays{HA: time.Hour})
		impatient := client.Connect(t, mcptest.WaitLimit(50*time.Millisecond))
		impatient.OK("start_vm", mcptest.Args{"vmid": 102, "wait": true}).Want("state", "running").Says("HA manager")
	})
}

func TestALostReplyIsNeverSentAgain(t *testing.T) {
	for _, fault := range []sim.FaultKind{sim.ResetAfterEffect, sim.TimeoutAfterEffect, sim.ResetInBody} {
		client := mcptest.Start(t, sim.Demo())
		client.Sim.Inject(sim.Fault{Kind: fault, Path: startPath, Count: 1})
		client.Fails("start_vm", startAndWait, "may have happened", "check")
		if writes := client.Sim.Writes(); len(writes) != 1 {
			t.Errorf("%s: %d writes", fault, len(writes))
		}
	}
}

func TestTakenIDsAndLocksAreExplained(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	client.Fails("clone_vm", mcptest.Args{"vmid": 100, "newid": 101}, "101", "already exists")
	if writes := client.Sim.Writes(); len(writes) != 1 {
		t.Errorf("an id that the caller chose was tried %d times", len(writes))
	}
	client.Sim.Inject(sim.Fault{Kind: sim.Refuse, Method: "POST", Reason: "can't lock file '/var/lock/qemu-server/lock-100.conf' - got timeout"})
	client.Fails("clone_vm", mcptest.Args{"vmid": 100, "newid": 300}, "another task holds the lock")
}
