package preflight

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// chooseDiskFormat asks for qcow2 where a storage offers it. Left to itself, Proxmox makes a raw file there,
// and one raw file is enough to keep a VM from taking snapshots.
func chooseDiskFormat(ctx context.Context, l *look) error {
	const qcow2 = "qcow2"
	node := l.Params.Get("node")
	suits := func(key, storage string) bool {
		offered := l.recall(ctx, ops.GetNodeStorage{Node: node, Storage: storage, Format: new(true)}).Get("0.format.0." + qcow2).Bool()
		return offered && (key != "tpmstate0" || tpmTakesQcow2(ctx, l, node))
	}
	if copies := strings.HasSuffix(l.Operation, "/clone") || strings.HasSuffix(l.Operation, "/move_disk"); copies {
		if storage := l.Params.Get("storage"); storage != "" && !l.Params.Has("format") && suits(l.Params.Get("disk"), storage) {
			l.Params.Set("format", qcow2)
		}
		return nil
	}
	sent := guestconf.FromParams(l.Params)
	for _, volume := range sent.Volumes() {
		if volume.New() && guestconf.Property(sent[volume.Key], "format") == "" && suits(volume.Key, volume.Storage) {
			l.Params.Set(volume.Key, guestconf.WithProperty(sent[volume.Key], "format", qcow2))
		}
	}
	return nil
}

// tpmTakesQcow2 holds from release 9.1 on.
func tpmTakesQcow2(ctx context.Context, l *look, node string) bool {
	return l.recall(ctx, get("/nodes/{node}/version", "node", node)).Get("release").Float() >= 9.1
}

// checkUnusedDisks refuses to delete an empty slot, for which Proxmox reports success.
func checkUnusedDisks(ctx context.Context, l *look) error {
	slots := slices.DeleteFunc(pve.Items(l.Params, "delete"), func(key string) bool { return !strings.HasPrefix(key, "unused") })
	if len(slots) == 0 {
		return nil
	}
	config := l.configOf(ctx, pve.GuestOf(l.Request))
	for _, slot := range slots {
		if len(config) > 0 && config[slot] == "" {
			return gate.Refusef("%s has no %s, so nothing was deleted; its unused disks are: %s", pve.GuestOf(l.Request), slot, cmp.Or(strings.Join(config.Keys("unused"), ", "), "none"))
		}
	}
	return nil
}

// warnOfMountedISO names the VMs that cannot start again without the image.
func warnOfMountedISO(ctx context.Context, l *look) {
	node, storage := l.Params.Get("node"), l.Params.Get("storage")
	volume := storage + ":" + strings.TrimPrefix(l.Params.Get("volume"), storage+":")
	if !strings.HasPrefix(volume, storage+":iso/") {
		return
	}
	shared := l.recall(ctx, ops.GetNodeStorage{Node: node, Storage: storage}).Get("0.shared").Bool()
	vms := l.neighbours(ctx, "whether a VM has it mounted", func(guest pve.Guest) bool { return guest.Type == pve.VM && (shared || guest.Node == node) })
	var users []string
	for _, vm := range vms {
		if slices.ContainsFunc(vm.config.Volumes(), func(drive guestconf.Volume) bool { return drive.ID == volume }) {
			users = append(users, vm.String())
		}
	}
	if len(users) > 0 {
		l.Warnf("the image is mounted in %s, which cannot start again until it is ejected", shape.Some(users))
	}
}
