package areas

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// NodeStats adds each node's network rates, which only its history holds, to the list of nodes.
func (Set) NodeStats(ctx context.Context, call *pve.Call, args generated.NodeStatsArgs) (tool.Result, error) {
	result, err := call.Read(ctx, ops.GetNodes{})
	if err != nil {
		return tool.Result{}, err
	}
	nodes := pve.NodesIn(result.Data)
	if args.Node != "" {
		node, err := nodes.Find(args.Node)
		if err != nil {
			return tool.Result{}, err
		}
		nodes, result.Keep = pve.Nodes{node}, func(row gjson.Result) bool { return row.Get("node").Str == node.Name }
	}
	online := slices.DeleteFunc(nodes, func(node pve.Node) bool { return !node.Online() }).Names()
	rates := make([]map[string]any, len(online))
	for i, err := range call.Each(len(online), func(i int) (err error) {
		rates[i], err = latestNetworkRates(ctx, call, online[i])
		return err
	}) {
		if err != nil {
			result.Unchecked = append(result.Unchecked, "network of "+online[i]+": "+err.Error())
		}
	}
	result.Data, err = extendRows(result.Data, func(row gjson.Result) []shape.Member {
		if i := slices.Index(online, row.Get("node").Str); i >= 0 {
			return membersOf(rates[i])
		}
		return nil
	})
	return result, err
}

// latestNetworkRates takes the newest sample that is not a gap, as the very last often is.
func latestNetworkRates(ctx context.Context, call *pve.Call, node string) (map[string]any, error) {
	reply, err := call.Do(ctx, ops.GetNodeRrddata{Node: node, Timeframe: "hour", Cf: "AVERAGE"})
	if err != nil {
		return nil, err
	}
	for _, sample := range slices.Backward(gjson.ParseBytes(reply.Data).Array()) {
		if in, out := sample.Get("netin"), sample.Get("netout"); in.Type != gjson.Null && out.Type != gjson.Null {
			return map[string]any{"netin": int64(in.Float()), "netout": int64(out.Float())}, nil
		}
	}
	return nil, nil
}
