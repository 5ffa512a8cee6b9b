package areas_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestABackupPrunesOnlyWhenAsked(t *testing.T) {
	onEachVersion(t, "backup", func(t *testing.T, c *mcptest.Client) {
		lifecycle := c.Connect(t, atLevel("lifecycle"))
		for name, archives := range map[string]string{"web-2": "qemu-101-", "proxy": "lxc-201-"} {
			backup := args{"vmid": name, "storage": "backups", "notes": "{{guestname}} by hand"}
			finishes(lifecycle, "create_backup", backup).Want("node", "pve2")
			equal(t, "archives", len(volumesLike(c, "backups", archives)), 4)
			equal(t, "notes", volumesLike(c, "backups", archives)[3].Notes, name+" by hand")

			refused(t, lifecycle, "create_backup", with(backup, "prune", true), "needs risk level all")
			needsConfirmation(t, c, "create_backup", with(backup, "prune", true))
			finishes(c, "create_backup", confirmed(with(backup, "prune", true)))
			equal(t, "archives after pruning", len(volumesLike(c, "backups", archives)), 3)
		}
	})
}

func TestListBackups(t *testing.T) {
	onEachVersion(t, "backup", func(t *testing.T, c *mcptest.Client) {
		c.Sim.Update(func(s *sim.State) {
			s.Storage("local").AddBackup(s.Guests[103], time.Now())
			delete(s.Guests, 103)
		})
		c.OK("list_backups", nil).Want("#", 29).Want("0.node", "pve3").Want("28.volid", sim.OldBackup)
		c.OK("list_backups", args{"vmid": 103}).Want("#", 4)
		c.OK("list_backups", args{"vmid": 103, "node": "pve1"}).Want("#", 3).Omits(`"node"`)
		c.OK("list_backups", args{"vmid": "dns", "storage": "backups"}).Want("#.subtype", `["lxc","lxc","lxc"]`)
		c.Fails("list_backups", args{"storage": "nas"}, "backups, files, imports, local")
		c.Connect(t, mcptest.AsAuditor()).OK("list_backups", nil).Want("#", 0).Says("VM.Backup")

		c.Sim.Update(func(s *sim.State) { s.Node("pve3").Offline = true })
		c.OK("list_backups", nil).Want("#", 28).Says("local on pve3")
	})
}

func TestRestore(t *testing.T) {
	onEachVersion(t, "backup", func(t *testing.T, c *mcptest.Client) {
		lifecycle := c.Connect(t, atLevel("lifecycle"))
		for id, nameKey := range map[int]string{104: "name", 202: "hostname"} {
			original := c.Sim.Guest(id)
			restore := args{"volid": volumesLike(c, "backups", fmt.Sprint("-", id, "-"))[0].ID}
			copied := c.Sim.Guest(int(finishes(lifecycle, "restore_backup", with(restore, "pool", "spare")).Get("vmid").Int()))
			equal(t, "the copy", fmt.Sprint(copied.Type, copied.Config[nameKey], copied.Status, copied.Pool), fmt.Sprint(original.Type, original.Name(), sim.Stopped, "spare"))
			equal(t, "the same MAC address", copied.Config["net0"] == original.Config["net0"], false)

			c.Sim.Update(func(s *sim.State) { s.Guests[id].Config["cores"] = "7" })
			c.Fails("restore_backup", with(restore, "vmid", id), "already exists")
			refused(t, c, "restore_backup", with(restore, "overwrite", true), "needs vmid")
			over := with(with(with(restore, "vmid", id), "overwrite", true), "storage", "shared")
			refused(t, c, "restore_backup", confirmed(with(over, "vmid", 104+202-id)), "cannot overwrite")
			refused(t, lifecycle, "restore_backup", confirmed(over), "needs risk level all")
			needsConfirmation(t, c, "restore_backup", over)
			finishes(c, "restore_backup", confirmed(with(over, "start", true))).Want("node", original.Node).Want("started", true)
			hasSettings(t, c.Sim.Guest(id), sim.Settings{"cores": original.Config["cores"], "net0": original.Config["net0"]})
			equal(t, "disks on the named storage", len(volumesLike(c, "shared", fmt.Sprint("-", id, "-"))), 1)
		}
		local := view(c, func(s *sim.State) string { return s.Storage("local").AddBackup(s.Guests[101], time.Now()).ID })
		finishes(c, "restore_backup", args{"volid": local, "vmid": 400}).Want("node", "pve2")
		refused(t, c, "restore_backup", args{"volid": local, "node": "pve1"}, "no such volume")
		refused(t, c, "restore_backup", args{"volid": sim.InstallerISO}, "STORAGE:backup/NAME")
	})
}

func TestProtectPruneDelete(t *testing.T) {
	onEachVersion(t, "backup", func(t *testing.T, c *mcptest.Client) {
		old := args{"volid": sim.OldBackup}
		attributes := func() any {
			return fmt.Sprint(volumesLike(c, "backups", "-104-")[0].Notes, volumesLike(c, "backups", "-104-")[0].Protected)
		}
		undone(t, c, "update_backup", args{"volid": volumesLike(c, "backups", "-104-")[0].ID, "protected": true, "notes": "audit"}, attributes)
		c.OK("update_backup", args{"volid": sim.OldBackup, "protected": true, "notes": "first"}).Want("cannot_undo", `["notes"]`).Want("undo.protected", false)
		refused(t, c, "update_backup", old, "needs a value for protected or notes")
		refused(t, c, "update_backup", args{"volid": "shared:vm-100-disk-0", "notes": "x"}, "STORAGE:backup/NAME")
		refused(t, c, "delete_backup", confirmed(old), "protected")

		prune := args{"storage": "backups", "keep": "keep-last=1", "vmid": 104}
		c.OK("preview_prune", prune).Want("#.mark", `["keep","remove","remove","protected"]`)
		equal(t, "archives after the preview", len(volumesLike(c, "backups", "")), 28)
		needsConfirmation(t, c, "prune_backups", prune)
		finishes(c, "prune_backups", confirmed(prune))
		equal(t, "archives after pruning", len(volumesLike(c, "backups", "")), 26)
		refused(t, c, "prune_backups", confirmed(with(prune, "storage", "local")), "pve1, pve2, pve3")

		needsConfirmation(t, c, "update_backup", with(old, "protected", false))
		c.OK("update_backup", confirmed(with(old, "protected", false)))
		needsConfirmation(t, c, "delete_backup", old)
		finishes(c, "delete_backup", confirmed(old))
		equal(t, "the archive", len(volumesLike(c, "backups", sim.OldBackup)), 0)
		refused(t, c, "delete_backup", confirmed(args{"volid": "shared:vm-100-disk-0"}), "STORAGE:backup/NAME")

		denying := c.Connect(t, mcptest.Env("PROXMOX_TOOLS_DENY", "delete_backup"))
		refused(t, denying, "delete_volume", confirmed(args{"volid": volumesLike(c, "backups", "-100-")[0].ID}), "PROXMOX_TOOLS_DENY")
	})
}

func TestBackupJobs(t *testing.T) {
	onEachVersion(t, "backup", func(t *testing.T, c *mcptest.Client) {
		job := func(id string) func() any {
			return func() any {
				return view(c, func(s *sim.State) string {
					if section := s.BackupJobs.Find(id); section != nil {
						return fmt.Sprint(section.Settings)
					}
					return "none"
				})
			}
		}
		weekly := args{"id": "weekly", "schedule": "sat 03:30", "storage": "backups", "guests": []int{100, 200}, "params": args{"enabled": true}}
		needsConfirmation(t, c, "create_backup_job", with(weekly, "keep", "keep-last=2"))
		c.OK("create_backup_job", weekly)
		equal(t, "the job", job("weekly")(), "map[compress:zstd enabled:1 mode:snapshot prune-backups:keep-all=1 schedule:sat 03:30 storage:backups vmid:100,200]")

		for _, id := range []string{"weekly", "backup-nightly"} {
			for _, change := range []args{
				{"schedule": "04:00", "comment": "moved", "params": args{"mode": "stop"}},
				{"keep": "keep-daily=7,keep-weekly=4"},
				{"guests": []int{102}},
				{"pool": "lab"},
				{"all": true, "exclude": []int{104, 9000}},
				{"delete": "prune-backups"},
			} {
				undone(t, c, "update_backup_job", with(change, "id", id), job(id))
			}
		}
		undone(t, c, "update_backup_job", args{"id": "weekly", "enabled": false}, job("weekly"))
		needsConfirmation(t, c, "update_backup_job", args{"id": "weekly", "keep": "keep-last=1"})
		c.OK("update_backup_job", args{"id": "weekly", "params": args{"remove": false}})
		c.OK("update_backup_job", confirmed(args{"id": "weekly", "keep": "keep-last=1"})).Says("prunes nothing, and fails")
		needsConfirmation(t, c, "delete_backup_job", args{"id": "weekly"})
		c.OK("delete_backup_job", confirmed(args{"id": "weekly"}))
		equal(t, "the job", job("weekly")(), "none")
	})
}

func TestReplication(t *testing.T) {
	onEachVersion(t, "backup", func(t *testing.T, c *mcptest.Client) {
		second := args{"id": "103-1"}
		job := func() any {
			return view(c, func(s *sim.State) string { return fmt.Sprint(s.Replications[1].Settings) })
		}
		c.Fails("create_replication_job", args{"id": "100-0", "target": "pve2"}, "No replicatable volumes")
		c.OK("create_replication_job", args{"id": "103-1", "target": "pve2", "schedule": "*/30", "rate": 12.5})
		c.OK("list_replication_jobs", nil).Want("#.target", `["pve1","pve2"]`).Want("1.schedule", "*/30")
		undone(t, c, "update_replication_job", args{"id": "103-1", "rate": 5, "disable": true, "comment": "paused"}, job)

		c.OK("get_replication_status", args{"node": "pve3"}).Want("1.last_sync", 0)
		c.OK("run_replication_job", with(second, "node", "pve3"))
		equal(t, "synced", c.OK("get_replication_status", args{"node": "pve3"}).Get("1.last_sync").Int() > 0, true)

		needsConfirmation(t, c, "delete_replication_job", second)
		c.OK("delete_replication_job", confirmed(with(second, "keep", true)))
		c.OK("list_replication_jobs", nil).Want("1.remove_job", "local")
		c.Sim.Advance(time.Hour)
		c.OK("list_replication_jobs", nil).Want("#", 1)
	})
}
