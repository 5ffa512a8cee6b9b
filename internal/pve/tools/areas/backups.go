package areas

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// UpdateBackup changes a backup's protection or notes, on the node that has it.
func (Set) UpdateBackup(ctx context.Context, call *pve.Call, args generated.UpdateBackupArgs) (tool.Result, error) {
	if args.Protected == nil && args.Notes == "" {
		return tool.Result{}, gate.Refusef("update_backup needs a value for protected or notes")
	}
	backup, err := inventory.FindVolume(ctx, call, args.Volid, args.Node, "backup")
	if err != nil {
		return tool.Result{}, err
	}
	return call.Change(ctx, ops.PutNodeStorageContentByVolume{
		Node: backup.Node, Storage: backup.Storage, Volume: args.Volid, Protected: args.Protected, Notes: args.Notes,
	})
}

// PreviewPrune marks the backups that a retention would keep and remove.
func (Set) PreviewPrune(ctx context.Context, call *pve.Call, args generated.PreviewPruneArgs) (tool.Result, error) {
	place, err := inventory.OnePlace(ctx, call, args.Storage, args.Node)
	if err != nil {
		return tool.Result{}, err
	}
	return call.Read(ctx, ops.GetNodeStoragePrunebackups{Node: place.Node, Storage: args.Storage, PruneBackups: args.Keep, VMID: args.VMID})
}

// PruneBackups deletes the backups that a retention does not keep.
func (Set) PruneBackups(ctx context.Context, call *pve.Call, args generated.PruneBackupsArgs) (tool.Result, error) {
	place, err := inventory.OnePlace(ctx, call, args.Storage, args.Node)
	if err != nil {
		return tool.Result{}, err
	}
	return call.Write(ctx, ops.DeleteNodeStoragePrunebackups{Node: place.Node, Storage: args.Storage, PruneBackups: args.Keep, VMID: args.VMID})
}
