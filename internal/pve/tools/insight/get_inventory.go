package insight

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/tables"
)

// sheetRows is more than any answer has room for, so that a page of CSV ends only where the room does.
const sheetRows = 5000

// GetInventory draws one table of the whole cluster.
func (Set) GetInventory(ctx context.Context, call *pve.Call, args generated.GetInventoryArgs) (tool.Result, error) {
	query, err := tables.NewQuery(args.Table, args.Where, args.Sort, call.View.Fields)
	if err != nil {
		return tool.Result{}, err
	}
	e, err := readEstate(ctx, call, "node, tags or type in where", func(s site) ([]tables.Row, error) { return query.Rows(ctx, s.survey, s.Cluster), nil })
	if err != nil {
		return tool.Result{}, err
	}
	rows := joinRows(e.shares, func(own []tables.Row) []tables.Row { return own })
	placedColumn(query.Order).Sort(rows, query.Descending)
	asCSV, perPage := args.Format == "csv", guestsPerPage
	if asCSV {
		perPage = sheetRows
	}
	page, skipped := tool.PageOfRows(call.Call, rows, perPage)
	found := newFoundRows(call, e.unchecked)
	found.Table, found.Total = tabulate(call, query.Columns, page), len(rows)
	result := tool.Value(found)
	result.Skipped, result.Total, result.Hint = skipped, len(rows), e.hint
	if asCSV {
		result.AsCSV, result.Unchecked = true, e.unchecked
	}
	return result, nil
}
