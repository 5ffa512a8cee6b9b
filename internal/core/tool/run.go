package tool

import (
	"cmp"
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

func (r *Runtime) terms(in *admitted) gate.Terms {
	definition := in.Tool
	terms := gate.Terms{
		Caller:     in.caller.Name,
		Tool:       definition.Name,
		Arguments:  in.Arguments,
		Tier:       in.caller.Tier,
		ReadOnly:   definition.Hints.ReadOnly,
		Operations: definition.Operations,
		Generic:    definition.Generic,
		Toolsets:   definition.Toolsets,
		DryRun:     argument[bool](in.args, ArgDryRun),
		Confirm:    definition.Confirm,
	}
	if definition.Tier == catalog.TierRead {
		terms.Tier = catalog.TierRead
	}
	if terms.PersonConfirms = r.options.Confirm == ConfirmHuman; terms.PersonConfirms && terms.Confirm == gate.ConfirmExempt {
		terms.Confirm = gate.ConfirmDestructive
	}
	return terms
}

// run finds the target and calls the handler. The call is returned even with an error.
func (r *Runtime) run(ctx context.Context, in *admitted, terms gate.Terms) (*Call, Result, error) {
	terms.TakesTurns = true
	open := func(cluster *gate.Gate, target Target) *Call {
		call := newCall(r, in, cluster.Open(terms), target)
		call.tier, in.passages = min(in.caller.Tier, cluster.Tier()), append(in.passages, call.passage)
		return call
	}
	call := open(in.cluster, in.target)
	call.approved, call.approvalBinding, call.answered = terms.Approved, in.approvalBinding, in.Answer != nil
	if in.Tool.AllClusters && call.Given(ArgCluster) == EveryCluster {
		for _, cluster := range r.options.Gates {
			call.across = append(call.across, open(cluster, r.options.Product.NewTarget()))
		}
	}
	if !terms.DryRun && !terms.Confirmed {
		call.rehearse = func(ctx context.Context) error { return r.rehearse(ctx, in, terms, call) }
	}
	if err := call.Target.Find(ctx, call); err != nil {
		return call, Result{}, err
	}
	// The target's node may hang, and the list has done its work.
	call.passage.EndTurn()
	result, err := in.Tool.Handler(ctx, call, encode(in.args))
	warnings, unchecked := call.passage.Warnings()
	result.Unchecked = append(result.Unchecked, unchecked...)
	return call, r.withWarnings(result, warnings), err
}

// probeArguments refuses a bad argument before the target is looked up. It runs the handler on each
// stand-in, in a passage that sends nothing, and fails if the schema would take the request for none.
// Where it finds different faults in them, only the real target can tell which one is the caller's.
func (r *Runtime) probeArguments(ctx context.Context, in *admitted) (first error) {
	for _, standIn := range in.target.StandIns(newCall(r, in, nil, in.target)) {
		call := newCall(r, in, in.cluster.Probe(r.terms(in)), standIn)
		call.progress = nil
		_, _ = in.Tool.Handler(ctx, call, encode(in.args)) // It fails at its first request.
		err := call.passage.BadArguments()
		if first = cmp.Or(first, err); err == nil || !gate.SameFaults(first, err) {
			return nil
		}
	}
	return first
}
