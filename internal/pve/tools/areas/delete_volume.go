package areas

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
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
	does := map[string]string{"backup": "Delete a backup", "iso": "Delete an ISO image", "vztmpl": "Delete a container template"}[string(volume.Content)]
	if content == "" && volume.Content != "backup" && volume.VMID != 0 {
		if err := checkDiskIsOrphaned(ctx, call, volume); err != nil {
			return tool.Result{}, err
		}
		does = fmt.Sprintf("Delete a disk that bears the id %d, and that no guest uses", volume.VMID)
	}
	receipt, err := call.SendAs(ctx, ops.DeleteNodeStorageContentByVolume{Node: volume.Node, Storage: volume.Storage, Volume: volid}, does)
	if err != nil {
		return tool.Result{}, err
	}
	return call.FollowIfAsked(ctx, receipt).Result(), nil
}

// checkDiskIsOrphaned refuses a disk that a guest, or a snapshot of its owner, names. Proxmox would delete it from under them.
func checkDiskIsOrphaned(ctx context.Context, call *pve.Call, disk inventory.StoredVolume) error {
	guests, err := call.Guests(ctx)
	if err != nil {
		return err
	}
	check := &diskCheck{call: call, disk: disk}
	isOwner := func(guest pve.Guest) bool { return guest.ID == int(disk.VMID) }
	if at := slices.IndexFunc(guests, isOwner); at >= 0 {
		if err := check.ownerLacksDisk(ctx, guests[at]); err != nil {
			return err
		}
	} else if _, err := call.Do(ctx, ops.GetClusterNextid{VMID: new(int(disk.VMID))}); err != nil {
		// The list hides guests that the credentials may not audit; only a free id proves that there is none.
		return gate.Refusef("guest %d, which owns this disk, may exist but cannot be read (%v); grant VM.Audit on it", disk.VMID, err)
	}
	// A disk keeps its name when it is attached to another guest by hand, and then looks like an orphan.
	others := slices.DeleteFunc(guests, func(guest pve.Guest) bool { return isOwner(guest) || !disk.Shared && guest.Node != disk.Node })
	return cmp.Or(call.Each(len(others), func(i int) error {
		settings, err := tool.Fetch[guestconf.Pending](ctx, call, pendingOf(others[i]))
		if err != nil {
			return gate.Refusef("%s is not deleted, as it may be attached to %s, whose settings cannot be read: %v", disk.ID, others[i], err)
		}
		named, err := check.namedIn(ctx, others[i], settings.Current, settings.Next)
		if named {
			return gate.Refusef("%s is attached to %s, whatever its name says; if it really is to go, detach it there first", disk.ID, others[i])
		}
		return err
	})...)
}

// diskCheck finds out whether guests use a disk.
type diskCheck struct {
	call *pve.Call
	disk inventory.StoredVolume
	// definitions are read only where a guest has a disk of that name elsewhere.
	definitions abreast.Once[inventory.Definitions]
}

func (c *diskCheck) ownerLacksDisk(ctx context.Context, owner pve.Guest) error {
	snapshots, err := tool.Fetch[[]pve.Snapshot](ctx, c.call, ops.GetGuestSnapshot{Type: owner.Type, Node: owner.Node, VMID: owner.ID})
	if err != nil {
		return err
	}
	snapshots = slices.DeleteFunc(snapshots, func(snapshot pve.Snapshot) bool { return snapshot.Name == "current" })
	var settings guestconf.Pending
	saved := make([]guestconf.Config, len(snapshots))
	if err := cmp.Or(c.call.Each(1+len(snapshots), func(i int) error {
		if i == len(snapshots) {
			return tool.FetchInto(ctx, c.call, pendingOf(owner), &settings)
		}
		return tool.FetchInto(ctx, c.call, ops.GetGuestSnapshotConfig{Type: owner.Type, Node: owner.Node, VMID: owner.ID, Snapname: string(snapshots[i].Name)}, &saved[i])
	})...); err != nil {
		return err
	}
	named, err := c.namedIn(ctx, owner, append(saved, settings.Current, settings.Next)...)
	switch {
	case named:
		return gate.Refusef("%s belongs to %s or one of its snapshots; detach and delete it through the guest's settings instead", c.disk.ID, owner)
	case settings.Current.Busy():
		return gate.Refusef("%s is not deleted while %s is locked (%s), as a task may be making it", c.disk.ID, owner, settings.Current["lock"])
	}
	return err
}

// namedIn says that a guest has the disk by its id, by that of a storage in the same place, or by a path.
func (c *diskCheck) namedIn(ctx context.Context, guest pve.Guest, configs ...guestconf.Config) (bool, error) {
	name, asked := guestconf.FileName(string(c.disk.ID)), map[string]bool{}
	for _, config := range configs {
		if config.Paths().LeadTo(name) {
			return true, nil
		}
		for _, reference := range config.References() {
			if reference.Name() != name || asked[reference.ID] {
				continue
			}
			asked[reference.ID] = true
			if meant, err := c.isMeant(ctx, guest, reference); meant || err != nil {
				return meant, err
			}
		}
	}
	return false, nil
}

// isMeant takes a disk on another node for the guest's own, unless it is no replica and the guest has another where it is.
func (c *diskCheck) isMeant(ctx context.Context, guest pve.Guest, reference guestconf.Reference) (bool, error) {
	if reference.Storage == c.disk.Storage && (c.disk.Shared || guest.Node == c.disk.Node) {
		return true, nil
	}
	definitions, err := c.definitions.Get("", func() (inventory.Definitions, error) {
		return tool.Fetch[inventory.Definitions](ctx, c.call, ops.GetStorage{})
	})
	if err != nil {
		return false, err
	}
	here := definitions.Backing(c.disk.Place())
	if reference.Storage != c.disk.Storage {
		return here.Same(definitions.Backing(inventory.Storage{ID: reference.Storage, Node: guest.Node})), nil
	}
	theirs, err := inventory.FindVolume(ctx, c.call, reference.ID, guest.Node, "")
	if err != nil {
		return false, gate.Refusef("%s may be the only copy of a disk of %s, which was not found there: %v", c.disk.ID, guest, err)
	}
	if !(inventory.Located{StoredVolume: c.disk, At: here}).Differs(inventory.Located{StoredVolume: theirs, At: definitions.Backing(theirs.Place())}, time.Now()) {
		return true, nil
	}
	replicas, known := inventory.NewSurvey(c.call).ReadReplicas(ctx, true)
	return !known || here.HoldsReplica(guest.Node, replicas[guest.ID]), nil
}
