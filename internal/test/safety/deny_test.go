package safety

import (
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// withoutWorkOfTheirOwn says, for each tool whose requests can still be sent while it is denied, why that is so.
var withoutWorkOfTheirOwn = map[string]string{
	"write_api":         "it sends any operation, so it stands for none",
	"provision_guest":   "each step is another tool's work: clone_guest, create_vm, update_guest, resize_disk, start_vm",
	"bulk_guest_action": "it repeats other tools' work guest by guest; only Proxmox's own bulk requests go with it",
	"drain_node":        "it repeats the work of migrate_vm and migrate_container; only Proxmox's own bulk migrations go with it",
	"reboot_nodes":      "it repeats the work of reboot_node, and of the tools that migrate, shut down and start guests",
	"test_restore":      "it repeats the work of restore_guest, and of the tools that change, start, stop and delete a guest",
	"import_vm":         "its one write is the work of create_vm",
}

// borrowed lists the operations with which a tool follows up its own work, and which are another tool's.
var borrowed = map[string][]string{
	"restore_guest": {"PUT /nodes/{node}/qemu/{vmid}/config", "PUT /nodes/{node}/lxc/{vmid}/config"}, // update_guest's, to isolate a copy
}

// requestsAboveRead runs a tool's example without a limit, and returns what it sent of a tier above read.
func requestsAboveRead(cluster *mcptest.Cluster, client *mcptest.Client, definition *tool.Definition) []sim.Request {
	client.Call(definition.Name, mcptest.Sample(definition))
	return slices.DeleteFunc(cluster.Sim.Requests(), func(r sim.Request) bool {
		operation := generated.Catalog().Find(r.Operation)
		// A read that follows a write only fetches that write's outcome.
		return operation.Policy.Tier == catalog.TierRead || !operation.Writes() && !definition.Hints.ReadOnly
	})
}

// The gate judges a request whoever sends it, so what write_api cannot send, no other tool can.
func TestDenyingAnyToolRefusesItsRequests(t *testing.T) {
	t.Parallel()
	for _, definition := range mcptest.EveryTool() {
		if definition.Tier == catalog.TierRead || withoutWorkOfTheirOwn[definition.Name] != "" {
			continue
		}
		t.Run(definition.Name, func(t *testing.T) {
			t.Parallel()
			stocked := sim.Stocked()
			stocked.Version = versionFor(definition)
			cluster := mcptest.Serve(t, stocked)
			sent := requestsAboveRead(cluster, cluster.Connect(t, unredacted()), definition)
			if len(sent) == 0 {
				t.Fatal("its example sent nothing above level read")
			}
			cluster.Sim.ClearRequests()
			client := cluster.Connect(t, unredacted(), mcptest.Env(deny, definition.Name))
			for _, request := range sent {
				path, _, _ := strings.Cut(strings.TrimPrefix(request.Target, "/api2/json"), "?")
				args := mcptest.Args{"method": request.Method, "path": path, tool.ArgParams: request.Params, tool.ArgConfirm: "YES"}
				if len(request.Params) == 0 {
					delete(args, tool.ArgParams)
				}
				why := deny
				if generated.Catalog().Find(request.Operation).Policy.ReservedFor != "" {
					why = "denied at every level"
				}
				client.Fails("write_api", args, why, definition.Name)
			}
			wantWrites(t, cluster, 0)
		})
	}
}

// An example shows one of a tool's operations; a twin for containers, or a second firewall level, must be held too.
func TestDenyingAnyToolReachesEachOfItsOperations(t *testing.T) {
	t.Parallel()
	tools := mcptest.EveryTool()
	for _, definition := range tools {
		if withoutWorkOfTheirOwn[definition.Name] != "" {
			continue
		}
		registry, err := tool.NewRegistry(valuesOf(tools), nil, tool.Choice{Deny: []string{definition.Name}})
		if err != nil {
			t.Fatal(err)
		}
		denied := registry.DeniedOperations("", generated.Catalog())
		for _, id := range definition.Operations {
			operation := generated.Catalog().Find(id)
			neverSent := definition.Target == pve.TargetVM && strings.Contains(id, "/lxc/")
			if operation.Policy.Tier == catalog.TierRead || !operation.Writes() && !definition.Hints.ReadOnly || neverSent || slices.Contains(borrowed[definition.Name], id) {
				continue
			}
			if denied[id] == "" && operation.Policy.WorkOf[definition.Name].IsZero() {
				t.Errorf("denying %s leaves %s open; name the tool in that operation's work_of", definition.Name, id)
			}
		}
	}
}

func valuesOf(tools []*tool.Definition) []tool.Definition {
	values := make([]tool.Definition, len(tools))
	for i, definition := range tools {
		values[i] = *definition
	}
	return values
}

func TestADeniedToolHasNoSecondTool(t *testing.T) {
	t.Parallel()
	type args = mcptest.Args
	for _, c := range []struct {
		denied, tool string
		args         args
		passes       bool
	}{
		{"delete_unused_disk", "update_guest", args{"vmid": 104, "delete": []string{"unused0"}}, false},
		{"delete_unused_disk", "update_guest", args{"vmid": 104, "params": `{"delete":"tags;unused0"}`}, false},
		{"delete_unused_disk", "update_guest", args{"vmid": 104, "delete": []string{"scsi0"}}, true},
		{"read_vm_file", "read_api", args{"path": "/nodes/pve1/qemu/100/agent/file-read?file=/etc/hostname"}, false},
		{"read_vm_file", "write_api", args{"method": "GET", "path": "/nodes/pve1/qemu/100/agent/file-read?file=/etc/hostname"}, false},
		{"get_vm_command_result", "run_vm_command", args{"vmid": 100, "command": []string{"hostname"}}, true},
		{"update_guest_tags", "bulk_guest_action", args{"action": "add_tag", "query": "104", "tags": "x"}, false},
		{"update_guest_tags", "update_guest", args{"vmid": 104, "cores": 2}, true},
		{"update_guest", "update_guest_tags", args{"vmid": 104, "add": []string{"x"}}, true},
		{"update_guest", "set_cloud_init", args{"vmid": 100, "user": "ann"}, true},
		{"update_guest", "add_disk", args{"vmid": 200, "storage": "shared", "size": 1, "mount_point": "/data"}, true},
		{"add_disk", "update_guest", args{"vmid": 104, "params": `{"scsi5":"shared:1"}`}, false},
		{"add_disk", "update_guest", args{"vmid": 104, "cores": 2}, true},
		{"update_guest_device", "add_disk", args{"vmid": 104, "storage": "shared", "size": 1}, true},
		{"set_cloud_init", "update_guest_device", args{"vmid": 100, "device": "ipconfig0", "set": "gw=10.20.0.2"}, false},
		{"create_vm", "vm_create_qemu", args{"name": "new", "node": "pve1"}, false},
		{"create_vm", "restore_guest", args{"vmid": "104"}, true},
		{"restore_backup", "restore_guest", args{"vmid": "104"}, false},
		{"restore_guest", "restore_backup", args{"volid": sim.OldBackup}, false},
		{"restore_guest", "create_vm", args{"name": "new", "node": "pve1"}, true},
		{"remove_from_pool", "add_to_pool", args{"poolid": "lab", "guests": []string{"100"}, "move": true}, false},
		{"remove_from_pool", "add_to_pool", args{"poolid": "lab", "guests": []string{"9000"}}, true},
		{"create_storage", "create_ceph_pool", args{"node": "pve1", "name": "fast", "add_storages": true}, false},
	} {
		t.Run(c.denied+","+c.tool, func(t *testing.T) {
			t.Parallel()
			client := mcptest.Start(t, sim.Stocked(), mcptest.Env(deny, c.denied))
			if c.tool != "read_api" {
				c.args[tool.ArgConfirm] = "YES"
			}
			result := client.Call(c.tool, c.args)
			arrived := len(client.Sim.Writes()) > 0 || strings.Contains(result.Text, `"content"`)
			if arrived != c.passes || result.Failed == c.passes || !c.passes && c.tool != "read_api" && !strings.Contains(result.Text, c.denied) {
				t.Errorf("%v arrived: %v; %s", c.args, arrived, result.Text)
			}
		})
	}
}

func TestADeniedToolsWorkHasNoSecondRequest(t *testing.T) {
	t.Parallel()
	const vm = " /nodes/pve1/qemu/104"
	for denied, requests := range map[string][]string{
		"delete_unused_disk": {
			"POST" + vm + "/config delete=unused0", "PUT" + vm + "/config delete=scsi0 force=1", "PUT" + vm + "/unlink idlist=unused0",
			"PUT" + vm + "/unlink idlist=scsi0 force=1", "PUT /nodes/pve1/lxc/200/config delete=unused0",
			"DELETE /nodes/pve1/storage/local-lvm/content/local-lvm:vm-104-disk-1", "DELETE /nodes/pve1/storage/local-lvm/content/vm-104-disk-1",
		},
		"update_guest":        {"PUT" + vm + "/config sockets=2", "POST" + vm + "/config tags=x cores=2", "PUT" + vm + "/unlink idlist=scsi0"},
		"update_guest_device": {"PUT" + vm + "/config scsi5=shared:1 scsi0=local-lvm:vm-104-disk-0,backup=0"},
		"add_ha_resource":     {"POST /nodes/pve1/qemu vmid=990 ha-managed=1"},
		"remove_ha_resource":  {"PUT /cluster/ha/resources/vm:102 state=ignored"},
		"migrate_ha_resource": {"POST /cluster/ha/resources/vm:102/relocate node=pve1"},
		"bulk_guest_action":   {"POST /nodes/pve1/stopall", "POST /cluster/bulk-action/guest/start vms=104"},
		"drain_node":          {"POST /nodes/pve1/migrateall target=pve2"},
		"stop_task":           {"POST /nodes/pve1/vzdump stop=1", "POST /nodes/pve1/qemu/100/status/stop overrule-shutdown=1"},
		"delete_storage":      {"DELETE /nodes/pve1/ceph/pool/guests remove_storages=1"},
		"add_to_pool":         {"PUT /pools/lab vms=9000"},
	} {
		var cases []fenceCase
		for _, request := range requests {
			cases = append(cases, fenceCase{request, denied})
		}
		runFenceCases(t, sim.Stocked, deny, denied, cases)
	}
}
