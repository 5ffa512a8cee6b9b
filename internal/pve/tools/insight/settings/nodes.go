package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// releaseOf makes 9.2 of 9.2.11.
func releaseOf(version string) string {
	parts := strings.SplitN(version, ".", 3)
	return strings.Join(parts[:min(len(parts), 2)], ".")
}

// split is the nodes by their value of something that should be the same on all.
type split map[string][]string

// splitBy leaves out the nodes for which the value is empty.
func (j *judge) splitBy(value func(host) string) split {
	s := split{}
	for _, node := range j.Nodes {
		if own := value(j.hostOf(node.Name)); own != "" {
			s[own] = append(s[own], node.Name)
		}
	}
	return s
}

// values has that of the fewest nodes first.
func (s split) values() []string {
	return slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Or(len(s[a])-len(s[b]), strings.Compare(a, b)) })
}

func (s split) String() string {
	parts := s.values()
	for i, value := range parts {
		parts[i] = value + " on " + shape.Some(s[value])
	}
	return strings.Join(parts, "; ")
}

// differs says that the nodes disagree, and that one of the scope is among them.
func (j *judge) differs(s split) bool {
	return len(s) > 1 && slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(s))...), j.scope.has)
}

func (j *judge) releases() {
	const next = "See check_updates, and bring all nodes to one version."
	versions := j.splitBy(func(h host) string { return h.build.Version() })
	switch {
	case j.differs(j.splitBy(func(h host) string { return releaseOf(h.build.Version()) })):
		j.Add(finding.Warning, "node_release", "nodes", versions.String()+": a guest may not migrate to an older one", next)
	case j.differs(versions):
		j.Add(finding.Info, "node_release", "nodes", versions.String(), next)
	}
}

// mtus compares the bridges that reach beyond their node.
func (j *judge) mtus() {
	names := map[string]bool{}
	for _, h := range j.hosts {
		for _, bridge := range h.bridges.Listed {
			names[bridge.Name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		mtus := j.splitBy(func(h host) string {
			if bridge, _ := h.bridges.Find(name); len(bridge.Uplinks) > 0 || bridge.Kind == inventory.OVSBridge {
				return strconv.Itoa(bridge.MTU)
			}
			return ""
		})
		if j.differs(mtus) {
			values := mtus.values()
			j.Add(finding.Warning, "node_mtu", name, "its MTU is "+mtus.String()+": large packets between them are lost",
				fmt.Sprintf("Make them alike, uplinks too: update_network_interface node=%s iface=%s mtu=%s.", mtus[values[0]][0], name, values[len(values)-1]))
		}
	}
}

// hostCPU is about a VM that is shown its node's own CPU, and could be moved while it runs to a node whose CPU can do less.
func (j *judge) hostCPU(g guest) {
	kind := guestconf.Property(g.Current["cpu"], "", "cputype")
	if kind != "host" && kind != "max" || !g.Active() || len(g.needs.Devices)+len(g.needs.Mapped) > 0 {
		return
	}
	nodes := j.otherNodes(g)
	if g.underHA() {
		nodes = j.haChoices(g)
	}
	own := j.hostOf(g.Node).build
	if nodes = where(nodes, func(node string) bool { return fallsShortOf(j.hostOf(node).build, own) }); len(nodes) == 0 {
		return
	}
	// With local disks it moves only if someone goes out of their way.
	j.Add(finding.WarningIf(!g.needs.Tied()), "cpu_host", g.Label(),
		fmt.Sprintf("with cpu=%s it can crash in a live migration to %s (%s), from %s (%s)", kind, shape.Some(nodes), j.hostOf(nodes[0]).build.CPU.Model, g.Node, own.CPU.Model),
		fmt.Sprintf(`Move it only while it is off, or choose a type that all nodes have: update_guest vmid=%d params={"cpu":"x86-64-v2-AES"}.`, g.ID))
}

// fallsShortOf goes by the flags only between different models, since kernels and microcode add flags of their own.
func fallsShortOf(b, other inventory.NodeStatus) bool {
	if b.CPU.Model == other.CPU.Model || b.CPU.Model == "" || other.CPU.Model == "" {
		return false
	}
	has, wanted := strings.Fields(string(b.CPU.Flags)), strings.Fields(string(other.CPU.Flags))
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(flag string) bool { return !slices.Contains(has, flag) })
}
