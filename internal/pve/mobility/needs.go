// Package mobility says what ties a guest to its node, and where HA would take it.
package mobility

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// Needs is what a guest needs of a node on which it is to start once its own is gone.
type Needs struct {
	// Disks and Devices are the settings that name something which only its own node has.
	Disks, Devices []string
	// Media are the drives that hold an ISO of a local storage, or the host's own CD. Another node may have the like.
	Media []string
	// Storages must be there. Replicas are the nodes that have its local disks, and nil if it has none.
	Storages, Replicas []string
	// Mapped are its devices and folders that each node must map.
	Mapped []Mapped
	// Threads is the fewest that a node must have. QEMU is refused a VM with more cores, even if they are not plugged in.
	Threads float64
}

// Tied says that no other node has all of its disks and devices.
func (n Needs) Tied() bool { return len(n.Disks)+len(n.Devices) > 0 }

// Sharing tells, for each storage that can be seen, whether it is shared.
type Sharing map[string]bool

// SharingOf reads the cluster's storages.
func SharingOf(cluster inventory.Cluster) Sharing {
	shared := Sharing{}
	for _, storage := range cluster.Storages {
		shared[storage.ID] = storage.Shared
	}
	return shared
}

// NeedsOf reads a guest's settings. replicas are the targets of its replication jobs. A storage that cannot be seen ties nothing.
func NeedsOf(kind pve.GuestType, config guestconf.Config, shared Sharing, replicas []string) (n Needs) {
	if kind == pve.VM {
		n.Threads = float64(config.VCPUs())
	}
	for _, key := range config.Keys("hostpci", "usb", "serial", "parallel", "virtiofs", "dev") {
		if mapping, isMapped := mappingIn(key, config[key]); isMapped {
			n.Mapped = append(n.Mapped, Mapped{key, mapping})
		} else if !OnEveryNode(config[key]) {
			n.Devices = append(n.Devices, key)
		}
	}
	for _, volume := range config.Volumes() {
		switch isShared, seen := shared[volume.Storage]; {
		case volume.ISO && !isShared && (seen || volume.Storage == ""):
			n.Media = append(n.Media, volume.Key)
		case volume.Unused(), volume.ISO, volume.CloudInit, volume.Shared:
		case volume.Storage == "":
			n.Disks = append(n.Disks, volume.Key)
		case isShared:
			n.Storages = append(n.Storages, volume.Storage)
		case seen:
			if n.Replicas = replicas; len(replicas) == 0 || !volume.Replicable {
				n.Disks = append(n.Disks, volume.Key)
			}
		}
	}
	return n
}

// OnEveryNode knows the devices that are no hardware: SPICE's USB port, a serial socket, and the kernel's own that containers are given.
func OnEveryNode(device string) bool {
	source := strings.ToLower(guestconf.Property(device, "", "host", "path"))
	return slices.Contains([]string{"spice", "socket", "/dev/net/tun", "/dev/fuse", "/dev/kvm"}, source)
}
