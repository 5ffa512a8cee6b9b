package terminal

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// steers says that a character moves the cursor, begins an escape code, or changes the order in which text is shown.
func steers(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// spellOut writes each character that steers, and is not among those kept, as JSON would: \u001b.
// Bytes that are not UTF-8 become U+FFFD.
func spellOut(text, kept string) string {
	var safe strings.Builder
	for _, r := range text {
		if steers(r) && !strings.ContainsRune(kept, r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Line makes a text safe to show on one line. Compact JSON keeps its meaning.
func Line(text string) string { return spellOut(text, "") }

// Lines is Line for a text that may break lines and hold tabs.
func Lines(text string) string { return spellOut(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t") }

// Guard is Lines on a terminal, and changes nothing in a pipe. It is for data that a program may read.
func (s Screen) Guard(data string) string {
	if s.Terminal {
		return Lines(data)
	}
	return data
}

// shellWord quotes a word so that it is safe to show, and a shell still reads the very same bytes.
func shellWord(word string) string {
	if Line(word) == word {
		if name, value, named := strings.Cut(word, "="); named && shape.ShellWord(name) == name {
			return name + "=" + shape.ShellWord(value)
		}
		return shape.ShellWord(word)
	}
	var quoted strings.Builder
	for _, b := range []byte(word) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' || b == '!' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return "$'" + quoted.String() + "'"
}
