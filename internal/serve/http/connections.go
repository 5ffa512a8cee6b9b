package http

import (
	"context"
	"crypto/tls"
	"math"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Limits on the connections that carry no call: new and idle ones, and those of probes, OAuth and refusals. Anyone can open them.
const (
	maxSpareConnections = 128
	// smallRequestBytes is what each may send of a request. Only maxLargeRequests may send more,
	// since a head of many short lines takes thirty times its bytes.
	smallRequestBytes = 4 << 10
	maxLargeRequests  = 4
	// The graces are how long a connection keeps its seat while another waits for one.
	spareGrace = 500 * time.Millisecond
	largeGrace = 2 * time.Second
	// seatPause is the time between two looks for a seat.
	seatPause = 5 * time.Millisecond
)

// seats bounds a number of connections. A plain limit would let silent ones keep out probes and callers,
// so the one that has sat longest is closed to make room.
type seats struct {
	limit int
	grace time.Duration

	mu    sync.Mutex
	taken []seat
}

type seat struct {
	*connection
	since time.Time
}

// take waits for a seat, and reports whether the connection is still open.
func (s *seats) take(c *connection) bool {
	for !s.try(c) && !c.closed.Load() {
		time.Sleep(seatPause)
	}
	if c.closed.Load() {
		s.leave(c)
		return false
	}
	return true
}

func (s *seats) try(c *connection) bool {
	s.mu.Lock()
	if slices.ContainsFunc(s.taken, c.sitsIn) {
		s.mu.Unlock()
		return true
	}
	if len(s.taken) < s.limit {
		s.taken = append(s.taken, seat{c, time.Now()})
		s.mu.Unlock()
		return true
	}
	oldest := s.taken[0]
	s.mu.Unlock()
	if time.Since(oldest.since) < s.grace {
		return false
	}
	_ = oldest.Close() // It leaves its seats either way.
	return s.try(c)
}

// retake gives a connection the newest seat, even beyond the limit, which the next to come then restores.
func (s *seats) retake(c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(c)
	if !c.closed.Load() {
		s.taken = append(s.taken, seat{c, time.Now()})
	}
}

func (s *seats) leave(c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(c)
}

func (s *seats) remove(c *connection) {
	s.taken = slices.DeleteFunc(s.taken, c.sitsIn)
}

// listener seats each connection before it is served.
type listener struct {
	net.Listener
	spare, large seats
}

func limitConnections(inner net.Listener) *listener {
	return &listener{Listener: inner, spare: seats{limit: maxSpareConnections, grace: spareGrace}, large: seats{limit: maxLargeRequests, grace: largeGrace}}
}

func (l *listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &connection{TCPConn: conn.(*net.TCPConn), listener: l}
	c.allowance.Store(smallRequestBytes)
	l.spare.take(c)
	return c, nil
}

type connection struct {
	*net.TCPConn
	listener *listener
	// allowance is what it may still read of this request before it needs a large seat.
	allowance atomic.Int64
	closed    atomic.Bool
}

func (c *connection) sitsIn(s seat) bool { return s.connection == c }

func (c *connection) Read(p []byte) (int, error) {
	if c.allowance.Load() <= 0 {
		if !c.listener.large.take(c) {
			return 0, net.ErrClosed
		}
		c.allowance.Store(math.MaxInt64)
	}
	n, err := c.TCPConn.Read(p[:min(int64(len(p)), c.allowance.Load())])
	c.allowance.Add(-int64(n))
	return n, err
}

func (c *connection) Close() error {
	c.closed.Store(true)
	c.listener.spare.leave(c)
	c.listener.large.leave(c)
	return c.TCPConn.Close()
}

func connectionOf(conn net.Conn) *connection {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	return conn.(*connection)
}

type connectionKey struct{}

// withConnection is the server's ConnContext.
func withConnection(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, connectionOf(conn))
}

// keepConnection frees a call's connection from the limits above until done. The limit on calls bounds those.
func keepConnection(r *http.Request) (done func()) {
	c := r.Context().Value(connectionKey{}).(*connection)
	c.allowance.Store(math.MaxInt64)
	c.listener.spare.leave(c)
	c.listener.large.leave(c)
	return func() { c.listener.spare.retake(c) }
}

// renewConnection is the server's ConnState. After each answer a connection is as a new one, but it keeps
// a large seat: what it has read with that may hold the next head.
func renewConnection(conn net.Conn, state http.ConnState) {
	if state == http.StateIdle {
		c := connectionOf(conn)
		c.allowance.Store(smallRequestBytes)
		c.listener.spare.retake(c)
	}
}
