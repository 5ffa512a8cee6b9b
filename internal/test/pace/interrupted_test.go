package pace

import (
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

var agreeing = mcptest.Answering(func(string) bool { return true })

func TestAnOverwriteThatIsHeldUpOffersNoContinuation(t *testing.T) {
	t.Parallel()
	onSlowLink(t, sim.Demo, func(t *testing.T, client *mcptest.Client) {
		client.OK("reboot_vm", mcptest.Args{"vmid": 100})
		client.Fails("restore_guest", mcptest.Args{"vmid": "104", "overwrite": true, "require_confirm": "YES"}, "try again in").Omits("continue")
	}, mcptest.Env("PROXMOX_MAX_WRITES_PER_MINUTE", "1"))
}

func TestABulkActionThatIsCutShortWhileChoosingIsDoneOnceThoughContinuedTwice(t *testing.T) {
	t.Parallel()
	onSlowLink(t, crowded(9), func(t *testing.T, client *mcptest.Client) {
		// Each request stays within its own time. The rehearsal takes five of these in a row, and the call's time ends in the sixth.
		for _, path := range []string{"/cluster/resources", "/nodes/{node}/tasks", "/nodes/{node}/qemu/{vmid}/status/current"} {
			client.Sim.Inject(sim.Fault{Path: path, Delay: 13 * time.Second})
		}
		held := measure(t, client, "bulk_guest_action", mcptest.Args{"action": "reboot", "tag": "work"})
		held.Want("state", "in_progress").Says("this server's time")
		client.Sim.ClearFaults()
		for _, want := range []int{9, 0} {
			if call := measure(t, client, "bulk_guest_action", held.next()); call.Want("counts.succeeded", 9).Failed || call.writes != want {
				t.Errorf("%d reboots, want %d", call.writes, want)
			}
		}
	}, mcptest.Env("PROXMOX_CONFIRM", "human"))
}

func TestAQuestionThatCannotBePreparedInTimeEndsTheJob(t *testing.T) {
	t.Parallel()
	onSlowLink(t, crowded(60), func(t *testing.T, client *mcptest.Client) {
		client.Sim.Inject(sim.Fault{Kind: sim.Stall, Path: "/nodes/{node}/qemu/{vmid}/status/current"})
		client.Fails("bulk_guest_action", bulk("stop", 60, nil), "this server's time", "choose fewer").Omits("continue")
		if writes := client.Sim.Writes(); len(writes) > 0 {
			t.Errorf("%d writes", len(writes))
		}
	}, agreeing)
}

func TestOneLostReadOfTheRightsCostsAJobOneGuest(t *testing.T) {
	t.Parallel()
	onSlowLink(t, crowded(5), func(t *testing.T, client *mcptest.Client) {
		client.Sim.Inject(sim.Fault{Kind: sim.Refuse, Reason: "broken", Path: "/access/permissions", Skip: 1, Count: 1})
		client.Call("bulk_guest_action", bulk("reboot", 5, mcptest.Args{"parallel": 1})).Want("counts.failed", 1).Want("counts.succeeded", 4)
	}, mcptest.Env("PROXMOX_PROTECT", "pool:other"))
}

func TestNoOneIsAskedAboutAGuestThatCouldNotBeRead(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"/cluster/resources", "/nodes/{node}/qemu/{vmid}/config"} {
		onSlowLink(t, sim.Demo, func(t *testing.T, client *mcptest.Client) {
			client.Sim.Inject(sim.Fault{Kind: sim.BadGateway, Path: path})
			client.Fails("write_api", mcptest.Args{"method": "DELETE", "path": "/nodes/pve1/qemu/104"}, "no one was asked")
			if client.Sim.Guest(104) == nil {
				t.Error("the guest is gone")
			}
		}, agreeing)
	}
}

func TestABulkActionSeesATaskThatEndsWhileItLooks(t *testing.T) {
	t.Parallel()
	slowStart := crowded(1, func(cluster *sim.Options) {
		cluster.Guests[1000].Status, cluster.Delays.Task = sim.Stopped, 3*time.Second
	})
	onSlowLink(t, slowStart, func(t *testing.T, client *mcptest.Client) {
		client.OK("start_vm", mcptest.Args{"vmid": 1000})
		client.Sim.Inject(sim.Fault{Path: "/nodes/{node}/tasks", Delay: 4 * time.Second})
		if call := measure(t, client, "bulk_guest_action", bulk("start", 1, nil)); call.Failed || call.writes > 0 {
			t.Errorf("%d writes: %s", call.writes, call.Text)
		}
	})
}

func TestAMoveThatWasCutOffAndFailsIsNotTriedAgain(t *testing.T) {
	t.Parallel()
	onSlowLink(t, crowded(30), func(t *testing.T, client *mcptest.Client) {
		client.Sim.Inject(sim.Fault{Kind: sim.FailTask, Reason: "broken", Method: "POST", Count: 1, Delay: 4 * time.Second}, sim.Fault{Delay: 3500 * time.Millisecond})
		first := measure(t, client, "drain_node", mcptest.Args{"node": "pve1"})
		first.Says("guest 1000 may be moving")
		time.Sleep(5 * time.Second)
		client.Sim.ClearFaults()
		last, writes := finish(t, client, "drain_node", first.next())
		if last.Want("state", "failed").Want("blockers.#.vmid", "[1000]"); first.writes+writes != 30 {
			t.Errorf("%d migrations", first.writes+writes)
		}
	}, fenced, mcptest.Env("PROXMOX_TIMEOUT", "5"))
}
