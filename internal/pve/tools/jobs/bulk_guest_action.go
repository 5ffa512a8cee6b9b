package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	// bulkUncounted is the most guests that need no expect_count.
	bulkUncounted = 10
	// bulkMost keeps the outcome of every guest within one result.
	bulkMost = 150
)

// The outcomes for one guest.
const (
	bulkSucceeded = "succeeded"
	bulkPlanned   = "planned"
	bulkUnchanged = "unchanged"
	bulkSkipped   = "skipped"
	bulkFailed    = "failed"
	bulkRunning   = "running"
	bulkWaiting   = "waiting"
)

type bulkRow struct {
	VMID    int    `json:"vmid"`
	Name    string `json:"name,omitempty"`
	Outcome string `json:"outcome"`
	Detail  string `json:"detail,omitempty"`
	// UPID is shown for a task that has not succeeded.
	UPID string `json:"upid,omitempty"`
}

type bulkReport struct {
	jobOutcome
	Counts    map[string]int `json:"counts"`
	Guests    []bulkRow      `json:"guests"`
	Unchecked []string       `json:"unchecked,omitempty"`
}

// BulkGuestAction does one thing to each chosen guest.
func (Set) BulkGuestAction(ctx context.Context, call *pve.Call, args generated.BulkGuestActionArgs) (tool.Result, error) {
	job := bulkJob{call: call, args: args, began: time.Now()}
	if err := job.checkArguments(); err != nil {
		return tool.Result{}, err
	}
	if args.Action == actionDeleteSnapshots {
		if err := job.prepareDeletion(); err != nil {
			return tool.Result{}, err
		}
	}
	if job.mayAsk() {
		if err := call.ConfirmFirst(ctx); err != nil {
			return tool.Result{}, err
		}
	}
	guests, unchecked, err := job.choose(ctx)
	// A choice that was cut short would take the guests that it has not read for lost.
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		since := cmp.Or(tool.OrZero(args.Since), int(job.began.Unix()))
		return continueOr(ctx, call, job.arguments().With("query", cmp.Or(args.Query, "*")).With("since", since), err)
	}
	report := job.report(ctx, guests, job.run(ctx, guests))
	if report.Unchecked = unchecked; len(unchecked) > 0 && report.Detail == "" {
		report.Detail = "guests may have been left out; see unchecked"
	}
	return report.result(call, report), nil
}

type bulkJob struct {
	call  *pve.Call
	args  generated.BulkGuestActionArgs
	began time.Time
	// cutoff is the time before which snapshots are deleted, or zero.
	cutoff time.Time
}

// arguments are those of the next call. A deletion gets a fixed time, so that it takes no snapshot that its first call did not list.
func (j bulkJob) arguments(without ...string) tool.Continuation {
	next := j.call.Continue(without...)
	// A node's clock may be a little ahead of this one.
	const slack = 2 * time.Minute
	if j.args.Action == actionDeleteSnapshots {
		next.With("older_than", period.Format(cmp.Or(j.cutoff, j.began.Add(slack))))
	}
	return next
}

// mayAsk says that the action can need a confirmation for some guest: by the policy, or as one that may end in a cut of the power.
func (j bulkJob) mayAsk() bool {
	mayCut := j.args.Action == "shutdown" || j.args.Action == "reboot"
	if noTime := j.args.Timeout != nil && *j.args.Timeout == 0; mayCut && (noTime || j.call.PersonConfirms()) {
		return true
	}
	return slices.ContainsFunc([]pve.GuestType{pve.VM, pve.Container}, func(kind pve.GuestType) bool {
		return j.call.Destructive(j.operation(pve.Guest{ID: guestconf.LowestID, Type: kind, Node: "node"}))
	})
}

func (j bulkJob) checkArguments() error {
	args := j.args
	if args.Query+args.Tag+args.Pool+args.Node+args.Status+args.Type+gate.Text(args.Since) == "" || args.Since != nil && args.Query == "" {
		return gate.Refusef(`no guests are chosen, and that never means all; give query, tag, pool, node, status or type, or query="*" for every guest`)
	}
	for _, option := range []struct {
		name, actions   string
		given, required bool
	}{
		{"snapname", "snapshot " + actionDeleteSnapshots, args.Snapname != "", args.Action == "snapshot"},
		{"older_than", actionDeleteSnapshots, args.OlderThan != "", false},
		{"storage", "backup", args.Storage != "", true},
		{"tags", "add_tag remove_tag", len(apispec.SplitList(args.Tags)) > 0, true},
		{"timeout", "shutdown reboot", args.Timeout != nil, false},
	} {
		switch applies := slices.Contains(strings.Fields(option.actions), args.Action); {
		case applies && option.required && !option.given:
			return gate.Refusef("the action %s needs %s; give it", args.Action, option.name)
		case !applies && option.given:
			return gate.Refusef("%s is not for the action %s, and chooses no guests; leave it out", option.name, args.Action)
		}
	}
	return nil
}

// choose selects on what the nodes say now. A guest that could not be read counts as chosen if its id,
// pool or last known name and tags match; it then fails, so that it is not passed over in silence.
func (j bulkJob) choose(ctx context.Context) (guests []inventory.Guest, unchecked []string, err error) {
	args := j.args
	var cluster inventory.Cluster
	var hint string
	abreast.Run(
		func() { cluster, err = inventory.Read(ctx, j.call) },
		func() { hint = j.call.MissingRights(ctx, []string{"VM.Audit"}) },
	)
	if err != nil {
		return nil, nil, err
	}
	survey := jobSurvey(j.call, cluster)
	within, err := survey.Select(ctx, cluster.Guests, inventory.Selector{Pool: args.Pool, Node: args.Node, Type: args.Type})
	if err != nil {
		return nil, nil, err
	}
	ids, onlyIDs := idsIn(args.Query)
	nodes := nodesOf(within.Guests, func(guest inventory.Guest) bool { return !onlyIDs || slices.Contains(ids, guest.ID) })
	selection, err := survey.Select(ctx, survey.Refresh(ctx, cluster.Guests, nodes...), inventory.Selector{
		Query: args.Query, Tag: args.Tag, Pool: args.Pool, Node: args.Node, Status: args.Status, Type: args.Type,
	})
	if err != nil {
		return nil, nil, err
	}
	for _, id := range ids {
		if _, exists := cluster.Guest(id); !exists {
			survey.Miss("existence", strconv.Itoa(id), "no such guest can be seen")
		}
	}
	if hint != "" && (!onlyIDs || len(selection.Guests) == 0) {
		survey.Miss("other guests", "", hint)
	}
	unchecked = survey.Unchecked()
	return selection.Guests, unchecked, j.checkCount(selection.Guests, unchecked)
}

func (j bulkJob) checkCount(guests []inventory.Guest, unchecked []string) error {
	count, expected, unseen := len(guests), tool.OrZero(j.args.ExpectCount), ""
	if len(unchecked) > 0 {
		unseen = " (not seen: " + strings.Join(unchecked, "; ") + ")"
	}
	switch {
	case count == 0:
		return gate.Refusef("no guest matches%s, so nothing was done; try the selection with find_guests", unseen)
	case count > bulkMost:
		return gate.Refusef("%d guests match, and one job takes at most %d; split it, for example by node", count, bulkMost)
	case expected > 0 && count != expected:
		return gate.Refusef("%d guests match (%s)%s, not the %d of expect_count, so nothing was done; check the selection with dry_run", count, inventory.Labels(guests), unseen, expected)
	}
	// A dry run is how to learn the count.
	if expected == 0 && count > bulkUncounted && !j.call.AskedDryRun() {
		return gate.Refusef("%d guests match (%s), so nothing was done; if all are meant, repeat the call with expect_count=%d", count, inventory.Labels(guests), count)
	}
	return nil
}

// run works on a few guests at a time. One whose task outlasts the call keeps its place, in the next call too.
func (j bulkJob) run(ctx context.Context, guests []inventory.Guest) []bulkRow {
	rows := make([]bulkRow, len(guests))
	for i, guest := range guests {
		rows[i] = bulkRow{VMID: guest.ID, Name: guest.Name, Outcome: bulkWaiting}
		j.call.NoteFound(guest.Guest)
	}
	lanes := j.args.Parallel
	if j.call.DryRun() {
		lanes = abreast.Lanes
		defer j.call.SortSteps(func(step gate.Step) int { return pve.GuestOf(step.Request).ID })
		// The fences then have the facts of all, in a few requests.
		j.call.Fenced(ctx, idsOf(guests)...)
	}
	var taken, ended atomic.Int64
	taken.Store(int64(lanes))
	j.call.Each(min(lanes, len(guests)), func(i int) error {
		for ; i < len(guests) && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
			row := &rows[i]
			row.Outcome, row.Detail = bulkFailed, "a fault in the server; check the guest" // What a panic leaves.
			row.Outcome, row.Detail, row.UPID = j.act(ctx, guests[i])
			j.call.Progress("%s: guest %d %s (%d of %d)", j.args.Action, row.VMID, row.Outcome, ended.Add(1), len(guests))
			if !j.call.DryRun() && (row.Outcome == bulkRunning || row.Outcome == bulkWaiting || time.Now().After(j.call.Until)) {
				break
			}
		}
		return nil
	})
	return rows
}

func (j bulkJob) report(ctx context.Context, guests []inventory.Guest, rows []bulkRow) bulkReport {
	report := bulkReport{jobOutcome: jobOutcome{State: tool.StateSucceeded}, Counts: map[string]int{}, Guests: rows}
	var left []inventory.Guest
	// since is read from the tasks, as this machine's clock may differ from the nodes'.
	since := tool.OrZero(j.args.Since)
	for i, row := range rows {
		report.Counts[row.Outcome]++
		if upid, err := pve.ParseUPID(row.UPID); err == nil && (since == 0 || int(upid.Start.Unix()) < since) {
			since = int(upid.Start.Unix())
		}
		switch row.Outcome {
		case bulkRunning, bulkWaiting:
			left = append(left, guests[i])
		case bulkSucceeded:
			rows[i].UPID = ""
		}
	}
	if failed := report.Counts[bulkFailed]; failed > 0 {
		report.State, report.Detail = tool.StateFailed, fmt.Sprintf("%d of %d guests failed, and are not tried again", failed, len(rows))
	}
	if len(left) > 0 && !j.call.DryRun() {
		if since == 0 && len(j.taskTypes()) > 0 {
			since = int(j.beginning(ctx, left))
		}
		report.State = tool.StateInProgress
		report.Continue = j.arguments("tag", "pool", "node", "status", "type").
			With("query", joined(idsOf(left), ",")).With("expect_count", len(left)).With("since", since)
		if j.args.Action == actionDeleteSnapshots {
			j.call.Approving(report.Continue)
		}
	}
	return report
}

// beginning dates a job that has no task yet, so that a continuation which is sent twice knows the tasks of its first time.
// It is the start of the nodes' newest task, and after each that an earlier job has ended on these guests.
func (j bulkJob) beginning(ctx context.Context, guests []inventory.Guest) int64 {
	// No clock that a cluster works with is that far off.
	const recent = 24 * time.Hour
	nodes := nodesOf(guests, func(guest inventory.Guest) bool { return guest.Status != inventory.Unknown })
	since, lists := j.began.Add(-recent).Unix(), make([][]pve.Task, len(nodes))
	if abreast.Try(len(nodes), func(i int) (err error) {
		lists[i], err = j.call.Tasks(ctx, nodes[i], 0, since)
		return err
	}) != nil {
		return j.began.Unix()
	}
	for _, task := range slices.Concat(lists...) {
		isLeft := func(guest inventory.Guest) bool { return strconv.Itoa(guest.ID) == task.ID }
		switch {
		case task.Running():
		case j.call.Started(task) && slices.Contains(j.taskTypes(), task.Type) && slices.ContainsFunc(guests, isLeft):
			since = max(since, task.Start.Unix()+1)
		default:
			since = max(since, task.Start.Unix())
		}
	}
	return since
}
