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
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

type clusterRoll struct {
	Version client.Text `json:"version,omitzero"`
	// Cluster and Quorate are absent on a standalone host.
	Cluster client.Text    `json:"cluster,omitzero"`
	Quorate *client.Bool   `json:"quorate,omitzero"`
	Nodes   []pve.Resource `json:"nodes"`
	Guests  []pve.Resource `json:"guests"`
}

// add takes of a node's or a guest's row the few fields that are shown.
func (r *clusterRoll) add(row pve.Resource) {
	shown := pve.Resource{VMID: row.VMID, Name: row.Name, Node: row.Node, Status: row.Status, Template: row.Template, Lock: row.Lock, Uptime: row.Uptime}
	switch row.Type {
	case "node":
		r.Nodes = append(r.Nodes, shown)
	case "qemu", "lxc":
		shown.Type = row.Type
		r.Guests = append(r.Guests, shown)
	}
}

// ClusterStatus joins the version, the quorum, and the nodes and guests. Only the last are essential.
func (Set) ClusterStatus(ctx context.Context, call *pve.Call, _ generated.ClusterStatusArgs) (tool.Result, error) {
	var version struct {
		Version client.Text `json:"version"`
	}
	var roll clusterRoll
	reply, err := call.Do(ctx, ops.GetClusterResources{})
	if err == nil {
		err = pve.EachResource(reply.Data, nil, roll.add)
	}
	if err != nil {
		return tool.Result{}, err
	}
	var unchecked []string
	if err := tool.FetchInto(ctx, call, ops.GetVersion{}, &version); err != nil {
		unchecked = append(unchecked, "version: "+err.Error())
	}
	members, err := tool.Fetch[inventory.Members](ctx, call, ops.GetClusterStatus{})
	if err != nil {
		unchecked = append(unchecked, "quorum: "+err.Error())
	}
	if cluster, clustered := members.Cluster(); clustered {
		roll.Cluster, roll.Quorate = cluster.Name, &cluster.Quorate
	}
	roll.Version = version.Version
	slices.SortFunc(roll.Nodes, func(a, b pve.Resource) int { return shape.CompareNames(string(a.Node), string(b.Node)) })
	slices.SortFunc(roll.Guests, func(a, b pve.Resource) int { return cmp.Compare(a.VMID, b.VMID) })
	result := tool.Value(roll)
	result.Unchecked = unchecked
	if len(roll.Guests) == 0 {
		result.Hint = call.MissingRights(ctx, call.Tool.FilteredBy)
	}
	return result, nil
}
