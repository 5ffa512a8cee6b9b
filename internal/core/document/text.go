// Package document reads the files that people edit: their text, and the YAML in it.
package document

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text decodes a file as editors and shells save it: with a byte order mark, as UTF-16, with CRLF.
func Text(data []byte) string {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // It replaces what it cannot read.
	// That is half a character at the end, where a line end of one byte was appended to UTF-16.
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimSuffix(string(data), "\uFFFD"))
}
