// Package tasks reads the nodes' task history, and tells from a log why a task failed and what to do.
package tasks

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	// Backup is the type of a backup task.
	Backup = "vzdump"

	// wholeIndex is more than a node's index of tasks can hold. Without a limit, Proxmox sends 50.
	wholeIndex = 3000
	// smallestFullIndex is about the fewest tasks that an index holds once it has begun to drop old ones.
	smallestFullIndex = 450
)

// job is what a task and its repeats have in common. A guest's job follows it from node to node.
type job struct{ Type, ID, Node string }

func jobOf(t pve.Task) job {
	if t.Guest() != 0 {
		return job{Type: t.Type, ID: t.ID}
	}
	return job{t.Type, t.ID, t.Node}
}

// History is what the nodes remember.
type History struct {
	// Tasks are newest first.
	Tasks []pve.Task
	// Seen holds the nodes whose tasks were read, those of other users included.
	Seen map[string]bool
	// CutAt holds the time of the oldest task of each node that may have forgotten older ones.
	CutAt map[string]time.Time
}

// Read takes each node's running and ended tasks, with one GET /nodes/{node}/tasks.
func Read(ctx context.Context, survey *inventory.Survey, nodes []pve.Node) History {
	lists, read := make([][]pve.TaskRow, len(nodes)), make([]bool, len(nodes))
	survey.EachNode("tasks", nodes, func(i int) (err error) {
		lists[i], err = inventory.Try[[]pve.TaskRow](ctx, survey, nodes[i].Name, ops.GetNodeTasks{Node: nodes[i].Name, Source: "all", Limit: new(wholeIndex)})
		read[i] = err == nil
		return err
	})
	history := History{Seen: map[string]bool{}, CutAt: map[string]time.Time{}}
	for i, node := range nodes {
		history.Seen[node.Name] = read[i] && survey.Holds(ctx, "/nodes/"+node.Name, "Sys.Audit")
		if read[i] && !history.Seen[node.Name] {
			survey.Miss("other users' tasks", node.Name, "hidden without Sys.Audit on the node")
		}
		for _, row := range lists[i] {
			task, ok := row.Task()
			if !ok {
				history.Seen[node.Name] = false
				survey.Miss("some tasks", node.Name, "their ids cannot be read")
				continue
			}
			history.Tasks = append(history.Tasks, task)
			if len(lists[i]) >= smallestFullIndex {
				history.CutAt[node.Name] = task.Start
			}
		}
	}
	slices.SortStableFunc(history.Tasks, func(a, b pve.Task) int { return b.Start.Compare(a.Start) })
	return history
}

// MissBefore notes the nodes that may have forgotten tasks which began after a time.
func (h History) MissBefore(survey *inventory.Survey, since time.Time) {
	for node, cut := range h.CutAt {
		if cut.After(since) {
			survey.Miss("older tasks", node, "a node lists only its last thousand or so")
		}
	}
}

// Since keeps the tasks that began after a time, and those that still run.
func (h History) Since(since time.Time) []pve.Task {
	return slices.DeleteFunc(slices.Clone(h.Tasks), func(task pve.Task) bool { return task.Start.Before(since) && !task.Running() })
}

// Latest keeps the newest ended task of each job, so that a failure which a success has followed is gone.
func Latest(newestFirst []pve.Task) []pve.Task {
	seen := map[job]bool{}
	var latest []pve.Task
	for _, task := range newestFirst {
		if !task.Running() && !seen[jobOf(task)] {
			seen[jobOf(task)], latest = true, append(latest, task)
		}
	}
	return latest
}

// Log reads a task's log, with GET /nodes/{node}/tasks/{upid}/log.
func Log(ctx context.Context, survey *inventory.Survey, task pve.Task) (lines []tool.LogLine, err error) {
	err = survey.Do(ctx, task.Node, func(ctx context.Context, call *pve.Call) (err error) {
		lines, err = call.TaskLog(ctx, task.Node, task.UPID)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case pve.LogIsGone(lines):
		return nil, errors.New("the node no longer has the log")
	case len(lines) > 0 && int(lines[len(lines)-1].Number) > len(lines):
		survey.Miss("the middle of a log", task.Node, "it is too long to read whole")
	}
	return lines, nil
}
