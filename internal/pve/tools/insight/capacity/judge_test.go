package capacity

import (
	"fmt"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/mobility"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
)

const gibibyte = 1 << 30

// roomy has three nodes, each with 8 CPUs and 16 of 64 GiB free. On pve1 runs VM 100, which HA could start on either other.
func roomy() *Facts {
	f := &Facts{
		allGuests: true, mobility: map[int]*mobility.Needs{}, spareCache: map[string]int64{},
		ha: mobility.HA{Known: true, Restarts: map[int]bool{}, Rules: map[int][]placement.NodeRule{}, Apart: map[int][]int{}},
	}
	for _, name := range []string{"pve1", "pve2", "pve3"} {
		f.Nodes = append(f.Nodes, pve.Node{Name: name, Status: "online", CPUs: 8, Mem: 48 * gibibyte, MaxMem: 64 * gibibyte})
		f.Storages = append(f.Storages, inventory.Storage{ID: "ceph", Node: name, Shared: true, Available: true})
	}
	f.recount(inventory.QDevice{})
	f.run(100, "pve1", 8)
	return f
}

func (f *Facts) recount(device inventory.QDevice) {
	f.votes = inventory.CountVotes(f.Nodes, nil, device)
	f.votes.Known = true
}

// run adds a VM under HA. Ids must rise.
func (f *Facts) run(id int, node string, gib int64) *inventory.Guest {
	f.Guests = append(f.Guests, inventory.Guest{Guest: pve.Guest{ID: id, Type: pve.VM, Node: node}, Status: inventory.Running, CPUs: 2, MaxMem: gib * gibibyte})
	f.mobility[id], f.ha.Restarts[id] = &mobility.Needs{Storages: []string{"ceph"}, Threads: 2}, true
	return &f.Guests[len(f.Guests)-1]
}

// heads words findings as "severity check subject".
func heads(findings finding.List) string {
	var texts []string
	for _, found := range findings {
		texts = append(texts, fmt.Sprint(found.Severity, " ", found.Check, " ", found.Subject))
	}
	return strings.Join(texts, "; ")
}

func TestOvercommitment(t *testing.T) {
	for _, test := range []struct {
		kind   pve.GuestType
		status string
		gib    int64
		cpus   float64
		want   string
	}{
		{pve.VM, "running", 56, 30, ""},
		{pve.VM, "running", 57, 30, "warning memory_overcommitted pve1"},
		{pve.VM, "paused", 57, 30, "warning memory_overcommitted pve1"},
		{pve.VM, "running", 56, 31, "warning cpu_overcommitted pve1"},
		{pve.VM, "stopped", 57, 31, ""},
		{pve.Container, "running", 56, 31, ""},
	} {
		f := roomy()
		f.Nodes = f.Nodes[:1]
		guest := f.run(101, "pve1", test.gib)
		guest.Type, guest.Status, guest.CPUs = test.kind, test.status, test.cpus
		if findings, _ := Judge(*f); heads(findings) != test.want {
			t.Errorf("%+v: %q", test, heads(findings))
		}
	}
}

func TestANodesRow(t *testing.T) {
	f := roomy()
	f.spareCache["pve1"], f.Nodes[1].Status, f.Nodes[2].MaxMem, f.Guests[0].CPUs = 16*gibibyte, "offline", 0, 4
	for allGuests, want := range map[bool]string{true: "[[pve1 8 0.5 64 12 50 32]]", false: "[[pve1 8 <nil> 64 <nil> 50 32]]"} {
		f.allGuests = allGuests
		if _, report := Judge(*f); fmt.Sprint(report.Nodes.Rows) != want {
			t.Errorf("%v: %v, want %s", report.Nodes.Columns, report.Nodes.Rows, want)
		}
	}
}

// storage holds 1000 GiB.
func storage(id string, used int64, perDay float64) growth {
	return growth{
		Storage: inventory.Storage{ID: id, Shared: true, Available: true, Used: used * gibibyte, Total: 1000 * gibibyte},
		trend:   trend{bytesPerDay: perDay * gibibyte, days: 30, steady: true}, known: true,
	}
}

func TestStorages(t *testing.T) {
	for _, test := range []struct {
		used       int64
		perDay     float64
		want, days string
	}{
		{690, 10, "", "31"},
		{700, 10, "warning storage_filling nas", "30"},
		{920, 10, "warning storage_filling nas", "8"},
		{930, 10, "critical storage_filling nas", "7"},
		{950, 2, "critical storage_filling nas", "25"},
		{849, 0, "", "<nil>"},
		{850, -1, "warning storage_full nas", "<nil>"},
		{949, 0.01, "warning storage_full nas", "<nil>"},
		{950, 1, "critical storage_full nas", "50"},
	} {
		f := roomy()
		f.growths = []growth{storage("nas", test.used, test.perDay)}
		findings, report := Judge(*f)
		if days := fmt.Sprint(report.Storage.Rows[0][4]); heads(findings) != test.want || days != test.days {
			t.Errorf("%+v: %q, full in %s days", test, heads(findings), days)
		}
	}
}

func TestTheStoragesThatFillSoonestAreListed(t *testing.T) {
	f := roomy()
	for i := range int64(8) {
		f.growths = append(f.growths, storage(fmt.Sprint("flat", i), 10*i, 0))
	}
	lost, fresh, bursts := storage("lost", 990, 0), storage("fresh", 800, 0), storage("bursts", 100, 9)
	lost.Available, fresh.known, bursts.trend.steady = false, false, false
	f.growths = append(f.growths, lost, fresh, storage("slow", 500, 1), bursts)
	findings, report := Judge(*f)
	want := "[[bursts 10 900 9 100 poor linear fit of 30 days] [slow 50 500 1 500 linear fit of 30 days] " +
		"[fresh 80 200 <nil> <nil> no history] [flat7 7 930 0 <nil> no growth to speak of in 30 days]]"
	if rows := report.Storage.Rows; len(findings) > 0 || len(rows) != 8 || report.MoreStorages != 3 || fmt.Sprint(rows[:4]) != want {
		t.Errorf("%v and %d more, with %v", rows, report.MoreStorages, findings)
	}
}
