package pve_test

import (
	"net/http"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestARefusalGetsAdviceThatFitsIt(t *testing.T) {
	status, command := mcptest.Args{"node": "pve1"}, mcptest.Args{"vmid": 100, "node": "pve1", "command": []string{"absent"}, "require_confirm": "YES"}
	refusal := func(status int, reason string) sim.Fault {
		return sim.Fault{Kind: sim.Refuse, Status: status, Reason: reason}
	}
	brokenPipe := sim.Fault{Kind: sim.Canned, Status: 596, Reason: "Broken pipe"}
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster)
		for _, test := range []struct {
			fault      sim.Fault
			tool       string
			args       mcptest.Args
			says, omit string
		}{
			{refusal(http.StatusNotFound, "No such tfa entry 'key'"), "get_node_status", status, "No such tfa entry 'key'; check the name", "proxy"},
			{sim.Fault{Kind: sim.Canned, Status: http.StatusNotFound, Body: "404 page not found"}, "get_node_status", status, "not from the API", "check the name"},
			{brokenPipe, "run_vm_command", command, "a program that the guest cannot start", "timed out"},
			{brokenPipe, "get_node_status", status, "broken off", "timed out"},
			{sim.Fault{Kind: sim.Timeout}, "run_vm_command", command, "may have happened", "cannot start"},
			{sim.Fault{Kind: sim.Canned, Status: 596, Reason: "tls_process_server_certificate: certificate verify failed"}, "get_node_status", status, "pvecm updatecerts", "timed out"},
			{refusal(0, "Agent error: PID 7 does not exist"), "get_node_status", status, "guest agent inside the VM", "check the name"},
			{refusal(0, "Agent error: failed to open file '/etc/pve/x' (mode: 'r'): Permission denied"), "get_node_status", status, "guest agent inside the VM", "quorum"},
			{refusal(0, "cannot open '/var/log/x' - No such file or directory"), "get_node_status", status, "No such file", "check the name"},
			{refusal(0, "mkdir /etc/pve/sdn: Permission denied"), "get_node_status", status, "no quorum", "grant"},
			{refusal(0, "unable to open file '/etc/pve/priv/token.cfg' - Permission denied"), "get_node_status", status, "Permission denied", "quorum"},
			{refusal(0, "storage 'nas' is not available on node 'pve1'"), "get_node_status", status, "limited to other nodes", "cannot reach"},
		} {
			test.fault.Path = "/nodes/pve1/status"
			if test.tool == "run_vm_command" {
				test.fault.Path = "/nodes/pve1/qemu/100/agent/exec"
			}
			client.Sim.Inject(test.fault)
			client.Fails(test.tool, test.args, test.says).Omits(test.omit)
			client.Sim.ClearFaults()
		}
		client.Fails("read_vm_file", mcptest.Args{"vmid": 100, "file": "/absent"}, "No such file").Omits("check the name")
	})
}

func TestAReadOnlyClusterFileSystemIsALostQuorum(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	client.Sim.Inject(sim.Fault{Kind: sim.LostQuorum})
	client.Fails("update_guest", mcptest.Args{"vmid": 200, "cores": 3}, "Permission denied", "no quorum")
	client.Fails("write_api", mcptest.Args{"method": "PUT", "path": "/nodes/pve1/qemu/100/config", "params": mcptest.Args{"cores": 3}, "require_confirm": "YES"},
		"Permission denied", "no quorum")
}
