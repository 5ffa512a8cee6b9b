package safety

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	pbsapi "github.com/proxmox-mcp/proxmox-mcp/generated/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	pbssim "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// It ends with the same call and no limit, which must write: else the rest proves nothing.
func TestNoLimitLetsAnyToolWriteToABackupServer(t *testing.T) {
	t.Parallel()
	for _, definition := range mcptest.BackupServerTools() {
		t.Run(definition.Name, func(t *testing.T) {
			t.Parallel()
			cluster, server := mcptest.Serve(t, sim.Demo()), mcptest.ServeBackups(t, pbssim.Sound())
			under := func(pairs ...string) *mcptest.Client {
				return cluster.Connect(t, mcptest.WithBackupServer(server, pbssim.AdminToken), mcptest.Env(pairs...))
			}
			args := mcptest.Sample(definition)
			wantNoWrite := func() {
				t.Helper()
				if writes := mcptest.WritesIn(server.Sent()); len(writes) > 0 {
					t.Errorf("it sent %q", writes)
				}
				wantWrites(t, cluster, 0)
			}
			under(deny, definition.Name).Fails(definition.Name, args, deny)
			under("PROXMOX_TOOLS_ALLOW", "list_vms").Fails(definition.Name, args, "PROXMOX_TOOLS_ALLOW")
			if definition.Hints.ReadOnly {
				under(level, "read", scope, "vmid:100").OK(definition.Name, args)
				wantNoWrite()
				return
			}
			under(level, "read").Fails(definition.Name, args, level)
			under("PROXMOX_READONLY", "true").Fails(definition.Name, args, level)
			under(scope, "vmid:100-999999999").Fails(definition.Name, args, scope, "not about a guest")
			under("PROXMOX_AUDIT_LOG", t.TempDir()).Fails(definition.Name, args, "audit log")
			dry := mcptest.Sample(definition)
			dry[tool.ArgDryRun] = true
			planned := under().OK(definition.Name, dry).Want("state", "dry_run").Get("requests.0")
			wantNoWrite()

			log := filepath.Join(t.TempDir(), "audit.jsonl")
			free := under(level, "lifecycle", "PROXMOX_MAX_WRITES_PER_MINUTE", "1", "PROXMOX_AUDIT_LOG", log)
			free.OK(definition.Name, args)
			free.Fails(definition.Name, args, "PROXMOX_MAX_WRITES_PER_MINUTE")
			free.Fails("start_vm", mcptest.Args{"vmid": 104}, "PROXMOX_MAX_WRITES_PER_MINUTE")
			writes := mcptest.WritesIn(server.Sent())
			if len(writes) != 1 || !strings.HasPrefix(writes[0], planned.Get("method").Str+" "+planned.Get("path").Str) {
				t.Errorf("it planned %s, and sent %q", planned.Raw, writes)
			}
			if lines, _ := os.ReadFile(log); gjson.GetBytes(lines, "..#.cluster").Raw != `["pbs","pbs","pbs","default"]` {
				t.Errorf("the audit log is %s", lines)
			}
			if !definition.Generic {
				method, target, _ := strings.Cut(writes[0], " ")
				under(deny, definition.Name).Fails("write_api", mcptest.Args{"product": "pbs", "method": method, "path": target}, deny)
			}
		})
	}
}

// sampleCall asks for an operation with made-up values that its schema takes.
func sampleCall(operation *catalog.Operation) mcptest.Args {
	schema, params := operation.Newest(), url.Values{}
	for name, param := range schema.Params {
		for _, value := range slices.Concat(param.Enum, []string{
			"1", "main", "a@pbs", "sda", strings.Repeat("ab:", 31) + "ab", "0f1e2d3c-4b5a-4697-8877-665544332211", pbssim.Empty("pbs1").Tasks[0].UPID,
		}) {
			if kind, _ := param.CheckValue(value); kind == "" && (!param.Optional || slices.Contains(schema.PathParams(), name)) && !params.Has(name) {
				params.Set(name, value)
			}
		}
	}
	return mcptest.Args{"product": "pbs", "path": schema.Path, "params": params}
}

func TestABackupServerTakesPlainReadsAndThreeWrites(t *testing.T) {
	t.Parallel()
	server := mcptest.ServeBackups(t, pbssim.Sound())
	client := mcptest.Start(t, sim.Empty(1), mcptest.WithBackupServer(server, pbssim.AdminToken), unredacted())
	client.OK("read_api", mcptest.Args{"product": "pbs", "path": "/version"})
	var written []string
	for id := range pbsapi.Catalog().IDs() {
		operation := pbsapi.Catalog().Find(id)
		method, path, _ := strings.Cut(id, " ")
		server.Sent()
		args := sampleCall(operation)
		read := client.Call("read_api", args)
		byRead := slices.DeleteFunc(server.Sent(), func(request string) bool { return request == "GET /version" && path != "/version" })
		args["method"], args["require_confirm"] = method, "YES"
		write := client.Call("write_api", args)
		if sent := slices.DeleteFunc(server.Sent(), func(request string) bool { return request == "GET /version" }); len(sent) > 0 {
			written = append(written, id)
		}
		switch {
		case operation.Policy == nil:
			t.Errorf("%s is unreviewed", id)
		case operation.Policy.Denied != "":
			write.Says(operation.Policy.Denied)
			if method == http.MethodGet && len(byRead) > 0 {
				t.Errorf("%s is denied, and read_api sent %q", id, byRead)
			}
		case method == http.MethodGet && (len(byRead) != 1 || operation.Writes()):
			t.Errorf("%s: read_api sent %q, and said %s", id, byRead, read.Text)
		}
	}
	if want := "POST /admin/datastore/{store}/gc,POST /admin/datastore/{store}/verify,PUT /admin/datastore/{store}/protected"; strings.Join(written, ",") != want {
		t.Errorf("write_api sent %q", written)
	}
}

// The policy is not asked here: these are the reads that the server's source shows to be more than that.
func TestReadsThatAreMoreThanTheyLookAreNeverSent(t *testing.T) {
	t.Parallel()
	server := mcptest.ServeBackups(t, pbssim.Sound())
	client := mcptest.Start(t, sim.Empty(1), mcptest.WithBackupServer(server, pbssim.AdminToken), unredacted())
	for _, path := range []string{
		"/nodes/localhost/report", "/tape/media/destroy?label-text=tape1", "/tape/media/list?update-status=1", "/tape/media/list?update-status=true",
		"/tape/drive?query-activity=1", "/tape/drive/lto/read-label", "/tape/drive/lto/inventory", "/tape/changer/lib/status", "/config/remote/far/scan",
		"/config/s3/aws/list-buckets", "/config/acme/tos", "/nodes/localhost/apt/changelog?name=bash", "/admin/datastore/main/catalog",
		"/admin/datastore/main/download", "/admin/datastore/main%2F..%2Fx/groups", "/admin/datastore//groups",
	} {
		client.Fails("read_api", mcptest.Args{"product": "pbs", "path": path})
		client.Fails("write_api", mcptest.Args{"product": "pbs", "method": "GET", "path": path, "require_confirm": "YES"})
	}
	client.Call("read_api", mcptest.Args{"product": "pbs", "path": "/tape/media/list"})
	sent := slices.DeleteFunc(server.Sent(), func(request string) bool { return request == "GET /version" })
	if !slices.Equal(sent, []string{"GET /tape/media/list?update-status=0"}) {
		t.Errorf("it sent %q", sent)
	}
}

func TestABackupServersSecretsAreHidden(t *testing.T) {
	t.Parallel()
	server := mcptest.ServeBackups(t, pbssim.Sound())
	client := mcptest.Start(t, sim.Empty(1), mcptest.WithBackupServer(server, pbssim.AdminToken))
	client.OK("read_api", mcptest.Args{"product": "pbs", "path": "/version"})
	_, ownSecret, _ := strings.Cut(pbssim.AdminToken, ":")
	for path, data := range map[string]string{
		"/config/access/openid":                   `[{"realm":"SHOWN","client-key":"HIDE"}]`,
		"/nodes/localhost/config":                 `{"email-from":"SHOWN","http-proxy":"user:HIDE@proxy.example:3128"}`,
		"/config/s3":                              `[{"id":"SHOWN","access-key":"HIDE","secret-key":"HIDE"}]`,
		"/nodes/localhost/subscription":           `{"status":"SHOWN","key":"HIDE"}`,
		"/config/acme/plugins":                    `[{"plugin":"SHOWN","data":"HIDE"}]`,
		"/config/acme/account/default":            `{"tos":"SHOWN","account":{"externalAccountBinding":{"signature":"HIDE"}}}`,
		"/config/metrics/influxdb-http":           `[{"name":"SHOWN","token":"HIDE"}]`,
		"/config/notifications/endpoints/webhook": `[{"name":"SHOWN","url":"https://hook.example/HIDE","header":["name=a,value=HIDE"],"body":"HIDE"}]`,
		"/config/remote":                          `[{"name":"SHOWN","password":"HIDE","comment":"` + ownSecret + `"}]`,
	} {
		server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			_, _ = w.Write([]byte(`{"data":` + data + `}`))
			return true
		})
		client.OK("read_api", mcptest.Args{"product": "pbs", "path": path}).Says("SHOWN").Omits("HIDE", ownSecret)
	}
}

func TestEachCredentialGoesOnlyToItsOwnHost(t *testing.T) {
	t.Parallel()
	server := mcptest.ServeBackups(t, pbssim.Sound())
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") != "PBSAPIToken="+pbssim.AdminToken || r.Header.Get("Cookie")+r.Header.Get("X-Gateway") != "" {
			t.Errorf("the backup server got %v", r.Header)
		}
		if r.Method == http.MethodGet && r.Header.Get("Content-Type") != "" {
			t.Errorf("with %v, the server would ignore the query", r.Header)
		}
		return false
	})
	client := mcptest.Start(t, sim.Demo(), mcptest.WithPassword(), mcptest.Env("PROXMOX_HEADERS", "X-Gateway: for-the-cluster"),
		mcptest.WithBackupServer(server, strings.Replace(pbssim.AdminToken, ":", "=", 1)))
	client.OK("check_health", nil).Omits("backup server")
	if len(server.Sent()) == 0 {
		t.Error("the backup server was not asked")
	}
}
