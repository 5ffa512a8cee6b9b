package fence

import (
	"context"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// watch is the fences' work on one call. It is safe for concurrent use.
type watch struct {
	fences *Fences
	// shared are the facts of judgements on which no request is sent.
	shared *atomic.Pointer[facts]
	// plan holds, by id, the guests as the earlier steps of a dry run would have left them, so that a later step is judged on those.
	plan sync.Map
}

// Watch implements gate.Fence.
func (f *Fences) Watch(cluster gate.Reader) gate.Watch {
	w := &watch{fences: f, shared: new(atomic.Pointer[facts])}
	w.shared.Store(&facts{callFacts: &callFacts{cluster: cluster}})
	return w
}

func (w *watch) begin() *judgement {
	return &judgement{Fences: w.fences, facts: w.shared.Load(), plan: &w.plan, touched: map[int]guest{}}
}

// Judge returns an error, in words for the caller, unless every guest that a request affects is
// within the fences before and after it. request holds the path values too.
func (w *watch) Judge(ctx context.Context, operation *catalog.Operation, request url.Values, sending bool) (assume func(), err error) {
	if w.fences == nil || !operation.Writes() && len(operation.Policy.Affects) == 0 {
		return func() {}, nil
	}
	j := w.begin()
	if j.operation, j.request = operation, request; sending {
		j.facts = j.fresh()
	}
	abreast.Run(append(j.foreseenReads(ctx), func() { err = j.effects(ctx) })...)
	if err != nil {
		return func() {}, explain(err)
	}
	touched := j.touched // The step keeps these, and not the whole judgement.
	return func() {
		for id, g := range touched {
			w.plan.Store(id, g)
		}
	}, nil
}

func (w *watch) JudgeEach(ctx context.Context, ids []int) map[int]error {
	fenced := map[int]error{}
	if w.fences == nil {
		return fenced
	}
	for i, err := range w.begin().touchEach(ctx, ids) {
		if err != nil {
			fenced[ids[i]] = explain(err)
		}
	}
	return fenced
}

func (w *watch) Sending() { w.shared.Store(w.shared.Load().fresh()) }

func (w *watch) Aside() gate.Watch { return &watch{fences: w.fences, shared: w.shared} }
