package health

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

type zfsPool struct {
	Name   client.Text `json:"name"`
	Health client.Text `json:"health"`

	detail vdev
}

// vdev is a part of the tree of a pool's devices. A heading, such as spares, has no state, and only the root has Errors.
type vdev struct {
	Name   client.Text `json:"name"`
	State  client.Text `json:"state"`
	Errors client.Text `json:"errors"`
	// Proxmox reads a count such as 1.2K as 1.2.
	Read     client.Float `json:"read"`
	Write    client.Float `json:"write"`
	Checksum client.Float `json:"cksum"`
	Children []vdev       `json:"children"`
}

// readZFSPools takes the detail of each pool that the list calls ONLINE, which it does of one that has lost data too.
func readZFSPools(ctx context.Context, survey *inventory.Survey, node string) []zfsPool {
	pools := askIfInstalled[[]zfsPool](ctx, survey, "ZFS", node, ops.GetNodeDisksZFS{Node: node})
	for i, pool := range pools {
		if pool.Health == "ONLINE" {
			pools[i].detail, _ = inventory.Ask[vdev](ctx, survey, "errors in ZFS pools", node, ops.GetNodeDisksZFSByName{Node: node, Name: string(pool.Name)})
		}
	}
	return pools
}

// faults words what is wrong with the devices below.
func (v vdev) faults() []string {
	var faults []string
	for _, child := range v.Children {
		switch {
		case !slices.Contains([]client.Text{"", "ONLINE", "AVAIL", "INUSE"}, child.State):
			faults = append(faults, fmt.Sprintf("%s is %s", child.Name, child.State))
		case child.Read+child.Write+child.Checksum > 0:
			faults = append(faults, fmt.Sprintf("%s has errors (read %g, write %g, checksum %g)", child.Name, child.Read, child.Write, child.Checksum))
		}
		faults = append(faults, child.faults()...)
	}
	return faults
}

func (j *judge) pools(node string, h host) {
	for _, pool := range h.pools {
		subject, status := node+" "+string(pool.Name), "Run zpool status -v "+string(pool.Name)
		switch lost, faults := string(pool.detail.Errors), pool.detail.faults(); {
		case pool.Health != "" && pool.Health != "ONLINE":
			j.Add(finding.Critical, "zfs_pool", subject, "the ZFS pool is "+string(pool.Health), "Run zpool status, and replace the failed disk.")
		case lost != "" && lost != "No known data errors":
			j.Add(finding.Critical, "zfs_errors", subject, "ONLINE, with data that is lost: "+lost, status+", and restore what it names from a backup.")
		case len(faults) > 0:
			j.Add(finding.Warning, "zfs_errors", subject, "ONLINE, but "+strings.Join(faults, "; "), status+"; check the disk and its cable, then scrub and clear the pool.")
		}
	}
	for _, pool := range h.thinPools {
		pool.JudgeMetadata(&j.List, node, false)
	}
}
