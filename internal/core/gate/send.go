package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/audit"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// Do checks a handler's request and sends it. The error is a *Refusal or an *Unconfirmed
// where nothing was sent, and wraps a *client.Error where Proxmox failed.
func (p *Passage) Do(ctx context.Context, op Operation) (client.Reply, error) {
	return p.do(ctx, op, nil, nil)
}

// ReadBack finds out what a write that has been sent did, given Proxmox's answer. Nil says that it cannot tell.
type ReadBack func(reply client.Reply, err error) *audit.Change

// DoAndReadBack is Do with a look at the effect, which the audit log records with the result.
func (p *Passage) DoAndReadBack(ctx context.Context, op Operation, readBack ReadBack) (client.Reply, error) {
	return p.do(ctx, op, nil, readBack)
}

// Worded is a request with its sender's account of what it changes, which a question gives in place of the operation's summary.
type Worded struct {
	Request
	Does string
}

func (p *Passage) do(ctx context.Context, op Operation, carry carrier, readBack ReadBack) (reply client.Reply, err error) {
	worded, isWorded := op.(Worded)
	if isWorded {
		op = worded.Request
	}
	request, err := p.permitted(ctx, op)
	if err == nil {
		request, err = p.preflight(ctx, request)
		request.carry, request.verdict.Does = carry, strings.Trim(request.verdict.Does+". "+worded.Does, ". ")
		// The fences come last, to judge the request as it is sent and on the freshest data, but their refusal comes first.
		err = cmp.Or(request.fence(ctx, p.watch, !p.terms.DryRun || !request.operation.Writes()), err)
	}
	switch {
	case err != nil:
	case request.operation.Writes() || p.terms.Confirm == ConfirmPrivileged:
		reply, err = p.write(ctx, request, readBack)
	case request.verdict.Tier > catalog.TierRead:
		reply, err = p.sendRecorded(ctx, request, nil)
	default:
		reply, err = p.send(ctx, request)
	}
	p.recordRefusal(err, request)
	return reply, err
}

// Check says whether the schema, the policy, the tier and the fences would let a request pass, and writes nothing.
// It leaves out the preflights, which cost requests.
func (p *Passage) Check(ctx context.Context, op Operation) error {
	request, err := p.permitted(ctx, op)
	if err != nil {
		return err
	}
	return request.fence(ctx, p.watch, false)
}

// Destructive says whether the policy holds a request to need a confirmation. It leaves out what a preflight may find.
func (p *Passage) Destructive(op Operation) bool {
	request, err := p.checkAgainstCatalog(op)
	return err == nil && request.verdict.Destructive
}

// permitted holds a request to all the limits that need no look at the cluster.
func (p *Passage) permitted(ctx context.Context, op Operation) (*checked, error) {
	if id := op.OperationID(); !p.terms.Generic && !slices.Contains(p.terms.Operations, id) {
		return nil, LimitPolicy.Refusef("%s does not declare %s; this is a fault of the server, please report it", p.terms.Tool, id)
	}
	if err := p.permitReserved(op.OperationID()); err != nil {
		return nil, err
	}
	request, err := p.check(ctx, op, p.terms.Generic)
	if err != nil {
		return nil, err
	}
	return request, p.permit(request)
}

// Lookup makes a read that the server needs for itself, such as finding a target or following
// a task. It ignores the tool lists, and refuses whatever is not a plain read.
func (p *Passage) Lookup(ctx context.Context, op Operation) (client.Reply, error) {
	request, err := p.check(ctx, op, false)
	if err != nil {
		return client.Reply{}, err
	}
	if request.operation.Writes() || request.verdict.Tier != catalog.TierRead || request.verdict.Refusal != "" || len(request.verdict.Needs) > 0 {
		return client.Reply{}, LimitPolicy.Refusef("%s is not a plain read", request.operation.ID)
	}
	return p.send(ctx, request)
}

func (p *Passage) write(ctx context.Context, request *checked, readBack ReadBack) (client.Reply, error) {
	if doubt := p.doubt.Load(); doubt != nil && request.verdict.Destructive {
		return client.Reply{}, Refusef("%s", *doubt)
	}
	step := p.describe(request)
	p.note(&p.warnings, request.warnings...)
	p.note(&p.unchecked, request.unchecked...)
	if p.terms.DryRun {
		request.assume()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.steps = append(p.steps, step)
		return client.Reply{Data: jsontext.Value("null")}, nil
	}
	if step.Loses != "" && !p.terms.Confirmed && !slices.Contains(p.terms.Approved, step.Key()) {
		return client.Reply{}, &Unconfirmed{Steps: []Step{step}}
	}
	giveBack, err := p.gate.options.Writes.take()
	if err != nil {
		return client.Reply{}, err
	}
	reply, err := p.sendRecorded(ctx, request, readBack)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Limit == LimitAudit {
		giveBack()
	}
	return reply, err
}

func (p *Passage) describe(request *checked) Step {
	step := Step{
		Method:  request.wire.Method,
		Path:    request.wire.Path,
		Params:  p.gate.options.Redactor.Params(request.operation.ID, request.wire.Params),
		Summary: cmp.Or(request.verdict.Does, request.operation.Policy.Summary),
		Request: request.whole(),
	}
	verdict := request.verdict
	switch {
	case p.terms.Confirm == ConfirmExempt:
	case verdict.Destructive:
		step.Loses = verdict.Loses
	case p.terms.Confirm == ConfirmPrivileged && verdict.Tier == catalog.TierAll:
		step.Loses = "it is a request of the highest risk level"
	}
	if step.Loses != "" && !strings.Contains(step.Loses, verdict.Why) {
		step.Loses = fmt.Sprintf("%s (%s)", step.Loses, verdict.Why)
	}
	if step.Loses != "" {
		// Redacted on its own, so that an open quote in it cannot hide the rest of a question.
		step.Loses = p.gate.options.Redactor.Text(strings.Join(append([]string{step.Loses}, p.cautions(request)...), "; "))
	}
	return step
}

func (p *Passage) send(ctx context.Context, request *checked) (reply client.Reply, err error) {
	if request.carry != nil {
		return request.carry(ctx, request)
	}
	if p.terms.TakesTurns && p.gate.options.IsInventory != nil && p.gate.options.IsInventory(request.whole()) {
		reply, err = p.sendInTurn(ctx, request)
	} else {
		reply, err = p.gate.options.Client.Do(ctx, request.wire)
	}
	if err != nil {
		return client.Reply{}, p.explain(ctx, request, err)
	}
	if err := p.checkContent(request, reply.Data); err != nil {
		return client.Reply{}, err
	}
	reply.Data = p.gate.options.Redactor.Reply(request.operation.ID, reply.Data)
	return reply, nil
}

// Recall is Lookup, made once in a call. It is for facts that the call's own writes do not change, such as a node's bridges.
func (p *Passage) Recall(ctx context.Context, op Operation) (client.Reply, error) {
	request, err := Encode(op)
	if err != nil {
		return client.Reply{}, err
	}
	return p.recalled.Get(request.Operation+"?"+request.Params.Encode(), func() (client.Reply, error) { return p.Lookup(ctx, request) })
}
