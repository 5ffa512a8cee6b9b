package finding

import (
	"slices"
	"strings"
)

// Ignored are the findings that the owner has accepted, each as check or check:subject.
type Ignored []string

// Hides says whether an entry names the finding. Its subject may be any words of the finding's, so that 202 and sandbox both name "202 sandbox".
func (entries Ignored) Hides(check, subject string) bool {
	words := strings.Fields(strings.ToLower(subject))
	return slices.ContainsFunc(entries, func(entry string) bool {
		name, wanted, _ := strings.Cut(strings.ToLower(entry), ":")
		return strings.TrimSpace(name) == check && !slices.ContainsFunc(strings.Fields(wanted), func(word string) bool { return !slices.Contains(words, word) })
	})
}

// Without returns the findings that no entry hides.
func (l List) Without(entries Ignored) List {
	return slices.DeleteFunc(slices.Clone(l), func(found Finding) bool { return entries.Hides(found.Check, found.Subject) })
}
