package sim

import (
	"bufio"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/loopback"
)

const (
	idleTimeout           = 5 * time.Second
	requestsPerConnection = 100
	tlsHandshakeByte      = 0x16
)

// Server is a simulator listening on a port.
type Server struct {
	// URL is https://host:port, and Address is host:port.
	URL, Address string
	// Fingerprint is the certificate's SHA-256, as Proxmox prints it.
	Fingerprint string
	// CertPEM is the self-signed certificate, valid for localhost and the loopback addresses.
	CertPEM []byte

	http *http.Server
}

// Start serves the simulator over TLS on a free loopback port. Each call gives another
// address of the same cluster, with its own certificate.
func (s *Sim) Start() (*Server, error) { return s.Listen("127.0.0.1:0") }

// Listen is Start on a chosen address.
func (s *Sim) Listen(address string) (*Server, error) {
	socket, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if err != nil {
		return nil, err
	}
	return s.Serve(socket)
}

// Serve is Start on a listener, which it closes in the end.
func (s *Sim) Serve(socket net.Listener) (*Server, error) {
	certificate, err := loopback.Certificate("pvesim")
	if err != nil {
		_ = socket.Close()
		return nil, fmt.Errorf("make the simulator's certificate: %w", err)
	}
	der := certificate.Certificate[0]
	server := &Server{
		URL:         "https://" + socket.Addr().String(),
		Address:     socket.Addr().String(),
		Fingerprint: fingerprint(der),
		CertPEM:     pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		http: &http.Server{
			Handler:           s,
			IdleTimeout:       idleTimeout,
			ReadHeaderTimeout: idleTimeout,
			ErrorLog:          log.New(io.Discard, "", 0),
			ConnContext: func(ctx context.Context, c net.Conn) context.Context {
				return context.WithValue(ctx, connectionKey{}, c)
			},
		},
	}
	// Over a pipe, which has no buffer, a session ticket would block the handshake.
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12, SessionTicketsDisabled: true}
	go func() { _ = server.http.Serve(listener{socket, config, &s.log}) }() // ends at Close
	return server, nil
}

// Close stops listening and drops every connection, stalled ones included.
func (s *Server) Close() { _ = s.http.Close() }

func fingerprint(content []byte) string {
	return strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(content)), " ", ":")
}

type listener struct {
	net.Listener
	config *tls.Config
	log    *requestLog
}

func (l listener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.log.opened()
	c := &connection{Conn: socket, closed: sync.OnceFunc(l.log.closed)}
	c.stream = sync.OnceValue(func() net.Conn {
		peeked := peekedConn{socket, bufio.NewReader(socket)}
		if first, err := peeked.reader.Peek(1); err == nil && first[0] == tlsHandshakeByte {
			return tls.Server(peeked, l.config)
		}
		c.plain = true
		return peeked
	})
	return c, nil
}

type connectionKey struct{}

// connection speaks TLS or plain HTTP, whichever the client begins with, as port 8006 does.
type connection struct {
	net.Conn
	stream   func() net.Conn
	closed   func()
	plain    bool
	requests int
}

func (c *connection) Read(p []byte) (int, error)  { return c.stream().Read(p) }
func (c *connection) Write(p []byte) (int, error) { return c.stream().Write(p) }

func (c *connection) Close() error {
	c.closed()
	return c.Conn.Close()
}

// connectionOf returns a fresh connection for a request that came through another server.
func connectionOf(r *http.Request) *connection {
	if c, ok := r.Context().Value(connectionKey{}).(*connection); ok {
		return c
	}
	return &connection{}
}

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
