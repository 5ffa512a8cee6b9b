package jobs

import (
	"context"
	"fmt"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/isolation"
)

func stopOf(guest pve.Guest) gate.Operation {
	return ops.PostGuestStatusStop{Type: guest.Type, Node: guest.Node, VMID: guest.ID}
}

// deletionOf purges nothing: a job that lists the id does so for an earlier guest.
func deletionOf(guest pve.Guest) gate.Operation {
	return ops.DeleteGuest{Type: guest.Type, Node: guest.Node, VMID: guest.ID}
}

// whyKept is empty where the copy is to be deleted.
func (j *restoreTrial) whyKept(ctx context.Context) string {
	if j.keepsCopy {
		return "keep is set"
	}
	return whyFailed(tool.Receipt{}, j.call.Check(ctx, deletionOf(j.copy)))
}

// cleanUp stops and deletes a copy on which there is a verdict.
func (j *restoreTrial) cleanUp(ctx context.Context) error {
	if stopped, err := j.stopCopy(ctx); !stopped || err != nil {
		return err
	}
	config, err := j.ownSettings(ctx)
	if err != nil {
		return err
	}
	why := adoptedDisks(config)
	if ties := isolation.OfCopy(j.copy, config).Keys(); len(ties) > 0 {
		why = "someone has changed its " + strings.Join(ties, ", ")
	} else if config["parent"] != "" {
		why = "someone has taken a snapshot of it"
	} else if why == "" {
		why = j.whyKept(ctx)
	}
	if why != "" {
		j.outcome.jobOutcome, j.outcome.Copy = j.found.outcome(), "left stopped: "+why
		if j.copy.Type == pve.VM {
			j.call.Warnf("the copy starts frozen, so that its links are down before it runs; resume it after a start")
		}
		return nil
	}
	j.outcome.Copy = "stopped, and perhaps not deleted"
	task, err := sendAndFollow(ctx, j.call, deletionOf(j.copy))
	switch why := whyFailed(task, nil); {
	case err != nil:
		return err
	case why != "":
		return fmt.Errorf("the copy could not be deleted: %s", why)
	case task.State == tool.StateRunning:
		j.pause("the copy is being deleted", "")
		j.outcome.Copy = ""
		return nil
	}
	return j.confirmDeleted(ctx)
}

// stopCopy cuts the power, since nothing in the copy is kept. It says whether the copy is at rest; otherwise the outcome is set.
func (j *restoreTrial) stopCopy(ctx context.Context) (stopped bool, err error) {
	for sent := false; ; sent = true {
		var seen copySight
		idle, err := j.call.Poll(ctx, func(ctx context.Context) (_ bool, err error) {
			seen, err = j.look(ctx)
			return !seen.busy(), err
		})
		switch {
		case err != nil:
			return false, err
		case !idle:
			j.pause("the copy is being removed", "")
			return false, nil
		case seen.status.Power() == pve.Stopped:
			return true, nil
		case sent:
			return false, fmt.Errorf("the copy could not be stopped: %s", seen.newest("stop").Exit)
		}
		config, err := j.ownSettings(ctx)
		if err != nil {
			return false, err
		}
		if ties := isolation.OfCopy(j.copy, config).Keys(); len(ties) > 0 {
			j.outcome.jobOutcome, j.outcome.Copy = j.found.outcome(), "left running: someone has changed its "+strings.Join(ties, ", ")
			return false, nil
		}
		if _, err := j.call.Send(ctx, stopOf(j.copy)); err != nil {
			return false, err
		}
	}
}

// confirmDeleted asks for the id, which unlike the list of guests does not depend on rights that went with the copy.
func (j *restoreTrial) confirmDeleted(ctx context.Context) error {
	free, err := guestMaker{call: j.call}.isFree(ctx, j.copy.ID)
	if err != nil {
		return err
	}
	if j.outcome.jobOutcome, j.outcome.Copy = j.found.outcome(), "deleted"; !free {
		j.outcome.Copy = fmt.Sprintf("not known to be deleted: a guest has the id %d", j.copy.ID)
	}
	return nil
}
