package sim

import (
	"fmt"
	"time"
)

// LivedIn is Large after some months of use. Every guest has last night's backup, every fifth a snapshot from six weeks ago
// and every tenth a disk that is unused, and the cluster log tells of a change to each VM.
func LivedIn(nodes, guests int) Options {
	o, now := Large(nodes, guests), time.Now()
	archives := o.AddStorage(Storage{ID: "backups", Type: "nfs", Shared: true, Content: []string{"backup"}, Settings: Settings{"prune-backups": "keep-last=3"}, Space: Space{Total: 900 * TiB}})
	o.BackupJobs.Find("backup-all").Settings["storage"] = archives.ID
	addDemoBackups(&o.State, archives, now.Add(-5*time.Hour))
	o.AddRefreshes(now.Add(-7 * time.Hour))
	o.ClusterLog = []LogEntry{{Time: now.AddDate(0, 0, -23), Node: o.Nodes[0].Name, User: "root", Tag: "cluster", Priority: 6, Message: "starting cluster log"}}
	for i, g := range o.guestsByID() {
		if i%5 == 0 {
			g.AddSnapshot("before-upgrade", now.AddDate(0, 0, -42))
		}
		if i%10 == 0 {
			g.keepUnused(o.Storage("local-lvm").AddVolume(g.diskVolume(fmt.Sprintf("local-lvm:vm-%d-disk-1", g.ID), 4*GiB)).ID)
		}
		if g.Type == QEMU {
			o.ClusterLog = append(o.ClusterLog, LogEntry{
				Time: now.Add(-time.Hour), Node: g.Node, User: AdminUser, Tag: "pvedaemon", Priority: 6, Message: fmt.Sprintf("update VM %d: -cores 2", g.ID),
			})
		}
	}
	return o
}
