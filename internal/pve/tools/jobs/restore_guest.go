package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
)

type restoreReport struct {
	jobOutcome
	VMID      int           `json:"vmid,omitzero"`
	Name      string        `json:"name,omitempty"`
	Type      pve.GuestType `json:"type,omitempty"`
	Node      string        `json:"node,omitempty"`
	Backup    string        `json:"backup,omitempty"`
	Taken     string        `json:"taken,omitempty"`
	UPID      string        `json:"upid,omitempty"`
	Unchecked []string      `json:"unchecked,omitempty"`
}

type restoreJob struct {
	call    *pve.Call
	args    generated.RestoreGuestArgs
	cluster inventory.Cluster
	archive restoreArchive
	// saved holds the settings in the archive.
	saved guestconf.Config
	// trialWrites are those with which test_restore boots and stops its copy. It is nil for any other restore.
	trialWrites func(pve.Guest) []gate.Operation
	// keepsCopy says that the test is not to delete it, and unspent whether a test may go on with a copy that it has found.
	keepsCopy bool
	unspent   func(context.Context, pve.Guest) (bool, error)
	report    restoreReport
}

// RestoreGuest restores a backup with one request, so an interruption leaves nothing half set up.
func (Set) RestoreGuest(ctx context.Context, call *pve.Call, args generated.RestoreGuestArgs) (tool.Result, error) {
	j := &restoreJob{call: call, args: args}
	if j.isolates() && (tool.OrZero(args.Overwrite) || tool.OrZero(args.KeepMacs)) {
		return tool.Result{}, gate.Refusef("isolate makes a copy with MAC addresses of its own; leave overwrite and keep_macs out")
	}
	switch err := j.run(ctx); {
	// A copy is found by its mark. An overwrite leaves none, so a continuation that is sent twice would restore twice.
	case err != nil && tool.OrZero(args.Overwrite):
		return tool.Result{}, err
	case err != nil:
		return continueOr(ctx, call, call.Continue(), err)
	}
	return j.report.result(call, j.report), nil
}

func (j *restoreJob) forTest() bool { return j.trialWrites != nil }

func isRestore(task pve.Task) bool { return task.Type == "qmrestore" || task.Type == "vzrestore" }

func (j *restoreJob) run(ctx context.Context) (err error) {
	if j.args.UnderWay != "" {
		return j.resume(ctx)
	}
	if err := j.prepare(ctx); err != nil {
		return err
	}
	id := tool.OrZero(j.args.NewVMID)
	if tool.OrZero(j.args.Overwrite) {
		id = cmp.Or(id, int(j.archive.VMID))
		if guest, exists := j.cluster.Guest(id); exists {
			return j.overwrite(ctx, guest.Guest)
		}
	}
	return j.makeCopy(ctx, id)
}

// prepare finds the backup, and refuses one of which no such copy can be made.
func (j *restoreJob) prepare(ctx context.Context) (err error) {
	if j.cluster, err = inventory.Read(ctx, j.call); err != nil {
		return err
	}
	if err := j.findArchive(ctx); err != nil {
		return err
	}
	j.report.Backup, j.report.Taken = string(j.archive.ID), j.archive.taken()
	if j.isolates() {
		return j.checkIsolable(ctx)
	}
	return nil
}

// resume only follows the task, so it never restores twice.
func (j *restoreJob) resume(ctx context.Context) error {
	upid, err := pve.ParseUPID(j.args.UnderWay)
	if err != nil || !isRestore(upid) {
		return gate.Refusef("under_way is not the task of a restore; give it as continue had it")
	}
	task, err := unlessDry(j.call).FollowTask(ctx, j.args.UnderWay)
	if err != nil {
		return err
	}
	guest := pve.Guest{ID: task.VMID, Type: pve.VM, Node: upid.Node}
	if upid.Type == "vzrestore" {
		guest.Type = pve.Container
	}
	j.report.Backup = j.args.Backup
	return j.conclude(ctx, guest, task)
}

func (j *restoreJob) conclude(ctx context.Context, guest pve.Guest, task tool.Receipt) error {
	report := &j.report
	report.VMID, report.Name, report.Type, report.Node, report.UPID = guest.ID, guest.Name, guest.Type, guest.Node, task.UPID
	switch why := whyFailed(task, nil); {
	case why != "":
		report.jobOutcome = jobOutcome{State: tool.StateFailed, Detail: "the restore failed: " + why + "; " + whatIsLeft(ctx, j.call, guest.ID)}
	case task.State == tool.StateRunning:
		next := j.call.Continue("overwrite", "before").With("backup", report.Backup).With(argUnderWay, task.UPID)
		if !j.isolates() {
			delete(next, tool.ArgConfirm)
		}
		report.jobOutcome = jobOutcome{tool.StateInProgress, cmp.Or(task.Detail, "the restore is running"), j.call.Approving(next)}
	case j.call.DryRun():
		if j.isolates() && task.State == tool.StateDryRun {
			return j.planRemoval(ctx, guest)
		}
	default:
		report.jobOutcome = jobOutcome{State: tool.StateSucceeded, Detail: "restored, and not started"}
		for _, line := range task.Log {
			j.call.Warnf("%s", line)
		}
		// The task has succeeded, whether or not these can be read.
		config, err := inventory.ReadConfig(ctx, j.call, guest)
		report.Name = cmp.Or(config.Name(), report.Name)
		if strings.HasPrefix(config["description"], j.markOf(guest.ID)) {
			j.warnOfKeepsakes(config)
		}
		if j.isolates() {
			return j.finishIsolation(ctx, guest, config, err)
		}
	}
	return nil
}

// warnOfKeepsakes names what a copy has of its original's, or of an earlier guest with its id.
func (j *restoreJob) warnOfKeepsakes(config guestconf.Config) {
	if static := config.StaticAddresses(); len(static) > 0 && !j.forTest() {
		j.call.Warnf("it has the static address %s of the original; change it before both run", joined(static, ", "))
	}
	if tags := apispec.SplitList(config["tags"]); len(tags) > 0 {
		j.call.Warnf("it keeps the tags %s of the original, so whatever chooses guests by tag takes it too; isolate=true leaves them out", strings.Join(tags, ", "))
	}
	if adopted := adoptedDisks(config); adopted != "" {
		j.call.Warnf("%s", adopted)
	}
}

// adoptedDisks words a copy's unused disks. No backup holds one: Proxmox enters whatever it finds under the id.
func adoptedDisks(config guestconf.Config) string {
	var volumes []string
	for _, key := range config.Keys("unused") {
		volumes = append(volumes, config[key])
	}
	if len(volumes) == 0 {
		return ""
	}
	return "Proxmox has added disks to it that were left under its id, by an earlier guest or another cluster, and deleting it deletes them: " + shape.Some(volumes)
}

func (j *restoreJob) markOf(id int) string {
	switch {
	case j.keepsCopy:
		return originMark("Restored for a test and kept", id, j.report.Backup)
	case j.forTest():
		return originMark("Restored for a test", id, j.report.Backup) + " test_restore deletes it, unless you remove this line."
	case j.isolates():
		return originMark("Restored in isolation", id, j.report.Backup)
	}
	return originMark("Restored", id, j.report.Backup)
}

func (j *restoreJob) makeCopy(ctx context.Context, id int) error {
	if original, exists := j.cluster.Guest(int(j.archive.VMID)); exists && tool.OrZero(j.args.KeepMacs) {
		if earlier, err := j.recognise(ctx, j.cluster); err != nil || earlier.ID != original.ID {
			return cmp.Or(err, gate.Refusef("%s still exists, and two guests must not share MAC addresses; leave keep_macs out", original.Guest))
		}
	}
	made, err := j.copyMaker(id).make(ctx)
	j.report.Unchecked = append(j.report.Unchecked, made.unchecked...)
	switch {
	case err != nil:
		return err
	case made.ID == 0:
		next := j.call.Continue("before").With("backup", j.report.Backup)
		j.report.jobOutcome = jobOutcome{tool.StateInProgress, "waiting for " + made.task.UPID + ", which may be this restore", next}
	case made.sent:
		return j.conclude(ctx, made.Guest, made.task)
	default:
		if err = j.conclude(ctx, made.Guest, tool.Receipt{}); j.report.State != tool.StateFailed && j.report.State != tool.StateInProgress && !j.call.Wrote() {
			j.report.Detail = "an earlier call restored this backup, so nothing was changed; that copy may have been used since, and a free new_vmid gives a fresh one"
		}
	}
	return err
}

func (j *restoreJob) copyMaker(id int) guestMaker {
	makes := func(task pve.Task) bool { return isRestore(task) && (id == 0 || task.ID == strconv.Itoa(id)) }
	return guestMaker{call: j.call, id: id, makes: makes, recognise: j.recognise, request: j.copyRequest}
}

const restoredSuffix = "-restored"

// recognise finds a copy that was restored from the same archive, among the guests with a name that it could have been given.
func (j *restoreJob) recognise(ctx context.Context, cluster inventory.Cluster) (pve.Guest, error) {
	for _, guest := range cluster.Guests {
		base, _, _ := strings.Cut(guest.Name, restoredSuffix)
		candidate := guest.Name == j.args.Name || j.args.Name == "" && base == j.baseName()
		if wanted := tool.OrZero(j.args.NewVMID); wanted != 0 {
			candidate = guest.ID == wanted
		}
		// A node that has just died still lists its guests, the original among them, but cannot be asked.
		if !candidate || guest.NodeOffline || guest.Status == inventory.Unknown && guest.Name == "" {
			continue
		}
		config, err := inventory.ReadConfig(ctx, j.call, guest.Guest)
		found := strings.HasPrefix(config["description"], j.markOf(guest.ID)) && config["lock"] != "create"
		if found && j.forTest() {
			found, err = j.unspent(ctx, guest.Guest)
		}
		if found || err != nil {
			return guest.Guest, err
		}
	}
	return pve.Guest{}, nil
}

func (j *restoreJob) baseName() string {
	base, _, _ := strings.Cut(j.saved.Name(), restoredSuffix)
	return cmp.Or(base, fmt.Sprint("guest-", j.archive.VMID))
}

// copyName keeps names unambiguous, as tools take a name for a guest.
func (j *restoreJob) copyName(cluster inventory.Cluster, id int) string {
	original, exists := cluster.Guest(int(j.archive.VMID))
	for _, name := range []string{j.baseName(), j.baseName() + restoredSuffix} {
		taken := slices.ContainsFunc(cluster.Guests, func(guest inventory.Guest) bool { return strings.EqualFold(guest.Name, name) })
		if mayBeTaken := exists && original.Name == "" && name == j.baseName(); !taken && !mayBeTaken {
			return name
		}
	}
	return fmt.Sprint(j.baseName(), restoredSuffix, "-", id)
}

func (j *restoreJob) copyRequest(ctx context.Context, cluster inventory.Cluster, id int) (pve.Guest, gate.Operation, error) {
	r := restoration{
		guest: pve.Guest{ID: id, Type: j.archive.kind(), Name: cmp.Or(j.args.Name, j.copyName(cluster, id))},
		pool:  j.args.Pool, unique: new(!tool.OrZero(j.args.KeepMacs)), notes: j.markOf(id),
	}
	// Notes into which someone has pasted a mask would have the whole request refused.
	if notes := j.saved["description"]; !redact.HoldsMask(notes) {
		r.notes = strings.TrimSpace(r.notes + "\n\n" + notes)
	}
	need := placement.Need{Idle: j.saved.Memory(), VCPUs: j.saved.VCPUs()}
	if j.isolates() {
		j.isolate(&r)
	}
	if j.forTest() && j.args.Node == "" {
		need.Idle, need.Active = 0, need.Idle
	}
	if original, exists := cluster.Guest(int(j.archive.VMID)); exists {
		need.Prefer(original.Node, 1)
	}
	for _, volume := range j.saved.Volumes() {
		if volume.Copied() && volume.InBackup && (j.args.Storage == "" || j.forTest()) {
			if r.guest.Type == pve.Container {
				volume.Storage = j.saved.BootDisk().Storage
			}
			need.Take(cmp.Or(j.args.Storage, volume.Storage), volume.Size)
		}
	}
	op, whyNot, err := placeGuest(ctx, j.call, cluster, j.args.Node, need, func(node string) (_ gate.Operation, whyNot string) {
		r.guest.Node = node
		r.storage, whyNot = j.storageOn(node, j.saved)
		return j.request(r), whyNot
	})
	if op == nil {
		return r.guest, nil, cmp.Or(err, gate.Refusef("no node can take the copy (%s); name another node or storage", whyNot))
	}
	if j.isolates() {
		err = j.call.Foresee(ctx, op, j.laterWrites(r.guest)...)
	}
	return r.guest, op, err
}

func (j *restoreJob) overwrite(ctx context.Context, guest pve.Guest) error {
	// A question names the guests that the call has found.
	guest, err := j.call.FindGuest(ctx, pve.GuestQuery{Ref: strconv.Itoa(guest.ID), Node: j.args.Node})
	if err != nil {
		return err
	}
	r, err := j.replacement(ctx, guest)
	if err != nil {
		return err
	}
	j.call.Progress("overwriting %s", guest)
	task, err := sendAndFollow(ctx, j.call, j.request(r))
	if err != nil {
		return err
	}
	return j.conclude(ctx, guest, task)
}
