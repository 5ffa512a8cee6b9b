package jobs

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// restoration is the request that restores the archive, with what a copy and an overwrite differ in left to the caller.
type restoration struct {
	guest                pve.Guest
	storage, pool, notes string
	// Nil leaves the parameter out.
	force, unique, start *bool
	// onboot is whether the guest is to start with its node.
	onboot bool
	// more holds further settings, which take the place of the backup's.
	more url.Values
}

func (j *restoreJob) request(r restoration) gate.Operation {
	archive, guest := string(j.archive.ID), r.guest
	// Each setting beside the backup's takes a further right.
	var onboot *bool
	if r.onboot != guestconf.IsOn(j.saved["onboot"]) {
		onboot = &r.onboot
	}
	if guest.Type == pve.Container {
		return ops.PostNodeLxc{
			Node: guest.Node, VMID: guest.ID, Ostemplate: archive, Restore: new(true), Hostname: guest.Name,
			Storage: r.storage, Pool: r.pool, Description: r.notes, Force: r.force, Unique: r.unique, Onboot: onboot, Start: r.start, More: r.more,
		}
	}
	return ops.PostNodeQemu{
		Node: guest.Node, VMID: guest.ID, Archive: archive, Name: guest.Name,
		Storage: r.storage, Pool: r.pool, Description: r.notes, Force: r.force, Unique: r.unique, Onboot: onboot, Start: r.start, More: r.more,
	}
}

// storageOn says where the disks go on a node. It is empty where Proxmox puts each of a VM's back where it was.
// A container's all go to one storage, and to "local" unless one is named.
func (j *restoreJob) storageOn(node string, layout guestconf.Config) (storage, whyNot string) {
	kind := j.archive.kind()
	if !j.archive.Shared && j.archive.Node != node {
		return "", "the backup is on the own storage of " + j.archive.Node
	}
	if j.args.Storage != "" || kind == pve.Container {
		return storageForDisks(j.cluster.Storages, node, kind, cmp.Or(j.args.Storage, layout.BootDisk().Storage), 0)
	}
	for _, volume := range j.saved.Volumes() {
		if volume.Copied() && (volume.InBackup || volume.CloudInit) && whyNot == "" {
			_, whyNot = storageForDisks(j.cluster.Storages, node, kind, volume.Storage, 0)
		}
	}
	return "", whyNot
}

// replacement is the restoration that overwrites a guest. It keeps its node, its pool, a container's storage
// and whether it starts at boot, and its MAC addresses if the backup is its own.
func (j *restoreJob) replacement(ctx context.Context, guest pve.Guest) (restoration, error) {
	config, err := inventory.ReadConfig(ctx, j.call, guest)
	if err == nil {
		err = j.checkOverwrite(ctx, guest, config)
	}
	if err != nil {
		return restoration{}, err
	}
	r := restoration{guest: guest, force: new(true), unique: new(int(j.archive.VMID) != guest.ID), onboot: guestconf.IsOn(config["onboot"])}
	if r.guest.Name = j.args.Name; *r.unique {
		r.guest.Name = cmp.Or(j.args.Name, config.Name())
	}
	var whyNot string
	if r.storage, whyNot = j.storageOn(guest.Node, config); whyNot != "" {
		return r, gate.Refusef("the backup cannot be restored on %s: %s; name another storage or backup", guest.Node, whyNot)
	}
	return r, nil
}

func (j *restoreJob) checkOverwrite(ctx context.Context, guest pve.Guest, config guestconf.Config) error {
	live, err := j.call.StatusOf(ctx, guest)
	switch {
	case err != nil:
		return err
	case guest.Type != j.archive.kind():
		return gate.Refusef("the backup is of a %s, so it cannot overwrite %s; restore it to a new id", j.archive.kind().Noun(), guest)
	case j.args.Pool != "":
		return gate.Refusef("an overwritten guest stays in its pool; leave pool out")
	case live.Lock != "":
		return gate.Refusef("%s is locked (%s), perhaps by a restore that is still running; check its tasks, and repeat the call only if that fails", guest, live.Lock)
	case live.Power() != pve.Stopped || live.HA.State == "started":
		return gate.Refusef("%s is running, or HA is about to start it, so it is not overwritten; shut it down first, or restore to a new id", guest)
	case guestconf.IsOn(config["protection"]):
		return gate.Refusef("%s has its protection on, so it is not overwritten; restore to a new id, or take the protection off", guest)
	case guest.Type == pve.VM && j.saved.Name() == config.Name():
		return nil
	}
	// Proxmox deletes all of a container's volumes. Of a VM's it keeps those that the backup lacks.
	for _, volume := range config.Volumes() {
		isHeld := func(saved guestconf.Volume) bool { return saved.Key == volume.Key && saved.InBackup }
		if guest.Type == pve.Container && volume.Storage != "" && !slices.ContainsFunc(j.saved.Volumes(), isHeld) {
			return gate.Refusef("the backup does not hold %s of %s, and overwriting would delete it; restore to a new id instead", volume.Key, guest)
		}
	}
	if j.args.Backup == "" && j.args.NewVMID == nil && j.saved.Name() != config.Name() {
		return gate.Refusef("the backup %s is of a guest named %s, so it may be of an earlier guest with the id of %s; if it is meant, give it as backup", j.archive.ID, j.saved.Name(), guest)
	}
	return nil
}
