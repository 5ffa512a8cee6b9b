package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Node is a member of the cluster.
type Node struct {
	Name   string
	Online bool
}

// Nodes lists the cluster's nodes by name.
func (s *Session) Nodes(ctx context.Context) ([]Node, error) {
	reply, err := s.Lookup(ctx, Request{Operation: "GET /nodes"})
	if err != nil {
		return nil, err
	}
	var nodes []Node
	for _, row := range gjson.ParseBytes(reply.Data).Array() {
		if name := row.Get("node").String(); name != "" {
			nodes = append(nodes, Node{Name: name, Online: row.Get("status").Str == "online"})
		}
	}
	slices.SortFunc(nodes, func(a, b Node) int { return strings.Compare(a.Name, b.Name) })
	return nodes, nil
}

// knownNodes is Nodes, asked once in a call: a workflow may meet the same dead node many times.
func (s *Session) knownNodes(ctx context.Context) ([]Node, error) {
	return s.nodes.Get("", func() ([]Node, error) { return s.Nodes(ctx) })
}
