// Package display shows a tool's result to a person, by its shape, or writes it for a spreadsheet. Neither leaves out a field.
package display

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// Result is the data that a tool has answered with.
type Result struct {
	Tool *tool.Definition
	Data gjson.Result
	// Call begins a command that calls a tool under the same settings, such as to undo a change.
	Call []string
}

// member is one of an object.
type member struct {
	name  string
	value gjson.Result
}

type members []member

func membersOf(object gjson.Result) (all members) {
	if object.IsObject() {
		object.ForEach(func(name, value gjson.Result) bool {
			all = append(all, member{name.Str, value})
			return true
		})
	}
	return all
}

// get returns a value that does not exist where there is no such member.
func (all members) get(name string) gjson.Result {
	if at := slices.IndexFunc(all, func(m member) bool { return m.name == name }); at >= 0 {
		return all[at].value
	}
	return gjson.Result{}
}

func (all members) without(names ...string) members {
	return slices.DeleteFunc(slices.Clone(all), func(m member) bool { return slices.Contains(names, m.name) })
}

// unwrapped takes off the object in which a guest agent's answer comes.
func unwrapped(data gjson.Result) gjson.Result {
	if all := membersOf(data); len(all) == 1 && all[0].name == "result" && all[0].value.Type == gjson.JSON {
		return all[0].value
	}
	return data
}

// Show lays the result out on a page.
func (r Result) Show(page terminal.Page) {
	r.show(page, unitsOf(r.Tool), unwrapped(r.Data), true)
}

func (r Result) show(page terminal.Page, units units, value gjson.Result, top bool) {
	switch {
	case isEmpty(value) || !value.Exists() || value.Type == gjson.Null:
		page.Text(terminal.Faint, none)
	case value.IsObject() && top:
		r.showAnswer(page, units, membersOf(value))
	case value.IsObject():
		r.showObject(page, units, membersOf(value))
	case value.IsArray():
		r.showList(page, units, value.Array())
	default:
		page.Text(terminal.Plain, value.String())
	}
}

// showObject lists the short members, and gives each other one a section.
func (r Result) showObject(page terminal.Page, units units, all members) {
	rows, tabular := gridWithin(all)
	if tabular {
		all = all.without("columns", "rows")
		showGrid(page, units, rows)
		page.Gap()
	}
	var pairs []terminal.Pair
	var long members
	for _, m := range namesFirst(all) {
		if isShort(m.value) {
			pairs = append(pairs, pairOf(units, m))
		} else {
			long = append(long, m)
		}
	}
	page.Pairs(pairs...)
	for i, m := range long {
		if i > 0 || len(pairs) > 0 {
			page.Gap()
		}
		page.Text(terminal.Strong, m.name)
		r.show(page.Indented(), units.within(m.name), m.value, false)
	}
}

func pairOf(units units, m member) terminal.Pair {
	return terminal.Pair{Name: terminal.Cell{Text: m.name, Style: terminal.Faint}, Value: cellOf(units, m.name, m.value)}
}

func (r Result) showList(page terminal.Page, units units, items []gjson.Result) {
	rows, tabular := gridOf(items)
	switch {
	case tabular && slices.Equal(rows.names, []string{"n", "t"}):
		showLog(page, rows)
	case tabular:
		showGrid(page, units, rows)
	default:
		for _, item := range items {
			page.Pairs(terminal.Pair{Name: terminal.Cell{Text: "-", Style: terminal.Faint}, Value: cellOf(units, "", item)})
		}
	}
}

// showLog is for the numbered lines of a task's log or the syslog.
func showLog(page terminal.Page, log grid) {
	var lines []terminal.Pair
	for _, row := range log.rows {
		lines = append(lines, terminal.Pair{
			Name:  terminal.Cell{Text: row[0].String(), Style: terminal.Faint, Figure: true},
			Value: terminal.Cell{Text: row[1].String()},
		})
	}
	page.Pairs(lines...)
}
