package tasks

import (
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// MayHoldLock knows that a backup of several guests names none, and that a clone names its source.
func MayHoldLock(task pve.Task, guest inventory.Guest) bool {
	return task.Guest() == guest.ID ||
		guest.Lock == "backup" && task.Type == Backup && task.Guest() == 0 && task.Node == guest.Node ||
		(guest.Lock == "clone" || guest.Lock == "create") && strings.HasSuffix(task.Type, "clone")
}
