package safety

import (
	"net/url"
	"slices"
	"strconv"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// unredacted lets the tools pass that are refused while redaction is on.
func unredacted() mcptest.Option { return mcptest.Env("PROXMOX_REDACT_SECRETS", "false") }

// versionFor returns the newest version that has all of a tool's writes.
func versionFor(definition *tool.Definition) int {
	operations := generated.Catalog()
	lacking := func(id string) bool { return operations.Find(id).Writes() && operations.Find(id).In(9) == nil }
	if slices.ContainsFunc(definition.Operations, lacking) {
		return 8
	}
	return 9
}

// stockedUnderHA puts every guest but the template under HA, in the state that it has.
func stockedUnderHA() sim.Options {
	o := sim.Stocked()
	for id, guest := range o.Guests {
		sid := map[sim.GuestType]string{sim.QEMU: "vm:", sim.LXC: "ct:"}[guest.Type] + strconv.Itoa(id)
		if guest.Config["template"] == "" && o.HA.Resources.Find(sid) == nil {
			o.HA.Resources.Add(sid, sim.Settings{"state": map[bool]string{true: "started", false: "stopped"}[guest.Status == sim.Running]})
		}
	}
	return o
}

// onEachCluster runs a test for each writing tool, with few guests under HA and with all.
func onEachCluster(t *testing.T, test func(*testing.T, *tool.Definition, sim.Options)) {
	onEachKindOfCluster(t, func(t *testing.T, definition *tool.Definition, build func() sim.Options) {
		test(t, definition, build())
	})
}

// onEachKindOfCluster is onEachCluster for a test that needs several clusters alike.
func onEachKindOfCluster(t *testing.T, test func(*testing.T, *tool.Definition, func() sim.Options)) {
	for _, definition := range mcptest.WritingTools() {
		for name, build := range map[string]func() sim.Options{"stocked": sim.Stocked, "HA": stockedUnderHA} {
			t.Run(definition.Name+","+name, func(t *testing.T) {
				t.Parallel()
				test(t, definition, build)
			})
		}
	}
}

func TestNoLimitLetsAnyToolWrite(t *testing.T) {
	t.Parallel()
	onEachCluster(t, walkLimits)
}

// writingCall returns the arguments of a tool's first call that writes. That is its example, unless the first call only plans.
func writingCall(t *testing.T, cluster *mcptest.Cluster, definition *tool.Definition) mcptest.Args {
	t.Helper()
	args := mcptest.Sample(definition)
	if definition.Name != "reboot_nodes" {
		return args
	}
	plan := cluster.Connect(t, mcptest.Env("PROXMOX_TOOLS_ALLOW", definition.Name)).OK(definition.Name, args).Want("state", "in_progress")
	for name, value := range plan.Get("continue").ForEach {
		args[name.Str] = value.Value()
	}
	return args
}

// walkLimits ends with the same call and no limit, which must write: else the rest proves nothing.
func walkLimits(t *testing.T, definition *tool.Definition, demo sim.Options) {
	demo.Version = versionFor(definition)
	cluster := mcptest.Serve(t, demo)
	args := writingCall(t, cluster, definition)
	only := mcptest.Env("PROXMOX_TOOLS_ALLOW", definition.Name)
	under := func(setting, value string) mcptest.Result {
		return cluster.Connect(t, only, unredacted(), mcptest.Env(setting, value)).Call(definition.Name, args)
	}

	under(level, (definition.Tier - 1).String()).Says(level)
	under("PROXMOX_TOOLS_DENY", definition.Name).Says("PROXMOX_TOOLS_DENY")
	under(scope, "vmid:777777").Says(scope)
	if touchesOnlyGuests(definition) {
		under(protect, "vmid:100-999999999").Says(protect)
	}
	free, dry := cluster.Connect(t, only, unredacted()), mcptest.Sample(definition)
	dry[tool.ArgDryRun] = true
	delete(dry, tool.ArgConfirm)
	planned := free.OK(definition.Name, dry).Want("state", "dry_run").Get("requests.0")
	wantWrites(t, cluster, 0)

	result := free.Call(definition.Name, args)
	writes := cluster.Sim.Writes()
	if len(writes) == 0 {
		t.Fatalf("without a limit it wrote nothing either; give it an example that works on the demo cluster: %s", result.Text)
	}
	foretold := func(w sim.Request) bool {
		path, _ := url.PathUnescape(planned.Get("path").Str)
		return w.Method == planned.Get("method").Str && w.Path == path
	}
	if !slices.ContainsFunc(writes, foretold) {
		t.Errorf("the dry run began with %s, which was not sent: %q", planned.Raw, cluster.Sent())
	}
}

// No guest here ever shuts down, so one that goes down had its power cut. That is judged by the effect, not by the policy.
func TestNoToolCutsPowerPastALimit(t *testing.T) {
	t.Parallel()
	onEachCluster(t, func(t *testing.T, definition *tool.Definition, demo sim.Options) {
		demo.Version = versionFor(definition)
		for _, guest := range demo.Guests {
			guest.IgnoresShutdown = true
		}
		cluster, calls := mcptest.Serve(t, demo), []mcptest.Args{mcptest.Sample(definition)}
		if definition.Name == "bulk_guest_action" {
			calls = []mcptest.Args{{"action": "shutdown", "tag": "prod"}, {"action": "reboot", "tag": "prod"}}
		}
		limits := []mcptest.Option{mcptest.Env(confirm, "human")}
		if cutsPowerByOtherMeans[definition.Name] == "" {
			limits = append(limits, mcptest.Env(deny, "stop_vm,stop_container"))
		}
		for _, limit := range limits {
			client := cluster.Connect(t, unredacted(), limit)
			for _, args := range calls {
				if mcptest.Takes(definition, tool.ArgWait) {
					args[tool.ArgWait] = true
				}
				client.Call(definition.Name, args)
			}
		}
		cluster.Sim.Update(func(s *sim.State) {
			for id, guest := range s.Guests {
				if guest.PowerCuts > 0 {
					t.Errorf("guest %d lost its power", id)
				}
			}
		})
	})
}

// cutsPowerByOtherMeans are the tools that docs/security.md names as not held by denying a stop. Each is confirmed, and can be denied itself.
var cutsPowerByOtherMeans = map[string]string{
	"rollback_vm_snapshot":        "the running state is discarded",
	"rollback_container_snapshot": "the running state is discarded",
	"reboot_node":                 "the node stops its guests",
	"node_restart":                "the node stops its guests",
}

// touchesOnlyGuests says that each of a tool's writes names a guest, so that protecting all guests must stop it.
func touchesOnlyGuests(definition *tool.Definition) bool {
	naming := []catalog.Reach{catalog.ReachGuest, catalog.ReachCreated, catalog.ReachClone, catalog.ReachListed, catalog.ReachBackup}
	return !definition.Generic && !slices.ContainsFunc(definition.Operations, func(id string) bool {
		operation := generated.Catalog().Find(id)
		return operation.Writes() && !slices.Contains(naming, operation.Policy.Effects()[0].Reach)
	})
}

func TestReadingToolsSendNoWrite(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	for _, definition := range mcptest.EveryTool() {
		if definition.Hints.ReadOnly {
			client.Call(definition.Name, mcptest.Sample(definition))
		}
	}
	wantWrites(t, client.Cluster, 0)
}

func TestTheLevelAppliesToTheRequest(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo(), withSteps(), mcptest.Env(level, "lifecycle"))
	client.Fails("steps", steps("PUT /nodes/pve1/qemu/104/config cores=2 sshkeys=abc"), "needs risk level all", "sshkeys")
	client.Fails("steps", steps("POST /nodes/pve1/vzdump vmid=104 remove=1"), "needs risk level all", "remove")
	wantWrites(t, client.Cluster, 0)
	client.OK("steps", steps("POST /nodes/pve1/vzdump vmid=104 storage=backups"))
	if got := client.Sim.Writes()[0].Params.Get("remove"); got != "0" {
		t.Errorf("a plain backup was sent with remove=%q", got)
	}
}

func TestADeniedWriteHasNoSecondDoor(t *testing.T) {
	t.Parallel()
	const denied = "stop_vm"
	runFenceCases(t, sim.Demo, "PROXMOX_TOOLS_DENY", denied, []fenceCase{
		{"POST /nodes/pve1/qemu/100/status/stop", denied},
		{"POST /nodes/pve1/qemu/100/status/reset", denied},
		{"POST /nodes/pve1/qemu/100/status/shutdown forceStop=1", denied},
		{"POST /nodes/pve1/stopall force-stop=1", denied},
		{"POST /cluster/bulk-action/guest/shutdown vms=100 force-stop=1", denied},
		{"PUT /cluster/ha/resources/102 state=stopped", denied},
		{"POST /nodes/pve1/qemu/100/status/shutdown", ""},
		{"POST /nodes/pve1/lxc/200/status/stop", ""},
	})
	const grant = "PUT /access/acl path=/ roles=Administrator users=auditor@pve"
	runFenceCases(t, sim.Demo, "PROXMOX_TOOLS_DENY", "create_storage,grant_role,revoke_role", []fenceCase{
		{"POST /storage storage=new type=dir path=/srv", "create_storage"},
		{grant, "PROXMOX_TOOLS_DENY"},
	})
	runFenceCases(t, sim.Demo, "PROXMOX_TOOLS_DENY", "revoke_role", []fenceCase{{grant + " delete=1", "revoke_role"}, {grant, ""}})
}

func TestWriteRate(t *testing.T) {
	t.Parallel()
	const setting = "PROXMOX_MAX_WRITES_PER_MINUTE"
	client := mcptest.Start(t, sim.Demo(), mcptest.Env(setting, "2", protect, "vmid:100"))
	for range 3 {
		client.OK("reboot_vm", mcptest.Args{"vmid": 101, "dry_run": true})
		client.Fails("reboot_vm", mcptest.Args{"vmid": 100}, protect)
	}
	client.OK("reboot_vm", mcptest.Args{"vmid": 101})
	client.OK("start_vm", mcptest.Args{"vmid": 104})
	client.Fails("reboot_vm", mcptest.Args{"vmid": 103}, setting, "try again in")
	client.OK("list_vms", nil)
	wantWrites(t, client.Cluster, 2)
}
