// Package settings judges how a cluster is set up: what works today and will hurt later.
// Gather reads the facts, and Judge is a pure function of them.
package settings

import (
	"context"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/mobility"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/thin"
)

const reasonNotInReply = "cannot use the reply: it does not say"

// Scope says what is judged. The other nodes are read too, to compare with.
type Scope struct {
	Guests []inventory.Guest
	Nodes  pve.Nodes
	// EveryAgent goes on asking agents, however many are silent.
	EveryAgent bool
}

func (s Scope) has(node string) bool {
	return slices.ContainsFunc(s.Nodes, func(own pve.Node) bool { return own.Name == node })
}

// Facts are all that was seen. What could not be read is empty, and noted in the survey.
type Facts struct {
	inventory.Cluster
	scope Scope

	// guests are those of the scope whose settings were read.
	guests []guest
	// hosts has an entry for each node.
	hosts        map[string]*host
	schedule     backups.Schedule
	runs         []run
	thinStorages map[string]thinStorage
	ha           mobility.HA
	// replicasKnown says that the guests' needs allow for their replicas.
	replicasKnown bool
	mappings      mobility.Mappings
	silentAgents  map[int]bool
}

type guest struct {
	inventory.Guest
	guestconf.Pending
	// needs follow from the settings of its next start.
	needs mobility.Needs
}

// isTemplate asks the settings, since the status is unknown on a node that sends no statistics.
func (g guest) isTemplate() bool { return guestconf.IsOn(g.Current["template"]) }

type host struct {
	bridges   inventory.Bridges
	thinPools []thin.Pool
	// build and clock are read only in a cluster.
	build inventory.NodeStatus
	clock clock
}

// Gather reads the facts, with one request for each guest, another for each running VM that has an agent, and a few for each node.
func Gather(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, scope Scope) Facts {
	f := Facts{Cluster: cluster, scope: scope}
	var replicas map[int][]string
	survey.Together("the cluster",
		func() { survey.SeesAllGuests(ctx); survey.SeesAllStorages(ctx) },
		func() { f.readHosts(ctx, survey) },
		func() { f.schedule = backups.ReadSchedule(ctx, survey); f.readRuns(ctx, survey) },
		func() { f.readThinStorages(ctx, survey) },
		func() {
			if len(f.Nodes) > 1 {
				replicas, f.replicasKnown = survey.ReadReplicas(ctx, false)
				f.ha = mobility.ReadHA(ctx, survey, scope.Guests)
			}
		},
	)
	f.readGuests(ctx, survey, replicas)
	f.readMappings(ctx, survey)
	f.readAgents(ctx, survey)
	return f
}

func (f *Facts) readHosts(ctx context.Context, survey *inventory.Survey) {
	reads := []func(h *host, node string){
		func(h *host, node string) { h.bridges = survey.ReadBridges(ctx, node) },
		func(h *host, node string) {
			if f.scope.has(node) {
				h.thinPools = thin.Read(ctx, survey, f.Cluster, node)
			}
		},
	}
	if len(f.Nodes) > 1 {
		reads = append(reads,
			func(h *host, node string) { h.build = survey.ReadNodeStatus(ctx, node) },
			func(h *host, node string) { h.clock = readClock(ctx, survey, node) },
		)
	}
	f.hosts = map[string]*host{}
	for _, node := range f.Nodes {
		f.hosts[node.Name] = &host{}
	}
	nodeOf := func(i int) string { return f.Nodes[i%len(f.Nodes)].Name }
	survey.Each("nodes", len(reads)*len(f.Nodes), nodeOf, func(i int) error {
		reads[i/len(f.Nodes)](f.hosts[nodeOf(i)], nodeOf(i))
		return nil
	})
}

// hostOf also serves a node that the inventory lacks, of which nothing is known.
func (f Facts) hostOf(node string) host {
	if h := f.hosts[node]; h != nil {
		return *h
	}
	return host{}
}

func (f *Facts) readGuests(ctx context.Context, survey *inventory.Survey, replicas map[int][]string) {
	read, shared := survey.ReadPending(ctx, f.scope.Guests), mobility.SharingOf(f.Cluster)
	for _, listed := range f.scope.Guests {
		if pending, known := read[listed.ID]; known {
			f.guests = append(f.guests, guest{listed, pending, mobility.NeedsOf(listed.Type, pending.Next, shared, replicas[listed.ID])})
		}
	}
}

// Details say how far the check went.
type Details struct {
	// Guests counts those whose settings were read.
	Guests  int    `json:"guests_read"`
	Skipped string `json:"skipped,omitempty"`
}

// Details sums the facts up.
func (f Facts) Details() Details {
	details := Details{Guests: len(f.guests)}
	if len(f.scope.Guests) < len(f.Guests) {
		details.Skipped = "the guests of other nodes, which may use the same MAC, address or shared storage"
	}
	return details
}
