// Package isolation says what ties a restored copy of a guest to the world, and how each tie is cut. It makes no request.
package isolation

import (
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/mobility"
)

// Cut is the way in which a tie is cut.
type Cut int

const (
	// Replace gives the setting another value in the restore itself, so the copy never has the tie.
	Replace Cut = iota
	// Remove deletes the setting once the copy is made, since a restore cannot leave one out.
	Remove
	// RemoveAsRoot is Remove for a setting that Proxmox lets only root@pam touch, and no token.
	RemoveAsRoot
	// Uncuttable is beyond the API.
	Uncuttable
)

// Tie is a setting through which a copy would reach something of its original's, or be taken for it.
type Tie struct {
	Key string
	Cut Cut
	// Value is what Replace sets.
	Value string
}

// Ties are in the order of their keys.
type Ties []Tie

// Keys lists the settings that are cut in one of these ways, or all where none is named.
func (ties Ties) Keys(cuts ...Cut) (keys []string) {
	for _, tie := range ties {
		if len(cuts) == 0 || slices.Contains(cuts, tie.Cut) {
			keys = append(keys, tie.Key)
		}
	}
	return keys
}

// InBackup lists the ties that a copy would get from the settings in a backup. A container's raw keys come back only for root@pam.
func InBackup(kind pve.GuestType, saved guestconf.Config, asRoot bool) Ties {
	ties := ofSettings(kind, saved)
	for _, volume := range saved.Volumes() {
		// A VM's disk of the host is either restored to a volume of the copy's own, or left out.
		if volume.Storage == "" && (kind == pve.Container || volume.ISO) {
			ties = append(ties, tieToHost(kind, volume))
		}
	}
	if asRoot {
		ties = append(ties, ofRawKeys(slices.Collect(maps.Keys(saved)))...)
	}
	return ties.sorted()
}

// OfCopy lists the ties of a guest that exists. It has none if it is isolated.
func OfCopy(guest pve.Guest, config guestconf.Config) Ties {
	ties := ofSettings(guest.Type, config)
	for _, volume := range config.Volumes() {
		owners, _ := guestconf.Owners(volume.ID)
		switch {
		case volume.Storage == "":
			ties = append(ties, tieToHost(guest.Type, volume))
		// No backup holds an EFI disk that the firmware does not use, so the copy names the original's, and never opens it.
		case volume.ISO, volume.Unused(), volume.Key == "efidisk0" && config["bios"] != "ovmf":
		case !slices.Contains(owners, guest.ID):
			ties = append(ties, Tie{Key: volume.Key, Cut: Uncuttable})
		}
	}
	var raw []string
	for _, key := range gjson.Get(config["lxc"], "#.0").Array() {
		raw = append(raw, key.Str)
	}
	return append(ties, ofRawKeys(raw)...).sorted()
}

func (ties Ties) sorted() Ties {
	slices.SortFunc(ties, func(a, b Tie) int { return strings.Compare(a.Key, b.Key) })
	return slices.Compact(ties)
}

func ofSettings(kind pve.GuestType, config guestconf.Config) (ties Ties) {
	for key, value := range config {
		tie := Tie{Key: key}
		switch in := func(families ...string) bool { return guestconf.InFamily(key, families...) }; {
		case in("net") && !guestconf.IsOn(guestconf.Property(value, "link_down")):
			tie.Value = Unplugged(kind, value)
		case key == "tags" && strings.TrimSpace(value) != "":
		case (key == "protection" || key == "onboot") && guestconf.IsOn(value):
			tie.Value = "0"
		case in("usb", "serial", "dev") && mobility.OnEveryNode(value):
			continue
		case in("usb"):
			tie.Value = "spice"
		case in("serial"):
			tie.Value = "socket"
		case in("virtiofs"), in("hostpci") && guestconf.Property(value, "mapping") != "":
			tie.Cut = Remove
		case in("hostpci", "parallel", "dev"), key == "args", key == "hookscript", key == "ivshmem":
			tie.Cut = RemoveAsRoot
		default:
			continue
		}
		ties = append(ties, tie)
	}
	return ties
}

// Unplugged gives a NIC with its link down and without its MAC address, for which Proxmox then makes a new one.
func Unplugged(kind pve.GuestType, nic string) string {
	var items []string
	for item := range strings.SplitSeq(nic, ",") {
		key, value, _ := strings.Cut(item, "=")
		switch _, err := net.ParseMAC(value); {
		case key == "hwaddr", key == "macaddr", key == "link_down":
		case err == nil && kind == pve.VM && key != "bridge": // It stands under the name of the NIC's model.
			items = append(items, key)
		default:
			items = append(items, item)
		}
	}
	return strings.Join(append(items, "link_down=1"), ",")
}

func tieToHost(kind pve.GuestType, volume guestconf.Volume) Tie {
	if kind == pve.VM && volume.ID == "cdrom" {
		return Tie{Key: volume.Key, Cut: Remove}
	}
	return Tie{Key: volume.Key, Cut: RemoveAsRoot}
}

// ofRawKeys takes every low-level key of a container for a tie, but those that are known to stay inside it.
func ofRawKeys(keys []string) (ties Ties) {
	const inside catalog.Pattern = "lxc.idmap|lxc.apparmor.*|lxc.cap.*|lxc.init.*|lxc.signal.*|lxc.prlimit.*|lxc.environment*"
	for _, key := range keys {
		if strings.HasPrefix(key, "lxc.") && !inside.Matches(key) {
			ties = append(ties, Tie{Key: key, Cut: Uncuttable})
		}
	}
	return ties
}
