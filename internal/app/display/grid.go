package display

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
)

// grid is rows with a value for each name. A value that a row lacks does not exist.
type grid struct {
	names []string
	rows  [][]gjson.Result
}

func allObjects(items []gjson.Result) bool {
	return !slices.ContainsFunc(items, func(item gjson.Result) bool { return !item.IsObject() })
}

// gridOf makes a grid of a list of objects.
func gridOf(items []gjson.Result) (_ grid, ok bool) {
	if !allObjects(items) {
		return grid{}, false
	}
	rows := make([]members, len(items))
	for i, item := range items {
		rows[i] = membersOf(item)
	}
	joined := join(rows)
	return joined, len(joined.names) > 0
}

// join gives rows the same columns. One that earlier rows lacked goes after its neighbour.
func join(rows []members) (joined grid) {
	alphabetical := true
	for _, row := range rows {
		alphabetical = alphabetical && isAlphabetical(row)
		next := 0
		for _, m := range row {
			if !slices.Contains(joined.names, m.name) {
				joined.names = slices.Insert(joined.names, next, m.name)
			}
			next = slices.Index(joined.names, m.name) + 1
		}
	}
	if alphabetical {
		slices.Sort(joined.names)
		slices.SortStableFunc(joined.names, compareNames)
	}
	for _, row := range rows {
		values := make([]gjson.Result, len(joined.names))
		for i, name := range joined.names {
			values[i] = row.get(name)
		}
		joined.rows = append(joined.rows, values)
	}
	return joined
}

// gridWithin reads the members columns and rows, if each row has a value for each column.
func gridWithin(all members) (found grid, ok bool) {
	columns, rows := all.get("columns"), all.get("rows")
	for _, name := range columns.Array() {
		found.names = append(found.names, name.String())
	}
	ok = columns.IsArray() && rows.IsArray() && len(found.names) > 0
	for _, row := range rows.Array() {
		found.rows, ok = append(found.rows, row.Array()), ok && row.IsArray() && len(row.Array()) == len(found.names)
	}
	return found, ok
}

// leadingNames are the fields that say what a row is and how it fares, which the alphabet would scatter.
const leadingNames = " vmid name hostname storage userid groupid roleid poolid iface devpath volid sid rule vnet zone group pos Package " +
	"time starttime endtime node id type status state health "

func compareNames(a, b string) int {
	place := func(name string) int {
		if at := strings.Index(leadingNames, " "+name+" "); at >= 0 {
			return at
		}
		return len(leadingNames)
	}
	return place(a) - place(b)
}

// isAlphabetical recognises an object of Proxmox's, whose order nobody chose.
func isAlphabetical(all members) bool {
	return slices.IsSortedFunc(all, func(a, b member) int { return strings.Compare(a.name, b.name) })
}

func namesFirst(all members) members {
	if isAlphabetical(all) {
		all = slices.Clone(all)
		slices.SortStableFunc(all, func(a, b member) int { return compareNames(a.name, b.name) })
	}
	return all
}

func showGrid(page terminal.Page, units units, rows grid) {
	if len(rows.rows) == 0 {
		page.Text(terminal.Faint, none)
		return
	}
	rows, depths := rows.withChildren()
	table := terminal.Table{Names: rows.names, Naming: rows.naming()}
	for at, row := range rows.rows {
		cells := make([]terminal.Cell, len(row))
		for i, value := range row {
			cells[i] = cellOf(units, rows.names[i], value)
		}
		cells[0].Text = strings.Repeat("  ", depths[at]) + cells[0].Text
		table.Rows = append(table.Rows, cells)
	}
	page.Table(table)
}

// naming counts the first columns that belong together as a row's name.
func (g grid) naming() int {
	count := 1
	for count < len(g.names) && (g.names[count] == "name" || g.names[count-1] == "cluster" || g.names[count-1] == "server") {
		count++
	}
	return count
}

// withChildren unfolds a tree, such as a ZFS pool's, and tells how deep each row lies.
func (g grid) withChildren() (unfolded grid, depths []int) {
	if !slices.Contains(g.names, "children") {
		return g, make([]int, len(g.rows))
	}
	var rows []members
	var add func(row members, depth int)
	add = func(row members, depth int) {
		var children []gjson.Result
		if list := row.get("children"); list.IsArray() && allObjects(list.Array()) && len(row) > 1 {
			row, children = row.without("children"), list.Array()
		}
		rows, depths = append(rows, namesFirst(row)), append(depths, depth)
		for _, child := range children {
			add(membersOf(child), depth+1)
		}
	}
	for _, values := range g.rows {
		var row members
		for i, value := range values {
			if value.Exists() {
				row = append(row, member{g.names[i], value})
			}
		}
		add(row, 0)
	}
	return join(rows), depths
}
