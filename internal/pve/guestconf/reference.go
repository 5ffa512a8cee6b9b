package guestconf

import (
	"path"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// Reference is a setting that names a volume by its id.
type Reference struct {
	// Key is the setting, such as scsi0 or vmstate.
	Key, ID, Storage string
}

// Name is FileName of the volume.
func (r Reference) Name() string { return FileName(r.ID) }

// FileName is a volume's name without its storage, its folder and its base. A linked clone is named with or without the last.
func FileName(volid string) string {
	_, name, _ := strings.Cut(volid, ":")
	return name[strings.LastIndex(name, "/")+1:]
}

// References lists the volumes that the settings name by id, the state of a VM's memory too.
func (c Config) References() []Reference {
	var references []Reference
	for _, volume := range c.Volumes() {
		if volume.Storage != "" {
			references = append(references, Reference{volume.Key, volume.ID, volume.Storage})
		}
	}
	if storage, _, saved := strings.Cut(c["vmstate"], ":"); saved {
		references = append(references, Reference{"vmstate", c["vmstate"], storage})
	}
	return references
}

// Paths holds the texts that may lead to a volume without its id: paths and devices of the host, QEMU's arguments,
// a container's raw keys, and the bases of linked clones.
func (c Config) Paths() Paths {
	byID := map[string]string{}
	for _, reference := range c.References() {
		// With a second colon it is an address of QEMU's own, such as rbd:pool/name:conf=file.
		if strings.Count(reference.ID, ":") == 1 {
			byID[reference.Key] = strings.TrimSuffix(reference.ID, reference.Name())
		}
	}
	var paths Paths
	for key, value := range c {
		if base, named := byID[key]; named {
			value = base
		}
		if key != "description" && strings.Contains(value, "/") {
			paths = append(paths, strings.ReplaceAll(value, `\/`, "/"))
		}
	}
	return paths
}

// Paths are texts in which a volume's name may stand.
type Paths []string

// LeadTo says that one of them has a volume's file name, also as the device mapper and Btrfs write it.
func (p Paths) LeadTo(name string) bool {
	if extension := path.Ext(name); slices.Contains([]string{".raw", ".qcow2", ".vmdk", ".subvol"}, extension) {
		name = strings.TrimSuffix(name, extension)
	}
	mapped := strings.ReplaceAll(name, "-", "--")
	return slices.ContainsFunc(p, func(text string) bool { return hasName(text, name) || hasName(text, mapped) })
}

// hasName does not take disk-10 for disk-1.
func hasName(text, name string) bool {
	for name != "" {
		_, rest, found := strings.Cut(text, name)
		if !found || rest == "" || rest[0] < '0' || rest[0] > '9' {
			return found
		}
		text = rest
	}
	return false
}

// Nameless says that one of them is a device of LVM, ZFS or Ceph by its number, which may be any volume.
func (p Paths) Nameless() bool {
	return slices.ContainsFunc(p, func(text string) bool {
		return catalog.Pattern("*/dev/dm-#*|*/dev/zd#*|*/dev/rbd#*|*/dev/disk/by-id/dm-uuid-LVM-*").Matches(text)
	})
}
