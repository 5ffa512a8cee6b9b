package terminal

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rodaine/table"
)

const (
	gutter = "  "
	// proseWidth is the narrowest that a column is wrapped to.
	proseWidth = 28
)

// Table is rows of cells under the names of their columns.
type Table struct {
	Names []string
	Rows  [][]Cell
	// Naming counts the first columns, which tell a reader which row is which.
	Naming int
}

type column struct {
	name  string
	cells []Cell
	// natural is the width at which no cell is wrapped, and longestWord that at which no word is cut.
	natural, longestWord int
	width                int
	figures              bool
}

func newColumn(name string) *column {
	name = Line(name)
	return &column{name: name, natural: widthOf(name), longestWord: widthOf(name)}
}

func (c *column) add(cell Cell) {
	cell.Text, c.figures = cell.safe(), c.figures || cell.Figure
	c.cells, c.natural = append(c.cells, cell), max(c.natural, widthOf(cell.Text))
	for _, word := range words(cell.Text) {
		c.longestWord = max(c.longestWord, widthOf(strings.TrimRight(word, " ")))
	}
}

func (c *column) uniform() bool {
	return len(c.cells) > 1 && !slices.ContainsFunc(c.cells, func(cell Cell) bool { return cell.Text != c.cells[0].Text })
}

func naturalWidth(columns []*column) int {
	width := -len(gutter)
	for _, c := range columns {
		width += c.natural + len(gutter)
	}
	return width
}

// Table adds a table, and leaves out nothing. Where it is too wide, columns with one value are stated once below it, long texts are wrapped,
// and the columns that still do not fit follow in further tables, each with the naming columns again. A single row is then listed as pairs.
func (p Page) Table(t Table) {
	columns := make([]*column, len(t.Names))
	for i, name := range t.Names {
		columns[i] = newColumn(name)
		for _, row := range t.Rows {
			columns[i].add(row[i])
		}
	}
	if len(t.Rows) == 1 && naturalWidth(columns) > p.room() {
		p.Pairs(firstValues(columns)...)
		return
	}
	columns, uniform := setAsideUniform(columns, max(t.Naming, 1), p.room())
	var naming []*column
	bands := cutIntoBands(nil, columns, p.room())
	if len(bands) > 1 {
		naming = columns[:min(t.Naming, len(columns)-1)]
		rest := columns[len(naming):]
		if !tellApart(naming) || crowdOut(naming, rest, p.room()) {
			naming, rest = []*column{rowNumbers(len(t.Rows))}, columns
		}
		bands = cutIntoBands(naming, rest, p.room())
	}
	for i, band := range bands {
		if i > 0 {
			p.Gap()
			band = withoutBlankRows(band, len(naming))
		}
		widen(band, p.room())
		p.draw(band, true)
	}
	if len(uniform) > 0 {
		p.Section(Faint, "The same in every row:").Pairs(firstValues(uniform)...)
	}
}

func firstValues(columns []*column) (pairs []Pair) {
	for _, c := range columns {
		pairs = append(pairs, Pair{Cell{Text: c.name, Style: Faint}, c.cells[0]})
	}
	return pairs
}

// setAsideUniform takes out columns with one value, the widest first, until the others fit. It keeps the first few, and any in colour.
func setAsideUniform(columns []*column, kept, room int) (shown, uniform []*column) {
	shown = slices.Clone(columns)
	for naturalWidth(shown) > room {
		widest := -1
		for i, c := range shown {
			if i >= kept && c.uniform() && c.cells[0].Style <= Faint && (widest < 0 || c.natural >= shown[widest].natural) {
				widest = i
			}
		}
		if widest < 0 {
			break
		}
		shown = slices.Delete(shown, widest, widest+1)
	}
	return shown, slices.DeleteFunc(columns, func(c *column) bool { return slices.Contains(shown, c) })
}

func tellApart(columns []*column) bool {
	if len(columns) == 0 {
		return false
	}
	seen := map[string]bool{}
	for row := range columns[0].cells {
		key := ""
		for _, c := range columns {
			key += c.cells[row].Text + "\x00"
		}
		seen[key] = true
	}
	return len(seen) == len(columns[0].cells)
}

func rowNumbers(count int) *column {
	numbers := newColumn("#")
	for row := range count {
		numbers.add(Cell{Text: strconv.Itoa(row + 1), Style: Faint, Figure: true})
	}
	return numbers
}

// crowdOut says that repeating the naming columns would take too much of the room, or cut a word that fits beside a row's number.
func crowdOut(naming, rest []*column, room int) bool {
	const numberWidth = 5
	width := naturalWidth(naming)
	return width > room*2/5 || slices.ContainsFunc(rest, func(c *column) bool {
		return c.longestWord+len(gutter)+width > room && c.longestWord+numberWidth <= room
	})
}

// cutIntoBands gives each column its least width, and puts it into the first band that has room. Each band begins with the naming columns.
func cutIntoBands(naming, columns []*column, room int) (bands [][]*column) {
	for _, c := range naming {
		c.width = c.natural
	}
	room -= naturalWidth(naming) + len(gutter)
	var left []int
	for _, c := range columns {
		c.width = min(c.natural, max(c.longestWord, proseWidth), room)
		at := slices.IndexFunc(left, func(spare int) bool { return spare >= c.width })
		if at < 0 {
			at, bands, left = len(bands), append(bands, slices.Clone(naming)), append(left, room)
		}
		bands[at], left[at] = append(bands[at], c), left[at]-c.width-len(gutter)
	}
	return bands
}

// withoutBlankRows keeps the rows that have a value beyond the naming columns.
func withoutBlankRows(band []*column, naming int) []*column {
	kept := make([]*column, len(band))
	for i, c := range band {
		kept[i] = new(*c)
		kept[i].cells = nil
		for row, cell := range c.cells {
			if slices.ContainsFunc(band[naming:], func(other *column) bool { return other.cells[row] != Absent }) {
				kept[i].cells = append(kept[i].cells, cell)
			}
		}
	}
	return kept
}

// widen shares the spare room among the columns that are wrapped.
func widen(band []*column, room int) {
	spare := room + len(gutter)
	for _, c := range band {
		spare -= c.width + len(gutter)
	}
	for before := 0; spare != before; {
		before = spare
		for _, c := range band {
			if spare > 0 && c.width < c.natural {
				c.width, spare = c.width+1, spare-1
			}
		}
	}
}

// draw writes columns at their widths.
func (p Page) draw(columns []*column, headed bool) {
	var names []any
	rows := make([][]any, len(columns[0].cells))
	for _, c := range columns {
		names = append(names, p.fitted(c, Cell{Text: c.name, Style: Strong}, widthOf(c.name)))
		for row, cell := range c.cells {
			rows[row] = append(rows[row], p.fitted(c, cell, c.width))
		}
	}
	var text strings.Builder
	drawn := table.New(names...).WithWriter(&text).WithWidthFunc(paintedWidth).WithPadding(len(gutter)).WithPrintHeaders(headed).WithHeaderSeparatorRow('-')
	for _, row := range rows {
		drawn.AddRow(row...)
	}
	drawn.Print()
	for line := range strings.Lines(text.String()) {
		p.line(strings.TrimSuffix(line, "\n"))
	}
}

// fitted wraps a cell at a width, and aligns its lines in their column.
func (p Page) fitted(c *column, cell Cell, width int) string {
	lines := wrap(cell.Text, width)
	for i, line := range lines {
		if padding := blanks(min(c.width, c.natural) - widthOf(line)); c.figures && c.natural <= proseWidth {
			lines[i] = padding + p.screen.Paint(cell.Style, line)
		} else {
			lines[i] = p.screen.Paint(cell.Style, line) + padding
		}
	}
	return strings.Join(lines, "\n")
}
