package jobs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// inTime runs a test on a clock of its own, on which things take about as long as on a real cluster.
func inTime(t *testing.T, build func() sim.Options, test func(*testing.T, *mcptest.Cluster)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		cluster := build()
		cluster.Delays = sim.Delays{
			Task: 20 * time.Second, HA: 10 * time.Second, Boot: 90 * time.Second, Shutdown: 15 * time.Second, Statistics: 10 * time.Second,
			TaskByType: map[string]time.Duration{"hamigrate": 0, "hastart": 0, "hastop": 0, "qmrestore": 70 * time.Second, "qmresume": time.Second},
		}
		t.Cleanup(func() { time.Sleep(time.Hour) })
		test(t, mcptest.ServeOnPipes(t, cluster))
	})
}

// toItsEnd continues a job until it has succeeded or failed.
func toItsEnd(t *testing.T, client *mcptest.Client, tool string, next args) mcptest.Result {
	t.Helper()
	for range 200 {
		result := client.Call(tool, next)
		if result.Get("state").Str != "in_progress" {
			return result
		}
		next = continuation(t, result)
	}
	t.Fatalf("%s does not end", tool)
	return mcptest.Result{}
}

// written lists the writes without the node through which they went.
func written(simulated *sim.Sim) string {
	var lines []string
	for _, write := range simulated.Writes() {
		lines = append(lines, strings.TrimSpace(write.Method+" "+strings.TrimPrefix(write.Path, "/nodes/")+" "+write.Params.Get("target")+write.Params.Get("vms")+write.Params.Get("value")))
	}
	return strings.Join(lines, "\n")
}

func wantWritten(t *testing.T, simulated *sim.Sim, want ...string) {
	t.Helper()
	if got := written(simulated); got != strings.Join(want, "\n") {
		t.Errorf("wrote:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
}

// hosts describes what a reboot may change besides the guests.
func hosts(simulated *sim.Sim) (text string) {
	simulated.View(func(s *sim.State) {
		for _, node := range s.Nodes {
			text += fmt.Sprintln(node.Name, "offline:", node.Offline, "reboots:", node.Reboots)
			if len(node.TookDown) > 0 {
				text += fmt.Sprintln("it took down", node.TookDown)
			}
		}
		for _, guest := range s.Guests {
			if guest.PowerCuts > 0 {
				text += fmt.Sprintln("power cut of", guest.ID)
			}
		}
		if s.Ceph != nil {
			text += fmt.Sprint("flags ", slices.Sorted(slices.Values(s.Ceph.Flags)))
		}
	})
	return text
}

// survivesCuts kills the server right after each write of a job, and sends the call whose answer was lost to a new one: at once, and much later.
// The cluster and the verdict must end as in an undisturbed run.
func survivesCuts(t *testing.T, build func() sim.Options, tool string, first args) {
	t.Helper()
	var want string
	var writes int
	ending := func(cluster *mcptest.Cluster, result mcptest.Result) string {
		return fmt.Sprintln(result.Get("[state,verdict,rebooted]").Raw, world(cluster.Sim), hosts(cluster.Sim))
	}
	inTime(t, build, func(t *testing.T, cluster *mcptest.Cluster) {
		result := toItsEnd(t, cluster.Connect(t), tool, first).Want("state", "succeeded")
		want, writes = ending(cluster, result), len(cluster.Sim.Writes())
	})
	for cut := 1; cut <= writes; cut++ {
		for _, downtime := range []time.Duration{0, 10 * time.Minute} {
			inTime(t, build, func(t *testing.T, cluster *mcptest.Cluster) {
				next := first
				for range 200 {
					dying := cluster.Connect(t, impatient(), mcptest.Env("PROXMOX_MAX_WRITES_PER_MINUTE", fmt.Sprint(cut-len(cluster.Sim.Writes()))))
					result := dying.Call(tool, next)
					if len(cluster.Sim.Writes()) == cut {
						break
					}
					next = continuation(t, result)
					time.Sleep(30 * time.Second)
				}
				time.Sleep(downtime)
				result := toItsEnd(t, cluster.Connect(t), tool, next)
				if got := ending(cluster, result); got != want {
					t.Errorf("cut off after write %d for %s: %s\n%s\nwrote\n%s", cut, downtime, result.Text, cmp.Diff(want, got), written(cluster.Sim))
				}
			})
		}
	}
}
