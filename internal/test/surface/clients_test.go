package surface

import (
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestAClientsCallIDIsIgnored(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	client.OK("get_next_vmid", mcptest.Args{"toolCallId": "call_7"})
	client.OK("start_vm", mcptest.Args{"vmid": 104, "node": "pve1", "toolCallId": "call_8"})
	client.Fails("stop_vm", mcptest.Args{"vmid": 100, "toolCallId": "call_9", "dryRun": true}, `no argument "dryRun"`)
	if sent, want := client.Sent(), []string{"GET /cluster/nextid", "POST /nodes/pve1/qemu/104/status/start"}; !slices.Equal(sent, want) {
		t.Errorf("sent %v, want %v", sent, want)
	}
}

func TestZeroBelowTheMinimumIsLeftOutOfAReadOnly(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	client.OK("get_node_tasks", mcptest.Args{"node": "pve1", "limit": 0})
	if sent := client.Sent(); !slices.Equal(sent, []string{"GET /nodes/pve1/tasks?limit=20"}) {
		t.Errorf("sent %v", sent)
	}
	client.OK("list_vms", mcptest.Args{"limit": "0"}).Want("#", client.OK("list_vms", nil).Get("#").Int())
	client.OK("check_backups", mcptest.Args{"max_age_hours": 0, "vmid": 0}).Want("counts", client.OK("check_backups", nil).Get("counts").Raw)
	client.Fails("list_vms", mcptest.Args{"limit": -1}, "limit")
	client.Fails("get_vm_status", mcptest.Args{"vmid": 0}, "100 to 999999999")
	client.Fails("shutdown_vm", mcptest.Args{"vmid": 100, "timeout": 0}, "from 1 to 3600")
}

func TestANeedlessConfirmationIsAcceptedAndConfirmsNothing(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	client.OK("start_vm", mcptest.Args{"vmid": 104, "wait": true, "require_confirm": "YES"}).Want("state", "succeeded")
	client.Fails("list_vms", mcptest.Args{"require_confirm": "YES"}, "no argument")
	if schema := client.App.Runtime.Registry().Find("start_vm").Schema; strings.Contains(schema, "require_confirm") {
		t.Errorf("the listing grew: %s", schema)
	}
	guarded := client.Connect(t, mcptest.Env("PROXMOX_CONFIRM", "human"))
	guarded.Fails("delete_vm_snapshot", mcptest.Args{"vmid": 100, "snapname": "before-upgrade", "require_confirm": "YES"}, "a person's confirmation")
}

func TestASingleBlockHoldsTheDataAndTheNotes(t *testing.T) {
	client := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_SINGLE_BLOCK", "true"))
	cut := client.OK("list_vms", mcptest.Args{"limit": 2}).Want("data.#", 2).Want("data.0.vmid", 100).Want("next_offset", 2).Want("total", 6)
	if cut.Note != "" {
		t.Errorf("a second block: %s", cut.Note)
	}
	client.OK("get_vm_status", mcptest.Args{"vmid": 100}).Want("@keys", `["data"]`).Want("data.name", "web-1")
	client.Sim.Inject(sim.Fault{Kind: sim.FailTask, Method: "POST", Reason: "got timeout"})
	client.Fails("start_vm", mcptest.Args{"vmid": 104, "wait": true}).Want("data.state", "failed")
	client.Fails("get_vm_status", mcptest.Args{"vmid": 777}, "no VM with id 777").Omits("data")
	if instructions := client.Session.InitializeResult().Instructions; strings.Contains(instructions, "second text block") {
		t.Errorf("the instructions promise a second block: %s", instructions)
	}
}

func TestAVMWithoutANameIsFoundAsItIsListed(t *testing.T) {
	cluster := sim.Demo()
	delete(cluster.AddGuest(sim.VM(300, "", "pve1")).Config, "name")
	cluster.AddGuest(sim.VM(301, "kvm-host", "pve1"))
	client := mcptest.Start(t, cluster)
	listed := client.OK("list_vms", nil).Want("#(vmid==300).name", "VM 300").Get("#(vmid==300).name").Str
	client.OK("get_vm_config", mcptest.Args{"vmid": listed})
	client.OK("find_guests", mcptest.Args{"query": []string{listed, "web-1"}}).Says("VM 300", "web-1").Omits("kvm-host")
	client.OK("bulk_guest_action", mcptest.Args{"action": "shutdown", "query": listed, "dry_run": true}).Says("/300/").Omits("301")
	client.OK("stop_vm", mcptest.Args{"vmid": listed, "wait": true})
	if got := client.Sim.Guest(300).Status; got != sim.Stopped {
		t.Errorf("the VM is %s", got)
	}
}

func TestEveryKindOfContentCanBeListed(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	for _, content := range []string{"import", "snippets"} {
		client.OK("get_storage_content", mcptest.Args{"node": "pve1", "storage": "local", "content": content})
		if sent := client.Sent(); !slices.Contains(sent, "GET /nodes/pve1/storage/local/content?content="+content) {
			t.Errorf("sent %v", sent)
		}
	}
}
