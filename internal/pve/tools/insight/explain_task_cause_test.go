package insight_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestExplainTaskNamesTheCauseAndNoFalseRemedy(t *testing.T) {
	t.Parallel()
	cases := []struct {
		name, kind, exit string
		log              []string
		cause, remedy    string
	}{
		{"a warning before the cause", "qmstart", "start failed: QEMU exited with code 1",
			[]string{"kvm: warning: host doesn't support requested feature: avx", "kvm: -device ide-cd,unit=1: Can't create IDE unit 1"}, "Can't create IDE unit 1", ""},
		{"an old QEMU", "qmigrate", "migration problems", []string{"[pve2] Installed QEMU version '9.0.2' is too old to run machine type 'pc-q35-9.2'",
			"ERROR: online migrate failure - remote command failed with exit code 255", "ERROR: migration finished with problems (duration 00:00:02)"}, "too old", "update the node"},
		{"a ZFS key", "qmigrate", "migration aborted", []string{"cannot receive: inherited key must be loaded", "cannot open 'tank/d': dataset does not exist",
			"ERROR: migration aborted (duration 00:00:01): command 'zfs recv' failed: exit code 1"}, "key must be loaded", "zfs load-key"},
		{"device nodes", "vzcreate", "command 'tar' failed: exit code 2", []string{"tar: ./dev/x: Cannot mknod: Operation not permitted"}, "Cannot mknod", "device nodes"},
		{"no quorum", "vzdump", "job errors", backupLog(100, "unable to open file '/etc/pve/nodes/pve1/qemu-server/100.conf.tmp.7' - Permission denied"), "/etc/pve", "no quorum"},
		{"another node's storage", "vzdump", "could not activate storage 'nas': storage 'nas' is not available on node 'pve1'", nil, "not available", "limited to other nodes"},
		{"the backup lock", "vzdump", "unexpected status", []string{"ERROR: can't acquire lock '/var/run/vzdump.lock' - got timeout"}, "vzdump.lock", "Another backup"},
		{"a thin pool", "qmstart", "activating LV 'pve/data' failed: prohibited while logical volume pve/data_tmeta is active.", nil, "_tmeta", "lvchange"},
		{"a new distribution", "vzcreate", "unable to create CT 100 - unsupported debian version '15.0'", nil, "unsupported", "update the node"},
		{"newer snapshots", "qmrollback", "can't rollback, 'a' is not most recent snapshot on 'tank:vm-100-disk-0'", nil, "most recent", "only to the newest"},
		{"a prune", "vzdump", "job errors", slices.Insert(backupLog(100, "error pruning backups - check log"), 1,
			"ERROR: prune 'vm/100': proxmox-backup-client failed: Error: permission check failed"), "permission check failed", "Datastore.Prune"},
	}
	cluster := sim.Demo()
	var upids []string
	for _, c := range cases {
		upids = append(upids, cluster.AddTask(sim.Task{Type: c.kind, ID: "100", Exit: c.exit, Log: c.log}).UPID)
	}
	client := mcptest.Start(t, cluster)
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			answer := client.In(t).OK("explain_task", mcptest.Args{"upid": upids[i]})
			wantWords(t, answer.Get("cause").Str, c.cause)
			wantWords(t, answer.Get("remedy").Str, c.remedy)
		})
	}
}

// wantWords takes no words to mean that the text must be empty.
func wantWords(t *testing.T, text, words string) {
	t.Helper()
	if !strings.Contains(text, words) || words == "" && text != "" {
		t.Errorf("got %q, want %q", text, words)
	}
}

func TestAFailedWriteShowsACauseOfAnyWording(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	client.Sim.Inject(sim.Fault{Kind: sim.FailTask, Method: "POST", Reason: "start failed: QEMU exited with code 1",
		Log: []string{"WARN: no efidisk configured", "kvm: -device ide-cd: Bus 'ide.1' not found"}})
	client.Fails("start_vm", mcptest.Args{"vmid": 104, "wait": true}).Want("log.1", "kvm: -device ide-cd: Bus 'ide.1' not found")
}

func TestABackupThatGotNoTurnIsNotTakenForAReboot(t *testing.T) {
	t.Parallel()
	cluster := sim.Empty(1)
	cluster.AddTask(sim.Task{Type: "vzdump", Started: daysAgo(0.5), Exit: "unexpected status", Log: []string{"ERROR: can't acquire lock '/var/run/vzdump.lock' - got timeout"}})
	client := mcptest.Start(t, cluster)
	client.OK("check_health", nil).Says("backup_failed").Omits("reboot")
	client.OK("explain_task", nil).Says("Another backup").Omits("reboot")
}

func TestOneBackupJobsSuccessIsNotAnothers(t *testing.T) {
	t.Parallel()
	type run struct {
		days          float64
		storage, exit string
	}
	const lockFailure, storageFailure = "unexpected status", "could not activate storage 'pbs': pbs: error fetching datastores"
	for name, test := range map[string]struct {
		failure, later run
		mended         bool
	}{
		"another storage":                  {run{2, "pbs", "job errors"}, run{1, "local", "OK"}, false},
		"the same storage":                 {run{2, "pbs", "job errors"}, run{1.5, "pbs", "OK"}, true},
		"a dead storage, and another":      {run{2, "", storageFailure}, run{1, "local", "OK"}, false},
		"a dead storage that is back":      {run{2, "", storageFailure}, run{1.5, "pbs", "OK"}, true},
		"no turn, and a job at other time": {run{2, "", lockFailure}, run{1.5, "local", "OK"}, false},
		"no turn, and the next day's run":  {run{2, "", lockFailure}, run{1, "pbs", "OK"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := sim.Empty(1)
			cluster.AddGuest(sim.VM(100, "mail", "pve1"))
			add := func(r run, cause string) string {
				var log []string
				if r.storage != "" {
					log = append([]string{"INFO: starting new backup job: vzdump --all 1 --storage " + r.storage}, backupLog(100, cause)...)
				}
				return cluster.AddTask(sim.Task{Type: "vzdump", Started: daysAgo(r.days), Exit: r.exit, Log: log}).UPID
			}
			failure := add(test.failure, "got timeout")
			add(test.later, "")
			answer := mcptest.Start(t, cluster).OK("explain_task", mcptest.Args{"upid": failure}).Want("state", "failed").Omits("unchecked")
			if answer.Get("succeeded_since").Exists() != test.mended {
				t.Errorf("want succeeded_since %v: %s", test.mended, answer.Text)
			}
		})
	}
}
