package health

import (
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

// Unused is the status of a part that the cluster was seen to do without. The others mean what they do for a whole check.
const Unused finding.Severity = "unused"

// HASummary is high availability at a glance.
type HASummary struct {
	Status finding.Severity `json:"status"`
	// Accepted says that the part has a finding which the owner has accepted, and which Status therefore leaves out.
	Accepted bool `json:"fault_accepted,omitzero"`
	// Guests counts those under HA by their state.
	Guests map[string]int `json:"guests,omitempty"`
}

// CephSummary is Ceph at a glance. A Ceph that Proxmox does not run is Unused.
type CephSummary struct {
	Status finding.Severity `json:"status"`
	Health client.Text      `json:"health,omitempty"`
	OSDs   *client.Int      `json:"osds,omitempty"`
	OSDsUp *client.Int      `json:"osds_up,omitempty"`
}

// BackupSummary rests on the jobs and their tasks, and says nothing of the archives.
type BackupSummary struct {
	Status finding.Severity `json:"status"`
	// Accepted is as for HA.
	Accepted bool `json:"fault_accepted,omitzero"`
	// Covered and Uncovered count the guests that an enabled job takes and that none does, without templates.
	// They are left out unless every job and every guest was seen.
	Covered   *int `json:"guests_covered,omitempty"`
	Uncovered *int `json:"guests_uncovered,omitempty"`
	// LastRun is the start of the newest backup task that has ended, well or not.
	LastRun string `json:"last_run,omitempty"`
}

// statusOf gives the status that some of the findings make.
func statusOf(findings finding.List, counts func(finding.Finding) bool) finding.Severity {
	return slices.DeleteFunc(slices.Clone(findings), func(found finding.Finding) bool { return !counts(found) }).Status(nil)
}

// partStatus is OK only for a part that was seen whole, is in use, and has no finding of the checks.
func partStatus(seen, used bool, findings finding.List, checks ...string) finding.Severity {
	switch status := statusOf(findings, func(found finding.Finding) bool { return slices.Contains(checks, found.Check) }); {
	case status != finding.OK:
		return status
	case !seen:
		return finding.Unknown
	case !used:
		return Unused
	}
	return finding.OK
}

// hasMore says that all findings hold more of the checks than those that the owner has not accepted.
func hasMore(all, kept finding.List, checks ...string) bool {
	count := func(findings finding.List) int {
		return len(slices.DeleteFunc(slices.Clone(findings), func(found finding.Finding) bool { return !slices.Contains(checks, found.Check) }))
	}
	return count(all) > count(kept)
}

func (f Facts) haSummary(all, findings finding.List) HASummary {
	if !f.usesHA() {
		return HASummary{Status: partStatus(f.haSeen, false, nil)}
	}
	// Without quorum HA recovers nothing, and what it says of a node that is offline is out of date.
	checks := []string{"ha_manager", "ha_resource", "quorum"}
	summary := HASummary{partStatus(!slices.ContainsFunc(f.Nodes, pve.Node.Offline), true, findings, checks...), hasMore(all, findings, checks...), map[string]int{}}
	for _, row := range f.ha {
		if row.Type == "service" {
			summary.Guests[string(row.State)]++
		}
	}
	return summary
}

func (f Facts) cephSummary(findings finding.List) CephSummary {
	health := f.ceph.Health.Status
	return CephSummary{partStatus(f.cephAbsent || health != "", !f.cephAbsent, findings, "ceph"), health, f.ceph.OSDs.All, f.ceph.OSDs.Up}
}

func (f Facts) backupSummary(all, findings finding.List) (summary BackupSummary) {
	whole := f.schedule.Whole && f.seesAllGuests
	if whole {
		summary.Covered, summary.Uncovered = new(f.withJob()), new(len(f.withoutJob()))
	}
	if at := slices.IndexFunc(f.history.Tasks, func(task pve.Task) bool { return task.Type == tasks.Backup && !task.Running() }); at >= 0 {
		summary.LastRun = period.Format(f.history.Tasks[at].Start)
	}
	seen := whole && f.backups.Unread.IsZero() && f.history.Reaches(f.backups, f.Now.Add(-taskWindow)) &&
		!slices.ContainsFunc(f.Nodes, func(node pve.Node) bool { return !f.history.Seen[node.Name] }) &&
		!slices.ContainsFunc(f.duties, func(d duty) bool { return !f.done(d) })
	checks := []string{"backup_failed", "backup_overdue", "no_backup_job"}
	summary.Status, summary.Accepted = partStatus(seen, len(f.duties) > 0, findings, checks...), hasMore(all, findings, checks...)
	return summary
}
