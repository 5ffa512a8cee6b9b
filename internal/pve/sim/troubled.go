package sim

import (
	"slices"
	"time"
)

// Troubled is Demo on a bad day. It has the same guests in the same states, and these faults:
//
//   - last night's backup of db-1 failed, with the cause far down in a long log, and its newest archive is two days old
//   - the storage backups is 96% full, and grows
//   - a disk of pve3 fails its SMART test, and a certificate of pve2 ends in nine days
//   - sandbox is in no backup job, has no archive, and keeps the lock of a snapshot that broke off
//   - ci-runner is short of CPU, db-1 has far more memory than it uses, and web-2 has an old snapshot
//   - what addSecurityLapses, addLateUpdates, addBadSettings and addWaste describe
func Troubled() Options {
	const day = 24 * time.Hour
	o := Demo()
	now := time.Now()

	backups := o.Storage("backups")
	for _, v := range slices.Clone(backups.Volumes) {
		if v.VMID == 202 || v.VMID == 102 && now.Sub(v.Created) < 2*day {
			backups.removeVolume(v)
		}
	}
	o.BackupJobs.Find("backup-nightly").Settings["exclude"] = "202"
	for _, t := range o.Tasks {
		if t.Type != "vzdump" {
			continue
		}
		t.Log = t.Log[:1]
		for _, g := range o.guestsOn(t.Node) {
			v := find(backups.Volumes, func(v *Volume) bool { return v.VMID == g.ID && v.Created.Equal(t.Started) })
			switch {
			case g.ID == 202:
			case v == nil:
				t.logFullStorage(g)
			default:
				t.logPlantedBackup(g, backups, v)
			}
		}
		t.logBackupOutcome(t.failed())
	}
	o.ClusterLog = each(o.Tasks, (*Task).endEntry)
	backups.Used = backups.Total/100*96 + GiB
	backups.History = func(age time.Duration, row map[string]float64) bool {
		row["used"] = max(row["used"]-float64(40*GiB)*age.Hours()/24, 0)
		return true
	}

	o.Node("pve3").Disks[1].Health = "FAILED"
	o.Node("pve2").Certificates = append(o.Node("pve2").Certificates, Certificate{File: "pveproxy-ssl.pem", Expires: now.Add(9*day + time.Hour)})

	o.Guests[202].Config["lock"] = "snapshot"
	o.AddTask(Task{Node: "pve3", Type: "vzsnapshot", ID: "202", Started: now.Add(-3 * day), Exit: "received interrupt"})
	o.Guests[101].AddSnapshot("before-migration", now.Add(-140*day))
	o.Guests[103].CPU = 0.97
	o.Guests[102].MemoryUse = 0.15
	o.addRecentChanges(now)
	o.addSecurityLapses(now)
	o.addLateUpdates(now)
	o.addBadSettings()
	o.addWaste(now)
	return o
}

// addRecentChanges has a developer change the cores of ci-runner, and restart it.
func (s *State) addRecentChanges(now time.Time) {
	const developer = "dev@pve"
	at, runner := now.Add(-3*time.Hour), s.Guests[103]
	reboot := s.AddTask(Task{Node: runner.Node, Type: "qmreboot", ID: runner.id(), User: developer, Started: at.Add(time.Minute), Exit: exitOK})
	s.ClusterLog = append(s.ClusterLog,
		LogEntry{Time: at, Node: runner.Node, User: rootUser, Tag: "pvedaemon", Priority: 6, Message: "successful auth for user '" + developer + "'"},
		LogEntry{Time: at, Node: runner.Node, User: developer, Tag: "pvedaemon", Priority: 6, Message: "update VM 103: -cores 8"},
		reboot.endEntry())
}

// logFullStorage fails a guest's backup late, after many lines of progress.
func (t *Task) logFullStorage(g *Guest) {
	t.logBackupStart(g, t.Started)
	t.logBackupVolumes(g)
	for percent := range 94 {
		t.logf("INFO: %3d%% (%d.0 GiB of 500.0 GiB) in %ds, read: 1.6 GiB/s, write: 1.4 GiB/s", percent+1, 5*(percent+1), 3*(percent+1))
	}
	t.logf("zstd: error 70 : Write error : cannot write block : No space left on device")
	t.logf("ERROR: vma_queue_write: write error - Broken pipe")
	t.logf("INFO: aborting backup job")
	t.logf("ERROR: Backup of VM %d failed - vma_queue_write: write error - Broken pipe", g.ID)
	t.Exit = "job errors"
}
