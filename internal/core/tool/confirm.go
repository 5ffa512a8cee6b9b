package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// ConfirmMode says who confirms a destructive request.
type ConfirmMode string

// The modes. Only ConfirmHuman is a limit on the model; the others stop slips.
const (
	ConfirmAuto     ConfirmMode = "auto"
	ConfirmArgument ConfirmMode = "argument"
	ConfirmHuman    ConfirmMode = "human"
)

// maxQuestion is the most that a person is asked to read.
const maxQuestion = 8000

// Question asks the person behind a client to confirm.
type Question struct {
	Message string
	// State comes back with the answer. It is signed, and binds the answer to this call.
	State string
}

// Answer is the person's reply.
type Answer struct {
	Accepted bool
	State    string
}

// confirmAndRun runs the handler, unless that takes a confirmation which the call lacks.
// Nothing is written before a question.
func (r *Runtime) confirmAndRun(ctx context.Context, in *admitted) (Outcome, error) {
	terms := r.terms(in)
	terms.Confirmed = r.options.Confirm != ConfirmHuman && argument[string](in.args, ArgConfirm) == "YES"
	terms.Approved = r.carriedApproval(in)
	if in.Answer != nil && !terms.DryRun {
		if !in.Answer.Accepted {
			return Outcome{}, gate.LimitConfirmation.Refusef("%s was not confirmed, so nothing was changed; do not repeat it unless the user asks", in.Tool.Name)
		}
		shown, err := r.sealer.open(in.Answer.State, in.binding())
		if err != nil {
			return Outcome{}, gate.LimitConfirmation.Refusef("the confirmation %v, so nothing was changed; call %s again to be asked anew", err, in.Tool.Name)
		}
		if err := in.cluster.Open(terms).Recognise(ctx, shown.Witnesses); err != nil {
			return Outcome{}, gate.LimitConfirmation.Refusef("nothing was changed: %v; call %s again to be asked anew", err, in.Tool.Name)
		}
		terms.Approved = slices.Compact(slices.Sorted(slices.Values(append(terms.Approved, shown.Steps...))))
	}
	call, result, err := r.run(ctx, in, terms)
	if unconfirmed, ok := errors.AsType[*gate.Unconfirmed](err); ok && !call.passage.Wrote() {
		return r.ask(ctx, in, call, unconfirmed.Steps)
	}
	if err != nil {
		return Outcome{}, err
	}
	return r.present(call, result), nil
}

// ConfirmFirst has one question about all of a handler's writes come before the first of them, by running the handler
// as a dry run. The handler returns its error. One that writes once has no need of it: the gate stops that write.
func (c *Call) ConfirmFirst(ctx context.Context) error {
	if c.rehearse == nil {
		return nil
	}
	return c.rehearse(ctx)
}

func (r *Runtime) rehearse(ctx context.Context, in *admitted, terms gate.Terms, call *Call) error {
	terms.DryRun = true
	call.passage.EndTurn()
	rehearsal, _, err := r.run(ctx, in, terms)
	defer rehearsal.passage.EndTurn()
	steps := slices.DeleteFunc(rehearsal.passage.Steps(), func(step gate.Step) bool { return step.Loses == "" })
	switch {
	case ctx.Err() != nil:
		// Calling again as it is would end the same way.
		return fmt.Errorf("nothing was changed: %w, and not every write has been looked at for the question; "+
			"choose fewer, and leave out those that do not answer", context.Cause(ctx))
	case err != nil || !slices.ContainsFunc(steps, func(step gate.Step) bool { return !slices.Contains(terms.Approved, step.Key()) }):
		return err
	}
	return &gate.Unconfirmed{Steps: steps}
}

// binding is what an answer is good for, apart from the steps that it approves.
func (in *admitted) binding() []byte {
	return encode([]string{in.caller.Name, in.cluster.Name(), in.Tool.Name, string(encode(in.args))})
}

func (r *Runtime) ask(ctx context.Context, in *admitted, call *Call, steps []gate.Step) (Outcome, error) {
	subjects, unlisted := call.Target.Subjects(ctx, call, steps)
	call.passage.EndTurn()
	whole := describeStakes(call, steps, subjects)
	// A refusal keeps room for its remedy. A person sees all or is not asked: a cut could hide the harmful part.
	stakes := shape.Shorten(whole, maxFailure/2)
	canAsk := in.CanAsk && r.options.Confirm != ConfirmArgument
	switch {
	case in.Answer != nil:
		return Outcome{}, gate.LimitConfirmation.Refusef("the target has changed since the question, so nothing was changed; now %s; call it again to be asked anew", stakes)
	case canAsk && len(whole) > maxQuestion:
		return Outcome{}, gate.LimitConfirmation.Refusef("nothing was changed: the request is too long to show to a person for confirmation; split it into smaller ones")
	case canAsk:
		var reads []gate.Witness
		for _, about := range subjects {
			reads = append(reads, about.Witnesses...)
		}
		witnesses, err := call.passage.Witnesses(ctx, reads)
		if err = cmp.Or(unlisted, err); err != nil {
			return Outcome{}, fmt.Errorf("nothing was changed, and no one was asked: %w", err)
		}
		shown := approval{Witnesses: witnesses}
		for _, step := range steps {
			shown.Steps = append(shown.Steps, step.Key())
		}
		return Outcome{Question: &Question{Message: r.sentence(whole, 2*maxQuestion) + ". Go ahead?", State: r.sealer.seal(shown, in.binding())}}, nil
	case r.options.Confirm == ConfirmHuman:
		return Outcome{}, gate.LimitConfirmation.Refusef("nothing was changed: %s; that takes a person's confirmation (PROXMOX_CONFIRM=human), and this client cannot ask for one", stakes)
	default:
		return Outcome{}, gate.LimitConfirmation.Refusef(`nothing was changed: %s; if the user agrees, repeat the call with %s="YES"`, stakes, ArgConfirm)
	}
}

// describeStakes names the targets and what is lost. Steps that differ only in their target are told once.
func describeStakes(call *Call, steps []gate.Step, subjects []Subjects) string {
	var kinds []string
	targets := map[string][]string{}
	for i, step := range steps {
		kind := fmt.Sprintf("%q (%s)", step.Summary, step.Loses)
		if targets[kind] == nil {
			kinds = append(kinds, kind)
		}
		targets[kind] = append(targets[kind], describeTarget(step, subjects[i]))
	}
	for i, kind := range kinds {
		if count := len(targets[kind]); count > 1 {
			kinds[i] += fmt.Sprintf(" %d times", count)
		}
		kinds[i] += ", on " + strings.Join(targets[kind], ", ")
	}
	where := ""
	if len(call.runtime.sides[call.Tool.Product].Gates) > 1 {
		where = " in " + call.Gate().Dialect().Whole + " " + call.Gate().Name()
	}
	return call.Tool.Name + where + " would carry out " + strings.Join(kinds, "; and ")
}

func describeTarget(step gate.Step, about Subjects) string {
	request := step.Method + " " + step.Path
	for _, name := range slices.Sorted(maps.Keys(step.Params)) {
		for _, value := range step.Params[name] {
			request += fmt.Sprintf(" %s=%q", name, value)
		}
	}
	text := strings.TrimSpace(about.Aimed + " [" + request + "]")
	if about.Involved != "" {
		text += ", which also involves " + about.Involved
	}
	return text
}
