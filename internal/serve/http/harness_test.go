package http

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const (
	callWho  = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"who"}}`
	callHold = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"hold"}}`
)

// site is a running Server with two tools: who names the caller and the tier of the server that answered, and hold waits for release.
type site struct {
	*testing.T
	base    string
	client  *http.Client
	holding chan struct{}
	release func()
	stop    func() error

	mu     sync.Mutex
	stderr bytes.Buffer
}

func (s *site) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stderr.Write(p)
}

func (s *site) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stderr.String()
}

func testOptions(stderr io.Writer) Options {
	return Options{
		HTTP: HTTP{Host: "127.0.0.1", Path: "/mcp", JSONResponse: true, MaxBodyBytes: 4096, MaxCalls: 4},
		Tier: catalog.TierAll, Ready: func(context.Context) error { return nil },
		Logger: slog.New(slog.NewTextHandler(stderr, nil)), Stderr: stderr,
	}
}

func start(t *testing.T, changes ...func(*Options)) *site {
	t.Helper()
	released := make(chan struct{})
	s := &site{
		T: t, client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
		holding: make(chan struct{}, 16), release: sync.OnceFunc(func() { close(released) }),
	}
	options := testOptions(s)
	options.ServerFor = func(tier catalog.Tier) *mcp.Server {
		server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
		mcp.AddTool(server, &mcp.Tool{Name: "who"}, func(ctx context.Context, _ *mcp.CallToolRequest, _ any) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: tool.CallerFrom(ctx).Name + " at " + tier.String()}}}, nil, nil
		})
		mcp.AddTool(server, &mcp.Tool{Name: "hold"}, func(ctx context.Context, _ *mcp.CallToolRequest, _ any) (*mcp.CallToolResult, any, error) {
			s.holding <- struct{}{}
			<-released
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "finished"}}}, nil, ctx.Err()
		})
		return server
	}
	for _, change := range changes {
		change(&options)
	}
	server, err := Listen(options)
	if err != nil {
		t.Fatal(err)
	}
	s.base = strings.TrimSuffix(server.URL(), options.Path)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx) }()
	s.stop = sync.OnceValue(func() error { cancel(); return <-served })
	t.Cleanup(func() {
		s.release()
		if err := s.stop(); err != nil {
			t.Error(err)
		}
	})
	return s
}

type reply struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// send takes headers as pairs of name and value. Whatever Host it names, it dials the site. A failure to connect is status 0.
func (s *site) send(method, path, body string, headers ...string) reply {
	request, _ := http.NewRequest(method, s.base+path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := s.client.Do(request)
	if err != nil {
		return reply{t: s.T, body: err.Error()}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return reply{s.T, response.StatusCode, response.Header, string(text)}
}

func (s *site) get(path string, headers ...string) reply {
	return s.send(http.MethodGet, path, "", headers...)
}

func (s *site) post(body string, headers ...string) reply {
	return s.send(http.MethodPost, "/mcp", body, headers...)
}

func (s *site) who(token string) reply { return s.post(callWho, "Authorization", "Bearer "+token) }

func (r reply) want(status int, parts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Errorf("status %d, want %d: %s", r.status, status, r.body)
	}
	for _, part := range parts {
		if !strings.Contains(r.body, part) {
			r.t.Errorf("no %q in: %s", part, r.body)
		}
	}
	return r
}

func (r reply) wantHeader(name, value string) reply {
	r.t.Helper()
	if got := r.header.Get(name); got != value {
		r.t.Errorf("%s is %q, want %q", name, got, value)
	}
	return r
}
