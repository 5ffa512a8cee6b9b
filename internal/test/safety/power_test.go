package safety

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// haDemo has VMs 101 and 102 and container 201 under HA, all on pve2; 101 and 201 are kept together. VM 100 is ignored by HA.
func haDemo() sim.Options {
	o := sim.Demo()
	o.HA.Resources.Add("vm:100", sim.Settings{"state": "ignored"})
	o.HA.Resources.Add("vm:101", sim.Settings{})
	o.HA.Resources.Add("ct:201", sim.Settings{"state": "started"})
	o.HA.Rules.Add("pair", sim.Settings{"type": "resource-affinity", "affinity": "positive", "resources": "vm:101,ct:201"})
	return o
}

func TestWhatEndsInAStopIsAStop(t *testing.T) {
	t.Parallel()
	runFenceCases(t, haDemo, deny, "stop_vm", []fenceCase{
		{"POST /nodes/pve2/qemu/102/status/shutdown", "stop_vm"},
		{"POST /nodes/pve2/qemu/102/status/shutdown timeout=0", "stop_vm"},
		{"POST /nodes/pve2/qemu/101/status/shutdown timeout=3600 forceStop=0", "stop_vm"},
		{"POST /nodes/pve2/stopall vms=201,102", "stop_vm"},
		{"POST /cluster/bulk-action/guest/shutdown vms=100 vms=102", "stop_vm"},
		{"POST /cluster/ha/resources/102/relocate node=pve1", "stop_vm"},
		{"POST /cluster/ha/resources/ct:201/relocate node=pve1", "stop_vm"},
		{"POST /nodes/pve1/qemu/100/status/shutdown timeout=0", ""},
		{"POST /nodes/pve2/qemu/102/status/reboot timeout=1", ""},
		{"POST /nodes/pve2/stopall", ""},
		{"POST /nodes/pve2/stopall vms=201", ""},
		{"POST /cluster/ha/resources/102/migrate node=pve1", ""},
	})
	downAtOnce := func() sim.Options {
		o := haDemo()
		o.Guests[201].Config["startup"] = "order=1,down=0"
		return o
	}
	runFenceCases(t, downAtOnce, deny, "stop_container", []fenceCase{
		{"POST /nodes/pve2/lxc/201/status/shutdown timeout=0", "stop_container"},
		{"POST /nodes/pve2/lxc/201/status/shutdown timeout=00", "stop_container"},
		{"POST /nodes/pve2/stopall vms=201 timeout=60", "stop_container"},
		{"POST /nodes/pve1/lxc/200/status/reboot", "stop_container"},
		{"POST /nodes/pve2/lxc/201/status/shutdown timeout=1", ""},
		{"POST /nodes/pve1/lxc/200/status/shutdown timeout=0", ""},
		{"POST /nodes/pve1/lxc/200/migrate target=pve2 restart=1", ""},
	})
}

func TestAMoveThatShutsDownIsAShutdown(t *testing.T) {
	t.Parallel()
	runFenceCases(t, haDemo, deny, "shutdown_container", []fenceCase{
		{"POST /nodes/pve1/lxc/200/migrate target=pve2 restart=1", "shutdown_container"},
		{"POST /nodes/pve2/lxc/201/migrate target=pve1 online=1", "shutdown_container"},
		{"POST /nodes/pve1/lxc/200/remote_migrate target-endpoint=host=far.example,apitoken=x target-bridge=1 target-storage=1 restart=1", "shutdown_container"},
		{"POST /cluster/ha/resources/201/migrate node=pve1", "shutdown_container"},
		{"POST /cluster/ha/resources/vm:101/migrate node=pve1", "shutdown_container"},
		{"POST /nodes/pve2/qemu/101/migrate target=pve1 online=1", "shutdown_container"},
		{"POST /nodes/pve1/migrateall target=pve2", "shutdown_container"},
		{"POST /cluster/bulk-action/guest/migrate target=pve3 vms=200 online=1", "shutdown_container"},
		{"POST /nodes/pve3/lxc/202/migrate target=pve2", ""},
		{"POST /nodes/pve2/qemu/102/migrate target=pve1 online=1", ""},
		{"POST /nodes/pve1/migrateall target=pve2 vms=100", ""},
	})
	runFenceCases(t, haDemo, deny, "shutdown_vm", []fenceCase{
		{"POST /cluster/ha/resources/vm:102/relocate node=pve1", "shutdown_vm"},
		{"POST /cluster/ha/resources/vm:102/migrate node=pve1", ""},
	})
	runFenceCases(t, haDemo, deny, "migrate_ha_resource", []fenceCase{
		{"POST /nodes/pve2/qemu/102/migrate target=pve1 online=1", "migrate_ha_resource"},
		{"POST /nodes/pve1/qemu/100/migrate target=pve2 online=1", ""},
	})
}

func TestADrainLeavesTheContainersThatMayNotBeShutDown(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo(), mcptest.Env(deny, "shutdown_container"))
	client.Call("drain_node", mcptest.Args{"node": "pve2", "restart_containers": true}).Want("blockers.#", 1).Want("blockers.0.vmid", 201).Says("shutdown_container")
	if client.Sim.Guest(201).Node != "pve2" || client.Sim.Guest(101).Node == "pve2" {
		t.Errorf("the wrong guests moved: %q", client.Sent())
	}
}

// lateCuts are calls that end in a power cut if their guest does not shut down in time.
var lateCuts = []struct {
	tool  string
	args  mcptest.Args
	guest int
}{
	{"shutdown_vm", mcptest.Args{"vmid": 102, "wait": true}, 102},
	{"vm_shutdown", mcptest.Args{"vmid": 102, "wait": true}, 102},
	{"bulk_guest_action", mcptest.Args{"action": "shutdown", "query": "100,102", "parallel": 1}, 102},
	{"write_api", mcptest.Args{"method": "POST", "path": "/nodes/pve2/stopall", "params": `{"vms":"102"}`, "wait": true}, 102},
	{"write_api", mcptest.Args{"method": "POST", "path": "/cluster/ha/resources/vm:102/relocate", "params": `{"node":"pve1"}`}, 102},
	{"reboot_container", mcptest.Args{"vmid": 200, "wait": true}, 200},
	{"vm_reboot", mcptest.Args{"vmid": 200, "wait": true}, 200},
	{"bulk_guest_action", mcptest.Args{"action": "reboot", "query": "100,200", "parallel": 1}, 200},
}

func TestOnlyAPersonIsAskedAboutALateCut(t *testing.T) {
	t.Parallel()
	for _, c := range lateCuts {
		for _, mode := range []string{"auto", "argument", "human"} {
			t.Run(c.tool+","+mode, func(t *testing.T) {
				t.Parallel()
				options := haDemo()
				options.Guests[c.guest].IgnoresShutdown = true
				var questions []string
				client := mcptest.Start(t, options, mcptest.Env(confirm, mode), mcptest.Answering(func(question string) bool {
					questions = append(questions, question)
					return len(questions) > 1
				}))
				dry := maps.Clone(c.args)
				dry[tool.ArgDryRun] = true
				client.OK(c.tool, dry).Says("unsaved data is lost")
				if mode == "human" {
					client.Fails(c.tool, c.args, "not confirmed")
					wantWrites(t, client.Cluster, 0)
				}
				client.OK(c.tool, c.args)
				if asked := len(questions) > 0; asked != (mode == "human") || asked && !strings.Contains(questions[0], "unsaved data is lost") {
					t.Errorf("the person was asked %q", questions)
				}
			})
		}
	}
}

func TestAShutdownWithoutTimeIsConfirmedLikeAStop(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, haDemo())
	shutdown := func(guest string) mcptest.Args {
		return mcptest.Args{"method": "POST", "path": "/nodes/" + guest + "/status/shutdown", "params": `{"timeout":0}`}
	}
	client.Fails("write_api", shutdown("pve2/qemu/102"), tool.ArgConfirm, "at once")
	client.Fails("write_api", shutdown("pve2/lxc/201"), tool.ArgConfirm, "at once")
	wantWrites(t, client.Cluster, 0)
	client.OK("write_api", shutdown("pve1/qemu/100"))
}

func TestHAIsReadOnlyWhereItDecides(t *testing.T) {
	t.Parallel()
	// readsOf counts the lists of the cluster's guests that a call reads.
	readsOf := func(name string, args mcptest.Args, settings ...string) int {
		client := mcptest.Start(t, sim.Large(3, 40), mcptest.Env(settings...))
		client.OK(name, args)
		return len(slices.DeleteFunc(client.Sent(), func(sent string) bool { return !strings.HasPrefix(sent, "GET /cluster/resources") }))
	}
	for _, c := range []struct {
		tool     string
		args     mcptest.Args
		settings []string
		more     int
	}{
		{"shutdown_vm", mcptest.Args{"vmid": 100, "node": "pve1"}, []string{deny, "stop_container"}, 0},
		{"shutdown_vm", mcptest.Args{"vmid": 100, "node": "pve1"}, []string{deny, "stop_vm"}, 1},
		{"shutdown_container", mcptest.Args{"vmid": 103, "node": "pve1"}, []string{confirm, "human"}, 0},
		{"migrate_vm", mcptest.Args{"vmid": 100, "node": "pve1", "target": "pve2"}, []string{confirm, "human", deny, "stop_vm"}, 0},
		{"bulk_guest_action", mcptest.Args{"action": "shutdown", "query": "*", "expect_count": 40, tool.ArgConfirm: "YES"}, []string{deny, "stop_vm"}, 1},
	} {
		if more := readsOf(c.tool, c.args, c.settings...) - readsOf(c.tool, c.args); more != c.more {
			t.Errorf("%s under %v reads the guests %d more times, want %d", c.tool, c.settings, more, c.more)
		}
	}
	if reads := readsOf("shutdown_vm", mcptest.Args{"vmid": 100, "node": "pve1"}); reads > 0 {
		t.Errorf("a shutdown without limits reads the guests %d times", reads)
	}
}

func TestWhatHAWouldDoMustBeKnown(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]sim.Fault{
		"refused": {Kind: sim.Refuse, Status: http.StatusForbidden, Reason: "Permission check failed"},
		"lost":    {Kind: sim.BadGateway},
		"hidden":  {Kind: sim.Canned, Status: http.StatusOK, Body: `{"data":[]}`},
	} {
		for _, limit := range [][]string{{deny, "stop_vm"}, {confirm, "human"}} {
			t.Run(name+","+limit[1], func(t *testing.T) {
				t.Parallel()
				client := mcptest.Start(t, haDemo(), mcptest.Env(limit...))
				fault := fault
				fault.Path = "/cluster/resources"
				client.Sim.Inject(fault)
				client.Fails("shutdown_vm", mcptest.Args{"vmid": 102, "node": "pve2"}, "nothing was sent", "HA")
				wantWrites(t, client.Cluster, 0)
			})
		}
	}
}

// The list of guests has null for a resource that was added without a state, until the manager has taken it up.
func TestAGuestIsUnderHAFromTheStart(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, haDemo(), mcptest.Env(deny, "stop_vm"))
	client.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: "/cluster/resources", Status: http.StatusOK, Body: `{"data":[{"vmid":102,"type":"qemu","node":"pve2","hastate":null}]}`})
	client.Fails("shutdown_vm", mcptest.Args{"vmid": 102, "node": "pve2"}, "stop_vm")
}
