package fence

import (
	"context"
	"net/url"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// watch is the fences' work on one call.
type watch struct {
	fences *Fences
	// shared are the facts of judgements on which no request is sent.
	shared *atomic.Pointer[Facts]
	plan   Plan
}

// Watch implements gate.Fence.
func (f *Fences) Watch(cluster gate.Reader) gate.Watch {
	w := &watch{fences: f, shared: new(atomic.Pointer[Facts])}
	w.shared.Store(NewFacts(func(ctx context.Context, operation string, params url.Values) (jsontext.Value, error) {
		reply, err := cluster.Lookup(ctx, gate.Request{Operation: operation, Params: params})
		return reply.Data, err
	}))
	return w
}

func (w *watch) Judge(ctx context.Context, operation *catalog.Operation, params url.Values, sending bool) (assume func(), err error) {
	facts := w.shared.Load()
	if sending {
		facts = facts.Fresh()
	}
	outcome, err := w.fences.Judge(ctx, facts, &w.plan, operation, params)
	return func() { w.plan.Add(outcome) }, err
}

func (w *watch) JudgeEach(ctx context.Context, ids []int) map[int]error {
	return w.fences.Guests(ctx, w.shared.Load(), &w.plan, ids)
}

func (w *watch) Sending() { w.shared.Store(w.shared.Load().Fresh()) }

func (w *watch) Aside() gate.Watch { return &watch{fences: w.fences, shared: w.shared} }
