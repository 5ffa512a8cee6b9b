package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Table names its columns once, which takes a third less room than a list of objects.
type Table struct {
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
}

// Column is a field of a table. Its cells are strings, float64s, booleans, lists, or nil for what is not known.
type Column[Row any] struct {
	Name string
	Cell func(Row) any
}

// Columns are those of a table, in their order.
type Columns[Row any] []Column[Row]

// Known returns a cell: the value, or nil where it is not known.
func Known(known bool, value any) any {
	if !known {
		return nil
	}
	return value
}

// Percent rounds down, so that only what is full shows as 100.
func Percent(part, whole int64) int {
	if whole <= 0 {
		return 0
	}
	return int(float64(part) * 100 / float64(whole))
}

// Choose finds columns by their names, and drops repeats. table is what a refusal calls the rows.
func (all Columns[Row]) Choose(table string, names ...string) (Columns[Row], error) {
	var chosen Columns[Row]
	for i, name := range names {
		at := slices.IndexFunc(all, func(column Column[Row]) bool { return column.Name == name })
		if at < 0 {
			return nil, gate.Refusef("%s have no field %q; use %s", table, shape.Shorten(name, 64), strings.Join(all.Names(), ", "))
		}
		if !slices.Contains(names[:i], name) {
			chosen = append(chosen, all[at])
		}
	}
	return chosen, nil
}

// Names lists the columns.
func (all Columns[Row]) Names() []string {
	names := make([]string, len(all))
	for i, column := range all {
		names[i] = column.Name
	}
	return names
}

// Tabulate fills in each row's cells.
func (all Columns[Row]) Tabulate(rows []Row) Table {
	table := Table{Columns: all.Names(), Rows: make([][]any, len(rows))}
	for i, row := range rows {
		for _, column := range all {
			table.Rows[i] = append(table.Rows[i], column.Cell(row))
		}
	}
	return table
}

// Sort orders rows by a column, and leaves equals in their order. What is not known comes last either way.
func (c Column[Row]) Sort(rows []Row, descending bool) {
	slices.SortStableFunc(rows, func(a, b Row) int {
		left, right := c.Cell(a), c.Cell(b)
		switch {
		case left == nil || right == nil:
			return cmp.Compare(kindOf(left), kindOf(right))
		case descending:
			return CompareCells(right, left)
		}
		return CompareCells(left, right)
	})
}

// CompareCells puts a number before any text, so that "never" is older than any age. Lists go by their first item.
func CompareCells(a, b any) int {
	if order := cmp.Compare(kindOf(a), kindOf(b)); order != 0 {
		return order
	}
	switch a := a.(type) {
	case float64:
		return cmp.Compare(a, b.(float64))
	case string:
		return shape.CompareNames(a, b.(string))
	case []string:
		return slices.CompareFunc(a, b.([]string), shape.CompareNames)
	}
	return 0
}

// kindOf ranks the cells that cannot be compared with each other.
func kindOf(cell any) int {
	switch cell := cell.(type) {
	case float64:
		return 0
	case string:
		return 1
	case []string:
		return 2
	case bool:
		if cell {
			return 4
		}
		return 3
	case nil:
		return 6
	}
	return 5
}
