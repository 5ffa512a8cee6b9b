package inventory

import "github.com/proxmox-mcp/proxmox-mcp/internal/core/client"

// HARow is a row of /cluster/ha/status/current: a resource, the manager, a node's agent, or the state of fencing.
type HARow struct {
	Type      client.Text `json:"type"`
	Node      client.Text `json:"node"`
	Status    client.Text `json:"status"`
	SID       client.Text `json:"sid"`
	State     client.Text `json:"state"`
	Requested client.Text `json:"request_state"`
	Group     client.Text `json:"group"`
	Armed     client.Text `json:"armed-state"`
}
