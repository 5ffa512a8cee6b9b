package outcome

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// goal is the state of a guest that a write is meant to bring about. A task that ends well does not prove it.
type goal struct {
	// guest is where it was when the write was sent. Its Type is not known for a task of HA that this call did not start.
	guest pve.Guest
	// power is what the guest should be, or empty for a move.
	power string
	// target is where a move ends. It is empty where only the task is known; any other node then does.
	target string
	// deferred says that the effect comes after the task, through a task of someone else's.
	deferred bool
	// viaHA says that the task has only filed a request with the HA manager.
	viaHA bool
	// restarts says that a move may stop a container, and start it again on the target.
	restarts bool
	// after is the last task on the guest's node that is no consequence of the write.
	after pve.Task
}

// goalOf returns nil for a task that is not about a guest's power or place. request is zero for a task that this call did not start.
func goalOf(request gate.Request, task pve.Task) *goal {
	g := &goal{guest: pve.Guest{Node: task.Node, Type: pve.GuestOf(request).Type}, after: task, target: request.Params.Get("target")}
	g.guest.ID = task.Guest()
	verb := task.Type
	for prefix, kind := range map[string]pve.GuestType{"qm": pve.VM, "vz": pve.Container} {
		if rest, ok := strings.CutPrefix(task.Type, prefix); ok {
			verb, g.guest.Type = rest, kind
		}
	}
	g.viaHA = strings.HasPrefix(task.Type, "ha")
	g.deferred, g.restarts = g.viaHA, task.Type == "vzmigrate" && (request.Params == nil || guestconf.IsOn(request.Params.Get("restart")))
	switch verb {
	case "start", "resume", "reset", "hastart":
		g.power = pve.Running
	case "reboot":
		// A VM's task only shuts it down; another process then starts it.
		g.power, g.deferred = pve.Running, g.guest.Type == pve.VM
	case "create", "restore", "rollback":
		if !guestconf.IsOn(request.Params.Get("start")) {
			return nil
		}
		g.power, g.deferred = pve.Running, true
	case "stop", "shutdown", "suspend", "hastop":
		g.power = pve.Stopped
	case "pause":
		g.power = pve.Paused
	default:
		if !task.MovesGuest() && task.Type != "hamigrate" {
			return nil
		}
	}
	return g
}

func starts(task pve.Task) bool { return task.Type == "qmstart" || task.Type == "vzstart" }

func halts(task pve.Task) bool {
	return slices.Contains([]string{"qmshutdown", "qmstop", "vzshutdown", "vzstop"}, task.Type)
}

// inHindsight is for a task that had ended before the call, and the guest's later ones, the newest first. over says that the guest's
// present state tells nothing of it any more, as it is too long ago or someone has asked for another. effect is the task that did the work, if one did.
func (g *goal) inHindsight(later []pve.Task, now time.Time) (effect pve.Task, over bool) {
	const staleAfter = 10 * time.Minute
	lastActive := g.after.Start
	for _, task := range slices.Backward(later) {
		isEffect := g.power == pve.Running && starts(task) || g.power == pve.Stopped && halts(task) || g.power == "" && task.MovesGuest()
		// HA stops and starts a guest to move it, and a reboot asks HA for the start.
		isStep := g.power == "" && (starts(task) || halts(task)) || !g.viaHA && task.Type == "hastart"
		switch {
		case g.deferred && task.User == "root@pam" && (isEffect || isStep):
			if lastActive = cmp.Or(task.End, now); isEffect && effect.UPID == "" {
				effect = task
			}
		case goalOf(gate.Request{}, task) != nil || strings.HasSuffix(task.Type, "destroy") || strings.HasSuffix(task.Type, "rollback"):
			return effect, true
		}
	}
	return effect, now.Sub(lastActive) > staleAfter && (effect.UPID != "" || !g.viaHA)
}

// sight is one look at a guest.
type sight struct {
	guest  pve.Guest
	status pve.GuestStatus
	// tasks are the guest's since the write, the newest first. There are none for credentials that may not see root's.
	tasks []pve.Task
	// wasMoving says that an earlier look found HA moving the guest, and overdue that waiting is of no more use.
	wasMoving, overdue bool
}

// verdict is how far a goal has come.
type verdict struct {
	state  tool.State
	detail string
	// task is the one that failed, or that is at work.
	task pve.Task
}

func (s sight) moving() bool {
	return s.status.Lock == "migrate" || slices.Contains([]client.Text{"migrate", "relocate", "request_start_balance"}, s.status.HA.State)
}

func (s sight) newest(matches func(pve.Task) bool) (pve.Task, bool) {
	if at := slices.IndexFunc(s.tasks, matches); at >= 0 {
		return s.tasks[at], true
	}
	return pve.Task{}, false
}

func (s sight) describe() string { return fmt.Sprintf("%s is %s", s.guest, s.status.Power()) }

func (g *goal) judge(s sight) verdict {
	var v verdict
	switch g.power {
	case "":
		v = g.judgeMove(s)
	case pve.Running:
		v = g.judgeStart(s)
	default:
		v = g.judgeHalt(s)
	}
	switch {
	case s.status.HA.State == "error" && (v.state != tool.StateSucceeded || g.viaHA):
		v.state, v.detail = tool.StateFailed, s.describe()+", and the HA manager has it in its error state; mend the cause, then set the resource to disabled and start it again"
	case v.state == tool.StateRunning && v.task.UPID == "" && s.overdue:
		v.state, v.detail = tool.StateFailed, v.detail+"; that has taken too long, so check the guest's tasks, and HA's status if HA manages it"
	}
	if v.state == tool.StateFailed && !v.task.Failed() {
		v.task, _ = s.newest(func(task pve.Task) bool { return task.Failed() && (starts(task) || halts(task) || task.MovesGuest()) })
	}
	return v
}

func (g *goal) judgeStart(s sight) verdict {
	start, began := s.newest(starts)
	switch power := s.status.Power(); {
	case began && start.Running():
		return verdict{tool.StateRunning, s.guest.String() + " is starting", start}
	case power == pve.Running && g.viaHA && s.status.HA.State != "started":
		return verdict{state: tool.StateRunning, detail: s.describe() + ", but HA has it in the state " + string(cmp.Or(s.status.HA.State, "queued"))}
	case power == pve.Running:
		return verdict{state: tool.StateSucceeded, detail: s.describe()}
	case power != pve.Stopped:
		return verdict{state: tool.StateFailed, detail: s.describe() + ", not running; a start does not change that, but resume_vm may"}
	case began && start.Failed() && bool(s.status.HA.Managed):
		return verdict{tool.StateFailed, s.guest.String() + " did not start; HA tries again a few times, also on other nodes", start}
	case began && start.Failed():
		return verdict{tool.StateFailed, s.guest.String() + " did not start, and is stopped", start}
	case began || !g.deferred:
		return verdict{state: tool.StateFailed, detail: s.guest.String() + " was started, but has stopped again; look at its console and its own log"}
	case bool(s.status.HA.Managed):
		return verdict{state: tool.StateRunning, detail: s.describe() + ", and the HA manager has yet to start it"}
	}
	return verdict{state: tool.StateRunning, detail: s.describe() + ", and Proxmox has yet to start it"}
}

func (g *goal) judgeHalt(s sight) verdict {
	halt, began := s.newest(halts)
	switch reached := s.status.Power() == g.power; {
	case reached && g.viaHA && bool(s.status.HA.Managed) && s.status.HA.State != "stopped":
		// Until then HA drops a request to move it.
		return verdict{state: tool.StateRunning, detail: s.describe() + ", and the HA manager has yet to note it"}
	case reached:
		return verdict{state: tool.StateSucceeded, detail: s.describe()}
	case !g.deferred:
		return verdict{state: tool.StateFailed, detail: "the task ended well, but " + s.describe()}
	case began && halt.Failed():
		return verdict{tool.StateFailed, s.describe() + ", as HA could not stop it", halt}
	case began && halt.Running():
		return verdict{tool.StateRunning, "HA is stopping " + s.guest.String(), halt}
	}
	return verdict{state: tool.StateRunning, detail: s.describe() + ", and the HA manager has yet to stop it"}
}

func (g *goal) judgeMove(s sight) verdict {
	move, began := s.newest(func(task pve.Task) bool { return task.MovesGuest() && task.Node == g.guest.Node })
	arrived := s.guest.Node == g.target || g.target == "" && s.guest.Node != g.guest.Node
	switch {
	case began && move.Failed():
		return verdict{tool.StateFailed, "HA's migration failed, and " + s.describe(), move}
	case began && move.Running():
		return verdict{tool.StateRunning, "HA is moving " + s.guest.String(), move}
	case s.moving():
		// Until this is over, HA drops a further request.
		return verdict{tool.StateRunning, s.describe() + ", and its move has yet to settle", move}
	case arrived && s.status.Power() == pve.Stopped && (s.status.HA.State == "started" || slices.ContainsFunc(s.tasks, starts)):
		// A container is stopped for its move, and started in a step of its own.
		return (&goal{power: pve.Running, deferred: true}).judgeStart(s)
	case arrived:
		return verdict{state: tool.StateSucceeded, detail: s.describe()}
	case began || !g.deferred || s.guest.Node != g.guest.Node:
		return verdict{state: tool.StateFailed, detail: "it was moved, but has been moved on since, as HA does for a rule or after a failed start; " + s.describe()}
	case s.wasMoving:
		return verdict{state: tool.StateFailed, detail: "HA tried to move it, but " + s.describe() + "; the cause is in a task of root@pam, which takes Sys.Audit on the node to see"}
	}
	return verdict{state: tool.StateRunning, detail: s.describe() + ", and the HA manager has yet to act on the request"}
}
