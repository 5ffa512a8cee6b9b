package insight

import (
	"context"
	"errors"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// CheckSecurity is yet to be written.
func (Set) CheckSecurity(context.Context, *pve.Call, generated.CheckSecurityArgs) (tool.Result, error) {
	return tool.Result{}, errors.ErrUnsupported
}
