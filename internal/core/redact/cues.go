package redact

import "strings"

// cues finds any of a few words in one pass, whatever their case and with _ for -.
// Nearly all text holds none, and is spared every other look.
type cues struct {
	words []string
	// at[i][b] has a bit for each word whose byte i can be b. Words beyond the 64th share bits.
	at [3][256]uint64
}

// newCues takes folded words.
func newCues(words []string) *cues {
	c := &cues{words: words}
	// Any byte can follow a word that has ended.
	var ended [len(c.at)]uint64
	for n, word := range words {
		for i := range c.at {
			if i < len(word) {
				c.at[i][word[i]] |= 1 << (n % 64)
			} else {
				ended[i] |= 1 << (n % 64)
			}
		}
	}
	for i, exact := range c.at {
		for b := range exact {
			c.at[i][b] = exact[fold(byte(b))] | ended[i]
		}
	}
	return c
}

// index returns where the first word begins in text from a position on, or -1. It does not find one in the last two bytes,
// where no secret can follow.
func (c *cues) index(text string, from int) int {
	for i := from; i+2 < len(text); i++ {
		if c.at[0][text[i]]&c.at[1][text[i+1]]&c.at[2][text[i+2]] == 0 {
			continue
		}
		for _, word := range c.words {
			if hasFoldedPrefix(text[i:], word) {
				return i
			}
		}
	}
	return -1
}

func hasFoldedPrefix(text, prefix string) bool {
	for i := range len(prefix) {
		if i == len(text) || fold(text[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func fold(char byte) byte {
	switch {
	case char == '_':
		return '-'
	case isUpper(char):
		return char + 'a' - 'A'
	}
	return char
}

// folded is a name in lower case, with - for _.
func folded(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

func isUpper(char byte) bool { return 'A' <= char && char <= 'Z' }
func isLower(char byte) bool { return 'a' <= char && char <= 'z' }
func isDigit(char byte) bool { return '0' <= char && char <= '9' }
func isAlnum(char byte) bool { return isLower(char) || isUpper(char) || isDigit(char) }
