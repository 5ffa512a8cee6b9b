package areas

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/history"
)

// historyArgs are those that the tools of nodes, VMs and containers share.
type historyArgs struct{ timeframe, since, until string }

// GetNodeRRDData reads a node's history.
func (Set) GetNodeRRDData(ctx context.Context, call *pve.Call, args generated.GetNodeRRDDataArgs) (tool.Result, error) {
	return readHistory(ctx, call, historyArgs{args.Timeframe, args.Since, args.Until}, history.NodeFields(), func(timeframe string) gate.Operation {
		return ops.GetNodeRrddata{Node: args.Node, Timeframe: timeframe, Cf: args.Cf}
	})
}

// GetVMRRDData reads a VM's history.
func (Set) GetVMRRDData(ctx context.Context, call *pve.Call, args generated.GetVMRRDDataArgs) (tool.Result, error) {
	return readHistory(ctx, call, historyArgs{args.Timeframe, args.Since, args.Until}, history.GuestFields(), func(timeframe string) gate.Operation {
		return ops.GetQemuRrddata{Node: call.Guest.Node, VMID: call.Guest.ID, Timeframe: timeframe, Cf: args.Cf}
	})
}

// GetContainerRRDData reads a container's history.
func (Set) GetContainerRRDData(ctx context.Context, call *pve.Call, args generated.GetContainerRRDDataArgs) (tool.Result, error) {
	return readHistory(ctx, call, historyArgs{args.Timeframe, args.Since, args.Until}, history.GuestFields(), func(timeframe string) gate.Operation {
		return ops.GetLxcRrddata{Node: call.Guest.Node, VMID: call.Guest.ID, Timeframe: timeframe, Cf: args.Cf}
	})
}

// readHistory asks for the finest samples that reach the period, since Proxmox serves only spans that end now, and keeps those within it.
// Without since, the period has the length of the timeframe.
func readHistory(ctx context.Context, call *pve.Call, args historyArgs, fields []string, request func(timeframe string) gate.Operation) (tool.Result, error) {
	for _, field := range call.View.Fields {
		if field != shape.SampleTime && !slices.Contains(fields, field) {
			return tool.Result{}, gate.Refusef("the history has no field %q; use %s", shape.Shorten(field, 64), strings.Join(fields, ", "))
		}
	}
	now := time.Now()
	wanted, err := period.Parse(args.since, args.until, now)
	if err != nil {
		return tool.Result{}, err
	}
	if wanted == (period.Period{}) {
		return call.Read(ctx, request(args.timeframe))
	}
	wanted = wanted.OrLast(history.Named(args.timeframe).Length, now)
	timeframe := history.Reaching(now.Sub(wanted.Since))
	result, err := call.Read(ctx, request(timeframe.Name))
	result.Keep = history.Within(shape.InPlace(result.Data).Array(), wanted)
	if now.Sub(wanted.Since) > timeframe.Length {
		result.Hint = "the history reaches back only a year"
	}
	return result, err
}
