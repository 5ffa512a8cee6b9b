package areas

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// ListVMs lists the VMs of the cluster or of one node, in one request.
func (Set) ListVMs(ctx context.Context, call *pve.Call, args generated.ListVMsArgs) (tool.Result, error) {
	if args.Node == "" {
		return listClusterGuests(ctx, call, pve.VM)
	}
	return listNodeGuests(ctx, call, ops.GetNodeQemu{Node: args.Node}, args.Node, pve.VM)
}

// ListContainers lists the containers of the cluster or of one node, in one request.
func (Set) ListContainers(ctx context.Context, call *pve.Call, args generated.ListContainersArgs) (tool.Result, error) {
	if args.Node == "" {
		return listClusterGuests(ctx, call, pve.Container)
	}
	return listNodeGuests(ctx, call, ops.GetNodeLxc{Node: args.Node}, args.Node, pve.Container)
}

func listClusterGuests(ctx context.Context, call *pve.Call, guestType pve.GuestType) (tool.Result, error) {
	// It takes every kind of row, since only those of the nodes tell which others are stale.
	reply, err := call.Do(ctx, ops.GetClusterResources{})
	if err != nil {
		return tool.Result{}, err
	}
	resources, offline := pve.WithoutStale(reply.Data)
	result := tool.Result{Source: shape.Source{Data: resources}, Hint: inventory.OtherClustersHint(call)}
	result.Keep = func(row gjson.Result) bool { return row.Get("type").Str == string(guestType) }
	if pve.GuestsIn(resources) == 0 {
		result.Hint = cmp.Or(call.MissingRights(ctx, call.Tool.FilteredBy), result.Hint)
	}
	if !bytes.Contains(resources, []byte(`"unknown"`)) {
		return result, nil
	}
	unknown := map[string]int{}
	for _, row := range shape.InPlace(resources).ForEach {
		if row.Get("status").Str == inventory.Unknown && result.Keep(row) {
			unknown[row.Get("node").Str]++
		}
	}
	for _, node := range slices.Sorted(maps.Keys(unknown)) {
		format := "node %s gives no name or state for %d %s(s): it sends no statistics, or they are new"
		if offline[node] {
			format = "node %s is offline, so the state of %d %s(s) is not known"
		}
		result.Unchecked = append(result.Unchecked, fmt.Sprintf(format, node, unknown[node], guestType.Noun()))
	}
	return result, nil
}

// GetClusterResources lists the cluster's guests, nodes and storages, in one request.
func (Set) GetClusterResources(ctx context.Context, call *pve.Call, args generated.GetClusterResourcesArgs) (tool.Result, error) {
	// Only guests and storages go stale, and only the whole list tells which.
	types := map[string][]string{"vm": {"qemu", "lxc"}, "storage": {"storage"}}[args.Type]
	op := ops.GetClusterResources{}
	if types == nil {
		op.Type = args.Type
	}
	result, err := call.Read(ctx, op)
	if result.Data, _ = pve.WithoutStale(result.Data); err != nil || types == nil {
		return result, err
	}
	result.Keep = func(row gjson.Result) bool { return slices.Contains(types, row.Get("type").Str) }
	if result.Hint == "" && !slices.ContainsFunc(shape.InPlace(result.Data).Array(), result.Keep) {
		result.Hint = call.MissingRights(ctx, call.Tool.FilteredBy)
	}
	return result, nil
}

// listNodeGuests gives a node's own rows the fields that the cluster's rows have.
func listNodeGuests(ctx context.Context, call *pve.Call, list gate.Operation, node string, guestType pve.GuestType) (tool.Result, error) {
	result, err := call.Read(ctx, list)
	if err != nil {
		return tool.Result{}, err
	}
	shared := membersOf(map[string]any{"node": node, "type": guestType})
	result.Data, err = extendRows(result.Data, func(row gjson.Result) []shape.Member {
		return append(shared, shape.Member{Name: "maxcpu", Value: row.Get("cpus").Raw})
	})
	return result, err
}
