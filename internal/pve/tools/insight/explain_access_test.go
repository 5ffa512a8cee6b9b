package insight_test

import (
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestExplainAccessGivesAFixThatWorks(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		separated := asLimited(&cluster, "/", "PVEAuditor")
		served := mcptest.Serve(t, cluster)
		for lacker, login := range map[string]mcptest.Option{"user": mcptest.AsAuditor(), "token": separated} {
			client, question := served.Connect(t, login), mcptest.Args{"tool": "start_vm", "vmid": "win-test"}
			client.Fails("start_vm", mcptest.Args{"vmid": 104}, "403")
			answer := client.OK("explain_access", question).Want("status", "missing").
				Want("missing.#.[privilege,path,lacked_by]", `[["VM.PowerMgmt","/vms/104","`+lacker+`"]]`)
			// Each round begins without the role that the fix makes.
			served.Sim.Update(func(s *sim.State) { delete(s.Access.Roles, "MCP-VM.PowerMgmt-vms-104") })
			served.Pveum(t, strings.ReplaceAll(answer.Get("missing.0.fix").Str, "; ", "\n"))
			client.OK("explain_access", question).Want("status", "allowed")
			client.OK("start_vm", mcptest.Args{"vmid": 104})
			client.OK("get_vm_config", mcptest.Args{"vmid": 104})
			client.OK("explain_access", mcptest.Args{"tool": "start_vm"}).Want("status", "limited")
		}
	})
}

func TestExplainAccessOfOperations(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	nothing := asLimited(&cluster)
	client := mcptest.Start(t, cluster, mcptest.AsAuditor(), mcptest.Env("PROXMOX_RISK_LEVEL", "read", "PROXMOX_TOOLSETS", "default"))
	explain := func(operation string) mcptest.Result {
		return client.OK("explain_access", mcptest.Args{"operation": operation})
	}
	for _, operation := range []string{"GET /nodes/pve1/apt/update", "get /api2/json/nodes/pve1/apt/update/", "nodes/pve1/apt/update"} {
		explain(operation).Want("status", "missing").Want("missing.0.[privilege,path]", `["Sys.Modify","/nodes/pve1"]`).Omits("server_refuses")
	}
	explain("GET /nodes/{node}/status").Want("status", "allowed").Want("needs.0", "Sys.Audit on /nodes/{node}")
	explain("GET /nodes/pve1/storage/backups/content").Want("status", "limited").Says("VM.Backup", "to see backups")
	explain("PUT /nodes/pve1/qemu/100/config?memory=512").Says("VM.Config.Memory", "PROXMOX_RISK_LEVEL")
	explain("PUT /nodes/pve1/disks/wipedisk").Want("status", "missing").Says("root@pam")
	explain("PUT /access/acl?path=vms&roles=x").Want("status", "missing")
	client.OK("explain_access", mcptest.Args{"tool": "check_backups"}).Want("missing.#.privilege", `["Datastore.AllocateSpace","VM.Backup"]`).Says("allows changes too")
	client.OK("explain_access", mcptest.Args{"tool": "stop_vm"}).Says("needs risk level lifecycle")
	client.OK("explain_access", nil).Want("status", "limited").Says("get_node_updates", "Sys.Modify")
	client.Fails("explain_access", mcptest.Args{"tool": "launch_vm"}, "no tool")
	client.Fails("explain_access", mcptest.Args{"operation": "GET /nope"}, "no operation GET /nope")
	client.Fails("explain_access", mcptest.Args{"tool": "list_nodes", "node": "a;reboot"}, "not a valid name")
	client.Connect(t, nothing).OK("explain_access", mcptest.Args{"tool": "list_vms"}).Says("has no privileges", "pveum acl modify")
}

func TestExplainAccessKnowsThatACephPoolsStorageTakesARight(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	login := asLimited(&cluster, "/", "Administrator", "/storage", "PVEAuditor")
	client := mcptest.Start(t, cluster, login, mcptest.Env("PROXMOX_TOOLSETS", "everything"))
	const create, remove, gap = "POST /nodes/pve1/ceph/pool?name=fast", "DELETE /nodes/pve1/ceph/pool/fast", `["Datastore.Allocate","/storage"]`
	for _, request := range []string{create + "&add_storages=1", create + "&erasure-coding=k%3D2,m%3D1", remove + "?remove_storages=1"} {
		client.OK("explain_access", mcptest.Args{"operation": request}).Want("status", "missing").Want("missing.0.[privilege,path]", gap)
	}
	for _, request := range []string{create, create + "&erasure-coding=k%3D2,m%3D1&add_storages=0", remove} {
		client.OK("explain_access", mcptest.Args{"operation": request}).Want("status", "allowed")
	}
	client.OK("explain_access", mcptest.Args{"tool": "create_ceph_pool"}).Want("status", "limited").Want("missing.0.[privilege,path]", gap)
}

func TestExplainAccessAsksNothingForArgumentsThatAToolLacks(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	login := asLimited(&cluster, "/", "PVEAuditor", "/vms", "Administrator", "/storage", "Administrator", "/sdn", "Administrator")
	client := mcptest.Start(t, cluster, login, mcptest.Env("PROXMOX_TOOLSETS", "everything"))
	for _, tool := range []string{"provision_guest", "restore_guest", "bulk_guest_action"} {
		client.OK("explain_access", mcptest.Args{"tool": tool}).Omits("Sys.Console", "for some arguments")
	}
	client.OK("explain_access", mcptest.Args{"operation": "POST /nodes/pve1/qemu?vmid=300&ha-managed=1"}).Says("Sys.Console")
}
