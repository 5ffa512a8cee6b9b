package pace

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func bulk(action string, guests int, more mcptest.Args) mcptest.Args {
	args := mcptest.Args{"action": action, "tag": "work", "parallel": 8, "expect_count": guests}
	maps.Copy(args, more)
	return args
}

var snapshots = bulk("snapshot", 150, mcptest.Args{"snapname": "before"})

func TestABulkSnapshotOf150GuestsTakesOneCall(t *testing.T) {
	t.Parallel()
	onSlowLink(t, crowded(150), func(t *testing.T, client *mcptest.Client) {
		call := measure(t, client, "bulk_guest_action", snapshots)
		call.Want("state", "succeeded").Want("counts.succeeded", 150)
		atMost(t, "round trips before the first write", call.tripsToWrite, 7)
		atMost(t, "round trips", call.trips, 140)
		if reads := call.count("/config"); reads != 150 || call.writes != 150 {
			t.Errorf("%d writes rest on %d fresh looks by the fence, want 150 of each", call.writes, reads)
		}
		atMost(t, "lists of all guests", call.count("/cluster/resources"), 1)
	}, fenced)
}

func TestADrainOf125GuestsGetsGoing(t *testing.T) {
	t.Parallel()
	onSlowLink(t, crowded(125), func(t *testing.T, client *mcptest.Client) {
		call := measure(t, client, "drain_node", mcptest.Args{"node": "pve1"})
		atMost(t, "round trips before the first move", call.tripsToWrite, 45)
		if moves := call.Get("moves.#").Int(); moves < 40 {
			t.Errorf("%d moves in the first call", moves)
		}
		last, writes := finish(t, client, "drain_node", call.next())
		if last.Want("state", "succeeded").Want("empty", true); call.writes+writes != 125 {
			t.Errorf("%d moves", call.writes+writes)
		}
	}, fenced)
}

func TestAFenceAtMostDoublesAJob(t *testing.T) {
	t.Parallel()
	for _, job := range []struct {
		tool    string
		cluster func() sim.Options
		args    mcptest.Args
	}{
		{"bulk_guest_action", crowded(40), bulk("snapshot", 40, mcptest.Args{"snapname": "before"})},
		{"bulk_guest_action", crowded(40), bulk("add_tag", 40, mcptest.Args{"tags": "new"})},
		{"bulk_guest_action", crowded(40), bulk("stop", 40, mcptest.Args{"require_confirm": "YES"})},
		{"bulk_guest_action", crowded(40), bulk("reboot", 40, nil)},
		{"bulk_guest_action", crowded(150), bulk("shutdown", 150, mcptest.Args{"dry_run": true})},
		{"drain_node", crowded(20), mcptest.Args{"node": "pve1"}},
		{"drain_node", crowded(125), mcptest.Args{"node": "pve1", "dry_run": true}},
		{"provision_guest", sim.Demo, mcptest.Args{"name": "new", "source": "9000", "memory": 1024, "disk_size": 50, "start": false}},
		{"provision_guest", sim.Demo, mcptest.Args{"name": "new", "source": sim.CloudImage, "ip": "192.0.2.99/24"}},
		{"restore_guest", sim.Demo, mcptest.Args{"vmid": "100"}},
		{"restore_guest", sim.Demo, mcptest.Args{"vmid": "104", "overwrite": true, "require_confirm": "YES"}},
	} {
		t.Run(fmt.Sprint(job.tool, job.args), func(t *testing.T) {
			t.Parallel()
			trips := func(fence mcptest.Option) (trips int) {
				onSlowLink(t, job.cluster, func(t *testing.T, client *mcptest.Client) {
					call := measure(t, client, job.tool, job.args)
					if state := call.Get("state").Str; state != "succeeded" && state != "dry_run" {
						t.Errorf("%.500s", call.Text)
					}
					trips = call.trips
				}, fence)
				return trips
			}
			most := 2 * trips(unfenced)
			atMost(t, "round trips behind a tag", trips(fenced), most)
			atMost(t, "round trips behind every kind of entry", trips(mcptest.Env("PROXMOX_PROTECT", "vmid:700,node:other,pool:other,name:other,tag:keep")), most)
		})
	}
}

func TestEveryCallMakesProgressOnThreeWorkers(t *testing.T) {
	t.Parallel()
	onSlowLink(t, crowded(150, threeWorkers), func(t *testing.T, client *mcptest.Client) {
		if last, writes := finish(t, client, "bulk_guest_action", snapshots); writes != 150 || last.Failed {
			t.Errorf("%d snapshots: %.500s", writes, last.Text)
		}
	}, fenced)
	onSlowLink(t, crowded(400, threeWorkers), func(t *testing.T, client *mcptest.Client) {
		last, writes := finish(t, client, "drain_node", mcptest.Args{"node": "pve1"})
		if last.Want("empty", true); writes != 400 {
			t.Errorf("%d moves", writes)
		}
	}, fenced)
}

func TestADrainGetsPastMoreBlockedGuestsThanItCanLookAtOnce(t *testing.T) {
	t.Parallel()
	tied := func(cluster *sim.Options) {
		for id := 1000; id < 1390; id++ {
			cluster.Guests[id].Config["scsi0"] = fmt.Sprintf("local-lvm:vm-%d-disk-0,size=1G", id)
		}
	}
	onSlowLink(t, crowded(400, threeWorkers, tied), func(t *testing.T, client *mcptest.Client) {
		call := measure(t, client, "drain_node", mcptest.Args{"node": "pve1"})
		if moves := call.writes + measure(t, client, "drain_node", call.next()).writes; moves != 10 {
			t.Errorf("%d of the 10 free guests have moved in two calls", moves)
		}
	})
}

func TestOnlyWhatMayNeedAQuestionIsRehearsed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		tool, read string
		args       mcptest.Args
	}{
		{"bulk_guest_action", "/cluster/resources", mcptest.Args{"action": "shutdown", "query": "100,101"}},
		{"provision_guest", "/cluster/nextid", mcptest.Args{"name": "new", "source": "9000", "start": false}},
		{"restore_guest", "/cluster/nextid", mcptest.Args{"vmid": "100"}},
		{"update_guest", "/cluster/resources", mcptest.Args{"vmid": "100", "cores": 3}},
	} {
		onSlowLink(t, sim.Demo, func(t *testing.T, client *mcptest.Client) {
			if call := measure(t, client, c.tool, c.args); call.count(c.read) != 1 || call.writes == 0 {
				t.Errorf("%s has read %s %d times for %d writes: %s", c.tool, c.read, call.count(c.read), call.writes, call.Text)
			}
		}, agreeing)
	}
	onSlowLink(t, crowded(150), func(t *testing.T, client *mcptest.Client) {
		call := measure(t, client, "bulk_guest_action", bulk("stop", 150, nil))
		call.Says("150 times", "require_confirm")
		atMost(t, "round trips to the question", call.trips, 50)
	}, fenced)
}

// Each request stays within its own time, and together they outlast the call's, at another step for each delay.
func TestAJobThatRunsOutOfTimeSaysSoAndCanBeContinued(t *testing.T) {
	t.Parallel()
	for _, job := range []struct {
		tool    string
		cluster func() sim.Options
		args    mcptest.Args
		writes  int
	}{
		{"bulk_guest_action", crowded(4), mcptest.Args{"action": "reboot", "tag": "work", "parallel": 1}, 4},
		{"drain_node", crowded(30), mcptest.Args{"node": "pve1"}, 30},
		{"provision_guest", sim.Demo, mcptest.Args{"name": "new", "source": sim.CloudImage, "ip": "192.0.2.99/24"}, 3},
		{"restore_guest", sim.Demo, mcptest.Args{"vmid": "100"}, 1},
	} {
		t.Run(job.tool, func(t *testing.T) {
			t.Parallel()
			cut := 0
			for delay := 2 * time.Second; delay+roundTrip < 5*time.Second; delay += 400 * time.Millisecond {
				onSlowLink(t, job.cluster, func(t *testing.T, client *mcptest.Client) {
					client.Sim.Inject(sim.Fault{Delay: delay})
					call := measure(t, client, job.tool, job.args)
					call.Omits("no reply", "does not answer", "cannot be checked", "failed", "blockers")
					if strings.Contains(call.Text, "this server's time for one call is up") {
						cut++
					}
					time.Sleep(delay)
					client.Sim.ClearFaults()
					sent := len(client.Sim.Writes())
					for calls := 0; call.Get("state").Str == "in_progress" && calls < 5; calls++ {
						call = measure(t, client, job.tool, call.next())
						sent += call.writes
					}
					if call.Want("state", "succeeded"); sent != job.writes {
						t.Errorf("at %s a request there were %d writes, want %d", delay, sent, job.writes)
					}
				}, fenced, mcptest.Env("PROXMOX_TIMEOUT", "5"))
			}
			if cut == 0 {
				t.Error("no call has met the deadline")
			}
		})
	}
}
