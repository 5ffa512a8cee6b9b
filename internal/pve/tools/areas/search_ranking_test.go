package areas_test

import (
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/areas"
)

func TestRankingTellsSimilarOperationsApart(t *testing.T) {
	var operations []*catalog.Operation
	for id, policy := range map[string]*catalog.Policy{
		"GET /cluster/firewall":                        {Summary: "List the paths below this one"},
		"GET /cluster/firewall/rules":                  {Summary: "List the firewall rules of the datacenter"},
		"POST /cluster/firewall/rules":                 {Summary: "Add a firewall rule to the datacenter"},
		"GET /nodes/{node}/firewall/rules":             {Summary: "List the firewall rules of a node"},
		"GET /nodes/{node}/qemu/{vmid}/firewall/rules": {Summary: "List the firewall rules of a VM"},
		"GET /nodes/{node}/lxc/{vmid}/firewall/rules":  {Summary: "List the firewall rules of a container"},
		"POST /nodes/{node}/network":                   {Summary: "Add a bridge", Keywords: []string{"vmbr"}},
		"POST /cluster/ha/resources":                   {Summary: "Put a guest under high availability"},
	} {
		operations = append(operations, &catalog.Operation{ID: id, Policy: policy})
	}
	index := search.NewIndex(slices.Values(operations), nil, areas.SearchVocabulary())
	for query, want := range map[string]string{
		"which firewall rules are there":  "GET /cluster/firewall/rules",
		"how do I make a firewall rule":   "POST /cluster/firewall/rules",
		"show the firewall of ct 200":     "GET /nodes/{node}/lxc/{vmid}/firewall/rules",
		"show the firewall rules on pve2": "GET /nodes/{node}/firewall/rules",
		"vmbr1":                           "POST /nodes/{node}/network",
		"highly available":                "POST /cluster/ha/resources",
	} {
		if hits := index.Ask(query).Operations(1); len(hits) != 1 || hits[0].ID != want {
			t.Errorf("%q found %v, want %s", query, hits, want)
		}
	}
	if hits := index.Ask("firewall").Operations(10); hits[len(hits)-1].ID != "GET /cluster/firewall" {
		t.Errorf("the list of paths is not last in %v", hits)
	}
}
