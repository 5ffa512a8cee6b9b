package waste

import (
	"cmp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// size is the space of some volumes, and how well it is known.
type size struct {
	bytes int64
	// provisioned says that some count with what they were given, which is more than a thin volume holds.
	provisioned bool
	// unknown says that some do not count at all.
	unknown bool
}

// sizeOfDisk falls back on the size in a guest's settings, which may be zero.
func sizeOfDisk(disk inventory.Located, configured int64) size {
	given := cmp.Or(int64(disk.Size), int64(disk.RoughSize), configured)
	// A subvolume is a folder, whose use Proxmox does not add up.
	if disk.Used != nil && disk.Format != "subvol" {
		return size{bytes: int64(*disk.Used)}
	}
	return size{bytes: given, provisioned: given > 0 && disk.At.Type != "lvm", unknown: given == 0}
}

func (s size) plus(other size) size {
	return size{s.bytes + other.bytes, s.provisioned || other.provisioned, s.unknown || other.unknown}
}

func (s size) String() string {
	text := "holds " + finding.Size(s.bytes)
	switch {
	case s.unknown && s.bytes == 0:
		return "size not known"
	case s.provisioned:
		text = finding.Size(s.bytes) + " provisioned"
	}
	if s.unknown {
		text += ", and more that is not known"
	}
	return text
}
