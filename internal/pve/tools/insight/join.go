package insight

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// joinDetails makes one object of each cluster's. A member that is a list of objects or a table gets the rows of all,
// each with its cluster. Any other becomes an object with a member for each cluster that has it.
func joinDetails[T any](shares []tool.Share[T], detailsOf func(T) any) jsontext.Value {
	if len(shares) == 1 && shares[0].Cluster == "" {
		return tool.Value(detailsOf(shares[0].Value)).Data
	}
	var names []string
	byName := map[string][]shape.Member{}
	for _, share := range shares {
		for _, member := range shape.AppendMembers(nil, string(tool.Value(detailsOf(share.Value)).Data)) {
			if byName[member.Name] == nil {
				names = append(names, member.Name)
			}
			byName[member.Name] = append(byName[member.Name], shape.Member{Name: share.Cluster, Value: member.Value})
		}
	}
	joined := make([]shape.Member, len(names))
	for i, name := range names {
		joined[i] = shape.Member{Name: name, Value: joinValues(byName[name])}
	}
	return jsontext.Value(shape.ObjectOf(joined...))
}

// joinValues takes one member of each cluster's details, under the cluster's name.
func joinValues(byCluster []shape.Member) string {
	var rows []string
	columns := gjson.Get(byCluster[0].Value, "columns")
	for _, own := range byCluster {
		value, cluster := gjson.Parse(own.Value), string(tool.Value(own.Name).Data)
		switch {
		case columns.IsArray():
			for _, row := range value.Get("rows").Array() {
				rows = append(rows, listWithFirst(cluster, row))
			}
		case value.IsArray() && !slices.ContainsFunc(value.Array(), func(row gjson.Result) bool { return !row.IsObject() }):
			for _, row := range value.Array() {
				rows = append(rows, shape.ObjectOf(shape.AppendMembers([]shape.Member{{Name: tool.ArgCluster, Value: cluster}}, row.Raw)...))
			}
		default:
			return shape.ObjectOf(byCluster...)
		}
	}
	if columns.IsArray() {
		return shape.ObjectOf(shape.Member{Name: "columns", Value: listWithFirst(`"`+tool.ArgCluster+`"`, columns)}, shape.Member{Name: "rows", Value: shape.ListOf(rows...)})
	}
	return shape.ListOf(rows...)
}

func listWithFirst(first string, list gjson.Result) string {
	items := []string{first}
	for _, item := range list.Array() {
		items = append(items, item.Raw)
	}
	return shape.ListOf(items...)
}

// placed is a row of a table, with its cluster's name in an answer about several.
type placed[Row any] struct {
	cluster string
	row     Row
}

// joinRows lists each cluster's rows, one cluster after another.
func joinRows[T, Row any](shares []tool.Share[T], rowsOf func(T) []Row) (rows []placed[Row]) {
	for _, share := range shares {
		own := rowsOf(share.Value)
		rows = slices.Grow(rows, len(own))
		for _, row := range own {
			rows = append(rows, placed[Row]{share.Cluster, row})
		}
	}
	return rows
}

// placedColumn is a column for joined rows.
func placedColumn[Row any](column inventory.Column[Row]) inventory.Column[placed[Row]] {
	return inventory.Column[placed[Row]]{Name: column.Name, Cell: func(p placed[Row]) any { return column.Cell(p.row) }}
}

// tabulate begins with the column cluster where the caller asked for all.
func tabulate[Row any](call *pve.Call, columns inventory.Columns[Row], rows []placed[Row]) inventory.Table {
	var all inventory.Columns[placed[Row]]
	if call.Given(tool.ArgCluster) == tool.EveryCluster {
		all = append(all, inventory.Column[placed[Row]]{Name: tool.ArgCluster, Cell: func(p placed[Row]) any { return p.cluster }})
	}
	for _, column := range columns {
		all = append(all, placedColumn(column))
	}
	return all.Tabulate(rows)
}

// joinTables takes the same table of each cluster.
func joinTables[T any](call *pve.Call, shares []tool.Share[T], tableOf func(T) inventory.Table) inventory.Table {
	var columns inventory.Columns[[]any]
	for i, name := range tableOf(shares[0].Value).Columns {
		columns = append(columns, inventory.Column[[]any]{Name: name, Cell: func(row []any) any { return row[i] }})
	}
	return tabulate(call, columns, joinRows(shares, func(own T) [][]any { return tableOf(own).Rows }))
}

// mayBeOnPage cuts one cluster's ordered rows to those that the caller's page may show. Among several clusters, any earlier one may move up to it.
func mayBeOnPage[Row any](call *pve.Call, rows []Row, usualLimit int) []Row {
	page, skipped := tool.PageOfRows(call.Call, rows, usualLimit)
	if call.Given(tool.ArgCluster) == tool.EveryCluster {
		return rows[:skipped+len(page)]
	}
	return page
}
