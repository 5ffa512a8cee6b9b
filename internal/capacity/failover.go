package capacity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
)

// Survival is the answer to whether the cluster survives the loss of a node.
type Survival string

// The answers.
const (
	Survives Survival = "yes"
	// SurvivesPartly means that quorum and memory suffice, but that some guests cannot run elsewhere.
	SurvivesPartly  Survival = "partly"
	DoesNotSurvive  Survival = "no"
	SurvivalUnknown Survival = "unknown"
)

// Failover is what the loss of the largest node would do.
type Failover struct {
	Node     string   `json:"loss_of,omitempty"`
	Survives Survival `json:"survives"`
	// NoRoom and Pinned name guests that would stay down.
	NoRoom string `json:"no_room_for,omitempty"`
	Pinned string `json:"tied_to_node,omitempty"`
	Basis  string `json:"basis"`
}

// allotment is what a node's running guests have been given.
type allotment struct {
	cpus   float64
	memory int64
}

func (f *Facts) allotments() map[string]allotment {
	sums := map[string]allotment{}
	for _, guest := range f.Guests {
		if guest.Active() {
			sums[guest.Node] = allotment{sums[guest.Node].cpus + guest.CPUs, sums[guest.Node].memory + guest.MaxMem}
		}
	}
	return sums
}

func (f *Facts) measuredNodes() []inventory.Node {
	return slices.DeleteFunc(slices.Clone(f.Nodes), func(node inventory.Node) bool { return !node.Measured() })
}

// largestNode has the most memory and, among equals, has given the most to guests.
// Whole GiB are compared, since nodes of the same make differ by a few pages.
func (f *Facts) largestNode() (inventory.Node, bool) {
	nodes, given := f.measuredNodes(), f.allotments()
	if len(nodes) == 0 {
		return inventory.Node{}, false
	}
	return slices.MaxFunc(nodes, func(a, b inventory.Node) int {
		return cmp.Or(cmp.Compare(a.MaxMem>>30, b.MaxMem>>30), cmp.Compare(given[a.Name].memory, given[b.Name].memory))
	}), true
}

func (f *Facts) failover() Failover {
	lost, ok := f.largestNode()
	switch {
	case len(f.Nodes) == 1:
		return Failover{Node: f.Nodes[0].Name, Survives: DoesNotSurvive, Basis: "a standalone host has no other node"}
	case !ok:
		return Failover{Survives: SurvivalUnknown, Basis: "no node's figures can be seen"}
	}
	members := len(slices.DeleteFunc(slices.Clone(f.Nodes), inventory.Node.Offline))
	var free []int64
	var room int64
	for _, node := range f.measuredNodes() {
		if node.Name != lost.Name {
			free, room = append(free, node.MaxMem-node.Mem), room+node.MaxMem-node.Mem
		}
	}
	everyNodeSeen := len(free) == members-1
	homeless := place(largestFirst(f.activeOn(lost.Name)), free)
	quorate := (members-1)*2 > len(f.Nodes)

	basis := []string{
		fmt.Sprintf("its running guests have %s and the other nodes %s free, placed guest by guest", finding.Size(f.allotments()[lost.Name].memory), finding.Size(room)),
		fmt.Sprintf("%d of %d votes remain", members-1, len(f.Nodes)),
	}
	if !quorate {
		basis[1] += ", which is no quorum without a QDevice"
	}
	result := Failover{Node: lost.Name, NoRoom: labels(homeless), Pinned: labels(f.pinned), Basis: strings.Join(basis, "; ")}
	switch {
	case !quorate, len(homeless) > 0 && everyNodeSeen:
		result.Survives = DoesNotSurvive
	case !everyNodeSeen || !f.allGuests || !f.pinnedKnown && len(f.pinned) == 0:
		result.Survives = SurvivalUnknown
	case len(f.pinned) > 0:
		result.Survives = SurvivesPartly
	default:
		result.Survives = Survives
	}
	return result
}

// place puts each guest on the node with the least room that holds it, and returns those that fit nowhere.
func place(guests []inventory.Guest, free []int64) (homeless []inventory.Guest) {
	for _, guest := range guests {
		best := -1
		for i, room := range free {
			if room >= guest.MaxMem && (best < 0 || room < free[best]) {
				best = i
			}
		}
		if best < 0 {
			homeless = append(homeless, guest)
		} else {
			free[best] -= guest.MaxMem
		}
	}
	return homeless
}

func labels(guests []inventory.Guest) string {
	names := make([]string, len(guests))
	for i, guest := range guests {
		names[i] = guest.Label()
	}
	return inventory.Some(names)
}
