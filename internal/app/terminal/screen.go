// Package terminal lays text out for a person: fitted to the screen's width, in colour where that is wanted,
// and with nothing in it that a terminal would take for a command.
package terminal

import (
	"io"
	"os"
	"strconv"

	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"
)

const (
	// usualWidth is for a terminal that does not tell its size.
	usualWidth = 80
	leastWidth = 40
)

// Screen is what an output stream can show. The zero value is a pipe.
type Screen struct {
	Terminal bool
	// Redraws says that a line can be rubbed out.
	Redraws bool
	Colour  bool
	// Width is in columns, and 0 for lines of any length.
	Width int
}

// Of looks at a stream, and at TERM, NO_COLOR and COLUMNS.
func Of(stream io.Writer) Screen {
	var screen Screen
	if file, ok := stream.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		screen.Terminal, screen.Width = true, usualWidth
		screen.Redraws = os.Getenv("TERM") != "dumb" && text.ANSICodesSupported
		screen.Colour = screen.Redraws && os.Getenv("NO_COLOR") == ""
		if width, _, _ := term.GetSize(int(file.Fd())); width > 0 {
			screen.Width = width
		}
	}
	if width, _ := strconv.Atoi(os.Getenv("COLUMNS")); width > 0 {
		screen.Width = width
	}
	return screen
}

// Style is what a text means to its reader. It only adds to the words, which must be clear without it.
type Style int

// The styles.
const (
	Plain Style = iota
	Strong
	Faint
	Good
	Notable
	Doubtful
	Bad
)

// Paint styles one line that is already safe.
func (s Screen) Paint(style Style, line string) string {
	if !s.Colour || style == Plain || line == "" {
		return line
	}
	colours := [...]text.Colors{
		Strong: {text.Bold}, Faint: {text.Faint}, Good: {text.FgGreen}, Notable: {text.FgCyan}, Doubtful: {text.FgYellow}, Bad: {text.Bold, text.FgRed},
	}
	return colours[style].EscapeSeq() + line + text.EscapeReset
}
