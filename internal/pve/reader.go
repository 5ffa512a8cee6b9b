package pve

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// Reader makes the look-ups that tools, preflights and diagnoses share. They need no declaration, and change nothing.
type Reader struct{ session gate.Reader }

// NewReader reads through a session.
func NewReader(session gate.Reader) Reader { return Reader{session} }

// IsInventory recognises the request for the list of all guests.
func IsInventory(request gate.Request) bool {
	kind := request.Params.Get("type")
	return request.Operation == "GET /cluster/resources" && (kind == "" || kind == "vm")
}

// Guests lists every guest that the credentials can see. Ids, types and nodes are current;
// names come from statistics, which lag.
func (r Reader) Guests(ctx context.Context) ([]Guest, error) {
	reply, err := r.session.Lookup(ctx, gate.Request{Operation: "GET /cluster/resources"})
	if err != nil {
		return nil, err
	}
	rows, err := client.Decode[[]struct {
		VMID   client.Int  `json:"vmid"`
		Type   client.Text `json:"type"`
		Node   client.Text `json:"node"`
		Name   client.Text `json:"name"`
		Status client.Text `json:"status"`
	}](reply.Data)
	if err != nil {
		return nil, err
	}
	offline := map[client.Text]bool{}
	for _, row := range rows {
		if row.Type == "node" {
			offline[row.Node] = row.Status == "offline"
		}
	}
	guests := make([]Guest, 0, len(rows))
	for _, row := range rows {
		guest := Guest{ID: int(row.VMID), Type: GuestType(row.Type), Node: string(row.Node), Name: string(row.Name), NodeOffline: offline[row.Node]}
		if guest.ID != 0 && guest.Node != "" && (guest.Type == VM || guest.Type == Container) {
			guests = append(guests, guest)
		}
	}
	slices.SortFunc(guests, func(a, b Guest) int { return a.ID - b.ID })
	return guests, nil
}

// Node is a member of the cluster.
type Node struct {
	Name   string
	Online bool
}

// Nodes lists the cluster's nodes by name.
func (r Reader) Nodes(ctx context.Context) ([]Node, error) {
	return nodesIn(r.session.Lookup(ctx, gate.Request{Operation: "GET /nodes"}))
}

func nodesIn(reply client.Reply, err error) ([]Node, error) {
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
