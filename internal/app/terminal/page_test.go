package terminal

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/proxmox-mcp/proxmox-mcp/internal/test/seeded"
)

func tableOf(naming int, names string, rows ...string) Table {
	table := Table{Names: strings.Split(names, "|"), Naming: naming}
	for _, row := range rows {
		var cells []Cell
		for text := range strings.SplitSeq(row, "|") {
			cell := Cell{Text: text, Figure: strings.Trim(text, "0123456789") == ""}
			if text == Absent.Text {
				cell = Absent
			}
			cells = append(cells, cell)
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}

func TestTablesGiveWayToTheWidth(t *testing.T) {
	long := strings.Repeat("x", 30)
	for name, test := range map[string]struct {
		table Table
		want  string
	}{
		"wide characters take two columns": {tableOf(1, "id|name|node", "7|数据库|a", "100|e\u0301|b"), `
 id  name    node
---  ------  ----
  7  数据库  a
100  e` + "\u0301" + `       b
`},
		"a column with one value is stated once": {tableOf(1, "id|digest|state", "1|"+long+"|up", "2|"+long+"|down"), `
id  state
--  -----
 1  up
 2  down

The same in every row:
  digest  ` + long + `
`},
		"sentences are wrapped": {tableOf(1, "id|notes", "1|the quick brown fox jumps over the lazy dog", "2|"), `
id  notes
--  ------------------------------------
 1  the quick brown fox jumps over the
    lazy dog
 2
`},
		"further columns follow, for the rows that have them": {tableOf(1, "id|a|b", "1|"+long+"|-", "2|y|"+long), `
id  a
--  ------------------------------
 1  ` + long + `
 2  y

id  b
--  ------------------------------
 2  ` + long + `
`},
		"rows that no column tells apart are numbered": {tableOf(1, "of|a|b", "z|"+long+"|y", "z|y|"+long), `
#  of  a
-  --  ------------------------------
1  z   ` + long + `
2  z   y

#  b
-  ------------------------------
1  y
2  ` + long + `
`},
		"a single row is listed": {tableOf(1, "id|a|b", "1|"+long+"|"+long), `
id  1
a   ` + long + `
b   ` + long + `
`},
	} {
		page := Screen{Width: 40}.NewPage()
		if page.Table(test.table); page.String() != test.want[1:] {
			t.Errorf("%s: got\n%swant%s", name, page, test.want)
		}
	}
}

func TestAnyTableFitsAndLosesNothing(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(leastWidth, 200).Draw(t, "width")
		table := Table{Naming: rapid.IntRange(0, 3).Draw(t, "naming")}
		for i := range rapid.IntRange(1, 12).Draw(t, "columns") {
			table.Names = append(table.Names, fmt.Sprint("c", i))
		}
		// Each cell is made of a wide character of its own, so that it can be counted wherever it lands.
		counts := map[string]int{}
		for range rapid.IntRange(1, 5).Draw(t, "rows") {
			var row []Cell
			for range table.Names {
				own := string(rune('一' + len(counts)))
				text := own + rapid.StringOfN(rapid.RuneFrom([]rune(own+own+own+"a ,\n\x1b")), 0, 90, -1).Draw(t, "text")
				row, counts[own] = append(row, Cell{Text: text, Style: Good}), strings.Count(text, own)
			}
			table.Rows = append(table.Rows, row)
		}
		page := Screen{Width: width, Colour: rapid.Bool().Draw(t, "colour")}.NewPage()
		page.Table(table)
		for line := range strings.SplitSeq(page.String(), "\n") {
			if paintedWidth(line) > width {
				t.Fatalf("a line is too wide: %q", line)
			}
		}
		for own, count := range counts {
			if strings.Count(page.String(), own) < count {
				t.Fatalf("some of %s is missing:\n%s", own, page)
			}
		}
	})
}

const hostile = "a\x1b]0;title\a\x1b[2J\u009b31m\x9b\r\b\x00\x7f\u202e\u2066\u200f\u2028z"

func TestNoTextSteersTheTerminal(t *testing.T) {
	for _, width := range []int{0, 40} {
		page, cell := Screen{Width: width}.NewPage(), Cell{Text: hostile}
		page.Text(Plain, hostile)
		page.Section(Strong, hostile).Labelled(Bad, hostile+"\n", 0).Pairs(Pair{cell, cell})
		page.Table(Table{Names: []string{hostile, "b"}, Rows: [][]Cell{{cell, cell}, {cell, {}}}})
		page.Command(hostile, "key="+hostile)
		shown := page.String() + Line(hostile) + Lines(hostile) + Screen{Terminal: true}.Guard(hostile)
		if !utf8.ValidString(shown) || strings.ContainsAny(shown, "\x1b\a\u009b\r\b\x00\x7f\u202e\u2066\u200f\u2028") || !strings.Contains(shown, `a\u001b]0;title\u0007`) {
			t.Errorf("got %q", shown)
		}
	}
	if got := Line("two\nlines, größer, 👩‍💻"); got != `two\u000alines, größer, 👩‍💻` {
		t.Errorf("got %q", got)
	}
}

func TestAShellReadsACommandAsItWasMeant(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("there is no bash")
	}
	words := []string{"a=1", "empty=", "user=root@pam!x", "text=it's $HOME; `id` *", "notes=two\nlines\\ 'größer'\x1b[2J1\u202e", "a b=~", `path=\\nas\x\'; id\`, `list=["a","b"]`}
	page := Screen{Width: 40}.NewPage()
	page.Indented().Command(append([]string{"printf", "%s|"}, words...)...)
	read, err := exec.CommandContext(t.Context(), bash, "-c", page.String()).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(read) != want || !strings.Contains(page.String(), " \\\n") {
		t.Errorf("bash read %q (%v) from\n%s", read, err, page)
	}
}
