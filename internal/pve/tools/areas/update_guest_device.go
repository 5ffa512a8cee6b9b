package areas

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// UpdateGuestDevice changes some keys of a property string, which Proxmox can only replace whole.
func (Set) UpdateGuestDevice(ctx context.Context, call *pve.Call, args generated.UpdateGuestDeviceArgs) (tool.Result, error) {
	schema := settingSchema(call, args.Device)
	set, unset, err := deviceEdit(call, schema, args)
	if err != nil {
		return tool.Result{}, err
	}
	settings, err := readGuestSettings(ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	if settings.Get(args.Device) == "" && (guestconf.IsDrive(args.Device) || guestconf.InFamily(args.Device, "net")) {
		return tool.Result{}, gate.Refusef("%s has no %s; add one with update_guest or add_disk", call.Guest, args.Device)
	}
	old, err := schema.ParseProperties(settings.Get(args.Device))
	if err != nil {
		return tool.Result{}, gate.Refusef("the present %s %v; replace it whole with update_guest", args.Device, err)
	}
	next := maps.Clone(old)
	maps.Copy(next, set)
	maps.DeleteFunc(next, func(key, _ string) bool { return slices.Contains(unset, key) })
	if maps.Equal(old, next) {
		return unchangedGuest(call), nil
	}

	edit := editOf(call)
	if edit.Digest = args.Digest; len(next) == 0 {
		edit.Delete = args.Device
	} else {
		edit.More = url.Values{args.Device: {strings.Join(guestconf.PropertyParts(schema, next), ",")}}
	}
	change, err := applyEdit(ctx, call, settings, edit)
	added := slices.DeleteFunc(slices.Sorted(maps.Keys(next)), func(key string) bool { return old[key] != "" })
	maps.DeleteFunc(old, func(key, value string) bool { return next[key] == value })
	return change.undoneBy(call.UndoWith(map[string][]string{"set": guestconf.PropertyParts(schema, old), "unset": added})).result(), err
}

// deviceEdit reads the keys to set and to unset, under their own names.
func deviceEdit(call *pve.Call, schema *apispec.Schema, args generated.UpdateGuestDeviceArgs) (set map[string]string, unset []string, err error) {
	// The schema does not list the keys of these.
	unlisted := guestconf.InFamily(args.Device, "ipconfig") || slices.Contains([]string{"startup", "smbios1"}, args.Device)
	if schema == nil || schema.Keys == nil && !unlisted {
		return nil, nil, gate.Refusef("a %s has no setting %s that is made of keys; change a plain value with update_guest", call.Guest.Type.Noun(), args.Device)
	}
	if set, err = schema.ParseProperties(args.Set); err != nil {
		return nil, nil, gate.Refusef("set %v", err)
	}
	unset = apispec.SplitList(strings.Join(args.Unset, ","))
	for _, key := range unset {
		if known := schema.Keys[key]; set[key] != "" || schema.Keys != nil && (known == nil || known.Alias != "") {
			return nil, nil, gate.Refusef("unset names a key that %s does not have, or one that is in set too; correct it", args.Device)
		}
	}
	if len(set)+len(unset) == 0 {
		return nil, nil, gate.Refusef("update_guest_device needs keys in set or in unset")
	}
	if guestconf.IsDrive(args.Device) && (set["size"] != "" || set["file"] != "" || set["volume"] != "") {
		return nil, nil, gate.Refusef("a drive's size and volume are not mere keys; use resize_disk, move_disk, or update_guest to replace the drive")
	}
	return set, unset, nil
}
