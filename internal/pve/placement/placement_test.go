package placement_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/seeded"
)

func noVeto(int, string) string { return "" }

func drawDrain(t *rapid.T, memory int64) placement.Drain {
	drain := placement.Drain{From: "old", Located: map[int]string{}, Veto: noVeto}
	for i := range rapid.IntRange(1, 4).Draw(t, "nodes") {
		used := rapid.Int64Range(0, 60).Draw(t, "used")
		drain.Nodes = append(drain.Nodes, placement.Node{
			Name: fmt.Sprint("n", i), Memory: memory, Used: used, Committed: used, Configured: used, Room: map[string]int64{"local": memory},
		})
	}
	for id := range rapid.IntRange(1, 12).Draw(t, "guests") {
		guest := placement.Guest{ID: id}
		if size := rapid.Int64Range(1, 40).Draw(t, "size"); rapid.Bool().Draw(t, "running") {
			guest.Active = size
		} else {
			guest.Idle = size
		}
		guest.Take("local", rapid.Int64Range(0, 40).Draw(t, "disk"))
		drain.Guests, drain.Located[id] = append(drain.Guests, guest), "old"
	}
	return drain
}

// carryOut changes the drain as a move would change the cluster.
func carryOut(drain *placement.Drain, move placement.Move) placement.Node {
	node := &drain.Nodes[slices.IndexFunc(drain.Nodes, func(n placement.Node) bool { return n.Name == move.Target })]
	drain.Guests = slices.DeleteFunc(drain.Guests, func(g placement.Guest) bool {
		if g.ID == move.Guests[0] {
			node.Used, node.Committed, node.Configured = node.Used+g.Active, node.Committed+g.Active, node.Configured+g.Active+g.Idle
			node.Room["local"] -= g.Disks["local"]
		}
		return g.ID == move.Guests[0]
	})
	return *node
}

func TestAPlanOverfillsNoNodeAndForgetsNoGuest(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		drain := drawDrain(t, 100)
		moves, blocked := drain.Plan()
		for _, move := range moves {
			if node := carryOut(&drain, move); node.Used > 95 || node.Room["local"] < 0 {
				t.Fatalf("%+v is overfilled", node)
			}
		}
		if len(blocked) != len(drain.Guests) {
			t.Fatalf("%v stay, with the reasons %v", drain.Guests, blocked)
		}
	})
}

func TestAPlanMadeHalfwayIsTheRestOfThePlan(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		drain := drawDrain(t, 1000)
		for moves, _ := drain.Plan(); len(moves) > 1; moves = moves[1:] {
			carryOut(&drain, moves[0])
			drain.Nodes[0].Used /= 2 // Memory in use wavers.
			if again, _ := drain.Plan(); !reflect.DeepEqual(again, moves[1:]) {
				t.Fatalf("got %v, want %v", again, moves[1:])
			}
		}
	})
}

func TestGuestsKeptApartDoNotMeetOnTheWay(t *testing.T) {
	moves, blocked := placement.Drain{
		From: "old", Nodes: []placement.Node{{Name: "a"}}, Located: map[int]string{1: "old", 2: "old"}, Veto: noVeto,
		Guests: []placement.Guest{{ID: 1, Apart: []int{2}}, {ID: 2, Apart: []int{1}}},
	}.Plan()
	if len(moves) != 1 || !strings.Contains(blocked[2], "apart from guest 1") {
		t.Errorf("moves %v, blocked %v", moves, blocked)
	}
}

func TestNodeRules(t *testing.T) {
	nodes := []placement.Node{{Name: "a", Memory: 100}, {Name: "b", Memory: 200}}
	for want, rule := range map[string]placement.NodeRule{
		"a":             {Nodes: []string{"b"}, Avoid: true, Strict: true, Failback: true},
		"b":             {Nodes: []string{"down:5"}, Failback: true},
		"straight back": {Nodes: []string{"a", "b"}, Avoid: true, Failback: true},
		"forbids":       {Nodes: []string{"old", "down"}, Strict: true},
	} {
		guest := placement.Guest{ID: 1}
		rule.Apply(&guest, "old", []string{"old", "a", "b"})
		moves, blocked := placement.Drain{From: "old", Nodes: nodes, Guests: []placement.Guest{guest}, Located: map[int]string{1: "old"}, Veto: noVeto}.Plan()
		if len(moves) == 1 && moves[0].Target != want || len(moves) == 0 && (len(want) == 1 || !strings.Contains(blocked[1], want)) {
			t.Errorf("%+v: moves %v, blocked %v, want %s", rule, moves, blocked, want)
		}
	}
}
