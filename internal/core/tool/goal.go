package tool

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// goal is the state of a guest that a write is meant to bring about. A task that ends well does not prove it.
type goal struct {
	// guest is where it was when the write was sent. Its Type is not known for a task of HA that this call did not start.
	guest gate.Guest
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
	after client.UPID
}

// goalOf returns nil for a task that is not about a guest's power or place. request is zero for a task that this call did not start.
func goalOf(request gate.Request, task client.UPID) *goal {
	g := &goal{guest: gate.Guest{Node: task.Node, Type: request.Guest().Type}, after: task, target: request.Params.Get("target")}
	g.guest.ID, _ = strconv.Atoi(task.ID)
	verb := task.Type
	for prefix, kind := range map[string]gate.GuestType{"qm": gate.VM, "vz": gate.Container} {
		if rest, ok := strings.CutPrefix(task.Type, prefix); ok {
			verb, g.guest.Type = rest, kind
		}
	}
	g.viaHA = strings.HasPrefix(task.Type, "ha")
	g.deferred, g.restarts = g.viaHA, task.Type == "vzmigrate" && (request.Params == nil || request.Params.Get("restart") == "1")
	switch verb {
	case "start", "resume", "reset", "hastart":
		g.power = gate.Running
	case "reboot":
		// A VM's task only shuts it down; another process then starts it.
		g.power, g.deferred = gate.Running, g.guest.Type == gate.VM
	case "create", "restore", "rollback":
		if request.Params.Get("start") != "1" {
			return nil
		}
		g.power, g.deferred = gate.Running, true
	case "stop", "shutdown", "suspend", "hastop":
		g.power = gate.Stopped
	case "pause":
		g.power = gate.Paused
	default:
		if !MovesGuest(task) && task.Type != "hamigrate" {
			return nil
		}
	}
	return g
}

// MovesGuest leaves out hamigrate, which only files a request.
func MovesGuest(task client.UPID) bool { return task.Type == "qmigrate" || task.Type == "vzmigrate" }

func starts(task Task) bool { return task.Type == "qmstart" || task.Type == "vzstart" }

func halts(task Task) bool {
	return slices.Contains([]string{"qmshutdown", "qmstop", "vzshutdown", "vzstop"}, task.Type)
}

// inHindsight is for a task that had ended before the call, and the guest's later ones, the newest first. over says that the guest's
// present state tells nothing of it any more, as it is too long ago or someone has asked for another. effect is the task that did the work, if one did.
func (g *goal) inHindsight(later []Task, now time.Time) (effect Task, over bool) {
	const staleAfter = 10 * time.Minute
	lastActive := g.after.Start
	for _, task := range slices.Backward(later) {
		isEffect := g.power == gate.Running && starts(task) || g.power == gate.Stopped && halts(task) || g.power == "" && MovesGuest(task.UPID)
		// HA stops and starts a guest to move it, and a reboot asks HA for the start.
		isStep := g.power == "" && (starts(task) || halts(task)) || !g.viaHA && task.Type == "hastart"
		switch {
		case g.deferred && task.User == "root@pam" && (isEffect || isStep):
			if lastActive = cmp.Or(task.End, now.Unix()); isEffect && effect.Raw == "" {
				effect = task
			}
		case goalOf(gate.Request{}, task.UPID) != nil || strings.HasSuffix(task.Type, "destroy") || strings.HasSuffix(task.Type, "rollback"):
			return effect, true
		}
	}
	return effect, now.Sub(time.Unix(lastActive, 0)) > staleAfter && (effect.Raw != "" || !g.viaHA)
}

// sight is one look at a guest.
type sight struct {
	guest  gate.Guest
	status gate.GuestStatus
	// tasks are the guest's since the write, the newest first. There are none for credentials that may not see root's.
	tasks []Task
	// wasMoving says that an earlier look found HA moving the guest, and overdue that waiting is of no more use.
	wasMoving, overdue bool
}

// verdict is how far a goal has come.
type verdict struct {
	state  State
	detail string
	// task is the one that failed, or that is at work.
	task Task
}

func (s sight) moving() bool {
	return s.status.Lock == "migrate" || slices.Contains([]client.Text{"migrate", "relocate", "request_start_balance"}, s.status.HA.State)
}

func (s sight) newest(matches func(Task) bool) (Task, bool) {
	if at := slices.IndexFunc(s.tasks, matches); at >= 0 {
		return s.tasks[at], true
	}
	return Task{}, false
}

func (s sight) describe() string { return fmt.Sprintf("%s is %s", s.guest, s.status.Power()) }

func (g *goal) judge(s sight) verdict {
	var v verdict
	switch g.power {
	case "":
		v = g.judgeMove(s)
	case gate.Running:
		v = g.judgeStart(s)
	default:
		v = g.judgeHalt(s)
	}
	switch {
	case s.status.HA.State == "error" && (v.state != StateSucceeded || g.viaHA):
		v.state, v.detail = StateFailed, s.describe()+", and the HA manager has it in its error state; mend the cause, then set the resource to disabled and start it again"
	case v.state == StateRunning && v.task.Raw == "" && s.overdue:
		v.state, v.detail = StateFailed, v.detail+"; that has taken too long, so check the guest's tasks, and HA's status if HA manages it"
	}
	if v.state == StateFailed && !v.task.Failed {
		v.task, _ = s.newest(func(task Task) bool { return task.Failed && (starts(task) || halts(task) || MovesGuest(task.UPID)) })
	}
	return v
}

func (g *goal) judgeStart(s sight) verdict {
	start, began := s.newest(starts)
	switch power := s.status.Power(); {
	case began && start.Running:
		return verdict{StateRunning, s.guest.String() + " is starting", start}
	case power == gate.Running && g.viaHA && s.status.HA.State != "started":
		return verdict{state: StateRunning, detail: s.describe() + ", but HA has it in the state " + string(cmp.Or(s.status.HA.State, "queued"))}
	case power == gate.Running:
		return verdict{state: StateSucceeded, detail: s.describe()}
	case power != gate.Stopped:
		return verdict{state: StateFailed, detail: s.describe() + ", not running; a start does not change that, but resume_vm may"}
	case began && start.Failed && bool(s.status.HA.Managed):
		return verdict{StateFailed, s.guest.String() + " did not start; HA tries again a few times, also on other nodes", start}
	case began && start.Failed:
		return verdict{StateFailed, s.guest.String() + " did not start, and is stopped", start}
	case began || !g.deferred:
		return verdict{state: StateFailed, detail: s.guest.String() + " was started, but has stopped again; look at its console and its own log"}
	case bool(s.status.HA.Managed):
		return verdict{state: StateRunning, detail: s.describe() + ", and the HA manager has yet to start it"}
	}
	return verdict{state: StateRunning, detail: s.describe() + ", and Proxmox has yet to start it"}
}

func (g *goal) judgeHalt(s sight) verdict {
	halt, began := s.newest(halts)
	switch reached := s.status.Power() == g.power; {
	case reached && g.viaHA && bool(s.status.HA.Managed) && s.status.HA.State != "stopped":
		// Until then HA drops a request to move it.
		return verdict{state: StateRunning, detail: s.describe() + ", and the HA manager has yet to note it"}
	case reached:
		return verdict{state: StateSucceeded, detail: s.describe()}
	case !g.deferred:
		return verdict{state: StateFailed, detail: "the task ended well, but " + s.describe()}
	case began && halt.Failed:
		return verdict{StateFailed, s.describe() + ", as HA could not stop it", halt}
	case began && halt.Running:
		return verdict{StateRunning, "HA is stopping " + s.guest.String(), halt}
	}
	return verdict{state: StateRunning, detail: s.describe() + ", and the HA manager has yet to stop it"}
}

func (g *goal) judgeMove(s sight) verdict {
	move, began := s.newest(func(task Task) bool { return MovesGuest(task.UPID) && task.Node == g.guest.Node })
	arrived := s.guest.Node == g.target || g.target == "" && s.guest.Node != g.guest.Node
	switch {
	case began && move.Failed:
		return verdict{StateFailed, "HA's migration failed, and " + s.describe(), move}
	case began && move.Running:
		return verdict{StateRunning, "HA is moving " + s.guest.String(), move}
	case s.moving():
		// Until this is over, HA drops a further request.
		return verdict{StateRunning, s.describe() + ", and its move has yet to settle", move}
	case arrived && s.status.Power() == gate.Stopped && (s.status.HA.State == "started" || slices.ContainsFunc(s.tasks, starts)):
		// A container is stopped for its move, and started in a step of its own.
		return (&goal{power: gate.Running, deferred: true}).judgeStart(s)
	case arrived:
		return verdict{state: StateSucceeded, detail: s.describe()}
	case began || !g.deferred || s.guest.Node != g.guest.Node:
		return verdict{state: StateFailed, detail: "it was moved, but has been moved on since, as HA does for a rule or after a failed start; " + s.describe()}
	case s.wasMoving:
		return verdict{state: StateFailed, detail: "HA tried to move it, but " + s.describe() + "; the cause is in a task of root@pam, which takes Sys.Audit on the node to see"}
	}
	return verdict{state: StateRunning, detail: s.describe() + ", and the HA manager has yet to act on the request"}
}
