package guestconf

import (
	"strconv"
	"strings"
)

// Port is what a NIC asks of the bridge or vnet that it is plugged into.
type Port struct {
	// Key is the setting, such as net0.
	Key, Bridge string
	// Tag is zero where the NIC is in no VLAN. Trunks are the VLANs that the guest tags itself, such as 10;20-29.
	Tag    int
	Trunks string
	// MTU is zero where the NIC takes that of its bridge.
	MTU int
	// MAC is in upper case.
	MAC string
	// Unplugged says that the link is set down. The guest still needs the bridge to start.
	Unplugged bool
}

// Ports lists the NICs that name a bridge or a vnet.
func (c Config) Ports() (ports []Port) {
	for _, key := range c.Keys("net") {
		nic := Properties(c[key])
		if nic["bridge"] == "" {
			continue
		}
		port := Port{Key: key, Bridge: nic["bridge"], Trunks: nic["trunks"], MAC: strings.Join(Config{key: c[key]}.MACs(), ""), Unplugged: IsOn(nic["link_down"])}
		port.Tag, _ = strconv.Atoi(nic["tag"])
		// Of a VM's models only VirtIO heeds an MTU, and there 1 stands for the bridge's.
		if _, virtio := nic["virtio"]; nic["mtu"] != "1" && (virtio || nic["name"] != "") {
			port.MTU, _ = strconv.Atoi(nic["mtu"])
		}
		ports = append(ports, port)
	}
	return ports
}
