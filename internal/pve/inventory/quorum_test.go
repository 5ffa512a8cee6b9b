package inventory

import (
	"fmt"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

func TestVotesWithoutTheFirstNode(t *testing.T) {
	split, last := QDevice{State: "Connected", Algorithm: "Fifty-Fifty split"}, QDevice{State: "Connected", Algorithm: "LMS"}
	for _, test := range []struct {
		nodes               string
		voters              []Voter
		device              QDevice
		remaining, expected int
		quorate             bool
	}{
		{"online online", nil, QDevice{}, 1, 2, false},
		{"online online", nil, split, 2, 3, true},
		{"online online", nil, QDevice{State: "Connect failed"}, 1, 3, false},
		{"online online", []Voter{{Node: "pve1"}, {Node: "pve2", Votes: new(client.Int(2))}}, QDevice{}, 2, 3, true},
		{"online online unknown", nil, QDevice{}, 2, 3, true},
		{"online online offline", nil, QDevice{}, 1, 3, false},
		{"online online online", []Voter{{Node: "pve3", Votes: new(client.Int(0))}}, QDevice{}, 1, 2, false},
		{"online online online offline", nil, QDevice{}, 2, 4, false},
		{"online online offline", nil, last, 3, 5, true},
	} {
		var nodes []pve.Node
		for i, status := range strings.Fields(test.nodes) {
			nodes = append(nodes, pve.Node{Name: fmt.Sprint("pve", i+1), Status: status})
		}
		votes := CountVotes(nodes, test.voters, test.device)
		if remaining, quorate := votes.Without("pve1"); remaining != test.remaining || votes.Expected != test.expected || quorate != test.quorate {
			t.Errorf("%+v: %d of %d, quorate %t", test, remaining, votes.Expected, quorate)
		}
	}
}
