package app

import (
	"fmt"
	"slices"

	pbstools "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/tools"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	pbsapi "github.com/proxmox-mcp/proxmox-mcp/generated/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
)

// backupServers opens a gate to each backup server. shared has what holds for every gate.
func (a *App) backupServers(registry *tool.Registry, shared gate.Options) (tool.Side, error) {
	side := tool.Side{Product: pbs.Product()}
	side.Product.Advise = pbstools.Advise
	for _, server := range a.Config.BackupServers {
		options := shared
		options.Catalog, options.Fence, options.Diagnoser = pbsapi.Catalog(), pbs.Fence{Scoped: len(server.WriteScope) > 0}, pbs.Diagnoser{}
		options.Denied = registry.DeniedOperations(pbs.Name, options.Catalog)
		door, err := a.openGate(server, pbs.Dialect, options)
		if err != nil {
			return side, fmt.Errorf("backup server %s: %w", server.Name, err)
		}
		side.Gates = append(side.Gates, door)
	}
	return side, nil
}

// secretRules joins those of the products that are in use, since one answer may hold the replies of both.
func (a *App) secretRules() *catalog.Secrets {
	rules := generated.Secrets()
	if len(a.Config.BackupServers) > 0 {
		more := pbsapi.Secrets()
		rules.Fields, rules.Places = slices.Concat(rules.Fields, more.Fields), slices.Concat(rules.Places, more.Places)
	}
	return rules
}
