package areas_test

import (
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestAQuestionSaysWhatWillChange(t *testing.T) {
	var asked string
	client := mcptest.Start(t, sim.Troubled(), mcptest.Answering(func(question string) bool { asked = question; return false }))
	client.OK("update_guest", mcptest.Args{"vmid": 100, "protection": true, "description": "db password=hunter2hunter2"})
	backup := client.OK("list_backups", mcptest.Args{"vmid": 100}).Get("0.volid").Str
	client.Sent()
	for _, test := range []struct {
		tool        string
		args        mcptest.Args
		says, omits string
	}{
		{"update_guest", mcptest.Args{"vmid": 100, "protection": false, "cores": 4}, `"In a VM's settings: change cores from 2 to 4; change protection from 1 to 0" (the VM and its disks can then be deleted`, "template"},
		{"update_guest", mcptest.Args{"vmid": 100, "protection": false, "description": "new"}, "set description to new", "hunter2"},
		{"update_guest", mcptest.Args{"vmid": 100, "description": "secret='x", "params": `{"delete":"scsi0","force":1}`}, "unset scsi0, which is shared:vm-100-disk-0", "template"},
		{"update_firewall_options", mcptest.Args{"level": "cluster", "enable": true}, "In the firewall of the datacenter: ", "or change"},
		{"write_api", mcptest.Args{"method": "PUT", "path": "/cluster/options", "params": `{"language":"de"}`}, `"In the datacenter's options: set language to de"`, "migration"},
		{"move_disk", mcptest.Args{"vmid": 104, "disk": "scsi0", "storage": "shared", "delete_source": true}, "the original is deleted after the copy", "another VM"},
		{"create_backup", mcptest.Args{"vmid": 100, "storage": "backups", "prune": true}, "older backups beyond the retention are deleted", "aborted"},
		{"grant_role", mcptest.Args{"path": "/", "roles": "PVEAuditor", "users": "root@pam"}, "they gain its rights", "evoke"},
		{"delete_backup", mcptest.Args{"volid": backup}, `"Delete a backup"`, "disk image"},
		{"delete_volume", mcptest.Args{"volid": "local-lvm:vm-103-disk-0", "node": "pve2"}, `"Delete a disk that bears the id 103, and that no guest uses"`, "ISO"},
		{"reboot_node", mcptest.Args{"node": "pve3"}, `"Reboot a node"`, "shut down a node"},
	} {
		asked = ""
		client.Fails(test.tool, test.args, "was not confirmed")
		if !strings.Contains(asked, test.says) || strings.Contains(asked, test.omits) {
			t.Errorf("%s asks: %s", test.tool, asked)
		}
	}
	if writes := mcptest.WritesIn(client.Sent()); len(writes) > 0 {
		t.Errorf("it sent %q", writes)
	}
}
