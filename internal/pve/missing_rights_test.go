package pve_test

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestATokenWithoutRightsIsToldSo(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		cluster.Access.AddToken("admin@pve!blind", sim.AdminTokenSecret).Separated = true
		client := mcptest.Start(t, cluster, mcptest.Env("PROXMOX_TOKEN_NAME", "admin@pve!blind"))
		advice := []string{"can see nothing", "pveum acl modify / --tokens 'admin@pve!blind'"}
		for _, name := range []string{"list_vms", "list_containers", "list_storage", "list_pools", "list_nodes", "get_cluster_resources"} {
			client.OK(name, nil).Says(advice...)
		}
		client.Fails("get_vm_status", mcptest.Args{"vmid": 100}, advice...)
	})
}

func TestAnEmptyListIsTrustedWithFullRights(t *testing.T) {
	if result := mcptest.Start(t, sim.Empty(1)).OK("list_vms", nil); result.Text != "[]" || result.Note != "" {
		t.Errorf("got %s %s", result.Text, result.Note)
	}
}

func TestAnAuditorIsToldWhatIsMissing(t *testing.T) {
	client := mcptest.Start(t, sim.Demo(), mcptest.AsAuditor())
	client.Fails("get_node_updates", mcptest.Args{"node": "pve1"}, "Sys.Modify", "/nodes/pve1")
	client.OK("get_storage_content", mcptest.Args{"node": "pve1", "storage": "backups"}).Want("#", 0).Says("Datastore.Allocate")
}
