package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/placement"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

type drainMove struct {
	VMID   int    `json:"vmid"`
	Name   string `json:"name,omitempty"`
	Target string `json:"target"`
}

type drainBlocker struct {
	VMID   int    `json:"vmid"`
	Name   string `json:"name,omitempty"`
	Reason string `json:"reason"`
}

// drainReturn is the call that puts a guest back.
type drainReturn struct {
	Tool      string `json:"tool"`
	Arguments struct {
		VMID           string `json:"vmid"`
		Target         string `json:"target"`
		WithLocalDisks bool   `json:"with_local_disks,omitzero"`
		Restart        bool   `json:"restart,omitzero"`
	} `json:"arguments"`
	// Left is when the guest left the drained node.
	Left string `json:"left"`
}

type drainReport struct {
	jobOutcome
	Node string `json:"node"`
	// Empty is set once the node has been looked at again.
	Empty *bool `json:"empty,omitempty"`
	// Moves are those that this call has made, or that a dry run would make.
	Moves    []drainMove    `json:"moves"`
	Blockers []drainBlocker `json:"blockers,omitempty"`
	// Problems are guests that have left, and may not be running as they did before.
	Problems  []drainBlocker `json:"problems,omitempty"`
	PutBack   []drainReturn  `json:"put_back,omitempty"`
	HACommand string         `json:"ha_maintenance_command,omitempty"`
	Unchecked []string       `json:"unchecked,omitempty"`
}

type drainJob struct {
	call    *tool.Call
	args    generated.DrainNodeArgs
	node    string
	cluster inventory.Cluster
	// left are the guests that have neither moved nor failed to; stays says why a guest is still there.
	left   []int
	stays  map[int]string
	report drainReport
}

// DrainNode moves a node's guests away, one at a time, so that each plan starts from a cluster at rest.
func (Set) DrainNode(ctx context.Context, call *tool.Call, args generated.DrainNodeArgs) (tool.Result, error) {
	j := &drainJob{call: call, args: args, stays: map[int]string{}}
	if err := j.run(ctx); err != nil {
		return tool.Result{}, err
	}
	return j.report.result(call, j.report), nil
}

func (j *drainJob) run(ctx context.Context) (err error) {
	if j.cluster, err = inventory.Read(ctx, j.call); err != nil {
		return err
	}
	if j.node, err = onlineNode(j.cluster, j.args.Node); err != nil {
		return err
	}
	j.report.Node = j.node
	chosen, _ := idsIn(j.args.Guests)
	for _, guest := range j.cluster.Guests {
		if guest.Node == j.node && (len(chosen) == 0 || slices.Contains(chosen, guest.ID)) {
			j.left = append(j.left, guest.ID)
		}
	}
	if len(j.cluster.Nodes) == 1 && len(j.left) > 0 {
		return gate.Refusef("%s is a standalone host, so its guests have nowhere to go; shut them down with bulk_guest_action instead", j.node)
	}
	// A task that cannot be followed is no obstacle: whatever is running is waited for next.
	if receipt, err := unlessDry(j.call).FollowTask(ctx, j.args.UnderWay); err == nil && j.noteMove(receipt) {
		return nil
	}
	if busy, err := j.awaitRest(ctx); busy && !j.call.DryRun() || err != nil {
		return err
	}
	moves, err := j.plan(ctx)
	if err != nil {
		return err
	}
	for i, move := range moves {
		if i > 0 && !j.call.DryRun() && (time.Now().After(j.call.Until) || ctx.Err() != nil) {
			j.pause("more guests are to be moved", "")
			return nil
		}
		if paused := j.move(ctx, move); paused {
			return nil
		}
	}
	j.finish(ctx)
	return nil
}

// move makes one move, and says whether the call ends with it.
func (j *drainJob) move(ctx context.Context, move placement.Move) (paused bool) {
	first, _ := j.cluster.Guest(move.Guests[0])
	j.call.Progress("moving %s to %s", first.Guest, move.Target)
	receipt, err := j.call.Send(ctx, j.migration(first, move.Target))
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok && refusal.Limit == gate.LimitRate {
		j.pause(refusal.Reason, "")
		return true
	}
	if err != nil {
		j.fail(first.ID, whyFailed(j.call, receipt, err))
	} else if j.noteMove(j.call.Follow(ctx, receipt)) {
		return true
	}
	if why := j.stays[first.ID]; why != "" {
		for _, id := range move.Guests[1:] {
			j.fail(id, fmt.Sprintf("it moves only with guest %d", first.ID))
		}
		return false
	}
	for _, id := range move.Guests {
		guest, _ := j.cluster.Guest(id)
		j.report.Moves = append(j.report.Moves, drainMove{id, guest.Name, move.Target})
		j.drop(id)
	}
	if len(move.Guests) > 1 && !j.call.DryRun() {
		return j.awaitCompanions(ctx, move, receipt)
	}
	return false
}

func (j *drainJob) drop(id int) {
	j.left = slices.DeleteFunc(j.left, func(other int) bool { return other == id })
}

func (j *drainJob) fail(id int, why string) {
	j.stays[id] = "the move failed: " + why
	j.drop(id)
}

func (j *drainJob) pause(detail, task string) {
	j.report.jobOutcome = jobOutcome{tool.StateInProgress, detail, j.call.Continue().With(argUnderWay, task)}
	if len(j.left) > 0 {
		j.report.Continue.With("guests", joinIDs(j.left))
	}
	j.listBlockers(func(guest inventory.Guest) string { return j.stays[guest.ID] })
}

func (j *drainJob) listBlockers(reason func(inventory.Guest) string) {
	for _, guest := range j.cluster.Guests {
		if why := reason(guest); why != "" && guest.Node == j.node {
			j.report.Blockers = append(j.report.Blockers, drainBlocker{guest.ID, guest.Name, why})
		} else if why := j.stays[guest.ID]; why != "" && guest.Node != j.node {
			j.report.Problems = append(j.report.Problems, drainBlocker{guest.ID, guest.Name, "it is on " + guest.Node + ", so check that it runs; " + why})
		}
	}
}

func (j *drainJob) mayStay(guest inventory.Guest) bool {
	return orZero(j.args.RunningOnly) && (guest.Status == inventory.Stopped || guest.Status == inventory.Template)
}

// finish looks at the node again: only that says whether it is empty.
func (j *drainJob) finish(ctx context.Context) {
	report := &j.report
	if j.call.DryRun() {
		j.listBlockers(func(guest inventory.Guest) string { return j.stays[guest.ID] })
		return
	}
	cluster, err := inventory.Read(ctx, j.call)
	if err != nil {
		j.pause("the moves are made, but the node could not be checked: "+whyFailed(j.call, tool.Receipt{}, err), "")
		return
	}
	survey := jobSurvey(j.call, cluster)
	cluster.Guests = survey.Refresh(ctx, cluster.Guests, j.node)
	j.cluster = cluster
	j.listBlockers(func(guest inventory.Guest) string {
		if j.mayStay(guest) {
			return ""
		}
		return cmp.Or(j.stays[guest.ID], "it failed to move earlier, or has arrived since; repeat the call to try it")
	})
	j.listReturns(ctx, survey)
	report.State, report.Empty = tool.StateSucceeded, new(!slices.ContainsFunc(cluster.Guests, func(guest inventory.Guest) bool { return guest.Node == j.node }))
	hint := j.call.MissingRights(ctx, []string{"VM.Audit"})
	switch {
	case len(report.Blockers) > 0:
		report.State, report.Detail = tool.StateFailed, j.node+" is not drained; see blockers"
	case len(report.Problems) > 0:
		report.State, report.Detail = tool.StateFailed, "the guests have left, but not all of them well; see problems"
	case hint != "":
		report.State, report.Empty, report.Detail = tool.StateFailed, nil, j.node+" may hold guests that cannot be seen: "+hint
	case !*report.Empty:
		report.Detail = "only stopped guests and templates are left"
	}
	report.Unchecked = slices.Compact(slices.Sorted(slices.Values(append(report.Unchecked, survey.Unchecked()...))))
}

// listReturns reads from the tasks what has left the node, so that the moves of earlier and of interrupted calls count too.
// A guest that has left its present node as often only passed through, while that one was drained, and is home.
func (j *drainJob) listReturns(ctx context.Context, survey *inventory.Survey) {
	const window = 24 * time.Hour
	history := map[string][]tool.Task{}
	departures := func(guest inventory.Guest, node string) []tool.Task {
		if _, read := history[node]; !read {
			var tasks []tool.Task
			if err := survey.Do(ctx, node, func(ctx context.Context, call *tool.Call) (err error) {
				tasks, err = call.Tasks(ctx, node, 0, time.Now().Add(-window).Unix())
				return err
			}); err != nil {
				survey.Miss("earlier moves", node, tool.Reason(err))
			}
			history[node] = slices.DeleteFunc(tasks, func(task tool.Task) bool { return !tool.MovesGuest(task.UPID) || task.Failed })
		}
		// HA moves a guest in a task of its own.
		return slices.DeleteFunc(slices.Clone(history[node]), func(task tool.Task) bool {
			return task.ID != strconv.Itoa(guest.ID) || !task.Own && guest.HAState == ""
		})
	}
	for _, guest := range j.cluster.Guests {
		if guest.Node == j.node {
			continue
		}
		movedNow := slices.ContainsFunc(j.report.Moves, func(move drainMove) bool { return move.VMID == guest.ID })
		switch left := departures(guest, j.node); {
		case len(left) > 0 && (movedNow || len(left) > len(departures(guest, guest.Node))):
			j.report.PutBack = append(j.report.PutBack, j.returnOf(guest, time.Unix(left[0].Start, 0)))
		case movedNow:
			j.report.PutBack = append(j.report.PutBack, j.returnOf(guest, time.Now()))
		}
	}
}

func (j *drainJob) returnOf(guest inventory.Guest, left time.Time) drainReturn {
	back := drainReturn{Tool: "migrate_vm", Left: left.UTC().Format(time.RFC3339)}
	back.Arguments.VMID, back.Arguments.Target = strconv.Itoa(guest.ID), j.node
	if guest.Type == gate.Container {
		back.Tool, back.Arguments.Restart = "migrate_container", orZero(j.args.RestartContainers)
	} else {
		back.Arguments.WithLocalDisks = orZero(j.args.CopyLocalDisks)
	}
	return back
}
