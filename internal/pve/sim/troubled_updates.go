package sim

import (
	"slices"
	"time"
)

// addLateUpdates plants these:
//
//   - pve1 has a newer kernel installed than it runs
//   - pve2 has two of Debian's fixes pending
//   - pve3 lacks Debian's security repository, and its package list is 19 days old
func (s *State) addLateUpdates(now time.Time) {
	s.Node("pve1").Software.KernelUpdated = true
	s.Node("pve2").Updates = append(s.Node("pve2").Updates,
		Update{Package: "libxml2", Title: "XML library", Origin: "Debian", From: "2.12.7+dfsg-2.1", To: "2.12.7+dfsg-2.1+deb13u1"},
		Update{Package: "openssh-server", Title: "Secure shell server", Origin: "Debian", From: "1:10.0p1-7", To: "1:10.0p1-7+deb13u1"},
	)
	s.Node("pve3").Software.Repositories = UsualRepositories()
	s.Node("pve3").Software.Repositories[1].Disabled = true
	s.Tasks = slices.DeleteFunc(s.Tasks, func(t *Task) bool { return t.Type == "aptupdate" && t.Node == "pve3" })
	s.AddTask(Task{Node: "pve3", Type: "aptupdate", Started: now.AddDate(0, 0, -19), Exit: exitOK})
	s.ClusterLog = each(s.Tasks, (*Task).endEntry)
}
