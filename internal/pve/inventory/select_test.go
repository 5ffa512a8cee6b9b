package inventory

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

func TestSelect(t *testing.T) {
	unseen := []int{104}
	for _, test := range []struct {
		selector          Selector
		chosen, undecided []int
	}{
		{Selector{}, []int{100, 101, 102, 103, 104}, nil},
		{Selector{Query: "102,104"}, []int{102, 104}, nil},
		{Selector{Query: "WEB"}, []int{100}, unseen},
		{Selector{Query: "eb-"}, []int{101, 102}, unseen},
		{Selector{Query: "*-9,103"}, []int{102, 103}, unseen},
		{Selector{Tag: "WWW"}, []int{100, 101}, nil},
		{Selector{Tag: "www,prod"}, []int{100}, nil},
		{Selector{Pool: "live", Node: "PVE2.example.org"}, []int{102}, nil},
		{Selector{Type: "lxc"}, []int{101}, nil},
		{Selector{Status: Stopped}, []int{102}, unseen},
	} {
		survey := NewSurvey(&pve.Call{Call: &tool.Call{}}) // None of these needs a request.
		got, err := survey.Select(t.Context(), lab, test.selector)
		if err != nil || !slices.Equal(idsOf(got.Guests), test.chosen) || !slices.Equal(idsOf(got.Undecided), test.undecided) || len(survey.Unchecked()) != len(test.undecided) {
			t.Errorf("%+v: %v, perhaps %v, with %q unchecked; %v", test, idsOf(got.Guests), idsOf(got.Undecided), survey.Unchecked(), err)
		}
	}
	for _, selector := range []Selector{{Query: ","}, {Tag: ";"}} {
		if got, err := NewSurvey(&pve.Call{Call: &tool.Call{}}).Select(t.Context(), lab, selector); err == nil {
			t.Errorf("%+v chooses %v", selector, idsOf(got.Guests))
		}
	}
}

func TestAQueryByAddress(t *testing.T) {
	network := Network{Addresses: []netip.Addr{netip.MustParseAddr("192.0.2.5"), netip.MustParseAddr("2001:db8::5")}, MACs: []string{"BC:24:11:00:00:0A"}}
	for text, want := range map[string]bool{
		"192.0.2.5": true, "192.0.2.50": false, "192.0.2.0/24": true, "192.0.2.8/29": false, "192.0.2.5/24": true, "192.0.2.6/24": false,
		"2001:DB8:0::5": true, "bc:24:11:00:00:0a": true, "BC-24-11-00-00-0A": true, "BC:24:11:00:00:0B": false,
	} {
		if got := parseQuery(text, lab).matches(lab[0], network); got != want {
			t.Errorf("%s: %t", text, got)
		}
	}
}

func TestUncheckedHasOneLineForEachCause(t *testing.T) {
	survey := NewSurvey(&pve.Call{Call: &tool.Call{}})
	for _, node := range []string{"n10", "n1", "n2", "n3", "n4", "n5", "n6", "n1"} {
		survey.Miss("tasks", node, "403")
		survey.Miss("disks", node, "403")
	}
	survey.Miss("Ceph", "", "no answer in time")
	if got, want := survey.Unchecked(), []string{"disks, tasks of n1, n2, n3, n4, n5 and 2 more: 403", "Ceph: no answer in time"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
