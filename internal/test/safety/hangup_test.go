package safety

import (
	"context"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// noticeTime is how long a reply is held back for a server that overlooks a hang-up, and then goes on.
const noticeTime = 10 * time.Second

const login = "/access/ticket"

// dialer starts a server for a cluster, and connects a caller.
type dialer func(*testing.T, *mcptest.Cluster, ...mcptest.Option) *mcptest.Client

// A caller who gives up sends a cancellation over stdio, and closes the connection over HTTP.
func overStdio(t *testing.T, cluster *mcptest.Cluster, options ...mcptest.Option) *mcptest.Client {
	return cluster.Connect(t, options...)
}

func overHTTP(t *testing.T, cluster *mcptest.Cluster, options ...mcptest.Option) *mcptest.Client {
	return cluster.Dial(t, cluster.ServeHTTP(t, options...), "", options...)
}

// hangUp makes a call, and gives it up while Proxmox handles the request that the fault matches. It returns once the server has stopped.
func hangUp(t *testing.T, name string, cluster *mcptest.Cluster, at sim.Fault, connect dialer, call *mcp.CallToolParams, options ...mcptest.Option) {
	t.Helper()
	caller, leave := context.WithCancel(t.Context())
	defer leave()
	stopped, released := make(chan struct{}), make(chan struct{})
	defer close(stopped)
	at.Count, at.Hold = 1, func(request context.Context) {
		defer close(released)
		leave()
		select {
		case <-request.Done():
		case <-stopped:
		case <-time.After(noticeTime):
		}
	}
	cluster.Sim.Inject(at)
	// The subtest's clean-up waits for the server's running calls.
	t.Run(name, func(t *testing.T) {
		if result, err := connect(t, cluster, options...).Session.CallTool(caller, call); err == nil {
			t.Fatalf("the call ended before the hang-up: %v", result.Content[0])
		}
		// The client sends its cancellation in the background, and would drop it on closing. A login is not given up, as calls share it.
		if at.Path != login {
			<-released
		}
	})
}

func TestAHangUpEndsABulkAction(t *testing.T) {
	t.Parallel()
	for transport, connect := range map[string]dialer{"stdio": overStdio, "http": overHTTP} {
		for _, revision := range mcp.SupportedProtocolVersions() {
			t.Run(transport+" "+revision, func(t *testing.T) {
				t.Parallel()
				cluster := mcptest.Serve(t, sim.Demo())
				reboots := &mcp.CallToolParams{Name: "bulk_guest_action", Arguments: mcptest.Args{
					"action": "reboot", "query": "100,101,103,200,201", "parallel": 1, "require_confirm": "YES",
				}}
				hangUp(t, "after the first of five reboots", cluster, sim.Fault{Method: http.MethodPost}, connect, reboots, mcptest.Protocol(revision))
				wantWrites(t, cluster, 1)
			})
		}
	}
}

// TestNoToolWritesAfterAHangUp logs in with a password, so that even a tool which begins with its write has a request before it.
// Only over HTTP is it sure that a hang-up during that login has arrived before the login ends.
func TestNoToolWritesAfterAHangUp(t *testing.T) {
	t.Parallel()
	onEachKindOfCluster(t, func(t *testing.T, definition *tool.Definition, build func() sim.Options) {
		serve := func() *mcptest.Cluster {
			demo := build()
			demo.Version = versionFor(definition)
			return mcptest.Serve(t, demo)
		}
		args := writingCall(t, serve(), definition)
		if mcptest.Takes(definition, "parallel") {
			args["parallel"] = 1 // Writes that leave side by side have no order.
		}
		options := []mcptest.Option{
			mcptest.Env("PROXMOX_TOOLS_ALLOW", definition.Name), unredacted(), mcptest.WithPassword(), mcptest.Protocol(mcptest.OldProtocol),
		}
		undisturbed := serve()
		result := undisturbed.Connect(t, options...).Call(definition.Name, args)
		requests, writes := undisturbed.Sim.Requests(), undisturbed.Sim.Writes()
		if len(writes) == 0 {
			t.Fatalf("it writes nothing anyway: %s", result.Text)
		}
		first := slices.IndexFunc(requests, func(r sim.Request) bool { return r.Operation == writes[0].Operation })

		for transport, connect := range map[string]dialer{"stdio": overStdio, "http": overHTTP} {
			try := func(moment string, request, writes int) {
				cluster, at := serve(), sim.Fault{Skip: request}
				if request == 0 {
					at.Path = login
				}
				hangUp(t, transport+" "+moment, cluster, at, connect, &mcp.CallToolParams{Name: definition.Name, Arguments: args}, options...)
				wantWrites(t, cluster, writes)
			}
			if first > 1 || transport == "http" {
				try("before the first write", first-1, 0)
			}
			try("at the first write", first, 1)
			if len(writes) > 1 && requests[first+1].Method == http.MethodGet {
				try("between two writes", first+1, 1)
			}
		}
	})
}
