package sim

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

const (
	apiPrefix      = "/api2/json"
	apiDocPath     = "/pve-docs/api-viewer/apidoc.js"
	maxHeaderBytes = 8 << 10
	maxHeaderLines = 64
	// maxDrain is how much of a refused body is read, so that closing does not reset the connection.
	maxDrain = 8 << 20
)

// exchange is one request on its way through the server.
type exchange struct {
	Request
	http       *http.Request
	op         *apispec.Operation // nil for an unknown path
	pathValues url.Values
	form       form
	fault      *Fault
}

// ServeHTTP answers as pveproxy does. Reason phrases and broken connections need
// a ResponseWriter that can be hijacked, which rules out HTTP/2.
func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	conn := connectionOf(r)
	conn.requests++
	x, refusal := s.receive(r)
	x.Arrived = time.Now()
	s.awaitWorker()
	if refusal == nil && !conn.plain {
		x.fault = s.takeFault(x)
	}
	complete := s.log.add(x.Request)

	var out reply
	switch {
	case headersTooLarge(r):
		out = reply{hold: idleTimeout, cut: cutBeforeReply}
	case s.isDown():
		out = reply{cut: cutBeforeReply}
	case conn.plain:
		out = redirectToTLS(r)
	case refusal != nil:
		out = s.errorReply(refusal)
	case x.fault != nil:
		out = s.answerWithFault(x)
	default:
		out = s.answer(x)
	}
	out = s.upgrade(x, out)
	if !pause(r.Context(), out.hold) {
		out.cut = cutBeforeReply
	}
	if out.cut != cutBeforeReply {
		x.Status, x.Reason, x.Errors = out.status, out.reason, out.errors
	}
	complete(x.Request)
	out.send(w, r, conn.requests >= requestsPerConnection)
}

// receive reads a request as far as the HTTP layer does.
func (s *Sim) receive(r *http.Request) (*exchange, *apiError) {
	x := &exchange{http: r, Request: Request{Method: r.Method, Path: r.URL.Path, Target: r.RequestURI, Header: r.Header}}
	defer func() { _, _ = io.CopyN(io.Discard, r.Body, maxDrain) }()

	if !slices.Contains([]string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete}, r.Method) {
		return x, &apiError{status: http.StatusNotImplemented, message: "method '" + r.Method + "' not available", body: noBody}
	}
	if r.URL.Path == apiDocPath {
		return x, nil
	}
	path, isAPI := strings.CutPrefix(r.URL.Path, apiPrefix)
	if !isAPI {
		if s.oldHTTPServer {
			return x, refusedByServer(http.StatusNotImplemented, "no such file '%s'", path)
		}
		return x, refusedByServer(http.StatusInternalServerError, "no such file '%s'\n", path)
	}
	x.Path = "/" + strings.Join(strings.FieldsFunc(path, func(r rune) bool { return r == '/' }), "/")
	a, err := s.api()
	if err != nil {
		return x, fail("%v", err)
	}
	if x.op, x.pathValues = a.route(r.Method, x.Path); x.op != nil {
		x.Operation = x.op.ID()
	}
	refusal := x.form.read(r, either(s.oldHTTPServer, 64*KiB, 512*KiB))
	x.Params = x.form.values
	return x, refusal
}

func headersTooLarge(r *http.Request) bool {
	size, lines := 0, 0
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(": \r\n") + len(value)
			lines++
		}
	}
	return size >= maxHeaderBytes || lines >= maxHeaderLines
}

func redirectToTLS(r *http.Request) reply {
	status := either(r.Method == http.MethodGet, http.StatusMovedPermanently, http.StatusPermanentRedirect)
	text := http.StatusText(status)
	return reply{status: status, reason: text, body: []byte(text), header: http.Header{"Location": {"https://" + r.Host + r.RequestURI}}}
}

// pause waits in real time, and reports whether the client is still there.
func pause(ctx context.Context, d time.Duration) bool {
	if d <= 0 {
		return true
	}
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// awaitWorker spends a request's time. Proxmox does that whether or not the client still waits.
func (s *Sim) awaitWorker() {
	_ = s.workers.Acquire(context.Background(), 1) // That context never ends.
	defer s.workers.Release(1)
	time.Sleep(s.requestDelay)
}
