package shape

import (
	"slices"

	"github.com/tidwall/gjson"
)

// Test holds for a row that has Field, with the value Is and without the value IsNot, where those are set.
type Test struct {
	Field     string
	Is, IsNot string
}

func (t Test) holds(row gjson.Result) bool {
	value := row.Get(t.Field)
	if t.Is == "" && t.IsNot == "" {
		return value.Exists()
	}
	return value.Type != gjson.Null && (t.Is == "" || value.String() == t.Is) && (t.IsNot == "" || value.String() != t.IsNot)
}

// Tree says where a reply keeps rows that are nested to any depth.
type Tree struct {
	// Root is the member of the reply that holds the top of the tree, which is no row itself.
	Root string
	// Children is the member that lists the rows below a row.
	Children string
	// Key is the field that identifies a row, which may stand in several places.
	Key string
}

// keeps says whether both the handler and the tool's Only want a row.
func (r *renderer) keeps(row gjson.Result) bool {
	return (r.source.Keep == nil || r.source.Keep(row)) &&
		(len(r.spec.Only) == 0 || slices.ContainsFunc(r.spec.Only, func(test Test) bool { return test.holds(row) }))
}

// flatten lists the rows of the tree that are kept, each once.
func (r *renderer) flatten(reply gjson.Result) gjson.Result {
	tree, seen := r.spec.Tree, map[string]bool{}
	var rows []string
	var collect func(parent gjson.Result)
	collect = func(parent gjson.Result) {
		for _, row := range parent.Get(tree.Children).Array() {
			// Rows without the key cannot be told apart, so none of them counts as a repeat.
			if key := row.Get(tree.Key).String(); r.keeps(row) && !seen[key] {
				rows, seen[key] = append(rows, row.Raw), key != ""
			}
			collect(row)
		}
	}
	collect(reply.Get(tree.Root))
	return gjson.Parse(ListOf(rows...))
}
