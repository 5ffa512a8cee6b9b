package diff

import (
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

// Acceptance is a reviewer's consent to one class of the changes from Base to Seen.
type Acceptance struct {
	Class      Class
	Base, Seen *surface.Surface
}

// Uncovered returns the changes of the class, from before to after, that the reviewer has not seen.
func (a Acceptance) Uncovered(before, after *surface.Surface) []Change {
	now := Compare(before, after).Of(a.Class)
	late := except(now, Compare(a.Base, a.Seen).Changes)
	// A new tool or operation is one change, whatever becomes of it later. So its later changes count too,
	// but for those that have come in from the base.
	for _, change := range except(Compare(a.Seen, after).Of(a.Class), Compare(a.Base, before).Changes) {
		if slices.ContainsFunc(now, func(c Change) bool { return c.Subject == change.Subject }) &&
			!slices.ContainsFunc(late, func(c Change) bool { return c.Subject == change.Subject && c.Rule == change.Rule }) {
			late = append(late, change)
		}
	}
	return inOrder(late)
}

func except(changes, others []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(change Change) bool { return slices.ContainsFunc(others, change.same) })
}
