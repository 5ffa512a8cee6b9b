package pve

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// TaskRow is a row of a node's task list.
type TaskRow struct {
	UPID   client.Text `json:"upid"`
	Status client.Text `json:"status"`
	End    client.Int  `json:"endtime"`
}

// Task says false for a row whose id cannot be read.
func (r TaskRow) Task() (Task, bool) {
	task, err := ParseUPID(string(r.UPID))
	if r.Status == "RUNNING" {
		r.Status = ""
	}
	if r.End > 0 {
		task.End = time.Unix(int64(r.End), 0)
	}
	if r.End > 0 || r.Status != "" {
		task = task.Ended(r.Status)
	}
	return task, err == nil
}

// Started says that these credentials started a task.
func (r Reader) Started(task Task) bool {
	identity := r.session.Gate().Identity()
	return task.User == cmp.Or(identity.TokenID, identity.User)
}

// IsRoot says that the credentials are root@pam's own login, for which Proxmox keeps some settings. No token is.
func (r Reader) IsRoot() bool {
	identity := r.session.Gate().Identity()
	return identity.User == "root@pam" && identity.TokenID == ""
}

// follows says that a task began after another. Within one second of one node, the kernel's clock tells.
func (t Task) follows(other Task) bool {
	return t.Start.After(other.Start) || t.Start.Equal(other.Start) && (t.Node != other.Node || t.ProcessStart > other.ProcessStart)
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
	rows, err := client.Decode[[]TaskRow](reply.Data)
	var tasks []Task
	for _, row := range rows {
		if task, ok := row.Task(); ok {
			tasks = append(tasks, task)
		}
	}
	SortTasks(tasks)
	return tasks, err
}

// TasksAfter is Tasks for those that began after another, which may be of another node.
func (r Reader) TasksAfter(ctx context.Context, node string, guest int, other Task) ([]Task, error) {
	tasks, err := r.Tasks(ctx, node, guest, max(other.Start.Unix(), 1))
	return slices.DeleteFunc(tasks, func(task Task) bool { return !task.follows(other) }), err
}

// SortTasks puts the newest first.
func SortTasks(tasks []Task) {
	slices.SortStableFunc(tasks, func(a, b Task) int {
		return cmp.Or(b.Start.Compare(a.Start), cmp.Compare(b.ProcessStart, a.ProcessStart))
	})
}
