package soak

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// shortLines returns that many bytes of headers, in the form that takes the most memory.
func shortLines(size int) string {
	var lines strings.Builder
	for i := 36; lines.Len() < size; i++ {
		lines.WriteString(strconv.FormatInt(int64(i), 36) + ":\n")
	}
	return lines.String()
}

// crowd opens connections that send a text and then nothing, until the test ends or the server closes them.
func (p *process) crowd(count int, text string) {
	address, err := url.Parse(p.url)
	p.must(err)
	var senders sync.WaitGroup
	p.t.Cleanup(senders.Wait)
	for range count {
		socket, err := new(net.Dialer).DialContext(p.t.Context(), "tcp", address.Host)
		p.must(err)
		p.t.Cleanup(func() { _ = socket.Close() })
		conn := socket
		if address.Scheme == "https" {
			conn = tls.Client(socket, p.connections.TLSClientConfig)
		}
		senders.Go(func() { _, _ = io.WriteString(conn, text) })
	}
}

// startTLS starts a server with the loopback certificate of package httptest.
func startTLS(t *testing.T, cluster *mcptest.Cluster, env ...string) *process {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	file := filepath.Join(t.TempDir(), "pair.pem")
	pair := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := errors.Join(err, os.WriteFile(file, pair, 0o600)); err != nil {
		t.Fatal(err)
	}
	server := start(t, cluster, "streamable-http", append(env, "PROXMOX_MCP_TLS_CERT_FILE="+file, "PROXMOX_MCP_TLS_KEY_FILE="+file)...)
	server.connections.TLSClientConfig = &tls.Config{RootCAs: donor.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs, ServerName: "127.0.0.1"}
	return server
}

func (p *process) wantHealthy() {
	p.t.Helper()
	request, _ := http.NewRequestWithContext(p.t.Context(), http.MethodGet, strings.TrimSuffix(p.url, "/mcp")+"/healthz", nil)
	response, err := p.connections.RoundTrip(request)
	p.must(err)
	if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
		p.t.Errorf("/healthz answered %s", response.Status)
	}
}

func TestMemoryUnderUnfinishedRequests(t *testing.T) {
	head := func(path string, length int) string {
		return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n", path, length)
	}
	for name, test := range map[string]struct {
		text  string
		count int
		env   []string
	}{
		"heads of one long line":   {head("/mcp", 1) + "X: " + strings.Repeat("x", 63<<10), 950, nil},
		"heads of many lines":      {head("/mcp", 1) + shortLines(63<<10), scaled(300, 950), nil},
		"refused heads, no body":   {head("/mcp", 1) + shortLines(63<<10) + "\r\n", scaled(300, 950), nil},
		"registrations":            {head("/register", 16<<10) + "X: " + strings.Repeat("x", 60<<10) + "\r\n\r\n" + `{"redirect_uris":[` + strings.Repeat(`"",`, 5000), scaled(300, 950), []string{"MCP_OAUTH=true"}},
		"bodies that lack the end": {head("/mcp", 4*mebibyte) + "\r\n" + strings.Repeat(" ", largestMessage), 40, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := start(t, slowCluster(t), "streamable-http", test.env...)
			server.crowd(test.count, test.text)
			server.wantHealthy()
			if test.env == nil {
				server.postAtOnce(burst{toolCall("list_nodes", "{}", "1"), 1, "pve1"})
			}
			server.awaitRest()
			server.wantPeakWithinLimit()
		})
	}
}

// Each of the server's budgets is full at the same time.
func TestMemoryUnderEverythingAtOnce(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	guests := gzipped(fullList())
	guests.Path = "/cluster/resources"
	cluster.Sim.Inject(guests)
	server := startTLS(t, cluster, "PROXMOX_TIMEOUT=120")
	server.crowd(220, "POST /mcp HTTP/1.1\r\n"+shortLines(63<<10))
	var loads sync.WaitGroup
	for _, in := range []burst{
		{toolCall("find_guests", `{"query":"guest-100"}`, "1"), scaled(4, 12), "guest-100"},
		{toolCall("get_node_status", `{"node":"pve1"}`, list(`{"a":1}`, 40)), 20, "uptime"},
	} {
		loads.Go(func() { server.postAtOnce(in) })
	}
	large := inputs()["the most of both"]
	for range scaled(4, 12) {
		loads.Go(func() { _, _ = server.post(large.message) }) // It competes with the crowd for a seat, and may lose.
	}
	loads.Wait()
	server.wantPeakWithinLimit()
}
