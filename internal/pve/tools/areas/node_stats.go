package areas

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// NodeStats adds each node's network rates, which only its history holds, to the list of nodes.
func (Set) NodeStats(ctx context.Context, call *pve.Call, args generated.NodeStatsArgs) (tool.Result, error) {
	result, err := call.Read(ctx, ops.GetNodes{})
	if err != nil {
		return tool.Result{}, err
	}
	host, _, _ := strings.Cut(args.Node, ".")
	result.Keep = func(row gjson.Result) bool { return args.Node == "" || strings.EqualFold(row.Get("node").Str, host) }
	var names, online []string
	rows := gjson.ParseBytes(result.Data).Array()
	for _, row := range rows {
		names = append(names, row.Get("node").Str)
		if result.Keep(row) && row.Get("status").Str == "online" {
			online = append(online, row.Get("node").Str)
		}
	}
	if args.Node != "" && !slices.ContainsFunc(rows, result.Keep) {
		slices.Sort(names)
		return tool.Result{}, gate.Refusef("there is no such node; the nodes are %s", strings.Join(names, ", "))
	}
	slices.Sort(online)
	rates := make([]map[string]any, len(online))
	for i, err := range call.Each(len(online), func(i int) (err error) {
		rates[i], err = latestNetworkRates(ctx, call, online[i])
		return err
	}) {
		if err != nil {
			result.Unchecked = append(result.Unchecked, "network of "+online[i]+": "+err.Error())
		}
	}
	result.Data, err = extendRows(result.Data, func(row gjson.Result) map[string]any {
		if i := slices.Index(online, row.Get("node").Str); i >= 0 && rates[i] != nil {
			return rates[i]
		}
		return map[string]any{}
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
	return map[string]any{}, nil
}
