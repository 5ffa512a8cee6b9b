// Package health judges a cluster's state. Gather reads the facts, and Judge is a pure function of them.
package health

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tasks"
)

const reasonNotInReply = "the reply does not say"

// Facts are all that was seen. What could not be read is empty, and noted in the survey.
type Facts struct {
	inventory.Cluster
	Now time.Time

	members  []member
	ha       []haRow
	ceph     cephStatus
	schedule backups.Schedule
	history  tasks.History
	backups  tasks.Backups
	duties   []duty
	// hosts and details run parallel to Nodes and, in a deep check, to Guests.
	hosts   []host
	details []guestDetail
}

// member is a row of /cluster/status. Only a cluster has one of type cluster.
type member struct {
	Type    pve.Text `json:"type"`
	Name    pve.Text `json:"name"`
	Quorate pve.Bool `json:"quorate"`
	Online  pve.Bool `json:"online"`
}

type haRow struct {
	Type   pve.Text `json:"type"`
	Node   pve.Text `json:"node"`
	Status pve.Text `json:"status"`
	SID    pve.Text `json:"sid"`
	State  pve.Text `json:"state"`
	Armed  pve.Text `json:"armed-state"`
}

type cephStatus struct {
	Health struct {
		Status pve.Text `json:"status"`
		Checks map[string]struct {
			Severity pve.Text `json:"severity"`
			Muted    pve.Bool `json:"muted"`
			Summary  struct {
				Message pve.Text `json:"message"`
			} `json:"summary"`
		} `json:"checks"`
	} `json:"health"`
}

type host struct {
	silent       bool
	services     []service
	certificates []certificate
	replications []replication
	pools        []zfsPool
	disks        []disk
}

type service struct {
	Name      pve.Text `json:"name"`
	State     pve.Text `json:"state"`
	UnitState pve.Text `json:"unit-state"`
}

type certificate struct {
	File     pve.Text `json:"filename"`
	NotAfter pve.Int  `json:"notafter"`
}

type replication struct {
	ID        pve.Text `json:"id"`
	Target    pve.Text `json:"target"`
	Disabled  pve.Bool `json:"disable"`
	FailCount pve.Int  `json:"fail_count"`
	Error     pve.Text `json:"error"`
	LastSync  pve.Int  `json:"last_sync"`
	NextSync  pve.Int  `json:"next_sync"`
	PID       pve.Int  `json:"pid"`
}

type zfsPool struct {
	Name   pve.Text `json:"name"`
	Health pve.Text `json:"health"`
}

type disk struct {
	Path   pve.Text `json:"devpath"`
	Serial pve.Text `json:"serial"`
	Health pve.Text `json:"health"`
	// Wearout is the percentage of life that is left, or N/A.
	Wearout pve.Text `json:"wearout"`
}

type guestDetail struct {
	snapshots []snapshot
	OnBoot    pve.Bool `json:"onboot"`
}

type snapshot struct {
	Name  pve.Text `json:"name"`
	Time  pve.Int  `json:"snaptime"`
	State pve.Text `json:"snapstate"`
}

// Gather reads the facts, with a number of requests that grows with the nodes; if deep, with the guests too.
func Gather(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, deep bool) Facts {
	facts := Facts{Cluster: cluster, Now: time.Now(), hosts: make([]host, len(cluster.Nodes))}
	survey.SeesAllGuests(ctx)
	survey.SeesAllStorages(ctx)
	survey.MissFigures(cluster)
	var answered bool
	facts.members, answered = inventory.Ask[[]member](ctx, survey, "quorum", "", ops.GetClusterStatus{})
	if _, clustered := facts.cluster(); answered && !clustered && len(cluster.Nodes) > 1 {
		survey.Miss("quorum", "", reasonNotInReply)
	}
	facts.ha, _ = inventory.Ask[[]haRow](ctx, survey, "HA", "", ops.GetClusterHAStatusCurrent{})
	facts.schedule = backups.ReadSchedule(ctx, survey)

	facts.history = tasks.Read(ctx, survey, cluster.Nodes)
	facts.history.MissBefore(survey, facts.Now.Add(-taskWindow))
	facts.readBackups(ctx, survey)
	facts.ceph = readCeph(ctx, survey, cluster)
	survey.EachNode("hardware", cluster.Nodes, func(i int) error {
		facts.hosts[i] = readHost(ctx, survey, cluster.Nodes[i].Name)
		return nil
	})
	if deep {
		facts.details = make([]guestDetail, len(cluster.Guests))
		survey.EachGuest("snapshots and settings", cluster.Guests, func(i int) (err error) {
			facts.details[i], err = readGuestDetail(ctx, survey, cluster.Guests[i])
			return err
		})
	}
	return facts
}

// readCeph goes on to the other nodes where a storage uses Ceph, since the one that answers need not have it installed.
func readCeph(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster) cephStatus {
	status, installed := askIfInstalled[cephStatus](ctx, survey, "Ceph", "", ops.GetClusterCephStatus{})
	if installed || !slices.ContainsFunc(cluster.Storages, func(s inventory.Storage) bool { return s.Type == "rbd" || s.Type == "cephfs" }) {
		return status
	}
	for _, node := range cluster.Nodes {
		if status, _ = askIfInstalled[cephStatus](ctx, survey, "Ceph", node.Name, ops.GetNodeCephStatus{Node: node.Name}); status.Health.Status != "" {
			break
		}
	}
	return status
}

// readHost asks for the disks last, since reading SMART is the slowest.
func readHost(ctx context.Context, survey *inventory.Survey, node string) (h host) {
	h.services, _ = inventory.Ask[[]service](ctx, survey, "services", node, ops.GetNodeServices{Node: node})
	h.certificates, _ = inventory.Ask[[]certificate](ctx, survey, "certificates", node, ops.GetNodeCertificatesInfo{Node: node})
	h.replications, _ = inventory.Ask[[]replication](ctx, survey, "replication", node, ops.GetNodeReplication{Node: node})
	h.pools, _ = askIfInstalled[[]zfsPool](ctx, survey, "ZFS", node, ops.GetNodeDisksZFS{Node: node})
	h.disks, _ = inventory.Ask[[]disk](ctx, survey, "disks", node, ops.GetNodeDisksList{Node: node})
	h.silent = survey.Silent(node)
	return h
}

// askIfInstalled takes the absence of an optional part for an empty answer, not for a gap. Only then is installed false.
func askIfInstalled[T any](ctx context.Context, survey *inventory.Survey, topic, node string, op gate.Operation) (value T, installed bool) {
	value, err := inventory.Try[T](ctx, survey, node, op)
	if err == nil {
		return value, true
	}
	if slices.ContainsFunc([]string{"not installed", "not initialized", "configuration not enabled"},
		func(phrase string) bool { return strings.Contains(err.Error(), phrase) }) {
		return value, false
	}
	survey.Miss(topic, node, err.Error())
	return value, true
}

func readGuestDetail(ctx context.Context, survey *inventory.Survey, guest inventory.Guest) (detail guestDetail, err error) {
	switch guest.Status {
	case inventory.Template:
		return detail, nil
	case inventory.Stopped:
		detail, err = inventory.Try[guestDetail](ctx, survey, guest.Node, ops.GetGuestConfig{Type: guest.Type, Node: guest.Node, VMID: guest.ID})
		if err != nil {
			return detail, err
		}
	}
	detail.snapshots, err = inventory.Try[[]snapshot](ctx, survey, guest.Node, ops.GetGuestSnapshot{Type: guest.Type, Node: guest.Node, VMID: guest.ID})
	return detail, err
}
