package inventory

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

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

// DaemonState cuts a manager's or an agent's state out of its status, which reads "node (state, more)".
func (row HARow) DaemonState() string {
	_, state, _ := strings.Cut(string(row.Status), " (")
	state, _, _ = strings.Cut(state, ",")
	return strings.TrimSuffix(state, ")")
}

// HAStatus is the reply of GET /cluster/ha/status/current.
type HAStatus []HARow

// InMaintenance says that HA keeps a node empty.
func (s HAStatus) InMaintenance(node string) bool {
	return slices.ContainsFunc(s, func(row HARow) bool {
		return row.Type == "lrm" && string(row.Node) == node && strings.Contains(string(row.Status), "maintenance mode")
	})
}

// IsMovingFrom says that HA is taking a guest off a node.
func (s HAStatus) IsMovingFrom(node string) bool {
	return slices.ContainsFunc(s, func(row HARow) bool {
		return row.Type == "service" && string(row.Node) == node && (row.State == "migrate" || row.State == "relocate")
	})
}
