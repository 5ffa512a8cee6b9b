package updates

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/ceph"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
)

// sharedCeph is the one major release of Ceph that both 8 and 9 have.
const sharedCeph = 19

// cephFacts is zero where Proxmox runs no Ceph.
type cephFacts struct {
	cephStatus
	daemons cephDaemons
	flags   []cephFlag
	// global is a few keys of that section of Ceph's settings, with hyphens in their names.
	global      guestconf.Config
	globalKnown bool
	// elsewhere says that the node that answers lacks Ceph's packages, and so cannot tell whether others run it.
	elsewhere bool
}

type cephStatus struct {
	Health struct {
		Status client.Text               `json:"status"`
		Checks map[string]jsontext.Value `json:"checks"`
	} `json:"health"`
}

type cephFlag struct {
	Name client.Text `json:"name"`
	Set  client.Bool `json:"value"`
}

type cephDaemons struct {
	Monitors map[string]cephDaemon `json:"mon"`
	Managers map[string]cephDaemon `json:"mgr"`
	Metadata map[string]cephDaemon `json:"mds"`
	OSDs     []cephDaemon          `json:"osd"`
}

type cephDaemon struct {
	// Version is such as "ceph version 19.2.3 (COMMIT) squid (stable)", and empty for a daemon that has never run.
	Version client.Text `json:"ceph_version"`
}

// versions lists those that the daemons run, the oldest first.
func (d cephDaemons) versions() (versions []string) {
	all := slices.Clone(d.OSDs)
	for _, byName := range []map[string]cephDaemon{d.Monitors, d.Managers, d.Metadata} {
		all = slices.AppendSeq(all, maps.Values(byName))
	}
	for _, daemon := range all {
		if words := strings.Fields(string(daemon.Version)); len(words) > 2 {
			versions = append(versions, words[2])
		}
	}
	slices.SortFunc(versions, compareVersions)
	return slices.Compact(versions)
}

func readCeph(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster) (c cephFacts) {
	const topic = "Ceph"
	var err error
	c.cephStatus, err = inventory.TryChecked(ctx, survey, "", ops.GetClusterCephStatus{}, func(s cephStatus) bool { return s.Health.Status != "" })
	if err != nil {
		if !ceph.Absent(err) {
			survey.Miss(topic, "", err.Error())
		}
		c.elsewhere = tasklog.Says(err.Error(), "not installed")
		return c
	}
	survey.Together(topic,
		func() {
			c.daemons, _ = inventory.AskChecked(ctx, survey, "Ceph's versions", "", ops.GetClusterCephMetadata{}, func(d cephDaemons) bool { return len(d.versions()) > 0 })
		},
		func() {
			c.flags, _ = inventory.AskChecked(ctx, survey, "Ceph's flags", "", ops.GetClusterCephFlags{}, inventory.EveryRow(func(f cephFlag) bool { return f.Name != "" }))
		},
		func() { c.readSettings(ctx, survey, cluster.Nodes) },
	)
	return c
}

// readSettings asks for single keys, since the whole file cannot be read while secrets are redacted. Every Ceph has an fsid.
func (c *cephFacts) readSettings(ctx context.Context, survey *inventory.Survey, nodes pve.Nodes) {
	const keys = "global:fsid;global:mon-host;global:ms-bind-ipv4;global:ms-bind-ipv6;global:keyring"
	node := nodes[max(slices.IndexFunc(nodes, func(node pve.Node) bool { return node.Online() && !survey.Silent(node.Name) }), 0)].Name
	sections, known := inventory.AskChecked(ctx, survey, "Ceph's settings", node, ops.GetNodeCephCfgValue{Node: node, ConfigKeys: keys},
		func(sections map[string]guestconf.Config) bool { return sections["global"]["fsid"] != "" })
	c.global, c.globalKnown = sections["global"], known
}

func (j *judge) ceph() {
	c := j.shared.ceph
	noout := slices.Contains(c.flags, cephFlag{"noout", true})
	checks := slices.Sorted(maps.Keys(c.Health.Checks))
	if status := c.Health.Status; status != "" && status != "HEALTH_OK" && (!noout || !slices.Equal(checks, []string{"OSDMAP_FLAGS"})) {
		j.Add(finding.Warning, "upgrade_ceph_health", "Ceph", string(status)+": "+shape.Some(checks), "Run ceph health detail; reboot no node until it is clean.")
	}
	j.cephVersions(c.daemons.versions())
	switch {
	case len(c.flags) == 0:
	case !noout && j.ahead():
		j.Add(finding.Info, "upgrade_ceph_noout", "Ceph", "noout is not set, so Ceph would rebalance while a node is down", "On the day: set_ceph_flag flag=noout value=true")
	case noout && len(j.hostsWhere(host.afterUpgrade)) == len(j.cluster.Nodes):
		j.Add(finding.Warning, "upgrade_ceph_noout", "Ceph", "noout is set though every node runs 9, so Ceph does not heal after a disk fails", "set_ceph_flag flag=noout value=false")
	}
	if c.globalKnown {
		j.cephSettings(c.global)
	}
}

func (j *judge) cephVersions(versions []string) {
	evidence := "its daemons run " + shape.Some(versions)
	switch {
	case len(versions) == 0:
	case leadingNumber(versions[0]) < sharedCeph:
		j.Add(j.blocking(), "upgrade_ceph_release", "Ceph", evidence+", and 9 needs 19 (Squid)", "Upgrade Ceph to Squid first.")
	case len(versions) > 1:
		j.Add(finding.Warning, "upgrade_ceph_release", "Ceph", evidence, "Update every node, and restart the daemons that are behind.")
	case leadingNumber(versions[0]) > sharedCeph && j.ahead():
		j.Add(finding.Warning, "upgrade_ceph_release", "Ceph", evidence+", which is newer than any that 8 has", "See whose repository it comes from.")
	}
}

func (j *judge) cephSettings(global guestconf.Config) {
	var faults []string
	if global["mon-host"] == "" {
		faults = append(faults, "lacks mon_host")
	}
	if global["ms-bind-ipv6"] == "true" && global["ms-bind-ipv4"] != "false" {
		faults = append(faults, "binds to IPv6 without ms_bind_ipv4 = false")
	}
	if _, set := global["keyring"]; set {
		faults = append(faults, "has keyring, which belongs under [client]")
	}
	if len(faults) > 0 {
		j.Add(finding.Warning, "upgrade_ceph_settings", "Ceph", "[global] "+strings.Join(faults, "; "), "Edit /etc/pve/ceph.conf.")
	}
}
