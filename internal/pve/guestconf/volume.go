package guestconf

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// Volume is a disk, a CD-ROM with a medium, or a mount point.
type Volume struct {
	// Key is the setting, such as scsi0.
	Key string
	// ID is the volume's id, the path, or for a volume that is yet to be made STORAGE:GIB.
	ID string
	// Storage is empty for a path or a device of the host.
	Storage string
	Size    int64
	// ISO is a medium, which the guest does not own. CloudInit is the drive that Proxmox makes anew where it is needed.
	ISO, CloudInit bool
	// Shared says that a path of the host is declared to be the same on every node.
	Shared bool
	// InBackup says that a backup holds its data.
	InBackup bool
	// Replicable says that a replication job would copy it.
	Replicable bool
}

// Volumes lists the volumes, unused ones too.
func (c Config) Volumes() []Volume {
	var volumes []Volume
	for _, key := range c.Keys(append([]string{"rootfs"}, drives...)...) {
		id, properties := DriveVolume(c[key]), Properties(c[key])
		if id == "none" || id == "" {
			continue
		}
		volume := Volume{Key: key, ID: id, Size: parseSize(properties["size"]), Shared: IsOn(properties["shared"])}
		if storage, _, isVolume := strings.Cut(id, ":"); isVolume && !strings.HasPrefix(id, "/") {
			volume.Storage = storage
		}
		volume.CloudInit = InFamily(key, buses...) && IsCloudInit(id)
		cdrom := volume.CloudInit || properties["media"] == "cdrom"
		volume.ISO = cdrom && !volume.CloudInit
		backup := properties["backup"]
		volume.InBackup = !cdrom && !volume.Unused() && (IsOn(backup) || backup == "" && !strings.HasPrefix(key, "mp"))
		volume.Replicable = !cdrom && IsOn(cmp.Or(properties["replicate"], "1"))
		volumes = append(volumes, volume)
	}
	return volumes
}

// Unused says that the volume is kept, but not attached.
func (v Volume) Unused() bool { return strings.HasPrefix(v.Key, "unused") }

// New says that the setting asks for a volume to be made.
func (v Volume) New() bool { return v.Storage != "" && AsksForNew(v.ID) }

// Copied says that a clone or a restore makes a volume of its own for this one.
func (v Volume) Copied() bool { return v.Storage != "" && !v.ISO && !v.Unused() }

// HasCloudInit says that a VM has a drive on which to hand over its cloud-init settings.
func (c Config) HasCloudInit() bool {
	return slices.ContainsFunc(c.Volumes(), func(v Volume) bool { return v.CloudInit })
}

// BootDisk is the first disk of the boot order, or else the first disk. Its Key is empty where there is none.
func (c Config) BootDisk() Volume {
	disks := slices.DeleteFunc(c.Volumes(), func(v Volume) bool { return !v.Copied() || v.CloudInit })
	order := strings.Split(cmp.Or(Property(c["boot"], "order"), c["bootdisk"], "rootfs"), ";")
	for _, key := range append(order, c.Keys(buses...)...) {
		if at := slices.IndexFunc(disks, func(v Volume) bool { return v.Key == key }); at >= 0 {
			return disks[at]
		}
	}
	return Volume{}
}

// parseSize reads 32G, 1.5T or a number of bytes, and gives zero for anything else.
func parseSize(text string) int64 {
	const units = "KMGT"
	number := strings.TrimRight(text, units)
	amount, _ := strconv.ParseFloat(number, 64)
	if number != text {
		amount *= float64(int64(1) << (10 * (1 + strings.IndexByte(units, text[len(number)]))))
	}
	return int64(amount)
}

// buses is the one list of what a VM's disks and CD-ROMs hang on. drives adds the other numbered settings that name a volume.
var (
	buses  = []string{"ide", "sata", "scsi", "virtio"}
	drives = append([]string{"efidisk", "tpmstate", "mp", "unused"}, buses...)
)

// IsDrive says whether a setting names a volume. cdrom is only a request's word for ide2.
func IsDrive(name string) bool {
	return name == "rootfs" || name == "cdrom" || InFamily(name, drives...)
}

// IsCloudInit says whether a volume is a cloud-init drive, or asks for one. Proxmox goes by the name alone.
func IsCloudInit(volume string) bool {
	name := volume[strings.LastIndexAny(volume, ":/")+1:]
	for _, format := range []string{".qcow2", ".raw", ".vmdk"} {
		name = strings.TrimSuffix(name, format)
	}
	return catalog.Pattern("cloudinit|vm-#-cloudinit").Matches(name)
}

// DriveVolume returns the volume in the value of a disk or a mount point.
func DriveVolume(value string) string { return Property(value, "", "file", "volume") }

// AsksForNew says that a volume is written STORAGE:GIB, which has one made.
func AsksForNew(volume string) bool {
	_, size, _ := strings.Cut(volume, ":")
	return size != "" && strings.Trim(size, "0123456789.") == ""
}

// FormatKey is a new disk's format as a part of its setting. Without one the gate chooses.
func FormatKey(format string) string {
	if format == "" {
		return ""
	}
	return ",format=" + format
}

// Busy says that a guest has the lock of a task, which may be making a volume that the settings do not name yet. Hibernation is none.
func (c Config) Busy() bool { return c["lock"] != "" && c["lock"] != "suspended" }
