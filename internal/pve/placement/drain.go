package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Guest is a guest that should leave its node.
type Guest struct {
	ID int
	Need
	// Blocker says why it can go nowhere.
	Blocker string
	// Together and Apart are the guests that HA keeps on the same node, and on other nodes.
	Together, Apart []int
}

// Move takes guests to a node. There are several where HA moves the others along with the first.
type Move struct {
	Guests []int
	Target string
}

// Drain describes a node to be emptied.
type Drain struct {
	From   string
	Guests []Guest
	// Nodes are the others that may take guests.
	Nodes []Node
	// Located gives the node of every guest in the cluster.
	Located map[int]string
	// Veto gives a reason against a move, or "".
	Veto func(guest int, node string) string
}

// Plan returns the moves in the order in which to make them, running and large guests first, and why each other guest stays.
func (d Drain) Plan() (moves []Move, blocked map[int]string) {
	d.Nodes, d.Located, blocked = slices.Clone(d.Nodes), maps.Clone(d.Located), map[int]string{}
	for _, unit := range d.units() {
		d.keepAffinity(&unit)
		target, whyNot := "", unit.Blocker
		if whyNot == "" {
			target, whyNot = Choose(d.Nodes, unit.Need, func(node string) string { return d.Veto(unit.ID, node) })
			whyNot = "no node can take it (" + whyNot + ")"
		}
		for _, id := range unit.members {
			if target == "" {
				blocked[id] = cmp.Or(d.guest(id).Blocker, whyNot)
			} else {
				d.Located[id] = target
			}
		}
		if target != "" {
			d.Nodes[slices.IndexFunc(d.Nodes, func(n Node) bool { return n.Name == target })].take(unit.Need)
			moves = append(moves, Move{Guests: unit.members, Target: target})
		}
	}
	return moves, blocked
}

func (d Drain) guest(id int) *Guest {
	if at := slices.IndexFunc(d.Guests, func(g Guest) bool { return g.ID == id }); at >= 0 {
		return &d.Guests[at]
	}
	return nil
}

// unit is guests that move as one, with their needs added up.
type unit struct {
	Guest
	members []int
}

func (d Drain) units() []unit {
	var units []unit
	seen := map[int]bool{}
	for _, first := range d.Guests {
		u := unit{Guest: Guest{ID: first.ID}}
		for queue := []int{first.ID}; len(queue) > 0; queue = queue[1:] {
			if member := d.guest(queue[0]); member != nil && !seen[member.ID] {
				seen[member.ID] = true
				u.add(*member)
				queue = append(queue, member.Together...)
			}
		}
		if len(u.members) > 0 {
			units = append(units, u)
		}
	}
	slices.SortFunc(units, func(a, b unit) int {
		return cmp.Or(cmp.Compare(b.Active, a.Active), cmp.Compare(b.Idle, a.Idle), a.ID-b.ID)
	})
	return units
}

func (u *unit) add(g Guest) {
	if len(u.members) == 0 {
		u.Replicas = slices.Clone(g.Replicas)
	}
	u.Replicas = slices.DeleteFunc(u.Replicas, func(node string) bool { return !slices.Contains(g.Replicas, node) })
	u.members, u.Together, u.Apart = append(u.members, g.ID), append(u.Together, g.Together...), append(u.Apart, g.Apart...)
	u.Active, u.Idle, u.VCPUs = u.Active+g.Active, u.Idle+g.Idle, max(u.VCPUs, g.VCPUs)
	if g.Blocker != "" && u.Blocker == "" {
		u.Blocker = staysWith(g.ID)
	}
	for storage, size := range g.Disks {
		u.Take(storage, size)
	}
	for node, reason := range g.Barred {
		u.Bar(node, reason)
	}
	for node, by := range g.Preference {
		u.Prefer(node, by)
	}
}

func staysWith(id int) string {
	return fmt.Sprintf("an HA rule keeps it together with guest %d, which stays", id)
}

func (d Drain) keepAffinity(u *unit) {
	for _, id := range u.Apart {
		u.Bar(d.Located[id], fmt.Sprintf("an HA rule keeps it apart from guest %d", id))
	}
	for _, id := range u.Together {
		there := d.Located[id]
		if there == "" || slices.Contains(u.members, id) {
			continue
		}
		if there == d.From {
			u.Blocker = cmp.Or(u.Blocker, staysWith(id))
		}
		for _, node := range d.Nodes {
			if node.Name != there {
				u.Bar(node.Name, fmt.Sprintf("an HA rule keeps it together with guest %d on %s", id, there))
			}
		}
	}
}

func (n *Node) take(need Need) {
	n.Used, n.Committed, n.Configured = n.Used+need.Active, n.Committed+need.Active, n.Configured+need.Active+need.Idle
	if slices.Contains(need.Replicas, n.Name) {
		return
	}
	n.Room = maps.Clone(n.Room)
	for storage, size := range need.Disks {
		n.Room[storage] -= size
	}
}
