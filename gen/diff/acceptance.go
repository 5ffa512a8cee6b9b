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
	late := except(Compare(before, after).Of(a.Class), Compare(a.Base, a.Seen).Changes)
	// The base does not show all: a new tool is one change whatever becomes of it, and a guard that came with it may have gone again.
	// So every later change counts, but for those that have come in from the base.
	for _, change := range except(Compare(a.Seen, after).Of(a.Class), Compare(a.Base, before).Changes) {
		if !slices.ContainsFunc(late, func(c Change) bool { return c.Subject == change.Subject && c.Rule == change.Rule }) {
			late = append(late, change)
		}
	}
	return inOrder(late)
}

func except(changes, others []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(change Change) bool { return slices.ContainsFunc(others, change.same) })
}
