package areas

import (
	"cmp"
	"context"
	"fmt"
	"net/url"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// AddDisk allocates a volume in a free slot. The digest keeps it from replacing a disk that was added meanwhile.
func (Set) AddDisk(ctx context.Context, call *pve.Call, args generated.AddDiskArgs) (tool.Result, error) {
	guest := call.Guest
	family, options := cmp.Or(args.Bus, "scsi"), "discard=on"+guestconf.FormatKey(args.Format)
	if guest.Type == pve.Container {
		// Backups leave a mount point out unless it opts in.
		family, options = "mp", "backup=1,mp="+args.MountPoint
	}
	if (guest.Type == pve.Container) != (args.MountPoint != "") || args.MountPoint != "" && args.Bus+args.Format != "" {
		return tool.Result{}, gate.Refusef("a container needs mount_point and takes no bus or format, and a VM takes no mount_point; this is a %s", guest.Type.Noun())
	}
	settings, err := readGuestSettings(ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	slot := family + "0"
	for i := 1; settings.Get(slot) != ""; i++ {
		slot = fmt.Sprint(family, i)
	}
	if settingSchema(call, slot) == nil {
		return tool.Result{}, gate.Refusef("every %s slot of %s is taken; choose another bus, or detach a disk", family, guest)
	}

	disk := url.Values{slot: {fmt.Sprintf("%s:%d,%s", args.Storage, args.Size, options)}}
	edit := editOf(call)
	edit.More = disk
	var add gate.Operation = edit
	if guest.Type == pve.VM { // Allocating may take longer than a request can.
		add = ops.PostQemuConfig{Node: guest.Node, VMID: guest.ID, More: disk}
	}
	change, err := applyEdit(ctx, call, settings, add)
	// A new volume is not taken back by a setting.
	change.Disk, change.Undo, change.CannotUndo = slot, nil, nil
	return change.result(), err
}
