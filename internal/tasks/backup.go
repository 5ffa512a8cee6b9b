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

const (
	// BackupWindow is how long a failed backup stays of interest. It covers a weekly job.
	BackupWindow = 8 * 24 * time.Hour
	// mostBackupLogs caps the logs that are read on one node.
	mostBackupLogs = 16
)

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
	// Broken are the tasks that failed as a whole, unless the node has run a job since.
	Broken []Task
	// Unread is the time of the newest log that was wanted and not read, or zero.
	Unread time.Time
}

// BackupQuery says how far back logs are read.
type BackupQuery struct {
	// Since makes every node go back to the oldest failure since then, as a guest may have moved after it failed.
	Since time.Time
	// Wanted makes each guest's own node go back to the guest's last success.
	Wanted []inventory.Guest
	// Anywhere looks on the other nodes too for a wanted guest that its own has no success of.
	Anywhere bool
}

// ReadBackups reads the logs of each node's backup tasks, newest first and no further than it must.
func ReadBackups(ctx context.Context, survey *inventory.Survey, newestFirst []Task, query BackupQuery) Backups {
	byNode := map[string]*nodeBackups{}
	var oldestFailure time.Time
	for _, task := range newestFirst {
		if task.Type != Backup || task.Running() {
			continue
		}
		if byNode[task.Node] == nil {
			byNode[task.Node] = &nodeBackups{wanted: map[int]bool{}}
		}
		byNode[task.Node].runs = append(byNode[task.Node].runs, task)
		if task.Failed() && !task.Start.Before(query.Since) {
			oldestFailure = task.Start
		}
	}
	for _, guest := range query.Wanted {
		if node := byNode[guest.Node]; node != nil {
			node.wanted[guest.ID] = true
		}
	}
	names := slices.Sorted(maps.Keys(byNode))
	readAll := func() Backups {
		survey.Each("backup logs", len(names), func(i int) string { return names[i] }, func(i int) error {
			return byNode[names[i]].read(ctx, survey, oldestFailure, query.Since)
		})
		all := Backups{Last: map[int]Attempt{}, LastGood: map[int]Attempt{}}
		for _, name := range names {
			all.add(byNode[name])
		}
		return all
	}
	all := readAll()
	missing := slices.IndexFunc(query.Wanted, func(guest inventory.Guest) bool { return all.LastGood[guest.ID].Guest == 0 })
	if !query.Anywhere || missing < 0 {
		return all
	}
	// No guest has the id 0, so each node goes on to the end of what may be read.
	for _, node := range byNode {
		node.wanted[0] = true
	}
	return readAll()
}

func (b *Backups) add(node *nodeBackups) {
	keepNewer := func(newest map[int]Attempt, attempt Attempt) {
		if attempt.Task.Start.After(newest[attempt.Guest].Task.Start) {
			newest[attempt.Guest] = attempt
		}
	}
	for _, attempt := range node.attempts {
		if keepNewer(b.Last, attempt); attempt.Error == "" {
			keepNewer(b.LastGood, attempt)
		}
	}
	b.Broken = append(b.Broken, node.broken...)
	if node.unread.After(b.Unread) {
		b.Unread = node.unread
	}
}

// nodeBackups is the state of the walk through one node's backup tasks.
type nodeBackups struct {
	// runs are those that are still to be read.
	runs    []Task
	wanted  map[int]bool
	logs    int
	jobSeen bool

	attempts []Attempt
	broken   []Task
	unread   time.Time
}

// read goes on while a guest is wanted, or until it has passed back. An unread log is an error only after since.
func (n *nodeBackups) read(ctx context.Context, survey *inventory.Survey, back, since time.Time) (failure error) {
	for ; len(n.runs) > 0 && (len(n.wanted) > 0 || !back.IsZero() && !n.runs[0].Start.Before(back)); n.runs = n.runs[1:] {
		run := n.runs[0]
		lines, err := n.log(ctx, survey, run)
		if err != nil && n.unread.IsZero() {
			if n.unread = run.Start; !run.Start.Before(since) {
				failure = err
			}
		}
		attempts := Attempts(run, lines)
		blamed := slices.ContainsFunc(attempts, func(attempt Attempt) bool { return attempt.Error != "" })
		if run.Failed() && !n.jobSeen && !run.Start.Before(since) && (!blamed || run.Guest() == 0 && run.Exit != "job errors") {
			n.broken = append(n.broken, run)
		}
		n.jobSeen = n.jobSeen || run.Guest() == 0
		for _, attempt := range attempts {
			if n.attempts = append(n.attempts, attempt); attempt.Error == "" {
				delete(n.wanted, attempt.Guest)
			}
		}
	}
	return failure
}

// log spares the request where the task's row says all: for one guest's success.
func (n *nodeBackups) log(ctx context.Context, survey *inventory.Survey, run Task) ([]tool.LogLine, error) {
	if run.Guest() != 0 && !run.Failed() {
		return nil, nil
	}
	if n.logs++; n.logs > mostBackupLogs {
		return nil, fmt.Errorf("only the newest %d are read", mostBackupLogs)
	}
	return Log(ctx, survey, run)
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
