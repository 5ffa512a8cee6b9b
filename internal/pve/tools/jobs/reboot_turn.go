package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
)

// awaitedReadiness is the wait for a cluster that can spare the node.
const awaitedReadiness = "ready"

// takeDown does the next thing towards the reboot of a node that has not had it. Each write follows a fresh look.
func (j *rebootJob) takeDown(ctx context.Context) error {
	if !j.call.Approved() && j.call.MayAsk() {
		if err := j.call.ConfirmFirst(ctx); err != nil {
			return err
		}
	}
	if err := j.followUnderWay(ctx); err != nil {
		return err
	}
	f, err := j.awaitFacts(ctx, awaitedReadiness, func(f nodeFacts) string {
		// HA shuts its guests down after the task that asked for it.
		slow := slices.DeleteFunc(f.running(), func(guest inventory.Guest) bool { return guest.HAState == "" || !slices.Contains(j.guests, guest.ID) })
		if j.stage == stageStopping && len(slow) > 0 {
			return "HA has yet to shut down " + inventory.Labels(slow)
		}
		return f.againstReboot()
	})
	if err != nil {
		return err
	}
	running := f.running()
	for _, guest := range f.cluster.Guests {
		if guest.HAState != "" && guest.Node != f.node && slices.Contains(j.guests, guest.ID) && !slices.Contains(j.left, guest.ID) {
			j.left = append(j.left, guest.ID)
		}
	}
	back := slices.DeleteFunc(slices.Clone(running), func(guest inventory.Guest) bool { return !slices.Contains(j.left, guest.ID) })
	switch {
	case j.stage == stageBefore:
		return j.begin(f)
	case len(back) > 0:
		return fmt.Errorf("HA has moved %s back to it, as its balancer does; keep HA off the node with: %s", inventory.Labels(back), placement.MaintenanceCommand(f.node))
	case slices.ContainsFunc(running, func(guest inventory.Guest) bool { return !slices.Contains(j.guests, guest.ID) }):
		j.guests, j.stage = slices.Compact(slices.Sorted(slices.Values(append(j.guests, idsOf(running)...)))), stageEmptying
		return &rebootPause{"further guests have been started on " + j.node() + ", and are dealt with next"}
	case j.ownsFlag && !f.noout:
		if _, err := j.call.Send(ctx, nooutOf(true)); err != nil {
			return err
		}
	}
	if len(running) > 0 {
		return j.empty(ctx, f)
	}
	return j.reboot(ctx)
}

// begin notes how the node is, and hands that to the caller before anything is changed.
func (j *rebootJob) begin(f nodeFacts) error {
	j.stage, j.guests, j.inactive, j.ownsFlag = stageEmptying, idsOf(f.running()), f.inactiveStorages(), f.ceph != nil && !f.noout
	return &rebootPause{j.node() + " is next, and nothing has been done to it yet; call again to go on"}
}

// followUnderWay has no time limit: a migration takes as long as its disks do.
func (j *rebootJob) followUnderWay(ctx context.Context) error {
	receipt, err := j.call.FollowTask(ctx, j.underWay)
	if err != nil { // Whatever is running is waited for next.
		j.underWay = ""
		return nil //nolint:nilerr // See above.
	}
	return j.heed(receipt)
}

func (j *rebootJob) heed(receipt tool.Receipt) error {
	if j.underWay = ""; receipt.State == tool.StateRunning {
		j.underWay = receipt.UPID
		return &rebootPause{cmp.Or(receipt.Detail, "waiting for "+receipt.UPID)}
	}
	if why := whyFailed(receipt, nil); why != "" {
		return fmt.Errorf("the task %s failed: %s", receipt.UPID, why)
	}
	return nil
}

func (j *rebootJob) newDrain(cluster inventory.Cluster, node string, guests []int) *drainJob {
	drain := newDrain(j.call, generated.DrainNodeArgs{RestartContainers: j.args.RestartContainers, CopyLocalDisks: j.args.CopyLocalDisks})
	drain.cluster, drain.node, drain.left = cluster, node, guests
	return drain
}

// took takes over what a drain has done, and its reason to pause.
func (j *rebootJob) took(drain *drainJob, err error) error {
	j.report.Moves = append(j.report.Moves, drain.report.Moves...)
	if j.underWay = drain.underWay; err == nil && drain.paused != "" {
		return &rebootPause{drain.paused}
	}
	return err
}

func (j *rebootJob) blockedBy(drain *drainJob) {
	for _, id := range slices.Sorted(maps.Keys(drain.stays)) {
		guest, _ := drain.cluster.Guest(id)
		j.report.Blockers = append(j.report.Blockers, drainBlocker{id, guest.Name, drain.stays[id]})
	}
}

// empty moves the node's running guests away, and shuts down those that cannot move. Stopped guests stay.
func (j *rebootJob) empty(ctx context.Context, f nodeFacts) error {
	staying, mayShutDown := idsOf(f.running()), tool.OrZero(j.args.ShutDown)
	if j.stage == stageStopping {
		return fmt.Errorf("%s did not shut down", inventory.Labels(f.running()))
	}
	stays := map[int]string{}
	for _, id := range staying {
		stays[id] = singleHost
	}
	if len(f.cluster.Nodes) > 1 {
		drain := j.newDrain(f.cluster, j.node(), staying)
		drain.args.RunningOnly = new(true)
		drain.halts = func() bool {
			return len(drain.failed) > 0 || len(drain.stays) > 0 && (!mayShutDown || len(drain.doubts) > 0)
		}
		err := j.took(drain, drain.moveAll(ctx))
		for _, move := range drain.report.Moves {
			if guest, _ := f.cluster.Guest(move.VMID); guest.HAState != "" {
				j.left = append(j.left, guest.ID)
			}
		}
		switch stays = drain.stays; {
		case err != nil:
			return err
		case len(stays) == 0:
			return j.pauseIfLate()
		case len(drain.failed) == 0 && len(drain.doubts) > 0:
			return j.hold("plan", "it is not known whether its guests can move: "+strings.Join(drain.doubts[:min(len(drain.doubts), mostReasons)], "; "))
		case len(drain.failed) > 0:
			j.blockedBy(drain)
			return errors.New("not every guest has moved; see blockers")
		}
	}
	if j.report.Blockers = j.unsolved(f.cluster, j.node(), stays); len(j.report.Blockers) > 0 {
		return errors.New("not every guest can move or be shut down; see blockers")
	}
	staying = slices.Sorted(maps.Keys(stays))
	for _, id := range staying[:min(len(staying), mostReasons)] {
		j.call.Warnf("%s is shut down for the reboot: %s", f.cluster.Label(id), stays[id])
	}
	j.call.Progress("shutting down %d guest(s) on %s", len(staying), j.node())
	receipt, err := j.call.Send(ctx, shutdownOf(j.node(), staying))
	if err != nil {
		return err
	}
	j.stage, j.downed = stageStopping, slices.Compact(slices.Sorted(slices.Values(append(j.downed, staying...))))
	return j.heed(j.call.Follow(ctx, receipt))
}

const (
	singleHost  = "a single host has nowhere to move it"
	mostReasons = 4
)

// unsolved lists those of the guests that cannot move for which a shutdown is no answer either.
func (j *rebootJob) unsolved(cluster inventory.Cluster, node string, stays map[int]string) (blockers []drainBlocker) {
	for _, id := range slices.Sorted(maps.Keys(stays)) {
		guest, _ := cluster.Guest(id)
		why := stays[id]
		switch {
		// It could move while it runs, so it is not shut down.
		case strings.Contains(why, placement.MaintenanceCommand(node)):
		case !tool.OrZero(j.args.ShutDown):
			why += "; or shut_down=true shuts it down and starts it again"
		case guest.Status != inventory.Running || guest.Lock != "":
			why += "; and it cannot be shut down while it is paused or locked"
		default:
			continue
		}
		blockers = append(blockers, drainBlocker{id, guest.Name, why})
	}
	return blockers
}

func (j *rebootJob) pauseIfLate() error {
	if time.Now().After(j.call.Until) {
		return &rebootPause{j.node() + " has been emptied"}
	}
	return nil
}

// shutdownOf and startupOf leave it to Proxmox to keep to the guests' order of starting. No power is cut, except by HA.
func shutdownOf(node string, guests []int) gate.Operation {
	return ops.PostNodeStopall{Node: node, VMs: joined(guests, ",")}
}

func startupOf(node string, guests []int) gate.Operation {
	return ops.PostNodeStartall{Node: node, VMs: joined(guests, ","), Force: new(true)}
}

// reboot looks at the uptime once more, since the wait for readiness may have spanned a reboot that an earlier call asked for.
func (j *rebootJob) reboot(ctx context.Context) error {
	if rebooted, err := j.awaitAnswer(ctx); rebooted || err != nil {
		return err
	}
	j.call.Progress("rebooting %s", j.node())
	// The node that answers may go down before its reply is out.
	if _, err := j.call.Send(ctx, rebootOf(j.node())); err != nil && !mayHaveHappened(err) {
		return err
	}
	j.stage, j.awaited = stageRebooting, ""
	return nil
}

// bringBack makes a node that has rebooted as it was. Guests are started before its storages are waited for, since one of them may serve a storage.
func (j *rebootJob) bringBack(ctx context.Context) error {
	node := j.node()
	switch j.stage {
	case stageBefore:
		j.call.Warnf("%s was rebooted by someone else before its turn, and is not rebooted again", node)
	case stageStarting, stageReturning:
		if err := j.followUnderWay(ctx); err != nil && (j.stage == stageReturning || j.underWay != "") {
			return err
		}
	}
	j.underWay = ""
	atRest := func(f nodeFacts) string {
		return cmp.Or(f.unwell(), f.busyWith(func(task pve.Task) bool { return task.Node == node && (task.Type == "startall" || task.Starts()) }))
	}
	f, err := j.awaitFacts(ctx, "health", atRest)
	if err != nil {
		return err
	}
	if j.stage != stageReturning {
		if err := j.startGuests(ctx, f, atRest); err != nil {
			return err
		}
	}
	if f, err = j.awaitFacts(ctx, "storages", func(f nodeFacts) string {
		if lacking := slices.DeleteFunc(f.inactiveStorages(), func(id string) bool { return slices.Contains(j.inactive, id) }); len(lacking) > 0 {
			return "these storages are not active on it: " + shape.Some(lacking)
		}
		return f.unwell()
	}); err != nil {
		return err
	}
	if err := j.returnGuests(ctx, f); err != nil {
		return err
	}
	return j.closeTurn(ctx)
}

// startGuests goes by the guests' states, and not by the task: Proxmox may be starting the same guests as part of the boot.
func (j *rebootJob) startGuests(ctx context.Context, f nodeFacts, atRest func(nodeFacts) string) (err error) {
	if stopped := f.stopped(j.guests); len(stopped) > 0 && j.stage != stageStarting {
		receipt, err := j.call.Send(ctx, startupOf(j.node(), idsOf(stopped)))
		if err != nil {
			return err
		}
		if j.stage = stageStarting; j.heed(j.call.Follow(ctx, receipt)) != nil && j.underWay != "" {
			return &rebootPause{"the guests of " + j.node() + " are starting"}
		}
	}
	if j.stage == stageStarting {
		if f, err = j.awaitFacts(ctx, "guests", func(f nodeFacts) string {
			if slow := slices.DeleteFunc(f.stopped(j.guests), func(guest inventory.Guest) bool { return guest.HAState == "" || guest.HAState == "error" }); len(slow) > 0 {
				return "HA has yet to start " + inventory.Labels(slow)
			}
			return atRest(f)
		}); err != nil {
			return err
		}
	}
	if stopped := f.stopped(j.guests); len(stopped) > 0 {
		return fmt.Errorf("%s did not start; explain_guest tells why", inventory.Labels(stopped))
	}
	j.stage = stageReturning
	return nil
}

func (j *rebootJob) returnGuests(ctx context.Context, f nodeFacts) error {
	drain := j.newDrain(f.cluster, "", nil)
	drain.fitsHome, drain.halts = true, func() bool { return len(drain.failed) > 0 }
	if err := j.took(drain, drain.moveBack(ctx, j.node(), j.guests)); err != nil {
		return err
	}
	if j.blockedBy(drain); len(drain.stays) > 0 {
		return errors.New("not every guest can move back; see blockers")
	}
	return nil
}

// closeTurn takes a last look, and clears the flag if the job has set it.
func (j *rebootJob) closeTurn(ctx context.Context) error {
	f, err := j.awaitFacts(ctx, "end", nodeFacts.unwell)
	if err != nil {
		return err
	}
	var amiss, extra []inventory.Guest
	for _, guest := range f.cluster.Guests {
		switch runsHere := guest.Node == f.node && guest.Active(); {
		case !runsHere && slices.Contains(j.guests, guest.ID):
			amiss = append(amiss, guest)
		case runsHere && !slices.Contains(j.guests, guest.ID) && j.stage != stageBefore:
			extra = append(extra, guest)
		}
	}
	if len(amiss) > 0 {
		return fmt.Errorf("%s ran on it before, and does not now", inventory.Labels(amiss))
	}
	if len(extra) > 0 {
		j.call.Warnf("%s runs on %s, and did not before its reboot; a guest that is set to start at boot does", inventory.Labels(extra), f.node)
	}
	switch {
	case f.noout && j.ownsFlag:
		_, err = j.call.Send(ctx, nooutOf(false))
	case f.noout:
		j.call.Warnf("%s", foreignFlag)
	}
	return err
}
