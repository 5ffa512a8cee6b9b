package display

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// CSV writes any result for a spreadsheet, with its figures as they came. A list gives a row for each item. So does an object that holds a
// tool's rows or findings, whose other members are shown on the page aside. Any other result gives the two columns field and value.
// A list without items has no columns, and gives an empty text.
func (r *Result) CSV(aside terminal.Page) string {
	data := unwrapped(r.Data)
	all, main := membersOf(data), cmp.Or(r.Tool.Shape.Within, "findings")
	rows, tabular := gridWithin(all)
	switch {
	case tabular:
		r.showRest(aside, all.without("columns", "rows"))
	case data.IsArray():
		rows = flatGrid(data.Array())
	case all.get(main).IsArray():
		rows = flatGrid(all.get(main).Array())
		r.showRest(aside, all.without(main))
	default:
		rows.names = []string{"field", "value"}
		for _, m := range flatten("", data, true) {
			rows.rows = append(rows.rows, []gjson.Result{{Type: gjson.String, Str: m.name}, m.value})
		}
	}
	if len(rows.rows) == 0 {
		aside.Text(terminal.Plain, "The result has no rows.")
	}
	return rows.sheet()
}

func (r *Result) showRest(aside terminal.Page, rest members) {
	if len(rest) > 0 {
		r.showAnswer(aside.Section(terminal.Faint, "Not in the CSV:"), unitsOf(r.Tool), rest)
	}
}

func flatGrid(items []gjson.Result) grid {
	rows := make([]members, len(items))
	for i, item := range items {
		rows[i] = flatten("", item, false)
	}
	return join(rows)
}

// flatten names each value by its path, as in verification.state. If intoLists is set, the items of a long list are numbered from 1.
func flatten(path string, value gjson.Result, intoLists bool) (flat members) {
	parts := membersOf(value)
	if intoLists && value.IsArray() && !isShort(value) {
		for i, item := range value.Array() {
			parts = append(parts, member{strconv.Itoa(i + 1), item})
		}
	}
	if len(parts) == 0 {
		return members{{cmp.Or(path, "value"), value}}
	}
	if path != "" {
		path += "."
	}
	for _, part := range parts {
		flat = append(flat, flatten(path+part.name, part.value, intoLists)...)
	}
	return flat
}

func (g grid) sheet() string {
	if len(g.names) == 0 {
		return ""
	}
	var names, rows []string
	for _, name := range g.names {
		names = append(names, quoted(name))
	}
	for _, row := range g.rows {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = sheetCell(value)
		}
		rows = append(rows, shape.ListOf(cells...))
	}
	table := shape.ObjectOf(shape.Member{Name: "columns", Value: shape.ListOf(names...)}, shape.Member{Name: "rows", Value: shape.ListOf(rows...)})
	return terminal.Lines(shape.CSV(jsontext.Value(table))) + "\n"
}

// sheetCell gives a value as JSON. A nested one becomes a text, since only a text is kept from being a formula.
func sheetCell(value gjson.Result) string {
	switch {
	case value.Type == gjson.Null:
		return "null"
	case value.Type == gjson.String:
		return quoted(value.Str)
	case value.IsObject(), value.IsArray() && slices.ContainsFunc(value.Array(), func(item gjson.Result) bool { return item.Type == gjson.JSON }):
		return quoted(value.Raw)
	}
	return value.Raw
}

func quoted(text string) string { return string(gjson.AppendJSONString(nil, text)) }
