package security

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// The most administrators that get a row, and the most further ones that are named.
const mostRows, mostNames = 6, 30

// Report lists the administrators who can log in, the least guarded first. It is empty where some could be hidden.
type Report struct {
	Administrators inventory.Table `json:"administrators,omitzero"`
	More           string          `json:"more_administrators,omitempty"`
}

func reportOn(administrators []administrator) Report {
	exposure := func(a administrator) int {
		if a.bare {
			return 2 + min(len(a.mighty), 1)
		}
		return min(len(a.mighty), 1)
	}
	slices.SortFunc(administrators, func(a, b administrator) int { return cmp.Or(exposure(b)-exposure(a), cmp.Compare(a.ID, b.ID)) })
	table := inventory.Table{Columns: []string{"user", "through", "second_factor", "admin_tokens", "limited_tokens"}}
	var names []string
	for i, a := range administrators {
		if i < mostRows {
			table.Rows = append(table.Rows, []any{a.ID, a.through, inventory.Known(a.summary != "", a.summary), len(a.mighty), len(a.limited)})
		} else {
			names = append(names, string(a.ID))
		}
	}
	more := strings.Join(names[:min(len(names), mostNames)], ", ")
	if len(names) > mostNames {
		more += fmt.Sprintf(" and %d more", len(names)-mostNames)
	}
	return Report{table, more}
}
