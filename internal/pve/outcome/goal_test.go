package outcome

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

func taskAt(second int64, kind, user, end string) pve.Task {
	task := pve.Task{UPID: kind, Node: "pve1", Start: time.Unix(second, 0), Type: kind, ID: "100", User: user, Exit: end}
	if !task.Running() {
		task.End = time.Unix(second+1, 0)
	}
	return task
}

func rootTask(kind, end string) pve.Task { return taskAt(1001, kind, "root@pam", end) }

func goalFor(kind, target string) *goal {
	return goalOf(gate.Request{Params: url.Values{"target": {target}}}, pve.Task{Node: "pve1", Start: time.Unix(1000, 0), Type: kind, ID: "100"})
}

// seenOn takes the state as "power ha-state lock".
func seenOn(node, state string, tasks ...pve.Task) sight {
	words := append(strings.Fields(state), "", "")
	s := sight{guest: pve.Guest{ID: 100, Type: pve.VM, Node: node}, tasks: tasks}
	s.status.Status, s.status.QMPStatus, s.status.Lock = pve.Running, client.Text(words[0]), client.Text(words[2])
	if words[0] == pve.Stopped {
		s.status.Status = pve.Stopped
	}
	s.status.HA.Managed, s.status.HA.State = words[1] != "" && words[1] != "-", client.Text(words[1])
	return s
}

func TestAGoalIsJudgedByTheGuestAndItsTasks(t *testing.T) {
	overdue, wasMoving := seenOn("pve1", "running started"), seenOn("pve1", "running started")
	overdue.overdue, wasMoving.wasMoving = true, true
	for name, c := range map[string]struct {
		task  string
		seen  sight
		want  tool.State
		cause string
	}{
		"started":                     {"qmstart", seenOn("pve1", "running"), tool.StateSucceeded, ""},
		"started and gone":            {"vzstart", seenOn("pve1", "stopped"), tool.StateFailed, ""},
		"started with a disk error":   {"qmstart", seenOn("pve1", "io-error"), tool.StateFailed, ""},
		"reboot before its start":     {"qmreboot", seenOn("pve1", "stopped"), tool.StateRunning, ""},
		"reboot with a process":       {"qmreboot", seenOn("pve1", "running", rootTask("qmstart", "")), tool.StateRunning, ""},
		"reboot whose start fails":    {"qmreboot", seenOn("pve1", "stopped", rootTask("qmstart", "failed")), tool.StateFailed, "qmstart"},
		"reboot with hidden tasks":    {"qmreboot", seenOn("pve1", "running"), tool.StateSucceeded, ""},
		"HA start on a second try":    {"hastart", seenOn("pve1", "running started", rootTask("qmstart", "OK"), rootTask("qmstart", "failed")), tool.StateSucceeded, ""},
		"HA start of a paused VM":     {"hastart", seenOn("pve1", "paused started"), tool.StateFailed, ""},
		"HA start that ends in error": {"hastart", seenOn("pve1", "stopped error", rootTask("qmstart", "failed")), tool.StateFailed, "qmstart"},
		"HA stop not yet noted":       {"hastop", seenOn("pve1", "stopped request_stop"), tool.StateRunning, ""},
		"HA stop":                     {"hastop", seenOn("pve1", "stopped stopped"), tool.StateSucceeded, ""},
		"stopped under backup":        {"qmshutdown", seenOn("pve1", "prelaunch - backup"), tool.StateSucceeded, ""},
		"pause":                       {"qmpause", seenOn("pve1", "paused"), tool.StateSucceeded, ""},
		"move":                        {"qmigrate", seenOn("pve2", "running"), tool.StateSucceeded, ""},
		"move still locked":           {"qmigrate", seenOn("pve2", "running - migrate"), tool.StateRunning, ""},
		"HA move not begun":           {"hamigrate", seenOn("pve1", "running started"), tool.StateRunning, ""},
		"HA move never begun":         {"hamigrate", overdue, tool.StateFailed, ""},
		"HA move not settled":         {"hamigrate", seenOn("pve2", "running migrate", rootTask("qmigrate", "OK")), tool.StateRunning, ""},
		"HA move that fails":          {"hamigrate", seenOn("pve1", "running migrate", rootTask("qmigrate", "failed")), tool.StateFailed, "qmigrate"},
		"HA move that fails unseen":   {"hamigrate", wasMoving, tool.StateFailed, ""},
		"HA move that is taken back":  {"hamigrate", seenOn("pve1", "running started", rootTask("qmigrate", "OK")), tool.StateFailed, ""},
		"HA move before the start":    {"hamigrate", seenOn("pve2", "stopped started", rootTask("vzmigrate", "OK")), tool.StateRunning, ""},
		"HA move of a stopped guest":  {"hamigrate", seenOn("pve2", "stopped stopped", rootTask("qmigrate", "OK")), tool.StateSucceeded, ""},
	} {
		if got := goalFor(c.task, "pve2").judge(c.seen); got.state != c.want || got.state == tool.StateFailed && got.task.UPID != c.cause {
			t.Errorf("%s: %s through %q (%s), want %s through %q", name, got.state, got.task.UPID, got.detail, c.want, c.cause)
		}
	}
}

func TestAnEndedTaskIsJudgedByThePresentOnlyWhileThatTells(t *testing.T) {
	soon, later := time.Unix(1010, 0), time.Unix(90000, 0)
	for name, c := range map[string]struct {
		task         string
		since        []pve.Task
		now          time.Time
		over, failed bool
	}{
		"a fresh start":             {"qmstart", nil, soon, false, false},
		"yesterday's start":         {"qmstart", nil, later, true, false},
		"a start, then a stop":      {"qmstart", []pve.Task{taskAt(1005, "qmstop", "admin@pve", "OK")}, soon, true, false},
		"a start, then a backup":    {"qmstart", []pve.Task{rootTask("vzdump", "failed")}, soon, false, false},
		"yesterday's failed reboot": {"qmreboot", []pve.Task{taskAt(1005, "qmstart", "root@pam", "OK"), rootTask("qmstart", "failed")}, later, true, true},
		"HA start, then root stops": {"hastart", []pve.Task{taskAt(1005, "hastop", "root@pam", "OK"), rootTask("qmstart", "OK")}, soon, true, false},
		"a move that takes a day":   {"hamigrate", []pve.Task{rootTask("qmigrate", "")}, later, false, false},
		"a move that HA dropped":    {"hamigrate", nil, later, false, false},
	} {
		if effect, over := goalFor(c.task, "").inHindsight(c.since, c.now); over != c.over || effect.Failed() != c.failed {
			t.Errorf("%s: over %v, failed %v", name, over, effect.Failed())
		}
	}
}
