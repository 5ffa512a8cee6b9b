package insight_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// withOffsiteJob is the demo with a second daily job, which takes 100 and 200 on pve1 to a backup server.
func withOffsiteJob() sim.Options {
	cluster := sim.Demo()
	cluster.AddStorage(sim.Storage{ID: "pbs", Type: "pbs", Shared: true, Content: []string{"backup"}, Space: sim.Space{Total: sim.TiB}})
	cluster.BackupJobs.Add("offsite", sim.Settings{"vmid": "100,200", "schedule": "01:00", "storage": "pbs"})
	return cluster
}

// runBackupJob plants a backup of guests of one node: its task and, without a cause of failure, their archives.
func runBackupJob(c *sim.Options, storage string, days float64, cause string, ids ...int) *sim.Task {
	task := sim.Task{Node: c.Guests[ids[0]].Node, Type: "vzdump", Started: daysAgo(days), Exit: "OK"}
	task.Log = []string{fmt.Sprintf("INFO: starting new backup job: vzdump %s --quiet 1 --storage %s", strings.Trim(fmt.Sprint(ids), "[]"), storage)}
	if len(ids) == 1 {
		task.ID = fmt.Sprint(ids[0])
	}
	for _, id := range ids {
		task.Log = append(task.Log, slices.Insert(backupLog(id, cause), 1, "INFO: VM Name: "+c.Guests[id].Name())...)
		if cause != "" {
			task.Exit = "job errors"
		} else {
			c.Storage(storage).AddBackup(c.Guests[id], task.Started).Notes = c.Guests[id].Name()
		}
	}
	return c.AddTask(task)
}

func TestEachBackupJobIsJudgedByItsOwnStorage(t *testing.T) {
	t.Parallel()
	const refused = "backup connect failed: command error: permission check failed"
	// The demo's nightly job last ran 0.21 days ago, after each of these.
	allWeek := func(c *sim.Options, night func(days float64)) {
		runBackupJob(c, "pbs", 7.3, "", 100, 200)
		for day := range 7 {
			night(float64(day) + 0.3)
		}
	}
	for name, test := range map[string]struct {
		plant func(*sim.Options)
		// row is guest 100's verdict, job and last result.
		row, status string
		findings    []string
	}{
		"both work": {func(c *sim.Options) { allWeek(c, func(days float64) { runBackupJob(c, "pbs", days, "", 100, 200) }) },
			`["ok","backup-nightly","ok"]`, "ok", nil},
		"its guests have failed all week": {func(c *sim.Options) {
			allWeek(c, func(days float64) { runBackupJob(c, "pbs", days, refused, 100, 200) })
		},
			`["failed","offsite","failed"]`, "warning", []string{"warning backup_failed 100 web-1", "warning backup_failed 200 dns"}},
		"its storage has been down all week": {func(c *sim.Options) {
			allWeek(c, func(days float64) {
				c.AddTask(sim.Task{Type: "vzdump", Started: daysAgo(days), Exit: "could not activate storage 'pbs': pbs: error fetching datastores - 500"})
			})
		}, `["failed","offsite","failed"]`, "warning", []string{"warning backup_failed backup job on pve1"}},
		"it has not run all week": {func(c *sim.Options) { allWeek(c, func(float64) {}) },
			`["stale","offsite","ok"]`, "warning", []string{"warning backup_overdue backup job offsite on pve1"}},
		"what it wrote is gone": {func(c *sim.Options) {
			runBackupJob(c, "pbs", 0.3, "", 100, 200)
			c.Storage("pbs").Type, c.Storage("pbs").Volumes = "nfs", nil
		}, `["stale","offsite","ok"]`, "warning", nil},
		"it has never run": {func(*sim.Options) {},
			`["ok","backup-nightly","ok"]`, "unknown", []string{"warning backup_overdue backup job offsite on pve1"}},
		"a backup by hand to another storage mends nothing": {func(c *sim.Options) {
			runBackupJob(c, "pbs", 0.4, "", 100, 200)
			runBackupJob(c, "pbs", 0.3, refused, 100)
			runBackupJob(c, "local", 0.1, "", 100)
		}, `["failed","offsite","failed"]`, "warning", []string{"warning backup_failed 100 web-1"}},
		"a backup by hand to its storage does": {func(c *sim.Options) {
			runBackupJob(c, "pbs", 0.4, "", 100, 200)
			runBackupJob(c, "pbs", 0.3, refused, 100)
			runBackupJob(c, "pbs", 0.1, "", 100)
		}, `["ok","backup-nightly","ok"]`, "ok", nil},
		"a failure on a storage of no job is mended by any success": {func(c *sim.Options) {
			runBackupJob(c, "pbs", 0.4, "", 100, 200)
			runBackupJob(c, "local", 0.3, "No space left on device", 100)
			c.AddTask(sim.Task{Type: "vzdump", Started: daysAgo(0.3), Exit: "could not activate storage 'usb': storage 'usb' does not exist"})
		}, `["ok","backup-nightly","ok"]`, "ok", nil},
		"a weekly job behind many runs of another": {func(c *sim.Options) {
			c.BackupJobs.Find("offsite").Settings["schedule"] = "sun 01:00"
			runBackupJob(c, "pbs", 6, "", 100, 200)
			for run := range 30 {
				runBackupJob(c, "backups", 0.3+float64(run)/6, "", 100, 200)
			}
		}, `["ok","backup-nightly","ok"]`, "ok", nil},
		"its guests came from another node": {func(c *sim.Options) {
			runBackupJob(c, "pbs", 0.3, "", 100, 200)
			c.Guests[100].Node, c.Guests[200].Node = "pve3", "pve3"
		}, `["ok","backup-nightly","ok"]`, "ok", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := withOffsiteJob()
			test.plant(&cluster)
			admin := mcptest.Start(t, cluster)
			result := admin.OK("check_backups", nil).Want("rows.#(0=100).[2,5,6]", test.row).Want("status", test.status).Omits("unchecked")
			if test.status != "ok" {
				result.Want("jobs_behind.0.[job,storage]", `["offsite","pbs"]`)
			}
			admin.OK("check_backups", mcptest.Args{"vmid": 104}).Want("status", "ok") // It is on pve1 too, and not in that job.
			auditor := admin.Connect(t, mcptest.AsAuditor())
			if test.status == "warning" {
				auditor.OK("check_backups", nil).Want("rows.#(0=100).[2,5,6]", test.row)
			}
			wantFindings(t, auditor.OK("check_health", nil).Omits("unchecked"), test.findings...)
		})
	}
}

func TestCheckHealthIsNotOKWhileAJobHasMadeNoBackup(t *testing.T) {
	t.Parallel()
	for _, schedule := range []string{"02:00", "monthly"} {
		cluster := sim.Large(1, 6)
		cluster.BackupJobs.Find("backup-all").Settings["schedule"] = schedule
		wantFindings(t, mcptest.Start(t, cluster).OK("check_health", nil).Want("status", "warning"), "warning backup_overdue backup job backup-all on pve1")
	}

	forgetful := sim.Large(1, 6)
	for range 1100 {
		forgetful.AddTask(sim.Task{Type: "qmconfig", ID: "100", Started: daysAgo(1.1), Exit: "OK"})
	}
	wantFindings(t, mcptest.Start(t, forgetful).OK("check_health", nil).Want("status", "unknown").Says("backup job backup-all"))
}

func TestAnArchiveWhoseNotesNameAnotherGuestIsDoubtful(t *testing.T) {
	t.Parallel()
	stray := func(notes string) func(*sim.Options) {
		return func(c *sim.Options) { c.Storage("backups").AddBackup(c.Guests[101], daysAgo(0.1)).Notes = notes }
	}
	for name, test := range map[string]struct {
		plant func(*sim.Options)
		// want is the verdict and the age.
		want string
	}{
		"another name": {stray("erp-db"), `["doubtful",5]`},
		"its own name": {stray("WEB-2"), `["ok",2]`},
		"a remark":     {stray("before the upgrade"), `["ok",2]`},
		"no notes":     {stray(""), `["ok",2]`},
		"a longer form": {func(c *sim.Options) {
			c.BackupJobs.Find("backup-nightly").Settings["notes-template"] = `{{cluster}}, {{guestname}} ({{vmid}})\nnightly`
			stray("office, erp-db (101)")(c)
		}, `["doubtful",5]`},
		"every archive": {func(c *sim.Options) {
			for _, archive := range c.Storage("backups").Volumes {
				archive.Notes = "erp-db"
			}
		}, `["doubtful",null]`},
		"a job that writes no names": {func(c *sim.Options) {
			delete(c.BackupJobs.Find("backup-nightly").Settings, "notes-template")
			stray("erp-db")(c)
		}, `["ok",2]`},
		"renamed since": {func(c *sim.Options) { c.Guests[101].Config["name"] = "shop" }, `["ok",5]`},
		"one word, given by hand": {func(c *sim.Options) {
			runBackupJob(c, "backups", 0.1, "", 101).Log[0] += " --notes-template pre-upgrade"
			volumes := c.Storage("backups").Volumes
			volumes[len(volumes)-1].Notes = "pre-upgrade"
		}, `["ok",2]`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := sim.Demo()
			test.plant(&cluster)
			result := mcptest.Start(t, cluster).OK("check_backups", mcptest.Args{"vmid": 101}).Want("rows.0.[2,3]", test.want)
			if strings.Contains(test.want, "doubtful") {
				result.Want("status", "warning").Says("erp-db", "another cluster")
			}
		})
	}
}

func TestAnAuditorSeesArchivesThatWereDeleted(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		storage := cluster.Storage("backups")
		storage.Volumes = slices.DeleteFunc(storage.Volumes, func(v *sim.Volume) bool { return v.VMID == 101 })
		auditor := mcptest.Start(t, cluster, mcptest.AsAuditor())
		auditor.OK("check_backups", nil).Want("status", "critical").Want("counts.[none,ok]", "[1,8]").Want("rows.0.0", 101).Want("rows.1.4", "backups").Omits("unchecked")
		auditor.OK("check_backups", mcptest.Args{"vmid": 100}).Want("status", "ok")
	})
}

func TestAnUnfinishedSnapshotIsNoBackupForAnyCredentials(t *testing.T) {
	t.Parallel()
	cluster := withOffsiteJob()
	runBackupJob(&cluster, "pbs", 5, "", 100, 200)
	cluster.Storage("pbs").AddBackup(cluster.Guests[100], daysAgo(0.01)).Size = 1
	admin := mcptest.Start(t, cluster)
	for _, client := range []*mcptest.Client{admin, admin.Connect(t, mcptest.AsAuditor())} {
		client.OK("check_backups", mcptest.Args{"vmid": 100}).Want("rows.0.[2,3,4]", `["stale",5,"backups"]`).Want("jobs_behind.0.age_hours", 120)
	}
}

func TestADisabledBackupStorageHidesItsArchives(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Storage("backups").Disabled = true
	client := mcptest.Start(t, cluster)
	client.OK("check_backups", nil).Want("status", "unknown").Want("counts", `{"ok":9}`).Want("rows.0.[3,4]", "[5,null]").Says("archives of backups: the storage is disabled")

	client.Sim.Update(func(s *sim.State) { s.BackupJobs, s.Tasks = nil, nil })
	client.OK("check_backups", mcptest.Args{"vmid": 100}).Want("rows.0.2", "no_job").Says("the storage is disabled")

	unused := sim.Demo()
	unused.Storage("local").Disabled = true
	mcptest.Start(t, unused).OK("check_backups", nil).Want("status", "ok").Want("basis", "archives")
}

func TestASlowListOfArchivesIsWaitedFor(t *testing.T) {
	t.Parallel()
	// Other reads get a fifth of the wait: here 1 s, and 9 s by default.
	client := mcptest.Start(t, backedUpCluster(1, 3), mcptest.WaitLimit(5*time.Second), mcptest.Env("PROXMOX_TIMEOUT", "60"))
	client.Sim.Inject(sim.Fault{Path: "/nodes/*/storage/pbs/content", Delay: 1300 * time.Millisecond})
	client.OK("check_backups", nil).Want("rows.0.4", "pbs").Omits("unchecked")
}

func TestCheckBackupsOfOneGuestListsOnlyItsArchives(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	client.OK("check_backups", mcptest.Args{"vmid": 100}).Want("status", "ok")
	listings := slices.DeleteFunc(client.Sent(), func(request string) bool { return !strings.Contains(request, "/content") })
	if len(listings) == 0 || slices.ContainsFunc(listings, func(request string) bool { return !strings.Contains(request, "vmid=100") }) {
		t.Errorf("listed %q", listings)
	}
}
