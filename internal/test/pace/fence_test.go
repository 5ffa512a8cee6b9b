package pace

import (
	"net/http"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestAFenceReadsOnlyWhatItMust(t *testing.T) {
	t.Parallel()
	guest := mcptest.Args{"vmid": 1000, "node": "pve1"}
	write := func(method, path string, params mcptest.Args) mcptest.Args {
		return mcptest.Args{"method": method, "path": path, "params": params, "require_confirm": "YES"}
	}
	for _, c := range []struct {
		name, tool string
		args       mcptest.Args
		fence      mcptest.Option
		// requests and trips are the most before the write.
		requests, trips int
	}{
		{"one guest", "stop_vm", guest, fenced, 1, 1},
		{"one guest, by pool and tag", "stop_vm", guest, mcptest.Env("PROXMOX_PROTECT", "pool:other,tag:keep"), 3, 2},
		{"a guest whose id settles it", "stop_vm", guest, mcptest.Env("PROXMOX_WRITE_SCOPE", "vmid:1000-1999,tag:lab"), 0, 0},
		{"a node's guests", "write_api", write("POST", "/nodes/pve1/stopall", nil), fenced, 6, 4},
		{"a node's guests, whose ids settle it", "write_api", write("POST", "/nodes/pve1/stopall", nil), mcptest.Env("PROXMOX_WRITE_SCOPE", "vmid:1000-1999,tag:lab"), 5, 3},
		{"a rule in an unused group", "add_firewall_rule", mcptest.Args{"level": "group", "group": "unused", "type": "in", "action": "ACCEPT", "require_confirm": "YES"}, fenced, 18, 7},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			onSlowLink(t, crowded(400), func(t *testing.T, client *mcptest.Client) {
				call := measure(t, client, c.tool, c.args)
				if call.writes != 1 {
					t.Fatalf("%d writes: %s", call.writes, call.Text)
				}
				before := 0
				for call.requests[before].Method == http.MethodGet {
					before++
				}
				atMost(t, "requests before the write", before, c.requests)
				atMost(t, "round trips before the write", call.tripsToWrite, c.trips)
			}, c.fence)
		})
	}
}

func TestEachGuestOfAJobIsJudgedJustBeforeItsWrite(t *testing.T) {
	t.Parallel()
	for tool, args := range map[string]mcptest.Args{
		"bulk_guest_action": {"action": "stop", "tag": "work", "parallel": 1},
		"drain_node":        {"node": "pve1"},
	} {
		onSlowLink(t, crowded(5), func(t *testing.T, client *mcptest.Client) {
			client.Sim.Inject(sim.Fault{Method: "POST", Count: 1, Change: func(state *sim.State) { state.Guests[1004].Config["tags"] = "keep;work" }})
			call := measure(t, client, tool, args)
			call.Says("guest 1004 is protected")
			if last := client.Sim.Guest(1004); call.writes != 4 || last.Node != "pve1" || last.Status != sim.Running {
				t.Errorf("%s made %d writes, and left %+v", tool, call.writes, last)
			}
		}, fenced, agreeing)
	}
}

// A list of 10,000 guests takes megabytes, and a dry run holds on to the facts of each step.
func TestTheStepsOfADryRunShareTheirFacts(t *testing.T) {
	t.Parallel()
	onSlowLink(t, crowded(150), func(t *testing.T, client *mcptest.Client) {
		call := measure(t, client, "bulk_guest_action", bulk("shutdown", 150, mcptest.Args{"dry_run": true}))
		call.Want("counts.planned", 150).Want("requests.0.path", "/nodes/pve1/qemu/1000/status/shutdown").Want("requests.149.path", "/nodes/pve1/qemu/1149/status/shutdown")
		// One is the job's, one the fence's, and one tells which guests HA manages.
		atMost(t, "lists of all guests", call.count("/cluster/resources"), 3)
		atMost(t, "guests' settings read", call.count("/config"), 0)
	}, mcptest.Env("PROXMOX_PROTECT", "pool:other,tag:keep"))
}
