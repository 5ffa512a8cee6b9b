package jobs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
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

type drainReport struct {
	jobOutcome
	Node string `json:"node"`
	// Empty is set once the node has been looked at again.
	Empty *bool `json:"empty,omitempty"`
	// Moves are those that this call has made, or that a dry run would make.
	Moves    []drainMove    `json:"moves"`
	Blockers []drainBlocker `json:"blockers,omitempty"`
	// Problems are guests that have left, and may not be running as they did before.
	Problems []drainBlocker `json:"problems,omitempty"`
	PutBack  []drainReturn  `json:"put_back,omitempty"`
	// PutBackAll are the arguments with which this tool does all of those.
	PutBackAll tool.Continuation `json:"put_back_all,omitempty"`
	HACommand  string            `json:"ha_maintenance_command,omitempty"`
	Unchecked  []string          `json:"unchecked,omitempty"`
}

type drainJob struct {
	call *pve.Call
	args generated.DrainNodeArgs
	// node is the one that guests are leaving.
	node    string
	cluster inventory.Cluster
	// left are the guests that have neither moved nor failed to; stays says why a guest is still there, and failed whether its move was tried.
	left   []int
	stays  map[int]string
	failed map[int]bool
	// doubts say what the plans could not read or must wait for, so that a guest which stays may be able to move after all.
	doubts []string
	// assessFor is how long one plan may look at guests.
	assessFor time.Duration
	// halts says before each move whether to give up. It may be nil.
	halts func() bool
	// home is where guests are put back, and empty in a drain. fitsHome says that they ran there a moment ago, beside all that runs there now.
	home     string
	fitsHome bool
	// paused says why the call ends before the job does, and underWay which task the next call follows.
	paused, underWay string
	report           drainReport
}

func newDrain(call *pve.Call, args generated.DrainNodeArgs) *drainJob {
	j := &drainJob{call: call, args: args, stays: map[int]string{}, failed: map[int]bool{}, assessFor: timeToAssess}
	if call.DryRun() {
		j.assessFor = max(timeToAssess, time.Until(call.Until))
	}
	return j
}

// DrainNode moves a node's guests away, or back, one at a time, so that each plan starts from a cluster at rest.
func (Set) DrainNode(ctx context.Context, call *pve.Call, args generated.DrainNodeArgs) (tool.Result, error) {
	j := newDrain(call, args)
	if err := j.run(ctx); err != nil {
		why := heldUp(ctx, err)
		if why == "" || len(j.report.Moves)+len(j.stays) == 0 || call.DryRun() {
			return continueOr(ctx, call, call.Continue(), err)
		}
		j.pause(why, "")
	}
	if j.paused != "" {
		j.reportPause()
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
	if tool.OrZero(j.args.PutBack) {
		return j.putBack(ctx, chosen)
	}
	for _, guest := range j.cluster.Guests {
		if guest.Node == j.node && (len(chosen) == 0 || slices.Contains(chosen, guest.ID)) {
			j.left = append(j.left, guest.ID)
		}
	}
	if len(j.cluster.Nodes) == 1 && len(j.left) > 0 {
		return gate.Refusef("%s is a standalone host, so its guests have nowhere to go; shut them down with bulk_guest_action instead", j.node)
	}
	if j.followEarlier(ctx) {
		return nil
	}
	if err = j.moveAll(ctx); err == nil && j.paused == "" {
		j.finish(ctx)
	}
	return err
}

// followEarlier says whether the call ends while the last call's move runs.
// A task that cannot be followed is no obstacle: whatever is running is waited for next.
func (j *drainJob) followEarlier(ctx context.Context) (paused bool) {
	receipt, err := unlessDry(j.call).FollowTask(ctx, j.args.UnderWay)
	return err == nil && j.noteMove(receipt)
}

// moveAll moves those of the guests that are on the node, until none is left to try, or the job pauses or halts.
func (j *drainJob) moveAll(ctx context.Context) error {
	if busy, err := j.awaitRest(ctx); busy && !j.call.DryRun() || err != nil {
		return err
	}
	for first := true; ; first = false {
		moves, unassessed, err := j.plan(ctx)
		if err != nil {
			return err
		}
		for i, move := range moves {
			if j.halts != nil && j.halts() || (i > 0 || !first) && j.pausesForTime(ctx) || j.move(ctx, move) {
				return nil
			}
		}
		if unassessed == 0 || j.call.DryRun() || j.halts != nil && j.halts() || j.pausesForTime(ctx) {
			return nil
		}
	}
}

func (j *drainJob) pausesForTime(ctx context.Context) bool {
	late := !j.call.DryRun() && (time.Now().After(j.call.Until) || ctx.Err() != nil)
	if late {
		j.pause("more guests are to be moved", "")
	}
	return late
}

// move makes one move, and says whether the call ends with it.
func (j *drainJob) move(ctx context.Context, move placement.Move) (paused bool) {
	first, _ := j.cluster.Guest(move.Guests[0])
	j.call.Progress("moving %s to %s", first.Guest, move.Target)
	receipt, err := j.call.Send(ctx, j.migration(first, move.Target))
	if why := heldUp(ctx, err); why != "" && !j.call.DryRun() {
		// The next call waits for a move that has begun, and must not try one that has failed again.
		if mayHaveHappened(err) {
			why += fmt.Sprintf("; guest %d may be moving", first.ID)
			for _, id := range move.Guests {
				j.drop(id)
			}
		}
		j.pause(why, "")
		return true
	}
	if err != nil {
		j.fail(first.ID, whyFailed(receipt, err))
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
	j.stays[id], j.failed[id] = "the move failed: "+why, true
	j.drop(id)
}

func (j *drainJob) pause(detail, task string) { j.paused, j.underWay = detail, task }

func (j *drainJob) reportPause() {
	j.report.jobOutcome = jobOutcome{tool.StateInProgress, j.paused, j.call.Continue().With(argUnderWay, j.underWay)}
	if len(j.left) > 0 {
		j.report.Continue.With("guests", joined(j.left, ","))
	}
	if j.home != "" {
		j.listStrays(slices.Sorted(maps.Keys(j.stays)))
	} else {
		j.listBlockers(func(guest inventory.Guest) string { return j.stays[guest.ID] })
	}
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
	return tool.OrZero(j.args.RunningOnly) && (guest.Status == inventory.Stopped || guest.Status == inventory.Template)
}

// finish looks at the node again: only that says whether it is empty.
func (j *drainJob) finish(ctx context.Context) {
	report := &j.report
	if j.call.DryRun() {
		j.listBlockers(func(guest inventory.Guest) string { return j.stays[guest.ID] })
		return
	}
	var cluster inventory.Cluster
	var survey *inventory.Survey
	var hint string
	var err error
	abreast.Run(func() { hint = j.call.MissingRights(ctx, []string{"VM.Audit"}) }, func() {
		if cluster, err = inventory.Read(ctx, j.call); err == nil {
			survey = jobSurvey(j.call, cluster)
			cluster.Guests = survey.Refresh(ctx, cluster.Guests, j.node)
		}
	})
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		j.pause("the moves are made, but the node could not be checked: "+whyFailed(tool.Receipt{}, err), "")
		return
	}
	j.cluster = cluster
	j.listBlockers(func(guest inventory.Guest) string {
		if j.mayStay(guest) {
			return ""
		}
		return cmp.Or(j.stays[guest.ID], "it was not among guests, could not move in an earlier call, or has arrived since; repeat the call without guests to try it")
	})
	if report.PutBack = j.returns(ctx, survey, nil); len(report.PutBack) > 0 {
		report.PutBackAll = j.call.Continue("targets", "running_only", "guests", argUnderWay).With("put_back", true).With("guests", joined(returningIDs(report.PutBack), ","))
	}
	report.State, report.Empty = tool.StateSucceeded, new(!slices.ContainsFunc(cluster.Guests, func(guest inventory.Guest) bool { return guest.Node == j.node }))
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
