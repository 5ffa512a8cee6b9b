package pbs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const (
	mostLogLines = 8
	longestLine  = 200
)

// Log is a task's log without the time that begins each line.
type Log []string

// LogOf takes the lines as the server gives them.
func LogOf(lines []tool.LogLine) Log {
	log := Log(tool.LogTexts(lines))
	for i, line := range log {
		stamp, text, _ := strings.Cut(line, ": ")
		if _, err := time.Parse(time.RFC3339, stamp); err == nil {
			log[i] = text
		}
	}
	return log
}

var trouble = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(error|failed|warn|warning|unable to|can't|cannot|could not|corrupt)\b`)
})

// Troubles gives the first lines that tell of something wrong, each once. The closing line only repeats the exit status.
func (l Log) Troubles() (lines []string) {
	for _, line := range l {
		telling := trouble().MatchString(line) && !strings.HasPrefix(line, "TASK ") && !strings.HasSuffix(line, "(0 errors)")
		if line = shape.Shorten(strings.TrimSpace(line), longestLine); telling && len(lines) < mostLogLines && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// Diagnose says why a task failed or warned, and what to do where that is known.
func (l Log) Diagnose(exit string) (cause, remedy string) {
	if exit == "unknown" {
		return "the task ended without a result", "The server or its proxy was restarted while the task ran. Start it again."
	}
	cause = shape.Shorten(exit, longestLine)
	// These send the reader to the log.
	if strings.HasPrefix(exit, "WARNINGS") || strings.Contains(exit, "check the log") || strings.Contains(exit, "with some errors") {
		cause = cmp.Or(cmp.Or(l.Troubles()...), cause)
	}
	for _, known := range [][2]string{
		{"verification failed", "A snapshot is damaged and cannot be restored whole. Back its source up again, check the datastore's disks, and see check_backup_server for which are affected."},
		{"No space left on device", "The datastore is full. Prune, and run garbage collection, which frees chunks a day after their last use."},
		{"owner check failed", "The group belongs to another user or token. Two clusters may write to one namespace; give each its own."},
		{"maintenance", "The datastore is in maintenance mode. Its admin ends that in the datastore's options."},
		{"client error (Connect)", "The remote does not answer. Check its address, its fingerprint and the network."},
		{"finished flag is not set", "The client broke off. See that backup's task on Proxmox VE, with explain_task."},
		{"non-existent chunk", "A snapshot lacks a chunk. Verify the datastore with verify_pbs_snapshots to find which."},
	} {
		if strings.Contains(exit+" "+cause, known[0]) {
			return cause, known[1]
		}
	}
	return cause, ""
}

// verification is what the log of a task that verifies tells. Such a task ends OK over a snapshot that it has skipped,
// also over one that does not exist, and over a group or a namespace that it cannot list.
type verification struct {
	checked, verifiedBefore int
	// missed are the lines about what should have been checked, and was not.
	missed []string
}

var checkedSnapshot = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^verify \S+/\d{4}-\S+Z$`) })

func (l Log) verification() (v verification) {
	for _, line := range l {
		switch skipped := strings.HasPrefix(line, "SKIPPED: "); {
		case skipped && strings.HasSuffix(line, "(recently verified)"):
			v.verifiedBefore++
		case skipped, strings.Contains(line, "unable to list backups"), strings.HasPrefix(line, "limiting to backups owned by"):
			v.missed = append(v.missed, shape.Shorten(line, longestLine))
		case checkedSnapshot().MatchString(line):
			v.checked++
		}
	}
	return v
}

// String words the counts.
func (v verification) String() string {
	text := fmt.Sprintf("snapshots found sound: %d", v.checked)
	if v.verifiedBefore > 0 {
		text += fmt.Sprintf("; skipped because they were verified before, even if they failed then: %d (check_backup_server shows the corrupt ones)", v.verifiedBefore)
	}
	if len(v.missed) > 0 {
		text += fmt.Sprintf("; not checked, as log says: %d", len(v.missed))
	}
	return text
}

// collected gives what a garbage collection has freed, and what it has spared for now.
func (l Log) collected() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(l), func(line string) bool {
		return !strings.HasPrefix(line, "Removed garbage:") && !strings.HasPrefix(line, "Pending removals:")
	}), "; ")
}
