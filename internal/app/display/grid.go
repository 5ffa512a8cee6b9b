package display

import (
	"cmp"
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

// join gives rows the same columns.
func join(rows []members) grid {
	joined := grid{names: namesOf(rows...)}
	for _, row := range rows {
		values := make([]gjson.Result, len(joined.names))
		for i, name := range joined.names {
			values[i] = row.get(name)
		}
		joined.rows = append(joined.rows, values)
	}
	return joined
}

// namesOf lists the names of all members. One that earlier rows lacked goes after its neighbour.
// Proxmox's own objects come in the order of the alphabet, which nobody chose, so theirs begin with the leadingNames.
func namesOf(rows ...members) (names []string) {
	alphabetical := true
	for _, row := range rows {
		next := 0
		for i := range row {
			name := row[i].name
			if !slices.Contains(names, name) {
				names = slices.Insert(names, next, name)
			}
			next, alphabetical = slices.Index(names, name)+1, alphabetical && (i == 0 || row[i-1].name < name)
		}
	}
	if alphabetical {
		slices.SortFunc(names, compareNames)
	}
	return names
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
	"tokenid time starttime endtime node id type status state health total used avail free size OldVersion Version "

func compareNames(a, b string) int {
	place := func(name string) int {
		if at := strings.Index(leadingNames, " "+name+" "); at >= 0 {
			return at
		}
		return len(leadingNames)
	}
	return cmp.Or(place(a)-place(b), strings.Compare(a, b))
}

// namesFirst orders an object's members as a table's columns would be.
func namesFirst(all members) (ordered members) {
	for _, name := range namesOf(all) {
		ordered = append(ordered, member{name, all.get(name)})
	}
	return ordered
}

func showGrid(page terminal.Page, units *units, rows grid) {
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
