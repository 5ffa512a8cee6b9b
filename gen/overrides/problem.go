package overrides

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
)

// Position is a line of a file, named from the root of the checkout.
type Position struct {
	File string
	Line int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Problem is one thing to mend. Its message ends with the remedy.
type Problem struct {
	At      Position
	Message string
}

// Problems collects everything that is wrong, so that one run reports it all.
type Problems []Problem

// Add records a problem.
func (p *Problems) Add(at Position, format string, args ...any) {
	*p = append(*p, Problem{at, fmt.Sprintf(format, args...)})
}

// Error lists the problems by file and line, each once, in the form that editors jump to.
func (p Problems) Error() string {
	sorted := slices.SortedFunc(slices.Values(p), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line), cmp.Compare(a.Message, b.Message))
	})
	lines := list.Each(slices.Compact(sorted), func(problem Problem) string { return problem.At.String() + ": " + problem.Message })
	return strings.Join(lines, "\n")
}

// Suggest is the remedy for an unknown name: the nearest valid one, or all of them if they are few.
func Suggest(name string, valid []string) string {
	const listable = 24
	if len(valid) == 0 {
		return "remove it"
	}
	valid = slices.Compact(slices.Sorted(slices.Values(valid)))
	distance := func(other string) int { return levenshtein.ComputeDistance(name, other) }
	nearest := slices.MinFunc(valid, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	switch {
	case distance(nearest) <= min(2, len(name)/2):
		return "did you mean " + nearest + "?"
	case len(valid) <= listable:
		return "use one of " + strings.Join(valid, ", ")
	default:
		return "correct or remove it (the nearest is " + nearest + ")"
	}
}
