package updates

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// shared is what the nodes have in common. Sections of Proxmox's files are kept as their keys and values.
type shared struct {
	members inventory.Members
	votes   inventory.Votes
	// corosyncNodes and totem are read only on a cluster.
	corosyncNodes []guestconf.Config
	totem         guestconf.Config
	ceph          cephFacts

	storages []guestconf.Config
	// allStorages says that a storage which is not among them does not exist.
	allStorages bool
	jobs, roles []guestconf.Config
	// oldCgroups names the nodes that are not on cgroup v2 alone.
	oldCgroups []string
}

func having(keys ...string) func(guestconf.Config) bool {
	return func(section guestconf.Config) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return section[key] == "" })
	}
}

func readShared(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster) (s shared) {
	survey.Together("the cluster",
		func() { s.readCorosync(ctx, survey, cluster) },
		func() { s.ceph = readCeph(ctx, survey, cluster) },
		func() {
			s.storages, s.allStorages = inventory.AskChecked(ctx, survey, "storages", "", ops.GetStorage{}, inventory.EveryRow(having("storage", "type")))
			s.allStorages = survey.SeesAllStorages(ctx) && s.allStorages
			survey.SeesAllGuests(ctx)
		},
		func() {
			s.jobs, _ = inventory.AskChecked(ctx, survey, "backup jobs", "", ops.GetClusterBackup{}, inventory.EveryRow(having("id")))
		},
		func() {
			s.roles, _ = inventory.AskChecked(ctx, survey, "roles", "", ops.GetAccessRoles{}, inventory.EveryRow(having("roleid")))
		},
		func() {
			nodes, _ := inventory.AskChecked(ctx, survey, "cgroup mode", "", ops.GetClusterResources{Type: "node"}, inventory.EveryRow(having("node")))
			for _, node := range nodes {
				if node["cgroup-mode"] == "1" {
					s.oldCgroups = append(s.oldCgroups, node["node"])
				}
			}
		},
	)
	if s.ceph.elsewhere && slices.ContainsFunc(s.storages, onOwnCeph) {
		survey.Miss("Ceph", "", "a storage uses it, but the node that answers does not have it installed")
	}
	return s
}

func onOwnCeph(storage guestconf.Config) bool {
	return (storage["type"] == "rbd" || storage["type"] == "cephfs") && storage["monhost"] == ""
}

func (s *shared) readCorosync(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster) {
	s.members, _ = inventory.AskChecked(ctx, survey, "quorum", "", ops.GetClusterStatus{}, func(members inventory.Members) bool {
		return slices.ContainsFunc(members, func(member inventory.Member) bool { return member.Type == "node" })
	})
	if _, clustered := s.members.Cluster(); !clustered {
		return
	}
	var device inventory.QDevice
	var nodesKnown, deviceKnown bool
	survey.Together("corosync",
		func() {
			s.corosyncNodes, nodesKnown = inventory.AskChecked(ctx, survey, "corosync", "", ops.GetClusterConfigNodes{}, inventory.EveryRow(having("node")))
		},
		func() {
			s.totem, _ = inventory.AskChecked(ctx, survey, "corosync", "", ops.GetClusterConfigTotem{}, having("cluster_name"))
		},
		func() { device, deviceKnown = survey.ReadQDevice(ctx) },
	)
	s.votes = inventory.CountVotes(cluster.Nodes, nil, device)
	s.votes.Known = nodesKnown && deviceKnown
}

// quorum counts one vote for each node. Any other number is a finding of its own.
func (j *judge) quorum() {
	const leastVotes = 3
	for _, node := range j.cluster.Nodes {
		if node.Offline() {
			j.Add(j.blocking(), "upgrade_node_offline", node.Name, "is offline, and each node has to reboot in its turn", "Bring it back, or remove it with pvecm delnode.")
		}
	}
	cluster, clustered := j.shared.members.Cluster()
	switch votes := j.shared.votes; {
	case !clustered:
	case !bool(cluster.Quorate):
		j.Add(j.blocking(), "upgrade_quorum", "cluster", "has no quorum", "Bring nodes back, or mend the corosync network (pvecm status).")
	case votes.Device.Exists() && !votes.Device.Connected():
		j.Add(finding.Warning, "upgrade_quorum", "cluster", "the vote of its QDevice is missing", "Check corosync-qnetd; reboot no node until pvecm status shows its vote.")
	case votes.Known && votes.Expected < leastVotes && len(j.cluster.Nodes) > 1:
		j.Add(finding.WarningIf(j.ahead()), "upgrade_quorum", "cluster", "has two nodes and no QDevice, so quorum can go while one reboots", "Add a vote with pvecm qdevice setup.")
	}
}

func (j *judge) corosync() {
	const edit = "Edit /etc/pve/corosync.conf, and raise its config_version."
	for _, node := range j.shared.corosyncNodes {
		var links, named []string
		for link := range 8 {
			if address := node[fmt.Sprintf("ring%d_addr", link)]; address != "" {
				links = append(links, address)
				if _, err := netip.ParseAddr(address); err != nil {
					named = append(named, address)
				}
			}
		}
		switch {
		case len(links) == 0 || !having("name", "nodeid")(node):
			j.Add(j.blocking(), "upgrade_corosync", node["node"], "its entry lacks a name, a nodeid or a link", edit)
		case len(named) > 0:
			j.Add(finding.Warning, "upgrade_corosync", node["node"], "its link is a name that has to be resolved, not an address: "+shape.Some(named), edit)
		case node["quorum_votes"] != "1":
			j.Add(finding.Warning, "upgrade_corosync", node["node"], "its quorum_votes is not 1", "See with check_capacity that quorum lasts while each node reboots.")
		}
	}
	totem := j.shared.totem
	switch transport, cipher := totem["transport"], totem["crypto_cipher"]; {
	case len(totem) == 0:
	case transport != "" && transport != "knet":
		j.Add(j.blocking(), "upgrade_corosync", "totem", "the transport is "+transport+", not knet", edit)
	case cipher == "3des":
		j.Add(j.blocking(), "upgrade_corosync", "totem", "the cipher is 3des, which corosync 3 lacks", edit)
	case totem["secauth"] != "on" && (cipher == "" || cipher == "none"):
		j.Add(j.blocking(), "upgrade_corosync", "totem", "neither secauth nor a crypto_cipher is set", edit)
	}
}

func (j *judge) storages() {
	for _, storage := range j.shared.storages {
		id := storage["storage"]
		if storage["type"] == "glusterfs" {
			j.Add(j.blocking(), "upgrade_storage", id, "is GlusterFS, which 9 does not support", "Move its disks away, or mount it by hand as a directory; then delete_storage storage="+id)
		} else if limit, set := storage["maxfiles"]; set {
			j.Add(j.blocking(), "upgrade_storage", id, "limits backups by maxfiles, which 9 has dropped", "update_storage storage="+id+" keep="+retentionFor(limit)+" delete=maxfiles")
		}
		var inactive []string
		for _, row := range j.cluster.Storages {
			if node, err := j.scope.Nodes.Find(row.Node); row.ID == id && !row.Available && err == nil && node.Online() {
				inactive = append(inactive, row.Node)
			}
		}
		if len(inactive) > 0 {
			j.Add(finding.Warning, "upgrade_storage", id, "is enabled, but not active on "+shape.Some(inactive), "Check its server or disks (pvesm status), or disable it.")
		}
	}
}

// retentionFor says what a value of maxfiles means.
func retentionFor(maxfiles string) string {
	if leadingNumber(maxfiles) == 0 {
		return "keep-all=1"
	}
	return fmt.Sprint("keep-last=", leadingNumber(maxfiles))
}

func (j *judge) backupJobs() {
	for _, job := range j.shared.jobs {
		dropped := slices.DeleteFunc([]string{"maxfiles", "notification-policy", "notification-target"}, func(key string) bool { return job[key] == "" })
		if len(dropped) == 0 {
			continue
		}
		next := "update_backup_job id=" + job["id"] + " delete=" + strings.Join(dropped, ",")
		if job["maxfiles"] != "" && job["prune-backups"] == "" {
			next += " keep=" + retentionFor(job["maxfiles"])
		}
		j.Add(j.blocking(), "upgrade_backup_job", job["id"], "has settings that 9 has dropped: "+strings.Join(dropped, ", "), next)
	}
}

func (j *judge) roles() {
	for _, role := range j.shared.roles {
		if !guestconf.IsOn(role["special"]) && slices.Contains(apispec.SplitList(role["privs"]), "VM.Monitor") {
			j.Add(finding.Warning, "upgrade_role", role["roleid"], "has VM.Monitor, which 9 replaces: its holders lose the guest agent and the monitor",
				"After the upgrade, update_role roleid="+role["roleid"]+" with the VM.GuestAgent privileges that it needs.")
		}
	}
}
