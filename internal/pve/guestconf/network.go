package guestconf

import (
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
}

// Addresses lists the static addresses.
func (c Config) Addresses() []Address {
	var addresses []Address
	for _, key := range c.Keys("ipconfig", "net") {
		nic := c[strings.Replace(key, "ipconfig", "net", 1)]
		for _, family := range []string{"", "6"} {
			if prefix, err := netip.ParsePrefix(Property(c[key], "ip"+family)); err == nil {
				gateway, _ := netip.ParseAddr(Property(c[key], "gw"+family))
				addresses = append(addresses, Address{key, prefix, gateway, Property(nic, "bridge"), Property(nic, "tag")})
			}
		}
	}
	return addresses
}

// StaticAddresses is Addresses without their prefixes and networks.
func (c Config) StaticAddresses() []string {
	var addresses []string
	for _, address := range c.Addresses() {
		addresses = append(addresses, address.Prefix.Addr().String())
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
