package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// bulkPass is the error for a guest to which nothing is sent, with its outcome.
type bulkPass struct{ outcome, reason string }

func (p *bulkPass) Error() string { return p.reason }

// act does the action to one guest, unless this job has done or begun it already.
func (j bulkJob) act(ctx context.Context, guest inventory.Guest) (outcome, detail, upid string) {
	if guest.Status == inventory.Unknown {
		return bulkFailed, "its node " + guest.Node + " does not answer, so nothing was sent", ""
	}
	if j.args.Action == actionDeleteSnapshots {
		return j.deleteSnapshots(ctx, guest.Guest)
	}
	receipt, err := j.attempt(ctx, guest.Guest)
	return outcomeOf(ctx, receipt, err)
}

// outcomeOf words how a write to one guest went.
func outcomeOf(ctx context.Context, receipt tool.Receipt, err error) (outcome, detail, upid string) {
	if pass, ok := errors.AsType[*bulkPass](err); ok {
		return pass.outcome, pass.reason, ""
	}
	if why := heldUp(ctx, err); why != "" {
		return bulkWaiting, why, ""
	}
	switch why := whyFailed(receipt, err); {
	case why != "":
		return bulkFailed, why, receipt.UPID
	case receipt.State == tool.StateDryRun:
		return bulkPlanned, "", ""
	case receipt.State == tool.StateRunning:
		return bulkRunning, receipt.Detail, receipt.UPID
	case len(receipt.Log) > 0:
		return bulkSucceeded, "with a warning: " + cmp.Or(receipt.Cause, receipt.Log[0]), receipt.UPID
	}
	return bulkSucceeded, "", receipt.UPID
}

// attempt reads the state after the tasks, so that a task which ends meanwhile shows in one of them.
func (j bulkJob) attempt(ctx context.Context, guest pve.Guest) (tool.Receipt, error) {
	begun, err := j.begun(ctx, guest)
	// Only a snapshot can be told from another one of the same credentials, by its name.
	if err != nil || begun.UPID != "" && (j.args.Action != "snapshot" || begun.State != tool.StateSucceeded) {
		return begun, err
	}
	op, err := j.request(ctx, guest)
	if pass, ok := errors.AsType[*bulkPass](err); ok && pass.outcome == bulkUnchanged && begun.UPID != "" {
		return begun, nil
	}
	if err != nil {
		return tool.Receipt{}, err
	}
	return sendAndFollow(ctx, j.call, op)
}

// taskTypes lists the types of the tasks that do the action.
func (j bulkJob) taskTypes() []string {
	action := j.args.Action
	types := []string{"qm" + action, "vz" + action}
	switch action {
	case "add_tag", "remove_tag":
		return nil
	case "backup":
		return []string{"vzdump"}
	case actionDeleteSnapshots:
		return []string{"qmdelsnapshot", "vzdelsnapshot"}
	case "start":
		return append(types, "hastart")
	case "shutdown", "stop":
		return append(types, "hastop")
	}
	return types
}

// begun follows the task with which these credentials are doing the action, or have done it since the job began.
func (j bulkJob) begun(ctx context.Context, guest pve.Guest) (tool.Receipt, error) {
	types := j.taskTypes()
	if len(types) == 0 {
		return tool.Receipt{}, nil
	}
	tasks, err := j.call.Tasks(ctx, guest.Node, guest.ID, int64(tool.OrZero(j.args.Since)))
	at := slices.IndexFunc(tasks, func(task pve.Task) bool {
		return j.call.Started(task) && slices.Contains(types, task.Type) && (task.Running() || j.args.Since != nil)
	})
	if at < 0 {
		return tool.Receipt{}, err
	}
	return unlessDry(j.call).FollowTask(ctx, tasks[at].UPID)
}

// request decides, on the guest's state of this moment, what to send.
func (j bulkJob) request(ctx context.Context, guest pve.Guest) (gate.Operation, error) {
	op := j.operation(guest)
	var stateErr, ownErr error
	abreast.Run(func() {
		var live pve.GuestStatus
		if live, stateErr = j.call.StatusOf(ctx, guest); stateErr == nil {
			stateErr = bulkPassOver(j.args.Action, live)
		}
	}, func() {
		switch j.args.Action {
		case "snapshot":
			ownErr = j.checkSnapshotName(ctx, guest)
		case "add_tag", "remove_tag":
			op, ownErr = j.retag(ctx, guest)
		}
	})
	return op, cmp.Or(stateErr, ownErr)
}

// operation is the action's request, as far as it does not depend on the guest's settings.
func (j bulkJob) operation(guest pve.Guest) gate.Operation {
	kind, node, id := guest.Type, guest.Node, guest.ID
	switch j.args.Action {
	case "start":
		return ops.PostGuestStatusStart{Type: kind, Node: node, VMID: id}
	case "shutdown":
		return ops.PostGuestStatusShutdown{Type: kind, Node: node, VMID: id, Timeout: j.args.Timeout}
	case "stop":
		return ops.PostGuestStatusStop{Type: kind, Node: node, VMID: id}
	case "reboot":
		return ops.PostGuestStatusReboot{Type: kind, Node: node, VMID: id, Timeout: j.args.Timeout}
	case "backup":
		return ops.PostNodeVzdump{Node: node, VMID: strconv.Itoa(id), Storage: j.args.Storage, Mode: "snapshot", Compress: "zstd", NotesTemplate: "{{guestname}}"}
	case "snapshot":
		return ops.PostGuestSnapshot{Type: kind, Node: node, VMID: id, Snapname: j.args.Snapname}
	case actionDeleteSnapshots:
		return snapshotDeletion(guest, cmp.Or(j.args.Snapname, "any"))
	}
	return ops.PutGuestConfig{Type: kind, Node: node, VMID: id, Tags: strings.Join(apispec.SplitList(j.args.Tags), ";")}
}

// bulkPassOver says why a guest in this state needs no request, or cannot take one.
func bulkPassOver(action string, live pve.GuestStatus) error {
	is := func(actions ...string) bool { return slices.Contains(actions, action) }
	stopped, running := live.Power() == pve.Stopped, live.Power() == pve.Running
	switch {
	case bool(live.Template) && !is("backup", "add_tag", "remove_tag"):
		return &bulkPass{bulkSkipped, "it is a template"}
	case stopped && is("shutdown", "stop"):
		return &bulkPass{bulkUnchanged, "already stopped"}
	case stopped && is("reboot"):
		return &bulkPass{bulkSkipped, "it is stopped, and stays so"}
	case running && is("start"):
		return &bulkPass{bulkUnchanged, "already running"}
	case live.Lock != "" && (live.Lock != "suspended" || !is("start")):
		return &bulkPass{bulkFailed, fmt.Sprintf("it is locked (%s); repeat the action when that is over", live.Lock)}
	case !stopped && !running && is("start", "shutdown", "reboot"):
		return &bulkPass{bulkFailed, fmt.Sprintf("it is %s; resume it first", live.Power())}
	}
	return nil
}

// checkSnapshotName takes a recent snapshot of the name for this job's. An old one must not pass for the state of now.
func (j bulkJob) checkSnapshotName(ctx context.Context, guest pve.Guest) error {
	const recent = time.Hour
	snapshots, err := tool.Fetch[[]pve.Snapshot](ctx, j.call, ops.GetGuestSnapshot{Type: guest.Type, Node: guest.Node, VMID: guest.ID})
	for _, snapshot := range snapshots {
		if string(snapshot.Name) != j.args.Snapname || snapshot.Time == 0 {
			continue
		}
		taken := time.Unix(int64(snapshot.Time), 0).UTC()
		reason := "it has a snapshot of that name, taken " + taken.Format(time.RFC3339)
		if time.Since(taken) < recent {
			return &bulkPass{bulkUnchanged, reason}
		}
		return &bulkPass{bulkFailed, reason + "; choose another snapname"}
	}
	return err
}

func (j bulkJob) retag(ctx context.Context, guest pve.Guest) (gate.Operation, error) {
	config, err := inventory.ReadConfig(ctx, j.call, guest)
	if err != nil {
		return nil, err
	}
	var add, remove []string
	if j.args.Action == "add_tag" {
		add = apispec.SplitList(j.args.Tags)
	} else {
		remove = apispec.SplitList(j.args.Tags)
	}
	tags, added, removed := guestconf.Retag(config["tags"], add, remove)
	op := ops.PutGuestConfig{Type: guest.Type, Node: guest.Node, VMID: guest.ID, Tags: tags, Digest: config["digest"]}
	if tags == "" {
		op.Delete = "tags"
	}
	if len(added)+len(removed) == 0 {
		return nil, &bulkPass{outcome: bulkUnchanged}
	}
	return op, nil
}
