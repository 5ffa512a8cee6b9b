package doctor_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/doctor"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const callerToken = "the-callers-token"

func wantEndpoint(t *testing.T, address, token string, works bool, phrases ...string) {
	t.Helper()
	var out strings.Builder
	if doctor.RunEndpoint(t.Context(), &out, address, token) != works || strings.Contains(out.String(), callerToken) {
		t.Errorf("want works=%t, and no token shown:\n%s", works, &out)
	}
	for _, phrase := range phrases {
		if !strings.Contains(out.String(), phrase) {
			t.Errorf("no %q in:\n%s", phrase, &out)
		}
	}
}

func TestADeployedEndpoint(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	open := cluster.ServeHTTP(t, mcptest.Env("PROXMOX_MCP_JSON_RESPONSE", "false"))
	wantEndpoint(t, strings.TrimSuffix(open, "/mcp"), "", true, "anyone who reaches", `"list_nodes" works`)
	wantEndpoint(t, open+"x", "", false, "PROXMOX_MCP_PATH")
	wantEndpoint(t, "mcp.example", "", false, "--url must be")

	fixed := cluster.ServeHTTP(t, mcptest.Env("PROXMOX_MCP_AUTH_TOKEN", callerToken, "PROXMOX_TOOLS_ALLOW", "get_vm_status,list_vms,start_vm"))
	wantEndpoint(t, fixed, callerToken, true, "fixed bearer tokens", "3 tools", `"list_vms" works`, "The server works.")
	wantEndpoint(t, fixed, "wrong", false, "with the token it answered 401")

	wantEndpoint(t, cluster.ServeHTTP(t, mcptest.Env("MCP_OAUTH", "true")), "", true, "names this URL", "PKCE", "not tried")
	wantEndpoint(t, cluster.ServeHTTP(t, mcptest.Env("PROXMOX_TOKEN_VALUE", "00000000-0000-0000-0000-000000000000")), "", false,
		"/readyz answered 503", `"list_nodes" failed`)
	if writes := cluster.Sim.Writes(); len(writes) > 0 {
		t.Errorf("the check wrote: %v", writes)
	}
}

func TestAnEndpointBehindAProxy(t *testing.T) {
	// A fault may change the request, or answer it and return true.
	type fault func(http.ResponseWriter, *http.Request) bool
	answering := func(prefix string, handler http.Handler) fault {
		return func(w http.ResponseWriter, r *http.Request) bool {
			if strings.HasPrefix(r.URL.Path, prefix) {
				handler.ServeHTTP(w, r)
			}
			return strings.HasPrefix(r.URL.Path, prefix)
		}
	}
	document := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write([]byte(strings.ReplaceAll(text, "BASE", "http://"+r.Host)))
		}
	}
	const issuerPath = "/.well-known/oauth-authorization-server"
	cluster := mcptest.Serve(t, sim.Demo())
	for name, c := range map[string]struct {
		fault       fault
		noPublicURL bool
		works       bool
		want        string
	}{
		"sound":            {works: true, want: "The server works."},
		"no probes":        {fault: answering("/healthz", http.NotFoundHandler()), works: true, want: "/healthz answered 404"},
		"no public URL":    {noPublicURL: true, want: "set MCP_PUBLIC_URL"},
		"no metadata":      {fault: answering("/.well-known/", http.NotFoundHandler()), want: "must forward /.well-known/"},
		"another resource": {fault: answering("/.well-known/", document(`{"resource":"BASE/other"}`)), want: "must be for this URL"},
		"another issuer":   {fault: answering(issuerPath, document(`{"issuer":"BASE/"}`)), want: "to the last slash"},
		"no PKCE":          {fault: answering(issuerPath, document(`{"issuer":"BASE"}`)), want: "does not offer the code flow"},
		"a redirect":       {fault: answering("/mcp", http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect)), want: `final address, "/elsewhere"`},
		"another host":     {fault: func(_ http.ResponseWriter, r *http.Request) bool { r.Host = "other.example"; return false }, want: "add this host"},
		"no token passed":  {fault: func(_ http.ResponseWriter, r *http.Request) bool { r.Header.Del("Authorization"); return false }, want: "passes the Authorization header on"},
		"a login of its own": {
			fault: func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusUnauthorized); return true }, want: "no Bearer challenge",
		},
	} {
		t.Run(name, func(t *testing.T) {
			proxy := httptest.NewUnstartedServer(nil)
			defer proxy.Close()
			public := "http://" + proxy.Listener.Addr().String()
			settings := []string{"MCP_OAUTH", "true", "PROXMOX_MCP_AUTH_TOKEN", callerToken}
			if !c.noPublicURL {
				settings = append(settings, "MCP_PUBLIC_URL", public)
			}
			origin, _ := url.Parse(strings.TrimSuffix(cluster.ServeHTTP(t, mcptest.Env(settings...)), "/mcp"))
			proxy.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if c.fault == nil || !c.fault(w, r) {
					httputil.NewSingleHostReverseProxy(origin).ServeHTTP(w, r)
				}
			})
			proxy.Start()
			wantEndpoint(t, public+"/mcp", callerToken, c.works, c.want)
		})
	}
}
