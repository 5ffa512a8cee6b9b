// Package tasks reads the nodes' task history, and tells from a log why a task failed and what to do.
package tasks

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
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

// Task is a worker on a node.
type Task struct {
	UPID, Node, Type, ID, User string
	// End is zero where it is not known.
	Start, End time.Time
	// Exit is empty while the task runs.
	Exit string
}

// Running says that the task has not ended.
func (t Task) Running() bool { return t.Exit == "" }

// Succeeded is true of a task with warnings too.
func (t Task) Succeeded() bool { return tool.TaskSucceeded(t.Exit) }

// Warned says that the task succeeded with warnings.
func (t Task) Warned() bool { return t.Succeeded() && t.Exit != "OK" }

// Failed says that the task ended in an error, or without a word.
func (t Task) Failed() bool { return !t.Running() && !t.Succeeded() }

// Console says that the task is a console session, which fails whenever a browser tab is closed.
func (t Task) Console() bool {
	return strings.HasSuffix(t.Type, "proxy") || strings.HasSuffix(t.Type, "shell")
}

// Guest is the id of the guest that the task is about, or 0. A backup of several guests has none.
func (t Task) Guest() int { return pve.UPID{Type: t.Type, ID: t.ID}.Guest() }

// Job is what a task and its repeats have in common. A guest's job follows it from node to node.
type Job struct{ Type, ID, Node string }

// Job returns the task's job.
func (t Task) Job() Job {
	if t.Guest() != 0 {
		return Job{Type: t.Type, ID: t.ID}
	}
	return Job{t.Type, t.ID, t.Node}
}

// History is what the nodes remember.
type History struct {
	// Tasks are newest first.
	Tasks []Task
	// Seen holds the nodes whose tasks were read, those of other users included.
	Seen map[string]bool
	// CutAt holds the time of the oldest task of each node that may have forgotten older ones.
	CutAt map[string]time.Time
}

type taskRow struct {
	UPID   client.Text `json:"upid"`
	Status client.Text `json:"status"`
	End    client.Int  `json:"endtime"`
}

// Parse makes a running task of an id.
func Parse(id string) (Task, error) {
	upid, err := pve.ParseUPID(id)
	return Task{UPID: id, Node: upid.Node, Type: upid.Type, ID: upid.ID, User: upid.User, Start: time.Unix(upid.Start, 0)}, err
}

// Read takes each node's running and ended tasks, with one GET /nodes/{node}/tasks.
func Read(ctx context.Context, survey *inventory.Survey, nodes []inventory.Node) History {
	lists, read := make([][]taskRow, len(nodes)), make([]bool, len(nodes))
	survey.EachNode("tasks", nodes, func(i int) (err error) {
		lists[i], err = inventory.Try[[]taskRow](ctx, survey, nodes[i].Name, ops.GetNodeTasks{Node: nodes[i].Name, Source: "all", Limit: new(wholeIndex)})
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
			task, ok := row.task()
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
	slices.SortStableFunc(history.Tasks, func(a, b Task) int { return b.Start.Compare(a.Start) })
	return history
}

func (r taskRow) task() (Task, bool) {
	task, err := Parse(string(r.UPID))
	if r.End > 0 {
		task.End, task.Exit = time.Unix(int64(r.End), 0), "unexpected status"
	}
	if r.Status != "" && r.Status != "RUNNING" {
		task.Exit = client.RepairText(string(r.Status))
	}
	return task, err == nil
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
func (h History) Since(since time.Time) []Task {
	return slices.DeleteFunc(slices.Clone(h.Tasks), func(task Task) bool { return task.Start.Before(since) && !task.Running() })
}

// Latest keeps the newest ended task of each job, so that a failure which a success has followed is gone.
func Latest(newestFirst []Task) []Task {
	seen := map[Job]bool{}
	var latest []Task
	for _, task := range newestFirst {
		if !task.Running() && !seen[task.Job()] {
			seen[task.Job()], latest = true, append(latest, task)
		}
	}
	return latest
}

// Log reads a task's log, with GET /nodes/{node}/tasks/{upid}/log.
func Log(ctx context.Context, survey *inventory.Survey, task Task) (lines []tool.LogLine, err error) {
	err = survey.Do(ctx, task.Node, func(ctx context.Context, call *pve.Call) (err error) {
		lines, err = call.TaskLog(ctx, task.Node, task.UPID)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case len(lines) == 1 && strings.HasPrefix(string(lines[0].Text), "unable to open file"):
		return nil, errors.New("the node no longer has the log")
	case len(lines) > 0 && int(lines[len(lines)-1].Number) > len(lines):
		survey.Miss("the middle of a log", task.Node, "it is too long to read whole")
	}
	return lines, nil
}
