package insight

import (
	"context"
	"errors"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// CheckSettings is yet to be written.
func (Set) CheckSettings(context.Context, *pve.Call, generated.CheckSettingsArgs) (tool.Result, error) {
	return tool.Result{}, errors.ErrUnsupported
}
