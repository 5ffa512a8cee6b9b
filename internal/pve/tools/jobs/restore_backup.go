package jobs

import (
	"cmp"
	"context"
	"strconv"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// RestoreBackup is RestoreGuest for one named backup and a given place. It keeps the backup's name and notes, and answers with the task.
func (Set) RestoreBackup(ctx context.Context, call *pve.Call, args generated.RestoreBackupArgs) (tool.Result, error) {
	replaced, err := guestToOverwrite(ctx, call, args)
	if err != nil {
		return tool.Result{}, err
	}
	backup, err := inventory.FindVolume(ctx, call, args.Volid, cmp.Or(replaced.Node, args.Node), "backup")
	if err != nil {
		return tool.Result{}, err
	}
	j := &restoreJob{
		call: call, args: generated.RestoreGuestArgs{Backup: args.Volid, Storage: args.Storage, Pool: args.Pool},
		archive: restoreArchive(backup),
	}
	switch kind := pve.GuestType(backup.Subtype); {
	case kind != pve.VM && kind != pve.Container:
		return tool.Result{}, gate.Refusef("%s is not a backup of a VM or a container; choose another", args.Volid)
	case j.archive.unfinished():
		return tool.Result{}, gate.Refusef("%s is unfinished: it is still being written, or its backup was cut off; choose another", args.Volid)
	}
	if j.cluster.Storages, err = storagesOf(ctx, call, backup.Node, diskContent(j.archive.kind())); err != nil {
		return tool.Result{}, err
	}
	if err := j.readSaved(ctx); err != nil {
		return tool.Result{}, err
	}
	r, err := j.placeOf(ctx, replaced)
	if err != nil {
		return tool.Result{}, err
	}
	r.start = args.Start
	return guestHome{r.guest.Type, r.guest.Node, r.storage}.create(ctx, call, args.VMID, args.Start, func(id int) gate.Operation {
		if replaced.ID == 0 {
			// A copy must not come up beside its original by itself.
			isCopy := id != int(backup.VMID)
			r.guest.ID, r.unique, r.onboot = id, &isCopy, !isCopy && guestconf.IsOn(j.saved["onboot"])
		}
		return j.request(r)
	})
}

// placeOf says where a named backup goes: over a guest, or else onto the node through which it was found.
func (j *restoreJob) placeOf(ctx context.Context, replaced pve.Guest) (restoration, error) {
	if replaced.ID != 0 {
		return j.replacement(ctx, replaced)
	}
	r := restoration{guest: pve.Guest{Type: j.archive.kind(), Node: j.archive.Node}, pool: j.args.Pool}
	var whyNot string
	if r.storage, whyNot = j.storageOn(r.guest.Node, j.saved); whyNot != "" && j.args.Storage == "" && r.guest.Type == pve.Container {
		// The backup may come from a host with other storages.
		r.storage, whyNot = j.storageOn(r.guest.Node, nil)
	}
	if whyNot != "" {
		return r, gate.Refusef("the backup cannot be restored on %s: %s; name another storage or node", r.guest.Node, whyNot)
	}
	return r, nil
}

// guestToOverwrite returns the zero Guest unless the caller asked to replace one.
func guestToOverwrite(ctx context.Context, call *pve.Call, args generated.RestoreBackupArgs) (pve.Guest, error) {
	switch {
	case !tool.OrZero(args.Overwrite):
		return pve.Guest{}, nil
	case args.VMID == nil:
		return pve.Guest{}, gate.Refusef("overwrite needs vmid, the id of the guest to replace")
	}
	return call.FindGuest(ctx, pve.GuestQuery{Ref: strconv.Itoa(*args.VMID), Node: args.Node})
}
