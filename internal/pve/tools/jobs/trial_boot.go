package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// The verdicts on a backup. Only the first two are a success.
const (
	verdictBooted      = "booted"
	verdictRunsOnly    = "running_unproven"
	verdictAgentSilent = "agent_silent"
	verdictHalted      = "halted"
	verdictNotStarted  = "not_started"
	verdictNotRestored = "not_restored"
)

// watchTime is how long a copy without an agent must stay up.
const watchTime = 30 * time.Second

// trialFindings is what the boot has shown. It travels with the job, since the copy goes.
type trialFindings struct {
	Verdict string `json:"verdict,omitempty"`
	// Evidence is the system that the agent names, or the cause of a failure.
	Evidence       string `json:"evidence,omitempty"`
	RestoreSeconds *int   `json:"restore_seconds,omitempty"`
	// BootSeconds is how long the copy had run when it was judged.
	BootSeconds *int `json:"boot_seconds,omitempty"`
}

func findingsIn(carried progress) trialFindings {
	seconds := func(key string) *int {
		if carried.text(key) == "" {
			return nil
		}
		return new(carried.number(key))
	}
	return trialFindings{carried.text("verdict"), carried.text("evidence"), seconds("restore"), seconds("boot")}
}

func (f trialFindings) into(carried progress) progress {
	for key, seconds := range map[string]*int{"restore": f.RestoreSeconds, "boot": f.BootSeconds} {
		if seconds != nil {
			carried[key] = []string{gate.Text(seconds)}
		}
	}
	return carried.set("verdict", f.Verdict).set("evidence", f.Evidence)
}

func (f trialFindings) outcome() jobOutcome {
	switch f.Verdict {
	case verdictBooted:
		return jobOutcome{State: tool.StateSucceeded, Detail: "the backup restores, and its system boots as far as the guest agent; its services and data were not looked at"}
	case verdictRunsOnly:
		return jobOutcome{State: tool.StateSucceeded, Detail: "the backup restores, and the copy runs, which proves little: a VM at a boot error runs too, and so does a container whose services fail"}
	case verdictAgentSilent:
		return jobOutcome{State: tool.StateFailed, Detail: "the backup restores, but its guest agent never answered: the system does not boot, waits for the network, or has no agent installed"}
	case verdictHalted:
		return jobOutcome{State: tool.StateFailed, Detail: "the backup restores, but the copy did not stay up"}
	}
	return jobOutcome{State: tool.StateFailed, Detail: "the backup restores, but the copy did not start"}
}

func startOf(guest pve.Guest) gate.Operation {
	return ops.PostGuestStatusStart{Type: guest.Type, Node: guest.Node, VMID: guest.ID}
}

// thawOf lets a frozen VM run. It is nil for a container.
func thawOf(guest pve.Guest) gate.Operation {
	if guest.Type != pve.VM {
		return nil
	}
	return ops.PostQemuStatusResume{Node: guest.Node, VMID: guest.ID}
}

// copySight is one look at the copy.
type copySight struct {
	status pve.GuestStatus
	// tasks are those since its restore, the newest first, without consoles. restore is zero where that is no longer listed.
	tasks   []pve.Task
	restore pve.Task
}

func (s copySight) newest(verb string) pve.Task {
	for _, task := range s.tasks {
		if strings.HasSuffix(task.Type, verb) {
			return task
		}
	}
	return pve.Task{}
}

// stoppedSinceStart tells a copy that was switched off, perhaps by a call whose verdict was lost, from one that has halted by itself.
func (s copySight) stoppedSinceStart() bool {
	at := slices.IndexFunc(s.tasks, func(task pve.Task) bool { return task.Starts() || strings.HasSuffix(task.Type, "stop") })
	return at >= 0 && !s.tasks[at].Starts()
}

func (s copySight) busy() bool { return slices.ContainsFunc(s.tasks, pve.Task.Running) }

// ranFor leaves out the time for which a VM was frozen. It goes by the node's clock alone.
func (s copySight) ranFor() time.Duration {
	ran := time.Duration(s.status.Uptime) * time.Second
	if start, thaw := s.newest("start"), s.newest("resume"); start.UPID != "" && thaw.Start.After(start.Start) {
		ran -= thaw.Start.Sub(start.Start)
	}
	return max(ran, 0)
}

func tasksOfCopy(ctx context.Context, call *pve.Call, guest pve.Guest) (s copySight, err error) {
	s.tasks, err = call.Tasks(ctx, guest.Node, guest.ID, 1)
	if at := slices.IndexFunc(s.tasks, isRestore); at >= 0 {
		s.tasks, s.restore = s.tasks[:at], s.tasks[at]
	}
	s.tasks = slices.DeleteFunc(s.tasks, pve.Task.Console)
	return s, err
}

// look reads the state after the tasks, so that a task which ends meanwhile counts as running.
func (j *restoreTrial) look(ctx context.Context) (s copySight, err error) {
	if s, err = tasksOfCopy(ctx, j.call, j.copy); err != nil {
		return s, err
	}
	if s.status, err = j.call.StatusOf(ctx, j.copy); err != nil {
		return s, err
	}
	if start := s.newest("start"); bool(s.status.HA.Managed) || start.UPID != "" && !j.call.Started(start) {
		guest := j.copy
		j.copy = pve.Guest{}
		return s, gate.Refusef("the copy, %s, has been started by someone else or put under HA, so it is left alone; a free new_vmid gives a fresh one", guest)
	}
	return s, nil
}

// boot starts a copy that was just seen to be isolated, and says whether it has come to a verdict. Otherwise the outcome is set.
func (j *restoreTrial) boot(ctx context.Context, config guestconf.Config) (judged bool, err error) {
	for sentStart, thawed := false, false; ; {
		var seen copySight
		var next gate.Operation
		settled, err := j.call.Poll(ctx, func(ctx context.Context) (_ bool, err error) {
			if seen, err = j.look(ctx); err != nil || seen.busy() {
				return false, err
			}
			switch power, start := seen.status.Power(), seen.newest("start"); {
			case power == pve.Stopped && !sentStart && (!j.started || seen.stoppedSinceStart()):
				next, sentStart = startOf(j.copy), true
			// Without a start that has ended well, the links may be up.
			case power == "prelaunch" && !thawed && start.Succeeded():
				next, thawed = thawOf(j.copy), true
			default:
				j.started = true
				err = j.judge(ctx, seen, config)
			}
			return next != nil || j.found.Verdict != "", err
		})
		switch {
		case err != nil:
			return false, err
		case !settled:
			j.pause("waiting for the copy to boot"+j.agentTrouble, "")
			return false, nil
		case next == nil:
			j.found.BootSeconds = new(int(seen.ranFor() / time.Second))
			if !seen.restore.End.IsZero() {
				j.found.RestoreSeconds = new(int(seen.restore.End.Sub(seen.restore.Start) / time.Second))
			}
			return true, nil
		}
		if _, err := j.call.Send(ctx, next); err != nil {
			return false, err
		}
		j.started = true
	}
}

// judge gives a verdict on a copy that has been started, unless it is too early.
func (j *restoreTrial) judge(ctx context.Context, seen copySight, config guestconf.Config) error {
	const longestEvidence = 200
	conclude := func(verdict, evidence string) error {
		j.found = trialFindings{Verdict: verdict, Evidence: shape.Shorten(evidence, longestEvidence)}
		return nil
	}
	ran := seen.ranFor()
	j.call.Progress("%s has run for %s", j.copy, ran)
	switch start := seen.newest("start"); {
	case start.Failed():
		task, err := j.call.FollowTask(ctx, start.UPID)
		return conclude(verdictNotStarted, cmp.Or(task.Cause, start.Exit, whyFailed(task, err)))
	case seen.status.Power() != pve.Running:
		return conclude(verdictHalted, "it is "+seen.status.Power())
	}
	unasked := "it has no guest agent to ask"
	if config.HasAgent() {
		vm := inventory.Guest{Guest: j.copy}
		answer, err := jobSurvey(j.call, inventory.Cluster{}).AskAgent(ctx, vm, ops.GetQemuAgentGetOsinfo{Node: vm.Node, VMID: vm.ID})
		switch silent := errors.Is(err, inventory.ErrAgentSilent); {
		case err == nil, errors.Is(err, inventory.ErrAgentDeclines):
			return conclude(verdictBooted, cmp.Or(gjson.GetBytes(answer, "pretty-name").Str, "the agent answers"))
		case silent && ran >= j.patience:
			return conclude(verdictAgentSilent, fmt.Sprintf("no answer within %s; boot_timeout allows more", j.patience))
		case silent:
			return nil
		case !client.IsKind(err, client.KindForbidden) && ran < j.patience:
			// An agent that is coming up may let a request run out of time.
			j.agentTrouble = "; its guest agent could not be asked: " + err.Error()
			return nil
		}
		unasked = "its guest agent could not be asked: " + err.Error()
	}
	if ran >= min(watchTime, j.patience) {
		return conclude(verdictRunsOnly, unasked)
	}
	return nil
}
