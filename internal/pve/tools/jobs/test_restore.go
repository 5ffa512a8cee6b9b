package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/console"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/isolation"
)

type trialReport struct {
	jobOutcome
	trialFindings
	Backup    string `json:"backup,omitempty"`
	Taken     string `json:"taken,omitempty"`
	BackupAge string `json:"backup_age,omitempty"`
	// VMID and Node are the copy's, and Copy says what has become of it.
	VMID int    `json:"vmid,omitzero"`
	Node string `json:"node,omitempty"`
	Copy string `json:"copy,omitempty"`
	// Screenshot describes the image that follows, in the call that has come to the verdict.
	Screenshot *console.Frame `json:"screenshot,omitempty"`
	Unchecked  []string       `json:"unchecked,omitempty"`
}

// restoreTrial restores a backup, boots the copy and removes it.
type restoreTrial struct {
	*restoreJob
	patience time.Duration
	copy     pve.Guest
	// taken is when the backup was, in seconds since 1970.
	taken int
	// started says that this job has started the copy, so that one which is stopped has failed.
	started bool
	// agentTrouble ends a sentence with the last error, other than silence, that asking the agent gave.
	agentTrouble string
	found        trialFindings
	outcome      trialReport
}

// TestRestore proves a backup on a copy that is never connected. It touches no guest without its own mark.
func (Set) TestRestore(ctx context.Context, call *pve.Call, args generated.TestRestoreArgs) (tool.Result, error) {
	carried, err := parseProgress(args.Progress)
	if err != nil {
		return tool.Result{}, err
	}
	j := &restoreTrial{
		restoreJob: &restoreJob{call: call, trialWrites: trialWrites, keepsCopy: tool.OrZero(args.Keep), report: restoreReport{Backup: args.Backup}, args: generated.RestoreGuestArgs{
			VMID: args.VMID, Backup: args.Backup, Before: args.Before, NewVMID: args.NewVMID, Node: args.Node, Storage: args.Storage, Pool: args.Pool,
			UnderWay: args.UnderWay, Isolate: new(true),
		}},
		patience: time.Duration(args.BootTimeout) * time.Second,
		copy:     pve.Guest{ID: carried.number("copy")}, taken: carried.number("taken"), started: carried.text("started") != "", found: findingsIn(carried),
	}
	j.unspent = j.isUnspent
	if args.Progress != "" && (args.Backup == "" || !guestconf.IsID(j.copy.ID)) {
		return tool.Result{}, errBadProgress()
	}
	// Only a person is asked, and once.
	if call.PersonConfirms() && args.Progress == "" {
		if err := call.ConfirmFirst(ctx); err != nil {
			return tool.Result{}, err
		}
	}
	switch err := j.run(ctx); {
	case err == nil:
	case j.copy.ID == 0:
		return continueOr(ctx, call, call.Continue(), err)
	case awaitsAnswer(ctx, call, err) != "" && !call.DryRun():
		j.pause(awaitsAnswer(ctx, call, err), j.args.UnderWay)
	case unconfirmed(err), call.DryRun():
		return tool.Result{}, err
	default:
		j.outcome.jobOutcome = jobOutcome{State: tool.StateFailed, Detail: "the test broke off: " + whyFailed(tool.Receipt{}, err) + "; repeat the call to finish it"}
		j.outcome.Copy = cmp.Or(j.outcome.Copy, "left as it is, and perhaps running")
	}
	return j.result(), nil
}

func (j *restoreTrial) result() tool.Result {
	report := j.outcome
	report.trialFindings, report.Backup, report.VMID, report.Node, report.Unchecked = j.found, j.report.Backup, j.copy.ID, j.copy.Node, j.report.Unchecked
	if taken := time.Unix(int64(j.taken), 0); j.taken > 0 {
		report.Taken, report.BackupAge = period.Format(taken), finding.Span(time.Since(taken))
	}
	result := report.result(j.call, report)
	if report.Screenshot != nil {
		result.Images = []tool.Image{report.Screenshot.Image}
	}
	return result
}

func (j *restoreTrial) pause(detail, task string) {
	next := j.call.Continue("before").With("backup", j.report.Backup).With(argUnderWay, task).With(argProgress, "")
	if j.copy.ID != 0 {
		next.With(argProgress, j.found.into(progress{}).set("copy", j.copy.ID).set("taken", j.taken).set("started", j.started).String())
	}
	j.outcome.jobOutcome = jobOutcome{tool.StateInProgress, detail, j.call.Approving(next)}
}

func (j *restoreTrial) run(ctx context.Context) error {
	ready, err := j.obtainCopy(ctx)
	if !ready || err != nil {
		return err
	}
	config, err := j.ownSettings(ctx)
	if err != nil {
		return err
	}
	if j.call.DryRun() {
		return j.rehearse(ctx, append([]gate.Operation{removal(j.copy, isolation.OfCopy(j.copy, config))}, trialWrites(j.copy)...)...)
	}
	if j.found.Verdict == "" {
		left, err := cutTies(ctx, j.call, j.copy, config)
		if err != nil {
			return err
		}
		if len(left) > 0 {
			j.outcome.jobOutcome = jobOutcome{State: tool.StateFailed, Detail: fmt.Sprintf(
				"%s is not isolated, because of %s, so nothing was tested; a free new_vmid gives a fresh copy", j.copy, strings.Join(left, ", "))}
			j.outcome.Copy = "left as it is"
			return nil
		}
		if judged, err := j.boot(ctx, config); !judged || err != nil {
			return err
		}
		j.takePicture(ctx)
	}
	return j.cleanUp(ctx)
}

// takePicture does not fail the test, whose verdict stands without it.
func (j *restoreTrial) takePicture(ctx context.Context) {
	if j.copy.Type != pve.VM || j.found.Verdict == verdictNotStarted || !console.Available(j.call) {
		return
	}
	if frame, err := console.Capture(ctx, j.call, j.copy); err != nil {
		j.report.Unchecked = append(j.report.Unchecked, "the screen: "+whyFailed(tool.Receipt{}, err))
	} else {
		j.outcome.Screenshot = &frame
	}
}

// obtainCopy says whether there is a copy to go on with. Otherwise the outcome is set.
func (j *restoreTrial) obtainCopy(ctx context.Context) (ready bool, err error) {
	if j.copy.ID == 0 {
		return j.makeCopy(ctx)
	}
	if upid, err := pve.ParseUPID(j.args.UnderWay); err == nil && upid.Guest() == j.copy.ID && isRestore(upid) {
		task, err := unlessDry(j.call).FollowTask(ctx, upid.UPID)
		if j.copy.Node = upid.Node; err != nil || !j.restored(ctx, task) {
			return false, err
		}
	}
	var guest pve.Guest
	var exists bool
	settled, err := unlessDry(j.call).Poll(ctx, func(ctx context.Context) (_ bool, err error) {
		if guest, exists, err = j.call.GuestByID(ctx, j.copy.ID); !exists {
			return true, err
		}
		tasks, err := j.call.Tasks(ctx, guest.Node, guest.ID, 0)
		return !slices.ContainsFunc(tasks, func(task pve.Task) bool { return task.Running() && strings.HasSuffix(task.Type, "destroy") }), err
	})
	if !settled {
		j.pause("the copy is being deleted", "")
		return false, err
	}
	switch {
	case exists:
		j.copy = guest
	case j.found.Verdict != "":
		return false, j.confirmDeleted(ctx)
	default:
		// The call that deleted it has had the verdict, and its answer was lost.
		j.copy, j.started = pve.Guest{}, false
		return j.makeCopy(ctx)
	}
	return true, nil
}

func (j *restoreTrial) makeCopy(ctx context.Context) (ready bool, err error) {
	if err := j.prepare(ctx); err != nil {
		return false, err
	}
	if guestconf.IsOn(j.saved["template"]) {
		return false, gate.Refusef("the backup is of a template, which cannot start; restore_guest restores it, and a clone of that can be booted")
	}
	maker := j.copyMaker(tool.OrZero(j.args.NewVMID))
	if j.archive.kind() == pve.VM {
		maker.spoilt = j.leftovers
	}
	made, err := maker.make(ctx)
	if j.taken, j.report.Unchecked = int(j.archive.Time), append(j.report.Unchecked, made.unchecked...); err != nil {
		return false, err
	}
	switch j.copy = made.Guest; {
	case made.ID == 0:
		j.pause("waiting for "+made.task.UPID+", which may be this restore", "")
		return false, nil
	case !made.sent:
		j.call.Warnf("it goes on with the copy of an earlier call that was cut off, or has only just ended")
		return true, nil
	case j.call.DryRun():
		return false, j.rehearse(ctx, j.laterWrites(j.copy)...)
	}
	return j.restored(ctx, made.task), nil
}

// isUnspent says that a marked copy is that of a call which was cut off. One that has been used since would be judged in the backup's place.
func (j *restoreTrial) isUnspent(ctx context.Context, guest pve.Guest) (bool, error) {
	const lostAnswer = 15 * time.Minute
	seen, err := tasksOfCopy(ctx, j.call, guest)
	starts := 0
	spent := seen.restore.UPID == "" || slices.ContainsFunc(seen.tasks, func(task pve.Task) bool {
		if task.Starts() {
			starts++
		}
		return !j.call.Started(task) || starts > 1 || !catalog.Pattern("*start|*resume|*stop|*destroy").Matches(task.Type) ||
			strings.HasSuffix(task.Type, "stop") && time.Since(task.Start) > lostAnswer
	})
	if spent && err == nil {
		j.call.Warnf("%s is left from an earlier test of this backup, and is not touched; delete it when it is no longer needed", guest)
	}
	return !spent, err
}

// restored takes the restore's task, and sets the outcome unless that has ended well.
func (j *restoreTrial) restored(ctx context.Context, task tool.Receipt) bool {
	if why := whyFailed(task, nil); why != "" {
		j.found = trialFindings{Verdict: verdictNotRestored}
		j.outcome.jobOutcome, j.outcome.Copy = jobOutcome{State: tool.StateFailed, Detail: "the restore failed: " + why}, whatIsLeft(ctx, j.call, j.copy.ID)
	} else if task.State == tool.StateRunning {
		j.pause(cmp.Or(task.Detail, "the restore is running"), task.UPID)
	}
	if task.State != tool.StateSucceeded {
		return false
	}
	for _, line := range task.Log {
		j.call.Warnf("%s", line)
	}
	return true
}

// leftovers keeps the copy off an id under which a storage has disks: a VM's restore adopts them, and its deletion would take them along.
func (j *restoreTrial) leftovers(ctx context.Context, id int) (string, error) {
	survey := jobSurvey(j.call, j.cluster)
	storages := slices.DeleteFunc(j.cluster.DistinctStorages(), func(storage inventory.Storage) bool { return !storage.Available || !storage.Holds("images") })
	found := make([]string, len(storages))
	// What cannot be read here shows in the copy's settings, which are read before it is deleted.
	j.call.Each(len(storages), func(i int) error {
		volumes, err := inventory.Try[[]inventory.StoredVolume](ctx, survey, storages[i].Node,
			ops.GetNodeStorageContent{Node: storages[i].Node, Storage: storages[i].ID, Content: "images", VMID: &id})
		if len(volumes) > 0 {
			found[i] = fmt.Sprintf("%s is left under it, and would be deleted with the copy", volumes[0].ID)
		}
		return err
	})
	return cmp.Or(found...), context.Cause(ctx)
}

// ownSettings refuses a guest that is not this job's copy. Every write to it comes after a fresh look.
func (j *restoreTrial) ownSettings(ctx context.Context) (guestconf.Config, error) {
	config, err := inventory.ReadConfig(ctx, j.call, j.copy)
	if err == nil && !strings.HasPrefix(config["description"], j.markOf(j.copy.ID)) {
		guest := j.copy
		j.copy = pve.Guest{}
		return nil, gate.Refusef("%s does not bear the mark of this test, so it is left alone; call test_restore anew, without progress", guest)
	}
	return config, err
}

func trialWrites(guest pve.Guest) []gate.Operation {
	return []gate.Operation{startOf(guest), thawOf(guest), stopOf(guest)}
}

// rehearse records a dry run's writes after the restore.
func (j *restoreTrial) rehearse(ctx context.Context, writes ...gate.Operation) error {
	j.outcome.Copy = "to be deleted"
	if why := j.whyKept(ctx); why != "" {
		j.outcome.Copy = "to be left stopped: " + why
	} else {
		writes = append(writes, deletionOf(j.copy))
	}
	for _, op := range writes {
		if op == nil {
			continue
		}
		if _, err := j.call.Send(ctx, op); err != nil {
			return err
		}
	}
	return nil
}
