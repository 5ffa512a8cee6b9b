package surface

import (
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestBadArgumentsAreRefusedBeforeAnyRequest(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	type bad struct {
		tool string
		args mcptest.Args
		says string
	}
	calls := []bad{
		{"stop_vm", mcptest.Args{"vmid": 100, "dryrun": true}, "it takes dry_run, node, vmid, wait"},
		{"stop_vm", nil, "needs a value for vmid"},
		{"bulk_guest_action", nil, "needs a value for action (one of start, "},
		{"stop_vm", mcptest.Args{"vmid": 99}, "100 to 999999999"},
		{"stop_vm", mcptest.Args{"vmid": 100.5}, "no VM is named"},
		{"stop_vm", mcptest.Args{"vmid": "100/status/stop?x=", "node": "pve1"}, "neither an id nor"},
		{"stop_vm", mcptest.Args{"vmid": 100, "dry_run": "maybe"}, "true or false"},
		{"get_vm_status", mcptest.Args{"vmid": 100, "node": "pve1/qemu/103/status/stop?x="}, "not a valid name"},
		{"get_node_status", mcptest.Args{"node": "pve1/qemu/103/status/stop?x="}, "not a valid name"},
		{"get_node_status", mcptest.Args{"node": ".."}, "not a valid name"},
		{"get_storage_content", mcptest.Args{"node": "pve1", "storage": "local%2Fcontent"}, "not a valid name"},
		{"shutdown_vm", mcptest.Args{"vmid": 100, "timeout": 0}, "from 1 to 3600"},
		{"shutdown_vm", mcptest.Args{"vmid": 100, "timeout": 1.5}, "whole number"},
		{"get_vm_rrd_data", mcptest.Args{"vmid": 100, "timeframe": "fortnight"}, "hour, day, week, month, year"},
		{"clone_vm", mcptest.Args{"vmid": "web-1", "newid": 300, "name": "no spaces"}, "name"},
		{"create_vm_snapshot", mcptest.Args{"vmid": 100, "snapname": "1st"}, "snapname"},
		{"create_vm_snapshot", mcptest.Args{"vmid": 100, "snapname": "ok", "description": strings.Repeat("x", 600<<10)}, "512 KiB"},
		{"get_task_status", mcptest.Args{"upid": "UPID:pve1/../x"}, "not a task id"},
	}
	for _, name := range []string{"..", ".", "", "a/b", "a%2Fb", "a b", "a?x=", "a\n"} {
		calls = append(calls,
			bad{"delete_vm_snapshot", mcptest.Args{"vmid": 100, "node": "pve1", "snapname": name}, "snapname"},
			bad{"rollback_container_snapshot", mcptest.Args{"vmid": "dns", "snapname": name}, "snapname"})
	}
	for _, call := range calls {
		client.Fails(call.tool, call.args, call.says)
		sent := client.Sent()
		// A fraction is no id, so it is looked up as a name.
		if call.args["vmid"] == 100.5 {
			sent = slices.DeleteFunc(sent, func(request string) bool { return strings.HasPrefix(request, "GET /cluster/resources") })
		}
		if len(sent) > 0 {
			t.Errorf("%s %.200v sent %v", call.tool, call.args, sent)
		}
	}
}

func TestLooseArgumentsAreConverted(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	client.OK("clone_vm", mcptest.Args{"vmid": "9000", "node": "pve1", "newid": "1e6", "full": "false", "name": "", "wait": nil, "dry_run": "null"})
	client.OK("get_node_rrd_data", mcptest.Args{"node": "pve1", "timeframe": "Hour", "cf": "max"})
	want := []string{"POST /nodes/pve1/qemu/9000/clone?full=0&newid=1000000", "GET /nodes/pve1/rrddata?cf=MAX&timeframe=hour"}
	if sent := client.Sent(); !slices.Equal(sent, want) {
		t.Errorf("sent %v, want %v", sent, want)
	}
}
