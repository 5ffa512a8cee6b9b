package placement

import (
	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// HASection is a resource, a group or a rule of HA.
type HASection struct {
	Type       pve.Text  `json:"type"`
	SID        pve.Text  `json:"sid"`
	State      pve.Text  `json:"state"`
	Failback   *pve.Bool `json:"failback"`
	Group      pve.Text  `json:"group"`
	Restricted pve.Bool  `json:"restricted"`
	NoFailback pve.Bool  `json:"nofailback"`
	Rule       pve.Text  `json:"rule"`
	Resources  pve.Text  `json:"resources"`
	Nodes      pve.Text  `json:"nodes"`
	Affinity   pve.Text  `json:"affinity"`
	Strict     pve.Bool  `json:"strict"`
	Disabled   pve.Bool  `json:"disable"`
}

// Guests reads the ids of a resource, or of a rule's list such as vm:100,ct:200.
func (s HASection) Guests() []int {
	var ids []int
	for _, sid := range apispec.SplitList(string(s.SID + s.Resources)) {
		if id := pve.HAGuest(sid); id != 0 {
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
