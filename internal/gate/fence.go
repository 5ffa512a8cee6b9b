package gate

import (
	"context"
	"net/url"

	"github.com/go-json-experiment/json/jsontext"
)

// Fenced returns a *Refusal for each of these guests that the fences would keep any write from.
// It writes nothing, and costs nothing where there are no fences. Check judges a particular request.
func (s *Session) Fenced(ctx context.Context, ids ...int) map[int]error {
	fenced := s.gate.options.Fences.Guests(ctx, s.readFact, &s.plan, ids)
	for id, reason := range fenced {
		fenced[id] = LimitFence.Refusef("%v", reason)
	}
	return fenced
}

func (s *Session) fence(ctx context.Context, request *checked) (err error) {
	request.outcome, err = s.gate.options.Fences.Judge(ctx, s.readFact, &s.plan, request.operation, request.params)
	if err != nil {
		return LimitFence.Refusef("%s %s is refused: %v", request.wire.Method, request.wire.Path, err)
	}
	return nil
}

func (s *Session) readFact(ctx context.Context, operation string, params url.Values) (jsontext.Value, error) {
	reply, err := s.Lookup(ctx, Request{Operation: operation, Params: params})
	return reply.Data, err
}
