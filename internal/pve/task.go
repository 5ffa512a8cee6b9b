package pve

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
)

// Task is a worker on a node. Only that node knows it.
type Task struct {
	// UPID is the id as Proxmox wrote it. All up to Start is read from it.
	UPID, Node string
	// Type is what the task does, as in qmstart; ID is what it does that to, and may be empty. User may be a token id.
	Type, ID, User string
	// PID and ProcessStart identify the worker process.
	PID, ProcessStart int64
	// End is zero where it is not known.
	Start, End time.Time
	// Exit is empty while the task runs.
	Exit string
}

var errUPID = errors.New("expected a task id in the form UPID:node:pid:pstart:starttime:type:id:user: with its closing colon")

// ParseUPID makes a running task of an id. One that it accepts holds no slash, blank or control character.
func ParseUPID(text string) (Task, error) {
	parts := strings.SplitN(text, ":", 10)
	if len(parts) != 9 || parts[0] != "UPID" || parts[8] != "" || strings.ContainsFunc(text, func(r rune) bool {
		return r == '/' || unicode.IsSpace(r) || unicode.IsControl(r)
	}) {
		return Task{}, errUPID
	}
	task := Task{
		UPID: text, Node: parts[1], PID: hexField(parts[2], 8), ProcessStart: hexField(parts[3], 9), Start: time.Unix(hexField(parts[4], 8), 0),
		Type: parts[5], ID: parts[6], User: parts[7],
	}
	if task.Node == "" || !gate.OnlyOf(task.Node, "-") || task.Type == "" || task.User == "" ||
		min(task.PID, task.ProcessStart, task.Start.Unix()) < 0 {
		return Task{}, errUPID
	}
	return task, nil
}

// hexField returns -1 for anything but 8 to maxDigits hex digits.
func hexField(text string, maxDigits int) int64 {
	number, err := strconv.ParseUint(text, 16, 63)
	if err != nil || len(text) < 8 || len(text) > maxDigits {
		return -1
	}
	return int64(number)
}

// Guests lists the guests that a task is about: one, two for a disk that changes its owner, and none for a backup of several.
func (t Task) Guests() []int {
	const ofGuests catalog.Pattern = "qm*|vz*|ha*|resize|move_volume|imgdel|vncproxy|spiceproxy"
	id, _, _ := strings.Cut(t.ID, "@")
	if !ofGuests.Matches(t.Type) || !catalog.Pattern("#|@:#|#-@>#-@").Matches(id) {
		return nil
	}
	ids, _ := guestconf.ParseIDs(strings.Split(id, ">"))
	return ids
}

// Guest is the first of Guests, or zero.
func (t Task) Guest() int { return cmp.Or(t.Guests()...) }

// MovesGuest leaves out hamigrate, which only files a request.
func (t Task) MovesGuest() bool { return t.Type == "qmigrate" || t.Type == "vzmigrate" }

// Starts leaves out hastart, which only files a request.
func (t Task) Starts() bool { return t.Type == "qmstart" || t.Type == "vzstart" }

// Running says that the task has not ended.
func (t Task) Running() bool { return t.Exit == "" }

// Succeeded is true of a task with warnings too.
func (t Task) Succeeded() bool { return tool.TaskSucceeded(t.Exit) }

// Warned says that the task succeeded with warnings.
func (t Task) Warned() bool { return t.Succeeded() && t.Exit != "OK" }

// Failed says that the task ended in an error, or without a word.
func (t Task) Failed() bool { return !t.Running() && !t.Succeeded() }

// Console says that the task is a console session, which fails whenever a browser tab is closed.
func (t Task) Console() bool {
	return strings.HasSuffix(t.Type, "proxy") || strings.HasSuffix(t.Type, "shell")
}

// Ended returns the task as it is with an exit status, which is empty for a worker that died without a word.
func (t Task) Ended(status client.Text) Task {
	t.Exit = cmp.Or(client.RepairText(string(status)), tasklog.Vanished)
	return t
}

// LogIsGone recognises what a node gives as the log of a task that it does not know, with the status 200.
func LogIsGone(lines []tool.LogLine) bool {
	return len(lines) == 1 && strings.HasPrefix(string(lines[0].Text), "unable to open file")
}
