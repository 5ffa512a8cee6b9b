package insight

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// guestsPerPage is the limit where the caller gives none.
const guestsPerPage = 200

// foundRows is the answer of a search.
type foundRows struct {
	inventory.Table
	// Total counts what matches, on all pages and in all groups.
	Total int `json:"total"`
	// Cluster is set where the server has several, and the answer is about one.
	Cluster   string   `json:"cluster,omitempty"`
	Unchecked []string `json:"unchecked,omitempty"`
}

func newFoundRows(call *pve.Call, unchecked []string) foundRows {
	found := foundRows{Unchecked: unchecked}
	if inventory.OtherClustersHint(call) != "" {
		found.Cluster = call.Gate().Name()
	}
	return found
}

// guestSearch is what find_guests was asked for.
type guestSearch struct {
	generated.FindGuestsArgs
	order      inventory.Column[*inventory.Listed]
	descending bool
}

// foundGuests are those of one cluster.
type foundGuests struct {
	// rows are in order. Only those that may come onto the page have their networks.
	rows   []*inventory.Listed
	fields []string
	groups inventory.Table
}

// FindGuests searches the guests. Unless addresses are involved, finding one by name or id takes one request.
func (Set) FindGuests(ctx context.Context, call *pve.Call, args generated.FindGuestsArgs) (tool.Result, error) {
	sortBy, descending := strings.CutPrefix(cmp.Or(args.Sort, "vmid"), "-")
	if sortBy == inventory.ColumnAddresses || sortBy == inventory.ColumnMACs {
		return tool.Result{}, gate.Refusef("guests cannot be sorted by %s; sort by another field", sortBy)
	}
	order, err := inventory.GuestColumns().Choose("guests", append([]string{sortBy}, call.View.Fields...)...)
	if err != nil {
		return tool.Result{}, err
	}
	search := guestSearch{args, order[0], descending}
	e, err := readEstate(ctx, call, "node, pool or tag", func(s site) (foundGuests, error) { return search.on(ctx, s) })
	if err != nil {
		return tool.Result{}, err
	}
	found, rows := newFoundRows(call, e.unchecked), joinRows(e.shares, func(own foundGuests) []*inventory.Listed { return own.rows })
	var skipped, total int
	if found.Total = len(rows); args.GroupBy != "" {
		found.Table = joinTables(call, e.shares, func(own foundGuests) inventory.Table { return own.groups })
	} else {
		if len(e.shares) > 1 {
			placedColumn(search.order).Sort(rows, descending)
		}
		rows, skipped = tool.PageOfRows(call.Call, rows, guestsPerPage)
		columns, _ := inventory.GuestColumns().Choose("guests", e.shares[0].Value.fields...) // The caller's have passed.
		found.Table, total = tabulate(call, columns, rows), found.Total
	}
	result := tool.Value(found)
	result.Skipped, result.Total, result.Hint = skipped, total, e.hint
	return result, nil
}

func (q guestSearch) on(ctx context.Context, s site) (found foundGuests, err error) {
	selection, err := s.survey.Select(ctx, s.Guests, inventory.Selector{Query: q.Query, Tag: q.Tag, Pool: q.Pool, Node: q.Node, Status: q.Status, Type: q.Type})
	if err != nil {
		return found, err
	}
	if q.Query == "" || len(selection.Guests) == 0 || selection.ByIP || selection.ByMAC {
		s.survey.SeesAllGuests(ctx)
	}
	if q.Pool != "" || q.GroupBy == "pool" || slices.Contains(s.call.View.Fields, "pool") {
		s.survey.Sees(ctx, "pool membership", "/pool/"+cmp.Or(q.Pool, "*"), "Pool.Audit")
	}
	s.survey.MissOffline(selection.Guests)
	found.rows = make([]*inventory.Listed, len(selection.Guests))
	for i := range selection.Guests {
		found.rows[i] = &inventory.Listed{Guest: &selection.Guests[i], Network: selection.Networks[selection.Guests[i].ID]}
	}
	if q.GroupBy != "" {
		found.groups, err = inventory.Group(selection.Guests, q.GroupBy)
		return found, err
	}
	q.order.Sort(found.rows, q.descending)
	found.fields = q.fieldsFor(s.call.View.Fields, selection)
	addresses, macs := slices.Contains(found.fields, inventory.ColumnAddresses), slices.Contains(found.fields, inventory.ColumnMACs)
	if addresses && !selection.ByIP || macs && !selection.ByMAC {
		page := mayBeOnPage(s.call, found.rows, guestsPerPage)
		guests := make([]inventory.Guest, len(page))
		for i, row := range page {
			guests[i] = *row.Guest
		}
		networks := s.survey.ReadNetworks(ctx, guests, addresses, macs)
		for _, row := range page {
			row.Network = networks[row.ID]
		}
	}
	return found, nil
}

// fieldsFor gives the fields that were asked for, or else the usual ones and those that were searched or sorted by.
func (q guestSearch) fieldsFor(asked []string, selection inventory.Selection) []string {
	if len(asked) > 0 {
		return append([]string{"vmid"}, asked...)
	}
	fields := []string{"vmid", "name", "type", "node", "status", "tags", q.order.Name}
	if selection.ByIP {
		fields = append(fields, inventory.ColumnAddresses)
	}
	if selection.ByMAC {
		fields = append(fields, inventory.ColumnMACs)
	}
	return fields
}
