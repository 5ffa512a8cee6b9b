package areas

import (
	"context"
	"strings"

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
		// Proxmox answers 200 for a task that it does not know, with this as the log.
		if len(lines) == 1 && reply.Total <= 1 && strings.HasPrefix(string(lines[0].Text), "unable to open file") {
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
