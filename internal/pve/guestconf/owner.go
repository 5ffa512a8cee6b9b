package guestconf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// Owners reads from a volume's name whose it is, as Proxmox does: first the guest of its folder, then that of its file.
// The base that a linked clone's name starts with is not among them: it is only read. A name that tells nothing is an error.
func Owners(volume string) ([]int, error) {
	name := volume
	if storage, rest, found := strings.Cut(volume, ":"); found && !strings.Contains(storage, "/") {
		name = rest
	}
	parts := strings.Split(name, "/")
	last := parts[len(parts)-1]
	matches := func(pattern catalog.Pattern) bool { return pattern.Matches(name) }
	var ids []string
	switch {
	case slices.Contains(parts, ".."):
	case matches("|none|cdrom|cloudinit|#|#.#|iso/*|vztmpl/*|snippets/*|import/*"):
		return nil, nil
	case matches("*/*/*.vmdk") && !matches("/*|#/*|backup/*") && name != volume: // A disk of an ESXi storage, below its datacenter and its datastore.
		return nil, nil
	case matches("backup/vm/#/*|backup/ct/#/*"):
		ids = parts[2:3]
	case matches("backup/vzdump-qemu-#-@|backup/vzdump-lxc-#-@|backup/vzdump-openvz-#-@"):
		ids = strings.Split(last, "-")[2:3]
	case !matches("backup/*"):
		if len(parts) > 1 && catalog.Pattern("#").Matches(parts[len(parts)-2]) {
			ids = append(ids, parts[len(parts)-2])
		}
		if catalog.Pattern("vm-#-*|base-#-*|subvol-#-*|basevol-#-*").Matches(last) {
			ids = append(ids, strings.Split(last, "-")[1])
		}
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("the name of the volume %s does not tell which guest it belongs to", volume)
	}
	return ParseIDs(slices.Compact(ids))
}

// OwnerOfFile is Owners for a name outside its usual folder, where only the names that Proxmox itself gives count.
func OwnerOfFile(name string) (ids []int) {
	if catalog.Pattern("vm-#-disk-*|vm-#-state-*|base-#-disk-*|subvol-#-*|basevol-#-*|vzdump-qemu-#-*|vzdump-lxc-#-*|vzdump-openvz-#-*").Matches(name) {
		ids, _ = ParseIDs([]string{name[strings.IndexAny(name, "0123456789"):]})
	}
	return ids
}
