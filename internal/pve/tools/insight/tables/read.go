package tables

import (
	"context"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// Row is a node, a guest, or a part of a guest together with it.
type Row struct {
	node     *node
	guest    *guest
	disk     guestconf.Volume
	nic      nic
	snapshot pve.Snapshot
}

// guest holds what has been read of one. config is nil where that was not.
type guest struct {
	inventory.Guest
	now            time.Time
	config         guestconf.Config
	snapshots      []pve.Snapshot
	snapshotsKnown bool
	network        inventory.Network
	backup         backups.Standing
}

type node struct {
	pve.Node
	status          inventory.NodeStatus
	guests, running int
}

// Rows reads what the query takes, and gives the rows that meet its conditions, in the order of ids.
// One of which that cannot be told is left out, and the survey learns why.
func (q Query) Rows(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster) []Row {
	var rows []Row
	if q.table.parts == nil {
		rows = q.readNodes(ctx, survey, cluster)
	} else {
		for _, g := range q.readGuests(ctx, survey, cluster) {
			rows = append(rows, q.table.parts(g)...)
		}
	}
	return slices.DeleteFunc(rows, func(row Row) bool {
		return slices.ContainsFunc(q.conditions, func(c condition) bool { return !c.holds(c.Cell(row)) })
	})
}

// readGuests asks only those guests that the inventory alone does not rule out.
func (q Query) readGuests(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster) (guests []*guest) {
	var asked []inventory.Guest
	now := time.Now()
	for _, listed := range cluster.Guests {
		g := &guest{Guest: listed, now: now}
		if !slices.ContainsFunc(q.conditions, func(c condition) bool { return c.rulesOut(g) }) {
			guests, asked = append(guests, g), append(asked, listed)
		}
	}
	survey.MissOffline(asked)
	survey.MissGuests("state", slices.DeleteFunc(slices.Clone(asked), func(g inventory.Guest) bool { return g.Status != inventory.Unknown || g.NodeOffline }), "no statistics")
	var configs map[int]guestconf.Config
	var snapshots map[int][]pve.Snapshot
	var networks map[int]inventory.Network
	standings := map[int]backups.Standing{}
	when := func(needed source, read func()) func() {
		return func() {
			if q.needs&needed != 0 && len(asked) > 0 {
				read()
			}
		}
	}
	survey.Together("guests",
		func() { survey.SeesAllGuests(ctx) },
		func() {
			if q.needs&fromPools != 0 {
				survey.Sees(ctx, "pool membership", "/pool/*", "Pool.Audit")
			}
		},
		when(fromSettings, func() { configs = survey.ReadSettings(ctx, asked) }),
		when(fromSnapshots, func() { snapshots = survey.ReadSnapshots(ctx, asked) }),
		when(fromAddresses, func() { networks = survey.ReadNetworks(ctx, asked, true, false) }),
		when(fromBackups, func() {
			for _, standing := range backups.Judge(backups.Gather(ctx, survey, cluster, asked, nil), 0) {
				standings[standing.Guest.ID] = standing
			}
		}),
	)
	for _, g := range guests {
		g.config, g.network, g.backup = configs[g.ID], networks[g.ID], standings[g.ID]
		g.snapshots, g.snapshotsKnown = snapshots[g.ID]
	}
	return guests
}

// rulesOut keeps a guest of which the inventory does not tell, so that it is named as unchecked.
func (c condition) rulesOut(g *guest) bool {
	if c.ofPart || c.needs&^fromPools != 0 || c.Name == "status" && g.Status == inventory.Unknown {
		return false
	}
	cell := c.Cell(Row{guest: g})
	return cell != nil && !c.holds(cell)
}

func (q Query) readNodes(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster) []Row {
	survey.MissFigures(inventory.Cluster{Nodes: cluster.Nodes})
	rows, byName := make([]Row, len(cluster.Nodes)), map[string]*node{}
	for i, listed := range cluster.Nodes {
		rows[i].node = &node{Node: listed}
		byName[listed.Name] = rows[i].node
	}
	for _, g := range cluster.Guests {
		if own := byName[g.Node]; own != nil {
			if own.guests++; g.Active() {
				own.running++
			}
		}
	}
	if q.needs&fromAllGuests != 0 {
		survey.SeesAllGuests(ctx)
	}
	if q.needs&fromNodeStatus != 0 {
		survey.EachNode("release and hardware", cluster.Nodes, func(i int) error {
			rows[i].node.status = survey.ReadNodeStatus(ctx, rows[i].node.Name)
			return nil
		})
	}
	return rows
}
