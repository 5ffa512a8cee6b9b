// Package health judges a cluster's state. Gather reads the facts, and Judge is a pure function of them.
package health

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/thin"
)

const reasonNotInReply = "the reply does not say"

// Scope says how far a check goes.
type Scope struct {
	// Deep also asks each guest.
	Deep bool
	// SkipSMART leaves the disks alone, which reading SMART would wake.
	SkipSMART bool
}

// Facts are all that was seen. What could not be read is empty, and noted in the survey.
type Facts struct {
	inventory.Cluster
	Now   time.Time
	Scope Scope

	members  inventory.Members
	qdevice  inventory.QDevice
	ha       inventory.HAStatus
	ceph     cephStatus
	schedule backups.Schedule
	history  tasks.History
	backups  tasks.Backups
	duties   []duty
	// These tell a part that has nothing to show from one that could not be read.
	haSeen, cephAbsent, seesAllGuests bool
	// hosts and details run parallel to Nodes and, in a deep check, to Guests.
	hosts   []host
	details []guestDetail
	// interiors is by VM, in a deep check.
	interiors map[int]interior
}

type cephStatus struct {
	Health struct {
		Status client.Text `json:"status"`
		Checks map[string]struct {
			Severity client.Text `json:"severity"`
			Muted    client.Bool `json:"muted"`
			Summary  struct {
				Message client.Text `json:"message"`
			} `json:"summary"`
		} `json:"checks"`
	} `json:"health"`
	OSDs struct {
		All *client.Int `json:"num_osds"`
		Up  *client.Int `json:"num_up_osds"`
	} `json:"osdmap"`
}

type host struct {
	silent       bool
	services     []service
	certificates []certificate
	replications []replication
	pools        []zfsPool
	thinPools    []thin.Pool
	disks        []disk
	// spareCache is read only where memory looks short.
	spareCache int64
	cacheKnown bool
}

type service struct {
	Name      client.Text `json:"name"`
	State     client.Text `json:"state"`
	UnitState client.Text `json:"unit-state"`
}

type certificate struct {
	File     client.Text `json:"filename"`
	NotAfter client.Int  `json:"notafter"`
}

type replication struct {
	ID        client.Text `json:"id"`
	Target    client.Text `json:"target"`
	Disabled  client.Bool `json:"disable"`
	FailCount client.Int  `json:"fail_count"`
	Error     client.Text `json:"error"`
	LastSync  client.Int  `json:"last_sync"`
	NextSync  client.Int  `json:"next_sync"`
	PID       client.Int  `json:"pid"`
}

type disk struct {
	Path   client.Text `json:"devpath"`
	Serial client.Text `json:"serial"`
	Health client.Text `json:"health"`
	// Wearout is the percentage of life that is left, or N/A.
	Wearout client.Text `json:"wearout"`
}

type guestDetail struct {
	snapshots []pve.Snapshot
	OnBoot    client.Bool `json:"onboot"`
}

// Gather reads the facts, with a number of requests that grows with the nodes; if deep, with the guests too.
func Gather(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, scope Scope) Facts {
	facts := Facts{Cluster: cluster, Now: time.Now(), Scope: scope, hosts: make([]host, len(cluster.Nodes))}
	survey.MissFigures(cluster)
	survey.Together("the cluster",
		func() { facts.readQuorum(ctx, survey) },
		func() { facts.ceph, facts.cephAbsent = readCeph(ctx, survey, cluster) },
		func() { facts.seesAllGuests = survey.SeesAllGuests(ctx); survey.SeesAllStorages(ctx) },
		func() { facts.readHA(ctx, survey) },
		func() { facts.schedule = backups.ReadSchedule(ctx, survey) },
	)
	facts.history = tasks.Read(ctx, survey, cluster.Nodes)
	facts.history.MissBefore(survey, facts.Now.Add(-taskWindow))
	facts.readBackups(ctx, survey)
	facts.readHosts(ctx, survey)
	if scope.Deep {
		facts.details = make([]guestDetail, len(cluster.Guests))
		survey.EachGuest("snapshots and settings", cluster.Guests, func(i int) (err error) {
			facts.details[i], err = readGuestDetail(ctx, survey, cluster.Guests[i])
			return err
		})
		facts.readInteriors(ctx, survey)
	}
	return facts
}

func (f *Facts) readQuorum(ctx context.Context, survey *inventory.Survey) {
	var answered bool
	f.members, answered = inventory.Ask[inventory.Members](ctx, survey, "quorum", "", ops.GetClusterStatus{})
	if _, clustered := f.members.Cluster(); clustered {
		f.qdevice, _ = survey.ReadQDevice(ctx)
	} else if answered && len(f.Nodes) > 1 {
		survey.Miss("quorum", "", reasonNotInReply)
	}
}

// readHA expects a row even where HA is not used, since Proxmox always gives that of the quorum.
func (f *Facts) readHA(ctx context.Context, survey *inventory.Survey) {
	var answered bool
	f.ha, answered = inventory.Ask[inventory.HAStatus](ctx, survey, "HA", "", ops.GetClusterHAStatusCurrent{})
	f.haSeen = slices.ContainsFunc(f.ha, func(row inventory.HARow) bool { return row.Type != "" })
	if answered && !f.haSeen {
		survey.Miss("HA", "", reasonNotInReply)
	}
}

// readCeph goes on to the other nodes where a storage uses Ceph, since the one that answers need not have it installed.
// It is absent only if all that were asked say so.
func readCeph(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster) (status cephStatus, absent bool) {
	ask := func(node string, op gate.Operation) (installed bool) {
		var err error
		if status, err = inventory.Try[cephStatus](ctx, survey, node, op); err == nil && status.Health.Status == "" {
			survey.Miss("Ceph", node, reasonNotInReply)
		}
		return isInstalled(survey, "Ceph", node, err)
	}
	absent = !ask("", ops.GetClusterCephStatus{})
	if !absent || !slices.ContainsFunc(cluster.Storages, func(s inventory.Storage) bool { return s.Type == "rbd" || s.Type == "cephfs" }) {
		return status, absent
	}
	for _, node := range cluster.Nodes {
		if ask(node.Name, ops.GetNodeCephStatus{Node: node.Name}) {
			absent = false
		}
		if status.Health.Status != "" {
			break
		}
	}
	return status, absent
}

// readHosts makes each read on every node before the next, so that the requests under way are spread over the nodes.
func (f *Facts) readHosts(ctx context.Context, survey *inventory.Survey) {
	reads := f.hostReads(ctx, survey)
	nodeOf := func(i int) int { return i % len(f.Nodes) }
	survey.Each("hardware", len(reads)*len(f.Nodes), func(i int) string { return f.Nodes[nodeOf(i)].Name }, func(i int) error {
		reads[i/len(f.Nodes)](&f.hosts[nodeOf(i)], f.Nodes[nodeOf(i)])
		return nil
	})
	for i, node := range f.Nodes {
		f.hosts[i].silent = survey.Silent(node.Name)
	}
}

// hostReads each fill fields of their own. The disks come last, since reading SMART is the slowest.
func (f *Facts) hostReads(ctx context.Context, survey *inventory.Survey) []func(*host, pve.Node) {
	return []func(*host, pve.Node){
		func(h *host, node pve.Node) {
			h.services, _ = inventory.Ask[[]service](ctx, survey, "services", node.Name, ops.GetNodeServices{Node: node.Name})
		},
		func(h *host, node pve.Node) {
			h.certificates, _ = inventory.Ask[[]certificate](ctx, survey, "certificates", node.Name, ops.GetNodeCertificatesInfo{Node: node.Name})
		},
		func(h *host, node pve.Node) {
			h.replications, _ = inventory.Ask[[]replication](ctx, survey, "replication", node.Name, ops.GetNodeReplication{Node: node.Name})
		},
		func(h *host, node pve.Node) { h.pools = readZFSPools(ctx, survey, node.Name) },
		func(h *host, node pve.Node) { h.thinPools = thin.Read(ctx, survey, f.Cluster, node.Name) },
		func(h *host, node pve.Node) {
			if node.Measured() && inventory.Percent(node.Mem, node.MaxMem) >= memoryWarning {
				h.spareCache, h.cacheKnown = survey.ReadSpareCache(ctx, node)
			}
		},
		func(h *host, node pve.Node) {
			if f.Scope.SkipSMART {
				return
			}
			var err error
			if h.disks, err = inventory.TrySlow[[]disk](ctx, survey, node.Name, ops.GetNodeDisksList{Node: node.Name}); err != nil {
				survey.Miss("disks", node.Name, err.Error())
			}
		},
	}
}

// askIfInstalled takes the absence of an optional part for an empty answer, not for a gap.
func askIfInstalled[T any](ctx context.Context, survey *inventory.Survey, topic, node string, op gate.Operation) T {
	value, err := inventory.Try[T](ctx, survey, node, op)
	isInstalled(survey, topic, node, err)
	return value
}

// isInstalled is false only for an error that says so, and notes any other as a gap.
func isInstalled(survey *inventory.Survey, topic, node string, err error) bool {
	if err == nil {
		return true
	}
	if tasklog.Says(err.Error(), "not installed", "not initialized", "configuration not enabled") {
		return false
	}
	survey.Miss(topic, node, err.Error())
	return true
}

func readGuestDetail(ctx context.Context, survey *inventory.Survey, guest inventory.Guest) (detail guestDetail, err error) {
	var settingsErr error
	switch guest.Status {
	case inventory.Template:
		return detail, nil
	case inventory.Stopped:
		detail, settingsErr = inventory.Try[guestDetail](ctx, survey, guest.Node, ops.GetGuestConfig{Type: guest.Type, Node: guest.Node, VMID: guest.ID})
	}
	detail.snapshots, err = inventory.Try[[]pve.Snapshot](ctx, survey, guest.Node, ops.GetGuestSnapshot{Type: guest.Type, Node: guest.Node, VMID: guest.ID})
	return detail, cmp.Or(err, settingsErr)
}
