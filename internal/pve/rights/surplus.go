package rights

import (
	"maps"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// Surplus returns, sorted, the privileges that are held on some path, that allow changes, and that none of the tools has a use for.
// A use is a place in LeastRole, or among the further grants that would lift a tool's limits under that role.
func (h Holder) Surplus(operations *catalog.Catalog, tools []*tool.Definition) []string {
	held := map[string]bool{}
	for _, privileges := range h.Grants {
		for privilege := range privileges {
			if !IsAudit(privilege) {
				held[privilege] = true
			}
		}
	}
	if len(held) == 0 {
		return nil
	}
	least := LeastRole(operations, h.Major, tools)
	for _, privilege := range least {
		delete(held, privilege)
	}
	for _, gap := range WithRole(h.Major, least).Survey(operations, tools).Gaps {
		delete(held, gap.Privilege)
	}
	return slices.Sorted(maps.Keys(held))
}
