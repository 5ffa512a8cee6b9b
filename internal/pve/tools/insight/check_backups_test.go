package insight_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestCheckBackupsPutsTheWorstFirst(t *testing.T) {
	mcptest.EachVersion(t, sim.Troubled, func(t *testing.T, cluster sim.Options) {
		admin := mcptest.Start(t, cluster)
		admin.OK("check_backups", nil).Want("status", "critical").Want("basis", "archives").Want("rows.#", 9).
			Want("rows.0", `[202,"sandbox","none",null,null,"",null]`).
			Want("rows.1", `[102,"db-1","failed",53,"backups","backup-nightly","failed"]`).
			Want("rows.2", `[100,"web-1","ok",5,"backups","backup-nightly","ok"]`).Says("No space left on device")
		admin.OK("check_backups", mcptest.Args{"vmid": "web-1", "max_age_hours": 4}).Want("rows.#.2", `["stale"]`)
		admin.OK("check_backups", mcptest.Args{"tag": "web"}).Want("status", "ok").Want("rows.#.0", "[100,101,201]")
		admin.Fails("check_backups", mcptest.Args{"vmid": 999}, "999")
		admin.Fails("check_backups", mcptest.Args{"tag": "prdo"}, "tag")

		auditor := admin.Connect(t, mcptest.AsAuditor())
		auditor.OK("check_backups", nil).Want("status", "critical").Want("rows", admin.OK("check_backups", nil).Get("rows").Raw)
		admin.Sim.Update(func(s *sim.State) { s.Storage("backups").Type = "pbs" })
		auditor.OK("check_backups", nil).Want("status", "warning").Says("task history only", "VM.Backup").
			Want("rows.0", `[102,"db-1","failed",53,null,"backup-nightly","failed"]`).
			Want("rows.1", `[202,"sandbox","no_job",null,null,"",null]`)
	})
}

func TestCheckBackupsRules(t *testing.T) {
	t.Parallel()
	// Each case is about a new VM 300 on pve1, which the nightly job takes.
	archive := func(c *sim.Options, storage string, days float64) *sim.Volume {
		return c.Storage(storage).AddBackup(c.Guests[300], daysAgo(days))
	}
	task := func(c *sim.Options, node, kind, id string, days float64, exit string, log ...string) {
		c.AddTask(sim.Task{Node: node, Type: kind, ID: id, Started: daysAgo(days), Exit: exit, Log: log})
	}
	for name, test := range map[string]struct {
		plant   func(*sim.Options)
		auditor bool
		// want is the verdict, the age and the storage.
		want string
	}{
		"never":                      {func(*sim.Options) {}, false, `["none",null,null]`},
		"a task is no archive":       {func(c *sim.Options) { task(c, "pve1", "vzdump", "300", 0.5, "OK") }, false, `["none",null,null]`},
		"the newest of all storages": {func(c *sim.Options) { archive(c, "backups", 1); archive(c, "pbs", 0.5) }, false, `["ok",12,"pbs"]`},
		"on the node that it left":   {func(c *sim.Options) { archive(c, "local", 1).Node = "pve2" }, false, `["ok",24,"pve2/local"]`},
		"stale for a daily job":      {func(c *sim.Options) { archive(c, "pbs", 3) }, false, `["stale",72,"pbs"]`},
		"fresh for a weekly job": {func(c *sim.Options) {
			archive(c, "pbs", 3)
			c.BackupJobs.Find("backup-nightly").Settings["schedule"] = "sun 01:00"
		}, false, `["ok",72,"pbs"]`},
		"failed verification":    {func(c *sim.Options) { archive(c, "pbs", 1); archive(c, "pbs", 0.5).Verification = "failed" }, false, `["corrupt",24,"pbs"]`},
		"an unfinished snapshot": {func(c *sim.Options) { archive(c, "pbs", 0.5).Size = 1 }, false, `["none",null,null]`},
		"of a destroyed guest": {func(c *sim.Options) {
			archive(c, "pbs", 1)
			task(c, "pve2", "qmdestroy", "300", 0.5, "OK")
		}, false, `["none",null,null]`},
		"of a guest that was destroyed and restored": {func(c *sim.Options) {
			archive(c, "pbs", 1)
			task(c, "pve2", "qmdestroy", "300", 0.5, "OK")
			task(c, "pve1", "qmrestore", "300", 0.4, "OK")
		}, false, `["ok",24,"pbs"]`},
		"older than the VM": {func(c *sim.Options) {
			archive(c, "pbs", 1)
			c.Guests[300].With(sim.Settings{"meta": fmt.Sprint("creation-qemu=9.2.0,ctime=", daysAgo(0.5).Unix())}).Started = daysAgo(0.5)
		}, false, `["none",null,null]`},
		"of a container with that id": {func(c *sim.Options) {
			c.Storage("pbs").AddBackup(sim.Container(300, "old", "pve1"), daysAgo(1))
		}, false, `["none",null,null]`},
		"a failure, then a success": {func(c *sim.Options) {
			task(c, "pve1", "vzdump", "300", 0.6, "job errors", backupLog(300, "got timeout")...)
			task(c, "pve1", "vzdump", "300", 0.5, "WARNINGS: 1")
			archive(c, "pbs", 0.5)
		}, false, `["ok",12,"pbs"]`},
		"the job never began": {func(c *sim.Options) {
			archive(c, "pbs", 1)
			task(c, "pve1", "vzdump", "", 0.1, "could not activate storage 'backups'")
		}, false, `["failed",24,"pbs"]`},
		"a storage is down": {func(c *sim.Options) {
			c.Storage("pbs").Inactive = true
			c.Node("pve3").Offline = true
		}, false, `["unknown",null,null]`},
		"a template without a job": {func(c *sim.Options) {
			c.Guests[300].With(sim.Settings{"template": "1"})
			c.BackupJobs.Find("backup-nightly").Settings["exclude"] = "300"
		}, false, `["template",null,null]`},
		"by tasks: long ago":        {func(c *sim.Options) { task(c, "pve1", "vzdump", "", 12, "OK", backupLog(300, "")...) }, true, `["stale",288,null]`},
		"by tasks: on another node": {func(c *sim.Options) { task(c, "pve2", "vzdump", "", 1, "OK", backupLog(300, "")...) }, true, `["ok",24,null]`},
		"by tasks: its part of a failed job worked": {func(c *sim.Options) {
			task(c, "pve1", "vzdump", "", 0.5, "job errors", slices.Concat(backupLog(300, ""), backupLog(100, "got timeout"))...)
		}, true, `["ok",12,null]`},
		"by tasks: the history is cut": {func(c *sim.Options) {
			for range 1100 {
				task(c, "pve1", "qmconfig", "100", 0.1, "OK")
			}
		}, true, `["unknown",null,null]`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := sim.Demo()
			cluster.AddGuest(sim.VM(300, "mail", "pve1"))
			cluster.AddStorage(sim.Storage{ID: "pbs", Type: "pbs", Shared: true, Content: []string{"backup"}, Space: sim.Space{Total: sim.TiB}})
			test.plant(&cluster)
			login := mcptest.Env()
			if test.auditor {
				login = mcptest.AsAuditor()
			}
			mcptest.Start(t, cluster, login).OK("check_backups", mcptest.Args{"vmid": 300}).Want("rows.0.[2,3,4]", test.want)
		})
	}
}

func TestCheckBackupsKnowsWhoseArchivesAreHidden(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Storage("backups").Type = "pbs"
	login := asLimited(&cluster, "/", "PVEAuditor", "/storage", "PVEDatastoreUser", "/vms/100", "PVEVMUser")
	mcptest.Start(t, cluster, login).OK("check_backups", nil).Want("status", "unknown").Want("counts", `{"ok":9}`).
		Want("rows.0.4", "backups").Want("rows.1.[4]", "[null]").Says("archives of 101 web-2")
}
