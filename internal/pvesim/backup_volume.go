package pvesim

import (
	"fmt"
	"time"
)

// AddBackup adds an archive of a guest as it is now, on the guest's node unless the storage is shared.
// The result can be changed until the next request.
func (st *Storage) AddBackup(g *Guest, taken time.Time) *Volume {
	saved := g.clone()
	saved.With(Settings{"lock": "", "parent": ""})
	v := Volume{Node: g.Node, Content: "backup", VMID: g.ID, Created: taken, Saved: saved, Size: g.backupSize()}
	if st.Type == "pbs" {
		kind := pick(g.Type, "vm", "ct")
		v.Format = "pbs-" + kind
		v.ID = fmt.Sprintf("%s:backup/%s/%d/%s", st.ID, kind, g.ID, taken.UTC().Format(time.RFC3339))
	} else {
		v.Format = pick(g.Type, "vma.zst", "tar.zst")
		v.ID = fmt.Sprintf("%s:backup/vzdump-%s-%d-%s.%s", st.ID, g.Type, g.ID, taken.UTC().Format("2006_01_02-15_04_05"), v.Format)
	}
	if old := st.volume(v.ID, g.Node); old != nil { // two in one second
		return st.AddBackup(g, taken.Add(time.Second))
	}
	return st.AddVolume(v)
}

func (t *Task) logBackupStart(g *Guest, at time.Time) {
	t.logf("INFO: Starting Backup of VM %d (%s)", g.ID, g.Type)
	t.logf("INFO: Backup started at %s", at.UTC().Format(time.DateTime))
	t.logf("INFO: status = %s", g.Status)
	t.logf("INFO: %s Name: %s", g.noun(), g.Name())
}

func (t *Task) logBackupEnd(v *Volume, at time.Time) {
	t.logf("INFO: creating vzdump archive '%s'", v.ID)
	t.logf("INFO: archive file size: %dMB", v.Size/MiB)
	t.logf("INFO: Finished Backup of VM %d (00:00:42)", v.VMID)
	t.logf("INFO: Backup finished at %s", at.UTC().Format(time.DateTime))
}

func (g *Guest) backupSize() int64 { return max(g.bootDiskSize()/8, MiB) }
