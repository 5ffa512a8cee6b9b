// Package placement decides where guests go. It makes no request.
package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// hostShare is the part of a node's memory that is never planned for guests: one in twenty.
const hostShare = 20

// Node is a node that may take guests. Sizes are bytes.
type Node struct {
	Name string
	// CPUs counts its threads, and is zero where that is not known.
	CPUs int
	// Memory is zero where it is not known; then anything fits.
	Memory, Used int64
	// Committed is the memory that its running guests may take, and Configured that of its stopped ones too.
	Committed, Configured int64
	// Room is the free space of each storage that the node reaches.
	Room map[string]int64
}

// Need is what a guest asks of a node.
type Need struct {
	// Active is the memory that it takes on arrival, and Idle what it takes once it is started.
	Active, Idle int64
	// Disks is the space that it takes on each storage. Zero only demands that the node reaches the storage.
	Disks map[string]int64
	// Replicas are the nodes that hold its disks already, and need no room for them.
	Replicas []string
	// VCPUs is how many threads a node must have to start it.
	VCPUs int
	// Barred says, by node, why it must not go there.
	Barred map[string]string
	// Preference ranks nodes before memory does; higher is better.
	Preference map[string]int
}

// Bar keeps the guest off a node. The first reason stays.
func (n *Need) Bar(node, reason string) {
	if n.Barred == nil {
		n.Barred = map[string]string{}
	}
	n.Barred[node] = cmp.Or(n.Barred[node], reason)
}

// Prefer adds to a node's preference.
func (n *Need) Prefer(node string, by int) {
	if n.Preference == nil {
		n.Preference = map[string]int{}
	}
	n.Preference[node] += by
}

// Take adds space on a storage.
func (n *Need) Take(storage string, size int64) {
	if n.Disks == nil {
		n.Disks = map[string]int64{}
	}
	n.Disks[storage] += size
}

// Choose returns the best node for a need, or else why there is none. veto gives a reason against a
// node or "", and is asked only until a node passes.
//
// Whether a guest fits is judged by the memory in use. Nodes are ranked by the memory that their guests
// may take, which does not waver, so that a plan made anew halfway through comes out the same.
func Choose(nodes []Node, need Need, veto func(node string) string) (node, whyNot string) {
	spare := func(n Node) int64 {
		if need.Active == 0 {
			return n.Memory - n.Configured
		}
		return n.Memory - n.Committed
	}
	ranked := slices.SortedFunc(slices.Values(nodes), func(a, b Node) int {
		return cmp.Or(need.Preference[b.Name]-need.Preference[a.Name], cmp.Compare(spare(b), spare(a)), strings.Compare(a.Name, b.Name))
	})
	refusing := map[string][]string{}
	for _, candidate := range ranked {
		reason := candidate.refuses(need)
		if reason == "" {
			reason = veto(candidate.Name)
		}
		if reason == "" {
			return candidate.Name, ""
		}
		refusing[reason] = append(refusing[reason], candidate.Name)
	}
	var reasons []string
	for reason, names := range refusing {
		slices.Sort(names)
		reasons = append(reasons, strings.Join(names, ", ")+": "+reason)
	}
	slices.Sort(reasons)
	const mostReasons = 4
	return "", cmp.Or(strings.Join(reasons[:min(len(reasons), mostReasons)], "; "), "no node is available")
}

func (n Node) refuses(need Need) string {
	if reason := need.Barred[n.Name]; reason != "" {
		return reason
	}
	if n.CPUs > 0 && need.VCPUs > n.CPUs {
		return fmt.Sprintf("fewer CPU threads than the VM's %d vCPUs", need.VCPUs)
	}
	for _, storage := range slices.Sorted(maps.Keys(need.Disks)) {
		switch room, reached := n.Room[storage]; {
		case !reached:
			return "storage " + storage + " is not available"
		case need.Disks[storage] > room && !slices.Contains(need.Replicas, n.Name):
			return fmt.Sprintf("less than %s free on storage %s", gibibytes(need.Disks[storage]), storage)
		}
	}
	if n.Memory > 0 && need.Active > 0 && need.Active > n.Memory-n.Memory/hostShare-n.Used {
		return "less than " + gibibytes(need.Active) + " of memory to spare"
	}
	return ""
}

func gibibytes(size int64) string {
	return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(size)/(1<<30)), ".0") + " GiB"
}
