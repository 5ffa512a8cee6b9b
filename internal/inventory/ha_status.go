package inventory

import "github.com/proxmox-mcp/proxmox-mcp/internal/pve"

// HARow is a row of /cluster/ha/status/current: a resource, the manager, a node's agent, or the state of fencing.
type HARow struct {
	Type      pve.Text `json:"type"`
	Node      pve.Text `json:"node"`
	Status    pve.Text `json:"status"`
	SID       pve.Text `json:"sid"`
	State     pve.Text `json:"state"`
	Requested pve.Text `json:"request_state"`
	Group     pve.Text `json:"group"`
	Armed     pve.Text `json:"armed-state"`
}
