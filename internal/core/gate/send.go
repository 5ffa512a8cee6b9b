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
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/fence"
)

// Do checks a handler's request and sends it. The error is a *Refusal or an *Unconfirmed
// where nothing was sent, and wraps a *client.Error where Proxmox failed.
func (s *Session) Do(ctx context.Context, op Operation) (client.Reply, error) {
	return s.DoAndReadBack(ctx, op, nil)
}

// ReadBack finds out what a write that has been sent did, given Proxmox's answer. Nil says that it cannot tell.
type ReadBack func(reply client.Reply, err error) *audit.Change

// DoAndReadBack is Do with a look at the effect, which the audit log records with the result.
func (s *Session) DoAndReadBack(ctx context.Context, op Operation, readBack ReadBack) (reply client.Reply, err error) {
	request, err := s.permitted(ctx, op)
	if err == nil {
		request, err = s.preflight(ctx, request)
		// The fences come last, to judge the request as it is sent and on the freshest data, but their refusal comes first.
		err = cmp.Or(s.fence(ctx, s.sendingFacts(request), &s.plan, request), err)
	}
	switch {
	case err != nil:
	case request.operation.Writes() || s.terms.Confirm == ConfirmPrivileged:
		reply, err = s.write(ctx, request, readBack)
	case request.verdict.Tier > catalog.TierRead:
		reply, err = s.sendRecorded(ctx, request, nil)
	default:
		reply, err = s.send(ctx, request)
	}
	s.recordRefusal(err, request)
	return reply, err
}

// Check says whether the schema, the policy, the tier and the fences would let a request pass, and writes nothing.
// It leaves out the preflights, which cost requests.
func (s *Session) Check(ctx context.Context, op Operation) error {
	request, err := s.permitted(ctx, op)
	if err != nil {
		return err
	}
	return s.fence(ctx, s.planningFacts(), &s.plan, request)
}

// Destructive says whether the policy holds a request to need a confirmation. It leaves out what a preflight may find.
func (s *Session) Destructive(op Operation) bool {
	request, err := s.checkAgainstCatalog(op)
	return err == nil && request.verdict.Destructive
}

// permitted holds a request to all the limits that need no look at the cluster.
func (s *Session) permitted(ctx context.Context, op Operation) (*checked, error) {
	if id := op.OperationID(); !s.terms.Generic && !slices.Contains(s.terms.Operations, id) {
		return nil, LimitPolicy.Refusef("%s does not declare %s; this is a fault of the server, please report it", s.terms.Tool, id)
	}
	request, err := s.check(ctx, op, s.terms.Generic)
	if err != nil {
		return nil, err
	}
	return request, s.permit(request)
}

// Lookup makes a read that the server needs for itself, such as finding a guest or following
// a task. It ignores the tool lists, and refuses whatever is not a plain read.
func (s *Session) Lookup(ctx context.Context, op Operation) (client.Reply, error) {
	request, err := s.check(ctx, op, false)
	if err != nil {
		return client.Reply{}, err
	}
	if request.operation.Writes() || request.verdict.Tier != catalog.TierRead || request.verdict.Refusal != "" || len(request.verdict.Needs) > 0 {
		return client.Reply{}, LimitPolicy.Refusef("%s is not a plain read", request.operation.ID)
	}
	return s.send(ctx, request)
}

func (s *Session) write(ctx context.Context, request *checked, readBack ReadBack) (client.Reply, error) {
	if doubt := s.doubtAboutGuest(); doubt != "" && request.verdict.Destructive {
		return client.Reply{}, Refusef("%s", doubt)
	}
	step := s.describe(request)
	s.note(&s.warnings, request.warnings...)
	s.note(&s.unchecked, request.unchecked...)
	if s.terms.DryRun {
		s.plan.Add(request.outcome)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.steps = append(s.steps, step)
		return client.Reply{Data: jsontext.Value("null")}, nil
	}
	if step.Loses != "" && !s.terms.Confirmed && !slices.Contains(s.terms.Approved, step.Key()) {
		return client.Reply{}, &Unconfirmed{Steps: []Step{step}}
	}
	giveBack, err := s.gate.options.Writes.take()
	if err != nil {
		return client.Reply{}, err
	}
	reply, err := s.sendRecorded(ctx, request, readBack)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Limit == LimitAudit {
		giveBack()
	}
	return reply, err
}

func (s *Session) describe(request *checked) Step {
	step := Step{
		Method:  request.wire.Method,
		Path:    request.wire.Path,
		Params:  s.gate.options.Redactor.Params(request.operation.ID, request.wire.Params),
		Summary: request.operation.Policy.Summary,
		object:  objectOf(request),
	}
	step.Targets, step.Involved = fence.Named(request.operation, request.params)
	verdict := request.verdict
	switch {
	case s.terms.Confirm == ConfirmExempt:
	case verdict.Destructive:
		step.Loses = verdict.Loses
	case s.terms.Confirm == ConfirmPrivileged && verdict.Tier == catalog.TierAll:
		step.Loses = "it is a request of the highest risk level"
	}
	if step.Loses != "" && !strings.Contains(step.Loses, verdict.Why) {
		step.Loses = fmt.Sprintf("%s (%s)", step.Loses, verdict.Why)
	}
	if step.Loses != "" {
		// Redacted on its own, so that an open quote in it cannot hide the rest of a question.
		step.Loses = s.gate.options.Redactor.Text(strings.Join(append([]string{step.Loses}, s.cautions(request)...), "; "))
	}
	return step
}

func (s *Session) send(ctx context.Context, request *checked) (reply client.Reply, err error) {
	if s.terms.TakesTurns && listsGuests(request) {
		reply, err = s.sendInTurn(ctx, request)
	} else {
		reply, err = s.gate.options.Client.Do(ctx, request.wire)
	}
	if err != nil {
		return client.Reply{}, s.explain(ctx, request, err)
	}
	if err := s.checkContent(request, reply.Data); err != nil {
		return client.Reply{}, err
	}
	reply.Data = s.gate.options.Redactor.Reply(request.operation.ID, reply.Data)
	return reply, nil
}
