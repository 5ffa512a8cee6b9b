package updates

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// Standing is what a node's packages mean for its reboot.
type Standing struct {
	// Due says that a newer kernel is installed, and counts only if Known.
	Due, Known bool
	// Unfinished names the packages that are being installed, or whose installation broke off.
	Unfinished []string
}

// ReadStanding requests GET /nodes/{node}/apt/versions. status is the node's.
func ReadStanding(ctx context.Context, survey *inventory.Survey, node string, status inventory.NodeStatus) Standing {
	h := host{name: node, status: status}
	readCore(ctx, survey, &h)
	newer, known := h.newerKernel()
	return Standing{newer != "", known, h.core.names(debianPackage.halfInstalled)}
}
