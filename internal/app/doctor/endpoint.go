package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
)

// endpointTimeout is what claude.ai allows each OAuth request. Tool calls get callTimeout.
const (
	endpointTimeout = 10 * time.Second
	callTimeout     = time.Minute
)

// endpoint is a deployed server under examination. What it says is quoted, since it may be anyone's.
type endpoint struct {
	*report
	url string
}

// RunEndpoint checks a deployed server as a connector would, and reports whether one could use it.
// The token may be empty, and is sent to that address only. Nothing is registered or changed.
func RunEndpoint(ctx context.Context, out io.Writer, address, token string) bool {
	r := newReport(out)
	fmt.Fprintln(out, "Endpoint")
	if err := r.examineEndpoint(ctx, address, token); err != nil {
		r.fail("%v", err)
	}
	return r.conclude()
}

func (r *report) examineEndpoint(ctx context.Context, address, token string) error {
	target, err := url.Parse(address)
	if err != nil || target.Scheme != "https" && target.Scheme != "http" || target.Host == "" || target.User != nil {
		return errors.New("--url must be the endpoint's address, as in https://mcp.example/mcp")
	}
	target.Path = cmp.Or(target.Path, "/mcp")
	e := endpoint{report: r, url: target.String()}
	if target.Scheme == "http" && !web.IsLoopback(target.Hostname()) {
		r.warn("plain HTTP shows tokens to the network, and hosted connectors refuse it: use a proxy with TLS, or PROXMOX_MCP_TLS_CERT_FILE")
	}
	unsigned, err := e.ping(ctx, "")
	if err != nil {
		return fmt.Errorf("%w; check the address, and that the server and any tunnel are running", err)
	}
	if unsigned.status != http.StatusOK && unsigned.status != http.StatusUnauthorized {
		return fmt.Errorf("%s answered %s; %s", e.url, unsigned, unsigned.remedy())
	}
	r.ok("%s answers", e.url)
	e.checkProbes(ctx, target)

	r.heading("Authentication")
	if unsigned.status == http.StatusOK {
		r.warn("none: anyone who reaches this address can use its tools; set PROXMOX_MCP_AUTH_TOKEN, MCP_OAUTH or PROXMOX_MCP_OIDC_ISSUER")
	} else {
		e.checkChallenge(ctx, unsigned)
	}

	r.heading("Tools")
	if unsigned.status == http.StatusUnauthorized && token == "" {
		r.warn("not tried: give a token with --token-file or PROXMOX_MCP_AUTH_TOKEN")
		return nil
	}
	return e.checkTools(ctx, token)
}

// checkProbes takes a missing probe lightly, since a proxy need not forward it.
func (e endpoint) checkProbes(ctx context.Context, target *url.URL) {
	for _, probe := range []string{"/healthz", "/readyz"} {
		got, err := fetch(ctx, http.MethodGet, target.Scheme+"://"+target.Host+probe, "", "")
		switch {
		case err != nil:
			e.warn("%v", err)
		case got.status == http.StatusOK:
			e.ok("%s answers", probe)
		case got.status == http.StatusServiceUnavailable:
			e.fail("%s answered %s; run `proxmox-mcp doctor` where the server runs", probe, got)
		default:
			e.warn("%s answered %d; connectors do not need it, but monitoring may", probe, got.status)
		}
	}
}

func (e endpoint) ping(ctx context.Context, token string) (answer, error) {
	return fetch(ctx, http.MethodPost, e.url, token, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
}

func (e endpoint) checkTools(ctx context.Context, token string) error {
	if got, err := e.ping(ctx, token); err == nil && got.status != http.StatusOK {
		return fmt.Errorf("with the token it answered %s; use one that this server issued or lists, and check that a proxy passes the Authorization header on", got)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	transport := &mcp.StreamableClientTransport{Endpoint: e.url, HTTPClient: connectorClient(token), MaxRetries: -1}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "proxmox-mcp doctor"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return fmt.Errorf("it does not speak MCP: %.300q", err.Error())
	}
	defer session.Close()
	listed, err := session.ListTools(ctx, nil)
	if err != nil {
		return fmt.Errorf("tools/list failed: %.300q", err.Error())
	}
	e.ok("%d tools, at protocol revision %s", len(listed.Tools), session.InitializeResult().ProtocolVersion)

	index := slices.IndexFunc(listed.Tools, func(t *mcp.Tool) bool { return t.Name == "list_nodes" })
	if index < 0 {
		index = slices.IndexFunc(listed.Tools, readsWithoutArguments)
	}
	if index < 0 {
		e.warn("no call was tried, since no listed tool reads without arguments")
		return nil
	}
	name := listed.Tools[index].Name
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name})
	if err != nil {
		return fmt.Errorf("calling %q failed: %.300q", name, err.Error())
	}
	if result.IsError {
		return fmt.Errorf("%q failed: %.500q", name, textOf(result))
	}
	e.ok("%q works", name)
	return nil
}

func readsWithoutArguments(t *mcp.Tool) bool {
	schema, _ := t.InputSchema.(map[string]any)
	required, _ := schema["required"].([]any)
	return t.Annotations != nil && t.Annotations.ReadOnlyHint && len(required) == 0
}

func textOf(result *mcp.CallToolResult) (text string) {
	for _, block := range result.Content {
		if block, ok := block.(*mcp.TextContent); ok {
			text += block.Text
		}
	}
	return text
}

// answer is an HTTP response, read.
type answer struct {
	status int
	header http.Header
	body   []byte
}

func (a answer) String() string {
	return fmt.Sprintf("%d %#.300q", a.status, strings.TrimSpace(string(a.body)))
}

func (a answer) remedy() string {
	switch {
	case a.status == http.StatusMisdirectedRequest:
		return "add this host to PROXMOX_MCP_ALLOWED_HOSTS, or set MCP_PUBLIC_URL"
	case a.status == http.StatusNotFound || a.status == http.StatusMethodNotAllowed:
		return "the path must be PROXMOX_MCP_PATH, which is /mcp by default"
	case a.header.Get("Location") != "":
		return fmt.Sprintf("connectors may not follow redirects, so use the final address, %q", a.header.Get("Location"))
	}
	return "check that the proxy or tunnel in front reaches the server"
}

func fetch(ctx context.Context, method, address, token, body string) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, endpointTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := connectorClient(token).Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	read, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	return answer{response.StatusCode, response.Header, read}, err
}

// connectorClient follows no redirect, so the token goes nowhere but where it was sent.
func connectorClient(token string) *http.Client {
	return &http.Client{
		Transport:     connectorHeaders{token},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type connectorHeaders struct{ token string }

func (h connectorHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Ngrok-Skip-Browser-Warning", "1")
	if h.token != "" {
		request.Header.Set("Authorization", "Bearer "+h.token)
	}
	return http.DefaultTransport.RoundTrip(request)
}
