package soak

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// noticeTime is how long a reply is held back for a server that overlooks a hang-up, and then goes on.
const noticeTime = 10 * time.Second

// Both clients end the input during the first of five reboots. Only real pipes tell them apart.
func TestOnlyAClientThatHasDiedEndsItsCalls(t *testing.T) {
	for name, test := range map[string]struct {
		dies   bool
		writes int
	}{"a client that dies": {true, 1}, "piped input": {false, 5}} {
		t.Run(name, func(t *testing.T) {
			cluster := mcptest.Serve(t, sim.Demo())
			server, _ := startStdio(t, cluster)
			cluster.Sim.Inject(sim.Fault{Method: http.MethodPost, Count: 1, Hold: func(request context.Context) {
				if _ = server.in.Close(); test.dies {
					_ = server.out.Close()
					select {
					case <-request.Done():
					case <-time.After(noticeTime):
					}
				}
			}})
			server.send(toolCall("bulk_guest_action", `{"action":"reboot","query":"100,101,103,200,201","parallel":1,"require_confirm":"YES"}`, "1"))
			server.await("the first reboot is sent", func() bool { return len(cluster.Sim.Writes()) > 0 })
			_ = server.command.Wait()
			if state := server.command.ProcessState; !state.Exited() || len(cluster.Sim.Writes()) != test.writes {
				t.Errorf("want %d writes and an orderly end, got %q and %s: %s", test.writes, cluster.Sent(), state, server.log)
			}
		})
	}
}
