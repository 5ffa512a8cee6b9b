// Package changes joins the nodes' tasks and the cluster log into one timeline. Gather reads the facts, and Tell is a pure function of them.
package changes

import (
	"context"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

// wholeLog is more entries than the cluster log can hold. Without a limit, Proxmox sends 50.
const wholeLog = 5000

// entry is a line of the cluster log.
type entry struct {
	Time client.Int  `json:"time"`
	Node client.Text `json:"node"`
	User client.Text `json:"user"`
	// PID is that of the task's worker, for a line that a task wrote.
	PID     client.Int  `json:"pid"`
	Message client.Text `json:"msg"`
}

func (e entry) at() time.Time { return time.Unix(int64(e.Time), 0) }

// Facts are all that was seen. What could not be read is noted in the survey.
type Facts struct {
	inventory.Cluster
	history tasks.History
	// log is newest first.
	log []entry
}

// Gather makes one request for each of the nodes, and one for the log.
func Gather(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, nodes pve.Nodes, since time.Time) Facts {
	const topic = "the cluster log"
	f := Facts{Cluster: cluster}
	var logRead, logWhole bool
	survey.Together("tasks and log",
		func() { f.history = tasks.Read(ctx, survey, nodes) },
		func() {
			f.log, logRead = inventory.Ask[[]entry](ctx, survey, topic, "", ops.GetClusterLog{Max: new(wholeLog)})
		},
		func() { logWhole = survey.Sees(ctx, "other users' changes of VM settings", "/", "Sys.Syslog") },
	)
	f.history.MissBefore(survey, since)
	all := len(f.log)
	f.log = slices.DeleteFunc(f.log, func(e entry) bool { return e.Time == 0 || e.Message == "" })
	slices.SortStableFunc(f.log, func(a, b entry) int { return int(b.Time - a.Time) })
	switch {
	case len(f.log) < all:
		survey.Miss(topic, "", "cannot use the reply: some entries lack their time or text")
	case !logRead || !logWhole:
	case len(f.log) == 0:
		survey.Miss("changes of VM settings", "", "the cluster log is empty, as after a restart of all nodes")
	case f.log[len(f.log)-1].at().After(since):
		survey.Miss("changes of VM settings before "+period.Format(f.log[len(f.log)-1].at()), "", "the cluster log keeps only about a thousand entries, and none over a restart of all nodes")
	}
	return f
}

// Reach is the time of the oldest entry of each source. One without any is left out.
type Reach struct {
	ClusterLog string `json:"cluster_log,omitempty"`
	// Tasks is by node.
	Tasks map[string]string `json:"tasks"`
}

// Reach says how far back the facts go.
func (f Facts) Reach() Reach {
	oldest := map[string]time.Time{}
	for _, task := range f.history.Tasks {
		oldest[task.Node] = task.Start
	}
	reach := Reach{Tasks: map[string]string{}}
	for node, start := range oldest {
		reach.Tasks[node] = period.Format(start)
	}
	if len(f.log) > 0 {
		reach.ClusterLog = period.Format(f.log[len(f.log)-1].at())
	}
	return reach
}
