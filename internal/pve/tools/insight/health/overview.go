package health

import (
	"math"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	// mostGuestsListed is the size of cluster up to which the overview gives each guest's id.
	mostGuestsListed = 100
	mostStorages     = 8
)

// Overview is the cluster at a glance.
type Overview struct {
	// Skipped is what the caller had left out.
	Skipped string `json:"skipped,omitempty"`
	// NoAgent names the running VMs whose file systems a deep check has no way to see.
	NoAgent string `json:"file_systems_unseen_without_agent,omitempty"`
	// Cluster and Quorate are left out for a standalone host, and where they could not be read.
	Cluster string        `json:"cluster,omitempty"`
	Quorate *bool         `json:"quorate,omitempty"`
	Nodes   []NodeSummary `json:"nodes"`
	// Guests counts them by status.
	Guests map[string]int `json:"guests"`
	// Storage holds the fullest, and MoreStorages counts the rest.
	Storage      []StorageSummary `json:"storage"`
	MoreStorages int              `json:"more_storages,omitzero"`
}

// NodeSummary lacks the figures that are not known.
type NodeSummary struct {
	Node   string `json:"node"`
	Status string `json:"status"`
	CPU    *int   `json:"cpu_pct,omitempty"`
	Mem    *int   `json:"mem_pct,omitempty"`
	Guests int    `json:"guests"`
	// IDs holds the guests by status, unless the cluster is large.
	IDs map[string][]int `json:"vmids,omitempty"`
}

// StorageSummary is named node/id unless it is shared.
type StorageSummary struct {
	Storage  string `json:"storage"`
	Used     int    `json:"used_pct"`
	TotalGiB int64  `json:"total_gib"`
}

// Overview sums the facts up.
func (f Facts) Overview() Overview {
	overview := Overview{NoAgent: inventory.Labels(f.withoutAgent()), Guests: map[string]int{}, Nodes: make([]NodeSummary, len(f.Nodes))}
	if cluster, clustered := f.members.Cluster(); clustered {
		overview.Cluster, overview.Quorate = string(cluster.Name), new(bool(cluster.Quorate))
	}
	if f.Scope.SkipSMART {
		overview.Skipped = "SMART"
	}
	byName := map[string]*NodeSummary{}
	for i, node := range f.Nodes {
		summary := &overview.Nodes[i]
		*summary, byName[node.Name] = NodeSummary{Node: node.Name, Status: node.Status, IDs: map[string][]int{}}, summary
		if node.Measured() {
			summary.CPU, summary.Mem = new(int(math.Round(node.CPU*100))), new(inventory.Percent(node.Mem, node.MaxMem))
		}
	}
	for _, guest := range f.Guests {
		overview.Guests[guest.Status]++
		if node := byName[guest.Node]; node != nil {
			if node.Guests++; len(f.Guests) <= mostGuestsListed {
				node.IDs[guest.Status] = append(node.IDs[guest.Status], guest.ID)
			}
		}
	}
	storages := f.fullestStorages()
	for _, storage := range storages[:min(len(storages), mostStorages)] {
		overview.Storage = append(overview.Storage, StorageSummary{storage.Label(), inventory.Percent(storage.Used, storage.Total), storage.Total >> 30})
	}
	overview.MoreStorages = len(storages) - len(overview.Storage)
	return overview
}
