package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

type judge struct {
	Facts
	finding.List
}

// Judge returns the findings. The order of the rules is their rank within a severity: what loses data comes first.
func Judge(facts Facts) finding.List {
	j := &judge{Facts: facts}
	j.eachGuest(j.disksLeftOut)
	j.backupJobs()
	j.thinPools()
	j.eachGuest(j.unsafeCaches)
	j.eachGuest(j.failover)
	j.duplicates()
	j.eachGuest(j.ports)
	j.clocks()
	j.releases()
	j.mtus()
	j.eachGuest(j.hostCPU)
	j.eachGuest(j.pendingChanges)
	j.eachGuest(j.agent)
	j.timeZones()
	return j.List
}

func (j *judge) eachGuest(rule func(guest)) {
	for _, g := range j.guests {
		rule(g)
	}
}

// editDevice words the call that changes one key of a guest's setting.
func editDevice(g guest, key, change string) string {
	return fmt.Sprintf("update_guest_device vmid=%d device=%s %s", g.ID, key, change)
}

func (j *judge) unsafeCaches(g guest) {
	var keys []string
	for _, volume := range g.Current.Volumes() {
		// A disk that is left out of backups is one whose loss its owner can bear.
		if volume.InBackup && guestconf.Property(g.Current[volume.Key], "cache") == "unsafe" {
			keys = append(keys, volume.Key)
		}
	}
	if len(keys) > 0 && !g.isTemplate() {
		j.Add(finding.Warning, "disk_cache_unsafe", g.Label(), "cache=unsafe on "+shape.Some(keys)+" ignores the guest's flushes, so a crash of the node can corrupt its data",
			"Call "+editDevice(g, keys[0], "unset=cache")+".")
	}
}

// pendingChanges names only keys, since a value may be a secret.
func (j *judge) pendingChanges(g guest) {
	if len(g.Changed) == 0 {
		return
	}
	severity, evidence := finding.Info, "its next start changes "+shape.Some(g.Changed)
	removed := slices.DeleteFunc(slices.Clone(g.Changed), func(key string) bool {
		return g.Next[key] != "" || !guestconf.InFamily(key, "net") && !isDisk(g.Current, key)
	})
	node, _ := j.Nodes.Find(g.Node)
	switch {
	case g.Type == pve.VM && node.CPUs > 0 && g.needs.Threads > node.CPUs:
		severity = finding.Warning
		evidence += fmt.Sprintf(", and will fail: %.0f vCPUs are more than the %.0f threads of %s", g.needs.Threads, node.CPUs, g.Node)
	case len(removed) > 0:
		severity = finding.Warning
		evidence += ", and takes away " + strings.Join(removed, ", ")
	}
	j.Add(severity, "pending_changes", g.Label(), evidence,
		fmt.Sprintf("See get_pending_changes vmid=%d; restart it at a time of your choice, or call revert_pending_changes.", g.ID))
}

func isDisk(config guestconf.Config, key string) bool {
	return slices.ContainsFunc(config.Volumes(), func(volume guestconf.Volume) bool { return volume.Key == key && holdsData(volume) })
}

func holdsData(volume guestconf.Volume) bool {
	return !volume.ISO && !volume.CloudInit && !volume.Unused()
}
