package jobs_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const bulk = "bulk_guest_action"

func outcomeOf(id int) string { return fmt.Sprintf("guests.#(vmid==%d).outcome", id) }

func TestBulkDoesEverydayActionsAtLifecycle(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster, lifecycle())
		client.OK(bulk, args{"action": "snapshot", "tag": "web", "snapname": "release", "dry_run": true}).Want("requests.#", 3).Want("counts.planned", 3)
		wantWrites(t, client.Sim, 0)
		for _, outcome := range []string{"succeeded", "unchanged"} {
			client.OK(bulk, args{"action": "snapshot", "tag": "web", "snapname": "release"}).Want("counts."+outcome, 3).Omits("unchecked", "detail\":\"guests")
		}
		if snapshots := client.Sim.Guest(201).Snapshots; len(snapshots) != 1 || snapshots[0].Name != "release" {
			t.Errorf("snapshots: %v", snapshots)
		}
		client.Fails(bulk, args{"action": "snapshot", "query": "100", "snapname": "before-upgrade"}, "choose another snapname")

		before := len(client.Sim.Volumes("backups"))
		client.OK(bulk, args{"action": "backup", "pool": "lab", "storage": "backups"}).Want("counts.succeeded", 3)
		if got := len(client.Sim.Volumes("backups")); got != before+3 {
			t.Errorf("%d archives, want %d: none may be pruned", got, before+3)
		}

		client.OK(bulk, args{"action": "add_tag", "pool": "lab", "tags": "CI,audit"}).Want("counts.succeeded", 3)
		wantGuest(t, client.Sim, 103, sim.Settings{"tags": "audit;ci;dev"})
		client.OK(bulk, args{"action": "remove_tag", "query": "202,100", "tags": "audit,ci,dev"}).Want(outcomeOf(100), "unchanged")
		wantGuest(t, client.Sim, 202, sim.Settings{"tags": ""})

		client.OK(bulk, args{"action": "reboot", "pool": "lab"}).Want(outcomeOf(103), "succeeded").Want(outcomeOf(104), "skipped")
		client.OK(bulk, args{"action": "start", "node": "PVE1"}).Want(outcomeOf(104), "succeeded").Want(outcomeOf(100), "unchanged").Want(outcomeOf(9000), "skipped")
		client.OK(bulk, args{"action": "shutdown", "node": "pve2"}).Want("counts.succeeded", 3)
		for id, status := range map[int]string{104: "running", 101: "stopped", 102: "stopped", 201: "stopped", 103: "running"} {
			wantGuest(t, client.Sim, id, sim.Settings{"status": status})
		}
	})
}

func TestBulkRefusesAnUnclearSelection(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Large(1, 12))
	for phrase, call := range map[string]args{
		"never means all":      {"query": "", "tag": nil},
		"only separators":      {"query": " , "},
		"no guest matches":     {"tag": "none-such"},
		"expect_count=12":      {"query": "*"},
		"not the 11":           {"query": "*", "expect_count": 11},
		"not the 2":            {"query": "100", "expect_count": 2},
		"chooses no guests":    {"node": "pve1", "tags": "dev"},
		"the cluster has no n": {"node": "pve7"},
	} {
		client.Fails(bulk, with(call, args{"action": "shutdown"}), phrase)
	}
	client.Fails(bulk, args{"action": "backup", "query": "100"}, "needs storage")
	client.OK(bulk, args{"action": "shutdown", "query": "*", "dry_run": true}).Want("guests.#", 12)
	wantWrites(t, client.Sim, 0)
	client.OK(bulk, args{"action": "shutdown", "query": "*", "expect_count": 12}).Want("counts.succeeded", 11).Want("counts.unchanged", 1)
}

func TestBulkStopIsConfirmedOnceForAll(t *testing.T) {
	t.Parallel()
	cluster, call := mcptest.Serve(t, sim.Demo()), args{"action": "stop", "tag": "web"}
	cluster.Connect(t).Fails(bulk, call, "require_confirm", "web-1", "web-2", "proxy")
	cluster.Connect(t, mcptest.Answering(func(string) bool { return false })).Fails(bulk, call, "not confirmed")
	wantWrites(t, cluster.Sim, 0)
	asked := 0
	cluster.Connect(t, lifecycle(), mcptest.Answering(func(string) bool { asked++; return true })).OK(bulk, call).Want("counts.succeeded", 3)
	if asked != 1 {
		t.Errorf("asked %d times", asked)
	}
	wantGuest(t, cluster.Sim, 201, sim.Settings{"status": "stopped"})
}

func TestBulkGoesOnPastFailures(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Guests[100].IgnoresShutdown = true
	cluster.Guests[101].Config["lock"] = "backup"
	cluster.Node("pve3").Offline = true
	client := mcptest.Start(t, cluster, mcptest.Env("PROXMOX_PROTECT", "name:db-*"))
	client.Fails(bulk, args{"action": "shutdown", "query": "100,101,102,103,200,201,777", "parallel": 1}, "locked (backup)", "PROXMOX_PROTECT", "pve3 does not answer", "777").
		Want("counts.failed", 4).Want("counts.succeeded", 2)
	for id, status := range map[int]string{100: "running", 102: "running", 200: "stopped", 201: "stopped"} {
		wantGuest(t, client.Sim, id, sim.Settings{"status": status})
	}
	client.OK(bulk, args{"action": "start", "status": "stopped", "type": "lxc"}).Says("may have been left out", "202")
}

func TestBulkDoesNotGoByStatistics(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Delays.Statistics = time.Hour
	client := mcptest.Start(t, cluster)
	client.OK(bulk, args{"action": "start", "query": "104"})
	client.OK(bulk, args{"action": "shutdown", "query": "103"})
	client.OK(bulk, args{"action": "add_tag", "pool": "lab", "status": "running", "tags": "up"}).Want("guests.#.vmid", "[104]")
}

func TestAContinuedBulkJobRepeatsNothing(t *testing.T) {
	t.Parallel()
	for _, call := range []args{{"action": "reboot"}, {"action": "backup", "storage": "backups"}, {"action": "snapshot", "snapname": "s1"}, {"action": "shutdown"}} {
		t.Run(call["action"].(string), func(t *testing.T) {
			t.Parallel()
			cluster, call := mcptest.Serve(t, slow(sim.Demo())), with(call, args{"pool": "prod", "parallel": 2})
			first := cluster.Connect(t, impatient()).OK(bulk, call).Want("continue.query", "100,101,102,200,201").Want("counts.running", 2)
			wantWrites(t, cluster.Sim, 2)
			carryOn(t, cluster, bulk, continuation(t, first)).Want("state", "succeeded")
			// Even a stale continuation finds everything done.
			cluster.Connect(t).OK(bulk, continuation(t, first)).Want("counts.succeeded", 5)
			wantWrites(t, cluster.Sim, 5)
		})
	}
}

func TestABulkTaskThatFailsBetweenCallsIsReported(t *testing.T) {
	t.Parallel()
	options := slow(sim.Demo())
	options.Guests[100].IgnoresShutdown = true
	cluster := mcptest.Serve(t, options)
	carryOn(t, cluster, bulk, args{"action": "shutdown", "query": "web-*"}).Want(outcomeOf(100), "failed").Want(outcomeOf(101), "succeeded")
	wantWrites(t, cluster.Sim, 2)
}

func TestTheWriteLimitPausesABulkJob(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_MAX_WRITES_PER_MINUTE", "2"))
	client.OK(bulk, args{"action": "reboot", "tag": "web", "parallel": 1}).Want("continue.query", "201").Says("try again in")
}

func TestJobsReportProgress(t *testing.T) {
	t.Parallel()
	messages := make(chan string, 100)
	client := mcptest.Start(t, sim.Demo(), mcptest.ClientOptions(func(options *mcp.ClientOptions) {
		options.ProgressNotificationHandler = func(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
			messages <- fmt.Sprint(request.Params.ProgressToken)
		}
	}))
	for tool, call := range map[string]args{
		bulk: {"action": "reboot", "query": "100"}, provision: {"name": "new", "source": "9000"}, drain: {"node": "pve2"}, restore: {"vmid": 100},
	} {
		params := &mcp.CallToolParams{Name: tool, Arguments: call, Meta: mcp.Meta{"progressToken": tool}}
		if _, err := client.Session.CallTool(t.Context(), params); err != nil {
			t.Fatal(err)
		}
		for token := ""; token != tool; {
			select {
			case token = <-messages:
			case <-time.After(5 * time.Second):
				t.Fatalf("%s reported no progress", tool)
			}
		}
	}
}

func TestAnAuditorChangesNothing(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster, mcptest.AsAuditor())
		before := world(client.Sim)
		client.Fails(bulk, args{"action": "shutdown", "tag": "web"}, "VM.PowerMgmt").Want("counts.failed", 3)
		client.Fails(provision, args{"name": "new", "source": "9000"}, "VM.Clone")
		client.Fails(drain, args{"node": "pve2", "restart_containers": true}, "VM.Migrate").Want("empty", false).Want("blockers.#", 3)
		client.Fails(restore, args{"vmid": 100}, "can be seen", "VM.Backup")
		if world(client.Sim) != before {
			t.Error("the cluster has changed")
		}
	})
}
