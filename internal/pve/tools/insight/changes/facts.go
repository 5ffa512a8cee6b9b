// Package changes joins the nodes' tasks and the cluster log into one timeline. Gather reads the facts, and Tell is a pure function of them.
package changes

import (
	"context"
	"fmt"
	"slices"
	"strings"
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
	f := Facts{Cluster: cluster}
	var whyNoOlder string
	var ofAllUsers bool
	survey.Together("tasks and log",
		func() { f.history = tasks.Read(ctx, survey, nodes) },
		func() { f.log, whyNoOlder = readLog(ctx, survey) },
		func() { ofAllUsers = survey.Sees(ctx, "other users' changes of VM settings", "/", "Sys.Syslog") },
	)
	f.history.MissBefore(survey, since)
	switch {
	case !ofAllUsers || whyNoOlder == "":
	case len(f.log) == 0:
		survey.Miss("changes of VM settings", "", whyNoOlder)
	case f.log[len(f.log)-1].at().After(since):
		survey.Miss("changes of VM settings before "+period.Format(f.log[len(f.log)-1].at()), "", whyNoOlder)
	}
	return f
}

// readLog says why the log goes back no further, unless it has noted a gap itself.
// Proxmox fails to parse its own log once a setting with a backslash is in it. It then tells where, and still serves the newer entries.
func readLog(ctx context.Context, survey *inventory.Survey) (log []entry, whyNoOlder string) {
	const tries, usualEntrySize = 5, 200
	read := func(most int) ([]entry, error) {
		return inventory.Try[[]entry](ctx, survey, "", ops.GetClusterLog{Max: &most})
	}
	log, err := read(wholeLog)
	whyNoOlder = "the cluster log keeps only about a thousand entries, and none over a restart of all nodes"
	for try, most := 0, wholeLog; err != nil && try < tries; try++ {
		var offset int
		_, where, _ := strings.Cut(err.Error(), "in string, at character offset ")
		if found, _ := fmt.Sscan(where, &offset); found == 0 {
			break
		}
		whyNoOlder = "Proxmox cannot read its cluster log beyond an entry that holds a backslash"
		if most = min(most*2/3, offset/usualEntrySize); most == 0 {
			return nil, whyNoOlder
		}
		log, err = read(most)
	}
	if err == nil && slices.ContainsFunc(log, func(e entry) bool { return e.Time == 0 || e.Message == "" }) {
		err = inventory.ErrFieldsLost
	}
	if err != nil {
		survey.Miss("the cluster log", "", err.Error())
		return nil, ""
	}
	slices.SortStableFunc(log, func(a, b entry) int { return int(b.Time - a.Time) })
	return log, whyNoOlder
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
