package app_test

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const serviceToken = "gate-4f9a1c77d2"

// behindGateway puts an access proxy before a cluster. It passes on requests with its service token, and has refuse answer the others.
func behindGateway(t *testing.T, cluster *mcptest.Cluster, refuse http.HandlerFunc) mcptest.Option {
	t.Helper()
	target, err := url.Parse(cluster.Server.URL)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Gate-Token") == serviceToken {
			proxy.ServeHTTP(w, r)
		} else {
			refuse(w, r)
		}
	}))
	t.Cleanup(gateway.Close)
	return mcptest.Env("PROXMOX_HOST", gateway.URL, "PROXMOX_FINGERPRINT", "")
}

func answering(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) == 2 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestAGatewaysRefusalIsBlamedOnTheGateway(t *testing.T) {
	for name, refuse := range map[string]http.HandlerFunc{
		"redirect":  answering(http.StatusFound, "", "Location", "https://login.example/start?state=one-time-code"),
		"page":      answering(http.StatusUnauthorized, "<html><body>Sign in</body></html>"),
		"challenge": answering(http.StatusUnauthorized, "", "WWW-Authenticate", `Basic realm="lab"`),
		"text":      answering(http.StatusUnauthorized, "401 Unauthorized\n"),
		"JSON":      answering(http.StatusForbidden, `{"message":"Forbidden","code":403}`),
	} {
		t.Run(name, func(t *testing.T) {
			cluster := mcptest.Serve(t, sim.Demo())
			gateway := behindGateway(t, cluster, refuse)
			for _, client := range []*mcptest.Client{cluster.Connect(t, gateway), cluster.Connect(t, gateway, mcptest.WithPassword())} {
				for tool, args := range map[string]mcptest.Args{"list_nodes": nil, "start_vm": {"vmid": 104, "node": "pve1"}} {
					client.Fails(tool, args, "a gateway in front of Proxmox", "PROXMOX_HEADERS").Omits("refused the credentials", "may have happened", "one-time-code")
				}
			}
		})
	}
}

func TestProxmoxsRefusalThroughAGatewayIsProxmoxs(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, options sim.Options) {
		cluster := mcptest.Serve(t, options)
		gateway, token := behindGateway(t, cluster, http.NotFound), mcptest.Env("PROXMOX_HEADERS", "X-Gate-Token: "+serviceToken)
		wrongRealm := mcptest.Env("PROXMOX_USER", strings.Replace(sim.AdminUser, "@pve", "@pam", 1))
		cluster.Connect(t, gateway, token, wrongRealm).Fails("list_nodes", nil, "refused the credentials", "realm").Omits("gateway")
		cluster.Connect(t, gateway, token, mcptest.AsAuditor()).Fails("start_vm", mcptest.Args{"vmid": 104}, "ermission").Omits("gateway")
	})
}

func TestHeadersPassAGatewayAndStaySecret(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	var strayed atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Add(1) }))
	defer elsewhere.Close()
	gateway := behindGateway(t, cluster, http.NotFound)
	settings := mcptest.Env("PROXMOX_HEADERS", "X-Gate-Id: lab, X-Gate-Token: "+serviceToken, "PROXMOX_LOG_LEVEL", "debug", "PROXMOX_REDACT_SECRETS", "false")
	cluster.Connect(t, gateway, settings, mcptest.WithPassword()).OK("list_nodes", nil)
	client := cluster.Connect(t, gateway, settings)
	client.OK("start_vm", mcptest.Args{"vmid": 104, "wait": true}).Want("state", "succeeded")

	cluster.Sim.Inject(
		sim.Fault{Kind: sim.Refuse, Count: 1, Reason: "bad token " + serviceToken},
		sim.Fault{Kind: sim.Canned, Count: 1, Body: `{"data":{"echo":"` + serviceToken + `"}}`},
		sim.Fault{Kind: sim.Canned, Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {elsewhere.URL}}})
	node := mcptest.Args{"node": "pve1"}
	client.Fails("get_node_status", node, "bad token").Omits(serviceToken)
	client.OK("get_node_status", node).Says("echo").Omits(serviceToken)
	client.Fails("get_node_status", node, "redirect")
	if strayed.Load() > 0 || strings.Contains(client.Log.String(), serviceToken) {
		t.Errorf("%d requests went elsewhere; the log: %s", strayed.Load(), client.Log)
	}
}
