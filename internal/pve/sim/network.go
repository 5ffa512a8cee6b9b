package sim

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

const networkPath = nodePath + "/network"

const needsIfupdown2 = "you need ifupdown2 to reload network configuration"

func applyNetwork(c *call) (any, error) {
	if c.node.NoIfupdown2 {
		return nil, fail(needsIfupdown2)
	}
	return c.startTask(job{kind: "srvreload", id: "networking", finish: func(*Task) error {
		c.node.reloadNetwork()
		return nil
	}})
}

func revertNetwork(c *call) (any, error) {
	c.node.PendingInterfaces = nil
	return nil, nil
}

func (n *Node) reloadNetwork() { n.Interfaces, n.PendingInterfaces = n.editedInterfaces(), nil }

// editedInterfaces is what the API shows: the pending file, where there is one.
func (n *Node) editedInterfaces() Sections {
	if n.PendingInterfaces != nil {
		return n.PendingInterfaces
	}
	return n.Interfaces
}

var onInterface = on(func(c *call) (*Section, error) {
	return orElse(c.node.editedInterfaces().Find(c.text("iface")), badParam("iface", "interface does not exist"))
})

func (c *call) interfaceRow(iface *Section) object {
	row := c.typed("POST "+networkPath, iface.Settings)
	var families []string
	for _, suffix := range []string{"", "6"} {
		method := "manual"
		if cidr := iface.Settings["cidr"+suffix]; cidr != "" {
			method, families = "static", append(families, "inet"+suffix)
			row["address"+suffix], row["netmask"+suffix], _ = strings.Cut(cidr, "/")
		}
		row["method"+suffix] = cmp.Or(iface.Settings["method"+suffix], method)
	}
	row["families"] = either(families == nil, []string{"inet"}, families)
	setIf(row, "active", bit(c.node.Interfaces.Find(iface.ID) != nil))
	setIf(row, "exists", bit(iface.Settings["type"] == "eth"))
	return row
}

func listInterfaces(c *call) (any, error) {
	wanted := c.text("type")
	rows := []object{}
	for i, iface := range c.node.editedInterfaces() {
		row := c.interfaceRow(iface)
		row["iface"], row["priority"] = iface.ID, i+3
		isBridge := oneOf(iface.Settings["type"], "bridge OVSBridge")
		hidden := isBridge && !c.may("/sdn/zones/localnetwork/"+iface.ID, "SDN.Audit", "SDN.Use")
		if !hidden && (wanted == "" || wanted == "include_sdn" || wanted == iface.Settings["type"] || isBridge && oneOf(wanted, "any_bridge any_local_bridge")) {
			rows = append(rows, row)
		}
	}
	for _, vnet := range c.state.vnetsOn(c.node.Name) {
		if oneOf(wanted, "any_bridge include_sdn vnet") && c.may("/sdn/zones/"+vnet.Settings["zone"]+"/"+vnet.ID, "SDN.Audit", "SDN.Use") {
			rows = append(rows, object{"iface": vnet.ID, "type": "vnet", "active": "1", "vlanaware": bit(truthy(vnet.Settings["vlanaware"]))})
		}
	}
	reply := envelope{"data": rows}
	setIf(reply, "changes", c.node.networkDiff())
	return reply, nil
}

func createInterface(c *call) (any, error) {
	if c.node.editedInterfaces().Find(c.text("iface")) != nil {
		return nil, badParam("iface", "interface already exists")
	}
	return nil, c.storeInterface(c.settings("iface"))
}

// updateInterface keeps what is not sent, but works out each family's method from the request alone:
// an address that is not sent again no longer counts, and neither does DHCP.
func updateInterface(c *call, iface *Section) (any, error) {
	kept := maps.Clone(iface.Settings)
	for _, key := range []string{"cidr", "address", "netmask", "method"} {
		delete(kept, key)
		delete(kept, key+"6")
	}
	return nil, c.storeInterface(c.updated(kept))
}

func deleteInterface(c *call, iface *Section) (any, error) {
	c.node.PendingInterfaces = without(slices.Clone(c.node.editedInterfaces()), iface)
	return nil, nil
}

func (c *call) storeInterface(settings Settings) error {
	// The file gets the line whenever the key is there, whatever its value.
	if settings["bridge_vlan_aware"] != "" {
		settings["bridge_vlan_aware"] = "1"
	}
	for _, suffix := range []string{"", "6"} {
		if address := settings["address"+suffix]; address != "" {
			if c.has("cidr" + suffix) {
				return badParam("address"+suffix, "address%s conflicts with cidr%[1]s", suffix)
			}
			settings["cidr"+suffix] = address + "/" + settings["netmask"+suffix]
		}
	}
	next, stored := slices.Clone(c.node.editedInterfaces()), &Section{ID: c.text("iface"), Settings: settings}
	at := len(next)
	for i, other := range next {
		if other.ID == stored.ID {
			at = i
		} else if err := c.checkInterfaceAgainst(other); err != nil {
			return err
		}
	}
	c.node.PendingInterfaces = slices.Replace(next, at, min(at+1, len(next)), stored)
	return nil
}

func (c *call) checkInterfaceAgainst(other *Section) error {
	if c.has("gateway") && other.Settings["gateway"] != "" {
		return badParam("gateway", "Default gateway already exists on interface '%s'.", other.ID)
	}
	taken := apispec.SplitList(other.Settings["bridge_ports"] + " " + other.Settings["slaves"])
	for _, key := range []string{"bridge_ports", "slaves"} {
		for _, port := range c.list(key) {
			if slices.Contains(taken, port) {
				return badParam(key, "%s is already used on interface '%s'.", port, other.ID)
			}
		}
	}
	return nil
}

// stanza writes an interface as its file does. Nil has no lines.
func stanza(iface *Section) []string {
	if iface == nil {
		return nil
	}
	method := either(iface.Settings["cidr"] != "", "static", "manual")
	lines := []string{"iface " + iface.ID + " inet " + cmp.Or(iface.Settings["method"], method)}
	for _, key := range sortedKeys(iface.Settings) {
		switch value := iface.Settings[key]; key {
		case "type", "method", "method6", "address", "address6", "netmask", "netmask6":
		case "autostart":
			if value == "1" {
				lines = slices.Insert(lines, 0, "auto "+iface.ID)
			}
		case "comments":
			lines = append(lines, "#"+value)
		case "cidr", "cidr6":
			lines = append(lines, "\taddress "+value)
		default:
			lines = append(lines, "\t"+strings.ReplaceAll(key, "_", "-")+" "+value)
		}
	}
	return lines
}

// networkDiff shows each interface that differs in the pending file. It is empty where none does.
func (n *Node) networkDiff() string {
	var diff strings.Builder
	edited := n.editedInterfaces()
	for _, id := range sectionIDs(n.Interfaces, edited) {
		before, after := stanza(n.Interfaces.Find(id)), stanza(edited.Find(id))
		if slices.Equal(before, after) {
			continue
		}
		if diff.Len() == 0 {
			diff.WriteString("--- /etc/network/interfaces\n+++ /etc/network/interfaces.new\n")
		}
		for _, line := range before {
			diff.WriteString(either(slices.Contains(after, line), " ", "-") + line + "\n")
		}
		for _, line := range after {
			if !slices.Contains(before, line) {
				diff.WriteString("+" + line + "\n")
			}
		}
	}
	return diff.String()
}

// sectionIDs lists the ids that either file has, sorted.
func sectionIDs(one, other Sections) []string {
	ids := each(slices.Concat(one, other), func(section *Section) string { return section.ID })
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}
