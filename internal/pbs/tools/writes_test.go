package tools_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	pbssim "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func webGroup(more args) args {
	all := args{"store": "main", "ns": "demo", "backup_type": "vm", "backup_id": "100", "wait": true}
	for name, value := range more {
		all[name] = value
	}
	return all
}

func TestAVerificationSaysWhatItHasChecked(t *testing.T) {
	t.Parallel()
	o := pbssim.Sound()
	o.TaskTime = 50 * time.Millisecond
	snapshots := o.Datastore("main").Group("demo", "vm/100").Snapshots
	client, server := start(t, o, pbssim.AdminToken)
	done := client.OK("verify_pbs_snapshots", webGroup(nil)).Want("state", "succeeded").Want("detail", "snapshots found sound: 7")
	server.Update(func(*pbssim.Options) {
		if snapshots[6].Verification.UPID != done.Get("upid").Str {
			t.Errorf("the oldest snapshot was last verified by %s", snapshots[6].Verification.UPID)
		}
		snapshots[2].Damaged = true
	})

	failed := client.Fails("verify_pbs_snapshots", webGroup(nil), "drive-scsi0.img.fidx failed", "cannot be restored").Want("state", "failed")
	client.OK("explain_task", args{"upid": failed.Get("upid").Str}).Want("state", "failed").Want("of", "main:ns/demo/vm/100").Says("drive-scsi0.img.fidx failed")
	client.OK("verify_pbs_snapshots", webGroup(args{"ignore_verified": true})).Want("state", "done").Says("found sound: 0", "even if they failed then: 7")
	client.OK("verify_pbs_snapshots", webGroup(args{"backup_time": snapshots[0].Taken.Unix()})).Want("detail", "snapshots found sound: 1")
}

func TestAVerificationThroughWriteAPIChecksACorruptSnapshotAgain(t *testing.T) {
	t.Parallel()
	client, _ := start(t, pbssim.Troubled(), pbssim.AdminToken, mcptest.Env("PROXMOX_TOOLSETS", "api_write"))
	client.Fails("write_api", args{"product": "pbs", "method": "POST", "path": "/admin/datastore/main/verify", "wait": true}, "root.pxar.didx failed")
}

func TestAVerificationThatHasMissedSomeIsNoSuccess(t *testing.T) {
	t.Parallel()
	o := pbssim.Sound()
	want := map[string]string{o.Verify[0]["last-run-upid"].(string): "succeeded"}
	for _, missed := range []string{"limiting to backups owned by a@pbs!mcp", "SKIPPED: verify main:vm/100/2026-01-02T00:00:00Z - could not acquire snapshot lock: busy"} {
		task := o.AddTask(pbssim.Task{Type: "verify", ID: "main", Started: ago(time.Hour), Exit: "OK", Log: []string{missed, "verify main:vm/100/2026-01-01T00:00:00Z"}})
		want[task.UPID] = "done"
	}
	client, _ := start(t, o, pbssim.AuditorToken)
	for upid, state := range want {
		client.OK("explain_task", args{"upid": upid}).Want("state", state)
	}
}

// The server ends each of these tasks with OK.
func TestVerifyingWhatDoesNotExistIsNoSuccess(t *testing.T) {
	t.Parallel()
	client, _ := start(t, pbssim.Sound(), pbssim.AdminToken)
	for _, wrong := range []args{webGroup(args{"backup_time": 1}), webGroup(args{"backup_id": "101"}), {"store": "main", "ns": "prod", "wait": true}} {
		upid := client.Fails("verify_pbs_snapshots", wrong, "has verified nothing").Want("exitstatus", "OK").Get("upid").Str
		client.Fails("wait_for_task", args{"upid": upid}, "has verified nothing")
	}
}

func TestGarbageCollectionIsFollowedAcrossCalls(t *testing.T) {
	t.Parallel()
	o := pbssim.Sound()
	o.TaskTime = time.Hour
	before := o.Datastore("main").Free
	client, server := start(t, o, pbssim.AdminToken, mcptest.WaitLimit(200*time.Millisecond))
	upid := client.OK("start_pbs_gc", args{"store": "main"}).Want("state", "accepted").Want("poll_with", "wait_for_task").Get("upid").Str
	client.Fails("start_pbs_gc", args{"store": "main"}, "already running", "wait for it")
	client.OK("wait_for_task", args{"upid": upid}).Want("state", "running")
	client.OK("explain_task", args{"upid": upid}).Want("state", "running").Want("type", "garbage_collection")
	server.Update(func(o *pbssim.Options) { o.TaskTime = 0 })
	client.OK("wait_for_task", args{"upid": upid}).Want("state", "succeeded").Says("Removed garbage: 14 GiB")
	server.Update(func(o *pbssim.Options) {
		if freed := o.Datastore("main").Free - before; freed != 14*pbssim.GiB {
			t.Errorf("%d bytes were freed", freed)
		}
	})
	if sent := client.Sent(); len(sent) > 0 {
		t.Errorf("the cluster was asked %q", sent)
	}
}

func TestProtectionIsReadBackAndNeverLifted(t *testing.T) {
	t.Parallel()
	o := pbssim.Sound()
	snapshot := o.Datastore("main").Group("demo", "vm/100").Snapshots[1]
	one := webGroup(args{"backup_time": snapshot.Taken.Unix()})
	client, server := start(t, o, pbssim.AdminToken)

	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPut {
			_, _ = w.Write([]byte(`{"data":null}`))
		}
		return r.Method == http.MethodPut
	})
	client.Fails("protect_pbs_snapshot", one, "does not show the snapshot as protected")
	server.Intercept(nil)
	client.OK("protect_pbs_snapshot", one).Want("state", "succeeded")
	client.Fails("protect_pbs_snapshot", webGroup(args{"backup_time": 1}), "does not exist")

	server.Sent()
	for _, off := range []any{0, false, "no", "off", "false", []int{1, 0}} {
		params := args{"ns": "demo", "backup-type": "vm", "backup-id": "100", "backup-time": snapshot.Taken.Unix(), "protected": off}
		client.Fails("write_api", args{"product": "pbs", "method": "PUT", "path": "/admin/datastore/main/protected", "params": params, "require_confirm": "YES"})
	}
	if writes := mcptest.WritesIn(server.Sent()); len(writes) > 0 {
		t.Errorf("it sent %q", writes)
	}
	server.Update(func(*pbssim.Options) {
		if !snapshot.Protected {
			t.Error("the snapshot is not protected")
		}
	})
}

func TestWithSeveralServersAWriteNamesOneAndATaskIsFound(t *testing.T) {
	t.Parallel()
	first, second := mcptest.ServeBackups(t, pbssim.Sound()), mcptest.ServeBackups(t, pbssim.Sound())
	client := mcptest.Start(t, sim.Empty(1), mcptest.WithBackupServers(t, pbssim.AdminToken, map[string]*pbssim.Sim{"a": first, "b": second}))
	client.Fails("start_pbs_gc", args{"store": "main"}, "needs a value for backup_server (one of a, b)")
	client.Fails("write_api", args{"product": "pbs", "method": "POST", "path": "/admin/datastore/main/gc"}, "backup_server")
	client.Fails("read_api", args{"backup_server": "b", "path": "/version"}, "product must be pbs")

	upid := client.OK("start_pbs_gc", args{"store": "main", "backup_server": "b"}).Get("upid").Str
	if sent := first.Sent(); len(sent) > 0 {
		t.Errorf("the other server was asked %q", sent)
	}
	// Each gives a status for any id, and the first would say that the task died.
	client.OK("wait_for_task", args{"upid": upid}).Want("state", "succeeded")
	client.OK("explain_task", args{"upid": upid}).Want("server", "b")
	client.Fails("explain_task", args{"upid": strings.Replace(upid, "main", "gone", 1)}, "no backup server that is set knows this task")
}
