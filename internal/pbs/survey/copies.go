package survey

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
)

// Copies is what the sync jobs have made of one namespace.
type Copies struct {
	routes []Route
	// held has the groups at the end of each route.
	held [][]Group
	// whole says that every job, and every namespace that one leads to on a server of the settings, was seen.
	whole bool
}

// ReadCopies looks where the jobs lead. A job says only what is meant to be copied, so a copy counts once it is seen.
func ReadCopies(ctx context.Context, servers []*Server, source *Server, place Place, only GroupID) (c Copies) {
	c.routes, c.whole = routes(ctx, servers, source, place)
	c.held = make([][]Group, len(c.routes))
	c.whole = abreast.Try(len(c.routes), func(i int) (err error) {
		if route := c.routes[i]; route.Server != nil {
			c.held[i], err = route.Server.groupsIfAny(ctx, route.Place, only)
		}
		return err
	}) == nil && c.whole
	return c
}

// Of says where a snapshot has a copy, or else the newest one before it and not before since. It is "none" where there is neither,
// and empty where that is not known. A copy that has failed its verification is none.
func (c Copies) Of(group Group, taken, since time.Time) string {
	var newest time.Time
	var where, unseen string
	for i, route := range c.routes {
		unseen = cmp.Or(unseen, route.Unseen)
		at := slices.IndexFunc(c.held[i], func(held Group) bool { return held.GroupID == group.GroupID })
		if at < 0 {
			continue
		}
		for _, snapshot := range c.held[i][at].Recent {
			switch there := route.Server.Name() + ":" + route.Place.String(); {
			case snapshot.Verified == Corrupt, snapshot.Taken.After(taken), snapshot.Taken.Before(since):
			case !group.mayHaveHad(snapshot.Taken):
				unseen = "in doubt: " + there + " has other snapshots under this id"
			case snapshot.Taken.After(newest):
				newest, where = snapshot.Taken, there
			}
		}
	}
	switch {
	case newest.Equal(taken):
		return where
	case where != "":
		return finding.Span(taken.Sub(newest)) + " behind, in " + where
	case unseen == "" && c.whole:
		return "none"
	}
	return unseen
}

// mayHaveHad is false for a time among the group's recent snapshots at which it has none. A snapshot of that time elsewhere
// is another guest's, or one that has been pruned here.
func (g Group) mayHaveHad(taken time.Time) bool {
	return taken.Before(g.Recent[len(g.Recent)-1].Taken) || slices.ContainsFunc(g.Recent, func(own Snapshot) bool { return own.Taken.Equal(taken) })
}
