// Package display shows a tool's result to a person, by its shape, or writes it for a spreadsheet. Neither leaves out a field.
package display

import (
	"slices"
	"strings"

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
	for i := range all {
		if all[i].name == name {
			return all[i].value
		}
	}
	return gjson.Result{}
}

func (all members) text(name string) string { return all.get(name).String() }

func (all members) without(names ...string) (rest members) {
	for _, m := range all {
		if !slices.Contains(names, m.name) {
			rest = append(rest, m)
		}
	}
	return rest
}

// unwrapped takes off the object in which a guest agent's answer comes.
func unwrapped(data gjson.Result) gjson.Result {
	if all := membersOf(data); len(all) == 1 && all[0].name == "result" && all[0].value.Type == gjson.JSON {
		return all[0].value
	}
	return data
}

// Show lays the result out on a page.
func (r *Result) Show(page terminal.Page) {
	data := unwrapped(r.Data)
	if all := membersOf(data); len(all) > 0 {
		r.showAnswer(page, unitsOf(r.Tool), all)
	} else {
		show(page, unitsOf(r.Tool), "", data)
	}
}

// show takes the value of a member, or one without a name.
func show(page terminal.Page, units *units, name string, value gjson.Result) {
	switch units = units.within(name); {
	case isEmpty(value) || value.Type == gjson.Null:
		page.Text(terminal.Faint, none)
	case value.IsObject():
		showObject(page, units, membersOf(value))
	case value.IsArray():
		showList(page, units, name, value.Array())
	default:
		page.Text(terminal.Plain, value.String())
	}
}

// showObject lists the short members, and gives each other one a section.
func showObject(page terminal.Page, units *units, all members) {
	if rows, tabular := gridWithin(all); tabular {
		all = all.without("columns", "rows")
		showGrid(page, units, rows)
		page.Gap()
	}
	var short, leftOut []terminal.Pair
	var long members
	for _, m := range namesFirst(all) {
		switch {
		case !isShort(m.value), strings.Contains(strings.TrimSpace(m.value.Str), "\n"):
			long = append(long, m)
		case strings.HasPrefix(m.name, "more_"): // It counts the rows that a section lacks.
			leftOut = append(leftOut, pairOf(units, m))
		default:
			short = append(short, pairOf(units, m))
		}
	}
	page.Pairs(short...)
	for i, m := range long {
		if i > 0 || len(short) > 0 {
			page.Gap()
		}
		page.Text(terminal.Strong, m.name)
		show(page.Indented(), units, m.name, m.value)
	}
	if len(leftOut) > 0 {
		page.Gap()
		page.Pairs(leftOut...)
	}
}

func pairOf(units *units, m member) terminal.Pair {
	return terminal.Pair{Name: terminal.Cell{Text: m.name, Style: terminal.Faint}, Value: cellOf(units, m.name, m.value)}
}

func showList(page terminal.Page, units *units, name string, items []gjson.Result) {
	rows, tabular := gridOf(items)
	switch {
	case tabular && slices.Equal(rows.names, []string{"n", "t"}):
		// These are the numbered lines of a task's log or the syslog. The last has the longest number.
		for _, row := range rows.rows {
			page.Labelled(terminal.Faint, row[0].String(), len(rows.rows[len(items)-1][0].Raw)).Text(terminal.Plain, row[1].String())
		}
	case tabular:
		showGrid(page, units, rows)
	default:
		for _, item := range items {
			line := page
			if name != "" && name != "log" {
				line = page.Labelled(terminal.Faint, "*", 0)
			}
			line.Text(terminal.Plain, inline(units, name, item))
		}
	}
}
