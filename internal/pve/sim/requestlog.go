package sim

import (
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"
)

// Request is one entry of the request log. It is entered on arrival, and completed before the reply is sent.
type Request struct {
	Method string
	// Path is decoded, without /api2/json and without empty segments.
	Path string
	// Target is the request line's, as it was sent.
	Target string
	// Operation is an id such as "GET /nodes/{node}/status"; empty where there is none.
	Operation string
	// Params holds the query and the body, without the path's values.
	Params url.Values
	// Header holds the credentials as they were sent.
	Header http.Header
	// User is the user or token that the credentials proved.
	User string
	// Arrived is by the real clock, before any delay.
	Arrived time.Time
	// Status is zero while there is no reply. Reason is an error's reason phrase.
	Status int
	Reason string
	// Errors holds the parameters that a 400 refused.
	Errors map[string]string
	// Valid says that it passed the checks of credentials, privileges and schema.
	Valid bool
	// Unmodelled says that the checks passed, but the operation has no state model.
	Unmodelled bool
	// Fault is the planted fault that met this request.
	Fault FaultKind
}

// Connections counts the connections of all of a simulator's servers.
type Connections struct{ Accepted, Open, Peak int }

type requestLog struct {
	mu          sync.Mutex
	off         bool
	entries     []*Request
	connections Connections
}

// add enters a request, and returns the function that completes the entry.
func (l *requestLog) add(r Request) func(Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.off {
		l.entries = append(l.entries, &r)
	}
	return func(complete Request) {
		l.mu.Lock()
		defer l.mu.Unlock()
		r = complete
	}
}

func (l *requestLog) opened() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.connections.Accepted++
	l.connections.Open++
	l.connections.Peak = max(l.connections.Peak, l.connections.Open)
}

func (l *requestLog) closed() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.connections.Open--
}

// Requests returns the request log, oldest first.
func (s *Sim) Requests() []Request {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return each(s.log.entries, func(r *Request) Request { return *r })
}

// Writes returns the logged requests other than GETs and logins, whether or not they were accepted.
func (s *Sim) Writes() []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool {
		return r.Method == http.MethodGet || r.Operation == loginOperation
	})
}

// ClearRequests empties the request log.
func (s *Sim) ClearRequests() {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	s.log.entries = nil
}

// Connections returns the counts since New.
func (s *Sim) Connections() Connections {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return s.log.connections
}
