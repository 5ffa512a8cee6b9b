package faults

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// quick leaves room for a busy machine and the race detector. Work that is quadratic in these inputs takes minutes.
const quick = 10 * time.Second

func nested(open, core, shut string, depth int) string {
	return strings.Repeat(open, depth) + core + strings.Repeat(shut, depth)
}

func wantQuick(t *testing.T) {
	started := time.Now()
	t.Cleanup(func() {
		if took := time.Since(started); took > quick {
			t.Errorf("took %s", took)
		}
	})
}

func TestArgumentsPastALimitAreRefused(t *testing.T) {
	caller := mcptest.Start(t, sim.Demo())
	long := strings.Repeat
	for name, test := range map[string]struct {
		tool string
		args mcptest.Args
		want string
	}{
		"arguments":     {"update_guest", mcptest.Args{"vmid": 104, "description": long("x", 512<<10)}, "larger than 512 KiB"},
		"form":          {"write_api", mcptest.Args{"method": "POST", "path": "/pools", "params": mcptest.Args{"poolid": "p", "comment": long("ä", 100<<10)}}, "512 KiB for POST"},
		"query":         {"read_api", mcptest.Args{"path": "/nodes/pve1/tasks", "params": mcptest.Args{"userfilter": long("x", 7<<10)}}, "7 KiB for GET"},
		"path":          {"read_api", mcptest.Args{"path": "/pools/" + long("x", 1024)}, "1024"},
		"nested value":  {"get_vm_status", mcptest.Args{"vmid": json.RawMessage(nested("[", "1", "]", 900))}, "vmid"},
		"nested params": {"read_api", mcptest.Args{"path": "/version", "params": nested(`{"a":`, "1", "}", 9000)}, "plain values"},
		"deeper params": {"read_api", mcptest.Args{"path": "/version", "params": nested(`{"a":`, "1", "}", 60_000)}, "JSON object"},
		"nested words":  {"update_guest_tags", mcptest.Args{"vmid": 104, "add": nested("[", "", "]", 200_000)}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			wantQuick(t)
			caller.In(t).Fails(test.tool, test.args, test.want)
			if writes := caller.Sim.Writes(); len(writes) > 0 {
				t.Errorf("%s was sent", writes[0].Operation)
			}
		})
	}
}

func TestAMessagePastALimitIsRefusedAndTheServerLivesOn(t *testing.T) {
	server, _ := mcptest.Serve(t, sim.Demo()).NewApp(t)
	const ping = `{"jsonrpc":"2.0","id":7,"method":"ping"}`
	for want, line := range map[string]string{
		"longer than 4 MiB": strings.Repeat("x", 4<<20+1),
		"not JSON":          nested("[", "", "]", 1<<20),
		"1 to 1024":         "[" + strings.Repeat(ping+",", 1024) + ping + "]",
	} {
		t.Run(want, func(t *testing.T) {
			wantQuick(t)
			var out mcptest.Log
			_ = server.Server.ServeStdio(t.Context(), strings.NewReader(line+"\n"+ping+"\n"), &out) // It ends with its input.
			if !strings.Contains(out.String(), want) || !strings.Contains(out.String(), `"id":7,"result"`) {
				t.Errorf("answered %.500s", &out)
			}
		})
	}
}

func TestAReplyPastALimitIsRefused(t *testing.T) {
	caller := mcptest.Start(t, sim.Demo())
	deep := nested(`{"a":`, "1", "}", 9000)
	for name, test := range map[string]struct{ data, want string }{
		"size":           {`"` + strings.Repeat("x", client.MaxReplyBytes) + `"`, "the limit is 16 MiB"},
		"many deep rows": {"[" + strings.Repeat(deep+",", 20) + deep + "]", "levels deep"},
		"one level more": {nested("[", "1", "]", client.MaxReplyDepth+1), "levels deep"},
		"bottomless":     {nested("[", "", "]", 1<<20), "levels deep"},
	} {
		t.Run(name, func(t *testing.T) {
			wantQuick(t)
			caller.Sim.ClearFaults()
			caller.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: "/cluster/log", Body: `{"data":` + test.data + "}"})
			caller.In(t).Fails("read_api", mcptest.Args{"path": "/cluster/log"}, test.want)
		})
	}
}

func TestTheDeepestReplyIsShown(t *testing.T) {
	caller := mcptest.Start(t, sim.Demo())
	wantQuick(t)
	data := nested(`{"a":`, `"`+strings.Repeat("[", 100_000)+`"`, "}", client.MaxReplyDepth)
	caller.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: "/cluster/options", Body: `{"data":` + data + "}"})
	caller.OK("read_api", mcptest.Args{"path": "/cluster/options"}).Says(`{"a":`)
}

func TestAWritePastTheRateIsRefused(t *testing.T) {
	caller := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_MAX_WRITES_PER_MINUTE", "1"))
	wantQuick(t)
	caller.OK("start_vm", mcptest.Args{"vmid": 104})
	caller.Fails("start_container", mcptest.Args{"vmid": 202}, "the limit of 1 a minute", "try again in")
	if writes := caller.Sim.Writes(); len(writes) != 1 {
		t.Errorf("%d writes were sent", len(writes))
	}
}
