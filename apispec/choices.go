package apispec

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// LongEnum is the most values that are worth listing one by one.
const LongEnum = 40

// Choices words an enum for a reader. In a long one, each run of numbered names becomes one entry, such as "mp0 to mp255".
func Choices(enum []string) []string {
	if len(enum) <= LongEnum {
		return enum
	}
	var choices []string
	numbers := map[string][]int{}
	for _, value := range enum {
		stem := strings.TrimRight(value, "0123456789")
		if n, err := strconv.Atoi(value[len(stem):]); err == nil && value == stem+strconv.Itoa(n) {
			numbers[stem] = append(numbers[stem], n)
		} else {
			choices = append(choices, value)
		}
	}
	for _, stem := range slices.Sorted(maps.Keys(numbers)) {
		rest := slices.Sorted(slices.Values(numbers[stem]))
		for len(rest) > 0 {
			run := 1
			for run < len(rest) && rest[run] == rest[0]+run {
				run++
			}
			choice := stem + strconv.Itoa(rest[0])
			if run > 1 {
				choice += " to " + stem + strconv.Itoa(rest[run-1])
			}
			choices, rest = append(choices, choice), rest[run:]
		}
	}
	return choices
}
