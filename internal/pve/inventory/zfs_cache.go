package inventory

import (
	"context"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// ReadSpareCache says how much of a node's used memory is cache that ZFS gives back on demand. Only version 9 tells,
// and only in the node's history: it requests GET /nodes/{node}/rrddata.
func (s *Survey) ReadSpareCache(ctx context.Context, node pve.Node) (bytes int64, known bool) {
	// ZFS keeps a thirty-second of the memory, unless it is told otherwise.
	const floorShare = 32
	type sample struct {
		Cache *client.Float `json:"arcsize"`
	}
	samples, _ := Ask[[]sample](ctx, s, "ZFS cache", node.Name, ops.GetNodeRrddata{Node: node.Name, Timeframe: "hour", Cf: "AVERAGE"})
	for _, newest := range slices.Backward(samples) {
		if newest.Cache != nil {
			return max(min(int64(*newest.Cache), node.Mem)-node.MaxMem/floorShare, 0), true
		}
	}
	return 0, false
}
