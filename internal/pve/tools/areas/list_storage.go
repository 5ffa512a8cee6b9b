package areas

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// storageOnNode is a storage row of /cluster/resources. A shared storage has one for each node.
type storageOnNode struct {
	Storage client.Text `json:"storage"`
	Node    client.Text `json:"node"`
	Status  client.Text `json:"status"`
	Shared  client.Bool `json:"shared"`
	Used    client.Int  `json:"disk"`
	Total   client.Int  `json:"maxdisk"`
}

// ListStorage lists one node's storages, or the cluster's definitions joined with their usage.
func (Set) ListStorage(ctx context.Context, call *pve.Call, args generated.ListStorageArgs) (tool.Result, error) {
	if args.Node != "" {
		return call.Read(ctx, ops.GetNodeStorage{Node: args.Node})
	}
	var result tool.Result
	var rows []storageOnNode
	var err, usageErr error
	abreast.Run(
		func() { result, err = call.Read(ctx, ops.GetStorage{}) },
		func() { rows, usageErr = fetchResources[storageOnNode](ctx, call) },
	)
	if err != nil {
		return tool.Result{}, err
	}
	if usageErr != nil {
		result.Unchecked = []string{"usage: " + usageErr.Error()}
		return result, nil
	}
	rows = slices.DeleteFunc(rows, func(row storageOnNode) bool { return row.Storage == "" })
	slices.SortFunc(rows, func(a, b storageOnNode) int { return shape.CompareNames(string(a.Node), string(b.Node)) })
	byStorage := map[string][]storageOnNode{}
	for _, row := range rows {
		byStorage[string(row.Storage)] = append(byStorage[string(row.Storage)], row)
	}
	result.Data, err = extendRows(result.Data, func(definition gjson.Result) map[string]any {
		return storageUsageFields(byStorage[definition.Get("storage").Str])
	})
	return result, err
}

// storageUsageFields sums a storage's usage over the nodes that report it. A shared one counts once.
func storageUsageFields(rows []storageOnNode) map[string]any {
	type usage struct {
		Used  client.Int `json:"used"`
		Total client.Int `json:"total"`
	}
	var sum usage
	var silent []client.Text
	byNode := map[client.Text]usage{}
	for _, row := range rows {
		switch {
		case row.Status != "available" || row.Total == 0:
			silent = append(silent, row.Node)
		case bool(row.Shared):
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
