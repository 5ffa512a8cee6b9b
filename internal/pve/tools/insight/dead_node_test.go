package insight_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// justLost is the demo a moment after a node has died, while Proxmox still lists its guests as running.
func justLost(node string) sim.Options {
	cluster := sim.Demo()
	cluster.Node(node).Offline, cluster.Node(node).Died = true, time.Now()
	return cluster
}

func TestGuestsOfANodeThatJustDiedAreUnknown(t *testing.T) {
	mcptest.EachVersion(t, func() sim.Options { return justLost("pve3") }, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster)
		client.OK("read_api", mcptest.Args{"path": "/cluster/resources?type=vm"}).Want("#(vmid=103).status", "running")

		for tool, id := range map[string]string{"list_vms": "103", "list_containers": "202"} {
			client.Sent()
			row := "#(vmid=" + id + ")"
			client.OK(tool, nil).Want(row+".status", "unknown").Want(row+".[uptime,cpu,mem]", "[]").Want("0.status", "running").Says("node pve3 is offline")
			if sent := client.Sent(); len(sent) != 1 {
				t.Errorf("%s sent %q", tool, sent)
			}
		}
		client.OK("list_vms", nil).Want("#(vmid=103).name", "ci-runner")
		client.OK("find_guests", mcptest.Args{"query": "ci-runner", "fields": "status,uptime"}).Want("rows", `[[103,"unknown",null]]`).Says("the node is offline")
		client.OK("find_guests", mcptest.Args{"status": "running"}).Want("rows.#.0", "[100,101,102,200,201]").Says("103 ci-runner")
		client.OK("get_cluster_resources", mcptest.Args{"type": "vm"}).Want("#", 9).Want("#(vmid=103).status", "unknown")
		client.OK("cluster_status", nil).Want("guests.#(vmid=103).[status,uptime]", `["unknown"]`).Want("guests.0.status", "running")
		client.OK("check_health", nil).Want("nodes.2.vmids", `{"unknown":[103,202]}`)
		client.OK("list_storage", nil).Want(`#(storage="local-lvm").usage_unknown_on`, `["pve3"]`)
	})
}

func TestSharedStorageIsReadThroughANodeThatLives(t *testing.T) {
	t.Parallel()
	cluster := justLost("pve1")
	slices.Reverse(cluster.Nodes)
	mcptest.Start(t, cluster).OK("check_backups", mcptest.Args{"vmid": 100}).Want("rows.0.[3,4]", `[5,"backups"]`)
}

func TestANameOnANodeThatJustDiedServesOnlyHarmlessWrites(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, justLost("pve3"), mcptest.Env("PROXMOX_TOOLSETS", "everything"))
	client.OK("add_ha_resource", mcptest.Args{"vmid": "ci-runner", "dry_run": true}).Says("103")
	if sent := client.Sent(); slices.ContainsFunc(sent, func(request string) bool { return strings.Contains(request, "/nodes/pve3") }) {
		t.Errorf("asked the dead node: %q", sent)
	}
	client.Fails("delete_guest", mcptest.Args{"vmid": "ci-runner", "require_confirm": true}, "pve3 is offline", "vmid=103")
	if writes := client.Sim.Writes(); len(writes) > 0 {
		t.Errorf("wrote %v", writes)
	}
}

func TestAnEmptyListOfGuestsNamesTheMissingRight(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	login := asLimited(&cluster, "/nodes", "PVEAuditor", "/storage", "PVEAuditor")
	mcptest.Start(t, cluster, login).OK("list_vms", nil).Want("#", 0).Says("VM.Audit")
}

func TestMembersOfAPoolOnANodeThatJustDiedAreUnknown(t *testing.T) {
	t.Parallel()
	mcptest.Start(t, justLost("pve3")).OK("list_pool_members", mcptest.Args{"poolid": "lab"}).
		Want("#(vmid==103).status", "unknown").Want("#(vmid==104).status", "stopped")
}
