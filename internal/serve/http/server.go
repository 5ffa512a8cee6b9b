// Package http serves MCP over stateless Streamable HTTP, and decides who the caller is.
package http

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
	"github.com/proxmox-mcp/proxmox-mcp/internal/serve/oauth"
)

// Limits on a connection.
const (
	maxHeaderBytes = 64 << 10
	maxHeaderLines = 256
	headerTimeout  = 10 * time.Second
	readTimeout    = 30 * time.Second
	writeTimeout   = 10 * time.Minute
	idleTimeout    = 2 * time.Minute
	// stopTimeout is longer than any call waits for a task.
	stopTimeout = time.Minute
)

// Options configures a Server. With no tokens, OAuth or OIDC, anyone may call.
type Options struct {
	HTTP
	OAuth oauth.Settings
	OIDC  OIDC
	// Tier is the server's, and so the highest that the consent page offers.
	Tier catalog.Tier
	// Title names the product, and Grants says on that page what each tier allows.
	Title  string
	Grants map[catalog.Tier]string

	// ServerFor returns the MCP server for callers of a tier.
	ServerFor func(catalog.Tier) *mcp.Server
	// Ready reports whether Proxmox answers. Anyone can read its error.
	Ready func(context.Context) error
	// MetricsHandler, if set, is served at /metrics: to the holder of HealthToken, or without one to callers.
	MetricsHandler http.Handler
	Logger         *slog.Logger
	// Stderr is told a password that was made at start-up, which must not depend on the log's level or follow it elsewhere.
	Stderr io.Writer
}

// HTTP configures the listener.
type HTTP struct {
	Host string
	// Port is 0 for any free one.
	Port int
	// Path starts with a slash.
	Path                         string
	JSONResponse                 bool
	AllowedHosts, AllowedOrigins []string
	// PublicURL has no final slash.
	PublicURL string
	// TLSCertFile and TLSKeyFile are both set, or neither.
	TLSCertFile, TLSKeyFile string
	MaxBodyBytes, MaxCalls  int
	// Tokens guard the MCP endpoint. Their names differ, and so do their secrets.
	Tokens []BearerToken
	// HealthToken guards /health and /metrics, and nothing else.
	HealthToken string
	Metrics     bool
}

// Server is a bound listener and its routes.
type Server struct {
	http     *http.Server
	listener net.Listener
	url      string
	log      *slog.Logger
}

// Listen checks the options and binds the port. The port stays open until Serve returns.
func Listen(options Options) (*Server, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	// One HTTP/2 connection carries hundreds of requests, which would pass the limits on connections.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	s := &Server{log: options.Logger, http: &http.Server{
		Protocols: &protocols, ConnContext: withConnection, ConnState: renewConnection,
		MaxHeaderBytes: maxHeaderBytes, ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout,
		WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		// These are mostly scanners' failed handshakes.
		ErrorLog: slog.NewLogLogger(options.Logger.Handler(), slog.LevelDebug),
	}}
	scheme := "http://"
	if options.TLSCertFile != "" {
		cert := &certificate{certFile: options.TLSCertFile, keyFile: options.TLSKeyFile, log: s.log}
		if err := cert.load(); err != nil {
			return nil, err
		}
		scheme, s.http.TLSConfig = "https://", &tls.Config{GetCertificate: cert.get}
	}
	socket, err := net.Listen("tcp", net.JoinHostPort(options.Host, strconv.Itoa(options.Port)))
	if err != nil {
		return nil, fmt.Errorf("%w; check PROXMOX_MCP_HOST and PROXMOX_MCP_PORT", err)
	}
	s.listener = limitConnections(socket)
	bound := scheme + net.JoinHostPort(options.Host, strconv.Itoa(s.listener.Addr().(*net.TCPAddr).Port))
	s.url = bound + cmp.Or(options.Path, "/")
	if s.http.Handler, err = routes(options, bound); err != nil {
		return nil, errors.Join(err, s.listener.Close())
	}
	return s, nil
}

// Check tidies the options, and refuses those that do not fit together. It binds and opens nothing.
func (o *Options) Check() error {
	o.Host = strings.Trim(o.Host, "[]")
	o.Path = strings.TrimSuffix(o.Path, "/")
	o.PublicURL = strings.TrimSuffix(strings.TrimSuffix(o.PublicURL, "/"), o.Path)
	unusual := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`{}%?#"\`, r) }
	reserved := []string{"/healthz", "/readyz", "/health", "/metrics", "/authorize", "/token", "/register", "/revoke"}
	exposed := !web.IsLoopback(o.Host)
	switch {
	case slices.Contains(reserved, o.Path) || strings.ContainsFunc(o.Path, unusual) || strings.Contains(o.Path+"/", "//") || strings.Contains(o.Path, "/."):
		return fmt.Errorf("PROXMOX_MCP_PATH must be a plain path such as /mcp, and none of %s", strings.Join(reserved, ", "))
	case exposed && len(o.AllowedHosts) == 0 && o.PublicURL == "":
		return fmt.Errorf("listening on %s, beyond loopback, needs PROXMOX_MCP_ALLOWED_HOSTS: the host names that clients use, or * to turn the Host and Origin checks off", o.Host)
	case exposed && o.OAuth.Enabled && o.PublicURL == "":
		return errors.New("OAuth beyond loopback needs MCP_PUBLIC_URL: the https:// address at which clients reach this server")
	}
	return nil
}

func routes(options Options, bound string) (http.Handler, error) {
	guarded := http.NewServeMux()
	guard := newGuard(options.AllowedHosts, options.AllowedOrigins, options.PublicURL)
	callers, err := newCallers(options, bound)
	if err != nil {
		return nil, err
	}
	if exposed := guard.reachesOut() || !web.IsLoopback(options.Host); exposed && callers.open() {
		options.Logger.Warn("no authentication is set and hosts beyond loopback can connect: anyone who reaches this server can use its tools; " +
			"set PROXMOX_MCP_AUTH_TOKEN, MCP_OAUTH or PROXMOX_MCP_OIDC_ISSUER")
	}
	callers.mount(guarded)
	endpoint := callers.require(newEndpoint(options))
	guarded.Handle(options.Path+"/{$}", endpoint)
	if options.Path != "" {
		guarded.Handle(options.Path, endpoint)
	}

	// Probes and scrapers use whatever address the orchestrator gave the container, so their Host is not checked.
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", serveAlive)
	mux.Handle("GET /readyz", &readiness{check: options.Ready})
	mux.Handle("GET /health", requireToken(options.HealthToken, http.HandlerFunc(serveAlive)))
	if options.MetricsHandler != nil {
		metrics := callers.require(options.MetricsHandler)
		if options.HealthToken != "" {
			metrics = requireToken(options.HealthToken, options.MetricsHandler)
		}
		mux.Handle("GET /metrics", metrics)
	}
	mux.Handle("/", guard.wrap(guarded))
	return limitHeaderLines(mux), nil
}

// limitHeaderLines keeps a head of many short lines from lying in memory for as long as a call runs.
func limitHeaderLines(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lines := 0
		for _, values := range r.Header {
			lines += len(values)
		}
		if lines > maxHeaderLines {
			refuse(w, http.StatusRequestHeaderFieldsTooLarge, "too_large", fmt.Sprintf("the request has more than %d headers", maxHeaderLines))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// URL is the MCP endpoint at the address that was bound.
func (s *Server) URL() string { return s.url }

// Serve answers until ctx ends. It then takes no new request, and lets the running ones finish.
func (s *Server) Serve(ctx context.Context) error {
	s.log.Info("serving MCP over HTTP", "url", s.url)
	failed := make(chan error, 1)
	go func() {
		if s.http.TLSConfig != nil {
			failed <- s.http.ServeTLS(s.listener, "", "")
		} else {
			failed <- s.http.Serve(s.listener)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.log.Info("stopping once the running calls have finished")
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if err := s.http.Shutdown(patience); err != nil {
		return errors.Join(fmt.Errorf("calls were still running after %s: %w", stopTimeout, err), s.http.Close())
	}
	<-failed
	return nil
}
