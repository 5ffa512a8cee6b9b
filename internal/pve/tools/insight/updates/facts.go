// Package updates judges how current the nodes' software is, and whether they are fit for the upgrade from Proxmox VE 8 to 9.
// Gather reads the facts, and Judge is a pure function of them.
package updates

import (
	"context"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// Scope says what a check is about.
type Scope struct {
	Nodes  pve.Nodes
	Guests []inventory.Guest
	// Upgrade adds what matters to a major upgrade.
	Upgrade bool
}

// Facts are all that was seen. What could not be read is empty, and noted in the survey.
type Facts struct {
	now     time.Time
	cluster inventory.Cluster
	scope   Scope
	// hosts runs parallel to the nodes of the scope.
	hosts []host
	// shared and guests are read only for an upgrade.
	shared shared
	guests guestFacts
}

type host struct {
	name   string
	status inventory.NodeStatus
	// core is the main packages, of which even an auditor is told the installed and the newest version.
	core packages
	// pending is every update, and counts only if pendingKnown.
	pending      packages
	pendingKnown bool
	sources      sources
	// subscription is its status, and is read only where a repository asks for one.
	subscription string
	refreshes    refreshes

	// These are read only for an upgrade.
	services     []service
	certificates []certificate
	bridges      inventory.Bridges
}

// release and kernel are empty where the status was not read.
func (h host) release() string { return h.status.Version() }
func (h host) kernel() string  { return h.status.Kernel() }

// major is zero where the release is not known.
func (h host) major() int { return leadingNumber(h.release()) }

// Gather reads the facts, with a number of requests that grows with the nodes; for an upgrade, with the guests too.
func Gather(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, scope Scope) Facts {
	f := Facts{now: time.Now(), cluster: cluster, scope: scope, hosts: make([]host, len(scope.Nodes))}
	for i, node := range scope.Nodes {
		f.hosts[i].name = node.Name
	}
	reads := []hostRead{readStatus, readCore, readPending, readSources, readRefreshes}
	if scope.Upgrade {
		reads = append(reads, readServices, readCertificates, readBridges)
	}
	// Each read is made on every node before the next, so that the requests under way are spread over the nodes.
	hostOf := func(i int) *host { return &f.hosts[i%len(f.hosts)] }
	survey.Each("packages", len(reads)*len(f.hosts), func(i int) string { return hostOf(i).name }, func(i int) error {
		reads[i/len(f.hosts)](ctx, survey, hostOf(i))
		return nil
	})
	for _, h := range f.hosts {
		f.missDoubts(survey, h)
	}
	if scope.Upgrade {
		f.shared = readShared(ctx, survey, cluster)
		f.guests = readGuests(ctx, survey, scope.Guests)
	}
	return f
}

// missDoubts notes what the replies of a node leave open.
func (f Facts) missDoubts(survey *inventory.Survey, h host) {
	if _, known := h.newerKernel(); !known && h.kernel() != "" && h.core != nil {
		survey.Miss("the need for a reboot", h.name, "it runs a kernel that is not Proxmox's, or has none of those installed")
	}
	if h.refreshes.known && !h.refreshes.fresh(f.now) {
		survey.Miss("newer updates", h.name, "no recent refresh of the package list is known to have worked")
	}
}

// A hostRead fills fields of its own.
type hostRead func(context.Context, *inventory.Survey, *host)

func readStatus(ctx context.Context, survey *inventory.Survey, h *host) {
	h.status = survey.ReadNodeStatus(ctx, h.name)
}

func readCore(ctx context.Context, survey *inventory.Survey, h *host) {
	h.core, _ = inventory.AskChecked(ctx, survey, "packages", h.name, ops.GetNodeAptVersions{Node: h.name}, func(all packages) bool {
		return slices.ContainsFunc(all, func(p debianPackage) bool {
			return p.Name == "pve-manager" && p.Installed != "" && p.Newest != "" && p.State != ""
		})
	})
}

func readPending(ctx context.Context, survey *inventory.Survey, h *host) {
	pending, err := inventory.TryChecked(ctx, survey, h.name, ops.GetNodeAptUpdate{Node: h.name},
		inventory.EveryRow(func(p debianPackage) bool { return p.Name != "" && p.Newest != "" && p.Origin != "" }))
	switch h.pending, h.pendingKnown = pending, err == nil; {
	case client.IsKind(err, client.KindForbidden):
		survey.Miss("updates beyond the core packages", h.name, "403, needs Sys.Modify, which allows changes too")
	case err != nil:
		survey.Miss("updates", h.name, err.Error())
	}
}
