package surface

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// recording is an exchange with a real cluster.
type recording struct {
	method, path string
	params       url.Values
	status       int
	reason, body string
}

func referenceFile(t *testing.T, name string) string {
	t.Helper()
	folder := os.Getenv("PVE_REFERENCE_DIR")
	if folder == "" {
		t.Skip("PVE_REFERENCE_DIR does not name the recordings")
	}
	return filepath.Join(folder, name)
}

func readJSON(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func newRecording(t *testing.T, method, target, form string) recording {
	t.Helper()
	path, query, _ := strings.Cut(target, "?")
	params, err := url.ParseQuery(query + "&" + form)
	if err != nil {
		t.Fatal(err)
	}
	return recording{method: method, path: path, params: params, status: 200}
}

// coreToolFor finds the core tool that makes a recorded request, and its arguments.
func coreToolFor(client *mcptest.Client, r recording) (string, mcptest.Args) {
	operation, values, _ := apispec.Route(generated.Catalog().IDs(), r.method, r.path)
	args := mcptest.Args{}
	for _, given := range []url.Values{values, r.params} {
		for name := range given {
			args[name] = given.Get(name)
		}
	}
	registry := client.App.Runtime.Registry()
	for _, name := range client.Tools() {
		definition := registry.Find(name)
		schema := gjson.Get(definition.Schema, "properties")
		takesAll := !slices.ContainsFunc(slices.Collect(maps.Keys(args)), func(name string) bool { return !schema.Get(name).Exists() })
		joins := definition.Workflow && (operation == "GET /cluster/resources" || operation == "GET /version")
		if definition.Toolsets[0] == "core" && slices.Contains(definition.Operations, operation) && takesAll && !joins {
			if schema.Get("verbose").Exists() {
				args["verbose"] = true
			}
			return name, args
		}
	}
	return "", nil
}

// replay answers a tool's request with the recorded reply. The tool is core's where one fits, or else a generic one.
func replay(t *testing.T, client *mcptest.Client, r recording) {
	t.Helper()
	name, args := coreToolFor(client, r)
	if name == "" {
		name, args = "read_api", mcptest.Args{"path": r.path, "params": r.params}
		if r.method != "GET" {
			name, args["method"], args["require_confirm"] = "write_api", r.method, "YES"
		}
	}
	client.Sim.ClearFaults()
	client.Sim.ClearRequests()
	client.Sim.Inject(sim.Fault{Kind: sim.Canned, Method: r.method, Path: r.path, Status: r.status, Reason: r.reason, Body: r.body})
	result := client.Call(name, args)

	sent := slices.IndexFunc(client.Sim.Requests(), func(request sim.Request) bool {
		return request.Method == r.method && request.Path == r.path && holdsAll(request.Params, r.params)
	})
	data := gjson.Get(r.body, "data")
	switch blocked := len(data.Get("blocking-resources").Array()) > 0; {
	case sent < 0:
		t.Errorf("%s did not send %s %s: %s", name, r.method, r.path, result.Text)
	case result.Failed != (r.status != 200 || blocked):
		t.Errorf("%s on %s %s: failed is %v: %s", name, r.method, r.path, result.Failed, result.Text)
	case r.status != 200:
		firstLine, _, _ := strings.Cut(gjson.Get(r.body, "message").Str, "\n")
		result.Says(firstLine)
	case blocked:
		result.Want("state", "failed")
	case strings.HasPrefix(data.Str, "UPID:"):
		result.Want("state", "accepted").Want("upid", data.Str)
	case r.method != "GET":
		if state := result.Get("state").Str; state != "done" && !strings.HasPrefix(r.path, "/cluster/ha/resources/") {
			t.Errorf("%s on %s %s is %s", name, r.method, r.path, state)
		}
	default:
		checkNothingIsLost(t, name, data, gjson.Parse(result.Text))
	}
}

func holdsAll(sent, recorded url.Values) bool {
	for name := range recorded {
		if sent.Get(name) != recorded.Get(name) {
			return false
		}
	}
	return true
}

// checkNothingIsLost checks that each recorded row is in the result, with every value as it was.
func checkNothingIsLost(t *testing.T, tool string, recorded, got gjson.Result) {
	t.Helper()
	if len(recorded.Array()) != len(got.Array()) {
		t.Errorf("%s gave %d rows of %d", tool, len(got.Array()), len(recorded.Array()))
	}
	canonical := func(value gjson.Result) string {
		text := jsontext.Value(value.Raw)
		_ = text.Canonicalize()
		return string(text)
	}
	for _, want := range recorded.Array() {
		if !slices.ContainsFunc(got.Array(), func(row gjson.Result) bool {
			for name, value := range want.Map() {
				if canonical(row.Map()[name]) != canonical(value) {
					return false
				}
			}
			return true
		}) {
			t.Errorf("%s lost or changed %s", tool, want.Raw)
		}
	}
}

func TestLiveRecordingsThroughTheTools(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(readJSON(t, referenceFile(t, "live-9x.jsonl"))), "\n")
	cluster := sim.Demo()
	cluster.AddNode("pve") // The recorded guests are made there, and its bridges are read first.
	client := mcptest.Start(t, cluster)
	for _, line := range lines {
		row := gjson.Parse(line)
		r := newRecording(t, row.Get("method").Str, row.Get("target").Str, row.Get("request_body").Str)
		status, reason, _ := strings.Cut(row.Get("status").Str, " ")
		r.status, _ = strconv.Atoi(status)
		r.reason, r.body = reason, row.Get("body").Str
		replay(t, client, r)
	}
	t.Logf("replayed %d exchanges", len(lines))
}

func TestRepliesOfRealHostsThroughTheTools(t *testing.T) {
	files, _ := filepath.Glob(referenceFile(t, "replies/*.json"))
	if len(files) == 0 {
		t.Fatal("no replies")
	}
	client := mcptest.Start(t, sim.Demo())
	for _, file := range files {
		reply := gjson.Parse(readJSON(t, file))
		method, target, _ := strings.Cut(reply.Get("request").Str, " ")
		r := newRecording(t, method, target, "")
		r.body = reply.Get("body").Raw
		if reply.Get("status").Exists() {
			// The file keeps only the reply, so the request is one that the schema accepts.
			r.status, r.reason = int(reply.Get("status").Int()), reply.Get("reason").Str
			r.params = url.Values{"type": {"resource-affinity"}, "rule": {"apart"}, "affinity": {"negative"}, "resources": {"vm:100,vm:101"}}
		}
		replay(t, client, r)
	}
}

func TestCompactRowsOfRealHosts(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	answer := func(file, path string) {
		body := gjson.Get(readJSON(t, referenceFile(t, "replies/"+file)), "body").Raw
		client.Sim.ClearFaults()
		client.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: path, Body: body})
	}
	answer("cluster-resources-unknown-guests.json", "/cluster/resources")
	client.OK("list_vms", nil).Want("0", `{"vmid":9301,"node":"pve","type":"qemu","status":"unknown","hastate":"started"}`).Says("node pve gives no name")
	answer("qemu-list.json", "/nodes/pve/qemu")
	client.OK("list_vms", mcptest.Args{"node": "pve"}).Want("0.maxcpu", 5).Want("0.node", "pve").Omits("netout")
	answer("lxc-snapshots.json", "/nodes/pve/lxc/100/snapshot")
	client.OK("list_container_snapshots", mcptest.Args{"node": "pve", "vmid": 100}).Want("#.name", `["test","test2","test3","current"]`)
}
