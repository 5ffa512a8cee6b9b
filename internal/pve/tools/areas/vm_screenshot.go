package areas

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/console"
)

// GetVMScreenshot returns a frame of a VM's screen.
func (Set) GetVMScreenshot(ctx context.Context, call *pve.Call, _ generated.GetVMScreenshotArgs) (tool.Result, error) {
	guest := call.Guest
	frame, err := console.Capture(ctx, call, guest)
	if err != nil || call.DryRun() {
		return tool.Result{}, err
	}
	result := tool.Value(struct {
		VMID int    `json:"vmid"`
		Name string `json:"name,omitempty"`
		Node string `json:"node"`
		console.Frame
	}{guest.ID, guest.Name, guest.Node, frame})
	result.Images = []tool.Image{frame.Image}
	return result, nil
}
