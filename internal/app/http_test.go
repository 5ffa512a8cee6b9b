package app_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// withCallers writes a settings file with a bearer token for each tier: its name and "-secret".
func withCallers(t *testing.T) mcptest.Option {
	path := filepath.Join(t.TempDir(), "settings.yaml")
	settings := `mcp_auth_tokens:
  - {name: viewer, token: viewer-secret}
  - {name: operator, token: operator-secret, level: lifecycle}
  - {name: admin, token: admin-secret, level: all}
  - {name: deputy, token: deputy-secret, level: all}
`
	if err := os.WriteFile(path, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	return mcptest.Env("PROXMOX_MCP_CONFIG", path)
}

func TestEachHTTPCallerHasALevelAndAName(t *testing.T) {
	for _, protocol := range []string{mcptest.OldProtocol, ""} {
		cluster := mcptest.Serve(t, sim.Demo())
		auditLog := filepath.Join(t.TempDir(), "audit.jsonl")
		url := cluster.ServeHTTP(t, withCallers(t), mcptest.Env("PROXMOX_TOOLSETS", "core", "PROXMOX_AUDIT_LOG", auditLog))
		callers := map[string]*mcptest.Client{}
		for name, tools := range map[string]int{"viewer": 32, "operator": 46, "admin": 50} {
			callers[name] = cluster.Dial(t, url, name+"-secret", mcptest.Protocol(protocol))
			if listed := len(callers[name].Tools()); listed != tools {
				t.Errorf("%s sees %d tools, want %d", name, listed, tools)
			}
		}

		callers["viewer"].Fails("start_vm", mcptest.Args{"vmid": 104}, "lifecycle")
		callers["operator"].Fails("delete_vm_snapshot", mcptest.Args{"vmid": 100, "snapname": "before-upgrade"})
		if writes := cluster.Sim.Writes(); len(writes) > 0 {
			t.Fatalf("refused calls wrote: %v", writes)
		}
		callers["operator"].OK("start_vm", mcptest.Args{"vmid": 104, "wait": true}).Want("state", "succeeded")

		written, _ := os.ReadFile(auditLog)
		var records []string
		for line := range strings.Lines(string(written)) {
			records = append(records, gjson.Get(line, "[caller,tool,decision]").Raw)
		}
		want := []string{`["token:viewer","start_vm","deny"]`, `["token:operator","delete_vm_snapshot","deny"]`, `["token:operator","start_vm","allow"]`}
		if records = slices.Compact(records); !slices.Equal(records, want) {
			t.Errorf("audit log %v, want %v", records, want)
		}
	}
}

func TestTheServersLevelCapsAnHTTPCaller(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	admin := cluster.Dial(t, cluster.ServeHTTP(t, withCallers(t), mcptest.Env("PROXMOX_RISK_LEVEL", "read")), "admin-secret")
	admin.Fails("start_vm", mcptest.Args{"vmid": 104})
	if slices.Contains(admin.Tools(), "start_vm") || len(cluster.Sim.Writes()) > 0 {
		t.Error("the token's level outranked the server's")
	}
}

func TestProgressStreamsWhileATaskRuns(t *testing.T) {
	for _, protocol := range []string{mcptest.OldProtocol, ""} {
		cluster := mcptest.Serve(t, sim.Demo())
		cluster.Sim.SetDelays(sim.Delays{Task: time.Hour})
		// The task ends only once the client has heard of it, so progress that is held back fails the call.
		settle := mcptest.ClientOptions(func(options *mcp.ClientOptions) {
			options.ProgressNotificationHandler = func(context.Context, *mcp.ProgressNotificationClientRequest) { cluster.Sim.Settle() }
		})
		client := cluster.Dial(t, cluster.ServeHTTP(t, mcptest.WaitLimit(10*time.Second)), "", mcptest.Protocol(protocol), settle)
		params := &mcp.CallToolParams{Name: "start_vm", Arguments: mcptest.Args{"vmid": 104, "wait": true}}
		params.SetProgressToken("p")
		result, err := client.Session.CallTool(t.Context(), params)
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*mcp.TextContent).Text; gjson.Get(text, "state").Str != "succeeded" {
			t.Errorf("protocol %q: %s", protocol, text)
		}
	}
}

func TestAConfirmationEndsOnAnotherReplica(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	byHand := mcptest.ClientOptions(func(options *mcp.ClientOptions) { options.MultiRoundTrip = &mcp.MultiRoundTripOptions{Disabled: true} })
	replica := func(key, caller string) *mcp.ClientSession {
		url := cluster.ServeHTTP(t, withCallers(t), mcptest.Env("PROXMOX_CONFIRM", "human", "PROXMOX_CONFIRM_KEY", key))
		return cluster.Dial(t, url, caller+"-secret", mcptest.Answering(func(string) bool { return false }), byHand).Session
	}
	params := &mcp.CallToolParams{Name: "stop_vm", Arguments: mcptest.Args{"vmid": 100, "wait": true}}
	call := func(session *mcp.ClientSession) *mcp.CallToolResult {
		result, err := session.CallTool(t.Context(), params)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	const shared = "a key that the replicas share"
	params.RequestState = call(replica(shared, "admin")).RequestState
	params.InputResponses = mcp.InputResponseMap{"confirm": &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}}

	if !call(replica("the key of another deployment", "admin")).IsError || !call(replica(shared, "deputy")).IsError || len(cluster.Sim.Writes()) > 0 {
		t.Fatal("another key, or another caller, finished the confirmation")
	}
	if result := call(replica(shared, "admin")); result.IsError || cluster.Sim.Guest(100).Status != "stopped" {
		t.Errorf("the second replica did not stop the VM: %v", result.Content[0])
	}
}

func TestReadinessFollowsProxmox(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	probe := func(url, path string) (int, string) {
		response, err := http.Get(strings.TrimSuffix(url, "/mcp") + path)
		if err != nil {
			t.Error(err)
			return 0, ""
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return response.StatusCode, string(body)
	}
	url := cluster.ServeHTTP(t)
	var probes sync.WaitGroup
	for range 20 {
		probes.Go(func() {
			if status, body := probe(url, "/readyz"); status != http.StatusOK {
				t.Errorf("%d %s", status, body)
			}
		})
	}
	probes.Wait()
	if sent := cluster.Sent(); !slices.Equal(sent, []string{"GET /version"}) {
		t.Errorf("20 probes sent %v", sent)
	}

	const wrongSecret = "00000000-0000-0000-0000-000000000000"
	url = cluster.ServeHTTP(t, mcptest.Env("PROXMOX_TOKEN_VALUE", wrongSecret))
	if status, body := probe(url, "/readyz"); status != http.StatusServiceUnavailable || !strings.Contains(body, "token") || strings.Contains(body, wrongSecret) {
		t.Errorf("with a wrong token: %d %s", status, body)
	}
	if status, _ := probe(url, "/healthz"); status != http.StatusOK {
		t.Errorf("/healthz answered %d", status)
	}
}

func TestPromptsFollowEachCallersTier(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	url := cluster.ServeHTTP(t, withCallers(t))
	drain := &mcp.GetPromptParams{Name: "prepare_maintenance", Arguments: map[string]string{"node": "pve1"}}
	for name, mayDrain := range map[string]bool{"admin": true, "viewer": false} {
		session := cluster.Dial(t, url, name+"-secret").Session
		if _, err := session.GetPrompt(t.Context(), drain); (err == nil) != mayDrain {
			t.Errorf("%s asked for the prompt: %v", name, err)
		}
		if _, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "proxmox://nodes/pve1"}); err != nil {
			t.Errorf("%s cannot read a node: %v", name, err)
		}
	}
}
