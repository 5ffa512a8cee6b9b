package tasks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// mostBackupLogs caps the logs that are read on one node.
const mostBackupLogs = 16

// Attempt is one guest's part of a backup task.
type Attempt struct {
	Guest int
	Task  Task
	// Error is empty for a success.
	Error string
	// Lines are the guest's part of the log, kept for a failure.
	Lines []tool.LogLine
}

// Attempts splits the log of an ended backup task by guest. The task's exit says only "job errors".
func Attempts(task Task, lines []tool.LogLine) []Attempt {
	var attempts []Attempt
	open, from := 0, 0
	for i, line := range lines {
		if id, _ := guestAfter(line, "INFO: Starting Backup of VM "); id != 0 {
			open, from = id, i
		} else if id, _ := guestAfter(line, "INFO: Finished Backup of VM "); id != 0 {
			attempts, open = append(attempts, Attempt{Guest: id, Task: task}), 0
		} else if id, rest := guestAfter(line, "ERROR: Backup of VM "); id != 0 {
			if id != open {
				from = i
			}
			cause := strings.TrimPrefix(rest, "failed - ")
			attempts, open = append(attempts, Attempt{id, task, cause, slices.Clone(lines[from : i+1])}), 0
		}
	}
	if open != 0 && task.Failed() {
		attempts = append(attempts, Attempt{open, task, task.Exit, slices.Clone(lines[from:])})
	}
	if len(attempts) == 0 && task.Guest() != 0 {
		attempts = []Attempt{{Guest: task.Guest(), Task: task}}
		if task.Failed() {
			attempts[0].Error, attempts[0].Lines = task.Exit, lines
		}
	}
	return attempts
}

func guestAfter(line tool.LogLine, prefix string) (id int, rest string) {
	rest, found := strings.CutPrefix(string(line.Text), prefix)
	if !found {
		return 0, ""
	}
	number, rest, _ := strings.Cut(rest, " ")
	id, _ = strconv.Atoi(number)
	return id, rest
}

// Backups is what the task history says of each guest's backups.
type Backups struct {
	// Last and LastGood hold each guest's newest attempt, and its newest success.
	Last, LastGood map[int]Attempt
	// Broken are the tasks that failed as a whole, unless the node has run a job well since. Newest first.
	Broken []Task
	// Unread holds the nodes of which a log that mattered was not read.
	Unread map[string]bool
}

// ReadBackups reads the logs of each node's backup tasks, newest first, until it has found a success of
// each wanted guest of that node. With no guests wanted, it goes back to the node's oldest failure.
func ReadBackups(ctx context.Context, survey *inventory.Survey, newestFirst []Task, wanted []inventory.Guest) Backups {
	byNode := map[string]*nodeBackups{}
	for _, task := range newestFirst {
		if task.Type != Backup || task.Running() {
			continue
		}
		if byNode[task.Node] == nil {
			byNode[task.Node] = &nodeBackups{wanted: map[int]bool{}}
		}
		byNode[task.Node].runs = append(byNode[task.Node].runs, task)
	}
	for _, guest := range wanted {
		if node := byNode[guest.Node]; node != nil {
			node.wanted[guest.ID] = true
		}
	}
	// A guest may have moved since it failed, so every node is read back to the oldest failure on any.
	var back time.Time
	for _, task := range newestFirst {
		if wanted == nil && task.Type == Backup && task.Failed() {
			back = task.Start
		}
	}
	names := slices.Sorted(maps.Keys(byNode))
	survey.Each("backup logs", len(names), func(i int) string { return names[i] }, func(i int) error {
		node := byNode[names[i]]
		node.err = node.read(ctx, survey, back)
		return node.err
	})

	all := Backups{Last: map[int]Attempt{}, LastGood: map[int]Attempt{}, Unread: map[string]bool{}}
	keepNewer := func(newest map[int]Attempt, attempt Attempt) {
		if attempt.Task.Start.After(newest[attempt.Guest].Task.Start) {
			newest[attempt.Guest] = attempt
		}
	}
	for _, name := range names {
		node := byNode[name]
		all.Broken, all.Unread[name] = append(all.Broken, node.broken...), node.err != nil
		for _, attempt := range node.attempts {
			if keepNewer(all.Last, attempt); attempt.Error == "" {
				keepNewer(all.LastGood, attempt)
			}
		}
	}
	slices.SortStableFunc(all.Broken, func(a, b Task) int { return b.Start.Compare(a.Start) })
	return all
}

type nodeBackups struct {
	runs     []Task
	wanted   map[int]bool
	attempts []Attempt
	broken   []Task
	err      error
}

func (n *nodeBackups) read(ctx context.Context, survey *inventory.Survey, back time.Time) (failure error) {
	logs, jobSeen := 0, false
	for _, run := range n.runs {
		if len(n.wanted) == 0 && (back.IsZero() || run.Start.Before(back)) {
			break
		}
		var lines []tool.LogLine
		if run.Guest() == 0 || run.Failed() {
			var err error
			if logs++; logs > mostBackupLogs {
				err = fmt.Errorf("only the newest %d are read", mostBackupLogs)
			} else {
				lines, err = Log(ctx, survey, run)
			}
			if err != nil {
				failure = err
			}
		}
		attempts := Attempts(run, lines)
		blamed := slices.ContainsFunc(attempts, func(attempt Attempt) bool { return attempt.Error != "" })
		if run.Failed() && !jobSeen && (!blamed || run.Guest() == 0 && run.Exit != "job errors") {
			n.broken = append(n.broken, run)
		}
		jobSeen = jobSeen || run.Guest() == 0
		for _, attempt := range attempts {
			if n.attempts = append(n.attempts, attempt); attempt.Error == "" {
				delete(n.wanted, attempt.Guest)
			}
		}
	}
	return failure
}

// Failures lists, by guest, the attempts that failed and that no success has followed.
func (b Backups) Failures() []Attempt {
	var failures []Attempt
	for _, id := range slices.Sorted(maps.Keys(b.Last)) {
		if b.Last[id].Error != "" {
			failures = append(failures, b.Last[id])
		}
	}
	return failures
}
