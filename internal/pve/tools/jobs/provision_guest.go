package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/jobs/provision"
)

// unfinishedMark follows the origin mark until the last step. Without it, a repeated call changes nothing.
const unfinishedMark = " Its set-up is not finished."

type provisionReport struct {
	jobOutcome
	VMID      int           `json:"vmid,omitzero"`
	Name      string        `json:"name"`
	Type      pve.GuestType `json:"type,omitempty"`
	Source    string        `json:"source,omitempty"`
	Node      string        `json:"node,omitempty"`
	Status    string        `json:"status,omitempty"`
	Addresses []netip.Addr  `json:"addresses,omitempty"`
	// Steps are those that this call has completed.
	Steps      []string `json:"steps"`
	NotApplied []string `json:"not_applied,omitempty"`
	UPID       string   `json:"upid,omitempty"`
	Unchecked  []string `json:"unchecked,omitempty"`
}

type provisionJob struct {
	call   *pve.Call
	args   generated.ProvisionGuestArgs
	spec   provision.Spec
	source provisionSource
	guest  pve.Guest
	// planned is what the guest would be like after the request that makes it. A dry run goes on from there.
	planned guestconf.Config
	report  provisionReport
}

// ProvisionGuest makes a guest, or finishes the one that an earlier call began. Each step is decided on the guest's own state.
func (Set) ProvisionGuest(ctx context.Context, call *pve.Call, args generated.ProvisionGuestArgs) (tool.Result, error) {
	j := &provisionJob{call: call, args: args, report: provisionReport{Name: args.Name, VMID: tool.OrZero(args.VMID)}}
	if err := j.run(ctx); err != nil {
		return continueOr(ctx, call, call.Continue(), err)
	}
	return j.report.result(call, j.report), nil
}

func (j *provisionJob) run(ctx context.Context) error {
	if err := j.readSource(ctx); err != nil {
		return err
	}
	if j.args.UnderWay != "" {
		task, err := unlessDry(j.call).FollowTask(ctx, j.args.UnderWay)
		if err != nil || j.halts(ctx, "the step under way", task, nil) {
			return err
		}
	}
	made, err := guestMaker{call: j.call, id: tool.OrZero(j.args.VMID), makes: j.makes, recognise: j.recognise, request: j.creation}.make(ctx)
	if err != nil {
		return err
	}
	j.guest, j.report.Unchecked = made.Guest, made.unchecked
	if made.ID == 0 {
		j.report.jobOutcome = jobOutcome{tool.StateInProgress, "waiting for " + made.task.UPID + ", which may be making this guest", j.call.Continue(argUnderWay)}
		return nil
	}
	j.report.VMID, j.report.Type, j.report.Node = made.ID, made.Type, made.Node
	if made.sent && j.halts(ctx, "create", made.task, nil) {
		return nil
	}
	if err := j.setUp(ctx, made.sent); err != nil && (j.call.DryRun() || !j.halts(ctx, "set-up", tool.Receipt{}, err)) {
		return err
	}
	return nil
}

func (j *provisionJob) makes(task pve.Task) bool {
	if j.source.template.ID != 0 {
		return strings.HasSuffix(task.Type, "clone") && task.ID == strconv.Itoa(j.source.template.ID)
	}
	return task.Type == map[pve.GuestType]string{pve.VM: "qmcreate", pve.Container: "vzcreate"}[j.source.kind]
}

func (j *provisionJob) mark(id int) string { return originMark("Provisioned", id, j.source.label) }

func (j *provisionJob) notes(id int, stage string) string {
	return strings.TrimSpace(j.mark(id) + stage + "\n\n" + j.args.Description)
}

// recognise takes a guest of the name for this call's only if its notes say so.
func (j *provisionJob) recognise(ctx context.Context, cluster inventory.Cluster) (pve.Guest, error) {
	var stranger error
	for _, guest := range cluster.Guests {
		if !strings.EqualFold(guest.Name, j.args.Name) {
			continue
		}
		config, err := inventory.ReadConfig(ctx, j.call, guest.Guest)
		if err != nil || strings.HasPrefix(config["description"], j.mark(guest.ID)) && cmp.Or(tool.OrZero(j.args.VMID), guest.ID) == guest.ID {
			return guest.Guest, err
		}
		stranger = gate.Refusef("%s has that name, and was not made by this call, so it is left alone; choose another name", guest.Guest)
	}
	return pve.Guest{}, stranger
}

// halts records a step, and says whether the call ends with it: because it failed, is held up, or is still running.
func (j *provisionJob) halts(ctx context.Context, step string, task tool.Receipt, err error) bool {
	report := &j.report
	switch held, why := heldUp(ctx, err), whyFailed(task, err); {
	case held != "":
		report.jobOutcome = jobOutcome{tool.StateInProgress, "next is " + step + ": " + held, j.call.Continue(argUnderWay).With(pve.ArgVMID, report.VMID)}
	case why != "":
		left := fmt.Sprintf("%s exists; mend the cause and repeat the call, which finishes it", j.guest)
		if step == "create" || j.guest.ID == 0 {
			left = whatIsLeft(ctx, j.call, report.VMID)
		}
		report.jobOutcome, report.UPID = jobOutcome{State: tool.StateFailed, Detail: step + " failed: " + why + "; " + left}, task.UPID
	case task.State == tool.StateRunning:
		next := j.call.Continue().With(pve.ArgVMID, report.VMID).With(argUnderWay, task.UPID)
		report.jobOutcome = jobOutcome{tool.StateInProgress, strings.TrimSuffix("still running: "+step+"; "+task.Detail, "; "), next}
	default:
		if j.guest.ID != 0 {
			report.Steps = append(report.Steps, step)
		}
		return false
	}
	return true
}

// provisionStep is a write that the guest still needs.
type provisionStep struct {
	name string
	op   gate.Operation
}

func (j *provisionJob) setUp(ctx context.Context, fresh bool) error {
	config, live := j.planned, pve.GuestStatus{Status: inventory.Stopped}
	if !fresh || !j.call.DryRun() {
		tasks, err := j.call.Tasks(ctx, j.guest.Node, j.guest.ID, 0)
		if at := slices.IndexFunc(tasks, func(task pve.Task) bool { return j.call.Started(task) && task.Running() }); at >= 0 {
			task, err := unlessDry(j.call).FollowTask(ctx, tasks[at].UPID)
			if j.halts(ctx, tasks[at].Type, task, err) {
				return nil
			}
		}
		var readErr error
		config, live, readErr = j.look(ctx)
		if err := cmp.Or(err, readErr); err != nil {
			return err
		}
	}
	unfinished := strings.HasPrefix(config["description"], j.mark(j.guest.ID)+unfinishedMark)
	if fresh && !unfinished {
		return fmt.Errorf("the notes of %s are not those that were sent, so it is left alone", j.guest)
	}
	if disk := config.BootDisk(); j.spec.Disk > 0 && disk.Size > j.spec.DiskBytes() {
		j.report.NotApplied = append(j.report.NotApplied, "disk_size: the disk is larger already, and cannot shrink")
	}
	steps := j.steps(config, live)
	if !unfinished {
		j.noteFinished(config, steps)
		return j.readAddresses(ctx)
	}
	finish := ops.PutGuestConfig{Type: j.guest.Type, Node: j.guest.Node, VMID: j.guest.ID, Description: j.notes(j.guest.ID, "")}
	for _, step := range append(steps, provisionStep{"finish", finish}) {
		j.call.Progress("%s: %s", j.guest, step.name)
		task, err := sendAndFollow(ctx, j.call, step.op)
		if err != nil && j.call.DryRun() { // Nothing exists that a report would have to name.
			return err
		}
		if j.halts(ctx, step.name, task, err) {
			return nil
		}
	}
	return j.readAddresses(ctx)
}

func (j *provisionJob) look(ctx context.Context) (config guestconf.Config, live pve.GuestStatus, err error) {
	var liveErr error
	abreast.Run(func() { config, err = inventory.ReadConfig(ctx, j.call, j.guest) }, func() { live, liveErr = j.call.StatusOf(ctx, j.guest) })
	return config, live, cmp.Or(err, liveErr)
}

func (j *provisionJob) steps(config guestconf.Config, live pve.GuestStatus) []provisionStep {
	kind, node, id := j.guest.Type, j.guest.Node, j.guest.ID
	var steps []provisionStep
	if changes := j.spec.Changes(config); len(changes) > 0 {
		steps = append(steps, provisionStep{"configure", ops.PutGuestConfig{Type: kind, Node: node, VMID: id, Digest: config["digest"], More: changes}})
	}
	if disk := config.BootDisk(); disk.Size < j.spec.DiskBytes() {
		steps = append(steps, provisionStep{"resize", ops.PutGuestResize{Type: kind, Node: node, VMID: id, Disk: disk.Key, Size: fmt.Sprint(j.spec.Disk, "G")}})
	}
	if j.args.Start && live.Status == inventory.Stopped {
		steps = append(steps, provisionStep{"start", ops.PostGuestStatusStart{Type: kind, Node: node, VMID: id}})
	}
	return steps
}

// noteFinished names what a finished guest lacks. It is in use by now, so it is not changed.
func (j *provisionJob) noteFinished(config guestconf.Config, lacking []provisionStep) {
	j.report.Detail = "an earlier call made and finished this guest, so nothing was changed"
	for _, step := range lacking {
		if step.name == "configure" {
			step.name = strings.Join(slices.Sorted(maps.Keys(j.spec.Changes(config))), ", ")
		}
		j.report.NotApplied = append(j.report.NotApplied, step.name+": the guest is finished; change it with another tool")
	}
}

// readAddresses ends the job. It waits for an address only while the guest can tell one, and is still booting.
func (j *provisionJob) readAddresses(ctx context.Context) error {
	const bootTime = 2 * time.Minute
	report := &j.report
	if report.State = tool.StateSucceeded; j.call.DryRun() {
		return nil
	}
	config, live, err := j.look(ctx)
	if err != nil {
		report.Unchecked = append(report.Unchecked, "status and addresses: "+tool.Reason(err))
		return nil
	}
	report.Status, report.Addresses = string(live.Status), config.StaticAddresses()
	if len(report.Addresses) > 0 || live.Status != inventory.Running {
		return nil
	}
	if j.guest.Type == pve.VM && !config.HasAgent() {
		report.Unchecked = append(report.Unchecked, "addresses: the VM has no guest agent; ask the DHCP server")
		return nil
	}
	booted := time.Now().Add(bootTime - time.Duration(live.Uptime)*time.Second)
	over, err := j.call.Poll(ctx, func(ctx context.Context) (bool, error) {
		j.call.Progress("waiting for the address of %s", j.guest)
		addresses, err := inventory.LiveAddresses(ctx, j.call, j.guest)
		report.Addresses = addresses
		// Proxmox reports a plain failure while the guest's agent has yet to start.
		if _, fromProxmox := errors.AsType[*client.Error](err); fromProxmox && !client.IsKind(err, client.KindFailed, client.KindNotFound) {
			return false, err
		}
		return len(addresses) > 0 || time.Now().After(booted), nil
	})
	switch {
	case err != nil:
		report.Unchecked = append(report.Unchecked, "addresses: "+tool.Reason(err))
	case !over:
		report.jobOutcome = jobOutcome{tool.StateInProgress, "the guest is set up and running, and has reported no address yet", j.call.Continue(argUnderWay).With(pve.ArgVMID, j.guest.ID)}
	case len(report.Addresses) == 0:
		report.Unchecked = append(report.Unchecked, "addresses: none reported; it may have no lease, and a VM needs qemu-guest-agent installed")
	}
	return nil
}
