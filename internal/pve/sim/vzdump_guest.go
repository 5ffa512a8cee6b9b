package sim

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// backUp is one guest's part of a backup task.
func (c *call) backUp(t *Task, g *Guest, st *Storage) error {
	if resource := c.state.haResourceOf(g); c.text("mode") == "stop" && resource != nil && requestedState(resource) == haStarted {
		return fail("Cannot execute a backup with stop mode on a HA managed and enabled Service. Use snapshot mode or disable the Service.")
	}
	if err := c.checkBackupLimit(g, st); err != nil {
		return err
	}
	t.logBackupStart(g, c.now)
	if err := g.checkUnlocked(); err != nil {
		return err
	}
	if !c.state.Quorate() {
		return readOnlyConfig(g.Node, g.Type, g.id())
	}
	mode := c.prepareBackup(t, g)
	full := st.checkRoom(g.Node, g.backupSize())
	v := st.addArchive(g, c.now, c.text("compress"))
	t.logArchive(st, v)
	if g.Type == QEMU {
		c.logVMBackup(t, g, mode, full != nil)
	}
	if full != nil {
		st.removeVolume(v)
		if g.Type == QEMU && c.text("compress") == "zstd" {
			return fail("zstd --threads=1 failed - wrong exit status 70")
		}
		return full
	}
	t.logf("INFO: archive file size: %dMB", v.Size/MiB)
	c.annotateAndPrune(t, g, st, v)
	if mode == "stop" && g.running() {
		t.logf("INFO: restarting vm")
		g.Started = c.now
	}
	t.logBackupEnd(g, c.now)
	return nil
}

// checkBackupLimit takes a retention that may not prune for a limit on the unprotected backups.
func (c *call) checkBackupLimit(g *Guest, st *Storage) error {
	counts, limit := properties(c.retention(st)), 0
	for key := range counts {
		limit += counts.number(key, 0)
	}
	held := where(st.Volumes, func(v *Volume) bool { return v.Content == "backup" && v.VMID == g.ID && !v.Protected && v.isOn(g.Node) })
	if limit == 0 || truthy(counts["keep-all"]) || c.flagOr("remove", true) || c.flag("protected") || len(held) < limit {
		return nil
	}
	return fail("There is a max backup limit of %d enforced by the target storage or the vzdump parameters. Either increase the limit or delete old backups.", limit)
}

// prepareBackup returns the mode that is used: stop for a stopped guest, and suspend for a container that can take no snapshot.
func (c *call) prepareBackup(t *Task, g *Guest) string {
	mode := either(g.running(), cmp.Or(c.text("mode"), "snapshot"), "stop")
	if mode == "snapshot" {
		t.logBackupVolumes(g)
		if g.Type == LXC && slices.ContainsFunc(g.ownDrives(), func(d drive) bool { return d.isBackedUp() && !c.state.canSnapshot(d) }) {
			t.logf("INFO: mode failure - some volumes do not support snapshots")
			t.logf("INFO: trying 'suspend' mode instead")
			mode = "suspend"
		}
	}
	t.logf("INFO: backup mode: %s", mode)
	t.logf("INFO: ionice priority: %d", c.number("ionice", 7))
	if mode != "snapshot" {
		t.logBackupVolumes(g)
	}
	switch {
	case mode == "stop" && g.running():
		t.logf("INFO: stopping virtual guest")
	case mode == "suspend":
		t.logf("INFO: suspending guest")
		if g.Type == LXC {
			t.logf("INFO: resuming guest")
			t.logf("INFO: guest is online again after <1 seconds")
		}
	}
	if g.Type == QEMU && len(g.Snapshots) > 0 {
		t.logf("INFO: snapshots found (not included into backup)")
	}
	return mode
}

// logVMBackup tells how QEMU writes the archive. A VM that is off gets a halted process for that.
func (c *call) logVMBackup(t *Task, g *Guest, mode string, storageFull bool) {
	frozen := false
	if mode == "stop" {
		t.logf("INFO: starting kvm to execute backup task")
		if slices.ContainsFunc(g.drives(), drive.isCloudInit) {
			t.logf("generating cloud-init ISO")
		}
	} else if skipped := c.whyNoFreeze(g); skipped != "" {
		t.logf("INFO: %s", skipped)
	} else {
		frozen = true
		t.logf("INFO: issuing guest-agent 'fs-freeze' command")
	}
	t.logf("INFO: starting backup via QMP command")
	if frozen {
		t.logf("INFO: issuing guest-agent 'fs-thaw' command")
	}
	t.logf("INFO: started backup task '%s'", c.state.newUUID())
	if storageFull && c.text("compress") == "zstd" {
		t.logf("zstd: error 70 : Write error : cannot write block : No space left on device ")
	}
	t.logf("INFO: %s", either(g.running(), "resuming VM again", "stopping kvm after backup task"))
}

func (c *call) annotateAndPrune(t *Task, g *Guest, st *Storage, v *Volume) {
	if template := c.text("notes-template"); template != "" {
		t.logf("INFO: adding notes to backup")
		v.Notes = strings.NewReplacer("{{guestname}}", g.Name(), "{{vmid}}", g.id(), "{{node}}", g.Node, "{{cluster}}", c.state.ClusterName).Replace(template)
	}
	if v.Protected = c.flag("protected"); v.Protected {
		t.logf("INFO: marking backup as protected")
	}
	keep := properties(c.retention(st))
	if !c.flagOr("remove", true) || keepsAll(keep) {
		return
	}
	rules := each(sortedKeys(keep), func(key string) string { return key + "=" + keep[key] })
	t.logf("INFO: prune older backups with retention: %s", strings.Join(rules, ", "))
	st.prune(t, "INFO: ", st.markForPruning(g.Node, c.retention(st), func(v *Volume) bool { return v.VMID == g.ID }))
}

func (t *Task) logBackupStart(g *Guest, at time.Time) {
	t.logf("INFO: Starting Backup of VM %d (%s)", g.ID, g.Type)
	t.logf("INFO: Backup started at %s", logTime(at))
	t.logf("INFO: status = %s", strings.Replace(string(g.Status), string(Paused), string(Running), 1))
}

func (t *Task) logBackupVolumes(g *Guest) {
	if name := g.Config[g.nameKey()]; name != "" {
		t.logf("INFO: %s Name: %s", g.noun(), name)
	}
	for _, d := range g.drives() {
		mountPoint := cmp.Or(d.options["mp"], "/")
		switch {
		case d.isCDROM(), d.isUnused():
		case g.Type == QEMU && d.isBackedUp():
			t.logf("INFO: include disk '%s' '%s' %s", d.key, d.volume, d.options["size"])
		case g.Type == QEMU:
			t.logf("INFO: exclude disk '%s' '%s' (backup=no)", d.key, d.volume)
		case d.isHostPath():
			t.logf("INFO: excluding bind mount point %s ('%s') from backup (not a volume)", d.key, mountPoint)
		case d.isBackedUp():
			t.logf("INFO: including mount point %s ('%s') in backup", d.key, mountPoint)
		default:
			t.logf("INFO: excluding volume mount point %s ('%s') from backup (disabled)", d.key, mountPoint)
		}
	}
}

func (t *Task) logArchive(st *Storage, v *Volume) {
	if st.Type == "pbs" {
		t.logf("INFO: creating Proxmox Backup Server archive '%s'", strings.TrimPrefix(v.ID, st.ID+":backup/"))
	} else {
		t.logf("INFO: creating vzdump archive '%s'", st.pathOf(v.ID))
	}
}

func (t *Task) logBackupEnd(g *Guest, at time.Time) {
	t.logf("INFO: Finished Backup of VM %d (00:00:42)", g.ID)
	t.logf("INFO: Backup finished at %s", logTime(at))
}

// logPlantedBackup is the outline of a guest's part, for a task that never ran.
func (t *Task) logPlantedBackup(g *Guest, st *Storage, v *Volume) {
	t.logBackupStart(g, t.Started)
	t.logBackupVolumes(g)
	t.logArchive(st, v)
	t.logBackupEnd(g, t.Started)
}
