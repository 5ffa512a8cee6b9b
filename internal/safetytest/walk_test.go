package safetytest

import (
	"maps"
	"net/url"
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/mcptest"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pvesim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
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

// TestNoLimitLetsAnyToolWrite ends with the same call and no limit, which must write: else the rest proves nothing.
func TestNoLimitLetsAnyToolWrite(t *testing.T) {
	t.Parallel()
	for _, definition := range mcptest.WritingTools() {
		t.Run(definition.Name, func(t *testing.T) {
			t.Parallel()
			demo := pvesim.Stocked()
			demo.Version = versionFor(definition)
			cluster, args := mcptest.Serve(t, demo), mcptest.Sample(definition)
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
			free, dry := cluster.Connect(t, only, unredacted()), maps.Clone(args)
			dry[tool.ArgDryRun] = true
			delete(dry, tool.ArgConfirm)
			planned := free.OK(definition.Name, dry).Want("state", "dry_run").Get("requests.0")
			wantWrites(t, cluster, 0)

			result := free.Call(definition.Name, args)
			writes := cluster.Sim.Writes()
			if len(writes) == 0 {
				t.Fatalf("without a limit it wrote nothing either; give it an example that works on the demo cluster: %s", result.Text)
			}
			foretold := func(w pvesim.Request) bool {
				path, _ := url.PathUnescape(planned.Get("path").Str)
				return w.Method == planned.Get("method").Str && w.Path == path
			}
			if !slices.ContainsFunc(writes, foretold) {
				t.Errorf("the dry run began with %s, which was not sent: %q", planned.Raw, cluster.Sent())
			}
		})
	}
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
	client := mcptest.Start(t, pvesim.Demo())
	for _, definition := range mcptest.EveryTool() {
		if definition.Hints.ReadOnly {
			client.Call(definition.Name, mcptest.Sample(definition))
		}
	}
	wantWrites(t, client.Cluster, 0)
}

func TestTheLevelAppliesToTheRequest(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, pvesim.Demo(), withSteps(), mcptest.Env(level, "lifecycle"))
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
	runFenceCases(t, pvesim.Demo, "PROXMOX_TOOLS_DENY", denied, []fenceCase{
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
	runFenceCases(t, pvesim.Demo, "PROXMOX_TOOLS_DENY", "create_storage,grant_role,revoke_role", []fenceCase{
		{"POST /storage storage=new type=dir path=/srv", "create_storage"},
		{grant, "PROXMOX_TOOLS_DENY"},
	})
	runFenceCases(t, pvesim.Demo, "PROXMOX_TOOLS_DENY", "revoke_role", []fenceCase{{grant, ""}})
}

func TestWriteRate(t *testing.T) {
	t.Parallel()
	const setting = "PROXMOX_MAX_WRITES_PER_MINUTE"
	client := mcptest.Start(t, pvesim.Demo(), mcptest.Env(setting, "2", protect, "vmid:100"))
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
