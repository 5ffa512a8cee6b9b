package tools_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	pbssim "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func listing(t *testing.T, client *mcptest.Client) map[string]gjson.Result {
	t.Helper()
	schemas := map[string]gjson.Result{}
	for listed, err := range client.Session.Tools(t.Context(), nil) {
		text, _ := json.Marshal(listed.InputSchema, json.Deterministic(true))
		if schemas[listed.Name] = gjson.ParseBytes(text); err != nil {
			t.Fatal(err)
		}
	}
	return schemas
}

func TestABackupServerOnlyAddsToTheList(t *testing.T) {
	t.Parallel()
	cluster, server := mcptest.Serve(t, sim.Empty(1)), mcptest.ServeBackups(t, pbssim.Sound())
	without := cluster.Connect(t)
	before := listing(t, without)
	for name, schema := range before {
		if strings.Contains(name, "pbs") || name == "check_backup_server" || schema.Get("properties.product").Exists() {
			t.Errorf("without a backup server, %s is listed with %s", name, schema.Raw)
		}
	}
	without.Fails("list_pbs_datastores", nil, "PROXMOX_PBS_HOST")
	without.Fails("read_api", args{"product": "pbs", "path": "/version"}, "PROXMOX_PBS_HOST")
	without.Fails("wait_for_task", args{"upid": pbssim.Sound().Tasks[0].UPID}, "PROXMOX_PBS_HOST")
	without.OK("get_server_info", nil).Omits("pbs")
	without.OK("read_api", args{"product": "pve", "path": "/version"})

	for _, option := range []mcptest.Option{
		mcptest.WithBackupServer(server, pbssim.AdminToken), mcptest.WithBackupServers(t, pbssim.AdminToken, map[string]*pbssim.Sim{"a": server, "b": server}),
	} {
		var generic []string
		after := listing(t, cluster.Connect(t, option))
		for name, schema := range before {
			if after[name].Get("required").Raw != schema.Get("required").Raw || !after[name].Exists() {
				t.Errorf("%s required %s, and now %s", name, schema.Get("required").Raw, after[name].Get("required").Raw)
			}
			if after[name].Get("properties.product.enum").Raw == `["pve","pbs"]` {
				generic = append(generic, name)
			}
		}
		if slices.Sort(generic); fmt.Sprint(generic) != "[describe_api read_api search_api write_api]" || len(after) != len(before)+14 {
			t.Errorf("%d tools came, and %q take product", len(after)-len(before), generic)
		}
	}
	usual := cluster.Connect(t, mcptest.WithBackupServer(server, pbssim.AdminToken), mcptest.Env("PROXMOX_TOOLSETS", "", "PROXMOX_RISK_LEVEL", "")).Tools()
	if !slices.Contains(usual, "check_backup_server") || slices.Contains(usual, "start_pbs_gc") {
		t.Errorf("the default list is %q", usual)
	}
}

func TestTheListsShowWhatTheServerHolds(t *testing.T) {
	t.Parallel()
	o := pbssim.Troubled()
	o.Datastore("main").Group("demo", "vm/100").Snapshots[0].Unfinished = true
	o.Sync = append(o.Sync, pbssim.Row{"id": "out", "store": "main", "remote": "far", "remote-store": "x", "sync-direction": "push"})
	client, _ := start(t, o, pbssim.AuditorToken)
	client.OK("list_pbs_datastores", nil).Want("0.free_gib", 570).Omits("history")
	client.OK("list_pbs_namespaces", args{"store": "main"}).Want("#.ns", `["","demo"]`)
	client.OK("list_pbs_groups", args{"store": "main"}).Want("0.last", "2025-01-01T00:00:00Z")
	client.OK("list_pbs_groups", args{"store": "main", "ns": "demo"}).Want("#.backup-id", `["200","100"]`)
	snapshots := client.OK("list_pbs_snapshots", args{"store": "main", "ns": "demo", "backup_type": "vm", "backup_id": 100}).Want("#", 7).Want("1.gib", 32)
	if snapshots.Get("0.gib").Exists() {
		t.Errorf("the unfinished one has a size: %s", snapshots.Get("0").Raw)
	}
	client.OK("list_pbs_gc_jobs", nil).Want("0.pending_gib", 14)
	client.OK("list_pbs_prune_jobs", nil).Want("0.keep-daily", 7)
	client.OK("list_pbs_verify_jobs", nil).Want("#.id", `["verify-main","verify-spare"]`)
	client.OK("list_pbs_sync_jobs", nil).Want("#.id", `["copy-main","out"]`)
	failed := client.OK("list_pbs_tasks", args{"errors": true, "type": "sync"}).Want("#", 1).Get("0.upid").Str
	client.OK("explain_task", args{"upid": failed}).Want("state", "failed").Says("group lock failed")
}

func TestPagesNeitherRepeatNorMiscount(t *testing.T) {
	t.Parallel()
	o := pbssim.Sound()
	o.Tasks[0].Log = strings.Fields("a b c d e f")
	client, _ := start(t, o, pbssim.AuditorToken)
	var numbers []int64
	for offset := int64(0); len(numbers) < 20; {
		page := client.OK("get_pbs_task_log", args{"upid": o.Tasks[0].UPID, "limit": 3, "offset": offset})
		for _, line := range page.Get("#.n").Array() {
			numbers = append(numbers, line.Int())
		}
		if offset = gjson.Get(page.Note, "next_offset").Int(); offset == 0 {
			break
		}
	}
	if fmt.Sprint(numbers) != "[1 2 3 4 5 6 7]" {
		t.Errorf("the pages had the lines %v", numbers)
	}
	if note := client.OK("list_pbs_tasks", args{"limit": 3}).Note; note != `{"shown":3,"next_offset":3}` {
		t.Errorf("a full page of 8 tasks has the note %s", note)
	}
	client.OK("list_pbs_tasks", args{"limit": 3, "offset": 6}).Want("#", 2).Says(`"total":8`).Omits("next_offset")
}

func TestTheGenericToolsTakeTheProduct(t *testing.T) {
	t.Parallel()
	for version, identity := range map[int]string{3: "exists only in Proxmox Backup Server 4, and this backup server's API is that of 3", 4: "pbs-instance-id"} {
		o := pbssim.Sound()
		o.Version = version
		client, server := start(t, o, pbssim.AdminToken)
		client.Call("read_api", args{"product": "pbs", "path": "/nodes/localhost/identity"}).Says(identity)
		client.OK("read_api", args{"product": "PBS", "path": "/admin/datastore/main/groups?ns=demo"}).Want("#", 2)
		client.OK("describe_api", args{"product": "pbs", "method": "POST", "path": "/admin/datastore/main/verify"}).
			Says("Datastore.Verify", "outdated-after").Want("with", `["verify_pbs_snapshots","write_api"]`)
		client.OK("write_api", args{"product": "pbs", "method": "POST", "path": "/admin/datastore/spare/gc", "wait": true}).Want("state", "succeeded")
		if sent := client.Sent(); len(sent) > 0 {
			t.Errorf("the cluster was asked %q", sent)
		}
		server.Sent()
		client.OK("read_api", args{"path": "/version"}).Want("release", "9.2")
		if sent := server.Sent(); len(sent) > 0 {
			t.Errorf("the backup server was asked %q", sent)
		}
	}
}

func TestSearchFindsTheBackupServersOperations(t *testing.T) {
	t.Parallel()
	client, _ := start(t, pbssim.Sound(), pbssim.AdminToken)
	for query, want := range map[string]string{
		"run garbage collection":          "POST /admin/datastore/{store}/gc",
		"when will the datastore be full": "GET /status/datastore-usage",
		"SMART values of a disk":          "GET /nodes/{node}/disks/smart",
		"is the zfs pool degraded":        "GET /nodes/{node}/disks/zfs/{name}",
		"delete a snapshot":               "DELETE /admin/datastore/{store}/snapshots",
		"pending updates":                 "GET /nodes/{node}/apt/update",
		"list the tapes":                  "GET /tape/media/list",
	} {
		hits := client.OK("search_api", args{"product": "pbs", "query": query}).Get("@this").Array()
		if !slices.ContainsFunc(hits[:min(len(hits), 3)], func(hit gjson.Result) bool { return hit.Get("method").Str+" "+hit.Get("path").Str == want }) {
			t.Errorf("%q found %v", query, hits)
		}
	}
}

func TestEachRefusalIsOneClearSentence(t *testing.T) {
	t.Parallel()
	o := limited(pbssim.Sound(), "/datastore/main/demo", "DatastoreAudit", "/datastore/spare", "DatastoreAudit")
	o.Datastore("spare").Maintenance = "offline,message=disk swap"
	client, server := start(t, o, limitedToken)
	const both = "give the role to both"
	client.Fails("start_pbs_gc", args{"store": "main"}, "permission check failed; it needs Datastore.Modify on /datastore/main, and", both)
	client.Fails("list_pbs_groups", args{"store": "main"}, "limited@pbs!mcp lacks Datastore.Audit or Datastore.Backup on /datastore/main;", both)
	client.Fails("get_pbs_task_log", args{"upid": o.Tasks[0].UPID}, "permission denied", "task access not allowed", both)
	client.Fails("list_pbs_groups", args{"store": "spare"}, "is unavailable: offline maintenance mode: disk swap", "--delete maintenance-mode").Omits("parameters")
	client.Fails("list_pbs_groups", args{"store": "main", "ns": "demo/none"}, "No such file", "check the name")
	client.Fails("list_pbs_groups", args{"store": "main", "ns": "/demo"}, "was not sent", "ns must match")
	client.OK("list_pbs_verify_jobs", nil).Want("#", 1)
	client.OK("list_pbs_tasks", nil).Want("#", 0).Says("Sys.Audit", "hides rows")

	for text, says := range map[string]string{
		"missing permissions 'Sys.Audit|Remote.Audit' on '/remote/far'":                           "lacks Sys.Audit or Remote.Audit on /remote/far;",
		"parameter verification failed:\n'ns': too long\n'store': value does not match the regex": "refused the parameters of GET /admin/datastore/main/groups: parameter verification failed: 'ns': too long 'store'",
	} {
		server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusBadRequest)
			_, _ = w.Write([]byte(text))
			return true
		})
		client.Fails("list_pbs_groups", args{"store": "main"}, says)
	}
}

func TestOneProductGivenForTheOtherIsNamed(t *testing.T) {
	t.Parallel()
	cluster, other, server := mcptest.Serve(t, sim.Empty(1)), mcptest.Serve(t, sim.Empty(1)), mcptest.ServeBackups(t, pbssim.Sound())
	swapped := cluster.Connect(t, mcptest.Env("PROXMOX_HOST", server.Address, "PROXMOX_FINGERPRINT", server.Fingerprint,
		"PROXMOX_PBS_HOST", other.Server.Address, "PROXMOX_PBS_FINGERPRINT", other.Server.Fingerprint, "PROXMOX_PBS_TOKEN", pbssim.AdminToken))
	swapped.Fails("list_nodes", nil, "the answer of Proxmox Backup Server", "PROXMOX_PBS_HOST")
	swapped.Fails("list_pbs_datastores", nil, "the answer of Proxmox VE", "8007")
	swapped.OK("check_backup_server", nil).Want("status", "unknown").Says("the answer of Proxmox VE")

	cluster.Connect(t, mcptest.Env("PROXMOX_USER", "admin@pbs")).Fails("list_nodes", nil, "the realm pbs is that of Proxmox Backup Server")
	cluster.Connect(t, mcptest.WithBackupServer(server, "root@pam!mcp=1b2c")).Fails("list_pbs_datastores", nil, "not of Proxmox VE")
	cluster.Connect(t, mcptest.WithBackupServer(server, pbssim.AdminToken), mcptest.Env("PROXMOX_PBS_FINGERPRINT", other.Server.Fingerprint)).
		Fails("list_pbs_datastores", nil, "no credential was sent", "PROXMOX_PBS_FINGERPRINT")
}
