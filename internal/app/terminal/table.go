package terminal

import (
	"slices"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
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
}

func newColumn(name string) *column {
	name = Line(name)
	return &column{name: name, natural: widthOf(name), longestWord: widthOf(name)}
}

func (c *column) add(cell Cell) {
	cell.Text = cell.safe()
	c.cells, c.natural = append(c.cells, cell), max(c.natural, widthOf(cell.Text))
	for _, word := range words(cell.Text) {
		c.longestWord = max(c.longestWord, widthOf(strings.TrimRight(word, " ")))
	}
}

func (c *column) uniform() bool {
	return !slices.ContainsFunc(c.cells, func(cell Cell) bool { return cell.Text != c.cells[0].Text })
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
	bands := cutIntoBands(nil, columns, p.room())
	if len(bands) > 1 {
		naming := columns[:min(t.Naming, len(columns)-1)]
		rest := columns[len(naming):]
		if !tellApart(naming) || naturalWidth(naming) > p.room()*2/5 {
			naming, rest = []*column{rowNumbers(len(t.Rows))}, columns
		}
		bands = cutIntoBands(naming, rest, p.room())
	}
	for i, band := range bands {
		if i > 0 {
			p.Gap()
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

// setAsideUniform takes out columns with one value, from the last on, until the others fit. It keeps the first few.
func setAsideUniform(columns []*column, kept, room int) (shown, uniform []*column) {
	for i := len(columns) - 1; i >= kept && naturalWidth(columns) > room; i-- {
		if c := columns[i]; len(c.cells) > 1 && c.uniform() {
			columns, uniform = slices.Delete(columns, i, i+1), slices.Insert(uniform, 0, c)
		}
	}
	return columns, uniform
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

// cutIntoBands gives each column its least width, and begins a new band, with the naming columns, whenever the room is used up.
func cutIntoBands(naming, columns []*column, room int) (bands [][]*column) {
	for _, c := range naming {
		c.width = c.natural
	}
	room -= naturalWidth(naming) + len(gutter)
	left := 0
	for _, c := range columns {
		if c.width = min(c.natural, max(c.longestWord, proseWidth), room); c.width > left || bands == nil {
			bands, left = append(bands, slices.Clone(naming)), room
		}
		bands[len(bands)-1], left = append(bands[len(bands)-1], c), left-c.width-len(gutter)
	}
	return bands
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
	var writer table.Table // Behind the interface table.Writer, every other renderer would be linked in too.
	writer.SetStyle(table.Style{
		Box:     table.BoxStyle{MiddleVertical: gutter, MiddleSeparator: gutter, MiddleHorizontal: "-"},
		Options: table.Options{SeparateColumns: true, SeparateHeader: true},
	})
	var header table.Row
	var configs []table.ColumnConfig
	rows := make([]table.Row, len(columns[0].cells))
	for i, c := range columns {
		align := text.AlignLeft
		for row, cell := range c.cells {
			if rows[row] = append(rows[row], p.fitted(cell, c.width)); cell.Figure {
				align = text.AlignRight
			}
		}
		header = append(header, p.fitted(Cell{Text: c.name, Style: Strong}, c.width))
		configs = append(configs, table.ColumnConfig{Number: i + 1, Align: align, AlignHeader: align})
	}
	if headed {
		writer.AppendHeader(header)
	}
	writer.AppendRows(rows)
	writer.SetColumnConfigs(configs)
	for line := range strings.Lines(writer.Render()) {
		p.line(strings.TrimSuffix(line, "\n"))
	}
}

func (p Page) fitted(cell Cell, width int) string {
	lines := wrap(cell.Text, width)
	for i, line := range lines {
		lines[i] = p.screen.Paint(cell.Style, line)
	}
	return strings.Join(lines, "\n")
}
