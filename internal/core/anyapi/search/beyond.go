package search

import (
	"slices"
	"strings"
)

// Wish is something that the API cannot do.
type Wish struct {
	// Asked holds the ways to ask for it. Each is a comma list of groups of words, and a query must have a word of every group.
	Asked []string
	// Unless lists words that show a query to mean something else.
	Unless string
	// Advice says so, and how it is done.
	Advice string
}

// Beyond returns the advice for a query that asks for what the API cannot do, or nothing.
func (x *Index) Beyond(query string) string {
	stems := x.terms(query)
	has := func(words string) bool {
		return slices.ContainsFunc(strings.Fields(words), func(word string) bool {
			return slices.ContainsFunc(x.terms(word), func(term string) bool { return slices.Contains(stems, term) })
		})
	}
	for _, wish := range x.product.Beyond {
		asked := slices.ContainsFunc(wish.Asked, func(way string) bool {
			return !slices.ContainsFunc(strings.Split(way, ","), func(group string) bool { return !has(group) })
		})
		if asked && !has(wish.Unless) {
			return wish.Advice
		}
	}
	return ""
}
