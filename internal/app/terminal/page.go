package terminal

import (
	"io"
	"math"
	"strings"
)

// Cell is a text of any origin, and how to show it.
type Cell struct {
	Text  string
	Style Style
	// Figure aligns it to the right, in a column of figures.
	Figure bool
}

// Absent stands for a value that is null or missing, which is never the same as zero.
var Absent = Cell{Text: "-", Style: Faint}

func (c Cell) safe() string {
	return strings.ReplaceAll(strings.TrimRight(Lines(c.Text), "\n"), "\t", "    ")
}

// Pair is a value with its name.
type Pair struct{ Name, Value Cell }

// Page collects text for a screen. Every text that it is given is made safe, and none is cut off.
type Page struct {
	*sheet
	indent int
}

// sheet is what a page shares with its indented parts.
type sheet struct {
	screen Screen
	out    strings.Builder
	// label stands in the margin of the next line.
	label string
}

// NewPage begins an empty page.
func (s Screen) NewPage() Page { return Page{sheet: &sheet{screen: s}} }

// String is the text so far, which ends in one line break unless it is empty.
func (p Page) String() string {
	if text := p.out.String(); strings.HasSuffix(text, "\n\n") {
		return text[:len(text)-1]
	}
	return p.out.String()
}

// Print writes the page in one piece.
func (p Page) Print(out io.Writer) error {
	_, err := io.WriteString(out, p.String())
	return err
}

// Indented writes to the same page, further to the right.
func (p Page) Indented() Page {
	p.indent += len(gutter)
	return p
}

// Labelled is Indented past a short label, which stands before the next line. Labels of the same width, other than 0, form a column.
func (p Page) Labelled(style Style, label string, width int) Page {
	label = Line(label)
	p.label = blanks(p.indent) + p.screen.Paint(style, label)
	if width > 0 {
		p.indent++
	}
	p.indent += max(width, widthOf(label)) + 1
	return p
}

// room is the width that is left. It is never so small that nothing could be read.
func (p Page) room() int {
	if p.screen.Width == 0 {
		return math.MaxInt32
	}
	return max(max(p.screen.Width, leastWidth)-p.indent, leastWidth/2)
}

func (p Page) line(painted string) {
	p.out.WriteString(strings.TrimRight(p.label+blanks(p.indent-paintedWidth(p.label))+painted, " ") + "\n")
	p.label = ""
}

// Gap leaves one empty line before whatever follows.
func (p Page) Gap() {
	if text := p.out.String(); text != "" && !strings.HasSuffix(text, "\n\n") {
		p.out.WriteByte('\n')
	}
}

// Text adds a paragraph.
func (p Page) Text(style Style, text string) {
	for _, line := range wrap(Cell{Text: text}.safe(), p.room()) {
		p.line(p.screen.Paint(style, line))
	}
}

// Section adds a heading, and returns the page for what stands under it.
func (p Page) Section(style Style, heading string) Page {
	p.Gap()
	p.Text(style, heading)
	return p.Indented()
}

// Pairs adds names and their values, each aligned with the others.
func (p Page) Pairs(pairs ...Pair) {
	names, values := &column{}, &column{}
	for _, pair := range pairs {
		pair.Value.Figure = false
		names.add(pair.Name)
		values.add(pair.Value)
	}
	names.width = min(names.natural, p.room()/2)
	values.width = p.room() - names.width - len(gutter)
	p.draw([]*column{names, values}, false)
}

// Command adds a command that can be pasted into a shell. It is broken only between words, so a long word may overrun the width.
func (p Page) Command(words ...string) {
	const more = ` \`
	line := shellWord(words[0])
	for _, word := range words[1:] {
		if word = shellWord(word); widthOf(line+" "+word+more) > p.room() {
			p.line(line + more)
			line = " "
		}
		line += " " + word
	}
	p.line(line)
}
