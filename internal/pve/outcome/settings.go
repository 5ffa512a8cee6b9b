package outcome

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// settings is where Proxmox VE keeps settings otherwise than it takes them.
type settings struct{}

func (settings) ObjectAt(path string) tool.Object {
	switch {
	case strings.HasSuffix(path, "{vmid}/config"):
		return tool.Object{
			ReadAt: strings.TrimSuffix(path, "config") + "pending", Adapt: heldByGuest, Vital: true,
			Shows: func(name string) bool { return name != "revert" && name != "cdrom" },
			Waits: "pending until the guest is next started or rebooted through Proxmox",
		}
	case path == "/nodes/{node}/ceph/pool/{name}":
		return tool.Object{ReadAt: path + "/status"}
	case path == "/cluster/ceph/flags/{flag}":
		return tool.Object{Adapt: heldByFlag}
	case path == "/access/roles/{roleid}":
		return tool.Object{Adapt: heldByRole}
	case path == "/access/users/{userid}":
		return tool.Object{Adapt: heldByUser}
	case path == "/nodes/{node}/network/{iface}":
		return tool.Object{Staged: true, Waits: "pending until the node's network changes are applied"}
	case strings.HasPrefix(path, "/cluster/sdn/") && !catalog.Pattern("*/firewall/*|*/ipams/*|*/dns/*").Matches(path):
		return tool.Object{Staged: true, Waits: "pending until the SDN changes are applied"}
	}
	return tool.Object{}
}

// heldByGuest reads the rows of a guest's pending settings. Proxmox leaves out what is unset: to take
// a row without a value for that would wipe tags, or reuse a disk's slot.
func heldByGuest(request gate.Request, rows jsontext.Value, _ tool.Held) (tool.Held, error) {
	held, guest := tool.Held{Values: url.Values{}}, pve.GuestOf(request)
	for _, row := range gjson.ParseBytes(rows).Array() {
		name, value, pending := row.Get("key").Str, row.Get("value"), row.Get("pending")
		switch {
		case name == "" || value.Type == gjson.Null && pending.Type == gjson.Null && row.Get("delete").Int() == 0:
			return tool.Held{}, gate.Refusef("the settings of %s came incomplete, so they cannot be changed safely; try again", guest)
		case row.Get("delete").Int() != 0:
			held.Pending = append(held.Pending, name)
		case pending.Type != gjson.Null:
			held.Values.Set(name, tool.WireScalar(pending))
			held.Pending = append(held.Pending, name)
		default:
			held.Values.Set(name, tool.WireScalar(value))
		}
	}
	if held.Values.Get("digest") == "" {
		return tool.Held{}, gate.Refusef("the settings of %s came without a digest, so they cannot be changed safely; try again", guest)
	}
	return held, nil
}

func heldByFlag(_ gate.Request, reply jsontext.Value, _ tool.Held) (tool.Held, error) {
	return tool.Held{Values: url.Values{"value": {gate.Text(gjson.ParseBytes(reply).Bool())}}}, nil
}

// heldByRole reads the privileges, which are the keys. A role may have none.
func heldByRole(_ gate.Request, reply jsontext.Value, _ tool.Held) (tool.Held, error) {
	held := tool.HeldIn(reply)
	if held.Values != nil {
		held.Values = url.Values{"privs": {strings.Join(slices.Sorted(maps.Keys(held.Values)), ",")}}
	}
	return held, nil
}

// heldByUser counts as empty what is unset by sending it empty, so that it can be put back.
func heldByUser(_ gate.Request, _ jsontext.Value, held tool.Held) (tool.Held, error) {
	if held.Values != nil {
		for _, name := range []string{"comment", "email", "firstname", "lastname", "groups"} {
			held.Values.Set(name, strings.Join(held.Values[name], ","))
		}
		held.Values.Set("expire", cmp.Or(held.Values.Get("expire"), "0"))
	}
	return held, nil
}

func (settings) RoleOf(name string) tool.Role {
	switch name {
	case "digest", "force", "skiplock", "background_delay", "import-working-storage", "append", "lock-token":
		return tool.Steering
	case "lock", "address", "netmask", "address6", "netmask6":
		return tool.Derived
	case "moveto", "rename":
		return tool.Moving
	}
	if guestconf.InFamily(name, "unused") {
		return tool.Accompanying
	}
	return tool.Setting
}

func (settings) Fulfils(name, asked, held string) (fulfilled, known bool) {
	if name == "macro" { // Proxmox spells a firewall macro its own way.
		return strings.EqualFold(asked, held), true
	}
	// A drive that asks for a new volume gets its name, and loses the keys that said how to make it.
	volume := guestconf.DriveVolume(asked)
	storage, size, _ := strings.Cut(volume, ":")
	return strings.HasPrefix(guestconf.DriveVolume(held), storage+":"), guestconf.IsDrive(name) && (size == "cloudinit" || guestconf.AsksForNew(volume))
}

func (settings) Irreversible(name string, params url.Values, difference *tool.Difference) bool {
	volumeIn := func(values []string) string { return guestconf.DriveVolume(strings.Join(values, ",")) }
	hadValue, was := strings.Join(difference.Before[name], "") != "", volumeIn(difference.Before[name])
	// Proxmox destroys these volumes when their entry goes, and any disk whose removal is forced.
	destroysVolume := guestconf.InFamily(name, "unused") || hadValue && (name == "vmstate" || guestconf.IsOn(params.Get("force")) && difference.After[name] == nil)
	// A new volume would stay behind as an unused one, and Proxmox deletes that of a cloud-init drive.
	outlivesUndo := guestconf.IsDrive(name) && was != volumeIn(difference.After[name]) &&
		(guestconf.AsksForNew(volumeIn(params[name])) || guestconf.IsCloudInit(was))
	return destroysVolume || outlivesUndo || slices.Contains([]string{"template", "cdrom", "revert", "delete", "moveto", "rename", "regenerate"}, name)
}
