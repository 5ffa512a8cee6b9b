package sim_test

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// recording is a request that a real backup server answered.
type recording struct {
	target string
	reply
}

type reply struct {
	status int
	body   string
}

// readRecordings gives them by their files' names, and skips the test where they are not at hand.
func readRecordings(t *testing.T) map[string]recording {
	dir := os.Getenv("PVE_REFERENCE_DIR")
	if dir == "" {
		t.Skip("PVE_REFERENCE_DIR does not name the folder with pbs-replies")
	}
	files, err := filepath.Glob(filepath.Join(dir, "pbs-replies", "*.json"))
	if len(files) == 0 {
		t.Fatalf("%s has no pbs-replies: %v", dir, err)
	}
	recordings := map[string]recording{}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		rec := gjson.ParseBytes(content)
		recordings[strings.TrimSuffix(filepath.Base(file), ".json")] = recording{
			strings.TrimPrefix(rec.Get("request").Str, "GET "), reply{cmp.Or(int(rec.Get("status").Int()), http.StatusOK), rec.Get("body").String()},
		}
	}
	return recordings
}

// get asks without our client, which forgives more than a comparison may.
func get(t *testing.T, server *sim.Sim, token, target string) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+server.Address+"/api2/json"+target, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "PBSAPIToken="+token)
	response, err := (&http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return reply{response.StatusCode, string(body)}
}

const (
	storeAuditor     = "stores@pbs!mcp:secret"
	namespaceAuditor = "tenant@pbs!mcp:secret"
)

// recordedServer is in the state that the recordings show. It also returns the task whose log was recorded.
func recordedServer() (sim.Options, *sim.Task) {
	o := sim.Empty("pbs1")
	o.AddToken("stores@pbs!mcp", "secret", "/datastore", "DatastoreAudit", "/remote", "RemoteAudit")
	o.AddToken("tenant@pbs!mcp", "secret", "/datastore/store1/clusterA", "DatastoreAudit")
	ran := func(kind, id, exit string) *sim.Task {
		return o.AddTask(sim.Task{Type: kind, ID: id, Exit: exit, Started: time.Now().Add(-time.Hour)})
	}
	next, nights := time.Now().Add(time.Hour), sim.Nightly(4)
	collected, verified := ran("garbage_collection", "store1", "WARNINGS: 1"), ran("verificationjob", "store1:vjob1", "OK")
	first := &sim.Datastore{Name: "store1", Total: 3, Used: 1, Free: 2, GC: sim.GC{Schedule: "daily", Next: next, Last: collected, Succeeded: collected}}
	second := &sim.Datastore{Name: "store2", Total: 3, Used: 1, Free: 2}
	o.Datastores = []*sim.Datastore{first, second}

	first.AddGroup("", "host/db01", "backupuser@pbs", nights[0]).VerifiedBy(verified).Snapshots[0].Key = "00:00"
	first.AddGroup("", "host/web01", "backupuser@pbs", nights...).VerifiedBy(verified).Snapshots[0].Unfinished = true
	first.AddGroup("clusterA", "vm/100", "backupuser@pbs", nights[0]).Snapshots[0].Verification = &sim.Verification{UPID: verified.UPID, State: "failed"}
	mixed := first.AddGroup("clusterA", "vm/101", "backupuser@pbs", nights[:2]...).VerifiedBy(verified)
	mixed.Snapshots[0].Verification, mixed.Snapshots[1].Key = nil, "00:00"
	first.Namespaces = append(first.Namespaces, "clusterA/sub")
	second.AddGroup("clusterA", "vm/100", "root@pam")
	second.AddGroup("clusterA", "vm/101", "root@pam", nights[1]).VerifiedBy(verified).Snapshots[0].Key = "00:00"

	pull := func(exit string) sim.Row {
		return ran("syncjob", "far:store1:store2::pull", exit).AsLastRun(sim.Row{"id": "pull", "store": "store2", "remote": "far", "remote-store": "store1", "schedule": "hourly"}, next)
	}
	o.Sync = []sim.Row{
		pull("sync failed with some errors."), pull("client error (Connect)"),
		{"id": "push", "store": "store1", "remote": "far", "remote-store": "store2", "schedule": "daily", "sync-direction": "push", "next-run": next.Unix()},
	}
	o.Verify = []sim.Row{verified.AsLastRun(sim.Row{"id": "verify", "store": "store1", "schedule": "daily", "ignore-verified": true, "outdated-after": 30}, next)}
	o.Prune = []sim.Row{ran("prunejob", "store1", "OK").AsLastRun(sim.Row{"id": "prune", "store": "store1", "schedule": "daily", "keep-last": 5}, next)}
	backup := ran("backup", "store1:vm/100", "OK")
	backup.Log = make([]string, 20)
	return o, backup
}

func TestRecordedReplies(t *testing.T) {
	for name, rec := range readRecordings(t) {
		t.Run(name, func(t *testing.T) {
			o, logged := recordedServer()
			token := storeAuditor
			switch {
			case name == "acl":
				t.Skip("no tool reads the ACL, so it is not simulated")
			case name == "error-403-text", strings.HasSuffix(name, "-namespace-token"):
				token = namespaceAuditor
			case strings.HasSuffix(name, "-one-offline"):
				o.Datastore("store2").Maintenance = "offline,message=disk swap tonight"
			case strings.HasPrefix(name, "task"), name == "config-datastores": // of another server, and cut short
				token, o.Tasks, o.Datastores = sim.AuditorToken, o.Tasks[len(o.Tasks)-2:], o.Datastores[:1]
			}
			got := get(t, mcptest.ServeBackups(t, o), token, strings.Replace(rec.target, "{upid}", url.PathEscape(logged.UPID), 1))
			if diff := gocmp.Diff(essenceOf(rec.reply), essenceOf(got)); diff != "" {
				t.Errorf("%s (-recorded +simulated):\n%s", rec.target, diff)
			}
		})
	}
}

// essenceOf keeps the status, an error's whole text, and the shape of any other body.
func essenceOf(r reply) []any {
	if r.status != http.StatusOK {
		return []any{r.status, r.body}
	}
	return []any{r.status, shapeOf("", gjson.Parse(r.body))}
}

// shapeOf keeps each key with its type, and the values that a client decides by. It sorts lists, whose order is not promised.
func shapeOf(key string, value gjson.Result) any {
	const decisive = "store name ns error maintenance mount-status backend-type backup-type backup-id backup-count owner state protected " +
		"last-run-state sync-direction node worker_type worker_id status n success version release Datastore.Audit Remote.Audit"
	switch {
	case value.IsObject():
		members := map[string]any{}
		for name, member := range value.Map() {
			members[name] = shapeOf(name, member)
		}
		if key == "" && members["total"] != nil { // in a row it is a size
			members["total"] = value.Get("total").Raw
		}
		// These are optional settings, which no tool reads.
		maps.DeleteFunc(members, func(name string, _ any) bool { return name == "notify" || name == "notification-mode" })
		return members
	case value.IsArray():
		var items []any
		for _, item := range value.Array() {
			items = append(items, shapeOf("item", item))
		}
		slices.SortFunc(items, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		if key != "data" { // the files depend on the client, and the history was cut
			items = slices.CompactFunc(items, func(a, b any) bool { return gocmp.Equal(a, b) })
		}
		return items
	case slices.Contains(strings.Fields(decisive), key):
		return value.Value()
	}
	return fmt.Sprintf("%T", value.Value())
}

// The words that no recording has are those of the server's source.
func TestFailuresAreBareText(t *testing.T) {
	o, task := recordedServer()
	o.Datastore("store2").Maintenance = "offline,message=new disk"
	server := mcptest.ServeBackups(t, o)
	const offline = "datastore 'store2' is unavailable: offline maintenance mode: new disk"
	for _, test := range []struct {
		token, target string
		want          reply
	}{
		{"tenant@pbs!mcp:wrong", "/version", reply{401, "authentication failed"}},
		{"tenant@pbs!mcp=secret", "/version", reply{401, "authentication failed"}},
		{namespaceAuditor, "/admin/datastore/store1/gc", reply{403, "permission check failed"}},
		{namespaceAuditor, "/admin/datastore/store1/snapshots", reply{403, "permission check failed - missing Datastore.Audit|Datastore.Backup on /datastore/store1"}},
		{namespaceAuditor, "/nodes/localhost/tasks/" + url.PathEscape(task.UPID) + "/log", reply{400, "task access not allowed"}},
		{storeAuditor, "/admin/datastore/store2/snapshots", reply{400, offline}},
		{storeAuditor, "/admin/datastore/store2/namespace", reply{400, offline}},
		{storeAuditor, "/admin/datastore/store2/gc", reply{400, offline}},
		{storeAuditor, "/cluster/resources", reply{404, "Path '/api2/json/cluster/resources' not found."}},
	} {
		if got := get(t, server, test.token, test.target); got != test.want {
			t.Errorf("%s as %s: got %v, want %v", test.target, test.token, got, test.want)
		}
	}
}

// No recording has a task's status, so this follows the server's source: the user and the token come apart, and 4 adds the end.
func TestTheStatusOfATokensTask(t *testing.T) {
	for version, end := range map[int]string{3: "", 4: ",1700000060"} {
		o := sim.Empty("pbs1")
		o.Version = version
		task := o.AddTask(sim.Task{Type: "verify", ID: "main", User: "admin@pbs!mcp", Started: time.Unix(1700000000, 0), Exit: "OK"})
		body := get(t, mcptest.ServeBackups(t, o), sim.AuditorToken, "/nodes/localhost/tasks/"+url.PathEscape(task.UPID)+"/status").body
		want := `["pbs1",1042,6699,"verify","main","admin@pbs","mcp","stopped","OK",1700000000` + end + "]"
		if got := gjson.Get(body, "data.[node,pid,pstart,type,id,user,tokenid,status,exitstatus,starttime,endtime]").Raw; got != want {
			t.Errorf("on %d: got %s, want %s", version, got, want)
		}
	}
}
