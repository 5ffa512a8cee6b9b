package capacity

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/mobility"
)

// Survival is the answer to whether the cluster survives the loss of a node.
type Survival string

// The answers, the worst first.
const (
	DoesNotSurvive  Survival = "no"
	SurvivalUnknown Survival = "unknown"
	// SurvivesPartly means that quorum and memory suffice, but that some guests cannot run elsewhere.
	SurvivesPartly Survival = "partly"
	// SurvivesByHand means that every guest could run elsewhere, but that some stay down until someone moves them.
	SurvivesByHand Survival = "by_hand"
	// Survives means that HA restarts every guest.
	Survives Survival = "yes"
)

func (s Survival) rank() int {
	return slices.Index([]Survival{DoesNotSurvive, SurvivalUnknown, SurvivesPartly, SurvivesByHand, Survives}, s)
}

// Failover is what the loss of a node would do. It is about the node whose loss is worst; among equals, the largest.
type Failover struct {
	Node     string   `json:"loss_of,omitempty"`
	Survives Survival `json:"survives"`
	ByItself string   `json:"restarts_by_itself,omitempty"`
	ByHand   string   `json:"could_restart_by_hand,omitempty"`
	// These name the guests that would stay down.
	NoRoom      string `json:"no_room_for,omitempty"`
	Pinned      string `json:"tied_to_node,omitempty"`
	TooManyCPUs string `json:"too_many_vcpus,omitempty"`
	Barred      string `json:"barred_by_ha_rules,omitempty"`

	Basis    string           `json:"basis"`
	EachNode *inventory.Table `json:"each_node,omitempty"`
}

// fate is what becomes of a guest whose node is lost.
type fate int

const (
	restartsByItself fate = iota
	restartsByHand
	// unseen is for a guest whose settings could not be read.
	unseen
	noRoom
	noQuorum
	tied
	tooManyCPUs
	barred
)

// loss is what follows when one node is lost.
type loss struct {
	node     pve.Node
	survives Survival
	guests   map[fate][]inventory.Guest
	basis    string
}

func (l loss) labels(fates ...fate) string { return inventory.Labels(l.with(fates...)) }

func (l loss) with(fates ...fate) (guests []inventory.Guest) {
	for _, fate := range fates {
		guests = append(guests, l.guests[fate]...)
	}
	return guests
}

func (f *Facts) measuredNodes() []pve.Node {
	return slices.DeleteFunc(slices.Clone(f.Nodes), func(node pve.Node) bool { return !node.Measured() })
}

// inOrderOfRecovery puts first the guests that HA restarts, since they take their room before anyone can act.
func (f *Facts) inOrderOfRecovery(guests []inventory.Guest) []inventory.Guest {
	var first, then []inventory.Guest
	for _, guest := range largestFirst(guests) {
		if f.ha.Restarts[guest.ID] {
			first = append(first, guest)
		} else {
			then = append(then, guest)
		}
	}
	return append(first, then...)
}

func (f *Facts) judgeFailover(findings *finding.List) Failover {
	nodes := f.measuredNodes()
	switch {
	case len(f.Nodes) == 1:
		return Failover{Node: f.Nodes[0].Name, Survives: DoesNotSurvive, Basis: "a standalone host has no other node"}
	case len(nodes) == 0:
		return Failover{Survives: SurvivalUnknown, Basis: "no node's figures can be seen"}
	}
	table := inventory.Table{Columns: []string{"loss_of", "survives", "restart_by_itself", "by_hand", "stay_down"}}
	losses, given := make([]loss, len(nodes)), f.allotments()
	for i, node := range nodes {
		l := f.lose(node)
		losses[i] = l
		f.report(findings, l)
		table.Rows = append(table.Rows, []any{
			node.Name, l.survives, len(l.guests[restartsByItself]), len(l.guests[restartsByHand]), len(l.with(noRoom, noQuorum, tied, tooManyCPUs, barred)),
		})
	}
	// Whole GiB are compared, since nodes of the same make differ by a few pages.
	worst := slices.MinFunc(losses, func(a, b loss) int {
		return cmp.Or(a.survives.rank()-b.survives.rank(), cmp.Compare(b.node.MaxMem>>30, a.node.MaxMem>>30), cmp.Compare(given[b.node.Name].memory, given[a.node.Name].memory))
	})
	return Failover{
		Node: worst.node.Name, Survives: worst.survives, ByItself: worst.labels(restartsByItself), ByHand: worst.labels(restartsByHand),
		NoRoom: worst.labels(noRoom), Pinned: worst.labels(tied), TooManyCPUs: worst.labels(tooManyCPUs), Barred: worst.labels(barred),
		Basis: worst.basis, EachNode: &table,
	}
}

func (f *Facts) report(findings *finding.List, l loss) {
	if l.survives == DoesNotSurvive {
		next := "Add a node or a QDevice, or bring offline members back."
		if len(l.guests[noRoom]) > 0 {
			next = "Add memory or a node, shrink guests, or decide which may stay down."
		}
		findings.Add(finding.Warning, "failover", l.node.Name, "the cluster would not survive its loss: "+l.basis, next)
	}
	stranded := slices.DeleteFunc(l.with(tied, tooManyCPUs, barred), func(guest inventory.Guest) bool { return !f.ha.Restarts[guest.ID] })
	if len(stranded) > 0 && l.survives != SurvivalUnknown {
		findings.Add(finding.Warning, "ha_stranded", l.node.Name, "under HA, but no other node could start them: "+inventory.Labels(stranded),
			"Look for a local disk or device, more vCPUs than the other nodes have threads, or a strict HA rule.")
	}
}

func (f *Facts) lose(node pve.Node) loss {
	others := slices.DeleteFunc(f.measuredNodes(), func(other pve.Node) bool { return other.Name == node.Name })
	plan := recoveryPlan{Facts: f, others: others, free: map[string]int64{}, moved: map[int]string{}}
	var room, needed int64
	for _, other := range others {
		plan.free[other.Name] = f.freeOn(other)
		room += f.freeOn(other)
	}
	votes, quorate := f.votes.Without(node.Name)
	l := loss{node: node, guests: map[fate][]inventory.Guest{}}
	for _, guest := range f.inOrderOfRecovery(f.activeOn(node.Name)) {
		fate := plan.place(guest)
		if fate <= restartsByHand && !quorate && f.votes.Known {
			fate = noQuorum
		}
		l.guests[fate], needed = append(l.guests[fate], guest), needed+guest.MaxMem
	}
	l.basis = fmt.Sprintf("%d of %d votes remain", votes, f.votes.Expected)
	if !quorate {
		l.basis += ", which is no quorum"
	}
	l.basis += fmt.Sprintf("; its running guests have %s and the other nodes %s free, placed guest by guest", finding.Size(needed), finding.Size(room))

	everyNodeSeen := !slices.ContainsFunc(f.Nodes, func(other pve.Node) bool { return !other.Measured() && !other.Offline() })
	switch {
	case !quorate && f.votes.Known, len(l.guests[noRoom]) > 0 && everyNodeSeen:
		l.survives = DoesNotSurvive
	case !everyNodeSeen || !f.votes.Known || !f.allGuests || !f.ha.Known:
		l.survives = SurvivalUnknown
	case len(l.with(tied, tooManyCPUs, barred)) > 0:
		l.survives = SurvivesPartly
	case len(l.guests[unseen]) > 0:
		l.survives = SurvivalUnknown
	case len(l.guests[restartsByHand]) > 0:
		l.survives = SurvivesByHand
	default:
		l.survives = Survives
	}
	return l
}

// recoveryPlan deals the guests of a lost node to the others.
type recoveryPlan struct {
	*Facts
	others []pve.Node
	free   map[string]int64
	moved  map[int]string
}

// place puts a guest on the node with the least room that can start it.
func (p *recoveryPlan) place(guest inventory.Guest) fate {
	if len(p.others) == 0 {
		return noRoom
	}
	needs := cmp.Or(p.mobility[guest.ID], &mobility.Needs{})
	nodes := slices.Clone(p.others)
	for _, test := range []struct {
		failure fate
		passes  func(pve.Node) bool
	}{
		{tied, func(node pve.Node) bool { return p.hasDisksOf(needs, node.Name) }},
		{tooManyCPUs, func(node pve.Node) bool { return node.CPUs >= needs.Threads }},
		{barred, func(node pve.Node) bool { return p.ha.Allows(guest, node.Name, p.homeOf) }},
		{noRoom, func(node pve.Node) bool { return p.free[node.Name] >= guest.MaxMem }},
	} {
		if nodes = slices.DeleteFunc(nodes, func(node pve.Node) bool { return !test.passes(node) }); len(nodes) == 0 {
			return test.failure
		}
	}
	best := slices.MinFunc(nodes, func(a, b pve.Node) int { return cmp.Compare(p.free[a.Name], p.free[b.Name]) }).Name
	p.free[best], p.moved[guest.ID] = p.free[best]-guest.MaxMem, best
	switch {
	case p.mobility[guest.ID] == nil:
		return unseen
	case p.ha.Restarts[guest.ID]:
		return restartsByItself
	}
	return restartsByHand
}

func (p *recoveryPlan) hasDisksOf(needs *mobility.Needs, node string) bool {
	lacks := func(id string) bool {
		return !slices.ContainsFunc(p.Storages, func(storage inventory.Storage) bool {
			return storage.ID == id && storage.Node == node && storage.Available
		})
	}
	return !needs.Tied() && (needs.Replicas == nil || slices.Contains(needs.Replicas, node)) && !slices.ContainsFunc(needs.Storages, lacks)
}

func (p *recoveryPlan) homeOf(id int) string {
	if guest, _ := p.Guest(id); guest.Active() {
		return cmp.Or(p.moved[id], guest.Node)
	}
	return ""
}
