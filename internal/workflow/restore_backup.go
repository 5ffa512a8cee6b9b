package workflow

import (
	"cmp"
	"context"
	"strconv"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// RestoreBackup restores one named backup. A VM is created from its archive, a container from its archive as a template.
func (Set) RestoreBackup(ctx context.Context, call *tool.Call, args generated.RestoreBackupArgs) (tool.Result, error) {
	replaced, err := guestToOverwrite(ctx, call, args)
	if err != nil {
		return tool.Result{}, err
	}
	backup, err := findVolume(ctx, call, args.Volid, cmp.Or(replaced.Node, args.Node), "backup")
	if err != nil {
		return tool.Result{}, err
	}
	home := guestHome{guestType: gate.GuestType(backup.Subtype), node: backup.node, storage: args.Storage}
	switch {
	case home.guestType != gate.VM && home.guestType != gate.Container:
		return tool.Result{}, gate.Refusef("%s is not a backup of a VM or a container; choose another", args.Volid)
	case replaced.ID != 0 && replaced.Type != home.guestType:
		return tool.Result{}, gate.Refusef("the backup holds a %s, and cannot replace %s; restore it to another id", home.guestType.Noun(), replaced)
	case home.guestType == gate.Container:
		// Left to itself, Proxmox would use the storage "local", which seldom takes disks.
		if home, err = findGuestHome(ctx, call, home.node, args.Storage, gate.Container); err != nil {
			return tool.Result{}, err
		}
	}
	return home.create(ctx, call, args.VMID, args.Start, func(id int) gate.Operation {
		var unique, force *bool
		if id != int(backup.VMID) {
			unique = new(true)
		}
		if replaced.ID != 0 {
			force = new(true)
		}
		if home.guestType == gate.Container {
			return ops.PostNodeLxc{
				Node: home.node, VMID: id, Ostemplate: args.Volid, Restore: new(true),
				Storage: home.storage, Unique: unique, Force: force, Pool: args.Pool, Start: args.Start,
			}
		}
		return ops.PostNodeQemu{
			Node: home.node, VMID: id, Archive: args.Volid,
			Storage: home.storage, Unique: unique, Force: force, Pool: args.Pool, Start: args.Start,
		}
	})
}

// guestToOverwrite returns the zero Guest unless the caller asked to replace one.
func guestToOverwrite(ctx context.Context, call *tool.Call, args generated.RestoreBackupArgs) (gate.Guest, error) {
	switch {
	case args.Overwrite == nil || !*args.Overwrite:
		return gate.Guest{}, nil
	case args.VMID == nil:
		return gate.Guest{}, gate.Refusef("overwrite needs vmid, the id of the guest to replace")
	case args.Pool != "":
		return gate.Guest{}, gate.Refusef("a guest that is overwritten stays in its pool; leave pool out")
	}
	return call.FindGuest(ctx, gate.GuestQuery{Ref: strconv.Itoa(*args.VMID), Node: args.Node})
}
