package safety

import (
	"net/http"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// jobsDemo adds jobs to backup-nightly, which takes all guests to the storage backups and keeps three. That storage keeps three too, and local keeps all.
func jobsDemo() sim.Options {
	o := sim.Demo()
	o.BackupJobs.Add("by-storage", sim.Settings{"pool": "lab", "schedule": "sat 03:00", "storage": "backups"})
	o.BackupJobs.Add("paused", sim.Settings{"vmid": "100", "schedule": "04:00", "storage": "backups", "enabled": "0"})
	o.BackupJobs.Add("keeps-all", sim.Settings{"vmid": "100", "schedule": "04:00", "storage": "local"})
	o.BackupJobs.Add("orphan", sim.Settings{"vmid": "100", "schedule": "04:00", "storage": "gone"})
	return o
}

func TestWhatMakesARetentionBiteIsConfirmed(t *testing.T) {
	t.Parallel()
	const anyone, person, nobody = "anyone", "person", "nobody"
	type args = mcptest.Args
	for _, c := range []struct {
		tool  string
		args  args
		asked string
	}{
		{"update_backup_job", args{"id": "backup-nightly", "schedule": "*/1"}, anyone},
		{"update_backup_job", args{"id": "backup-nightly", "schedule": "minutely"}, anyone},
		{"update_backup_job", args{"id": "by-storage", "schedule": "03:00"}, anyone},
		{"update_backup_job", args{"id": "by-storage", "params": `{"starttime":"03:00"}`}, anyone},
		{"update_backup_job", args{"id": "paused", "enabled": true}, anyone},
		{"update_backup_job", args{"id": "backup-nightly", "params": `{"exclude-path":["/"]}`}, anyone},
		{"create_backup_job", args{"id": "flood", "schedule": "*/1", "storage": "backups", "guests": []string{"100"}}, anyone},
		{"create_storage", args{"storage": "gone", "type": "nfs", "server": "192.0.2.40", "export": "/tank/old", "keep": "keep-last=1"}, anyone},
		{"update_backup_job", args{"id": "backup-nightly", "schedule": "03:00"}, person},
		{"add_to_pool", args{"poolid": "lab", "guests": []string{"9000"}}, person},
		{"add_to_pool", args{"poolid": "prod", "guests": []string{"9000"}}, nobody},
		{"update_backup_job", args{"id": "backup-nightly", "comment": "Every night"}, nobody},
		{"update_backup_job", args{"id": "backup-nightly", "schedule": "02:00", "enabled": true}, nobody},
		{"update_backup_job", args{"id": "paused", "schedule": "*/1"}, nobody},
		{"update_backup_job", args{"id": "keeps-all", "schedule": "*/1"}, nobody},
		{"create_backup_job", args{"id": "weekly", "schedule": "sat 03:30", "storage": "backups", "pool": "lab"}, nobody},
		{"create_backup_job", args{"id": "often", "schedule": "*/1", "storage": "local", "all": true}, nobody},
	} {
		for _, mode := range []string{"auto", "human"} {
			t.Run(c.tool+","+mode, func(t *testing.T) {
				t.Parallel()
				var question string
				client := mcptest.Start(t, jobsDemo(), mcptest.Env(confirm, mode), mcptest.Answering(func(asked string) bool {
					question = asked
					return false
				}))
				result := client.Call(c.tool, c.args)
				want, sent := c.asked == anyone || c.asked == person && mode == "human", len(client.Sim.Writes()) > 0
				if sent == want || strings.Contains(question, "keep-last=") != want {
					t.Errorf("%v: sent is %v after the question %q: %s", c.args, sent, question, result.Text)
				}
			})
		}
	}
}

func TestVersion8sMaxfilesIsARetention(t *testing.T) {
	t.Parallel()
	options := jobsDemo()
	options.Version = 8
	client := mcptest.Start(t, options)
	client.Fails("update_backup_job", mcptest.Args{"id": "keeps-all", "params": `{"maxfiles":1}`}, tool.ArgConfirm, "keep-last=1")
	client.Fails("update_storage", mcptest.Args{"storage": "local", "params": `{"maxfiles":1}`}, tool.ArgConfirm, "keep-last=1")
	wantWrites(t, client.Cluster, 0)
}

func TestAJobThatPrunesMoreIsPruning(t *testing.T) {
	t.Parallel()
	runFenceCases(t, jobsDemo, deny, "prune_backups", []fenceCase{
		{"PUT /cluster/backup/backup-nightly schedule=*/1", "prune_backups"},
		{"PUT /cluster/backup/backup-nightly prune-backups=keep-last=1", "prune_backups"},
		{"PUT /cluster/backup/keeps-all storage=backups", "prune_backups"},
		{"PUT /cluster/backup/by-storage all=1", "prune_backups"},
		{"POST /cluster/backup id=new schedule=05:00 storage=local vmid=101 prune-backups=keep-last=1", "prune_backups"},
		{"PUT /storage/backups prune-backups=keep-last=1", "prune_backups"},
		{"PUT /pools poolid=lab vms=9000", "prune_backups"},
		{"PUT /cluster/backup/backup-nightly prune-backups=keep-last=9", ""},
		{"PUT /cluster/backup/backup-nightly exclude=100", ""},
		{"PUT /cluster/backup/backup-nightly enabled=0", ""},
		{"PUT /storage/backups prune-backups=keep-last=9", ""},
	})
}

func TestARetentionThatCannotBeReadIsAskedAbout(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, jobsDemo())
	client.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/nodes/{node}/vzdump/defaults", Status: http.StatusForbidden, Reason: "Permission check failed"})
	args := mcptest.Args{"id": "keeps-all", "schedule": "*/1"}
	client.Fails("update_backup_job", args, tool.ArgConfirm, "not checked")
	args[tool.ArgConfirm] = "YES"
	client.OK("update_backup_job", args)
}

func TestAJobIsToldThatAnotherPrunesItsBackups(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	client.OK("create_backup_job", mcptest.Args{"id": "weekly", "schedule": "sat 03:30", "storage": "backups", "pool": "lab"}).Says("backup-nightly")
}
