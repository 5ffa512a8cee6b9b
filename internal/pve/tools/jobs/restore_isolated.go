package jobs

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/isolation"
)

func (j *restoreJob) isolates() bool { return tool.OrZero(j.args.Isolate) }

func (j *restoreJob) savedTies() isolation.Ties {
	return isolation.InBackup(j.archive.kind(), j.saved, j.call.IsRoot())
}

func (j *restoreJob) checkIsolable(ctx context.Context) error {
	ties := j.savedTies()
	const instead = "; restore_guest without isolate makes a stopped copy, which you can look over before you start it"
	if keys := ties.Keys(isolation.Uncuttable); len(keys) > 0 {
		return gate.Refusef("the backup has %s, which may reach the host and which the API cannot remove, so no copy is made%s", strings.Join(keys, ", "), instead)
	}
	if keys := ties.Keys(isolation.RemoveAsRoot); len(keys) > 0 && !j.call.IsRoot() {
		return gate.Refusef("the backup has %s, which reaches the host and which only root@pam may remove, and no token, so no copy is made%s", strings.Join(keys, ", "), instead)
	}
	if len(ties.Keys(isolation.Remove, isolation.RemoveAsRoot)) == 0 || j.forTest() {
		return nil
	}
	return j.call.ConfirmFirst(ctx)
}

// isolate cuts in the restore's own request all that can be cut there.
func (j *restoreJob) isolate(r *restoration) {
	r.more = url.Values{}
	for _, tie := range j.savedTies() {
		if tie.Cut == isolation.Replace && tie.Key != "onboot" {
			r.more.Set(tie.Key, tie.Value)
		}
	}
	// Also a NIC that is down already must not keep its MAC address.
	for _, key := range j.saved.Keys("net") {
		r.more.Set(key, isolation.Unplugged(r.guest.Type, j.saved[key]))
	}
	switch {
	// With unique, Proxmox takes a container's NICs from the backup whatever the request says, links up.
	case r.guest.Type == pve.Container:
		r.unique = nil
	// Proxmox sets a VM's links down only once QEMU runs. A frozen one waits for that.
	case j.forTest():
		r.more.Set("freeze", "1")
	}
}

// removal is the request that cuts the ties which a restore cannot, or nil.
func removal(guest pve.Guest, ties isolation.Ties) gate.Operation {
	keys := ties.Keys(isolation.Remove, isolation.RemoveAsRoot)
	if len(keys) == 0 {
		return nil
	}
	return ops.PutGuestConfig{Type: guest.Type, Node: guest.Node, VMID: guest.ID, Delete: strings.Join(keys, ",")}
}

// laterWrites are those without which the restore should not begin.
func (j *restoreJob) laterWrites(guest pve.Guest) []gate.Operation {
	writes := []gate.Operation{removal(guest, j.savedTies())}
	if j.forTest() {
		writes = append(writes, j.trialWrites(guest)...)
	}
	return slices.DeleteFunc(writes, func(op gate.Operation) bool { return op == nil })
}

func (j *restoreJob) planRemoval(ctx context.Context, guest pve.Guest) (err error) {
	if op := removal(guest, j.savedTies()); op != nil {
		_, err = j.call.Send(ctx, op)
	}
	return err
}

// cutTies removes what the restore had to leave, and reads the copy back. It returns the ties that are left.
// A copy that has others too has been connected on purpose, and is left alone.
func cutTies(ctx context.Context, call *pve.Call, guest pve.Guest, config guestconf.Config) (left []string, err error) {
	ties := isolation.OfCopy(guest, config)
	op := removal(guest, ties)
	if op == nil || len(ties.Keys(isolation.Replace, isolation.Uncuttable)) > 0 {
		return ties.Keys(), nil
	}
	if _, err := call.Send(ctx, op); err != nil {
		return ties.Keys(), err
	}
	if config, err = inventory.ReadConfig(ctx, call, guest); err != nil {
		return ties.Keys(), err
	}
	return isolation.OfCopy(guest, config).Keys(), nil
}

// finishIsolation lets the report say "isolated" only of a copy that was seen to be so. err is that of reading its settings.
func (j *restoreJob) finishIsolation(ctx context.Context, guest pve.Guest, config guestconf.Config, err error) error {
	var left []string
	switch {
	case err != nil:
	case !strings.HasPrefix(config["description"], j.markOf(guest.ID)):
		return gate.Refusef("%s is not the isolated copy of this backup, so it is left alone", guest)
	default:
		left, err = cutTies(ctx, j.call, guest, config)
	}
	report := &j.report
	switch why := awaitsAnswer(ctx, j.call, err); {
	case why != "":
		next := j.call.Continue("before", argUnderWay).With("backup", report.Backup).With("new_vmid", guest.ID)
		report.jobOutcome = jobOutcome{tool.StateInProgress, why, j.call.Approving(next)}
	case unconfirmed(err):
		return err
	case err != nil:
		report.jobOutcome = jobOutcome{State: tool.StateFailed, Detail: fmt.Sprintf(
			"%s is restored, but is not known to be isolated, so do not start it: %s; repeat the call to finish it", guest, whyFailed(tool.Receipt{}, err))}
	case len(left) > 0:
		report.jobOutcome = jobOutcome{State: tool.StateFailed, Detail: fmt.Sprintf(
			"%s is not isolated, because of %s; a free new_vmid gives a fresh copy", guest, strings.Join(left, ", "))}
	default:
		report.Detail = "restored with its links down and without tags, protection or devices of the host, and not started"
	}
	return nil
}
