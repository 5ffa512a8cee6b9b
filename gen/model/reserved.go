package model

import "slices"

// checkReserved holds the tools to each policy's reserved_for. It comes after the tools, whose operations it needs.
func (r *resolver) checkReserved() {
	for _, op := range r.Operations {
		if op.Policy == nil || op.Policy.ReservedFor == "" {
			continue
		}
		owner, at := op.Policy.ReservedFor, r.policySources[op.ID].At("reserved_for")
		var declaring []string
		for _, t := range r.Tools {
			if !slices.Contains(t.Operations, op.ID) {
				continue
			}
			declaring = append(declaring, t.Name)
			// Either kind would hand the reply, or the choice of the parameters, to the caller.
			if !t.Workflow() || t.Generic {
				r.problems.Add(at, "%s is reserved, so only a func that is not generic may declare it; take it from %s", op.ID, t.Name)
			}
		}
		if !slices.Contains(declaring, owner) {
			r.problems.Add(at, "%s: reserved_for names %s, which is no tool that declares the operation; name one that does", op.ID, owner)
		}
	}
}
