package mcptest

import (
	"net/http"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ServeHTTP starts a new server for this cluster on a loopback port until the test ends, and returns the URL of its MCP endpoint.
func (c *Cluster) ServeHTTP(t testing.TB, options ...Option) string {
	t.Helper()
	server, log := c.NewApp(t, append([]Option{Env("PROXMOX_MCP_TRANSPORT", "streamable-http", "PROXMOX_MCP_PORT", "0")}, options...)...)
	listener, err := server.ListenHTTP(log)
	if err != nil {
		t.Fatalf("listen: %v", err)
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := listener.Serve(t.Context()); err != nil {
			t.Errorf("serve: %v", err)
		}
	})
	t.Cleanup(serving.Wait)
	return listener.URL()
}

// Dial connects a client to a server from ServeHTTP. The token may be empty. The client has no App or Log.
func (c *Cluster) Dial(t testing.TB, url, token string, options ...Option) *Client {
	t.Helper()
	s := c.setUp(options)
	transport := &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer(token)}}
	client := mcp.NewClient(&mcp.Implementation{Name: "mcptest", Version: "1"}, &s.client)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: s.protocol})
	if err != nil {
		t.Fatalf("connect: %v", err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &Client{Cluster: c, Session: session, t: t}
}

type bearer string

func (token bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(token))
	request.Close = true // An idle connection would hold up the server's stop.
	return http.DefaultTransport.RoundTrip(request)
}
