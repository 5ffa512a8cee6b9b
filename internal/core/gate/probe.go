package gate

import "errors"

// errProbe answers every request of a probe.
var errProbe = errors.New("not sent: the arguments are only being checked")

// Probe begins a call that sends nothing and records nothing. Each of its requests fails,
// and the first one's faults against the schema are kept for BadArguments.
func (g *Gate) Probe(terms Terms) *Session {
	s := g.Open(terms)
	s.probing = true
	return s
}

// BadArguments is why the schema refused a probe's request, or nil.
func (s *Session) BadArguments() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.badArguments
}

func (s *Session) noteProbe(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Limit == LimitArguments && s.badArguments == nil {
		s.badArguments = err
	}
	return errProbe
}
