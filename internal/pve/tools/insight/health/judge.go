package health

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// The thresholds. docs/insight.md lists them.
const (
	memoryWarning, memoryCritical       = 90, 97
	guestDiskWarning, guestDiskCritical = 90, 98
	busyCPU                             = 0.9
	wearWarning, wearCritical           = 20, 5

	certificateWarning    = 21 * finding.Day
	ownCertificateWarning = 12 * finding.Day
	replicationOverdue    = time.Hour
	taskWindow            = finding.Day
	longTask              = finding.Day
)

type judge struct {
	Facts
	finding.List
}

// Judge returns the findings. The order of the rules is their rank within a severity: causes before effects.
func Judge(facts Facts) finding.List {
	j := &judge{Facts: facts}
	j.quorum()
	j.quorumDevice()
	j.nodes()
	j.cephHealth()
	j.storageReach()
	j.storageSpace()
	for i, node := range j.Nodes {
		j.pools(node.Name, j.hosts[i])
		j.disks(node.Name, j.hosts[i].disks)
	}
	j.highAvailability()
	j.guestStates()
	j.failedBackups()
	j.overdueBackups()
	j.failedTasks()
	j.locks()
	for i, node := range j.Nodes {
		j.load(node, j.hosts[i])
		j.services(node.Name, j.hosts[i].services)
		j.replication(j.hosts[i].replications)
		j.certificates(node.Name, j.hosts[i].certificates)
	}
	j.backupJobs()
	for i, detail := range j.details {
		j.guestDetail(j.Guests[i], detail)
	}
	return j.List
}

func (j *judge) quorum() {
	cluster, clustered := j.members.Cluster()
	if !clustered || bool(cluster.Quorate) {
		return
	}
	online := 0
	for _, m := range j.members {
		if m.Type == "node" && m.Online {
			online++
		}
	}
	j.Add(finding.Critical, "quorum", "cluster "+string(cluster.Name),
		fmt.Sprintf("no quorum, with %d of %d nodes online: no guest can start, and no setting change", online, len(j.members)-1),
		"Bring nodes back, or mend the corosync network (pvecm status).")
}

func (j *judge) quorumDevice() {
	if j.qdevice.Exists() && !j.qdevice.Connected() {
		j.Add(finding.Warning, "qdevice", strings.TrimSpace("QDevice "+string(j.qdevice.Host)),
			fmt.Sprintf("its state is %q, so its vote is missing", j.qdevice.State), "Check corosync-qnetd on it and the way there; reboot no node until pvecm status shows its vote.")
	}
}

func (j *judge) nodes() {
	guests := map[string]int{}
	for _, guest := range j.Guests {
		guests[guest.Node]++
	}
	for i, node := range j.Nodes {
		switch {
		case node.Offline():
			j.Add(finding.Critical, "node_offline", node.Name, fmt.Sprintf("offline, with %d guests", guests[node.Name]), "Check its power, console and cluster network.")
		case j.hosts[i].silent:
			j.Add(finding.Warning, "node_silent", node.Name, "is not listed as offline, but its API does not answer", "Check pveproxy, pvedaemon and hung mounts on it.")
		case node.Status == inventory.Unknown:
			j.Add(finding.Warning, "node_statistics", node.Name, "sends no statistics", "Look for a hung storage, then restart pvestatd.")
		}
	}
}

func (j *judge) cephHealth() {
	health := j.ceph.Health
	if health.Status == "" || health.Status == "HEALTH_OK" {
		return
	}
	var errs, warnings []string
	for _, name := range slices.Sorted(maps.Keys(health.Checks)) {
		switch check := health.Checks[name]; {
		case bool(check.Muted):
		case check.Severity == "HEALTH_ERR":
			errs = append(errs, string(check.Summary.Message))
		default:
			warnings = append(warnings, string(check.Summary.Message))
		}
	}
	severity := finding.Warning
	if health.Status == "HEALTH_ERR" {
		severity = finding.Critical
	}
	j.Add(severity, "ceph", "Ceph", string(health.Status)+": "+strings.Join(append(errs, warnings...), "; "), "Run ceph health detail; reboot no node until it is clean.")
}

// storageReach leaves out the nodes that report nothing, which have a finding of their own.
func (j *judge) storageReach() {
	reporting := map[string]bool{}
	for _, node := range j.Nodes {
		reporting[node.Name] = node.Online()
	}
	lostOn, holdsDisks := map[string][]string{}, map[string]bool{}
	for _, storage := range j.Storages {
		if !storage.Available && reporting[storage.Node] {
			lostOn[storage.ID] = append(lostOn[storage.ID], storage.Node)
			holdsDisks[storage.ID] = storage.Holds("images") || storage.Holds("rootdir")
		}
	}
	for _, id := range slices.Sorted(maps.Keys(lostOn)) {
		severity := finding.Warning
		if holdsDisks[id] {
			severity = finding.Critical
		}
		j.Add(severity, "storage_inactive", id, "not active on "+shape.Some(lostOn[id]), "Check its server or disks (pvesm status), or limit it to the nodes that have it.")
	}
}

func usage(used, total int64) string {
	return fmt.Sprintf("%d%% used, %s free", inventory.Percent(used, total), finding.Size(total-used))
}

// fullestStorages lists those with figures, a shared one once.
func (f Facts) fullestStorages() []inventory.Storage {
	storages := slices.DeleteFunc(f.DistinctStorages(), func(s inventory.Storage) bool { return !s.Available || s.Total == 0 })
	slices.SortStableFunc(storages, func(a, b inventory.Storage) int {
		return inventory.Percent(b.Used, b.Total) - inventory.Percent(a.Used, a.Total)
	})
	return storages
}

func (j *judge) storageSpace() {
	for _, storage := range j.fullestStorages() {
		next := "Prune backups, or enlarge it."
		if storage.Holds("images") || storage.Holds("rootdir") {
			next = "Delete snapshots and unused disks, move disks, or enlarge it; guests stop when it is full."
		}
		if severity, full := finding.Over(inventory.Percent(storage.Used, storage.Total), finding.SpaceWarning, finding.SpaceCritical); full {
			j.Add(severity, "storage_full", storage.Label(), usage(storage.Used, storage.Total), next)
		}
	}
}
