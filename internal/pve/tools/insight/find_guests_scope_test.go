package insight_test

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestAContainerWhoseSettingsAreRefusedIsStillStoppedByName(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Guests[200].Config["env"] = "MODE=cache"
	login := asLimited(&cluster, "/", "PVEAuditor", "/vms", "PVEVMUser")
	client := mcptest.Start(t, cluster, login)
	client.Fails("get_container_config", mcptest.Args{"vmid": "dns"}, "VM.Config.Options")
	client.OK("find_guests", mcptest.Args{"query": "dns"}).Want("rows.#.0", "[200]")
	client.OK("stop_container", mcptest.Args{"vmid": "dns", "wait": true})
	if status := client.Sim.Guest(200).Status; status != sim.Stopped {
		t.Errorf("it is %s", status)
	}
	client.OK("explain_access", mcptest.Args{"tool": "get_container_config", "vmid": "dns"}).
		Want("status", "limited").Want("missing.0.[privilege,path]", `["VM.Config.Options","/vms/200"]`).Says("env")
}
