package tasks

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	// mostBackupLogs caps the logs that are read whole on one node, and mostLogHeads those whose first lines are read.
	mostBackupLogs = 16
	mostLogHeads   = 64
	// headLines reach past the wait for the lock and a talkative hook script, to the command line and the first guest's name.
	headLines = 40
	// logsBeforeHeads is how many logs are read unseen, since the newest are most often the ones that are wanted.
	logsBeforeHeads = 2
)

var errTooManyLogs = errors.New("there are more than one call reads")

// Want is a success that is looked for in the logs of a node: that of any one of the guests.
type Want struct {
	Node   string
	Guests []int
	// Storage is empty for any, and Since zero for however long ago.
	Storage string
	Since   time.Time
}

func (w Want) isMetBy(attempt Attempt) bool {
	return attempt.Error == "" && attempt.To(w.Storage) && !attempt.Task.Start.Before(w.Since)
}

// BackupQuery says how far back logs are read.
type BackupQuery struct {
	// Since makes every node go back to the oldest failure since then, as a guest may have moved after it failed.
	Since time.Time
	Wants []Want
	// Anywhere looks on the other nodes too for a want that its own does not meet.
	Anywhere bool
}

// ReadBackups reads the logs of each node's backup tasks, newest first and no further than it must.
func ReadBackups(ctx context.Context, survey *inventory.Survey, newestFirst []pve.Task, query BackupQuery) Backups {
	byNode := map[string]*nodeBackups{}
	var oldestFailure time.Time
	for _, task := range newestFirst {
		if task.Type != Backup || task.Running() {
			continue
		}
		if byNode[task.Node] == nil {
			byNode[task.Node] = &nodeBackups{survey: survey, since: query.Since, heads: map[string][]tool.LogLine{}, jobsTo: map[string]bool{}}
		}
		byNode[task.Node].runs = append(byNode[task.Node].runs, task)
		if task.Failed() && !task.Start.Before(query.Since) {
			oldestFailure = task.Start
		}
	}
	for _, want := range query.Wants {
		if node := byNode[want.Node]; node != nil {
			node.wants = append(node.wants, want)
		}
	}
	names := slices.Sorted(maps.Keys(byNode))
	onEachNode := func(step func(*nodeBackups) error) Backups {
		survey.Each("backup logs", len(names), func(i int) string { return names[i] }, func(i int) error { return step(byNode[names[i]]) })
		all := Backups{Attempts: map[int][]Attempt{}}
		for _, name := range names {
			all.add(byNode[name])
		}
		for _, attempts := range all.Attempts {
			slices.SortStableFunc(attempts, func(a, b Attempt) int { return b.Task.Start.Compare(a.Task.Start) })
		}
		return all
	}
	all := onEachNode(func(n *nodeBackups) error { return n.walk(ctx, oldestFailure) })
	if unmet := slices.DeleteFunc(slices.Clone(query.Wants), all.Meets); query.Anywhere && len(unmet) > 0 {
		all = onEachNode(func(n *nodeBackups) error {
			n.wants, n.runs, n.passed = slices.Clone(unmet), slices.Concat(n.passed, n.runs), nil
			return n.walk(ctx, oldestFailure)
		})
	}
	if failures := all.Failures(); len(failures) > 0 {
		all = onEachNode(func(n *nodeBackups) error { return n.lookForMends(ctx, slices.Clone(failures)) })
	}
	return all
}

func (b *Backups) add(node *nodeBackups) {
	for _, attempt := range node.attempts {
		b.Attempts[attempt.Guest] = append(b.Attempts[attempt.Guest], attempt)
	}
	b.Broken = append(b.Broken, node.broken...)
	if node.unread.After(b.Unread) {
		b.Unread = node.unread
	}
}

// nodeBackups is the state of the walk through one node's backup tasks.
type nodeBackups struct {
	survey *inventory.Survey
	since  time.Time
	wants  []Want
	// runs are those that are still to be read, and passed the successes that nobody wanted when their turn came.
	runs, passed     []pve.Task
	logs, headsAsked int
	heads            map[string][]tool.LogLine
	// jobsTo holds the storages of the runs of several guests that the walk has come by.
	jobsTo map[string]bool
	// jobToAny says that one of them succeeded on a storage that is not known.
	jobToAny bool

	attempts []Attempt
	broken   []BackupFailure
	unread   time.Time
}

// walk goes on while a want is open, or until it has passed back. Beyond that, reaching a cap is no error:
// Unread tells the callers that need to know.
func (n *nodeBackups) walk(ctx context.Context, back time.Time) (failure error) {
	for ; len(n.runs) > 0; n.runs = n.runs[1:] {
		run := n.runs[0]
		n.wants = slices.DeleteFunc(n.wants, func(want Want) bool { return run.Start.Before(want.Since) })
		sinceFailure := !back.IsZero() && !run.Start.Before(back)
		if len(n.wants) == 0 && !sinceFailure {
			break
		}
		lines, wanted, err := n.read(ctx, run, sinceFailure)
		if err != nil && run.Start.After(n.unread) {
			n.unread = run.Start
		}
		if err != nil && failure == nil && (sinceFailure || !errors.Is(err, errTooManyLogs) && !run.Start.Before(n.since)) {
			failure = err
		}
		if wanted && (err == nil || run.Failed()) {
			n.record(run, lines)
		} else if err == nil {
			n.passed = append(n.passed, run)
		} else if run.Guest() == 0 {
			n.jobsTo[""], n.jobToAny = true, true
		}
	}
	return failure
}

// read takes as much of a run's log as is needed.
func (n *nodeBackups) read(ctx context.Context, run pve.Task, sinceFailure bool) (lines []tool.LogLine, wanted bool, err error) {
	switch {
	case run.Failed() && BackupStorage(run, nil) != "": // It never began, and its exit says all.
		return nil, true, nil
	case run.Failed():
	case run.Guest() != 0:
		if wanted = slices.ContainsFunc(n.wants, func(want Want) bool { return slices.Contains(want.Guests, run.Guest()) }); wanted {
			lines, err = n.head(ctx, run)
		}
		return lines, wanted, err
	case !sinceFailure && n.logs >= logsBeforeHeads:
		head, err := n.head(ctx, run)
		went := Attempt{Storage: BackupStorage(run, head)}
		if err != nil || !slices.ContainsFunc(n.wants, func(want Want) bool { return went.To(want.Storage) }) {
			return nil, false, err
		}
	}
	if n.logs++; n.logs > mostBackupLogs {
		return nil, true, errTooManyLogs
	}
	lines, err = Log(ctx, n.survey, run)
	return lines, true, err
}

func (n *nodeBackups) head(ctx context.Context, run pve.Task) ([]tool.LogLine, error) {
	if lines, known := n.heads[run.UPID]; known {
		return lines, nil
	}
	if n.headsAsked++; n.headsAsked > mostLogHeads {
		return nil, errTooManyLogs
	}
	lines, err := inventory.Try[[]tool.LogLine](ctx, n.survey, run.Node, ops.GetNodeTaskLog{Node: run.Node, UPID: run.UPID, Limit: new(headLines)})
	if err == nil {
		n.heads[run.UPID] = lines
	}
	return lines, err
}

func (n *nodeBackups) record(run pve.Task, lines []tool.LogLine) {
	attempts, storage := Attempts(run, lines), BackupStorage(run, lines)
	blamed := slices.ContainsFunc(attempts, func(attempt Attempt) bool { return attempt.Error != "" })
	repeated := n.jobsTo[storage] || n.jobToAny || storage == "" && len(n.jobsTo) > 0
	if run.Failed() && !repeated && !run.Start.Before(n.since) && (!blamed || run.Guest() == 0 && run.Exit != "job errors") {
		n.broken = append(n.broken, BackupFailure{Attempt{Task: run, Error: run.Exit, Storage: storage}, len(n.jobsTo) > 0})
	}
	if run.Guest() == 0 {
		n.jobsTo[storage], n.jobToAny = true, n.jobToAny || storage == "" && !run.Failed()
	}
	n.attempts = append(n.attempts, attempts...)
	thisRun := Backups{Attempts: map[int][]Attempt{}}
	thisRun.add(&nodeBackups{attempts: attempts})
	n.wants = slices.DeleteFunc(n.wants, thisRun.Meets)
}

// lookForMends goes back to the successes of single guests that were passed over, where they follow a failure of that guest.
func (n *nodeBackups) lookForMends(ctx context.Context, failures []BackupFailure) error {
	for _, run := range n.passed {
		follows := func(failure BackupFailure) bool {
			return failure.Guest == run.Guest() && run.Start.After(failure.Task.Start)
		}
		if !slices.ContainsFunc(failures, follows) {
			continue
		}
		lines, err := n.head(ctx, run)
		if err != nil {
			return err
		}
		success := Attempts(run, lines)[0]
		n.attempts = append(n.attempts, success)
		failures = slices.DeleteFunc(failures, func(failure BackupFailure) bool { return follows(failure) && success.To(failure.Storage) })
	}
	return nil
}

// Reaches says that any backup since a time would have been found: no node has forgotten it, and its log was read if it was wanted.
func (h History) Reaches(backups Backups, since time.Time) bool {
	for node, seen := range h.Seen {
		if !seen || h.CutAt[node].After(since) {
			return false
		}
	}
	return backups.Unread.Before(since)
}
