package health

import (
	"math"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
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
	Cluster    string        `json:"cluster,omitempty"`
	Quorate    *bool         `json:"quorate,omitempty"`
	HA         HASummary     `json:"ha"`
	Ceph       CephSummary   `json:"ceph"`
	BackupJobs BackupSummary `json:"backup_jobs"`
	Nodes      []NodeSummary `json:"nodes"`
	// Guests counts them by status.
	Guests map[string]int `json:"guests"`
	// Storage holds the fullest, and MoreStorages counts the rest.
	Storage      []StorageSummary `json:"storage"`
	MoreStorages int              `json:"more_storages,omitzero"`

	// listed holds the guests whose ids the nodes give.
	listed []inventory.Guest
}

// NodeSummary lacks the figures that are not known.
type NodeSummary struct {
	Node   string `json:"node"`
	Status string `json:"status"`
	// Worst is the severity of the worst finding on the node itself, on whichever page that stands. Those of its guests do not count, nor does info.
	Worst  finding.Severity `json:"worst_finding,omitempty"`
	CPU    *int             `json:"cpu_pct,omitempty"`
	Mem    *int             `json:"mem_pct,omitempty"`
	Guests int              `json:"guests"`
	// IDs holds the guests by status, unless the cluster is large.
	IDs map[string][]int `json:"vmids,omitempty"`
}

// StorageSummary is named node/id unless it is shared.
type StorageSummary struct {
	Storage  string `json:"storage"`
	Used     int    `json:"used_pct"`
	TotalGiB int64  `json:"total_gib"`
}

// Overview sums the facts up, beside all their findings and those of them that the owner has not accepted.
func (f Facts) Overview(all, findings finding.List) Overview {
	overview := Overview{NoAgent: inventory.Labels(f.withoutAgent()), Guests: map[string]int{}, Nodes: make([]NodeSummary, len(f.Nodes))}
	if cluster, clustered := f.members.Cluster(); clustered {
		overview.Cluster, overview.Quorate = string(cluster.Name), new(bool(cluster.Quorate))
	}
	overview.HA, overview.Ceph, overview.BackupJobs = f.haSummary(all, findings), f.cephSummary(findings), f.backupSummary(all, findings)
	if f.Scope.SkipSMART {
		overview.Skipped = "SMART"
	}
	byName := map[string]*NodeSummary{}
	for i, node := range f.Nodes {
		summary := &overview.Nodes[i]
		*summary, byName[node.Name] = NodeSummary{Node: node.Name, Status: node.Status, IDs: map[string][]int{}}, summary
		if worst := statusOf(findings, func(found finding.Finding) bool { return f.isOnNode(found, node.Name) }); worst != finding.OK {
			summary.Worst = worst
		}
		if node.Measured() {
			summary.CPU, summary.Mem = new(int(math.Round(node.CPU*100))), new(inventory.Percent(node.Mem, node.MaxMem))
		}
	}
	for _, guest := range f.Guests {
		overview.Guests[guest.Status]++
		if node := byName[guest.Node]; node != nil {
			if node.Guests++; len(f.Guests) <= mostGuestsListed {
				node.IDs[guest.Status] = append(node.IDs[guest.Status], guest.ID)
				overview.listed = append(overview.listed, guest)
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

// isOnNode goes by the check as well as the subject, since a node may be named like a storage, or "backup".
func (f Facts) isOnNode(found finding.Finding, node string) bool {
	switch found.Check {
	case "certificate", "disk_smart", "disk_wear", "ha_manager", "node_memory", "node_offline", "node_silent", "node_statistics",
		"root_disk", "service", "task_failed", "task_stuck", "thin_metadata", "zfs_errors", "zfs_pool":
		return strings.HasPrefix(found.Subject+" ", node+" ")
	case "storage_full":
		return strings.HasPrefix(found.Subject, node+"/")
	case "storage_inactive":
		storage, used := f.StorageOn(node, found.Subject)
		return used && !storage.Available
	}
	return false
}

// Names gives the names of the listed guests by id, as many as fit into room bytes of JSON. Those that do not run come first.
func (o Overview) Names(room int) map[int]string {
	runs := func(guest inventory.Guest) bool { return guest.Status == inventory.Running }
	resting := slices.DeleteFunc(slices.Clone(o.listed), runs)
	running := slices.DeleteFunc(slices.Clone(o.listed), func(guest inventory.Guest) bool { return !runs(guest) })
	names := map[int]string{}
	for _, guest := range append(resting, running...) {
		if guest.Name == "" {
			continue
		}
		if room -= len(guest.Label()) + len(`"""",`); room < 0 {
			break
		}
		names[guest.ID] = guest.Name
	}
	return names
}
