package shape

import (
	"encoding/csv"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// CSV writes an object of columns and rows so that a spreadsheet opens it, without a line end after the last row.
// Null is an empty cell, and the items of a list are parted by blanks.
func CSV(table jsontext.Value) string {
	var text strings.Builder
	out := csv.NewWriter(&text)
	for _, row := range append([]gjson.Result{gjson.GetBytes(table, "columns")}, gjson.GetBytes(table, "rows").Array()...) {
		var cells []string
		for _, cell := range row.Array() {
			cells = append(cells, cellOf(cell))
		}
		_ = out.Write(cells) // It writes to memory.
	}
	out.Flush()
	sheet := strings.TrimSuffix(text.String(), "\n")
	if strings.ContainsFunc(sheet, func(r rune) bool { return r > unicode.MaxASCII }) {
		return "\ufeff" + sheet // Without the mark, Excel takes UTF-8 for a code page.
	}
	return sheet
}

// formulaStart finds where a spreadsheet would begin a formula: in a cell, or after a semicolon, at which it parts cells in many countries.
var formulaStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|;)[ "]*[-+=@－＋＝＠]`) })

// cellOf keeps a text on one line, and keeps it text.
func cellOf(cell gjson.Result) string {
	if cell.Type != gjson.String && !cell.IsArray() {
		return cell.String()
	}
	var words []string
	for _, item := range cell.Array() {
		words = append(words, strings.FieldsFunc(item.String(), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })...)
	}
	return formulaStart().ReplaceAllStringFunc(strings.Join(words, " "), func(start string) string {
		if rest, inside := strings.CutPrefix(start, ";"); inside {
			return "," + rest
		}
		return "'" + start
	})
}
