package capacity

import (
	"fmt"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
)

func TestFailover(t *testing.T) {
	const lost, stranded = "warning failover pve1", "warning ha_stranded pve1"
	only := func(nodes ...string) []placement.NodeRule { return []placement.NodeRule{{Nodes: nodes, Strict: true}} }
	restarts := Failover{Survives: "yes", ByItself: "100"}
	for _, test := range []struct {
		why      string
		change   func(*Facts)
		want     Failover
		findings string
	}{
		{"all is well", func(*Facts) {}, restarts, ""},
		{"not under HA", func(f *Facts) { f.ha.Restarts[100] = false }, Failover{Survives: "by_hand", ByHand: "100"}, ""},
		{"it just fits", func(f *Facts) { f.Guests[0].MaxMem = 16 * gibibyte }, restarts, ""},
		{"it fits only the sum", func(f *Facts) { f.Guests[0].MaxMem = 17 * gibibyte }, Failover{Survives: "no", NoRoom: "100"}, lost},
		{"ZFS gives way", func(f *Facts) { f.Guests[0].MaxMem, f.spareCache["pve3"] = 17*gibibyte, gibibyte }, restarts, ""},
		{"a stopped guest needs no room", func(f *Facts) { f.run(101, "pve1", 40).Status = inventory.Stopped }, restarts, ""},
		{"room is taken once", func(f *Facts) { f.run(101, "pve1", 10); f.run(102, "pve1", 12) }, Failover{Survives: "no", ByItself: "102, 101", NoRoom: "100"}, lost},
		{
			"HA takes its room first", func(f *Facts) { f.run(101, "pve1", 10); f.run(102, "pve1", 12); f.ha.Restarts[102] = false },
			Failover{Survives: "no", ByItself: "101, 100", NoRoom: "102"}, lost,
		},
		{"a local disk", func(f *Facts) { f.mobility[100].Disks = []string{"scsi0"} }, Failover{Survives: "partly", Pinned: "100"}, stranded},
		{"a local disk outside HA", func(f *Facts) { f.mobility[100].Disks, f.ha.Restarts[100] = []string{"scsi0"}, false }, Failover{Survives: "partly", Pinned: "100"}, ""},
		{"a replica", func(f *Facts) { f.mobility[100].Replicas = []string{"pve2"} }, restarts, ""},
		{
			"a replica on a full node", func(f *Facts) { f.mobility[100].Replicas, f.Nodes[1].Mem = []string{"pve2"}, 60*gibibyte },
			Failover{Survives: "no", NoRoom: "100"}, lost,
		},
		{"one other node has the storage", func(f *Facts) { f.Storages[1].Available = false }, restarts, ""},
		{"none has", func(f *Facts) { f.Storages[1].Available, f.Storages[2].ID = false, "nas" }, Failover{Survives: "partly", Pinned: "100"}, stranded},
		{"as many vCPUs as threads", func(f *Facts) { f.mobility[100].Threads = 8 }, restarts, ""},
		{"more", func(f *Facts) { f.mobility[100].Threads = 9 }, Failover{Survives: "partly", TooManyCPUs: "100"}, stranded},
		{"a strict rule with another node", func(f *Facts) { f.ha.Rules[100] = only("pve1:2", "pve3") }, restarts, ""},
		{"and without", func(f *Facts) { f.ha.Rules[100] = only("pve1") }, Failover{Survives: "partly", Barred: "100"}, stranded},
		{"kept apart from one", func(f *Facts) { f.run(101, "pve2", 1); f.ha.Apart[100] = []int{100, 101} }, restarts, ""},
		{
			"kept apart from one on each node", func(f *Facts) { f.run(101, "pve2", 1); f.run(102, "pve3", 1); f.ha.Apart[100] = []int{100, 101, 102} },
			Failover{Survives: "partly", Barred: "100"}, stranded,
		},
		{"two nodes", func(f *Facts) { f.Nodes = f.Nodes[:2]; f.recount(inventory.QDevice{}) }, Failover{Survives: "no"}, lost + "; warning failover pve2"},
		{"two and a QDevice", func(f *Facts) { f.Nodes = f.Nodes[:2]; f.recount(inventory.QDevice{State: "Connected"}) }, restarts, ""},
		{"one is gone already", func(f *Facts) { f.Nodes[2].Status = "offline"; f.recount(inventory.QDevice{}) }, Failover{Survives: "no"}, lost + "; warning failover pve2"},
		{"a standalone host", func(f *Facts) { f.Nodes = f.Nodes[:1] }, Failover{Survives: "no"}, ""},
		{"unread settings", func(f *Facts) { f.mobility[100] = nil }, Failover{Survives: "unknown"}, ""},
		{"unread HA", func(f *Facts) { f.ha.Known = false }, Failover{Survives: "unknown", ByItself: "100"}, ""},
		{"hidden guests", func(f *Facts) { f.allGuests = false }, Failover{Survives: "unknown", ByItself: "100"}, ""},
		{
			"unread votes", func(f *Facts) {
				f.Nodes = f.Nodes[:2]
				f.votes = inventory.CountVotes(f.Nodes, nil, inventory.QDevice{})
			},
			Failover{Survives: "unknown", ByItself: "100"}, "",
		},
		{"an unseen node may have room", func(f *Facts) { f.Guests[0].MaxMem, f.Nodes[2].Status = 17*gibibyte, "unknown" }, Failover{Survives: "unknown", NoRoom: "100"}, ""},
	} {
		f := roomy()
		test.change(f)
		findings, report := Judge(*f)
		got := report.Failover
		got.Basis, got.EachNode, test.want.Node = "", nil, "pve1"
		if got != test.want || heads(findings) != test.findings {
			t.Errorf("%s: %+v with %q\nwant %+v with %q", test.why, got, heads(findings), test.want, test.findings)
		}
	}
}

func TestTheLossOfEachNodeIsTried(t *testing.T) {
	f := roomy()
	f.run(101, "pve2", 1)
	f.run(102, "pve3", 1)
	f.ha.Restarts[101], f.mobility[102].Disks = false, []string{"scsi0"}
	_, report := Judge(*f)
	if got := report.Failover; got.Node != "pve3" || !strings.HasPrefix(got.Basis, "2 of 3 votes") ||
		fmt.Sprint(got.EachNode.Rows) != "[[pve1 yes 1 0 0] [pve2 by_hand 0 1 0] [pve3 partly 0 0 1]]" {
		t.Errorf("got %+v, %v", got, got.EachNode)
	}
	for i := range f.Nodes {
		f.Nodes[i].MaxMem = 0
	}
	if _, report := Judge(*f); report.Failover.Survives != SurvivalUnknown {
		t.Errorf("without figures: %+v", report.Failover)
	}
}
