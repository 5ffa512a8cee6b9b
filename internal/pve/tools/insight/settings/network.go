package settings

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// ports judges the NICs as the guest's next start will plug them in.
func (j *judge) ports(g guest) {
	severity := finding.WarningIf(!g.isTemplate())
	bridges := j.hostOf(g.Node).bridges
	for _, port := range g.Next.Ports() {
		misfit, _ := bridges.Misfit(port)
		evidence, update := port.Key+": "+misfit.Why, fmt.Sprintf("update_network_interface node=%s iface=%s", g.Node, port.Bridge)
		const noStart = ", so its next start fails"
		switch misfit.Kind {
		case inventory.BridgeMissing:
			j.Add(severity, "bridge_missing", g.Label(), evidence+noStart+", unless a file that Proxmox does not read defines it",
				"Call "+editDevice(g, port.Key, "set=bridge=NAME")+" with one from get_node_networks node="+g.Node+".")
		case inventory.BridgeDown:
			j.Add(severity, "bridge_missing", g.Label(), evidence, fmt.Sprintf("See get_pending_network_changes node=%s; call apply_network_changes, or run ifup there.", g.Node))
		case inventory.VLANRefused:
			makeAware := update + " bridge_vlan_aware=true"
			if bridge, _ := bridges.Find(port.Bridge); bridge.Kind == inventory.Vnet {
				makeAware = "update_sdn_vnet vnet=" + port.Bridge + " vlanaware=true"
			}
			j.Add(severity, "vlan_not_carried", g.Label(), evidence+"; its next start fails", "Call "+makeAware+", or "+editDevice(g, port.Key, "unset=tag,trunks")+".")
		case inventory.VLANNotPassed:
			j.Add(severity, "vlan_not_carried", g.Label(), evidence+"; that traffic stays on the node", "Add the VLAN to bridge_vids with "+update+", or correct the NIC.")
		case inventory.MTUTooLarge:
			j.Add(severity, "nic_mtu", g.Label(), evidence+noStart, "Call "+editDevice(g, port.Key, "unset=mtu")+", or raise the bridge's.")
		}
	}
}

// segment is a network on which no MAC or address may be used twice. It has a node if it does not reach beyond that.
type segment struct {
	node, bridge string
	vlan         int
}

func (s segment) String() string {
	if s.vlan == 0 {
		return s.bridge
	}
	return s.bridge + " VLAN " + strconv.Itoa(s.vlan)
}

func (j *judge) segmentOf(g guest, port guestconf.Port) segment {
	s := segment{bridge: port.Bridge, vlan: port.Tag}
	if bridge, _ := j.hostOf(g.Node).bridges.Find(port.Bridge); bridge.Kind == inventory.LinuxBridge {
		if len(bridge.Uplinks) == 0 {
			s.node = g.Node
		}
		if bridge.VLANAware && s.vlan == 1 { // Proxmox puts a NIC without a tag there.
			s.vlan = 0
		}
	}
	return s
}

// identity is a MAC or an address on a segment.
type identity struct {
	segment
	value string
	isMAC bool
}

// claim is a guest's use of an identity.
type claim struct {
	identity
	guest guest
	// key is the setting that holds it.
	key string
	// live says that it is in use, or will be without anyone's doing.
	live bool
}

// claimsOf lists each identity once, be it in force or pending.
func (j *judge) claimsOf(g guest) (claims []claim) {
	runs := !g.isTemplate() && (g.Status != inventory.Stopped || guestconf.IsOn(g.Next["onboot"]))
	add := func(id identity, key string, port guestconf.Port) {
		if !slices.ContainsFunc(claims, func(c claim) bool { return c.identity == id }) {
			claims = append(claims, claim{id, g, key, runs && !port.Unplugged})
		}
	}
	for _, config := range []guestconf.Config{g.Current, g.Next} {
		// A VM is told its addresses only through a cloud-init drive, and not where a file of the owner's replaces them.
		addressed := g.Type == pve.Container || config.HasCloudInit() && guestconf.Property(config["cicustom"], "network") == ""
		for _, port := range config.Ports() {
			// A clone gets a MAC of its own, but its template's address.
			if port.MAC != "" && !g.isTemplate() {
				add(identity{j.segmentOf(g, port), port.MAC, true}, port.Key, port)
			}
			for _, address := range config.Addresses() {
				if ip := address.Prefix.Addr(); addressed && !ip.IsUnspecified() && strings.Replace(address.Key, "ipconfig", "net", 1) == port.Key {
					add(identity{j.segmentOf(g, port), ip.String(), false}, address.Key, port)
				}
			}
		}
	}
	return claims
}

func (j *judge) duplicates() {
	var order []identity
	claims := map[identity][]claim{}
	for _, g := range j.guests {
		for _, c := range j.claimsOf(g) {
			if claims[c.identity] = append(claims[c.identity], c); len(claims[c.identity]) == 2 {
				order = append(order, c.identity)
			}
		}
	}
	for _, id := range order {
		j.duplicate(id, claims[id])
	}
}

// duplicate is no warning while at most one of the guests runs: a stopped copy is often kept on purpose.
func (j *judge) duplicate(id identity, claims []claim) {
	live := slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return !c.live })
	claims = append(live, slices.DeleteFunc(claims, func(c claim) bool { return c.live })...)
	severity, outcome := finding.Warning, "they take each other's traffic"
	if len(live) < 2 {
		severity, outcome = finding.Info, "they will clash once two are up"
	}
	users := make([]string, len(claims))
	for i, c := range claims {
		users[i] = fmt.Sprint(c.guest.ID, " ", c.key)
	}
	second := claims[1]
	subject := claims[0].guest.Label() + " and " + second.guest.Label()
	evidence := fmt.Sprintf("%s on %s is that of %s: %s", id.value, id.segment, shape.Some(users), outcome)
	if id.isMAC {
		j.Add(severity, "duplicate_mac", subject, evidence, "Give one another: "+editDevice(second.guest, second.key, "set="+macKey(second)+"=MAC")+".")
		return
	}
	key := "ip"
	if strings.Contains(id.value, ":") {
		key = "ip6"
	}
	j.Add(severity, "duplicate_address", subject, evidence, "Give one another: "+editDevice(second.guest, second.key, "set="+key+"=ADDRESS/PREFIX")+".")
}

func macKey(c claim) string {
	if c.guest.Type == pve.Container {
		return "hwaddr"
	}
	return "macaddr"
}
