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

type foundGuests struct {
	inventory.Table
	// Total counts the guests that match, on all pages and in all groups.
	Total int `json:"total"`
	// Cluster is set where the server has several.
	Cluster   string   `json:"cluster,omitempty"`
	Unchecked []string `json:"unchecked,omitempty"`
}

// FindGuests searches the guests. Unless addresses are involved, finding one by name or id takes one request.
func (Set) FindGuests(ctx context.Context, call *pve.Call, args generated.FindGuestsArgs) (tool.Result, error) {
	sortBy, descending := strings.CutPrefix(cmp.Or(args.Sort, "vmid"), "-")
	if sortBy == inventory.ColumnAddresses || sortBy == inventory.ColumnMACs {
		return tool.Result{}, gate.Refusef("guests cannot be sorted by %s; sort by another field", sortBy)
	}
	order, err := inventory.Columns(append([]string{sortBy}, call.View.Fields...)...)
	if err != nil {
		return tool.Result{}, err
	}
	cluster, err := inventory.Read(ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	survey := inventory.NewSurvey(call)
	selection, err := survey.Select(ctx, cluster.Guests, inventory.Selector{
		Query: args.Query, Tag: args.Tag, Pool: args.Pool, Node: args.Node, Status: args.Status, Type: args.Type,
	})
	if err != nil {
		return tool.Result{}, err
	}
	if args.Query == "" || len(selection.Guests) == 0 || selection.ByIP || selection.ByMAC {
		survey.SeesAllGuests(ctx)
	}
	if args.Pool != "" || args.GroupBy == "pool" || slices.Contains(call.View.Fields, "pool") {
		survey.Sees(ctx, "pool membership", "/pool/"+cmp.Or(args.Pool, "*"), "Pool.Audit")
	}

	survey.MissOffline(selection.Guests)

	found := foundGuests{Total: len(selection.Guests)}
	others := inventory.OtherClustersHint(call)
	if others != "" {
		found.Cluster = call.Gate().Name()
	}
	var skipped, rows int
	if args.GroupBy != "" {
		found.Table, err = inventory.Group(selection.Guests, args.GroupBy)
	} else {
		order[0].Sort(selection.Guests, descending)
		selection.Guests, skipped = pageOfRows(call, selection.Guests, guestsPerPage)
		rows = found.Total
		found.Table, err = tabulateGuests(ctx, survey, selection, call.View.Fields, sortBy)
	}
	found.Unchecked = survey.Unchecked()
	result := tool.Value(found)
	result.Skipped, result.Total, result.Hint = skipped, rows, others
	return result, err
}

// tabulateGuests shows the fields that were asked for, or else the usual ones and those that were searched or sorted by.
func tabulateGuests(ctx context.Context, survey *inventory.Survey, page inventory.Selection, fields []string, sortBy string) (inventory.Table, error) {
	if len(fields) == 0 {
		fields = []string{"name", "type", "node", "status", "tags", sortBy}
		if page.ByIP {
			fields = append(fields, inventory.ColumnAddresses)
		}
		if page.ByMAC {
			fields = append(fields, inventory.ColumnMACs)
		}
	}
	addresses, macs := slices.Contains(fields, inventory.ColumnAddresses), slices.Contains(fields, inventory.ColumnMACs)
	if addresses && !page.ByIP || macs && !page.ByMAC {
		page.Networks = survey.ReadNetworks(ctx, page.Guests, addresses, macs)
	}
	columns, err := inventory.Columns(append([]string{"vmid"}, fields...)...)
	return inventory.Tabulate(page.Guests, page.Networks, columns), err
}
