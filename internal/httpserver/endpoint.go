package httpserver

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// endpoint is the MCP endpoint, for a caller that is already known.
type endpoint struct {
	// A JSON answer cannot carry progress, so there is a handler for each kind of answer.
	plain, streaming http.Handler
	preferStream     bool
	maxBody          int64
	calls            *semaphore.Weighted
}

func newEndpoint(options Options) *endpoint {
	handler := func(plain bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(
			func(r *http.Request) *mcp.Server { return options.ServerFor(tool.CallerFrom(r.Context()).Tier) },
			&mcp.StreamableHTTPOptions{
				Stateless:                    true,
				JSONResponse:                 plain,
				Logger:                       options.Logger,
				MaxRequestBodyBytes:          int64(options.MaxBodyBytes),
				PropagateRequestCancellation: true,
				// The SDK's check refuses every tunnel and local proxy; guard does the job instead.
				DisableLocalhostProtection: true,
			})
	}
	return &endpoint{
		plain: handler(true), streaming: handler(false), preferStream: !options.JSONResponse,
		maxBody: int64(options.MaxBodyBytes), calls: semaphore.NewWeighted(int64(options.MaxCalls)),
	}
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The first place is taken before the body is read, which bounds the memory that bodies hold.
	if !e.admit(w, 1) {
		return
	}
	defer e.calls.Release(1)
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, e.maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("the request is over %d bytes", e.maxBody))
		return
	} else if err != nil {
		refuse(w, http.StatusBadRequest, "invalid_request", "the request's body was cut off or too slow")
		return
	}
	messages, wantsProgress := survey(body)
	if !e.admit(w, messages-1) {
		return
	}
	defer e.calls.Release(messages - 1)

	// The SDK insists that a client accept both kinds of answer. One that accepts only one gets that one.
	accept := strings.ToLower(strings.Join(r.Header.Values("Accept"), ","))
	anything := strings.Contains(accept, "*/*")
	takesStream, takesJSON := anything || strings.Contains(accept, "text/event-stream"), anything || strings.Contains(accept, "application/json")
	r = r.Clone(r.Context())
	r.Header.Set("Accept", "application/json, text/event-stream")
	r.Body = io.NopCloser(bytes.NewReader(body))
	if takesStream && (e.preferStream || wantsProgress || !takesJSON) {
		e.streaming.ServeHTTP(w, r)
	} else {
		e.plain.ServeHTTP(w, r)
	}
}

func (e *endpoint) admit(w http.ResponseWriter, calls int64) bool {
	if calls == 0 || e.calls.TryAcquire(calls) {
		return true
	}
	w.Header().Set("Retry-After", "1")
	refuse(w, http.StatusTooManyRequests, "busy", "too many calls are running, so this one was not started; try again")
	return false
}

// survey counts the messages in a body, at least one, and tells whether any asks for progress.
// It reads as leniently as the SDK, so that no batch which the SDK would run counts as one call. What is malformed is the SDK's to refuse.
func survey(body []byte) (messages int64, wantsProgress bool) {
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var batch []jsontext.Value
	if json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewBuffer(body), lenient), &batch) != nil || len(batch) == 0 {
		batch = []jsontext.Value{body}
	}
	for _, raw := range batch {
		var message struct {
			Params struct {
				Meta struct {
					ProgressToken any `json:"progressToken"`
				} `json:"_meta"`
			} `json:"params"`
		}
		if json.Unmarshal(raw, &message, lenient) == nil && message.Params.Meta.ProgressToken != nil {
			wantsProgress = true
		}
	}
	return int64(len(batch)), wantsProgress
}
