package sim_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
	pvesim "github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

type args = mcptest.Args

// replaying connects a client to a server that answers with the named recordings and the further replies, and fails
// any other request. Of the simulator it has only the listener.
func replaying(t *testing.T, further map[string]string, names ...string) *mcptest.Client {
	recordings, replies := readRecordings(t), map[string]reply{}
	for target, body := range further {
		replies[target] = reply{http.StatusOK, body}
	}
	for _, name := range append(names, "version") {
		rec, found := recordings[name]
		if !found {
			t.Fatalf("there is no recording %s", name)
		}
		replies[rec.target] = rec.reply
	}
	server := mcptest.ServeBackups(t, sim.Empty("pbs1"))
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		query := r.URL.Query()
		query.Del("limit")
		answer, found := replies[strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/api2/json")+"?"+query.Encode(), "?")]
		if !found {
			answer = reply{http.StatusBadRequest, "not recorded"}
		}
		w.Header().Set("Content-Type", "application/json;charset=UTF-8")
		w.WriteHeader(answer.status)
		_, _ = io.WriteString(w, answer.body)
		return true
	})
	return mcptest.Start(t, pvesim.Empty(1), mcptest.WithBackupServer(server, sim.AuditorToken))
}

// recordedGC joins the recordings of single datastores, as the list of all was not recorded. Its rows are the same.
func recordedGC(t *testing.T, names ...string) string {
	var rows []string
	for _, name := range names {
		rows = append(rows, gjson.Get(readRecordings(t)[name].body, "data").Raw)
	}
	return `{"data":[` + strings.Join(rows, ",") + "]}"
}

func TestTheCheckOnRecordedReplies(t *testing.T) {
	client := replaying(t, map[string]string{
		"/admin/gc": recordedGC(t, "gc-warnings"),
		// These were recorded only on the datastore that copies them.
		"/admin/datastore/store1/groups?ns=clusterA":       readRecordings(t)["groups-empty-group"].body,
		"/admin/datastore/store1/groups?ns=clusterA%2Fsub": `{"data":[]}`,
	}, "permissions-audit-token", "datastores-one-offline", "usage-one-offline", "config-datastores", "namespaces", "prune-jobs", "verify-jobs", "sync-jobs",
		"groups-upload-running", "snapshots-upload-running", "snapshots-failed-verification")
	client.OK("check_backup_server", nil).Want("status", "critical").
		Want(`findings.#(check=="snapshot_corrupt")#.subject`, `["store1/clusterA vm/100"]`).
		Want(`findings.#(check=="snapshot_unreadable")#.subject`, `["store1 host/web01"]`).
		Want(`findings.#(check=="datastore_maintenance")#.subject`, `["store2"]`).
		Want(`findings.#(check=="gc_failed")#.subject`, `["store1"]`).
		Want(`findings.#(check=="sync_overdue")#.subject`, `["pushjob on store1"]`).
		Want("datastores.0.[used_percent,free_gib,deduplication,snapshots,never_verified,corrupt]", "[53,26.3,1.1,7,1,1]").
		Want("datastores.1", `{"server":"pbs","store":"store2"}`).
		Want("unchecked.#", 2).Want("unchecked.0", "backup server pbs: all of store2: it is in maintenance mode (offline)").
		Says("without Sys.Audit on /system/tasks"). // The recorded token lacks it.
		Says("offline: disk swap tonight", "ended with: WARNINGS: 1").Omits("verify_failed", "verify_missing", "prune_missing", "days_until_full")
}

func TestTheListsOnRecordedReplies(t *testing.T) {
	client := replaying(t, map[string]string{"/admin/gc": recordedGC(t, "gc-warnings", "gc-never-run")},
		"permissions-audit-token", "usage-one-offline", "namespaces", "groups-empty-group", "snapshots-upload-running", "snapshots-failed-verification",
		"prune-jobs", "verify-jobs", "sync-jobs", "tasks")
	client.OK("list_pbs_datastores", nil).Want("0.[store,total_gib,used_gib,free_gib]", `["store1",58.37,29.07,26.3]`).
		Want("1.[store,total_gib]", `["store2"]`).Says("offline maintenance mode").Omits("history")
	client.OK("list_pbs_namespaces", args{"store": "store1"}).Want("#.ns", `["","clusterA","clusterA/sub"]`)
	// An empty group has the time 0, which is no date.
	client.OK("list_pbs_groups", args{"store": "store2", "ns": "clusterA"}).Want("#.[backup-count,last]", `[[0],[1,"2026-09-28T08:58:56Z"]]`)
	// They come unsorted, and the newest of web01 is unfinished.
	client.OK("list_pbs_snapshots", args{"store": "store1"}).
		Want(`#(backup-id=="web01")#.[taken,gib]`, `[["2026-09-28T09:17:07Z"],["2026-09-28T08:59:18Z",0.06],["2026-09-28T08:58:46Z",0],["2026-09-28T08:58:44Z",0]]`)
	client.OK("list_pbs_snapshots", args{"store": "store1", "ns": "clusterA"}).Want("#.[backup-id,verification.state]", `[["100","failed"],["101"],["101","ok"]]`)
	client.OK("list_pbs_gc_jobs", nil).Want("#.[store,last-run-state,last_run]", `[["store1","WARNINGS: 1","2026-09-28T09:01:00Z"],["store2"]]`)
	client.OK("list_pbs_prune_jobs", nil).Want("#.[keep-last,last-run-state,next_run]", `[[5,"OK","2026-09-29T00:00:00Z"]]`)
	client.OK("list_pbs_verify_jobs", nil).Want("#.[ignore-verified,outdated-after,last-run-state]", `[[true,30,"OK"]]`)
	client.OK("list_pbs_sync_jobs", nil).Want("#", 3).Want(`#(id=="pushjob").[sync-direction,last_run]`, `["push"]`).Want(`#(id=="sjob-dead").last-run-state`, "client error (Connect)")
	client.OK("list_pbs_tasks", nil).Want("0.[worker_type,worker_id,status,ended]", `["backup","store1:vm/100","OK","2026-09-13T18:00:10Z"]`)
}

// The server hides from such a token instead of refusing it, and an empty list must not pass for all there is.
func TestATokenForOneNamespaceOnRecordedReplies(t *testing.T) {
	client := replaying(t, map[string]string{"/access/permissions": `{"data":{"/datastore/store1/clusterA":{"Datastore.Audit":true}}}`},
		"usage-namespace-token", "namespaces-namespace-token", "verify-jobs-namespace-token", "error-403-text")
	client.OK("list_pbs_datastores", nil).Want("#.store", `["store1"]`).Omits("total_gib")
	client.OK("list_pbs_namespaces", args{"store": "store1"}).Want("#.ns", `["clusterA","clusterA/sub"]`)
	client.OK("list_pbs_verify_jobs", nil).Want("#", 0).Says("Datastore.Audit")
	client.Fails("read_api", args{"product": "pbs", "path": "/admin/datastore/store1/gc"}, "permission check failed; it needs Datastore.Audit on /datastore/store1")
}
