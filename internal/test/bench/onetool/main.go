// Command onetool is the benchmark's baseline: the least that a go-sdk server over stdio can be.
// Its one tool relays a GET of RELAY_URL, and checks, redacts and shapes nothing.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"os"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var client = sync.OnceValue(func() *http.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(os.Getenv("RELAY_CERTIFICATE")))
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}}
})

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "onetool", Version: "1"}, nil)
	server.AddTool(&mcp.Tool{Name: "relay", Description: "Relay one GET.", InputSchema: json.RawMessage(`{"type":"object"}`)}, relay)
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

//nolint:gosec // The benchmark names its own loopback server.
func relay(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, os.Getenv("RELAY_URL"), nil)
	if err != nil {
		return nil, err
	}
	response, err := client().Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return &mcp.CallToolResult{IsError: response.StatusCode != http.StatusOK, Content: []mcp.Content{&mcp.TextContent{Text: string(body)}}}, err
}
