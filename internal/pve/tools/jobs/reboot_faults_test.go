package jobs_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// The suite of faults sees only a tool's first call, which here only plans. This one spoils each kind of request of the calls after it.
func TestARebootUnderFaultsIsSafeAndHonest(t *testing.T) {
	t.Parallel()
	build := demoWith(func(c *sim.Options) { c.Guests[101].Config["usb0"] = "host=1234:5678" })
	call := with(patchNight("pve2"), args{"timeout": 200})
	operations := map[string]bool{}
	var healthy string
	inTime(t, build, func(t *testing.T, cluster *mcptest.Cluster) {
		toItsEnd(t, cluster.Connect(t), "reboot_nodes", call).Want("state", "succeeded")
		healthy = world(cluster.Sim) + hosts(cluster.Sim)
		for _, request := range cluster.Sim.Requests() {
			operations[request.Operation] = true
		}
	})
	for _, operation := range slices.Sorted(maps.Keys(operations)) {
		method, path, _ := strings.Cut(operation, " ")
		faults := []sim.Fault{{Kind: sim.MissingFields}, {Kind: sim.Unreachable}}
		if method != "GET" {
			faults = []sim.Fault{{Kind: sim.ResetAfterEffect, Count: 1}, {Kind: sim.Unreachable, Count: 1}}
		}
		for _, fault := range faults {
			fault.Method, fault.Path = method, path
			inTime(t, build, func(t *testing.T, cluster *mcptest.Cluster) {
				client := cluster.Connect(t, mcptest.WaitLimit(2*time.Second))
				result := client.OK("reboot_nodes", call)
				cluster.Sim.Inject(fault)
				// A task that cannot be followed is waited for without end, so not every job ends.
				for round := 0; result.Get("state").Str == "in_progress" && round < 25; round++ {
					time.Sleep(time.Minute)
					result = client.Call("reboot_nodes", continuation(t, result))
				}
				switch got := hosts(cluster.Sim); {
				case strings.Contains(got, "took down"), strings.Contains(got, "reboots: 2"), strings.Contains(got, "power cut"),
					result.Get("state").Str == "succeeded" && world(cluster.Sim)+got != healthy,
					result.Get("state").Str == "failed" && strings.HasSuffix(got, "[noout]") && !strings.Contains(result.Text, "noout is set"),
					!result.Get("state").Exists():
					t.Errorf("%s at %s: %s\n%s\n%s", fault.Kind, operation, result.Text, got, written(cluster.Sim))
				}
			})
		}
	}
}

func TestADamagedReplyHidesNoObstacleToAReboot(t *testing.T) {
	t.Parallel()
	for path, plant := range map[string]func(*sim.Options){
		"/nodes/{node}/tasks":           func(c *sim.Options) { c.AddTask(sim.Task{Node: "pve3", Type: "vzdump", Started: time.Now()}) },
		"/nodes/{node}/ceph/status":     func(c *sim.Options) { c.Ceph.Degraded = 1 },
		"/nodes/{node}/ceph/cmd-safety": func(*sim.Options) {},
		"/cluster/config/nodes":         func(c *sim.Options) { c.Node("pve3").Votes = 2 },
		"/cluster/resources":            func(c *sim.Options) { c.Node("pve1").NoStatistics = true },
		"/nodes/{node}/qemu":            func(*sim.Options) {},
	} {
		for _, kind := range []sim.FaultKind{sim.MissingFields, sim.NullFields} {
			client := mcptest.Start(t, demoWith(plant)())
			client.Sim.Inject(sim.Fault{Kind: kind, Method: "GET", Path: path})
			if result := client.Call("reboot_nodes", patchNight("pve3")); !result.Failed {
				t.Errorf("%s at %s: %s", kind, path, result.Text)
			}
		}
	}
}
