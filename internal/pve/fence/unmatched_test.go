package fence_test

import (
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/fence"
)

func TestAnEntryThatCouldNeverMatchIsInvalid(t *testing.T) {
	for entry, remedy := range map[string]string{
		"100": "comma list of entries", "host:pve1": "comma list of entries",
		"vmid:web": "rising range", "vmid:299-200": "rising range", "vmid:99": "rising range", "vmid:200-": "rising range",
		"node:localhost": "as the cluster lists it", "node:pve1.example.org": "as the cluster lists it", "node:pve*": "as the cluster lists it",
		"pool:lab*": "without wildcards", "pool:lab/": "without wildcards",
		"tag:": "only wildcard", "tag:a;b": "only wildcard", "name:web-?": "only wildcard",
	} {
		_, err := fence.Parse([]string{"vmid:100", entry}, nil)
		expect(t, entry, err, remedy)
		expect(t, entry, err, "PROXMOX_WRITE_SCOPE")
		_, err = fence.Parse(nil, []string{entry})
		expect(t, entry, err, "PROXMOX_PROTECT")
	}
}

func TestUnmatched(t *testing.T) {
	census := fence.Census{IDs: []int{100}, Nodes: []string{"pve1"}, Pools: []string{"lab/ci"}, Names: []string{"web-1"}, Tags: []string{"dev"}}
	for _, test := range []struct {
		scope, protect string
		want           []fence.Unmatched
	}{
		{"", "", nil},
		{"vmid:100-199,node:PVE1,pool:lab", "name:web-*,tag:dev", nil},
		{"vmid:101-199", "tag:dev", []fence.Unmatched{{Setting: "PROXMOX_WRITE_SCOPE", Entry: "vmid:101-199"}}},
		{"", "name:dev", []fence.Unmatched{{Setting: "PROXMOX_PROTECT", Entry: "name:dev"}}},
		{"", "node:pve2", []fence.Unmatched{{Setting: "PROXMOX_PROTECT", Entry: "node:pve2", Node: true}}},
	} {
		if got := parse(t, test.scope, test.protect).Unmatched(census); !slices.Equal(got, test.want) {
			t.Errorf("%q and %q: %v, want %v", test.scope, test.protect, got, test.want)
		}
	}
}
