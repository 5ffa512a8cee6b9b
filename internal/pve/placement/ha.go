package placement

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// NodeRule is an HA group of Proxmox VE 8, or a node affinity rule of 9.
type NodeRule struct {
	// Name is how a sentence names it, such as "HA group web".
	Name string
	// Nodes are as Proxmox lists them: pve1:2, with a priority, or pve2.
	Nodes []string
	// Avoid says that the nodes are those to keep off.
	Avoid bool
	// Strict forbids other nodes even where none of the rule's is left.
	Strict bool
	// Failback says that HA moves the guest to a node of a higher priority as soon as there is one.
	Failback bool
}

// outside is the priority of a node that a rule does not want.
const outside = -1

func (r NodeRule) priority(node string) int {
	for _, entry := range r.Nodes {
		if name, priority, _ := strings.Cut(entry, ":"); name == node {
			if r.Avoid {
				return outside
			}
			number, _ := strconv.Atoi(priority)
			return number
		}
	}
	if r.Avoid {
		return 0
	}
	return outside
}

// Apply keeps a guest that leaves a node to those where HA would let it stay. usable are the nodes
// that HA may choose: online, and not in maintenance mode.
func (r NodeRule) Apply(guest *Guest, from string, usable []string) {
	// A priority outweighs any other preference.
	const weight = 10
	best := outside
	for _, node := range usable {
		best = max(best, r.priority(node))
	}
	for _, node := range usable {
		switch priority := r.priority(node); {
		case priority == outside && r.Strict:
			guest.Bar(node, r.Name+" forbids it")
		case priority < best && r.Failback:
			guest.Bar(node, r.Name+" would move it on from there")
		default:
			guest.Prefer(node, weight*(priority-outside))
		}
	}
	isOtherBest := func(node string) bool { return node != from && r.priority(node) == best }
	hasOther := slices.ContainsFunc(usable, func(node string) bool { return node != from && (!r.Strict || r.priority(node) != outside) })
	if r.Failback && hasOther && !slices.ContainsFunc(usable, isOtherBest) {
		guest.Blocker = cmp.Or(guest.Blocker, fmt.Sprintf("%s prefers %s, so HA would move it straight back; run this on a node first: %s", r.Name, from, MaintenanceCommand(from)))
	}
}

// MaintenanceCommand makes HA empty a node and keep it empty. The API has no such call.
func MaintenanceCommand(node string) string {
	return "ha-manager crm-command node-maintenance enable " + node
}
