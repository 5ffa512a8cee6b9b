package tool

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// mostAdvised bounds the arguments that are read for advice, since nothing may have checked them yet.
const mostAdvised = 16 << 10

// advised completes a failure with the way forward: the tool to use in its place, and what it takes to have each tool that is named.
func (r *Runtime) advised(err error, caller Caller, invocation Invocation) error {
	var limit gate.Limit
	if refusal, refused := errors.AsType[*gate.Refusal](err); refused {
		limit = refusal.Limit
	}
	if limit == gate.LimitConfirmation || len(invocation.Arguments) > mostAdvised {
		return err
	}
	definition, cluster := r.destination(invocation)
	registry, tier := r.options.Registry, min(caller.Tier, cluster.Tier())
	var advice Advice
	if side := r.sides[definition.Product]; side.Product.Advise != nil && len(side.Gates) > 0 {
		advice = side.Product.Advise(Refused{registry, cluster, tier, definition, invocation.Arguments, limit, err.Error()})
	}
	clauses := registry.whyNamedAreOff(err.Error(), definition, tier)
	if limit == gate.LimitTier && !registry.Offers(invocation.Tool, tier) {
		// The request may need more than the tool does, and the owner should hear of all that at once.
		err = r.refuseOff(invocation.Tool, advice.Request, caller, tier)
	}
	if advice.Instead != "" {
		clauses = slices.Insert(clauses, 0, advice.Instead)
	}
	if clauses == nil {
		return err
	}
	return fmt.Errorf("%w; %s", err, strings.Join(clauses, "; "))
}

func (r *Runtime) refuseOff(definition *Definition, request catalog.Verdict, caller Caller, tier catalog.Tier) error {
	why := r.options.Registry.WhyNot(definition, request, tier)
	if caller.Tier < max(definition.Tier, request.Tier) {
		why += ", and the caller's own credential must allow that level too"
	}
	return gate.LimitTier.Refusef("%s %s; only the server's owner can change that", definition.Name, why)
}

// destination finds what would answer a call, and where, from arguments that may not have been read yet.
func (r *Runtime) destination(invocation Invocation) (*Definition, *gate.Gate) {
	given := func(name string) string { return gjson.GetBytes(invocation.Arguments, name).Str }
	part, _ := r.options.Registry.partFor(invocation.Tool, given)
	definition := cmp.Or(part, invocation.Tool)
	return definition, r.gateOf(definition.Product, given)
}
