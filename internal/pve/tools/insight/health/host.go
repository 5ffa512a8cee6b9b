package health

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

func (j *judge) load(node pve.Node, h host) {
	if !node.Measured() {
		return
	}
	if severity, full := finding.Over(inventory.Percent(node.Disk, node.MaxDisk), finding.SpaceWarning, finding.SpaceCritical); full {
		j.Add(severity, "root_disk", node.Name, "root file system "+usage(node.Disk, node.MaxDisk), "Remove old backups, ISOs, kernels and logs.")
	}
	j.memory(node, h)
	if node.CPU >= busyCPU {
		j.Add(finding.Info, "node_cpu", node.Name, fmt.Sprintf("CPU at %.0f%% in the last sample", node.CPU*100), "See in its history whether that lasts.")
	}
}

// memory leaves out the cache that ZFS gives back. Where its size is not known, no figure is critical.
func (j *judge) memory(node pve.Node, h host) {
	used := node.Mem - h.spareCache
	severity, full := finding.Over(inventory.Percent(used, node.MaxMem), memoryWarning, memoryCritical)
	switch evidence := "memory " + usage(used, node.MaxMem); {
	case !full:
	case !h.cacheKnown && len(h.pools) > 0:
		j.Add(finding.Warning, "node_memory", node.Name, evidence+", with a ZFS cache of unknown size", "See the cache with arc_summary; if it is small, move or shrink guests.")
	default:
		j.Add(severity, "node_memory", node.Name, evidence, "Move or shrink guests.")
	}
}

func (j *judge) disks(node string, disks []disk) {
	for _, d := range disks {
		subject := node + " " + string(d.Path)
		// A disk behind a RAID controller or in a VM says UNKNOWN, which is no fault.
		if !slices.Contains([]string{"", "PASSED", "OK", "UNKNOWN", "N/A", "SMART DISABLED"}, strings.ToUpper(string(d.Health))) {
			j.Add(finding.Critical, "disk_smart", subject, fmt.Sprintf("SMART says %s (serial %s)", d.Health, d.Serial), "Check the backups of what it holds, and replace it.")
		}
		if left, err := strconv.ParseFloat(string(d.Wearout), 64); err == nil {
			if severity, worn := finding.Over(100-int(left), 100-wearWarning, 100-wearCritical); worn {
				j.Add(severity, "disk_wear", subject, fmt.Sprintf("%.0f%% of its rated life is left (serial %s)", left, d.Serial), "Plan its replacement.")
			}
		}
	}
}

func (j *judge) services(node string, services []service) {
	vital := []string{"pve-cluster", "pvedaemon", "pveproxy", "pvestatd", "pvescheduler", "pve-firewall", "qmeventd", "chrony"}
	// A standalone host has corosync enabled, and it does not start.
	if _, clustered := j.members.Cluster(); clustered {
		vital = append(vital, "corosync", "pve-ha-crm", "pve-ha-lrm")
	}
	var stopped []string
	for _, s := range services {
		if slices.Contains(vital, string(s.Name)) && s.State != "running" && s.UnitState == "enabled" {
			stopped = append(stopped, string(s.Name))
		}
	}
	if slices.Sort(stopped); len(stopped) > 0 {
		j.Add(finding.Warning, "service", node, "enabled but not running: "+strings.Join(stopped, ", "), "Read its journal, and start it.")
	}
}

func (j *judge) replication(jobs []replication) {
	for _, job := range jobs {
		subject, last := fmt.Sprintf("replication %s to %s", job.ID, job.Target), "never synced"
		if job.LastSync > 0 {
			last = "last synced " + finding.Span(j.Now.Sub(time.Unix(int64(job.LastSync), 0))) + " ago"
		}
		switch {
		case bool(job.Disabled):
		case job.FailCount > 0 || job.Error != "":
			j.Add(finding.Warning, "replication", subject, fmt.Sprintf("%s, %d failures: %s", last, job.FailCount, job.Error), "Read the job's log; a failover now loses all since then.")
		// A next_sync of 1 means "as soon as possible".
		case job.PID == 0 && job.NextSync > 1 && j.Now.Sub(time.Unix(int64(job.NextSync), 0)) > replicationOverdue:
			j.Add(finding.Warning, "replication", subject, "overdue, "+last, "Check pvescheduler, and whether another job blocks it.")
		}
	}
}

func (j *judge) certificates(node string, certificates []certificate) {
	for _, c := range certificates {
		next := "Run pvecm updatecerts --force."
		switch c.File {
		case "pveproxy-ssl.pem":
			next = "Renew it: pvenode acme cert renew, or upload a new one."
		case "pve-root-ca.pem":
			next = "Make a new cluster CA, then run pvecm updatecerts --force on each node."
		}
		// Proxmox renews a node's own certificate by itself, two weeks before its end.
		warning := certificateWarning
		if c.File == "pve-ssl.pem" {
			warning = ownCertificateWarning
		}
		switch left := time.Unix(int64(c.NotAfter), 0).Sub(j.Now); {
		case c.NotAfter == 0:
		case left <= 0:
			j.Add(finding.Critical, "certificate", node+" "+string(c.File), "expired "+finding.Span(-left)+" ago", next)
		case left < warning:
			j.Add(finding.Warning, "certificate", node+" "+string(c.File), "expires in "+finding.Span(left), next)
		}
	}
}
