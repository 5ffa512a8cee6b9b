package tasks

import (
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
)

// Remedy diagnoses a task by its exit status alone. The remedy is empty for an unknown cause.
func Remedy(exitStatus string) (cause, remedy string) {
	diagnosis := tasklog.Diagnose(exitStatus, nil)
	return diagnosis.Cause, diagnosis.Remedy
}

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
	texts := tool.LogTexts(log)
	diagnosis := tasklog.Diagnose(verdict, texts)
	return Diagnosis{diagnosis.Cause, diagnosis.Remedy, tasklog.Excerpt(texts)}
}

// Diagnose tells why the attempt failed.
func (a Attempt) Diagnose() Diagnosis { return Diagnose(a.Error, a.Lines) }
