package jobs_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

type args = mcptest.Args

const publicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIExample+Key/0= deploy@example"

func lifecycle() mcptest.Option { return mcptest.Env("PROXMOX_RISK_LEVEL", "lifecycle") }

// impatient makes a call give up on the first task that takes time.
func impatient() mcptest.Option { return mcptest.WaitLimit(time.Millisecond) }

// slow makes tasks and HA take an hour of the simulator's clock, and the statistics lag for longer.
func slow(cluster sim.Options) sim.Options {
	cluster.Delays = sim.Delays{Task: time.Hour, HA: time.Hour, Boot: time.Minute, Statistics: 1000 * time.Hour, TaskByType: map[string]time.Duration{"hamigrate": 0}}
	return cluster
}

func with(base, more args) args {
	merged := maps.Clone(base)
	maps.Copy(merged, more)
	return merged
}

func continuation(t *testing.T, result mcptest.Result) args {
	t.Helper()
	next, ok := result.Want("state", "in_progress").Get("continue").Value().(map[string]any)
	if !ok {
		t.Fatalf("no continue in %s", result.Text)
	}
	return next
}

// carryOn continues a job to its end, on two new servers in turn. Every continuation is sent
// twice, once while the task runs and once after it, as a client that lost a reply would.
func carryOn(t *testing.T, cluster *mcptest.Cluster, tool string, next args) mcptest.Result {
	t.Helper()
	replicas := []*mcptest.Client{cluster.Connect(t, impatient()), cluster.Connect(t, impatient())}
	for round := range 20 {
		result := replicas[round%2].Call(tool, next)
		if result.Get("state").Str != "in_progress" {
			return result
		}
		next = continuation(t, result)
		replicas[round%2].Call(tool, next)
		cluster.Sim.Advance(time.Hour + time.Minute)
	}
	t.Fatalf("%s does not end", tool)
	return mcptest.Result{}
}

// dieAfter runs a job on a server that the write limit cuts off after so many writes, and drops
// what it answers. That is all that Proxmox and the caller see of a server that is killed.
func dieAfter(t *testing.T, cluster *mcptest.Cluster, writes int, tool string, call args) {
	t.Helper()
	client := cluster.Connect(t, impatient(), mcptest.Env("PROXMOX_MAX_WRITES_PER_MINUTE", fmt.Sprint(writes)))
	for range 20 {
		if client.Call(tool, call); len(cluster.Sim.Writes()) == writes {
			return
		}
		cluster.Sim.Advance(time.Hour + time.Minute)
	}
	t.Fatalf("the job never came to write %d", writes)
}

// world describes every guest, but for what is random.
func world(simulated *sim.Sim) string {
	var lines []string
	simulated.View(func(s *sim.State) {
		for _, g := range s.Guests {
			config := maps.Clone(g.Config)
			maps.DeleteFunc(config, func(key, _ string) bool { return key == "smbios1" || key == "vmgenid" || key == "meta" })
			if nic, rest, found := strings.Cut(config["net0"], "BC:24:11:"); found {
				config["net0"] = nic + rest[len("00:00:00"):]
			}
			lines = append(lines, fmt.Sprint(g.ID, " ", g.Node, " ", g.Pool, " ", g.Status, " ", config))
		}
	})
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// survivesKills stops a job after each of its writes, with the last task still running and with it ended,
// repeats the first call on new servers, and compares the outcome with that of an undisturbed run.
func survivesKills(t *testing.T, build func() sim.Options, tool string, call args) {
	mcptest.EachVersion(t, build, func(t *testing.T, options sim.Options) {
		calm := mcptest.Start(t, options)
		calm.OK(tool, call).Want("state", "succeeded")
		want, writes := world(calm.Sim), len(calm.Sim.Writes())
		for passed := range writes {
			for _, ended := range []bool{false, true} {
				fresh := slow(build())
				fresh.Version = options.Version
				cluster := mcptest.Serve(t, fresh)
				if dieAfter(t, cluster, passed+1, tool, call); ended {
					cluster.Sim.Advance(2 * time.Hour)
				}
				carryOn(t, cluster, tool, call).Want("state", "succeeded")
				if got := world(cluster.Sim); got != want || len(cluster.Sim.Writes()) != writes {
					t.Errorf("killed after write %d (task ended: %v): %d writes, want %d\n%s\nwant\n%s", passed+1, ended, len(cluster.Sim.Writes()), writes, got, want)
				}
			}
		}
	})
}

func wantWrites(t *testing.T, simulated *sim.Sim, want int) {
	t.Helper()
	if writes := simulated.Writes(); len(writes) != want {
		t.Errorf("%d writes, want %d", len(writes), want)
		for _, write := range writes {
			t.Log(write.Method, write.Path, write.Params)
		}
	}
}

// wantGuest checks that each setting holds its text. node, pool and status count as settings.
func wantGuest(t *testing.T, simulated *sim.Sim, id int, want sim.Settings) {
	t.Helper()
	guest := simulated.Guest(id)
	if guest == nil {
		t.Fatalf("there is no guest %d", id)
	}
	maps.Copy(guest.Config, sim.Settings{"node": guest.Node, "pool": guest.Pool, "status": string(guest.Status)})
	for key, text := range want {
		if got := guest.Config[key]; !strings.Contains(got, text) || text == "" && got != "" {
			t.Errorf("guest %d has %s=%q, want %q", id, key, got, text)
		}
	}
}
