package tasks

import (
	"regexp"
	"strings"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// DefaultStorage stands for the place of a backup that names no storage. No storage can have this id.
const DefaultStorage = "(default)"

var (
	// quotedOrStorage takes quoted values whole, so that notes which mention the option are passed over.
	quotedOrStorage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^']*'|"[^"]*"| --storage ([\w.-]+)`) })
	storageInExit   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`could not (?:activate storage|get storage information for) '([\w.-]+)'`)
	})
)

// BackupCommand is the command line with which a backup task's log begins. It holds the options of the
// job, but not its id. A task that failed before it got its storage and its turn has none.
func BackupCommand(lines []tool.LogLine) string {
	for _, line := range lines {
		if command, found := strings.CutPrefix(string(line.Text), "INFO: starting new backup job: "); found {
			return command
		}
	}
	return ""
}

// BackupStorage is where a backup task wrote, or meant to. It is empty where neither the log nor the exit tells.
func BackupStorage(task pve.Task, lines []tool.LogLine) string {
	if command := BackupCommand(lines); command != "" {
		for _, match := range quotedOrStorage().FindAllStringSubmatch(command, -1) {
			if match[1] != "" {
				return match[1]
			}
		}
		return DefaultStorage
	}
	if match := storageInExit().FindStringSubmatch(task.Exit); match != nil {
		return match[1]
	}
	return ""
}
