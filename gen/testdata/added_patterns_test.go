package generated_test

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// These run in a server that was built with more entries; see TestEntriesOfEachPatternMakeWorkingTools.

func TestOneLevelOfSeveral(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	client.Fails("switch_cluster_firewall", mcptest.Args{"level": "node", "enable": true}, "level", "cluster")
	client.Fails("switch_cluster_firewall", mcptest.Args{"level": "cluster"}, "needs a value for enable or delete or params")
	for on, stored := range map[bool]int{true: 1, false: 0} {
		client.OK("switch_cluster_firewall", mcptest.Args{"level": "cluster", "enable": on, "require_confirm": "YES"})
		client.OK("get_firewall_options", mcptest.Args{"level": "cluster"}).Want("enable", stored)
	}
}

func TestAVolumeAsTheTarget(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	volume := client.OK("get_storage_content", mcptest.Args{"node": "pve1", "storage": "shared"}).Get("0")
	client.OK("get_volume", mcptest.Args{"volume": volume.Get("volid").Str}).Want("size", volume.Get("size").Raw)
	client.Fails("get_volume", mcptest.Args{"volume": "shared:vm-999-disk-0"}, "no such volume")
}
