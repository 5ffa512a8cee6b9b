package tool

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

func taskAt(second int64, kind, user, end string) Task {
	task := Task{UPID: client.UPID{Node: "pve1", Start: second, Type: kind, ID: "100", User: user}, Raw: kind, Running: end == "", Failed: end == "failed"}
	if !task.Running {
		task.End = second + 1
	}
	return task
}

func rootTask(kind, end string) Task { return taskAt(1001, kind, "root@pam", end) }

func goalFor(kind, target string) *goal {
	return goalOf(gate.Request{Params: url.Values{"target": {target}}}, client.UPID{Node: "pve1", Start: 1000, Type: kind, ID: "100"})
}

// seenOn takes the state as "power ha-state lock".
func seenOn(node, state string, tasks ...Task) sight {
	words := append(strings.Fields(state), "", "")
	s := sight{guest: gate.Guest{ID: 100, Type: gate.VM, Node: node}, tasks: tasks}
	s.status.Status, s.status.QMPStatus, s.status.Lock = gate.Running, client.Text(words[0]), client.Text(words[2])
	if words[0] == gate.Stopped {
		s.status.Status = gate.Stopped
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
		want  State
		cause string
	}{
		"started":                     {"qmstart", seenOn("pve1", "running"), StateSucceeded, ""},
		"started and gone":            {"vzstart", seenOn("pve1", "stopped"), StateFailed, ""},
		"started with a disk error":   {"qmstart", seenOn("pve1", "io-error"), StateFailed, ""},
		"reboot before its start":     {"qmreboot", seenOn("pve1", "stopped"), StateRunning, ""},
		"reboot with a process":       {"qmreboot", seenOn("pve1", "running", rootTask("qmstart", "")), StateRunning, ""},
		"reboot whose start fails":    {"qmreboot", seenOn("pve1", "stopped", rootTask("qmstart", "failed")), StateFailed, "qmstart"},
		"reboot with hidden tasks":    {"qmreboot", seenOn("pve1", "running"), StateSucceeded, ""},
		"HA start on a second try":    {"hastart", seenOn("pve1", "running started", rootTask("qmstart", "OK"), rootTask("qmstart", "failed")), StateSucceeded, ""},
		"HA start of a paused VM":     {"hastart", seenOn("pve1", "paused started"), StateFailed, ""},
		"HA start that ends in error": {"hastart", seenOn("pve1", "stopped error", rootTask("qmstart", "failed")), StateFailed, "qmstart"},
		"HA stop not yet noted":       {"hastop", seenOn("pve1", "stopped request_stop"), StateRunning, ""},
		"HA stop":                     {"hastop", seenOn("pve1", "stopped stopped"), StateSucceeded, ""},
		"stopped under backup":        {"qmshutdown", seenOn("pve1", "prelaunch - backup"), StateSucceeded, ""},
		"pause":                       {"qmpause", seenOn("pve1", "paused"), StateSucceeded, ""},
		"move":                        {"qmigrate", seenOn("pve2", "running"), StateSucceeded, ""},
		"move still locked":           {"qmigrate", seenOn("pve2", "running - migrate"), StateRunning, ""},
		"HA move not begun":           {"hamigrate", seenOn("pve1", "running started"), StateRunning, ""},
		"HA move never begun":         {"hamigrate", overdue, StateFailed, ""},
		"HA move not settled":         {"hamigrate", seenOn("pve2", "running migrate", rootTask("qmigrate", "OK")), StateRunning, ""},
		"HA move that fails":          {"hamigrate", seenOn("pve1", "running migrate", rootTask("qmigrate", "failed")), StateFailed, "qmigrate"},
		"HA move that fails unseen":   {"hamigrate", wasMoving, StateFailed, ""},
		"HA move that is taken back":  {"hamigrate", seenOn("pve1", "running started", rootTask("qmigrate", "OK")), StateFailed, ""},
		"HA move before the start":    {"hamigrate", seenOn("pve2", "stopped started", rootTask("vzmigrate", "OK")), StateRunning, ""},
		"HA move of a stopped guest":  {"hamigrate", seenOn("pve2", "stopped stopped", rootTask("qmigrate", "OK")), StateSucceeded, ""},
	} {
		if got := goalFor(c.task, "pve2").judge(c.seen); got.state != c.want || got.state == StateFailed && got.task.Raw != c.cause {
			t.Errorf("%s: %s through %q (%s), want %s through %q", name, got.state, got.task.Raw, got.detail, c.want, c.cause)
		}
	}
}

func TestAnEndedTaskIsJudgedByThePresentOnlyWhileThatTells(t *testing.T) {
	soon, later := time.Unix(1010, 0), time.Unix(90000, 0)
	for name, c := range map[string]struct {
		task         string
		since        []Task
		now          time.Time
		over, failed bool
	}{
		"a fresh start":             {"qmstart", nil, soon, false, false},
		"yesterday's start":         {"qmstart", nil, later, true, false},
		"a start, then a stop":      {"qmstart", []Task{taskAt(1005, "qmstop", "admin@pve", "OK")}, soon, true, false},
		"a start, then a backup":    {"qmstart", []Task{rootTask("vzdump", "failed")}, soon, false, false},
		"yesterday's failed reboot": {"qmreboot", []Task{taskAt(1005, "qmstart", "root@pam", "OK"), rootTask("qmstart", "failed")}, later, true, true},
		"HA start, then root stops": {"hastart", []Task{taskAt(1005, "hastop", "root@pam", "OK"), rootTask("qmstart", "OK")}, soon, true, false},
		"a move that takes a day":   {"hamigrate", []Task{rootTask("qmigrate", "")}, later, false, false},
		"a move that HA dropped":    {"hamigrate", nil, later, false, false},
	} {
		if effect, over := goalFor(c.task, "").inHindsight(c.since, c.now); over != c.over || effect.Failed != c.failed {
			t.Errorf("%s: over %v, failed %v", name, over, effect.Failed)
		}
	}
}
