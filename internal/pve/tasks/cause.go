package tasks

import (
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// Remedy diagnoses a task by its exit status alone. The remedy is empty for an unknown cause.
func Remedy(exitStatus string) (cause, remedy string) { return tool.Diagnose(exitStatus, nil) }

// Diagnosis is why a task, or one guest's part of it, went wrong.
type Diagnosis struct {
	Cause string
	// Remedy is empty where the cause is not a known one.
	Remedy string
	// Lines are those that report trouble.
	Lines []string
}

// Diagnose reads a log. The verdict is the task's own last word, which stands as the cause unless the log has a better one.
func Diagnose(verdict string, log []tool.LogLine) Diagnosis {
	cause, remedy := tool.Diagnose(verdict, log)
	return Diagnosis{cause, remedy, tool.LinesThatMatter(log)}
}

// Diagnose tells why the attempt failed.
func (a Attempt) Diagnose() Diagnosis { return Diagnose(a.Error, a.Lines) }
