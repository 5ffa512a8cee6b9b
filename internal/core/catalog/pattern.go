package catalog

import "strings"

// Pattern matches a whole text. | separates alternatives, * stands for any text,
// # for one or more digits, and @ for a word of letters, digits and ._+-.
type Pattern string

// Matches says whether one of the alternatives matches all of text.
func (p Pattern) Matches(text string) bool {
	for alternative := range strings.SplitSeq(string(p), "|") {
		if matchAlternative(alternative, text) {
			return true
		}
	}
	return false
}

const wildcards = "*#@"

// matchAlternative tracks every position that the pattern so far can reach, so that no
// input, however long, makes it backtrack.
func matchAlternative(pattern, text string) bool {
	first := strings.IndexAny(pattern, wildcards)
	if first < 0 {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, pattern[:first])
	if !ok {
		return false
	}
	reached := make([]bool, len(text)+1)
	reached[0] = true
	for _, symbol := range []byte(pattern[first:]) {
		repeats := strings.IndexByte(wildcards, symbol) >= 0
		before := reached[0]
		reached[0] = before && symbol == '*'
		for i := 1; i <= len(text); i++ {
			consumed := (before || repeats && reached[i-1]) && accepts(symbol, text[i-1])
			before = reached[i]
			reached[i] = consumed || before && symbol == '*'
		}
	}
	return reached[len(text)]
}

func accepts(symbol, char byte) bool {
	digit := '0' <= char && char <= '9'
	switch symbol {
	case '*':
		return true
	case '#':
		return digit
	case '@':
		return digit || 'a' <= char|0x20 && char|0x20 <= 'z' || strings.IndexByte("._+-", char) >= 0
	}
	return symbol == char
}
