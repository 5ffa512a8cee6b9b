package http

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/intake"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	mcpserver "github.com/proxmox-mcp/proxmox-mcp/internal/serve/mcp"
)

// endpoint is the MCP endpoint, for a caller that is already known.
type endpoint struct {
	// A JSON answer cannot carry progress, so there is a handler for each kind of answer.
	plain, streaming http.Handler
	preferStream     bool
	maxBody          int64
	calls            *semaphore.Weighted
	budget           intake.Budget
}

func newEndpoint(options Options) *endpoint {
	handler := func(plain bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(
			func(r *http.Request) *mcp.Server { return options.ServerFor(tool.CallerFrom(r.Context()).Tier) },
			&mcp.StreamableHTTPOptions{
				Stateless:           true,
				JSONResponse:        plain,
				Logger:              options.Logger,
				MaxRequestBodyBytes: int64(options.MaxBodyBytes),
				// The SDK's check refuses every tunnel and local proxy; guard does the job instead.
				DisableLocalhostProtection: true,
			})
	}
	return &endpoint{
		plain: handler(true), streaming: handler(false), preferStream: !options.JSONResponse,
		maxBody: int64(options.MaxBodyBytes), calls: semaphore.NewWeighted(int64(options.MaxCalls)), budget: intake.NewBudget(),
	}
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, "invalid_request", "the server keeps no sessions or streams, so it takes only POST")
		return
	}
	// The first place is taken before the body is read, which bounds the memory that small bodies hold.
	if !e.admit(w, 1) {
		return
	}
	defer e.calls.Release(1)
	defer keepConnection(r)()
	var body body
	defer body.claim.Release()
	if err := body.read(w, r, e.maxBody, e.budget); err != nil {
		refuseBody(w, err)
		return
	}
	further := int64(max(body.Messages-1, 0))
	if !e.admit(w, further) {
		return
	}
	defer e.calls.Release(further)

	// The SDK insists that a client accept both kinds of answer. One that accepts only one gets that one.
	accept := strings.ToLower(strings.Join(r.Header.Values("Accept"), ","))
	anything := strings.Contains(accept, "*/*")
	takesStream, takesJSON := anything || strings.Contains(accept, "text/event-stream"), anything || strings.Contains(accept, "application/json")
	r = r.Clone(mcpserver.EndingCalls(r.Context()))
	r.Header.Set("Accept", "application/json, text/event-stream")
	r.Body = io.NopCloser(bytes.NewReader(body.text))
	if takesStream && (e.preferStream || !takesJSON || body.wantsProgress()) {
		e.streaming.ServeHTTP(w, r)
	} else {
		e.plain.ServeHTTP(w, r)
	}
}

func (e *endpoint) admit(w http.ResponseWriter, calls int64) bool {
	if calls == 0 || e.calls.TryAcquire(calls) {
		return true
	}
	refuseAsBusy(w, "too many calls are running")
	return false
}
