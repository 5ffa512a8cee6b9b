package surface

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestSisterToolsTakeEachOthersArgumentNames(t *testing.T) {
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA me"
	client := mcptest.Start(t, sim.Demo())
	backup := client.OK("list_backups", mcptest.Args{"vmid": 100}).Get("0.volid").Str
	client.OK("clone_vm", mcptest.Args{"vmid": 9000, "new_vmid": 301, "wait": true})
	client.OK("restore_guest", mcptest.Args{"volid": backup, "newid": 302})
	client.OK("restore_backup", mcptest.Args{"backup": backup, "new_vmid": 303, "wait": true})
	client.OK("provision_guest", mcptest.Args{"name": "keyed", "template": "debian-13-template", "newid": 304, "ssh_keys": key, "start": false})
	client.OK("set_cloud_init", mcptest.Args{"vmid": 301, "authorized_keys": key})
	for vmid, setting := range map[int]string{301: "sshkeys", 302: "scsi0", 303: "scsi0", 304: "sshkeys"} {
		client.OK("get_vm_config", mcptest.Args{"vmid": vmid}).Says(`"` + setting + `"`)
	}

	client.OK("clone_vm", mcptest.Args{"vmid": 9000, "newid": 305, "new_vmid": "305", "dry_run": true})
	client.OK("clone_vm", mcptest.Args{"vmid": 9000, "newid": 305, "new_vmid": nil, "dry_run": true})
	client.Sent()
	client.Fails("clone_vm", mcptest.Args{"vmid": 9000, "newid": 305, "new_vmid": 306}, "new_vmid and newid are one argument")
	client.Fails("clone_vm", mcptest.Args{"vmid": 9000, "new_vmid": "next"}, "the argument new_vmid of clone_vm must be a whole number")
	if sent := client.Sent(); len(sent) > 0 {
		t.Errorf("it sent %q", sent)
	}
}

func TestToolsThatOverlapSayWhichToPrefer(t *testing.T) {
	descriptions := map[string]string{}
	for _, definition := range generated.Tools(nil) {
		descriptions[definition.Name] = definition.Description
	}
	for tool, sister := range map[string]string{
		"clone_vm": "clone_guest", "vm_clone": "clone_guest", "clone_guest": "clone_vm",
		"create_vm": "provision_guest", "create_container": "provision_guest", "vm_create_qemu": "create_vm", "provision_guest": "create_container",
		"restore_backup": "restore_guest", "restore_guest": "restore_backup",
	} {
		if _, advice, _ := strings.Cut(strings.ToLower(descriptions[tool]), "prefer"); !strings.Contains(advice, sister) {
			t.Errorf("%s does not weigh itself against %s: %s", tool, sister, descriptions[tool])
		}
	}
}

func TestALongEnumIsHeldToAndNotListed(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	for tool, err := range client.Session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		schema, _ := json.Marshal(tool.InputSchema) // It was read from JSON.
		for _, enum := range gjson.GetBytes(schema, "@dig:enum").Array() {
			if count := len(enum.Array()); count > apispec.LongEnum {
				t.Errorf("%s lists an enum of %d values", tool.Name, count)
			}
		}
	}
	client.OK("resize_disk", mcptest.Args{"vmid": 100, "disk": "SCSI0", "size": "+1G", "dry_run": true}).Says(`"disk":"scsi0"`)
	client.Fails("resize_disk", mcptest.Args{"vmid": 100, "disk": "sda", "size": "+1G"}, "mp0 to mp255, sata0 to sata5").Omits("mp17")
	client.OK("describe_api", mcptest.Args{"method": "PUT", "path": "/nodes/{node}/lxc/{vmid}/resize"}).Says("rootfs|mp0 to mp255")
}
