package tool

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/shape"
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
	if in.Answer != nil && !terms.DryRun {
		if !in.Answer.Accepted {
			return Outcome{}, gate.LimitConfirmation.Refusef("%s was not confirmed, so nothing was changed; do not repeat it unless the user asks", in.Tool.Name)
		}
		var err error
		if terms.Approved, err = r.sealer.open(in.Answer.State, in.binding()); err != nil {
			return Outcome{}, gate.LimitConfirmation.Refusef("the confirmation %v, so nothing was changed; call %s again to be asked anew", err, in.Tool.Name)
		}
	}
	if r.needsRehearsal(in, terms) {
		rehearsal := terms
		rehearsal.DryRun = true
		call, _, err := r.run(ctx, in, rehearsal)
		if err != nil {
			return Outcome{}, err
		}
		steps := slices.DeleteFunc(call.Steps(), func(step gate.Step) bool { return step.Loses == "" })
		if slices.ContainsFunc(steps, func(step gate.Step) bool { return !slices.Contains(terms.Approved, step.Key()) }) {
			return r.ask(ctx, in, call, steps)
		}
	}
	call, result, err := r.run(ctx, in, terms)
	if unconfirmed, ok := errors.AsType[*gate.Unconfirmed](err); ok && !call.Wrote() {
		return r.ask(ctx, in, call, unconfirmed.Steps)
	}
	if err != nil {
		return Outcome{}, err
	}
	return r.present(call, result), nil
}

func (r *Runtime) needsRehearsal(in *admitted, terms gate.Terms) bool {
	mayNeedConfirmation := r.schemaOf(in.Tool).Properties[ArgConfirm] != nil || terms.Confirm != in.Tool.Confirm
	return in.Tool.Workflow && mayNeedConfirmation && !terms.ReadOnly && !terms.DryRun && !terms.Confirmed
}

// binding is what an answer is good for, apart from the steps that it approves.
func (in *admitted) binding() []byte {
	return encode([]string{in.caller.Name, in.cluster.Name(), in.Tool.Name, string(encode(in.args))})
}

func (r *Runtime) ask(ctx context.Context, in *admitted, call *Call, steps []gate.Step) (Outcome, error) {
	whole := describeStakes(call, steps, call.GuestsIn(ctx, steps))
	// A refusal keeps room for its remedy. A person sees all or is not asked: a cut could hide the harmful part.
	stakes := shape.Shorten(whole, maxFailure/2)
	canAsk := in.CanAsk && r.options.Confirm != ConfirmArgument
	switch {
	case in.Answer != nil:
		return Outcome{}, gate.LimitConfirmation.Refusef("the target has changed since the question, so nothing was changed; now %s; call it again to be asked anew", stakes)
	case canAsk && len(whole) > maxQuestion:
		return Outcome{}, gate.LimitConfirmation.Refusef("nothing was changed: the request is too long to show to a person for confirmation; split it into smaller ones")
	case canAsk:
		keys := make([]string, len(steps))
		for i, step := range steps {
			keys[i] = step.Key()
		}
		return Outcome{Question: &Question{Message: r.sentence(whole, 2*maxQuestion) + ". Go ahead?", State: r.sealer.seal(keys, in.binding())}}, nil
	case r.options.Confirm == ConfirmHuman:
		return Outcome{}, gate.LimitConfirmation.Refusef("nothing was changed: %s; that takes a person's confirmation (PROXMOX_CONFIRM=human), and this client cannot ask for one", stakes)
	default:
		return Outcome{}, gate.LimitConfirmation.Refusef(`nothing was changed: %s; if the user agrees, repeat the call with %s="YES"`, stakes, ArgConfirm)
	}
}

// describeStakes names the targets and what is lost. Steps that differ only in their target are told once.
func describeStakes(call *Call, steps []gate.Step, guests map[int]gate.Guest) string {
	var kinds []string
	targets := map[string][]string{}
	for _, step := range steps {
		kind := fmt.Sprintf("%q (%s)", step.Summary, step.Loses)
		if targets[kind] == nil {
			kinds = append(kinds, kind)
		}
		targets[kind] = append(targets[kind], describeTarget(step, guests))
	}
	for i, kind := range kinds {
		if count := len(targets[kind]); count > 1 {
			kinds[i] += fmt.Sprintf(" %d times", count)
		}
		kinds[i] += ", on " + strings.Join(targets[kind], ", ")
	}
	where := ""
	if len(call.Runtime.clusters) > 1 {
		where = " in cluster " + call.Gate().Name()
	}
	return call.Tool.Name + where + " would carry out " + strings.Join(kinds, "; and ")
}

func describeTarget(step gate.Step, guests map[int]gate.Guest) string {
	request := step.Method + " " + step.Path
	for _, name := range slices.Sorted(maps.Keys(step.Params)) {
		for _, value := range step.Params[name] {
			request += fmt.Sprintf(" %s=%q", name, value)
		}
	}
	text := strings.TrimSpace(nameGuests(step.Targets, guests) + " [" + request + "]")
	if others := nameGuests(step.Involved, guests); others != "" {
		text += ", which also involves " + others
	}
	return text
}

func nameGuests(ids []int, guests map[int]gate.Guest) string {
	var names []string
	for _, id := range ids {
		if guest, exists := guests[id]; exists {
			names = append(names, guest.String())
		}
	}
	return strings.Join(names, " and ")
}
