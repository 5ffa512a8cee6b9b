package soaktest

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/mcptest"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pvesim"
)

// fullList is a list of guests just under the limit of a reply.
func fullList() string {
	var list strings.Builder
	list.WriteString(`{"data":[`)
	for id := 100; list.Len() < pve.MaxReplyBytes-1000; id++ {
		fmt.Fprintf(&list, `{"id":"qemu/%d","vmid":%[1]d,"name":"guest-%[1]d","type":"qemu","node":"pve1","status":"running","template":0,"uptime":864000,`+
			`"cpu":0.0123456789012345,"maxcpu":4,"mem":2147483648,"memhost":2247483648,"maxmem":4294967296,"disk":0,"maxdisk":34359738368,`+
			`"diskread":12345678901,"diskwrite":12345678901,"netin":12345678901,"netout":12345678901,"tags":"prod;web"},`, id)
	}
	return strings.TrimSuffix(list.String(), ",") + "]}"
}

func gzipped(body string) pvesim.Fault {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // Neither this level nor a buffer fails.
	_, _ = writer.Write([]byte(body))
	_ = writer.Close()
	return pvesim.Fault{Kind: pvesim.Canned, Body: packed.String(), Header: http.Header{"Content-Encoding": {"gzip"}}}
}

func TestMemoryUnderLargeReplies(t *testing.T) {
	list := fullList()
	full := pvesim.Fault{Kind: pvesim.Canned, Body: list}
	for name, test := range map[string]struct {
		fault pvesim.Fault
		tool  string
		args  mcptest.Args
		calls int
		want  string
	}{
		"200 MB":              {pvesim.Fault{Kind: pvesim.HugeBody}, "list_vms", nil, 20, "too large"},
		"gzip bomb":           {pvesim.Fault{Kind: pvesim.GzipBomb}, "list_vms", nil, 20, "too large"},
		"full list":           {full, "list_vms", nil, 6, "guest-100"},
		"full list, gzipped":  {gzipped(list), "list_vms", nil, 6, "guest-100"},
		"full list, read_api": {full, "read_api", mcptest.Args{"path": "/cluster/resources"}, 6, "guest-100"},
		"full list, searched": {full, "find_guests", mcptest.Args{"query": "guest-100"}, 6, "guest-100"},
		"full list, a lookup": {full, "get_vm_status", mcptest.Args{"vmid": 100}, 6, "web-1"},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := mcptest.Serve(t, pvesim.Demo())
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
