package finding

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Ignored are the findings that the owner has accepted, each as check or check:subject.
type Ignored []string

func splitEntry(entry string) (check, subject string) {
	check, subject, _ = strings.Cut(strings.ToLower(entry), ":")
	return strings.TrimSpace(check), subject
}

// Validate refuses an entry that could hide nothing, since no check has its id. checks gives the ids of each tool's findings.
func (entries Ignored) Validate(checks ...map[string][]string) error {
	var known []string
	for _, byTool := range checks {
		known = append(known, slices.Concat(slices.Collect(maps.Values(byTool))...)...)
	}
	slices.Sort(known)
	for _, entry := range entries {
		if check, _ := splitEntry(entry); !slices.Contains(known, check) {
			nearest := slices.MinFunc(known, func(a, b string) int {
				return levenshtein.ComputeDistance(check, a) - levenshtein.ComputeDistance(check, b)
			})
			return fmt.Errorf("ignore_findings (PROXMOX_IGNORE_FINDINGS): no check is named %q, and the nearest is %s; write each entry as check or check:subject, with commas between", check, nearest)
		}
	}
	return nil
}

// Hides says whether an entry names the finding. Its subject may be any words of the finding's, so that 202 and sandbox both name "202 sandbox".
func (entries Ignored) Hides(check, subject string) bool {
	words := strings.Fields(strings.ToLower(subject))
	return slices.ContainsFunc(entries, func(entry string) bool {
		name, wanted := splitEntry(entry)
		return name == check && !slices.ContainsFunc(strings.Fields(wanted), func(word string) bool { return !slices.Contains(words, word) })
	})
}

// Without returns the findings that no entry hides.
func (l List) Without(entries Ignored) List {
	return slices.DeleteFunc(slices.Clone(l), func(found Finding) bool { return entries.Hides(found.Check, found.Subject) })
}
