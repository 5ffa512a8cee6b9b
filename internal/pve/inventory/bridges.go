package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// BridgeKind says who switches a bridge's traffic.
type BridgeKind string

// The kinds, by the API's names.
const (
	LinuxBridge BridgeKind = "bridge"
	OVSBridge   BridgeKind = "OVSBridge"
	Vnet        BridgeKind = "vnet"
)

// Bridge is a bridge or an applied vnet of one node.
type Bridge struct {
	Name string
	Kind BridgeKind
	// Up is false for one that is down, or only written down and not yet applied.
	Up bool
	// MTU is zero for a vnet, whose zone sets it.
	MTU int
	// Uplinks are the ports that the node's settings give a Linux bridge.
	Uplinks   []string
	VLANAware bool
	// VLANs are those that some uplink of a VLAN-aware Linux bridge passes, as numbers and ranges.
	VLANs []string

	// wired says that an uplink is a NIC, a bond or a VLAN interface, and not only a tunnel or the like.
	wired bool
}

// Bridges are those of a node, as its /etc/network/interfaces has them with the changes that wait to be applied.
// Proxmox does not list a bridge from a file that this one includes.
type Bridges struct {
	Node string
	// Listed is in the order of names.
	Listed []Bridge
	// Whole says that the node answered, and hides none from the credentials.
	Whole bool
}

// Find looks up a bridge or a vnet.
func (b Bridges) Find(name string) (Bridge, bool) {
	if at := slices.IndexFunc(b.Listed, func(bridge Bridge) bool { return bridge.Name == name }); at >= 0 {
		return b.Listed[at], true
	}
	return Bridge{}, false
}

// MisfitKind is the way in which a NIC and a node do not go together.
type MisfitKind int

// The guest cannot start with any of these but BridgeDown and VLANNotPassed, with which it may start and is cut off.
const (
	// BridgeMissing may also be a bridge that Proxmox does not list. A guest that runs on it speaks for that.
	BridgeMissing MisfitKind = iota + 1
	BridgeDown
	VLANRefused
	VLANNotPassed
	MTUTooLarge
)

// Misfit is why a NIC would not work on a node.
type Misfit struct {
	Kind MisfitKind
	// Why is a clause that names the bridge and the node.
	Why string
}

// Misfit says why a NIC would not work on the node. It finds nothing wrong with a bridge that may be hidden.
func (b Bridges) Misfit(port guestconf.Port) (_ Misfit, found bool) {
	misfit := func(kind MisfitKind, format string, values ...any) (Misfit, bool) {
		return Misfit{kind, port.Bridge + " on " + b.Node + " " + fmt.Sprintf(format, values...)}, true
	}
	bridge, listed := b.Find(port.Bridge)
	switch {
	case !listed && b.Whole:
		return Misfit{BridgeMissing, b.Node + " has no bridge or applied vnet " + port.Bridge}, true
	case !listed:
		return Misfit{}, false
	case !bridge.Up:
		return misfit(BridgeDown, "is down, or has not been applied")
	case bridge.MTU > 0 && port.MTU > bridge.MTU:
		return misfit(MTUTooLarge, "has the MTU %d, less than the NIC's %d", bridge.MTU, port.MTU)
	case bridge.Kind == OVSBridge:
	case bridge.VLANAware:
		if vlan, blocked := bridge.firstBlocked(port); blocked {
			return misfit(VLANNotPassed, "does not pass VLAN %d to its uplink, only %s", vlan, strings.Join(bridge.VLANs, " "))
		}
	case port.Trunks != "":
		return misfit(VLANRefused, "is not VLAN-aware, which trunks need")
	case port.Tag == 0:
	case bridge.Kind == Vnet:
		return misfit(VLANRefused, "is a vnet that is not VLAN-aware, so it takes no tag")
	case !bridge.wired:
		// With such an uplink, Proxmox makes a bridge of its own for the tag, and that works.
		return misfit(VLANRefused, "is not VLAN-aware, and has no physical uplink to put VLAN %d on", port.Tag)
	}
	return Misfit{}, false
}

// firstBlocked finds a VLAN of the NIC that stays on the node. A range of trunks is often wider than what is used, so one VLAN of it is enough.
func (b Bridge) firstBlocked(port guestconf.Port) (vlan int, blocked bool) {
	if len(b.Uplinks) == 0 {
		return 0, false
	}
	for _, wanted := range apispec.SplitList(strconv.Itoa(port.Tag) + ";" + port.Trunks) {
		first, last := vlanRange(wanted)
		if first > 0 && !slices.ContainsFunc(b.VLANs, func(passed string) bool {
			from, to := vlanRange(passed)
			return from <= last && first <= to
		}) {
			return first, true
		}
	}
	return 0, false
}

func vlanRange(text string) (first, last int) {
	from, to, _ := strings.Cut(text, "-")
	first, _ = strconv.Atoi(from)
	last, _ = strconv.Atoi(cmp.Or(to, from))
	return first, last
}

// interfaceRow is a row of GET /nodes/{node}/network.
type interfaceRow struct {
	Name          client.Text   `json:"iface"`
	Type          client.Text   `json:"type"`
	Active        client.Bool   `json:"active"`
	Physical      client.Bool   `json:"exists"`
	Members       client.Text   `json:"slaves"`
	MTU           client.Int    `json:"mtu"`
	Ports         client.Text   `json:"bridge_ports"`
	VLANAware     client.Bool   `json:"bridge_vlan_aware"`
	VnetVLANAware *client.Bool  `json:"vlanaware"`
	VLANs         client.Text   `json:"bridge_vids"`
	Access        client.Text   `json:"bridge-access"`
	Options       []client.Text `json:"options"`
}

// untagged is the VLAN that the lines which Proxmox does not parse make the native one.
func (r interfaceRow) untagged() string {
	for _, option := range r.Options {
		if words := strings.Fields(string(option)); len(words) == 2 && words[0] == "bridge-pvid" {
			return words[1]
		}
	}
	return ""
}

// bridge takes the node's other interfaces, since an uplink's own VLANs replace those of its bridge.
func (r interfaceRow) bridge(interfaces []interfaceRow) Bridge {
	const usualMTU = 1500
	bridge := Bridge{
		Name: string(r.Name), Kind: BridgeKind(r.Type), Up: bool(r.Active), MTU: cmp.Or(int(r.MTU), usualMTU),
		Uplinks: apispec.SplitList(string(r.Ports)), VLANAware: bool(r.VLANAware),
	}
	if bridge.Kind == Vnet {
		// Early releases of 8 do not say, and no tag is to be called wrong for that.
		bridge.MTU, bridge.VLANAware = 0, r.VnetVLANAware == nil || bool(*r.VnetVLANAware)
	}
	for _, name := range bridge.Uplinks {
		var uplink interfaceRow
		if at := slices.IndexFunc(interfaces, func(row interfaceRow) bool { return string(row.Name) == name }); at >= 0 {
			uplink = interfaces[at]
		}
		// One that is not listed may be a NIC under another of its names.
		bridge.wired = bridge.wired || uplink.Name == "" || bool(uplink.Physical) || uplink.Members != "" || uplink.Type == "vlan"
		passed := cmp.Or(string(uplink.Access), cmp.Or(uplink.untagged(), r.untagged(), "1")+" "+string(cmp.Or(uplink.VLANs, r.VLANs)))
		for _, vlans := range apispec.SplitList(passed) {
			if bridge.VLANAware && !slices.Contains(bridge.VLANs, vlans) {
				bridge.VLANs = append(bridge.VLANs, vlans)
			}
		}
	}
	return bridge
}

// ReadBridges lists a node's bridges and vnets with GET /nodes/{node}/network, and once more for their uplinks.
// What fails or may be hidden is noted as a gap.
func (s *Survey) ReadBridges(ctx context.Context, node string) Bridges {
	const topic = "bridges"
	bridges := Bridges{Node: node}
	rows, ok := Ask[[]interfaceRow](ctx, s, topic, node, ops.GetNodeNetwork{Node: node, Type: "any_bridge"})
	if rows == nil && ok || slices.ContainsFunc(rows, func(row interfaceRow) bool { return row.Name == "" || row.Type == "" }) {
		s.Miss(topic, node, "cannot use the reply: it does not name them")
		return bridges
	}
	var interfaces []interfaceRow
	if slices.ContainsFunc(rows, func(row interfaceRow) bool { return row.Ports != "" }) {
		interfaces, ok = Ask[[]interfaceRow](ctx, s, topic, node, ops.GetNodeNetwork{Node: node})
	}
	if !ok {
		return bridges
	}
	for _, row := range rows {
		bridges.Listed = append(bridges.Listed, row.bridge(interfaces))
	}
	slices.SortFunc(bridges.Listed, func(a, b Bridge) int { return cmp.Compare(a.Name, b.Name) })
	bridges.Whole = s.Holds(ctx, "/sdn/zones/*", "SDN.Use") || s.Sees(ctx, "other bridges", "/sdn/zones/*", "SDN.Audit")
	return bridges
}
