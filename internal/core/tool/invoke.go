package tool

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// admitted is a call whose tool, tier and arguments have passed.
type admitted struct {
	Invocation
	caller  Caller
	args    arguments
	cluster *gate.Gate
	until   time.Time
	// target outlives a rehearsal, so that the question can name what that has found.
	target Target
	// passages are those that take turns with other calls.
	passages []*gate.Passage
}

func (in *admitted) endTurns() {
	for _, passage := range in.passages {
		passage.EndTurn()
	}
}

// Invoke takes a call through every step. It does not panic, and its outcome is redacted.
func (r *Runtime) Invoke(ctx context.Context, invocation Invocation) (outcome Outcome) {
	started := time.Now()
	defer func() {
		if cause := recover(); cause != nil {
			outcome = r.failure(r.panicked(invocation.Tool.Name, cause))
		}
		for _, observe := range r.options.Observers {
			observe(Report{invocation.Tool.Name, CallerFrom(ctx).Name, invocation.Arguments, started, time.Since(started), outcome})
		}
	}()
	ctx, cancel := r.deadline(ctx)
	defer cancel()
	ctx, done := client.WithShare(ctx)
	defer done()
	call, err := r.admit(ctx, invocation)
	if err == nil {
		defer call.endTurns()
		outcome, err = r.confirmAndRun(ctx, call)
	}
	if err != nil {
		r.recordRefusal(CallerFrom(ctx), invocation, err)
		return r.failure(r.advised(err, CallerFrom(ctx), invocation))
	}
	return outcome
}

// recordRefusal audits a refusal that came before any request, perhaps before the arguments were read.
func (r *Runtime) recordRefusal(caller Caller, invocation Invocation, err error) {
	_, cluster := r.destination(invocation)
	terms := gate.Terms{Caller: caller.Name, Tool: invocation.Tool.Name, Arguments: invocation.Arguments, ReadOnly: invocation.Tool.Hints.ReadOnly}
	cluster.Open(terms).RecordRefusal(err)
}

// gateOf gives the gate that a call's arguments name, or else the product's first. For a product without a server it is the first cluster's.
func (r *Runtime) gateOf(product string, given func(argument string) string) *gate.Gate {
	gates, name := r.sides[product].Gates, given(r.options.Registry.serverArgument(product))
	if len(gates) == 0 {
		return r.options.Gates[0]
	}
	return gates[max(0, slices.IndexFunc(gates, func(g *gate.Gate) bool { return g.Name() == name }))]
}

func (r *Runtime) panicked(tool string, cause any) error {
	r.options.Logger.Error("a tool panicked", "tool", tool, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
	return fmt.Errorf("%s stopped on a fault in the server, and a write may have been sent; check before you repeat the call, and report the server's log", tool)
}

func (r *Runtime) admit(ctx context.Context, invocation Invocation) (*admitted, error) {
	caller, definition := CallerFrom(ctx), invocation.Tool
	if err := r.offered(definition, caller, r.Tier(caller.Tier)); err != nil {
		return nil, err
	}
	schema := r.schemaOf(definition)
	args, err := schema.parse(definition.Name, invocation.Arguments)
	if err != nil {
		return nil, err
	}
	given := func(name string) string { return argument[string](args, name) }
	if invocation.Tool, err = r.options.Registry.partFor(definition, given); err != nil {
		return nil, err
	}
	side := r.sides[invocation.Tool.Product]
	if len(side.Gates) > 1 && !definition.Hints.ReadOnly {
		if err := schema.demand(definition.Name, args, r.options.Registry.serverArgument(invocation.Tool.Product)); err != nil {
			return nil, err
		}
	}
	cluster := r.gateOf(invocation.Tool.Product, given)
	if err := r.offered(definition, caller, min(caller.Tier, cluster.Tier())); err != nil {
		return nil, err
	}
	in := &admitted{Invocation: invocation, caller: caller, args: args, cluster: cluster, target: side.Product.NewTarget(), until: time.Now().Add(r.options.WaitLimit)}
	if err := r.probeArguments(ctx, in); err != nil {
		return nil, err
	}
	if !definition.Hints.ReadOnly {
		r.options.Logger.Info("ALLOW", "tool", definition.Name, "tier", definition.Tier.String(), "caller", caller.Name)
	}
	return in, nil
}

func (r *Runtime) offered(definition *Definition, caller Caller, tier catalog.Tier) error {
	registry := r.options.Registry
	if registry.Offers(definition, tier) {
		return nil
	}
	r.options.Logger.Warn("DENY", "tool", definition.Name, "tier", definition.Tier.String(), "caller", caller.Name)
	return r.refuseOff(definition, catalog.Verdict{}, caller, tier)
}

func (r *Runtime) failure(err error) Outcome {
	outcome := Outcome{Text: r.sentence(err.Error(), maxFailure), Failed: true}
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		outcome.Refused, outcome.Ambiguous = refusal.Limit, refusal.Ambiguous
	}
	if failure, ok := errors.AsType[*client.Error](err); ok {
		outcome.Missing = failure.Kind == client.KindNotFound || failure.Kind == client.KindUnknownNode
	}
	return outcome
}
