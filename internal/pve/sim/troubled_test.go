package sim

import "testing"

func TestOnlyBackupsGetTheLogOfAFailedBackup(t *testing.T) {
	refresh := func(o Options) *Task { return find(o.Tasks, func(task *Task) bool { return task.Type == "aptupdate" }) }
	healthy, troubled := refresh(Demo()), refresh(Troubled())
	equal(t, "exit", troubled.Exit, healthy.Exit)
	equal(t, "lines", len(troubled.Log), len(healthy.Log))
}
