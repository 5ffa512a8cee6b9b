package sim

import (
	"cmp"
	"strconv"
)

// QDevice is a vote from outside the cluster.
type QDevice struct {
	// State is Connected, Connect failed and so on.
	State string
	// LastManStanding gives it one vote fewer than there are nodes, in place of one.
	LastManStanding bool
}

func (n *Node) votes() int { return cmp.Or(n.Votes, 1) }

// Quorate reports whether the cluster accepts writes.
func (s *State) Quorate() bool {
	present, expected := 0, 0
	for _, n := range s.Nodes {
		expected += n.votes()
		present += n.votes() * bit(!n.Offline)
	}
	if device := s.QDevice; device != nil {
		votes := either(device.LastManStanding, len(s.Nodes)-1, 1)
		expected += votes
		present += votes * bit(device.State == "Connected")
	}
	return !s.NoQuorum && present*2 > expected
}

func readQDevice(c *call) (any, error) {
	device := c.state.QDevice
	if device == nil {
		return object{}, nil
	}
	algorithm := either(device.LastManStanding, "LMS", "Fifty-Fifty split")
	return object{"Algorithm": algorithm, "Model": "Net", "QNetd host": "192.0.2.50:5403", "State": device.State, "Tie-breaker": "Node with lowest node ID"}, nil
}

// readTotem gives null on a standalone host.
func readTotem(c *call) (any, error) {
	if c.state.ClusterName == "" {
		return nil, nil
	}
	totem := object{
		"cluster_name": c.state.ClusterName, "config_version": strconv.Itoa(len(c.state.Nodes)), "interface": object{"0": object{"linknumber": "0"}},
		"ip_version": "ipv4-6", "link_mode": "passive", "secauth": "on", "version": "2",
	}
	for key, value := range c.state.Datacenter.Totem {
		delete(totem, key)
		setIf(totem, key, value)
	}
	return totem, nil
}

func listVoters(c *call) (any, error) {
	var rows []object
	for i, n := range c.state.Nodes {
		if c.state.ClusterName != "" {
			rows = append(rows, object{"node": n.Name, "name": n.Name, "nodeid": strconv.Itoa(i + 1), "quorum_votes": strconv.Itoa(n.votes()), "ring0_addr": n.IP})
		}
	}
	return rows, nil
}
