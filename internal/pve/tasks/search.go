package tasks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
)

// Filter narrows a search. Its zero value admits every task but console sessions.
type Filter struct {
	Guest int
	// Type is Proxmox's, such as qmstart, or its end, such as start, or backup.
	Type string
}

func (f Filter) admitsType(task pve.Task) bool {
	switch wanted := strings.ToLower(f.Type); wanted {
	case "":
		return !task.Console()
	case "backup":
		return task.Type == Backup
	case "migration":
		return strings.HasSuffix(task.Type, "migrate")
	default:
		return strings.HasSuffix(task.Type, wanted)
	}
}

// NewestFailure finds the newest task that failed, or failing that, the newest that warned.
// A backup of several guests is a guest's failure only if its log says so.
func (h History) NewestFailure(ctx context.Context, survey *inventory.Survey, filter Filter, guestNode string) (pve.Task, bool) {
	logs := 0
	concerns := func(task pve.Task) bool {
		if filter.Guest == 0 || task.Type != Backup || task.Guest() != 0 {
			return filter.Guest == 0 || filter.Guest == task.Guest()
		}
		if logs++; logs > mostBackupLogs {
			survey.Miss("backup logs", "", fmt.Sprintf("only the newest %d that failed are read", mostBackupLogs))
			return false
		}
		lines, err := Log(ctx, survey, task)
		if err != nil {
			survey.Miss("backup logs", task.Node, err.Error())
			return false
		}
		attempts := Attempts(task, lines)
		// A job that failed before it came to any guest has failed those of its node.
		return len(attempts) == 0 && task.Node == guestNode ||
			slices.ContainsFunc(attempts, func(attempt Attempt) bool { return attempt.Guest == filter.Guest && attempt.Error != "" })
	}
	for _, task := range h.Tasks {
		if task.Failed() && filter.admitsType(task) && concerns(task) {
			return task, true
		}
	}
	for _, task := range h.Tasks {
		if task.Warned() && filter.admitsType(task) && (filter.Guest == 0 || filter.Guest == task.Guest()) {
			return task, true
		}
	}
	return pve.Task{}, false
}

// Explanation is a task's diagnosis, and the guests that it concerns.
type Explanation struct {
	tasklog.Diagnosis
	// Lines are those that report trouble.
	Lines  []string
	Guests []int
	// OtherCauses holds the guests of a backup that failed for another reason than the first, with that reason.
	OtherCauses map[int]string
}

// Explain diagnoses a task. Of a backup it reads only the parts of the guests that failed, or that of the one guest, if given.
func Explain(task pve.Task, log []tool.LogLine, guest int) Explanation {
	var failed []Attempt
	if task.Type == Backup {
		failed = slices.DeleteFunc(Attempts(task, log), func(attempt Attempt) bool { return attempt.Error == "" || guest != 0 && attempt.Guest != guest })
	}
	if len(failed) == 0 {
		explanation := explain(task.Exit, log)
		if task.Guest() != 0 {
			explanation.Guests = []int{task.Guest()}
		}
		return explanation
	}
	explanation := explain(failed[0].Error, failed[0].Lines)
	for _, attempt := range failed {
		explanation.Guests = append(explanation.Guests, attempt.Guest)
		if other := attempt.Diagnose(); other.Remedy != explanation.Remedy || other.Remedy == "" && other.Cause != explanation.Cause {
			explanation.OtherCauses[attempt.Guest] = other.Cause
		}
	}
	return explanation
}

func explain(verdict string, log []tool.LogLine) Explanation {
	texts := tool.LogTexts(log)
	return Explanation{Diagnosis: tasklog.Diagnose(verdict, texts), Lines: tasklog.Excerpt(texts), OtherCauses: map[int]string{}}
}

// Describe says how many tasks a search has looked at, so that a mistyped type shows.
func (h History) Describe(filter Filter) string {
	if len(h.Tasks) == 0 {
		return "no tasks"
	}
	matching, types := 0, map[string]bool{}
	for _, task := range h.Tasks {
		if types[task.Type] = true; filter.admitsType(task) {
			matching++
		}
	}
	text := fmt.Sprintf("%d tasks since %s", matching, h.Tasks[len(h.Tasks)-1].Start.UTC().Format(time.DateOnly))
	if matching == 0 {
		text += "; the history has the types " + strings.Join(slices.Sorted(maps.Keys(types)), ", ")
	}
	return text
}
