package areas

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// UpdateBackupJob changes a job. A new way to choose guests makes Proxmox drop the old one unasked.
// Here the old is unset by name, so that the result shows it and the undo brings it back.
func (Set) UpdateBackupJob(ctx context.Context, call *pve.Call, args generated.UpdateBackupJobArgs) (tool.Result, error) {
	request, err := gate.Encode(ops.PutClusterBackupByID{
		ID: args.ID, Enabled: args.Enabled, Schedule: args.Schedule, Storage: args.Storage, PruneBackups: args.Keep, Comment: args.Comment,
		VMID: strings.Join(args.Guests, ","), Pool: args.Pool, All: args.All, Exclude: strings.Join(args.Exclude, ","),
		Delete: strings.Join(args.Delete, ","), More: url.Values(args.Params),
	})
	if err != nil {
		return tool.Result{}, err
	}
	if len(request.Params) == 1 {
		return tool.Result{}, gate.Refusef("update_backup_job was given nothing to change; name a setting")
	}
	if err := call.Check(ctx, request); err != nil {
		return tool.Result{}, err
	}
	job, err := call.ReadSettings(ctx, request)
	if err != nil {
		return tool.Result{}, err
	}
	deleted := pve.Items(request.Params, "delete")
	for _, name := range backups.DisplacedChoice(request.Params) {
		if job.Values.Has(name) && !request.Params.Has(name) && !slices.Contains(deleted, name) {
			deleted = append(deleted, name)
			request.Params.Set("delete", strings.Join(deleted, ","))
		}
	}
	if excluded := request.Params.Get("exclude"); excluded != "" && !guestconf.IsOn(job.Values.Get("all")) && !request.Params.Has("all") {
		call.Warnf("exclude makes the job take all guests but %s, in place of those that it had; to drop a guest from a list, give the others as guests", excluded)
	}
	receipt, err := call.ChangeFrom(ctx, request, job)
	return receipt.Result(), err
}
