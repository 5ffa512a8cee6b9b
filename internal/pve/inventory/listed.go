package inventory

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// The columns that cost requests for each guest.
const (
	ColumnAddresses = "addresses"
	ColumnMACs      = "macs"
)

// Listed is a guest as a row of a search.
type Listed struct {
	*Guest
	Network
}

// GuestColumns are the fields of a search, in Proxmox's own units.
func GuestColumns() Columns[*Listed] {
	text := func(name string, get func(*Listed) string) Column[*Listed] {
		return Column[*Listed]{name, func(g *Listed) any { return get(g) }}
	}
	figure := func(name string, get func(*Listed) float64) Column[*Listed] {
		return Column[*Listed]{name, func(g *Listed) any { return Known(g.Status != Unknown, get(g)) }}
	}
	return Columns[*Listed]{
		{"vmid", func(g *Listed) any { return float64(g.ID) }},
		{"name", func(g *Listed) any { return Known(g.Name != "", g.Name) }},
		text("type", func(g *Listed) string { return string(g.Type) }),
		text("node", func(g *Listed) string { return g.Node }),
		text("status", func(g *Listed) string { return g.Status }),
		text("tags", func(g *Listed) string { return strings.Join(g.Tags, ";") }),
		text("pool", func(g *Listed) string { return g.Pool }),
		text("lock", func(g *Listed) string { return g.Lock }),
		text("hastate", func(g *Listed) string { return g.HAState }),
		figure("cpu", func(g *Listed) float64 { return math.Round(g.CPU*1000) / 1000 }),
		figure("maxcpu", func(g *Listed) float64 { return g.CPUs }),
		figure("mem", func(g *Listed) float64 { return float64(g.Mem) }),
		figure("maxmem", func(g *Listed) float64 { return float64(g.MaxMem) }),
		figure("mem_usage_pct", func(g *Listed) float64 { return float64(Percent(g.Mem, g.MaxMem)) }),
		figure("maxdisk", func(g *Listed) float64 { return float64(g.MaxDisk) }),
		figure("uptime", func(g *Listed) float64 { return float64(g.Uptime) }),
		{ColumnAddresses, func(g *Listed) any { return Known(g.AddressesKnown || len(g.Addresses) > 0, g.Addresses) }},
		{ColumnMACs, func(g *Listed) any { return Known(g.MACsKnown, g.MACs) }},
	}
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
		columns, err := GuestColumns().Choose("guests", by)
		if err != nil {
			return Table{}, err
		}
		keysOf = func(guest Guest) []string {
			key, _ := columns[0].Cell(&Listed{Guest: &guest}).(string)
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
