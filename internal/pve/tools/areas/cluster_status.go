package areas

import (
	"cmp"
	"context"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// clusterMember is a node's or a guest's row in cluster_status.
type clusterMember struct {
	VMID     client.Int  `json:"vmid,omitzero"`
	Name     client.Text `json:"name,omitzero"`
	Type     client.Text `json:"type,omitzero"`
	Node     client.Text `json:"node"`
	Status   client.Text `json:"status"`
	Template client.Bool `json:"template,omitzero"`
	Lock     client.Text `json:"lock,omitzero"`
	Uptime   client.Int  `json:"uptime,omitzero"`
}

type clusterRoll struct {
	Version client.Text `json:"version,omitzero"`
	// Cluster and Quorate are absent on a standalone host.
	Cluster client.Text     `json:"cluster,omitzero"`
	Quorate *client.Bool    `json:"quorate,omitzero"`
	Nodes   []clusterMember `json:"nodes"`
	Guests  []clusterMember `json:"guests"`
}

// ClusterStatus joins the version, the quorum, and the nodes and guests. Only the last are essential.
func (Set) ClusterStatus(ctx context.Context, call *pve.Call, _ generated.ClusterStatusArgs) (tool.Result, error) {
	var version struct {
		Version client.Text `json:"version"`
	}
	var membership []struct {
		Type    client.Text `json:"type"`
		Name    client.Text `json:"name"`
		Quorate client.Bool `json:"quorate"`
	}
	members, err := fetchResources[clusterMember](ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	var unchecked []string
	if err := tool.FetchInto(ctx, call, ops.GetVersion{}, &version); err != nil {
		unchecked = append(unchecked, "version: "+err.Error())
	}
	if err := tool.FetchInto(ctx, call, ops.GetClusterStatus{}, &membership); err != nil {
		unchecked = append(unchecked, "quorum: "+err.Error())
	}

	roll := clusterRoll{Version: version.Version}
	for _, row := range membership {
		if row.Type == "cluster" {
			roll.Cluster, roll.Quorate = row.Name, &row.Quorate
		}
	}
	slices.SortFunc(members, func(a, b clusterMember) int {
		return cmp.Or(cmp.Compare(a.VMID, b.VMID), shape.CompareNames(string(a.Node), string(b.Node)))
	})
	for _, member := range members {
		switch member.Type {
		case "node":
			member.Type = ""
			roll.Nodes = append(roll.Nodes, member)
		case "qemu", "lxc":
			roll.Guests = append(roll.Guests, member)
		}
	}
	result := tool.Value(roll)
	result.Unchecked = unchecked
	if len(roll.Guests) == 0 {
		result.Hint = call.MissingRights(ctx, call.Tool.FilteredBy)
	}
	return result, nil
}
