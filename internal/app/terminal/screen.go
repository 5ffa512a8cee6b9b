// Package terminal lays text out for a person: fitted to the screen's width, in colour where that is wanted,
// and with nothing in it that a terminal would take for a command.
package terminal

import (
	"io"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/term"
)

const (
	// usualWidth is for a terminal that does not tell its size.
	usualWidth = 80
	leastWidth = 40
	escape     = "\x1b["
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
		// The old console of Windows would print the codes. Its successor sets WT_SESSION.
		screen.Redraws = os.Getenv("TERM") != "dumb" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "")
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
	codes := [...]string{Strong: "1", Faint: "2", Good: "32", Notable: "36", Doubtful: "33", Bad: "1;31"}
	return escape + codes[style] + "m" + line + escape + "0m"
}
