package doctor

import (
	"context"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/fence"
)

// checkFences only warns of an entry that matches nothing: it may be meant for guests that are yet to be made.
func (r *report) checkFences(ctx context.Context, session gate.Reader, cluster config.Cluster) {
	fences, _ := fence.Parse(cluster.WriteScope, cluster.Protect) // The server was built from the same entries.
	if fences == nil {
		return
	}
	census, err := takeCensus(ctx, session)
	if err != nil {
		r.warn("the fences were not checked against the cluster: %v", err)
		return
	}
	unmatched := fences.Unmatched(census)
	if len(unmatched) == 0 {
		r.ok("each entry of the fences matches something")
	}
	for _, entry := range unmatched {
		advice := "check its spelling, unless it is meant for later"
		if entry.Node {
			advice = "the nodes are " + strings.Join(census.Nodes, ", ")
		}
		r.warn("%s in %s matches nothing that these credentials can see: %s", entry.Entry, entry.Setting, advice)
	}
}

func takeCensus(ctx context.Context, session gate.Reader) (census fence.Census, err error) {
	reply, err := session.Lookup(ctx, gate.Request{Operation: "GET /cluster/resources"})
	if err != nil {
		return census, err
	}
	err = pve.EachResource(reply.Data, nil, func(row pve.Resource) {
		census.Pools = append(census.Pools, string(row.Pool))
		switch {
		case row.Type == "node":
			census.Nodes = append(census.Nodes, string(row.Node))
		case row.VMID != 0:
			census.IDs, census.Names = append(census.IDs, int(row.VMID)), append(census.Names, string(row.Name))
			census.Tags = append(census.Tags, apispec.SplitList(string(row.Tags))...)
		}
	})
	slices.SortFunc(census.Nodes, shape.CompareNames)
	return census, err
}
