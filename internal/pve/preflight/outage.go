package preflight

import (
	"context"
	"fmt"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/ceph"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// warnOfOutage says what a node takes with it when it goes down: the cluster's quorum, Ceph's data, its guests.
func warnOfOutage(ctx context.Context, l *look) {
	node := l.Params.Get("node")
	var warnings [3]string
	abreast.Run(
		func() { warnings[0] = quorumWithout(ctx, l, node) },
		func() { warnings[1] = cephWithout(ctx, l, node) },
		func() { warnings[2] = runningOn(ctx, l, node) },
	)
	for _, warning := range warnings {
		if warning != "" {
			l.Warnf("%s", warning)
		}
	}
}

func runningOn(ctx context.Context, l *look, node string) string {
	var running []string
	for _, kind := range []pve.GuestType{pve.VM, pve.Container} {
		for _, row := range l.read(ctx, ops.GetNodeGuest{Type: kind, Node: node}).Get(`#(status=="running")#`).Array() {
			running = append(running, row.Get("vmid").String()+" "+row.Get("name").String())
		}
	}
	if slices.Sort(running); len(running) == 0 {
		return ""
	}
	return fmt.Sprintf("%s now runs %s; any that has not been moved or shut down by then goes down with it, unless HA moves it", node, shape.Some(running))
}

func quorumWithout(ctx context.Context, l *look, node string) string {
	var members []pve.Node
	for _, row := range l.read(ctx, ops.GetClusterStatus{}).Get(`#(type=="node")#`).Array() {
		member := pve.Node{Name: row.Get("name").Str}
		if !row.Get("online").Bool() {
			member.Status = "offline"
		}
		members = append(members, member)
	}
	if len(members) < 2 {
		return ""
	}
	var voters []inventory.Voter
	var device inventory.QDevice
	abreast.Run(
		func() {
			voters, _ = client.Decode[[]inventory.Voter]([]byte(l.read(ctx, ops.GetClusterConfigNodes{}).Raw))
		},
		func() {
			device, _ = client.Decode[inventory.QDevice]([]byte(l.read(ctx, ops.GetClusterConfigQdevice{}).Raw))
		},
	)
	votes := inventory.CountVotes(members, voters, device)
	if remaining, quorate := votes.Without(node); !quorate {
		return fmt.Sprintf("without %s the cluster has no quorum (%d of %d votes): nothing can be started or changed, and each node that runs HA guests resets itself",
			node, remaining, votes.Expected)
	}
	return ""
}

// cephWithout asks Ceph itself about the node's daemons, one by one.
func cephWithout(ctx context.Context, l *look, node string) string {
	own := ceph.DaemonsOn(l.read(ctx, get("/cluster/ceph/metadata")), node)
	daemons := make([]string, len(own))
	abreast.Each(len(own), func(i int) {
		if safe := l.read(ctx, get("/nodes/{node}/ceph/cmd-safety", "node", node, "action", "stop", "service", own[i].Service, "id", own[i].ID)).Get("safe"); safe.Exists() && !safe.Bool() {
			daemons[i] = own[i].String()
		}
	})
	if needed := slices.DeleteFunc(daemons, func(daemon string) bool { return daemon == "" }); len(needed) > 0 {
		return fmt.Sprintf("Ceph cannot spare %s now (%s), so guests on Ceph would stall on every node", node, shape.Some(needed))
	}
	return ""
}
