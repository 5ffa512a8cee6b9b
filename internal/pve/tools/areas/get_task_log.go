package areas

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// GetTaskLog reads part of a task's log. Both start and offset count from the log's first line,
// so next_offset can be given as either.
func (Set) GetTaskLog(ctx context.Context, call *pve.Call, args generated.GetTaskLogArgs) (tool.Result, error) {
	read := func(start, limit int) ([]tool.LogLine, int, error) {
		reply, err := call.Do(ctx, ops.GetNodeTaskLog{Node: call.Node, UPID: args.UPID, Start: &start, Limit: &limit})
		if err != nil {
			return nil, 0, err
		}
		lines, err := client.Decode[[]tool.LogLine](reply.Data)
		if reply.Total <= 1 && pve.LogIsGone(lines) {
			return nil, 0, gate.Refusef("node %s has no log for this task; check the upid against its recent tasks", call.Node)
		}
		return tool.RepairLog(lines), reply.Total, err
	}
	start, limit := call.View.Offset, args.Limit
	switch {
	case args.Tail != nil:
		_, total, err := read(0, 1)
		if err != nil {
			return tool.Result{}, err
		}
		start, limit = max(start, total-*args.Tail), *args.Tail
	case args.Start != nil:
		start = max(start, *args.Start)
	}
	lines, total, err := read(start, limit)
	if err != nil {
		return tool.Result{}, err
	}
	result := tool.Value(lines)
	result.Skipped, result.Total = start, total
	return result, nil
}
