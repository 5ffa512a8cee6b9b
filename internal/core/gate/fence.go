package gate

import (
	"context"
	"net/url"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/fence"
)

// Fenced returns a *Refusal for each of these guests that the fences would keep any write from.
// It writes nothing, and costs nothing where there are no fences. Check judges a particular request.
func (s *Session) Fenced(ctx context.Context, ids ...int) map[int]error {
	fenced := s.gate.options.Fences.Guests(ctx, s.planningFacts(), &s.plan, ids)
	for id, reason := range fenced {
		fenced[id] = LimitFence.Refusef("%v", reason)
	}
	return fenced
}

// planningFacts are for a judgement on which no request is sent. They are shared from one write of the call to the next.
func (s *Session) planningFacts() *fence.Facts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.facts
}

// sendingFacts are for the judgement of a request that is sent if it passes.
func (s *Session) sendingFacts(request *checked) *fence.Facts {
	if s.terms.DryRun && request.operation.Writes() {
		return s.planningFacts()
	}
	return s.planningFacts().Fresh()
}

func (s *Session) fence(ctx context.Context, facts *fence.Facts, plan *fence.Plan, request *checked) (err error) {
	request.outcome, err = s.gate.options.Fences.Judge(ctx, facts, plan, request.operation, request.params)
	if err != nil {
		return LimitFence.Refusef("%s %s is refused: %v", request.wire.Method, request.wire.Path, err)
	}
	return nil
}

func (s *Session) readFact(ctx context.Context, operation string, params url.Values) (jsontext.Value, error) {
	reply, err := s.Lookup(ctx, Request{Operation: operation, Params: params})
	return reply.Data, err
}
