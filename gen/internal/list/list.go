// Package list has what the generator needs of slices, and the standard library lacks.
package list

import (
	"fmt"
	"slices"
)

// Each converts every value. It returns nil for none.
func Each[T, U any](values []T, convert func(T) U) (converted []U) {
	for _, value := range values {
		converted = append(converted, convert(value))
	}
	return converted
}

// Texts prints every value.
func Texts[T any](values []T) []string {
	return Each(values, func(value T) string { return fmt.Sprint(value) })
}

// AppendNew appends, in their order, the values that are not there yet.
func AppendNew(known []string, values ...string) []string {
	for _, value := range values {
		if !slices.Contains(known, value) {
			known = append(known, value)
		}
	}
	return known
}
