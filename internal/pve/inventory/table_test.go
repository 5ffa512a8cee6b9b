package inventory

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Guest 104 is on a node that sends no statistics.
var lab = []Guest{
	{Guest: pve.Guest{ID: 100, Type: pve.VM, Node: "pve1", Name: "web"}, Status: Running, Pool: "live", Tags: []string{"prod", "www"}, CPUs: 2, Mem: 3, MaxMem: 4},
	{Guest: pve.Guest{ID: 101, Type: pve.Container, Node: "pve1", Name: "web-10"}, Status: "paused", Tags: []string{"www"}, CPUs: 1, Mem: 3, MaxMem: 8},
	{Guest: pve.Guest{ID: 102, Type: pve.VM, Node: "pve2", Name: "web-9"}, Status: Stopped, Pool: "live", CPUs: 4, MaxMem: 16},
	{Guest: pve.Guest{ID: 103, Type: pve.VM, Node: "pve2", Name: "debian"}, Status: Template, CPUs: 1, MaxMem: 1},
	{Guest: pve.Guest{ID: 104, Type: pve.VM, Node: "pve10"}, Status: Unknown},
}

func idsOf(guests []Guest) (ids []int) {
	for _, guest := range guests {
		ids = append(ids, guest.ID)
	}
	return ids
}

func TestSortPutsWhatIsNotKnownLast(t *testing.T) {
	for by, want := range map[string][]int{
		"name": {103, 100, 102, 101, 104}, "-name": {101, 102, 100, 103, 104},
		"mem": {102, 103, 100, 101, 104}, "-mem": {100, 101, 102, 103, 104},
		"-node": {104, 102, 103, 100, 101},
	} {
		name, descending := strings.CutPrefix(by, "-")
		columns, err := GuestColumns().Choose("guests", name)
		if err != nil {
			t.Fatal(err)
		}
		var rows []*Listed
		for _, guest := range lab {
			rows = append(rows, &Listed{Guest: &guest})
		}
		if columns[0].Sort(rows, descending); !slices.EqualFunc(rows, want, func(row *Listed, id int) bool { return row.ID == id }) {
			t.Errorf("%s: %v, want %v", by, columns.Tabulate(rows).Rows, want)
		}
	}
}

func TestCellsOfEveryKindHaveAnOrder(t *testing.T) {
	cells := []any{nil, true, false, []string{"vmbr10"}, []string{"vmbr2"}, "never", 30.0, 2.5}
	Column[any]{Cell: func(cell any) any { return cell }}.Sort(cells, false)
	if got, want := fmt.Sprint(cells), "[2.5 30 never [vmbr2] [vmbr10] false true <nil>]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestGroupSumsOnlyActiveGuests(t *testing.T) {
	for by, want := range map[string]string{
		"node": "[[pve1 2 2 0 3 12 6] [pve2 2 0 0 0 0 0] [pve10 1 0 1 0 0 0]]",
		"tag":  "[[ 3 0 1 0 0 0] [prod 1 1 0 2 4 3] [www 2 2 0 3 12 6]]",
	} {
		if table, err := Group(lab, by); err != nil || fmt.Sprint(table.Rows) != want {
			t.Errorf("%v: %v, %v; want %s", table.Columns, table.Rows, err, want)
		}
	}
	if _, err := Group(lab, "owner"); err == nil || !strings.Contains(err.Error(), "vmid, name") {
		t.Errorf("an unknown field gives %v", err)
	}
}

func TestTabulateLeavesNullWhatIsNotKnown(t *testing.T) {
	columns, err := GuestColumns().Choose("guests", "vmid", "name", "vmid", "tags", "mem_usage_pct", "addresses", "macs")
	if err != nil {
		t.Fatal(err)
	}
	table := columns.Tabulate([]*Listed{{Guest: &lab[0], Network: Network{AddressesKnown: true}}, {Guest: &lab[4]}})
	if got, want := fmt.Sprint(table), "{[vmid name tags mem_usage_pct addresses macs] [[100 web prod;www 75 [] <nil>] [104 <nil>  <nil> <nil> <nil>]]}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyWhatIsFullIsAHundredPercent(t *testing.T) {
	if got := []int{Percent(999, 1000), Percent(1<<60, 1<<60), Percent(1, 0)}; !slices.Equal(got, []int{99, 100, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestASharedStorageCountsOnce(t *testing.T) {
	storages := []Storage{
		{ID: "local", Node: "pve1"}, {ID: "local", Node: "pve2"},
		{ID: "nas", Node: "pve1", Shared: true}, {ID: "nas", Node: "pve2", Shared: true, Available: true}, {ID: "nas", Node: "pve3", Shared: true},
		{ID: "pbs", Node: "pve1", Shared: true}, {ID: "pbs", Node: "pve2", Shared: true},
	}
	var got []string
	for _, storage := range (Cluster{Storages: storages}).DistinctStorages() {
		got = append(got, storage.Label()+" on "+storage.Node)
	}
	if want := []string{"pve1/local on pve1", "pve2/local on pve2", "nas on pve2", "pbs on pve1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
