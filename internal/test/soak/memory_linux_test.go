package soak

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// fullList is a list of guests just under the limit of a reply.
func fullList() string { return guestList(client.MaxReplyBytes - 1000) }

// guestList has figures that vary, so that gzip leaves a large list a large reply, as it does a real one.
func guestList(size int) string {
	noise := rand.New(rand.NewPCG(1, 1))
	var list strings.Builder
	list.WriteString(`{"data":[{"id":"node/pve1","type":"node","node":"pve1","status":"online"},`) // Proxmox lists its nodes to anyone.
	for id := 100; list.Len() < size; id++ {
		fmt.Fprintf(&list, `{"id":"qemu/%d","vmid":%[1]d,"name":"guest-%[1]d","type":"qemu","node":"pve1","status":"running","template":0,"uptime":864000,`+
			`"cpu":%[2]v,"maxcpu":4,"mem":2147483648,"memhost":2247483648,"maxmem":4294967296,"disk":0,"maxdisk":34359738368,`+
			`"diskread":12345678901,"diskwrite":12345678901,"netin":12345678901,"netout":12345678901,"tags":"prod;web"},`, id, noise.Float64())
	}
	return strings.TrimSuffix(list.String(), ",") + "]}"
}

func gzipped(body string) sim.Fault {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // Neither this level nor a buffer fails.
	_, _ = writer.Write([]byte(body))
	_ = writer.Close()
	return sim.Fault{Kind: sim.Canned, Body: packed.String(), Header: http.Header{"Content-Encoding": {"gzip"}}}
}

func TestMemoryUnderLargeReplies(t *testing.T) {
	list := fullList()
	full := sim.Fault{Kind: sim.Canned, Body: list}
	for name, test := range map[string]struct {
		fault sim.Fault
		tool  string
		args  mcptest.Args
		calls int
		want  string
	}{
		"200 MB":              {sim.Fault{Kind: sim.HugeBody}, "list_vms", nil, 20, "too large"},
		"gzip bomb":           {sim.Fault{Kind: sim.GzipBomb}, "list_vms", nil, 20, "too large"},
		"full list":           {full, "list_vms", nil, 6, "guest-100"},
		"full list, gzipped":  {gzipped(list), "list_vms", nil, 6, "guest-100"},
		"full list, read_api": {full, "read_api", mcptest.Args{"path": "/cluster/resources"}, 6, "guest-100"},
		"full list, searched": {full, "find_guests", mcptest.Args{"query": "guest-100"}, 6, "guest-100"},
		"full list, a lookup": {full, "get_vm_status", mcptest.Args{"vmid": 100}, 6, "web-1"},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := mcptest.Serve(t, sim.Demo())
			test.fault.Path = "/cluster/resources"
			cluster.Sim.Inject(test.fault)
			server := launch(t, cluster, "stdio", "PROXMOX_TIMEOUT=120")
			var calls sync.WaitGroup
			for range test.calls {
				calls.Go(func() {
					result, err := server.CallTool(t.Context(), &mcp.CallToolParams{Name: test.tool, Arguments: test.args})
					if err != nil {
						t.Error(err)
					} else if !strings.Contains(text(result), test.want) {
						t.Errorf("no %q in %.300s", test.want, text(result))
					}
				})
			}
			calls.Wait()
			server.wantPeakWithinLimit()
		})
	}
}

// Several lists of this size, that of 10,000 guests, fit the budget together.
func TestMemoryUnderManySearches(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	cluster.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: "/cluster/resources", Body: guestList(7 * mebibyte / 2)})
	server := start(t, cluster, "streamable-http", "PROXMOX_TIMEOUT=120")
	server.postAtOnce(burst{toolCall("find_guests", `{"query":"guest-100"}`, "1"), scaled(48, mostHTTPCalls), "guest-100"})
	server.wantPeakWithinLimit()
}

// Each of these calls keeps what it has decoded of the list while it makes further requests.
func TestMemoryUnderManySurveys(t *testing.T) {
	for _, guests := range []int{10_000, 1_000}[:scaled(1, 2)] {
		options := sim.Large(8, guests)
		options.NoRequestLog = true
		cluster := mcptest.Serve(t, options)
		for _, call := range []struct{ tool, arguments, want string }{
			{"check_backups", `{}`, "status"},
			{"check_capacity", `{}`, "status"},
			{"check_health", `{}`, "status"},
			{"bulk_guest_action", `{"action":"shutdown","query":"100,101","dry_run":true}`, "planned"},
			{"stop_vm", `{"vmid":"guest-100","dry_run":true}`, "dry_run"},
		}[:scaled(1, 5)] {
			t.Run(fmt.Sprint(call.tool, ",", guests), func(t *testing.T) {
				server := start(t, cluster, "streamable-http", "PROXMOX_TIMEOUT=300", "PROXMOX_PROTECT=pool:other,tag:keep")
				server.postAtOnce(burst{toolCall(call.tool, call.arguments, "1"), scaled(40, mostHTTPCalls), call.want})
				server.wantPeakWithinLimit()
			})
		}
	}
}
