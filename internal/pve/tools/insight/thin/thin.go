// Package thin reads a node's LVM thin pools, and judges their metadata for the checks that report it.
package thin

import (
	"context"
	"fmt"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// Pool is a row of GET /nodes/{node}/disks/lvmthin. Sizes are bytes.
type Pool struct {
	Group        client.Text `json:"vg"`
	Volume       client.Text `json:"lv"`
	Size         client.Int  `json:"lv_size"`
	Used         client.Int  `json:"used"`
	MetadataSize client.Int  `json:"metadata_size"`
	MetadataUsed client.Int  `json:"metadata_used"`
}

// Read asks only a node that has a storage on a thin pool.
func Read(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, node string) []Pool {
	const topic = "thin pools"
	if !slices.ContainsFunc(cluster.Storages, func(s inventory.Storage) bool { return s.Node == node && s.Type == "lvmthin" }) {
		return nil
	}
	pools, _ := inventory.Ask[[]Pool](ctx, survey, topic, node, ops.GetNodeDisksLvmthin{Node: node})
	if slices.ContainsFunc(pools, func(pool Pool) bool { return pool.MetadataSize == 0 }) {
		survey.Miss(topic, node, "cannot use the reply: it lacks the size of the metadata")
	}
	return pools
}

// JudgeMetadata reports metadata that is nearly full. With foresight it also reports metadata that is half full, and would run out before the data does.
func (p Pool) JudgeMetadata(findings *finding.List, node string, foresight bool) {
	const half = 50
	name := string(p.Group + "/" + p.Volume)
	metadata, data := inventory.Percent(int64(p.MetadataUsed), int64(p.MetadataSize)), inventory.Percent(int64(p.Used), int64(p.Size))
	evidence := fmt.Sprintf("the thin pool's metadata is %d%% used, %s free", metadata, finding.Size(int64(p.MetadataSize-p.MetadataUsed)))
	severity, short := finding.Over(metadata, finding.SpaceWarning, finding.SpaceCritical)
	if !short && foresight && metadata >= half && metadata > data {
		short, evidence = true, fmt.Sprintf("%s, and its data only %d%%: the metadata will run out first", evidence, data)
	}
	if short {
		findings.Add(severity, "thin_metadata", node+" "+name, evidence, "Run lvextend --poolmetadatasize +1G "+shape.ShellWord(name)+"; every disk in it stops when that is full.")
	}
}
