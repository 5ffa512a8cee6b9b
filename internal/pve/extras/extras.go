// Package extras holds what Proxmox VE offers to clients beside its tools.
package extras

import (
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/views"
	"github.com/proxmox-mcp/proxmox-mcp/internal/serve/mcp"
)

// Title is the name under which clients show the server.
const Title = "Proxmox VE"

const argStorage = "storage"

// MCP returns the instructions, prompts, resources, completion and views.
func MCP() mcp.Extras {
	return mcp.Extras{
		Title: Title,
		Jobs: []string{
			"check_health", "find_guests", "get_inventory", "list_changes", "check_backups", "check_capacity", "check_security", "check_settings", "check_updates",
			"find_waste", "explain_guest", "explain_task", "explain_access",
			"bulk_guest_action", "provision_guest", "drain_node", "restore_guest",
		},
		Addressing: "vmid takes a guest's id or name, and node can then be left out.",
		Prompts:    prompts, Resources: resources, Complete: complete, View: views.Page,
	}
}

// Grants tells the owner, on the consent page, what each tier lets a client do.
func Grants() map[catalog.Tier]string {
	return map[catalog.Tier]string{
		catalog.TierRead:      "See nodes, guests, storage, tasks and settings. Change nothing.",
		catalog.TierLifecycle: "Also start, stop, create, clone, migrate and snapshot guests.",
		catalog.TierAll:       "Also change settings, roll back and delete. This can destroy data.",
	}
}
