package inventory

import (
	"context"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Member is a row of /cluster/status. Only a cluster has one of type cluster.
type Member struct {
	Type    client.Text `json:"type"`
	Name    client.Text `json:"name"`
	Quorate client.Bool `json:"quorate"`
	Online  client.Bool `json:"online"`
}

// Members is the reply of GET /cluster/status.
type Members []Member

// Cluster returns the cluster's own row. A standalone host has none.
func (m Members) Cluster() (Member, bool) {
	at := slices.IndexFunc(m, func(member Member) bool { return member.Type == "cluster" })
	if at < 0 {
		return Member{}, false
	}
	return m[at], true
}

// QDevice is the outside voter as the node that answers sees it. It is zero where that node runs no daemon for one.
type QDevice struct {
	Host      client.Text `json:"QNetd host"`
	State     client.Text `json:"State"`
	Algorithm client.Text `json:"Algorithm"`
}

// Exists says that the cluster has one.
func (q QDevice) Exists() bool { return q != QDevice{} }

// Connected says that its vote counts.
func (q QDevice) Connected() bool { return q.State == "Connected" }

// ReadQDevice requests GET /cluster/config/qdevice.
func (s *Survey) ReadQDevice(ctx context.Context) (device QDevice, known bool) {
	return Ask[QDevice](ctx, s, "QDevice", "", ops.GetClusterConfigQdevice{})
}

// Votes are those of a cluster's quorum.
type Votes struct {
	// Present are those of the members that can be reached, and Expected those of all.
	Present, Expected int
	// Known is false where a node was taken to have one vote, or the cluster to have no QDevice.
	Known  bool
	Device QDevice

	ofNode map[string]int
}

// Without counts the votes that remain once a node that is online is gone, and says whether they are a quorum.
func (v Votes) Without(node string) (remaining int, quorate bool) {
	remaining = v.Present - v.ofNode[node]
	return remaining, remaining*2 > v.Expected
}

// Voter is a row of /cluster/config/nodes.
type Voter struct {
	Node  client.Text `json:"node"`
	Votes *client.Int `json:"quorum_votes"`
}

// ReadVotes requests GET /cluster/config/nodes, and what ReadQDevice does.
func (s *Survey) ReadVotes(ctx context.Context, cluster Cluster) Votes {
	voters, votersKnown := Ask[[]Voter](ctx, s, "votes", "", ops.GetClusterConfigNodes{})
	device, deviceKnown := s.ReadQDevice(ctx)
	votes := CountVotes(cluster.Nodes, voters, device)
	votes.Known = votersKnown && deviceKnown
	return votes
}

// CountVotes gives one vote to a node that is not among the voters.
func CountVotes(nodes []pve.Node, voters []Voter, device QDevice) Votes {
	votes := Votes{Device: device, ofNode: map[string]int{}}
	for _, node := range nodes {
		votes.ofNode[node.Name] = 1
	}
	for _, voter := range voters {
		if voter.Votes != nil {
			votes.ofNode[string(voter.Node)] = int(*voter.Votes)
		}
	}
	count := func(own int, present bool) {
		if votes.Expected += own; present {
			votes.Present += own
		}
	}
	for _, node := range nodes {
		count(votes.ofNode[node.Name], !node.Offline())
	}
	switch {
	case device.Algorithm == "LMS": // Last man standing: any one node and the device are a quorum.
		count(len(nodes)-1, device.Connected())
	case device.Exists():
		count(1, device.Connected())
	}
	return votes
}
