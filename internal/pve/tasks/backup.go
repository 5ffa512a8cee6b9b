package tasks

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
)

// BackupWindow is how long a failed backup stays of interest. It covers a weekly job.
const BackupWindow = 8 * 24 * time.Hour

// Attempt is one guest's part of a backup task.
type Attempt struct {
	Guest int
	Task  pve.Task
	// Error is empty for a success.
	Error string
	// Lines are the guest's part of the log, kept for a failure.
	Lines []tool.LogLine
	// Storage, Command and Name, the guest's at that time, are empty where the log does not tell.
	Storage, Command, Name string
}

// To says that the attempt may have gone to a storage. An empty one stands for any.
func (a Attempt) To(storage string) bool {
	return storage == "" || a.Storage == "" || a.Storage == storage
}

// Attempts splits the log of an ended backup task by guest. The task's exit says only "job errors".
func Attempts(task pve.Task, lines []tool.LogLine) []Attempt {
	var attempts []Attempt
	storage, command := BackupStorage(task, lines), BackupCommand(lines)
	open, from, name := 0, 0, ""
	end := func(guest int, cause string, part []tool.LogLine) {
		attempts = append(attempts, Attempt{guest, task, cause, slices.Clone(part), storage, command, name})
		open, name = 0, ""
	}
	for i, line := range lines {
		if id, _ := guestAfter(line, "INFO: Starting Backup of VM "); id != 0 {
			open, from = id, i
		} else if id, _ := guestAfter(line, "INFO: Finished Backup of VM "); id != 0 {
			end(id, "", nil)
		} else if id, rest := guestAfter(line, "ERROR: Backup of VM "); id != 0 {
			if id != open {
				from = i
			}
			end(id, strings.TrimPrefix(rest, "failed - "), lines[from:i+1])
		} else if kind, text, _ := strings.Cut(string(line.Text), " Name: "); kind == "INFO: VM" || kind == "INFO: CT" {
			name = text
		}
	}
	switch {
	case open != 0 && task.Failed():
		end(open, task.Exit, lines[from:])
	case len(attempts) > 0 || task.Guest() == 0:
	case task.Failed():
		end(task.Guest(), task.Exit, lines)
	default:
		end(task.Guest(), "", nil)
	}
	return attempts
}

func guestAfter(line tool.LogLine, prefix string) (id int, rest string) {
	rest, found := strings.CutPrefix(string(line.Text), prefix)
	if !found {
		return 0, ""
	}
	number, rest, _ := strings.Cut(rest, " ")
	id, _ = strconv.Atoi(number)
	return id, rest
}

// Backups is what the task history says of each guest's backups.
type Backups struct {
	// Attempts are by guest, newest first.
	Attempts map[int][]Attempt
	// Broken are the tasks that failed as a whole, unless the node has since run a job to the same storage. They have no guest.
	Broken []BackupFailure
	// Unread is the time of the newest log that was wanted and not read, or zero.
	Unread time.Time
}

// BackupFailure is a failure that no success on the same storage has followed.
type BackupFailure struct {
	Attempt
	// WorksElsewhere says that a backup to another storage has followed it.
	WorksElsewhere bool
}

// Last finds a guest's newest attempt on a storage, or on any where that is empty.
// A failure on an unknown storage counts only while it is the newest of all.
func (b Backups) Last(guest int, storage string) (Attempt, bool) {
	for i, attempt := range b.Attempts[guest] {
		if attempt.To(storage) && (i == 0 || attempt.Storage != "" || attempt.Error == "") {
			return attempt, true
		}
	}
	return Attempt{}, false
}

// Meets says that one of the wanted guests has had its success.
func (b Backups) Meets(want Want) bool {
	return slices.ContainsFunc(want.Guests, func(guest int) bool { return slices.ContainsFunc(b.Attempts[guest], want.isMetBy) })
}

// Failures lists them by guest, the newest on each storage.
func (b Backups) Failures() []BackupFailure {
	var failures []BackupFailure
	for _, id := range slices.Sorted(maps.Keys(b.Attempts)) {
		succeeded := false
		for _, attempt := range b.Attempts[id] {
			if attempt.Error == "" {
				succeeded = true
			} else if last, _ := b.Last(id, attempt.Storage); last.Task.UPID == attempt.Task.UPID {
				failures = append(failures, BackupFailure{attempt, succeeded})
			}
		}
	}
	return failures
}

// Diagnose tells why the attempt failed.
func (a Attempt) Diagnose() tasklog.Diagnosis {
	return tasklog.Diagnose(a.Error, tool.LogTexts(a.Lines))
}
