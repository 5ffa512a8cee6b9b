package doctor_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestAFenceEntryThatMatchesNothingIsNamed(t *testing.T) {
	options := sim.Stocked()
	options.AddNode("empty")
	cluster := mcptest.Serve(t, options)
	const sound = "node:PVE1,node:empty,pool:prod,pool:spare,tag:prod,name:web-*,vmid:100,vmid:150-250"
	report := examine(t, cluster, env{"PROXMOX_PROTECT": sound, "PROXMOX_WRITE_SCOPE": sound}, true, "ok    each entry of the fences matches")
	if strings.Contains(report, "matches nothing") {
		t.Errorf("it doubts a sound entry:\n%s", report)
	}
	for _, entry := range []string{"node:pve11", "pool:pro", "tag:production", "name:web", "vmid:4000-4999"} {
		for _, setting := range []string{"PROXMOX_PROTECT", "PROXMOX_WRITE_SCOPE"} {
			report := examine(t, cluster, env{setting: sound + "," + entry}, true, "warn  "+entry+" in "+setting+" matches nothing")
			if strings.Count(report, "matches nothing") != 1 {
				t.Errorf("it names more than %s:\n%s", entry, report)
			}
		}
	}
	examine(t, cluster, env{"PROXMOX_PROTECT": "node:pve11"}, true, "the nodes are empty, pve1, pve2, pve3")

	cluster.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/cluster/resources", Status: http.StatusInternalServerError, Reason: "no, password=hunter2"})
	if report := examine(t, cluster, env{"PROXMOX_PROTECT": sound}, true, "the fences were not checked"); strings.Contains(report, "hunter2") {
		t.Errorf("it shows a secret:\n%s", report)
	}
}

func TestAVariableNearASettingIsShown(t *testing.T) {
	report := examine(t, mcptest.Serve(t, sim.Demo()), env{"PROXMOX_MCP_PROTECT": "tag:keep"}, true, "warn  PROXMOX_MCP_PROTECT is not a setting")
	if strings.Contains(report, "tag:keep") {
		t.Errorf("it shows the value:\n%s", report)
	}
}
