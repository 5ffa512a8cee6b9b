// Package tables draws tables of guests, disks, NICs, snapshots and nodes. A Query says what is wanted, and reads only what that takes.
package tables

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// source is a set of the reads that a column takes besides the inventory.
type source int

const (
	fromSettings source = 1 << iota
	fromSnapshots
	fromBackups
	fromAddresses
	fromPools
	fromNodeStatus
	fromAllGuests
)

// kind says what a condition may compare a field with.
type kind int

const (
	text kind = iota
	number
	flag
)

// never is the age of a backup that does not exist.
const never = "never"

// field is a column, and what must be read to fill it.
type field struct {
	inventory.Column[Row]
	needs source
	kind  kind
	// among lists the values that it can have, where they are few and easily guessed wrong.
	among []string
	// ofPart says that it describes a disk, a NIC or a snapshot, and so cannot choose guests before they are asked.
	ofPart bool
}

// table is one of the things that can be listed.
type table struct {
	name string
	// keys say what a row is about, and are always shown. usual follows them where the caller names no fields.
	keys, usual []string
	fields      []field
	// parts makes a guest's rows, once needs has been read. It is nil for the table of nodes.
	parts func(*guest) []Row
	needs source
}

func tableNamed(name string) table {
	switch name {
	case "disks":
		return table{name, words("vmid disk"), words("name storage size_gib in_backup"), withGuests(diskFields()), disksOf, fromSettings}
	case "nics":
		return table{name, words("vmid nic"), words("name bridge vlan mac ip"), withGuests(nicFields()), nicsOf, fromSettings}
	case "snapshots":
		return table{name, words("vmid snapshot"), words("name created age_days with_ram"), withGuests(snapshotFields()), snapshotsOf, fromSnapshots}
	case "nodes":
		return table{name, words("node"), words("status release kernel cpus mem_gib guests uptime_days"), nodeFields(), nil, 0}
	}
	return table{"guests", words("vmid"), words("name type node status os cpus mem_gib disk_gib"), guestFields(), func(g *guest) []Row { return []Row{{guest: g}} }, 0}
}

func words(list string) []string { return strings.Fields(list) }

// withGuests lets a part be chosen by, and shown with, anything of its guest that it has no field of its own for.
func withGuests(own []field) []field {
	for i := range own {
		own[i].ofPart = true
	}
	return append(own, slices.DeleteFunc(guestFields(), func(f field) bool {
		return slices.ContainsFunc(own, func(other field) bool { return other.Name == f.Name })
	})...)
}

func (t table) choose(names ...string) ([]field, error) {
	var all inventory.Columns[Row]
	for _, f := range t.fields {
		all = append(all, f.Column)
	}
	columns, err := all.Choose(t.name, names...)
	chosen := make([]field, len(columns))
	for i, column := range columns {
		chosen[i] = t.fields[slices.Index(all.Names(), column.Name)]
	}
	return chosen, err
}

// Query is a table, and the caller's choice of its rows and columns.
type Query struct {
	// Columns are those to show, and Order the one to sort by.
	Columns    inventory.Columns[Row]
	Order      inventory.Column[Row]
	Descending bool

	table      table
	conditions []condition
	needs      source
}

// NewQuery refuses an unknown field, and a condition that cannot be read. Without fields it shows the usual ones, and those that choose or order the rows.
func NewQuery(name, where, sort string, fields []string) (q Query, err error) {
	q.table = tableNamed(name)
	if q.conditions, err = q.table.parseWhere(where); err != nil {
		return Query{}, err
	}
	sort, q.Descending = strings.CutPrefix(strings.ToLower(strings.TrimSpace(sort)), "-")
	used := []string{cmp.Or(sort, q.table.keys[0])}
	for _, c := range q.conditions {
		used = append(used, c.Name)
	}
	fields = words(strings.ToLower(strings.Join(fields, " ")))
	if len(fields) == 0 {
		fields = slices.Concat(q.table.usual, used)
	}
	shown, err := q.table.choose(slices.Concat(q.table.keys, fields)...)
	if err != nil {
		return Query{}, err
	}
	deciding, err := q.table.choose(used...)
	if err != nil {
		return Query{}, err
	}
	q.needs, q.Order.Cell = q.table.needs, func(row Row) any {
		cell := deciding[0].Cell(row)
		// What has no value comes last, like what is not known.
		if list, isList := cell.([]string); isList {
			return inventory.Known(len(list) > 0, cell)
		}
		return inventory.Known(cell != "", cell)
	}
	for _, f := range shown {
		q.Columns = append(q.Columns, f.Column)
	}
	for _, f := range slices.Concat(shown, deciding) {
		q.needs |= f.needs
	}
	return q, nil
}
