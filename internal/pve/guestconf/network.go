package guestconf

import (
	"net"
	"net/netip"
	"slices"
	"strings"
)

// Address is an address that a guest's settings fix, and the network that its NIC is on.
type Address struct {
	// Key is the setting that holds it: a container's net0, or a VM's ipconfig0.
	Key    string
	Prefix netip.Prefix
	// Gateway is the zero Addr where there is none.
	Gateway      netip.Addr
	Bridge, VLAN string
	// Unplugged says that the NIC's link is set down, so that the address clashes with none.
	Unplugged bool
}

// Addresses lists the static addresses.
func (c Config) Addresses() []Address {
	var addresses []Address
	for _, key := range c.Keys("ipconfig", "net") {
		nic := c[strings.Replace(key, "ipconfig", "net", 1)]
		for _, family := range []string{"", "6"} {
			if prefix, err := netip.ParsePrefix(Property(c[key], "ip"+family)); err == nil {
				gateway, _ := netip.ParseAddr(Property(c[key], "gw"+family))
				addresses = append(addresses, Address{key, prefix, gateway, Property(nic, "bridge"), Property(nic, "tag"), IsOn(Property(nic, "link_down"))})
			}
		}
	}
	return addresses
}

// StaticAddresses is Addresses without their prefixes and networks.
func (c Config) StaticAddresses() (addresses []netip.Addr) {
	for _, address := range c.Addresses() {
		addresses = append(addresses, address.Prefix.Addr())
	}
	return addresses
}

// Bridges lists the bridges and vnets that the NICs are on, each once.
func (c Config) Bridges() []string {
	var bridges []string
	for _, key := range c.Keys("net") {
		if bridge := Property(c[key], "bridge"); bridge != "" && !slices.Contains(bridges, bridge) {
			bridges = append(bridges, bridge)
		}
	}
	return bridges
}

// MACs lists those of the NICs, in upper case. A VM's stands under the name of the NIC's model.
func (c Config) MACs() (macs []string) {
	for _, key := range c.Keys("net") {
		for _, value := range Properties(c[key]) {
			if _, err := net.ParseMAC(value); err == nil && strings.Count(value, ":") == 5 {
				macs = append(macs, strings.ToUpper(value))
			}
		}
	}
	return macs
}
