package telemetry_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func scrape(t *testing.T, endpoint, token string) (status int, text string) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, strings.TrimSuffix(endpoint, "/mcp")+"/metrics", nil)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

func TestMetricsCountCallsRequestsAndRefusals(t *testing.T) {
	t.Parallel()
	cluster := mcptest.Serve(t, sim.Demo())
	url := cluster.ServeHTTP(t, mcptest.Env("PROXMOX_MCP_METRICS", "true", "PROXMOX_RISK_LEVEL", "lifecycle", "PROXMOX_PROTECT", "vmid:100"))
	client := cluster.Dial(t, url, "", mcptest.Answering(func(string) bool { return false }))
	client.OK("list_nodes", nil)
	client.OK("list_nodes", nil)
	client.Fails("get_vm_status", mcptest.Args{"node": "pve1", "vmid": 999})
	client.Fails("stop_vm", mcptest.Args{"vmid": 100})
	client.Fails("vm_delete", mcptest.Args{"vmid": 101})
	client.Fails("vm_stop", mcptest.Args{"vmid": 101})

	_, text := scrape(t, url, "")
	for _, line := range []string{
		`# TYPE proxmox_mcp_calls_total counter`,
		`proxmox_mcp_build_info{version="test"} 1`,
		`proxmox_mcp_calls_total{tool="list_nodes",outcome="ok"} 2`,
		`proxmox_mcp_calls_total{tool="get_vm_status",outcome="failed"} 1`,
		`proxmox_mcp_calls_total{tool="stop_vm",outcome="refused"} 1`,
		`proxmox_mcp_calls_total{tool="vm_stop",outcome="asked"} 1`,
		`proxmox_mcp_call_duration_seconds_count{tool="list_nodes"} 2`,
		`proxmox_mcp_refusals_total{tool="stop_vm",limit="fence"} 1`,
		`proxmox_mcp_refusals_total{tool="vm_delete",limit="tier"} 1`,
		`proxmox_mcp_refusals_total{tool="vm_stop",limit="confirmation"} 1`,
		`proxmox_mcp_pve_requests_total{cluster="default",method="GET",status="500"} 1`,
		fmt.Sprintf(`proxmox_mcp_pve_request_duration_seconds_count{cluster="default",method="GET"} %d`, len(cluster.Sim.Requests())),
	} {
		if !strings.Contains(text, line+"\n") {
			t.Errorf("no line %s", line)
		}
	}
	if t.Failed() {
		t.Log(text)
	}
}

func TestCallersCannotAddSeries(t *testing.T) {
	t.Parallel()
	cluster := mcptest.Serve(t, sim.Demo())
	url := cluster.ServeHTTP(t, mcptest.Env("PROXMOX_MCP_METRICS", "true"))
	client := cluster.Dial(t, url, "")
	seriesAfter := func(round int) int {
		name := fmt.Sprint("unheard-of-", round)
		client.Fails("get_vm_status", mcptest.Args{"vmid": name})
		client.Fails("list_nodes", mcptest.Args{name: 1})
		if _, err := client.Session.CallTool(t.Context(), &mcp.CallToolParams{Name: name}); err == nil {
			t.Errorf("%s was called", name)
		}
		_, text := scrape(t, url, "")
		return strings.Count(text, "\nproxmox_mcp_")
	}
	if first, later := seriesAfter(1), seriesAfter(2); first == 0 || later != first {
		t.Errorf("%d series became %d", first, later)
	}
}

func TestWhoMayReadMetrics(t *testing.T) {
	t.Parallel()
	const caller, monitor = "the-token-of-a-caller", "the-token-of-a-monitor"
	cluster := mcptest.Serve(t, sim.Demo())
	on, guarded, monitored := mcptest.Env("PROXMOX_MCP_METRICS", "true"), mcptest.Env("PROXMOX_MCP_AUTH_TOKEN", caller), mcptest.Env("MCP_HTTP_TOKEN", monitor)
	for name, test := range map[string]struct {
		options []mcptest.Option
		// want holds the statuses for no token, the caller's and the monitor's.
		want [3]int
	}{
		"off by default":     {nil, [3]int{404, 404, 404}},
		"nothing is guarded": {[]mcptest.Option{on}, [3]int{200, 200, 200}},
		"bearer token":       {[]mcptest.Option{on, guarded}, [3]int{401, 200, 401}},
		"OAuth":              {[]mcptest.Option{on, mcptest.Env("MCP_OAUTH", "true")}, [3]int{401, 401, 401}},
		"monitor's token":    {[]mcptest.Option{on, guarded, monitored}, [3]int{401, 401, 200}},
	} {
		url := cluster.ServeHTTP(t, test.options...)
		var got [3]int
		for i, token := range []string{"", caller, monitor} {
			got[i], _ = scrape(t, url, token)
		}
		if got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestMetricsOverStdioWarn(t *testing.T) {
	t.Parallel()
	_, log := mcptest.Serve(t, sim.Demo()).NewApp(t, mcptest.Env("PROXMOX_MCP_METRICS", "true"))
	if !strings.Contains(log.String(), "PROXMOX_MCP_METRICS is ignored") {
		t.Errorf("the log says: %s", log)
	}
}
