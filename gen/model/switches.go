package model

import "slices"

// checkSwitches refuses a tool that would get around a policy's needs. The gate counts a tool's own toolsets
// as on, so a tool in the needed toolset and in another one would pass while only the other is on.
func (r *resolver) checkSwitches() {
	for _, entry := range r.source.Tools {
		t := r.tool(entry.Name)
		if t == nil || len(t.Toolsets) < 2 {
			continue
		}
		for _, op := range r.Operations {
			if op.Policy == nil || !t.Generic && !slices.Contains(t.Operations, op.ID) {
				continue
			}
			needed := append(sortedKeys(op.Policy.NeedsIf), op.Policy.Needs)
			if at := slices.IndexFunc(t.Toolsets, func(toolset string) bool { return slices.Contains(needed, toolset) }); at >= 0 {
				r.problems.Add(entry.Source.At("also_in"), "%s: it could send %s while the toolset %s is off, which the policy forbids; keep the tool in %[3]s alone, or out of it",
					t.Name, op.ID, t.Toolsets[at])
				break
			}
		}
	}
}
