package workflow

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// ListVMs lists the VMs of the cluster or of one node, in one request.
func (Set) ListVMs(ctx context.Context, call *tool.Call, args generated.ListVMsArgs) (tool.Result, error) {
	if args.Node == "" {
		return listClusterGuests(ctx, call, gate.VM)
	}
	return listNodeGuests(ctx, call, ops.GetNodeQemu{Node: args.Node}, args.Node, gate.VM)
}

// ListContainers lists the containers of the cluster or of one node, in one request.
func (Set) ListContainers(ctx context.Context, call *tool.Call, args generated.ListContainersArgs) (tool.Result, error) {
	if args.Node == "" {
		return listClusterGuests(ctx, call, gate.Container)
	}
	return listNodeGuests(ctx, call, ops.GetNodeLxc{Node: args.Node}, args.Node, gate.Container)
}

func listClusterGuests(ctx context.Context, call *tool.Call, guestType gate.GuestType) (tool.Result, error) {
	result, err := call.Read(ctx, ops.GetClusterResources{Type: "vm"})
	if err != nil {
		return tool.Result{}, err
	}
	result.Keep = func(row gjson.Result) bool { return row.Get("type").Str == string(guestType) }
	if !bytes.Contains(result.Data, []byte(`"unknown"`)) {
		return result, nil
	}
	unknown := map[string]int{}
	for _, row := range shape.InPlace(result.Data).ForEach {
		if row.Get("status").Str == "unknown" && result.Keep(row) {
			unknown[row.Get("node").Str]++
		}
	}
	for _, node := range slices.Sorted(maps.Keys(unknown)) {
		result.Unchecked = append(result.Unchecked,
			fmt.Sprintf("node %s gives no name or state for %d %s(s): it is offline, or they are new", node, unknown[node], guestType.Noun()))
	}
	return result, nil
}

// listNodeGuests gives a node's own rows the fields that the cluster's rows have.
func listNodeGuests(ctx context.Context, call *tool.Call, list gate.Operation, node string, guestType gate.GuestType) (tool.Result, error) {
	result, err := call.Read(ctx, list)
	if err != nil {
		return tool.Result{}, err
	}
	result.Data, err = extendRows(result.Data, func(row map[string]jsontext.Value) map[string]any {
		added := map[string]any{"node": node, "type": guestType}
		if cpus, ok := row["cpus"]; ok {
			added["maxcpu"] = cpus
		}
		return added
	})
	return result, err
}

// extendRows adds fields to each of Proxmox's rows, and leaves the values that a row has as they are.
func extendRows(list jsontext.Value, fields func(row map[string]jsontext.Value) map[string]any) (jsontext.Value, error) {
	rows, err := pve.Decode[[]map[string]jsontext.Value](list)
	if err != nil {
		return nil, err
	}
	extended := make([]map[string]any, len(rows))
	for i, row := range rows {
		extended[i] = fields(row)
		for name, value := range row {
			extended[i][name] = value
		}
	}
	return json.Marshal(extended)
}
