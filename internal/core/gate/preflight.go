package gate

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/fence"
)

// Preflight looks at the cluster before a write, for what Proxmox would do amiss or in silence. It only reads.
// It may change the draft's parameters, which are then judged anew, or raise its verdict by a Hazard. Its error refuses the write.
type Preflight func(ctx context.Context, session *Session, draft *Draft) error

// Draft is a write that the schema and the policy accept.
type Draft struct {
	Request
	Warnings []string
	// Unchecked names what a preflight could not read, and why.
	Unchecked []string

	hazards []Hazard
}

// Warnf adds a sentence to the dry run, the question and the result.
func (d *Draft) Warnf(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

// Guest is the guest that a request's path addresses or creates. Its Type is AnyGuest where there is none.
func (r Request) Guest() Guest {
	guest := Guest{Node: r.Params.Get("node")}
	guest.ID, _ = strconv.Atoi(r.Params.Get("vmid"))
	for _, kind := range []GuestType{VM, Container} {
		if strings.Contains(r.Operation, " /nodes/{node}/"+string(kind)) {
			guest.Type = kind
		}
	}
	return guest
}

// preflight returns the request as its preflights leave it.
func (s *Session) preflight(ctx context.Context, request *checked) (*checked, error) {
	names := request.operation.Policy.Preflight
	if len(names) == 0 {
		return request, nil
	}
	draft := Draft{Request: Request{Operation: request.operation.ID, Params: maps.Clone(request.params)}}
	for _, name := range names {
		if err := s.gate.options.Preflights[name](ctx, s, &draft); err != nil {
			return request, err
		}
	}
	if !sameParams(draft.Params, request.params) {
		completed, err := s.permitted(ctx, draft.Request)
		if err != nil {
			return request, err
		}
		request = completed
	}
	request.warnings, request.unchecked = draft.Warnings, draft.Unchecked
	for _, hazard := range draft.hazards {
		if err := s.weigh(request, hazard); err != nil {
			return request, err
		}
	}
	return request, nil
}

func sameParams(a, b url.Values) bool { return maps.EqualFunc(a, b, slices.Equal) }

// Foresee refuses a job before its first write for what a later one would meet. Each is judged on the guests as those
// before it would leave them. Nothing is sent, and the first one's preflights are left for when it is.
func (s *Session) Foresee(ctx context.Context, first Operation, later ...Operation) error {
	var plan fence.Plan
	facts := s.planningFacts()
	for i, op := range append([]Operation{first}, later...) {
		request, err := s.permitted(ctx, op)
		if err == nil && i > 0 {
			request, err = s.preflight(ctx, request)
		}
		if err == nil {
			err = s.fence(ctx, facts, &plan, request)
		}
		if err != nil {
			return err
		}
		plan.Add(request.outcome)
	}
	return nil
}

// Warnf adds a sentence to the call's result, and to the question about each later write.
func (s *Session) Warnf(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	s.note(&s.warnings, warning)
	s.note(&s.general, warning)
}

// Warnings lists what the call's result must say beside its data, and what its preflights could not read.
func (s *Session) Warnings() (warnings, unchecked []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.warnings), slices.Clone(s.unchecked)
}

// note adds to one of the session's lists what it does not hold yet.
func (s *Session) note(list *[]string, lines ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, line := range lines {
		if !slices.Contains(*list, line) {
			*list = append(*list, line)
		}
	}
}

// cautions are what a question about the request must say besides its policy's words.
func (s *Session) cautions(request *checked) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	cautions := slices.Concat(s.general, request.warnings)
	for _, gap := range request.unchecked {
		cautions = append(cautions, "not checked: "+gap)
	}
	return cautions
}
