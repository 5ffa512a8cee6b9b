package console_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// quotingServer turns a viewer down with a reason that holds the password.
func quotingServer(password string) (net.Conn, error) {
	viewer, server := net.Pipe()
	go func() {
		defer server.Close()
		reason := "nobody gets in with " + password
		_, _ = io.WriteString(server, "RFB 003.008\n") // The viewer's error shows what arrived.
		_, _ = io.CopyN(io.Discard, server, 12)
		_, _ = server.Write(append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(reason))), reason...))
	}()
	return viewer, nil
}

// handedOut lists the passwords and the tickets' signatures that the cluster has seen again.
func handedOut(cluster *sim.Sim) (secrets []string) {
	for _, viewer := range cluster.Viewers() {
		secrets = append(secrets, viewer.Password)
	}
	for _, request := range cluster.Requests() {
		if ticket := request.Params.Get("vncticket"); ticket != "" {
			secrets = append(secrets, ticket[strings.LastIndex(ticket, "::")+2:])
			if password, _, found := strings.Cut(ticket, ":PVEVNC:"); found {
				secrets = append(secrets, password)
			}
		}
	}
	return secrets
}

func metricsAt(t *testing.T, endpoint string) string {
	t.Helper()
	response, err := http.Get(strings.TrimSuffix(endpoint, "/mcp") + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // The caller looks at what came.
	return string(text)
}

func TestTheTicketAndThePasswordAppearNowhere(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, options sim.Options) {
		options.Guests[101].Screen.Server = quotingServer
		options.Guests[102].Screen.PasswordTaken = true
		cluster := mcptest.Serve(t, options)
		for _, redaction := range []string{"true", "false"} {
			var sentry mcptest.Log
			receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&sentry, r.Body) }))
			t.Cleanup(receiver.Close)
			log, lines := audited(t)
			settings := mcptest.Env("PROXMOX_REDACT_SECRETS", redaction, "PROXMOX_LOG_LEVEL", "debug", "PROXMOX_MCP_METRICS", "true",
				"SENTRY_DSN", strings.Replace(receiver.URL, "://", "://public-key@", 1)+"/1")
			c, endpoint := cluster.Connect(t, log, settings), cluster.ServeHTTP(t, settings)

			var said strings.Builder
			for _, client := range []*mcptest.Client{c, cluster.Dial(t, endpoint, "")} {
				results := []mcptest.Result{
					client.OK(screenshot, vm(100)), client.Fails(screenshot, vm(101), "nobody gets in with ***"), client.Fails(screenshot, vm(102), "refused"),
				}
				for want, fault := range map[string]sim.Fault{
					"vncticket: rejected": {Kind: sim.EchoCredentials},
					"cannot reach":        {Kind: sim.Reset},
					"a proxy in front":    {Kind: sim.BadGateway},
				} {
					fault.Path = socketPath
					cluster.Sim.Inject(fault)
					results = append(results, client.Fails(screenshot, vm(100), want))
					cluster.Sim.ClearFaults()
				}
				for _, result := range results {
					fmt.Fprintln(&said, result.Text, result.Note)
				}
			}
			c.App.Close()
			for place, text := range map[string]string{
				"results": said.String(), "log": c.Log.String(), "audit log": lines().Raw, "metrics": metricsAt(t, endpoint), "Sentry": sentry.String(),
			} {
				if !strings.Contains(text, screenshot) && place != "results" {
					t.Errorf("the %s know nothing of the calls: %.300s", place, text)
				}
				wantNoneOf(t, place+" with redaction "+redaction, text, handedOut(cluster.Sim))
			}
		}
	})
}

func wantNoneOf(t *testing.T, place, text string, secrets []string) {
	t.Helper()
	if len(secrets) == 0 {
		t.Fatal("no secret was handed out")
	}
	for _, secret := range secrets {
		quoted, _ := json.Marshal(secret) // It is ASCII.
		for _, spelling := range []string{secret, url.QueryEscape(secret), string(quoted[1 : len(quoted)-1])} {
			if strings.Contains(text, spelling) {
				t.Errorf("%s: %q is in %.3000s", place, spelling, text)
			}
		}
	}
}
