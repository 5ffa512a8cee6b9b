package insight

import (
	"context"
	"errors"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// CheckUpdates is yet to be written.
func (Set) CheckUpdates(context.Context, *pve.Call, generated.CheckUpdatesArgs) (tool.Result, error) {
	return tool.Result{}, errors.ErrUnsupported
}
