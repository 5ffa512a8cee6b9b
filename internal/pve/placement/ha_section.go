package placement

import (
	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// HASection is a resource, a group or a rule of HA.
type HASection struct {
	Type       client.Text  `json:"type"`
	SID        client.Text  `json:"sid"`
	State      client.Text  `json:"state"`
	Failback   *client.Bool `json:"failback"`
	Group      client.Text  `json:"group"`
	Restricted client.Bool  `json:"restricted"`
	NoFailback client.Bool  `json:"nofailback"`
	Rule       client.Text  `json:"rule"`
	Resources  client.Text  `json:"resources"`
	Nodes      client.Text  `json:"nodes"`
	Affinity   client.Text  `json:"affinity"`
	Strict     client.Bool  `json:"strict"`
	Disabled   client.Bool  `json:"disable"`
}

// Guests reads the ids of a resource, or of a rule's list such as vm:100,ct:200.
func (s HASection) Guests() []int {
	var ids []int
	for _, sid := range apispec.SplitList(string(s.SID + s.Resources)) {
		if id := guestconf.HAGuest(sid); id != 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

// NodeRule reads a group or a node affinity rule. failback says whether the guest itself would fail back.
func (s HASection) NodeRule(failback bool) NodeRule {
	name := "HA group " + s.Group
	if s.Rule != "" {
		name = "HA rule " + s.Rule
	}
	return NodeRule{
		Name: string(name), Nodes: apispec.SplitList(string(s.Nodes)), Avoid: s.Affinity == "negative",
		Strict: bool(s.Strict || s.Restricted), Failback: failback && !bool(s.NoFailback),
	}
}
