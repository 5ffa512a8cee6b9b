package telemetry_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func dsnOf(server *httptest.Server) string {
	return strings.Replace(server.URL, "://", "://public-key@", 1) + "/1"
}

// received is what reached a stand-in for Sentry.
type received struct {
	raw           string
	spans, events []gjson.Result
}

// report makes calls on a server that has a DSN, closes the server as an exit does, and returns what had arrived by then.
func report(t *testing.T, calls func(*mcptest.Client), variables ...string) (got received) {
	t.Helper()
	var envelopes mcptest.Log
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = envelopes.Write(append(body, '\n'))
	}))
	t.Cleanup(receiver.Close)
	client := mcptest.Start(t, sim.Demo(), mcptest.Env("SENTRY_DSN", dsnOf(receiver)), mcptest.Env(variables...), mcptest.WaitLimit(time.Second))
	calls(client)
	client.App.Close()

	got.raw = envelopes.String()
	for line := range strings.Lines(got.raw) {
		if item := gjson.Parse(line); item.Get("type").Str == "transaction" && item.Get("transaction").Exists() {
			got.spans = append(got.spans, item)
		} else if item.Get("message").Exists() {
			got.events = append(got.events, item)
		}
	}
	return got
}

// wantItem finds the one item about a tool, and checks that the value at each path holds the text that follows the path.
func wantItem(t *testing.T, items []gjson.Result, tool string, pairs ...string) (item gjson.Result) {
	t.Helper()
	for _, candidate := range items {
		if candidate.Get("tags.tool").Str == tool {
			item = candidate
		}
	}
	for i := 0; i < len(pairs); i += 2 {
		if got := item.Get(pairs[i]).String(); !strings.Contains(got, pairs[i+1]) {
			t.Errorf("%s: %s is %q, want %q in it", tool, pairs[i], got, pairs[i+1])
		}
	}
	return item
}

func (r received) want(t *testing.T, spans, events int, absent ...string) {
	t.Helper()
	if len(r.spans) != spans || len(r.events) != events {
		t.Errorf("got %d spans and %d events, want %d and %d", len(r.spans), len(r.events), spans, events)
	}
	for _, text := range absent {
		if strings.Contains(r.raw, text) {
			t.Errorf("%q reached Sentry", text)
		}
	}
}

func TestEachCallIsASpanAndEachFailureAnEvent(t *testing.T) {
	got := report(t, func(client *mcptest.Client) {
		client.Sim.Inject(sim.Fault{Path: "/nodes", Delay: 30 * time.Millisecond})
		client.OK("list_nodes", nil)
		client.Fails("get_vm_status", mcptest.Args{"node": "pve1", "vmid": 999})
		client.Fails("stop_vm", mcptest.Args{"vmid": 100})
	}, "SENTRY_ENVIRONMENT", "lab", "PROXMOX_RISK_LEVEL", "read")
	got.want(t, 3, 2, "maxcpu", `"arguments"`, `"username"`)

	span := wantItem(t, got.spans, "list_nodes", "transaction", "tools/call list_nodes", "contexts.trace.op", "mcp.server",
		"contexts.trace.status", "ok", "environment", "lab", "release", "proxmox-mcp@test")
	if took := span.Get("timestamp").Time().Sub(span.Get("start_timestamp").Time()); took < 30*time.Millisecond {
		t.Errorf("the span lasted %s, less than its request", took)
	}
	span = wantItem(t, got.spans, "get_vm_status", "contexts.trace.status", "internal_error")
	wantItem(t, got.events, "get_vm_status", "level", "error", "message", "999", "contexts.trace.trace_id", span.Get("contexts.trace.trace_id").Str)
	wantItem(t, got.events, "stop_vm", "level", "warning", "tags.limit", "tier")
}

func TestSamplingDropsSpansButNotEvents(t *testing.T) {
	report(t, func(client *mcptest.Client) {
		client.OK("list_nodes", nil)
		client.Fails("get_vm_status", mcptest.Args{"vmid": 999})
	}, "SENTRY_TRACES_SAMPLE_RATE", "0").want(t, 0, 1)
}

func TestAnExitSendsWhatIsQueued(t *testing.T) {
	report(t, func(client *mcptest.Client) {
		var calls sync.WaitGroup
		for range 25 {
			calls.Go(func() { client.Fails("list_nodes", mcptest.Args{"unknown": 1}) })
		}
		calls.Wait()
	}).want(t, 25, 25)
}

// handleSecrets passes secrets through arguments, a result and an error.
func handleSecrets(client *mcptest.Client) {
	client.Sim.Update(func(state *sim.State) {
		state.Guests[100].Config["cipassword"] = "planted-in-a-result"
		state.Guests[100].Config["description"] = "token=planted-in-notes " + sim.AdminTokenSecret
	})
	client.OK("get_vm_config", mcptest.Args{"vmid": 100})
	client.Fails("list_nodes", mcptest.Args{"password": "planted-in-an-argument", "params": `{"cipassword":"planted-in-a-string"}`})
	client.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/pools", Status: 500, Reason: "no pools for password=planted-in-an-error " + sim.AdminTokenSecret})
	client.Fails("list_pools", nil)
}

func TestPIIAttachesRedactedArgumentsAndResults(t *testing.T) {
	got := report(t, handleSecrets, "SENTRY_SEND_DEFAULT_PII", "true")
	got.want(t, 3, 2, "planted", sim.AdminTokenSecret)
	wantItem(t, got.spans, "get_vm_config", "contexts.call.arguments", `{"vmid":100}`, "contexts.call.result", `"cipassword":"`+redact.Mask, "user.username", "local")
	wantItem(t, got.events, "list_nodes", "contexts.call.arguments", `"password":"`+redact.Mask)
	wantItem(t, got.events, "list_pools", "message", "no pools for password="+redact.Mask)
}

func TestWhatContinueHandsBackToTheCallerIsNotAttached(t *testing.T) {
	got := report(t, func(client *mcptest.Client) {
		client.Sim.SetDelays(sim.Delays{Task: time.Hour})
		args := mcptest.Args{"name": "web-3", "source": "debian-13-template", "description": "root password: planted1"}
		client.OK("provision_guest", args).Want("continue.description", args["description"])
	}, "SENTRY_SEND_DEFAULT_PII", "true")
	got.want(t, 1, 0, "planted")
	wantItem(t, got.spans, "provision_guest", "contexts.call.result", "root password: "+redact.Mask)
}

func TestWithoutRedactionNoTextIsSent(t *testing.T) {
	report(t, handleSecrets, "SENTRY_SEND_DEFAULT_PII", "true", "PROXMOX_REDACT_SECRETS", "false").want(t, 3, 2, "planted", sim.AdminTokenSecret)
}

func TestAFailedTasksLogIsAResult(t *testing.T) {
	report(t, func(client *mcptest.Client) {
		client.Sim.Inject(sim.Fault{Kind: sim.FailTask, Method: http.MethodPost, Reason: "a private matter"})
		client.Fails("stop_vm", mcptest.Args{"vmid": 100, "wait": true}, "a private matter")
	}).want(t, 1, 1, "a private matter")
}

// Arguments are redacted by their names, so a tool must not take a secret parameter under a name that hides what it is.
func TestNoToolRenamesASecret(t *testing.T) {
	redactor := redact.New(generated.Secrets, true, nil)
	secrets := 0
	for _, definition := range generated.Tools(tools.Set{}) {
		for parameter, argument := range definition.Sends {
			for _, operation := range definition.Operations {
				if redactor.SecretValues(operation, url.Values{parameter: {"planted"}}) == nil {
					continue
				}
				secrets++
				arguments, _ := json.Marshal(map[string]string{argument: "planted"})
				if strings.Contains(string(redactor.Arguments(arguments)), "planted") {
					t.Errorf("%s takes the secret %s as %s, which is not redacted", definition.Name, parameter, argument)
				}
			}
		}
	}
	if secrets == 0 {
		t.Error("no tool with a secret argument was found")
	}
}

func TestAStalledSentryHoldsUpNoCall(t *testing.T) {
	release := make(chan struct{})
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	t.Cleanup(receiver.Close)
	client := mcptest.Start(t, sim.Demo(), mcptest.Env("SENTRY_DSN", dsnOf(receiver)))
	defer close(release)
	started := time.Now()
	for range 5 {
		client.OK("list_nodes", nil)
	}
	client.App.Close()
	if took := time.Since(started); took > 15*time.Second || !strings.Contains(client.Log.String(), "did not reach Sentry") {
		t.Errorf("the calls and the exit took %s, and the log says: %s", took, client.Log)
	}
}

func TestNothingRunsWithoutADSN(t *testing.T) {
	sentryGoroutines := func() int {
		stacks := make([]byte, 1<<22)
		return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "created by github.com/getsentry/")
	}
	before := sentryGoroutines()
	mcptest.Start(t, sim.Demo()).Fails("get_vm_status", mcptest.Args{"vmid": 999})
	if after := sentryGoroutines(); after > before {
		t.Errorf("Sentry's goroutines went from %d to %d", before, after)
	}
}

func TestAMalformedDSNStopsStartUp(t *testing.T) {
	for _, dsn := range []string{"planted", "https://planted@127.0.0.1", "https://planted@127.0.0.1:port/1"} {
		settings, err := config.Load(config.Sources{Env: map[string]string{"PROXMOX_HOST": "127.0.0.1", "PROXMOX_PASSWORD": "unused", "SENTRY_DSN": dsn}})
		if err != nil {
			t.Fatal(err)
		}
		_, err = app.New(settings, app.Options{Stderr: io.Discard})
		if err == nil || !strings.HasPrefix(err.Error(), "SENTRY_DSN: ") || strings.Contains(err.Error(), "planted") {
			t.Errorf("%s: got %v", dsn, err)
		}
	}
}
