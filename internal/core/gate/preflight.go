package gate

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
)

// Preflight looks at the cluster before a write, for what Proxmox would do amiss or in silence. It only reads.
// It may change the draft's parameters, which are then judged anew, or raise its verdict by a Hazard. Its error refuses the write.
type Preflight func(ctx context.Context, cluster Reader, draft *Draft) error

// Draft is a write that the schema and the policy accept.
type Draft struct {
	Request
	Warnings []string
	// Unchecked names what a preflight could not read, and why.
	Unchecked []string

	hazards []Hazard
	passage *Passage
}

// DryRun says that the write will not be sent.
func (d *Draft) DryRun() bool { return d.passage.DryRun() }

// Warnf adds a sentence to the dry run, the question and the result.
func (d *Draft) Warnf(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

// preflight returns the request as its preflights leave it.
func (p *Passage) preflight(ctx context.Context, request *checked) (*checked, error) {
	names := request.operation.Policy.Preflight
	if len(names) == 0 {
		return request, nil
	}
	draft := Draft{Request: Request{Operation: request.operation.ID, Params: maps.Clone(request.params)}, passage: p}
	for _, name := range names {
		if err := p.gate.options.Preflights[name](ctx, p, &draft); err != nil {
			return request, err
		}
	}
	if !sameParams(draft.Params, request.params) {
		completed, err := p.permitted(ctx, draft.Request)
		if err != nil {
			return request, err
		}
		request = completed
	}
	request.warnings, request.unchecked = draft.Warnings, draft.Unchecked
	for _, hazard := range draft.hazards {
		if err := p.weigh(request, hazard); err != nil {
			return request, err
		}
	}
	return request, nil
}

func sameParams(a, b url.Values) bool { return maps.EqualFunc(a, b, slices.Equal) }

// Foresee refuses a job before its first write for what a later one would meet. Each is judged on the cluster as those
// before it would leave it. Nothing is sent, and the first one's preflights are left for when it is.
func (p *Passage) Foresee(ctx context.Context, first Operation, later ...Operation) error {
	watch := p.watch.Aside()
	for i, op := range append([]Operation{first}, later...) {
		request, err := p.permitted(ctx, op)
		if err == nil && i > 0 {
			request, err = p.preflight(ctx, request)
		}
		if err == nil {
			err = request.fence(ctx, watch, false)
		}
		if err != nil {
			return err
		}
		request.assume()
	}
	return nil
}

// Warnf adds a sentence to the call's result, and to the question about each later write.
func (p *Passage) Warnf(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	p.note(&p.warnings, warning)
	p.note(&p.general, warning)
}

// Warnings lists what the call's result must say beside its data, and what its preflights could not read.
func (p *Passage) Warnings() (warnings, unchecked []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.warnings), slices.Clone(p.unchecked)
}

// note adds to one of the session's lists what it does not hold yet.
func (p *Passage) note(list *[]string, lines ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, line := range lines {
		if !slices.Contains(*list, line) {
			*list = append(*list, line)
		}
	}
}

// cautions are what a question about the request must say besides its policy's words.
func (p *Passage) cautions(request *checked) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	cautions := slices.Concat(p.general, request.warnings)
	for _, gap := range request.unchecked {
		cautions = append(cautions, "not checked: "+gap)
	}
	return cautions
}
