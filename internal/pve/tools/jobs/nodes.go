package jobs

import (
	"cmp"
	"context"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/preflight"
)

// onlineNode returns the cluster's name for a node that a caller means, unless that is offline.
func onlineNode(cluster inventory.Cluster, given string) (string, error) {
	node, err := cluster.Nodes.Find(given)
	if node.Offline() {
		return "", gate.Refusef("node %s is offline, so nothing can move to or from it; bring it back, or choose another", node.Name)
	}
	return node.Name, err
}

// placementNodes describes the nodes that are not offline.
func placementNodes(cluster inventory.Cluster) []placement.Node {
	var nodes []placement.Node
	for _, node := range cluster.Nodes {
		if node.Offline() {
			continue
		}
		host := placement.Node{Name: node.Name, CPUs: int(node.CPUs), Memory: node.MaxMem, Used: node.Mem, Room: map[string]int64{}}
		for _, guest := range cluster.Guests {
			if guest.Node == node.Name && guest.Status != inventory.Template {
				if host.Configured += guest.MaxMem; guest.Active() {
					host.Committed += guest.MaxMem
				}
			}
		}
		for _, storage := range cluster.Storages {
			if storage.Node == node.Name && storage.Available {
				host.Room[storage.ID] = max(storage.Total-storage.Used, 0)
			}
		}
		nodes = append(nodes, host)
	}
	return nodes
}

const bridgesUnread = "the bridges cannot be read"

// lacksBridge says why a node is no place for a guest whose bridges another node has.
func lacksBridge(ctx context.Context, call *pve.Call, config guestconf.Config, other, node string) (whyNot string) {
	switch bridge, err := preflight.MissingBridge(ctx, call, config.Bridges(), other, node); {
	case bridge != "":
		return "it lacks the bridge " + bridge
	case err != nil && !client.Declined(err):
		return bridgesUnread + ": " + tool.Reason(err)
	}
	return ""
}

// placeGuest chooses the wanted node, or without a wish the best, and returns the request that makes a guest there.
// Where no node will do, it gives the first refusal of a request, or else the reasons.
func placeGuest(ctx context.Context, call *pve.Call, cluster inventory.Cluster, wanted string, need placement.Need,
	request func(node string) (_ gate.Operation, whyNot string),
) (op gate.Operation, whyNot string, refusal error) {
	nodes := placementNodes(cluster)
	if wanted != "" {
		name, err := onlineNode(cluster, wanted)
		if err != nil {
			return nil, "", err
		}
		nodes = slices.DeleteFunc(nodes, func(node placement.Node) bool { return node.Name != name })
	}
	node, whyNot := placement.Choose(nodes, need, func(node string) (whyNot string) {
		if op, whyNot = request(node); whyNot != "" {
			return whyNot
		}
		if err := call.Check(ctx, op); err != nil {
			refusal = cmp.Or(refusal, err)
			return "refused"
		}
		return ""
	})
	if node == "" {
		return nil, whyNot, refusal
	}
	return op, "", nil
}

// nodesOf lists, each once, the nodes of the guests that matter.
func nodesOf(guests []inventory.Guest, matters func(inventory.Guest) bool) (nodes []string) {
	for _, guest := range guests {
		if !slices.Contains(nodes, guest.Node) && matters(guest) {
			nodes = append(nodes, guest.Node)
		}
	}
	return nodes
}
