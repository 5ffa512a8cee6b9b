package insight

import (
	"context"
	"errors"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// FindWaste is yet to be written.
func (Set) FindWaste(context.Context, *pve.Call, generated.FindWasteArgs) (tool.Result, error) {
	return tool.Result{}, errors.ErrUnsupported
}
