package updates

import (
	"context"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// staleList is the age at which a package list is no longer trusted. Proxmox refreshes it each night.
const staleList = 3 * finding.Day

// refreshes is what a node's tasks tell of its package list. apt update in a shell leaves no task.
type refreshes struct {
	known bool
	// last is the newest that has ended, and good the newest that ended well. Either is zero where none is on record.
	last, good pve.Task
}

func (r refreshes) fresh(now time.Time) bool { return now.Sub(r.good.Start) < staleList }

func readRefreshes(ctx context.Context, survey *inventory.Survey, h *host) {
	const taskType, mostTasks = "aptupdate", 100
	rows, known := inventory.AskChecked(ctx, survey, "age of the package list", h.name,
		ops.GetNodeTasks{Node: h.name, Typefilter: taskType, Source: "all", Limit: new(mostTasks)},
		inventory.EveryRow(func(row pve.TaskRow) bool { _, ok := row.Task(); return ok }))
	h.refreshes.known = known
	for _, row := range rows {
		task, _ := row.Task()
		if !task.Running() && task.Start.After(h.refreshes.last.Start) {
			h.refreshes.last = task
		}
		if !task.Running() && !task.Failed() && task.Start.After(h.refreshes.good.Start) {
			h.refreshes.good = task
		}
	}
}
