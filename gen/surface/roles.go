package surface

import (
	"fmt"

	"github.com/proxmox-mcp/proxmox-mcp/gen/emit"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/rights"
)

// Role is what setup grants for one choice of settings.
type Role struct {
	// Toolsets is "default", "everything" or one toolset.
	Toolsets   string       `json:"toolsets"`
	Level      catalog.Tier `json:"level"`
	PVE        int          `json:"pve"`
	Privileges []string     `json:"privileges"`
}

// Name tells the role from the others.
func (r Role) Name() string { return fmt.Sprintf("%s/%s/%d", r.Toolsets, r.Level, r.PVE) }

// rolesOf has each toolset by itself too, since a privilege that one gains may be one that another has already.
func rolesOf(m *model.Model, definitions []tool.Definition) ([]Role, error) {
	operations, err := emit.Catalog(m)
	if err != nil {
		return nil, err
	}
	choices := []string{"default", "everything"}
	var toolsets []tool.Toolset
	for _, toolset := range m.Toolsets {
		choices, toolsets = append(choices, toolset.Name), append(toolsets, tool.Toolset{Name: toolset.Name, Default: toolset.Default})
	}
	var roles []Role
	for _, choice := range choices {
		registry, err := tool.NewRegistry(definitions, toolsets, tool.Choice{Toolsets: []string{choice}})
		if err != nil {
			return nil, err
		}
		for _, level := range catalog.Tiers {
			for _, major := range m.Majors {
				if privileges := rights.LeastRole(operations, major, registry.Enabled(level)); len(privileges) > 0 {
					roles = append(roles, Role{Toolsets: choice, Level: level, PVE: major, Privileges: privileges})
				}
			}
		}
	}
	return roles, nil
}
