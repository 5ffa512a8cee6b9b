package areas

import (
	"context"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// ListStorage lists one node's storages, or the cluster's definitions joined with their usage.
func (Set) ListStorage(ctx context.Context, call *pve.Call, args generated.ListStorageArgs) (tool.Result, error) {
	if args.Node != "" {
		return call.Read(ctx, ops.GetNodeStorage{Node: args.Node})
	}
	var result tool.Result
	var cluster inventory.Cluster
	var err, usageErr error
	abreast.Run(
		func() { result, err = call.Read(ctx, ops.GetStorage{}) },
		func() { cluster, usageErr = inventory.Read(ctx, call) },
	)
	if err != nil {
		return tool.Result{}, err
	}
	if usageErr != nil {
		result.Unchecked = []string{"usage: " + usageErr.Error()}
		return result, nil
	}
	byStorage := map[string][]inventory.Storage{}
	for _, row := range cluster.Storages {
		byStorage[row.ID] = append(byStorage[row.ID], row)
	}
	result.Data, err = extendRows(result.Data, func(definition gjson.Result) []shape.Member {
		return membersOf(storageUsageFields(byStorage[definition.Get("storage").Str]))
	})
	return result, err
}

// storageUsageFields sums a storage's usage over the nodes that report it. A shared one counts once.
func storageUsageFields(rows []inventory.Storage) map[string]any {
	type usage struct {
		Used  int64 `json:"used"`
		Total int64 `json:"total"`
	}
	var sum usage
	var silent []string
	byNode := map[string]usage{}
	for _, row := range rows {
		switch {
		case !row.Available || row.Total == 0:
			silent = append(silent, row.Node)
		case row.Shared:
			sum = usage{row.Used, row.Total}
		default:
			sum = usage{sum.Used + row.Used, sum.Total + row.Total}
			byNode[row.Node] = usage{row.Used, row.Total}
		}
	}
	fields := map[string]any{}
	if sum.Total > 0 {
		fields["used"], fields["total"], fields["avail"] = sum.Used, sum.Total, sum.Total-sum.Used
	}
	if len(byNode) > 1 {
		fields["usage_by_node"] = byNode
	}
	if len(silent) > 0 {
		fields["usage_unknown_on"] = silent
	}
	return fields
}
