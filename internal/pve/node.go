package pve

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Node is a host.
type Node struct {
	Name string
	// Status is online, offline, or unknown for a member that sends no statistics.
	Status                     string
	CPU, CPUs                  float64
	Mem, MaxMem, Disk, MaxDisk int64
}

// Offline says that the cluster has lost the node, so that asking it is of no use.
func (n Node) Offline() bool { return n.Status == "offline" }

// Online says that the node is a member, and sends statistics.
func (n Node) Online() bool { return n.Status == "online" }

// Measured says that the figures are there and current. They are hidden without Sys.Audit.
func (n Node) Measured() bool { return n.Online() && n.MaxMem > 0 }

// SameNode matches a caller's name for a node, in any case and with any domain.
func SameNode(given, real string) bool {
	host, _, _ := strings.Cut(given, ".")
	return strings.EqualFold(host, real)
}

// Nodes are a cluster's, offline ones too, in the order of their names.
type Nodes []Node

// Nodes lists the cluster's nodes.
func (r Reader) Nodes(ctx context.Context) (Nodes, error) {
	reply, err := r.session.Lookup(ctx, gate.Request{Operation: "GET /nodes"})
	return NodesIn(reply.Data), err
}

// NodesIn reads the reply of GET /nodes. A row that names no node is left out.
func NodesIn(list jsontext.Value) (nodes Nodes) {
	for _, text := range shape.InPlace(list).Array() {
		if row, _ := ResourceIn(text.Raw); row.Node != "" {
			nodes = append(nodes, row.AsNode())
		}
	}
	slices.SortFunc(nodes, func(a, b Node) int { return shape.CompareNames(a.Name, b.Name) })
	return nodes
}

// Names lists the nodes by name.
func (n Nodes) Names() []string {
	names := make([]string, len(n))
	for i, node := range n {
		names[i] = node.Name
	}
	return names
}

// Find returns the node that a caller means, or else the zero Node and a refusal.
func (n Nodes) Find(given string) (Node, error) {
	if at := slices.IndexFunc(n, func(node Node) bool { return SameNode(given, node.Name) }); at >= 0 {
		return n[at], nil
	}
	return Node{}, n.lack(given)
}

func (n Nodes) lack(given string) error {
	return gate.Refusef("the cluster has no node %s; use one of %s", given, strings.Join(n.Names(), ", "))
}

// Offline tells by name whether the cluster has lost a node.
func (n Nodes) Offline() map[string]bool {
	offline := map[string]bool{}
	for _, node := range n {
		offline[node.Name] = node.Offline()
	}
	return offline
}
