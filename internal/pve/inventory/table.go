package inventory

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// The columns that cost requests for each guest.
const (
	ColumnAddresses = "addresses"
	ColumnMACs      = "macs"
)

// Table names its columns once, which takes a third less room than a list of objects.
type Table struct {
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
}

// Column is a field of a guest. Its cells are strings, numbers, lists, or nil for what is not known.
type Column struct {
	Name string
	cell func(Guest, Network) any
}

func guestColumns() []Column {
	text := func(name string, get func(Guest) string) Column {
		return Column{name, func(g Guest, _ Network) any { return get(g) }}
	}
	figure := func(name string, get func(Guest) float64) Column {
		return Column{name, func(g Guest, _ Network) any { return Known(g.Status != Unknown, get(g)) }}
	}
	return []Column{
		{"vmid", func(g Guest, _ Network) any { return float64(g.ID) }},
		{"name", func(g Guest, _ Network) any { return Known(g.Name != "", g.Name) }},
		text("type", func(g Guest) string { return string(g.Type) }),
		text("node", func(g Guest) string { return g.Node }),
		text("status", func(g Guest) string { return g.Status }),
		text("tags", func(g Guest) string { return strings.Join(g.Tags, ";") }),
		text("pool", func(g Guest) string { return g.Pool }),
		text("lock", func(g Guest) string { return g.Lock }),
		text("hastate", func(g Guest) string { return g.HAState }),
		figure("cpu", func(g Guest) float64 { return math.Round(g.CPU*1000) / 1000 }),
		figure("maxcpu", func(g Guest) float64 { return g.CPUs }),
		figure("mem", func(g Guest) float64 { return float64(g.Mem) }),
		figure("maxmem", func(g Guest) float64 { return float64(g.MaxMem) }),
		figure("mem_usage_pct", func(g Guest) float64 { return float64(Percent(g.Mem, g.MaxMem)) }),
		figure("maxdisk", func(g Guest) float64 { return float64(g.MaxDisk) }),
		figure("uptime", func(g Guest) float64 { return float64(g.Uptime) }),
		{ColumnAddresses, func(_ Guest, n Network) any { return Known(n.AddressesKnown || len(n.Addresses) > 0, n.Addresses) }},
		{ColumnMACs, func(_ Guest, n Network) any { return Known(n.MACsKnown, n.MACs) }},
	}
}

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

// Columns finds columns by their names, and drops repeats.
func Columns(names ...string) ([]Column, error) {
	all := guestColumns()
	var chosen []Column
	for i, name := range names {
		at := slices.IndexFunc(all, func(column Column) bool { return column.Name == name })
		if at < 0 {
			return nil, gate.Refusef("guests have no field %q; use %s", name, strings.Join(namesOf(all), ", "))
		}
		if !slices.Contains(names[:i], name) {
			chosen = append(chosen, all[at])
		}
	}
	return chosen, nil
}

func namesOf(columns []Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// Sort orders guests by a column, and equals by id. What is not known comes last either way.
func (c Column) Sort(guests []Guest, descending bool) {
	slices.SortFunc(guests, func(a, b Guest) int {
		left, right := c.cell(a, Network{}), c.cell(b, Network{})
		if (left == nil) != (right == nil) {
			if left == nil {
				return 1
			}
			return -1
		}
		if descending {
			left, right = right, left
		}
		return cmp.Or(compareCells(left, right), a.ID-b.ID)
	})
}

func compareCells(a, b any) int {
	switch a := a.(type) {
	case float64:
		return cmp.Compare(a, b.(float64))
	case string:
		return shape.CompareNames(a, b.(string))
	}
	return 0
}

// Tabulate makes a row of each guest.
func Tabulate(guests []Guest, networks map[int]Network, columns []Column) Table {
	table := Table{Columns: namesOf(columns), Rows: make([][]any, len(guests))}
	for i, guest := range guests {
		for _, column := range columns {
			table.Rows[i] = append(table.Rows[i], column.cell(guest, networks[guest.ID]))
		}
	}
	return table
}

// Group sums the guests by a column, or by tag, where a guest counts under each of its tags.
// The sums are of the active guests, since the others hold nothing.
func Group(guests []Guest, by string) (Table, error) {
	keysOf := func(guest Guest) []string {
		if len(guest.Tags) == 0 {
			return []string{""}
		}
		return guest.Tags
	}
	if by != "tag" {
		columns, err := Columns(by)
		if err != nil {
			return Table{}, err
		}
		keysOf = func(guest Guest) []string {
			key, _ := columns[0].cell(guest, Network{}).(string)
			return []string{key}
		}
	}
	type sum struct {
		guests, active, unknown int
		cpus                    float64
		maxMem, mem             int64
	}
	sums := map[string]sum{}
	for _, guest := range guests {
		for _, key := range keysOf(guest) {
			s := sums[key]
			s.guests++
			if guest.Active() {
				s.active, s.cpus, s.maxMem, s.mem = s.active+1, s.cpus+guest.CPUs, s.maxMem+guest.MaxMem, s.mem+guest.Mem
			} else if guest.Status == Unknown {
				s.unknown++
			}
			sums[key] = s
		}
	}
	table := Table{Columns: []string{by, "guests", "running", "unknown", "running_maxcpu", "running_maxmem", "running_mem"}}
	for _, key := range slices.SortedFunc(maps.Keys(sums), shape.CompareNames) {
		s := sums[key]
		table.Rows = append(table.Rows, []any{key, s.guests, s.active, s.unknown, s.cpus, s.maxMem, s.mem})
	}
	return table, nil
}
