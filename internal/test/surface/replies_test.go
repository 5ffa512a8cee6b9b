package surface

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestBrokenRepliesGiveOneShortSentence(t *testing.T) {
	cluster := sim.Demo()
	cluster.Version, cluster.OldHTTPServer = 8, true
	client := mcptest.Start(t, cluster)
	for cause, fault := range map[string]sim.Fault{
		"the disk is on fire": {Kind: sim.Refuse, Reason: "the disk is on fire"},
		"502":                 {Kind: sim.BadGateway},
		"too large":           {Kind: sim.HugeBody},
		"cut off":             {Kind: sim.CutJSON},
	} {
		client.Sim.ClearFaults()
		client.Sim.Inject(fault)
		if result := client.Fails("list_nodes", nil, cause).Omits("<html"); len(result.Text) > 300 {
			t.Errorf("%s: %d characters: %s", fault.Kind, len(result.Text), result.Text)
		}
	}
}

func TestQuotedNumbersAreReadAsNumbers(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	client.Sim.Inject(sim.Fault{Kind: sim.QuotedNumbers})
	client.OK("list_vms", nil).Says(`"vmid":100,`).Want("#.vmid", "[100,101,102,103,104,9000]")
	client.OK("list_nodes", nil).Says(`"mem_usage_pct":4.3`)
	client.OK("list_storage", nil).Want("#(storage==shared).total", 6*sim.TiB)
	client.OK("start_vm", mcptest.Args{"vmid": "win-test", "wait": true}).Want("state", "succeeded")
}

func TestAnAgentsErrorIsPassedOn(t *testing.T) {
	cluster := sim.Demo()
	cluster.Guests[100].Agent.Results = map[string]any{"network-get-interfaces": map[string]any{"error": map[string]any{"desc": "command disabled"}}}
	client := mcptest.Start(t, cluster)
	client.OK("get_vm_network_interfaces", mcptest.Args{"vmid": 100}).Says("command disabled")
	client.Fails("get_vm_network_interfaces", mcptest.Args{"vmid": 104}, "agent")
}

func TestALongSeriesIsMerged(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	series := client.OK("get_node_rrd_data", mcptest.Args{"node": "pve1"}).Says(`"total":1440`, "thinned_to_every")
	if span := series.Get("@reverse.0.time").Int() - series.Get("0.time").Int(); span < 23*3600 {
		t.Errorf("the series covers %d s of a day", span)
	}
}
