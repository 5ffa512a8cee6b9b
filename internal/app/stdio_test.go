package app_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const handshake = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{"elicitation":{}},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func callLine(id int, name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, name, arguments)
}

// pipe feeds input to the server, ends it at once, and returns the output's lines as one array.
func pipe(t testing.TB, server *app.App, input string) gjson.Result {
	t.Helper()
	var output bytes.Buffer
	if err := server.Server.ServeStdio(context.Background(), strings.NewReader(handshake+input), &output); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(output.String()), "\n")
	for _, line := range lines {
		if message := gjson.Parse(line); !gjson.Valid(line) || message.Get("jsonrpc").Str != "2.0" && message.Get("0.jsonrpc").Str != "2.0" {
			t.Fatalf("not a protocol message: %.200s", line)
		}
	}
	return gjson.Parse("[" + strings.Join(lines, ",") + "]")
}

func TestBadLinesAreAnsweredAndSurvived(t *testing.T) {
	server, _ := mcptest.Serve(t, sim.Demo()).NewApp(t)
	replies := pipe(t, server, strings.Join([]string{
		"",
		"not JSON",
		`{"id":7,"hello":"world"}`,
		"[]",
		callLine(8, "list_vms", `{"node":"`+strings.Repeat("x", 20<<20)+`"}`),
		strings.Repeat("[", 100000),
		" " + callLine(9, "get_next_vmid", "null") + " \r",
	}, "\n"))
	for path, want := range map[string]string{
		"#(error.code==-32700)#|#":       "2",
		"#(id==7).error.code":            "-32600",
		"#(id==8).error.message":         "the message is longer than 4 MiB",
		"#(id==9).result.content.0.text": `{"next_vmid":"105"}`,
		"#":                              "7",
	} {
		if got := replies.Get(path).String(); got != want {
			t.Errorf("%s is %q, want %q, in %s", path, got, want, replies.Raw)
		}
	}
}

func TestARunningCallIsAnsweredAtTheEndOfInput(t *testing.T) {
	cluster := sim.Demo()
	cluster.Delays.Task = 200 * time.Millisecond
	server, _ := mcptest.Serve(t, cluster).NewApp(t)
	replies := pipe(t, server, callLine(1, "start_vm", `{"vmid":104,"wait":true}`))
	if text := replies.Get("#(id==1).result.content.0.text").Str; gjson.Get(text, "state").Str != "succeeded" {
		t.Errorf("got %s", replies.Raw)
	}
}

func TestAnErrorWithoutAnIDHasNoNullID(t *testing.T) {
	server, _ := mcptest.Serve(t, sim.Demo()).NewApp(t)
	if refusal := pipe(t, server, "not JSON").Get("#(error.code==-32700)"); !refusal.Exists() || refusal.Get("id").Exists() {
		t.Errorf("got %s", refusal.Raw)
	}
}

func TestACanceledCallGetsNoReply(t *testing.T) {
	cluster := sim.Demo()
	cluster.Delays.Task = time.Hour
	server, _ := mcptest.Serve(t, cluster).NewApp(t)
	cancel := func(id int) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
	}
	replies := pipe(t, server, strings.Join([]string{
		callLine(1, "start_vm", `{"vmid":104,"wait":true}`), cancel(1),
		"[" + callLine(2, "shutdown_vm", `{"vmid":100,"wait":true}`) + "," + callLine(3, "list_pools", "{}") + "]", cancel(2),
	}, "\n"))
	if ids := replies.Get("@flatten.#.id").Raw; ids != `["hello",3]` {
		t.Errorf("answered %s in %s", ids, replies.Raw)
	}
}

func TestAnOpenQuestionDoesNotHoldUpTheEnd(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	server, _ := cluster.NewApp(t, mcptest.Env("PROXMOX_CONFIRM", "human"))
	replies := pipe(t, server, callLine(77, "stop_vm", `{"vmid":100}`))
	if !replies.Get("#(id==77)").Exists() || len(cluster.Sim.Writes()) > 0 {
		t.Errorf("got %s, with %d writes", replies.Raw, len(cluster.Sim.Writes()))
	}
}

func TestABatchIsAnsweredAsOne(t *testing.T) {
	server, _ := mcptest.Serve(t, sim.Demo()).NewApp(t)
	notification := `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":99}}`
	replies := pipe(t, server, "["+callLine(1, "list_pools", "{}")+",5,"+callLine(2, "list_nodes", "{}")+","+notification+"]")
	if batch := replies.Get("1"); replies.Get("#").Int() != 2 || batch.Get("#").Int() != 3 || batch.Get("#.result|#").Int() != 2 {
		t.Errorf("got %s", replies.Raw)
	}
}

func TestAPanicIsSurvived(t *testing.T) {
	broken := tool.Definition{
		Name: "broken", Toolsets: []string{"core"}, Tier: catalog.TierRead, Hints: tool.Hints{ReadOnly: true}, Schema: `{"type":"object","properties":{}}`,
		Handler: func(_ context.Context, call *tool.Call, _ jsontext.Value) (tool.Result, error) {
			if err := call.Each(1, func(int) error { panic("in a worker") })[0]; err == nil {
				t.Error("a worker's panic was lost")
			}
			panic("with " + sim.AdminTokenSecret)
		},
	}
	client := mcptest.Start(t, sim.Demo(), mcptest.Tools(broken))
	client.Fails("broken", nil, "a fault in the server")
	client.OK("list_nodes", nil)
	if log := client.Log.String(); !strings.Contains(log, "panicked") || strings.Contains(log, sim.AdminTokenSecret) {
		t.Errorf("the log is %s", log)
	}
}

func TestEveryRevisionIsServed(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	for _, revision := range mcp.SupportedProtocolVersions() {
		client := cluster.Connect(t, mcptest.Protocol(revision))
		if got := client.Session.InitializeResult().ProtocolVersion; got != revision || len(client.Tools()) < 50 {
			t.Errorf("%s was answered as %s, with %d tools", revision, got, len(client.Tools()))
		}
		client.OK("list_nodes", nil).Want("#", 3)
		if _, err := client.Session.CallTool(t.Context(), &mcp.CallToolParams{Name: "list_vm"}); err == nil || !strings.Contains(err.Error(), "nearest name is list_vms") {
			t.Errorf("%s: an unknown tool gives the error %v", revision, err)
		}
	}
}

func FuzzStdin(f *testing.F) {
	f.Add(callLine(1, "get_vm_status", `{"vmid":"web-1"}`))
	f.Add(`[{"jsonrpc":"2.0","id":1,"method":"ping"},{"jsonrpc":"2.0","id":1,"method":"ping"},{"id":"\ud800"}]`)
	f.Add(`{"jsonrpc":"2.0","id":null,"method":"tools/list"}` + "\n" + `{"jsonrpc":"2.0","id":3,"result":{}}`)
	server, _ := mcptest.Serve(f, sim.Demo()).NewApp(f, mcptest.Env("PROXMOX_RISK_LEVEL", "read"))
	f.Fuzz(func(t *testing.T, input string) {
		replies := pipe(t, server, input+"\n"+`{"jsonrpc":"2.0","id":"last","method":"ping"}`)
		if !replies.Get(`#(id=="last")`).Exists() {
			t.Errorf("the server did not live to the last line: %s", replies.Raw)
		}
	})
}
