package gate

import "errors"

// errProbe answers every request of a probe.
var errProbe = errors.New("not sent: the arguments are only being checked")

// Probe begins a call that sends nothing and records nothing. Each of its requests fails,
// and the first one's faults against the schema are kept for BadArguments.
func (g *Gate) Probe(terms Terms) *Passage {
	p := g.Open(terms)
	p.probing = true
	return p
}

// BadArguments is why the schema refused a probe's request, or nil.
func (p *Passage) BadArguments() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.badArguments
}

func (p *Passage) noteProbe(err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Limit == LimitArguments && p.badArguments == nil {
		p.badArguments = err
	}
	return errProbe
}
