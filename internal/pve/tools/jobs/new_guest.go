package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// What a guest gets that is not made from a template.
const (
	// Proxmox's own defaults are a CPU and a disk controller that current systems no longer boot on.
	usualCPU, usualController = "x86-64-v2-AES", "virtio-scsi-single"
	diskKeys, scsiKeys        = ",discard=on", ",iothread=1"
	// systemd needs nesting, which is safe only in an unprivileged container.
	unprivilegedFeatures = "nesting=1"
)

// originMark is the first line of a new guest's notes. The request that makes the guest sets it, so no guest
// of ours is without it. It holds the id, so a clone or a restored copy that inherits it is not taken for the guest.
func originMark(verb string, id int, source string) string {
	return fmt.Sprintf("%s as %d from %s by proxmox-mcp.", verb, id, source)
}

// guestMaker makes a guest at most once, however often and by however many callers it is asked to.
type guestMaker struct {
	call *pve.Call
	// id is the caller's choice, or zero.
	id int
	// makes says whether a task could be the one that makes this guest.
	makes func(pve.Task) bool
	// recognise finds the guest if it has been made. Its ID is zero otherwise.
	recognise func(context.Context, inventory.Cluster) (pve.Guest, error)
	// spoilt says why a free id will not do, or nothing. It may be nil.
	spoilt func(ctx context.Context, id int) (string, error)
	// request places the guest, and returns the write that makes it.
	request func(ctx context.Context, cluster inventory.Cluster, id int) (pve.Guest, gate.Operation, error)
}

// madeGuest is how far the making has come.
type madeGuest struct {
	// Guest is zero while an earlier task is waited for.
	pve.Guest
	// task is the one that was sent or waited for; it is zero for a guest that was found.
	task      tool.Receipt
	sent      bool
	unchecked []string
}

// make goes in an order that leaves no gap for a second guest. The id comes first, so a guest that a
// twin call begins later takes the same one, and Proxmox refuses one of the two. Running tasks come next,
// as a guest has neither name nor notes while it is being made. Whatever has ended by then is in the lists.
func (m guestMaker) make(ctx context.Context) (madeGuest, error) {
	const mostRounds = 12
	for round := 1; ; round++ {
		id, free, err := m.nextID(ctx)
		if err != nil {
			return madeGuest{}, err
		}
		cluster, err := inventory.Read(ctx, m.call)
		if err != nil {
			return madeGuest{}, err
		}
		survey := jobSurvey(m.call, cluster)
		if earlier := m.runningTask(ctx, survey, cluster); earlier != "" && (m.id == 0 || !free) {
			task, err := unlessDry(m.call).FollowTask(ctx, earlier)
			if err != nil || task.State == tool.StateRunning || round == mostRounds {
				task.State = tool.StateRunning
				return madeGuest{task: task}, err
			}
			continue
		}
		cluster.Guests = survey.Refresh(ctx, cluster.Guests, cluster.Nodes.Names()...)
		made := madeGuest{unchecked: survey.Unchecked()}
		if made.Guest, err = m.recognise(ctx, cluster); err != nil || made.ID != 0 {
			return made, err
		}
		if err := m.checkUnseen(cluster, id, free); err != nil {
			return made, err
		}
		if err = m.send(ctx, cluster, id, &made); m.id != 0 || round >= mostRounds || !lostID(id, made.task, err) {
			return made, err
		}
	}
}

func (m guestMaker) nextID(ctx context.Context) (id int, free bool, err error) {
	if m.id != 0 {
		free, err = m.isFree(ctx, m.id)
		if !free || err != nil || m.spoilt == nil {
			return m.id, free, err
		}
		why, err := m.spoilt(ctx, m.id)
		if why != "" {
			err = gate.Refusef("id %d will not do: %s; choose another", m.id, why)
		}
		return m.id, true, err
	}
	first, err := givenOrNextID(ctx, m.call, nil)
	if err != nil || m.spoilt == nil {
		return first, true, err
	}
	const mostTried = 20
	for id := first; id < first+mostTried; id++ {
		why := ""
		if free, err = m.isFree(ctx, id); free && err == nil {
			why, err = m.spoilt(ctx, id)
		}
		if free && why == "" || err != nil {
			return id, true, err
		}
	}
	return 0, false, gate.Refusef("the next free id, %d, has disks of an earlier guest, and none of the %d after it will do; choose one yourself", first, mostTried-1)
}

func (m guestMaker) isFree(ctx context.Context, id int) (bool, error) {
	_, err := m.call.Do(ctx, ops.GetClusterNextid{VMID: &id})
	if client.IsKind(err, client.KindBadParams) {
		return false, nil
	}
	return true, err
}

func (m guestMaker) runningTask(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster) string {
	for _, task := range slices.Concat(tasksOfNodes(ctx, survey, "tasks", cluster.Nodes.Names(), 0)...) {
		if m.call.Started(task) && task.Running() && m.makes(task) {
			return task.UPID
		}
	}
	return ""
}

// checkUnseen refuses an id that is taken, and refuses to choose one while a node that is up hides what it holds.
func (m guestMaker) checkUnseen(cluster inventory.Cluster, id int, free bool) error {
	if holder, seen := cluster.Guest(id); seen && !free {
		return gate.Refusef("id %d belongs to %s, which is not known to come from this call; choose another id, or leave it out", id, holder.Guest)
	} else if !free {
		return gate.Refusef("id %d is taken; choose another id, or leave it out", id)
	}
	for _, guest := range cluster.Guests {
		if _, err := onlineNode(cluster, guest.Node); m.id == 0 && err == nil && guest.Status == inventory.Unknown && guest.Name == "" {
			return gate.Refusef("the name of %s cannot be read, so it may be the guest that an earlier call made; repeat the call later, or choose an id yourself, such as %d", guest.Guest, id)
		}
	}
	return nil
}

func (m guestMaker) send(ctx context.Context, cluster inventory.Cluster, id int, made *madeGuest) error {
	guest, op, err := m.request(ctx, cluster, id)
	if err != nil {
		return err
	}
	m.call.Progress("making %s", guest)
	made.Guest, made.sent = guest, true
	made.task, err = sendAndFollow(ctx, m.call, op)
	if failure, ok := errors.AsType[*client.Error](err); ok && failure.MayHaveHappened {
		return fmt.Errorf("%s may or may not have been made (%s); repeat the call, which finds it and makes no second one", guest, failure.Summary())
	}
	return err
}

// whatIsLeft says, after a failed task, whether anything has the guest's id.
func whatIsLeft(ctx context.Context, call *pve.Call, id int) string {
	switch guest, seen, err := call.GuestByID(ctx, id); {
	case err != nil:
		return fmt.Sprintf("whether guest %d exists could not be read", id)
	case seen:
		return fmt.Sprintf("%s exists, and may be incomplete", guest)
	}
	return "no guest was left behind"
}
