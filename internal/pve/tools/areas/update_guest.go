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

// UpdateGuest changes the settings of a VM or a container.
func (Set) UpdateGuest(ctx context.Context, call *pve.Call, args generated.UpdateGuestArgs) (tool.Result, error) {
	edit := editOf(call)
	edit.Name, edit.Hostname = call.Guest.Type.NameOrHostname(args.Name)
	edit.Cores, edit.Memory, edit.Description = args.Cores, gate.Text(args.Memory), args.Description
	edit.Onboot, edit.Protection, edit.Digest, edit.More = args.Onboot, args.Protection, args.Digest, url.Values(args.Params)
	deleted := apispec.SplitList(strings.Join(args.Delete, ","))
	if at := slices.Index(deleted, "name"); at >= 0 && call.Guest.Type == pve.Container {
		deleted[at] = "hostname"
	}
	edit.Delete = strings.Join(deleted, ",")
	return changeGuest(ctx, call, edit)
}

// SetCloudInit changes what cloud-init gives a VM.
func (Set) SetCloudInit(ctx context.Context, call *pve.Call, args generated.SetCloudInitArgs) (tool.Result, error) {
	edit := editOf(call)
	edit.Ciuser, edit.Cipassword, edit.Sshkeys, edit.IpconfigN = args.User, args.Password, args.SSHKeys, map[int]string{0: args.IPConfig}
	edit.Nameserver, edit.Searchdomain, edit.Delete, edit.Digest = args.Nameserver, args.Searchdomain, strings.Join(args.Delete, ","), args.Digest
	return changeGuest(ctx, call, edit)
}

func changeGuest(ctx context.Context, call *pve.Call, edit gate.Operation) (tool.Result, error) {
	request, err := gate.Encode(edit)
	if err != nil {
		return tool.Result{}, err
	}
	const pathValues = 2
	if len(request.Params)-len(request.Params["digest"]) == pathValues {
		return tool.Result{}, gate.Refusef("%s was given nothing to change; name a setting, and to unset one use delete", call.Tool.Name)
	}
	// cdrom is shorthand for ide2, under which the value is stored and has to be undone.
	if disc := request.Params.Get("cdrom"); disc != "" && !request.Params.Has("ide2") {
		request.Params.Set("ide2", disc+",media=cdrom")
		request.Params.Del("cdrom")
	}
	// A bad argument is refused before anything is read.
	if err := call.Check(ctx, request); err != nil {
		return tool.Result{}, err
	}
	settings, err := readGuestSettings(ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	if err := checkNoDiskIsDisplaced(settings, request.Params); err != nil {
		return tool.Result{}, err
	}
	keepMACs(call, settings, request.Params)
	change, err := applyEdit(ctx, call, settings, request)
	return change.result(), err
}

// checkNoDiskIsDisplaced refuses another volume for a slot that holds a disk. Proxmox would detach the
// disk without a word, and "scsi0=local-lvm:50" is far more often meant to grow it.
func checkNoDiskIsDisplaced(settings, params url.Values) error {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		held := guestconf.DriveVolume(settings.Get(name))
		isDisk := guestconf.IsDrive(name) && strings.Contains(held, ":") && !strings.Contains(held, ":iso/")
		if isDisk && held != guestconf.DriveVolume(params.Get(name)) {
			return gate.Refusef("%s holds %s, which this would displace; use resize_disk or add_disk, choose a free slot, or first detach it with delete", name, held)
		}
	}
	return nil
}

// keepMACs gives each rewritten NIC that names no MAC address its present one. Proxmox would make
// up another, and the guest would lose its DHCP lease or its interface's name.
func keepMACs(call *pve.Call, settings, params url.Values) {
	for name := range params {
		if !guestconf.InFamily(name, "net") {
			continue
		}
		old, _ := settingSchema(call, name).ParseProperties(settings.Get(name))
		next, _ := settingSchema(call, name).ParseProperties(params.Get(name))
		for _, key := range []string{"macaddr", "hwaddr"} {
			if old[key] != "" && next[key] == "" {
				params.Set(name, params.Get(name)+","+key+"="+old[key])
			}
		}
	}
}

// UpdateGuestTags adds and removes tags. Case is ignored, since Proxmox usually lowers it.
func (Set) UpdateGuestTags(ctx context.Context, call *pve.Call, args generated.UpdateGuestTagsArgs) (tool.Result, error) {
	add, remove := apispec.SplitList(strings.Join(args.Add, ",")), apispec.SplitList(strings.Join(args.Remove, ","))
	if len(add)+len(remove) == 0 || slices.ContainsFunc(add, func(tag string) bool { return guestconf.HasTag(remove, tag) }) {
		return tool.Result{}, gate.Refusef("update_guest_tags needs tags in add or in remove, and none in both")
	}
	settings, err := readGuestSettings(ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	tags, added, removed := guestconf.Retag(settings.Get("tags"), add, remove)
	if len(added)+len(removed) == 0 {
		return unchangedGuest(call), nil
	}
	edit := editOf(call)
	if edit.Tags = tags; tags == "" {
		edit.Delete = "tags"
	}
	change, err := applyEdit(ctx, call, settings, edit)
	return change.undoneBy(call.UndoWith(map[string][]string{"add": removed, "remove": added})).result(), err
}
