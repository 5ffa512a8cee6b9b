package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// noPackages is said wherever someone may believe that a node has been patched.
const noPackages = "the API cannot install packages: run apt update && apt dist-upgrade on each node before its reboot"

type rebootReport struct {
	jobOutcome
	// Rebooted are done, with their guests back. Left begins with the node in hand.
	Rebooted []string     `json:"rebooted"`
	Left     []string     `json:"left,omitempty"`
	Plan     []rebootPlan `json:"plan,omitempty"`
	// ShutDown are the guests that could not move, and so were shut down.
	ShutDown []int `json:"shut_down,omitempty"`
	// Moves are those of this call.
	Moves    []drainMove    `json:"moves,omitempty"`
	Blockers []drainBlocker `json:"blockers,omitempty"`
	// Standing and ToFinish follow a failure, and Resume holds the arguments that go on from there.
	Standing  []string          `json:"standing,omitempty"`
	ToFinish  string            `json:"to_finish,omitempty"`
	Resume    tool.Continuation `json:"resume,omitempty"`
	Packages  string            `json:"packages,omitempty"`
	Unchecked []string          `json:"unchecked,omitempty"`
}

type rebootJob struct {
	call *pve.Call
	args generated.RebootNodesArgs
	rebootProgress
	// underWay is the task that the job has last begun, until it has ended.
	underWay string
	report   rebootReport
}

// rebootPause ends a call, and not the job.
type rebootPause struct{ why string }

func (p *rebootPause) Error() string { return p.why }

// RebootNodes reboots nodes one at a time. Its first call only plans: see rebootProgress.
func (Set) RebootNodes(ctx context.Context, call *pve.Call, args generated.RebootNodesArgs) (tool.Result, error) {
	j := &rebootJob{call: call, args: args, underWay: args.UnderWay}
	var err error
	if args.Progress == "" {
		if err = j.plan(ctx); !errors.As(err, new(*rebootPause)) && err != nil {
			return continueOr(ctx, call, call.Continue(), err)
		}
	} else if j.rebootProgress, err = parseRebootProgress(args.Progress); err != nil {
		return tool.Result{}, err
	} else {
		err = j.carryOn(ctx)
	}
	report := &j.report
	switch paused, isPause := errors.AsType[*rebootPause](err); {
	case err == nil:
		report.State, report.Packages = tool.StateSucceeded, noPackages
	case isPause:
		report.jobOutcome = jobOutcome{tool.StateInProgress, paused.why, call.Approving(j.arguments())}
	case awaitsAnswer(ctx, call, err) != "":
		report.jobOutcome = jobOutcome{tool.StateInProgress, awaitsAnswer(ctx, call, err), call.Approving(j.arguments())}
	case unconfirmed(err), call.DryRun():
		return tool.Result{}, err
	default:
		j.reportFailure(ctx, err)
	}
	report.Rebooted, report.Left, report.ShutDown = j.done, j.nodesLeft(), j.downed
	return report.result(call, report), nil
}

func (j *rebootJob) arguments() tool.Continuation {
	return j.call.Continue().With(argProgress, j.String()).With(argUnderWay, j.underWay)
}

func (j *rebootJob) node() string { return j.turns[0].node }

func (j *rebootJob) carryOn(ctx context.Context) error {
	if j.call.DryRun() {
		return j.rehearseRest(ctx)
	}
	// What the job has noted may no longer be what the owner wants: a guest may have been stopped since, or noout set by someone else.
	const stale = time.Hour
	if time.Since(j.written) > stale {
		return fmt.Errorf("the job has been left alone for over %s, so this call has changed nothing; see whether it should still go on", stale)
	}
	for len(j.turns) > 0 {
		rebooted, err := j.awaitAnswer(ctx)
		if err != nil {
			return err
		}
		if !rebooted {
			if err := j.takeDown(ctx); err != nil {
				return err
			}
			continue
		}
		if err := j.bringBack(ctx); err != nil {
			return err
		}
		j.rebootProgress = j.next()
	}
	return nil
}

// rehearseRest has the question of a job without an approval cover all that is left.
func (j *rebootJob) rehearseRest(ctx context.Context) error {
	if j.stage != stageBefore {
		j.call.Warnf("the job has begun with %s, and if it does not go on, guests that were moved or shut down stay so, and so does Ceph's noout", j.node())
	}
	if !slices.Contains([]stage{stageBefore, stageEmptying, stageStopping}, j.stage) {
		j.turns = j.turns[1:]
	}
	if len(j.turns) == 0 {
		return nil
	}
	f := readNodeFacts(ctx, j.call, j.node(), true)
	// What stands in the way is the real call's to report, with how things stand.
	if err := j.planGuests(ctx, f); err != nil && j.call.AskedDryRun() {
		return err
	}
	return j.foresee(ctx, f)
}

func rebootOf(node string) gate.Operation { return ops.PostNodeStatus{Node: node, Command: "reboot"} }

func nooutOf(set bool) gate.Operation { return ops.PutClusterCephFlag{Flag: "noout", Value: set} }

// await returns once nothing stands in the way. It pauses the job where the call's time is up, and fails it where its own is.
func (j *rebootJob) await(ctx context.Context, what string, obstacle func(context.Context) string) error {
	began := time.Now()
	if j.awaited == what {
		began = j.since
	}
	patience := time.Duration(j.args.Timeout) * time.Second
	var why string
	_, _ = j.call.Poll(ctx, func(ctx context.Context) (bool, error) { // What cannot be read is an obstacle.
		// A look that the call's end has cut short tells less than the one before it.
		if found := obstacle(ctx); found == "" || why == "" || ctx.Err() == nil {
			why = found
		}
		if why != "" {
			j.call.Progress("%s: %s", j.node(), why)
		}
		return why == "" || time.Since(began) > patience, nil
	})
	switch {
	case why == "":
		if j.awaited == what {
			j.awaited = ""
		}
		return nil
	case time.Since(began) > patience:
		return fmt.Errorf("%s, still after %s", why, patience)
	}
	j.awaited, j.since = what, began
	return &rebootPause{j.node() + ": " + why}
}

// hold is await for an obstacle that only the next call's work can show to be gone.
func (j *rebootJob) hold(what, why string) error {
	if j.awaited != what {
		j.awaited, j.since = what, time.Now()
	}
	if patience := time.Duration(j.args.Timeout) * time.Second; time.Since(j.since) > patience {
		return fmt.Errorf("%s, still after %s", why, patience)
	}
	return &rebootPause{j.node() + ": " + why}
}

// awaitFacts is await for what a look at the cluster shows, and returns the last look.
func (j *rebootJob) awaitFacts(ctx context.Context, what string, obstacle func(nodeFacts) string) (f nodeFacts, err error) {
	err = j.await(ctx, what, func(ctx context.Context) string {
		f = readNodeFacts(ctx, j.call, j.node(), what == awaitedReadiness)
		return obstacle(f)
	})
	return f, err
}

// awaitAnswer waits for the node to answer and, once it has been told to reboot, for a new uptime. Nothing else shows that it has.
func (j *rebootJob) awaitAnswer(ctx context.Context) (rebooted bool, err error) {
	err = j.await(ctx, "boot", func(ctx context.Context) string {
		uptime, err := uptimeOf(ctx, j.call, j.node())
		switch rebooted = err == nil && j.turns[0].rebooted(uptime, time.Now()); {
		case err != nil:
			return "it does not answer (" + tool.Reason(err) + ")"
		case !rebooted && j.stage == stageRebooting:
			return "it has been told to reboot, but still has its old uptime"
		}
		return ""
	})
	return rebooted, err
}

func uptimeOf(ctx context.Context, call *pve.Call, node string) (time.Duration, error) {
	status, err := tool.Fetch[struct {
		// Uptime is nil in a reply that has lost it, which must not pass for a node that has just booted.
		Uptime *client.Int `json:"uptime"`
	}](ctx, call, ops.GetNodeStatus{Node: node})
	if err != nil || status.Uptime == nil {
		return 0, cmp.Or(err, inventory.ErrFieldsLost)
	}
	return time.Duration(*status.Uptime) * time.Second, nil
}

// reportFailure says how the node in hand is left. It undoes nothing, since the cause may call for either way.
func (j *rebootJob) reportFailure(ctx context.Context, cause error) {
	report, node := &j.report, j.node()
	report.jobOutcome = jobOutcome{State: tool.StateFailed, Detail: fmt.Sprintf("stopped at %s: %s", node, whyFailed(tool.Receipt{}, cause))}
	state := node + " has not been rebooted"
	switch uptime, err := uptimeOf(ctx, j.call, node); {
	case err != nil:
		state = node + " does not answer; look at its console, or its power"
	case j.turns[0].rebooted(uptime, time.Now()):
		state = node + " has been rebooted"
	case j.stage == stageRebooting:
		state, j.stage = node+" was told to reboot and has not, but may yet; see get_node_journal for what holds it up", stageEmptying
	}
	report.Standing = append([]string{state}, j.guestsStanding(ctx)...)
	if j.ownsFlag {
		if set, err := tool.Fetch[client.Bool](ctx, j.call, ops.GetClusterCephFlag{Flag: "noout"}); err != nil || bool(set) {
			report.Standing = append(report.Standing, "Ceph's noout is set by this job, so Ceph does not heal until set_ceph_flag flag=noout value=false")
		}
	}
	// What was asked for and has failed is asked for again.
	j.awaited, j.underWay, j.left, j.stage = "", "", nil, cmp.Or(map[stage]stage{stageStopping: stageEmptying, stageStarting: stageRebooting}[j.stage], j.stage)
	report.Resume = j.arguments()
	delete(report.Resume, tool.ArgApproval)
	delete(report.Resume, tool.ArgConfirm)
	report.ToFinish = "mend the cause, and call again with the arguments under resume; you may add shut_down, restart_containers or copy_local_disks to them. " +
		"To give up on this node instead, undo what stands under standing, and begin anew with the nodes after it"
}

func (j *rebootJob) guestsStanding(ctx context.Context) (lines []string) {
	if len(j.guests) == 0 {
		return nil
	}
	node := j.node()
	cluster, err := inventory.Read(ctx, j.call)
	if err != nil {
		return []string{fmt.Sprintf("where its guests are cannot be read; these ran on it, and may be stopped or on other nodes: %s", joined(j.guests, ","))}
	}
	var away, stopped []int
	for _, guest := range jobSurvey(j.call, cluster).Refresh(ctx, cluster.Guests, node) {
		switch {
		case !slices.Contains(j.guests, guest.ID):
		case guest.Node != node:
			away = append(away, guest.ID)
		case !guest.Active():
			stopped = append(stopped, guest.ID)
		}
	}
	if len(away) > 0 {
		lines = append(lines, fmt.Sprintf("these guests are on other nodes, and drain_node node=%s put_back=true returns them: %s", node, joined(away, ",")))
	}
	if len(stopped) > 0 {
		lines = append(lines, "these guests ran before and do not now: bulk_guest_action action=start query="+joined(stopped, ","))
	}
	return lines
}
