package areas

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// DeleteBackup deletes a volume only if it is a backup.
func (Set) DeleteBackup(ctx context.Context, call *pve.Call, args generated.DeleteBackupArgs) (tool.Result, error) {
	return deleteStoredVolume(ctx, call, args.Volid, args.Node, "backup")
}

// DeleteVolume deletes a volume of any kind.
func (Set) DeleteVolume(ctx context.Context, call *pve.Call, args generated.DeleteVolumeArgs) (tool.Result, error) {
	return deleteStoredVolume(ctx, call, args.Volid, args.Node, "")
}

func deleteStoredVolume(ctx context.Context, call *pve.Call, volid, node, content string) (tool.Result, error) {
	volume, err := inventory.FindVolume(ctx, call, volid, node, content)
	if err != nil {
		return tool.Result{}, err
	}
	if volume.Protected {
		return tool.Result{}, gate.Refusef("%s is protected; if it really is to go, lift that first with update_backup", volid)
	}
	if content == "" && volume.Content != "backup" && volume.VMID != 0 {
		if err := checkDiskIsOrphaned(ctx, call, volume); err != nil {
			return tool.Result{}, err
		}
	}
	return call.Write(ctx, ops.DeleteNodeStorageContentByVolume{Node: volume.Node, Storage: volume.Storage, Volume: volid})
}

// checkDiskIsOrphaned refuses a disk that a guest, or a snapshot of its owner, names. Proxmox would delete it from under them.
func checkDiskIsOrphaned(ctx context.Context, call *pve.Call, disk inventory.StoredVolume) error {
	guests, err := call.Guests(ctx)
	if err != nil {
		return err
	}
	isOwner := func(guest pve.Guest) bool { return guest.ID == int(disk.VMID) }
	if at := slices.IndexFunc(guests, isOwner); at >= 0 {
		if err := checkOwnerLacksDisk(ctx, call, guests[at], disk); err != nil {
			return err
		}
	} else if _, err := call.Do(ctx, ops.GetClusterNextid{VMID: new(int(disk.VMID))}); err != nil {
		// The list hides guests that the credentials may not audit; only a free id proves that there is none.
		return gate.Refusef("guest %d, which owns this disk, may exist but cannot be read (%v); grant VM.Audit on it", disk.VMID, err)
	}
	// A disk keeps its name when it is attached to another guest by hand, and then looks like an orphan.
	others := slices.DeleteFunc(guests, func(guest pve.Guest) bool { return isOwner(guest) || !disk.Shared && guest.Node != disk.Node })
	return cmp.Or(call.Each(len(others), func(i int) error {
		reply, err := call.Do(ctx, pendingOf(others[i]))
		if err != nil {
			return gate.Refusef("%s is not deleted, as it may be attached to %s, whose settings cannot be read: %v", disk.ID, others[i], err)
		}
		if namesDisk(gjson.ParseBytes(reply.Data), string(disk.ID)) {
			return gate.Refusef("%s is attached to %s, whatever its name says; if it really is to go, detach it there first", disk.ID, others[i])
		}
		return nil
	})...)
}

func checkOwnerLacksDisk(ctx context.Context, call *pve.Call, owner pve.Guest, disk inventory.StoredVolume) error {
	var snapshots []struct {
		Name string `json:"name"`
	}
	if err := tool.FetchInto(ctx, call, ops.GetGuestSnapshot{Type: owner.Type, Node: owner.Node, VMID: owner.ID}, &snapshots); err != nil {
		return err
	}
	reads := []gate.Operation{pendingOf(owner)}
	for _, snapshot := range snapshots {
		if snapshot.Name != "current" {
			reads = append(reads, ops.GetGuestSnapshotConfig{Type: owner.Type, Node: owner.Node, VMID: owner.ID, Snapname: snapshot.Name})
		}
	}
	return cmp.Or(call.Each(len(reads), func(i int) error {
		reply, err := call.Do(ctx, reads[i])
		if err == nil && namesDisk(gjson.ParseBytes(reply.Data), string(disk.ID)) {
			return gate.Refusef("%s belongs to %s or one of its snapshots; detach and delete it through the guest's settings instead", disk.ID, owner)
		}
		return err
	})...)
}

// namesDisk compares the last part of the name, since a linked clone is named with or without its base.
func namesDisk(settings gjson.Result, volid string) bool {
	if settings.Type == gjson.JSON {
		for _, member := range settings.ForEach {
			if namesDisk(member, volid) {
				return true
			}
		}
		return false
	}
	own := func(id string) (storage, name string) {
		storage, name, _ = strings.Cut(id, ":")
		return storage, name[strings.LastIndex(name, "/")+1:]
	}
	storage, name := own(guestconf.DriveVolume(settings.Str))
	wantedStorage, wantedName := own(volid)
	return storage == wantedStorage && name == wantedName
}
