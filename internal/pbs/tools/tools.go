// Package tools holds the backup server's hand-written tools, and its parts of Proxmox VE's. Each is declared in
// overrides/pbs/tools with func, and keeps the two rules that internal/pve/tools states.
package tools

import (
	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	generated "github.com/proxmox-mcp/proxmox-mcp/generated/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
)

// Set has a method for each hand-written tool.
type Set struct{}

// Companion is the backup server as the list of tools knows it. servers names those that the settings have.
func Companion(servers []string) tool.Companion {
	return tool.Companion{
		Name: pbs.Name, Otherwise: string(apispec.PVE), Dialect: pbs.Dialect,
		Servers: servers, Argument: pbs.ArgServer, Setting: "PROXMOX_PBS_HOST",
		Tools: generated.Tools(Set{}), Toolsets: generated.Toolsets,
	}
}
