package sim

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strings"
)

// nicParts splits a NIC's value into its MAC address, the key that holds it (a VM's
// model, or hwaddr), and the other properties.
func nicParts(kind GuestType, value string) (key, mac string, rest Settings) {
	rest = properties(value)
	key = pick(kind, cmp.Or(rest[""], rest["model"]), "hwaddr")
	for name := range rest {
		for _, model := range []string{"virtio", "e1000", "rtl8139", "vmxnet3", "i825", "ne2k", "pcnet"} {
			if strings.HasPrefix(name, model) {
				key = name
			}
		}
	}
	mac = cmp.Or(rest[key], rest["macaddr"])
	for _, name := range []string{"", "model", "macaddr", key} {
		delete(rest, name)
	}
	return key, mac, rest
}

// completeNIC writes a NIC as Proxmox stores it, with a new MAC address where it has none or renew is set.
func (s *State) completeNIC(kind GuestType, value string, renew bool) string {
	key, mac, nic := nicParts(kind, value)
	if mac == "" || renew {
		mac = macAddress(0, 0x451100+s.nextSerial())
	}
	nic[key] = mac
	if kind == LXC {
		nic["type"] = "veth"
	}
	return nic.propertyString(pick(kind, key, "name"))
}

func (s *State) renewMACs(g *Guest) {
	for _, key := range g.Config.keysOf("net") {
		g.Config[key] = s.completeNIC(g.Type, g.Config[key], true)
	}
}

// checkBridge wants the right to use the bridge that a NIC names.
func (c *call) checkBridge(nic string) error {
	bridge := property(nic, "bridge")
	return c.requireIf(bridge != "", "/sdn/zones/localnetwork/"+bridge, "SDN.Use")
}

func (c *call) checkBridges(g *Guest) error {
	return firstError(each(g.Config.keysOf("net"), func(key string) error { return c.checkBridge(g.Config[key]) })...)
}

// guestInterface is a NIC as seen from inside.
type guestInterface struct {
	name, mac string
	addresses []netip.Prefix
}

// interfacesOf lists a running guest's NICs, loopback first.
func (s *Sim) interfacesOf(g *Guest) []guestInterface {
	interfaces := []guestInterface{{"lo", "00:00:00:00:00:00", prefixes("127.0.0.1/8", "::1/128")}}
	for i, key := range g.Config.keysOf("net") {
		index := key[len("net"):]
		_, mac, nic := nicParts(g.Type, g.Config[key])
		addresses := prefixes(pick(g.Type, property(g.Config["ipconfig"+index], "ip"), nic["ip"]))
		switch {
		case !s.booted(g):
			addresses = nil
		case i == 0 && g.Addresses != nil:
			addresses = prefixes(g.Addresses...)
		case i == 0 && addresses == nil:
			addresses = prefixes(fmt.Sprintf("10.%d.%d.%d/8", 20+g.ID/40_000%200, g.ID/200%200, g.ID%200+10))
		}
		if len(addresses) > 0 {
			addresses = append(addresses, linkLocal(mac)...)
		}
		interfaces = append(interfaces, guestInterface{cmp.Or(nic["name"], "eth"+index), strings.ToLower(mac), addresses})
	}
	return interfaces
}

// linkLocal is the IPv6 address that follows from a MAC address, or none where that is malformed.
func linkLocal(mac string) []netip.Prefix {
	b, err := net.ParseMAC(mac)
	if err != nil {
		return nil
	}
	address := [16]byte{0xFE, 0x80, 8: b[0] ^ 2, b[1], b[2], 0xFF, 0xFE, b[3], b[4], b[5]}
	return []netip.Prefix{netip.PrefixFrom(netip.AddrFrom16(address), 64)}
}

func (s *Sim) booted(g *Guest) bool { return s.now.Sub(g.Started) >= s.delays.Boot }

// prefixes leaves out what is not an address, such as "dhcp".
func prefixes(texts ...string) []netip.Prefix {
	var parsed []netip.Prefix
	for _, text := range texts {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			parsed = append(parsed, prefix)
		}
	}
	return parsed
}

func (i guestInterface) row(ipv4, ipv6 string) object {
	row := object{"name": i.name, "hardware-address": i.mac}
	var addresses []object
	for _, prefix := range i.addresses {
		family := either(prefix.Addr().Is4(), ipv4, ipv6)
		addresses = append(addresses, object{"ip-address": prefix.Addr().String(), "ip-address-type": family, "prefix": prefix.Bits()})
	}
	if addresses != nil {
		row["ip-addresses"] = addresses
	}
	return row
}

func listVMInterfaces(c *call, g *Guest) any {
	return each(c.interfacesOf(g), func(iface guestInterface) object {
		row := iface.row("ipv4", "ipv6")
		received, sent := c.secondsSince(g.Started)*netInRate, c.secondsSince(g.Started)*netOutRate
		row["statistics"] = object{
			"rx-bytes": received, "rx-packets": received / 1000, "rx-errs": 0, "rx-dropped": 0,
			"tx-bytes": sent, "tx-packets": sent / 1000, "tx-errs": 0, "tx-dropped": 0,
		}
		return row
	})
}

func listContainerInterfaces(c *call, g *Guest) (any, error) {
	if !g.running() {
		return nil, nil
	}
	var rows []object
	for _, iface := range c.interfacesOf(g) {
		row := iface.row("inet", "inet6")
		if c.oldHTTPServer { // as old as the short form
			row = object{"name": iface.name}
		}
		row["hwaddr"] = iface.mac
		for _, prefix := range iface.addresses {
			row[either(prefix.Addr().Is4(), "inet", "inet6")] = prefix.String()
		}
		rows = append(rows, row)
	}
	return rows, nil
}
