package sim

import (
	"maps"
	"slices"
	"strings"
)

// find returns the first item that matches, or nil.
func find[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

// without removes one item from a list.
func without[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(items, func(other T) bool { return other == item })
}

// each converts every item of a list.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// withIf returns a set that has the item, or that lacks it.
func withIf[T comparable](items []T, item T, present bool) []T {
	if items = without(items, item); present {
		return append(items, item)
	}
	return items
}

// either picks one of two values.
func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// page cuts a list as the start and limit parameters do.
func page[T any](rows []T, start, limit int) []T {
	rows = rows[min(start, len(rows)):]
	return rows[:min(limit, len(rows))]
}

// bit is a boolean as Proxmox writes it.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// setIf adds a member unless its value is zero.
func setIf[T comparable](o object, key string, value T) {
	var zero T
	if value != zero {
		o[key] = value
	}
}

// oneOf reports whether a word is in a list that blanks separate.
func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// where returns the items that match, and leaves the list as it is.
func where[S ~[]T, T any](items S, match func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !match(item) })
}

// sortedKeys lists the keys that any of the maps has.
func sortedKeys[M ~map[string]V, V any](all ...M) []string {
	var keys []string
	for _, m := range all {
		keys = slices.AppendSeq(keys, maps.Keys(m))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// put sets a key of a map that may be nil.
func put[M ~map[K]V, K comparable, V any](m *M, key K, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}
