package pve

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// Task is a row of a node's task list.
type Task struct {
	UPID
	// Raw is the id as Proxmox wrote it.
	Raw             string
	Running, Failed bool
	// End is in seconds since the epoch, and zero while it runs.
	End int64
	// Own says that these credentials started it.
	Own bool
}

// follows says that a task began after another. Within one second of one node, the kernel's clock tells.
func (t Task) follows(other UPID) bool {
	return t.Start > other.Start || t.Start == other.Start && (t.Node != other.Node || t.ProcessStart > other.ProcessStart)
}

// Tasks lists a node's running tasks, and those begun since a time unless that is zero, the newest first.
// A guest's id other than zero narrows the list. Other users' tasks are hidden without Sys.Audit on the node.
func (r Reader) Tasks(ctx context.Context, node string, guest int, since int64) ([]Task, error) {
	const nodeKeeps = "2000"
	query := url.Values{"node": {node}, "source": {"active"}, "limit": {nodeKeeps}}
	if since > 0 {
		query.Set("source", "all")
		query.Set("since", strconv.FormatInt(since, 10))
	}
	if guest != 0 {
		query.Set("vmid", strconv.Itoa(guest))
	}
	reply, err := r.session.Lookup(ctx, gate.Request{Operation: "GET /nodes/{node}/tasks", Params: query})
	if err != nil {
		return nil, err
	}
	rows, err := client.Decode[[]struct {
		UPID   client.Text `json:"upid"`
		Status client.Text `json:"status"`
		End    client.Int  `json:"endtime"`
	}](reply.Data)
	identity := r.session.Gate().Identity()
	var tasks []Task
	for _, row := range rows {
		if upid, err := ParseUPID(string(row.UPID)); err == nil {
			running := row.End == 0
			tasks = append(tasks, Task{
				UPID: upid, Raw: string(row.UPID), End: int64(row.End), Running: running, Failed: !running && !tool.TaskSucceeded(string(row.Status)),
				Own: upid.User == cmp.Or(identity.TokenID, identity.User),
			})
		}
	}
	SortTasks(tasks)
	return tasks, err
}

// TasksAfter is Tasks for those that began after another, which may be of another node.
func (r Reader) TasksAfter(ctx context.Context, node string, guest int, other UPID) ([]Task, error) {
	tasks, err := r.Tasks(ctx, node, guest, max(other.Start, 1))
	return slices.DeleteFunc(tasks, func(task Task) bool { return !task.follows(other) }), err
}

// SortTasks puts the newest first.
func SortTasks(tasks []Task) {
	slices.SortStableFunc(tasks, func(a, b Task) int {
		return cmp.Or(cmp.Compare(b.Start, a.Start), cmp.Compare(b.ProcessStart, a.ProcessStart))
	})
}
