package http

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
)

const (
	// readinessLifetime is how long one look at Proxmox answers every probe, so that probes cannot be used to load it.
	readinessLifetime = 5 * time.Second
	readinessTimeout  = 4 * time.Second
)

type probeResult struct {
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
}

func serveAlive(w http.ResponseWriter, _ *http.Request) {
	web.WriteJSON(w, http.StatusOK, probeResult{Status: "ok"})
}

type readiness struct {
	check func(context.Context) error

	mu      sync.Mutex
	checked time.Time
	failure error
}

func (p *readiness) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := p.latest(r.Context()); err != nil {
		web.WriteJSON(w, http.StatusServiceUnavailable, probeResult{Status: "unavailable", Reason: err.Error()})
		return
	}
	web.WriteJSON(w, http.StatusOK, probeResult{Status: "ready"})
}

func (p *readiness) latest(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.checked) >= readinessLifetime {
		// A prober that hangs up must not spoil the answer that the others get.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readinessTimeout)
		defer cancel()
		p.failure = p.check(ctx)
		p.checked = time.Now()
	}
	return p.failure
}

// requireToken guards a monitoring route with a bearer token, if one is set.
func requireToken(token string, next http.Handler) http.Handler {
	if token == "" {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !sameSecret(bearerToken(r), token) {
			w.Header().Set("WWW-Authenticate", `Bearer realm="proxmox-mcp"`)
			refuse(w, http.StatusUnauthorized, "invalid_token", "send MCP_HTTP_TOKEN as a bearer token")
			return
		}
		next.ServeHTTP(w, r)
	})
}
