package preflight

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// Bridges lists the bridges and vnets that a node shows to these credentials.
func Bridges(ctx context.Context, session gate.Reader, node string) ([]string, error) {
	reply, err := session.Recall(ctx, ops.GetNodeNetwork{Node: node, Type: "any_bridge"})
	var names []string
	for _, row := range gjson.ParseBytes(reply.Data).Array() {
		if row.Get("iface").Str == "" {
			return nil, &client.Error{Kind: client.KindBadReply, Method: "GET", Endpoint: "/nodes/" + node + "/network", Message: "it lists an interface without a name"}
		}
		names = append(names, row.Get("iface").Str)
	}
	slices.Sort(names)
	return names, err
}

// MissingBridge names one of a guest's bridges that its present node lists and the target does not, or is empty.
// A bridge that neither lists may be hidden by rights, or made outside Proxmox's own file.
func MissingBridge(ctx context.Context, session gate.Reader, bridges []string, from, to string) (string, error) {
	if len(bridges) == 0 {
		return "", nil
	}
	lacking, err := lackingBridges(ctx, session, from, to)
	if at := slices.IndexFunc(bridges, func(bridge string) bool { return slices.Contains(lacking, bridge) }); at >= 0 {
		return bridges[at], nil
	}
	return "", err
}

func lackingBridges(ctx context.Context, session gate.Reader, from, to string) ([]string, error) {
	var here, there []string
	var hereErr, thereErr error
	abreast.Run(func() { here, hereErr = Bridges(ctx, session, from) }, func() { there, thereErr = Bridges(ctx, session, to) })
	if err := cmp.Or(thereErr, hereErr); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(here, func(bridge string) bool { return slices.Contains(there, bridge) }), nil
}

// checkTargetBridges looks where Proxmox does not: it moves a container or a stopped VM to a node on which it cannot start.
func checkTargetBridges(ctx context.Context, l *look) error {
	guest, target := pve.GuestOf(l.Request), l.Params.Get("target")
	if sid := l.Params.Get("sid"); sid != "" {
		moved, seen, err := pve.NewReader(l.session).GuestByID(ctx, guestconf.HAGuest(sid))
		if l.keep(err); !seen {
			return nil
		}
		guest, target = moved, l.Params.Get("node")
	}
	if lacking, err := lackingBridges(ctx, l.session, guest.Node, target); len(lacking) == 0 && err == nil {
		return nil
	}
	bridge, err := MissingBridge(ctx, l.session, l.configOf(ctx, guest).Bridges(), guest.Node, target)
	if l.keep(err); bridge == "" {
		return nil
	}
	if status := l.statusOf(ctx, guest); status.Power() != pve.Stopped {
		return gate.Refusef("%s lacks the bridge %s, so %s could not run there; create it, give the guest another, or choose another node", target, bridge, guest)
	}
	l.Warnf("%s lacks the bridge %s, so guest %d cannot start there until it has another", target, bridge, guest.ID)
	return nil
}

// checkAddresses judges the bridges and static addresses that a request gives a guest anew. Proxmox stores any.
func checkAddresses(ctx context.Context, l *look) error {
	guest, sent := pve.GuestOf(l.Request), guestconf.FromParams(l.Params)
	if len(sent.Keys("net", "ipconfig")) == 0 {
		return nil
	}
	before := guestconf.Config{}
	if strings.Contains(l.Operation, "{vmid}") {
		before = l.configOf(ctx, guest)
	}
	after := maps.Clone(before)
	maps.Copy(after, sent)
	for _, bridge := range sent.Bridges() {
		if !slices.Contains(before.Bridges(), bridge) {
			if err := checkBridge(ctx, l, bridge); err != nil {
				return err
			}
		}
	}
	var fresh []guestconf.Address
	for _, address := range after.Addresses() {
		if gateway := address.Gateway; sent[address.Key] != "" && gateway.IsValid() && !address.Prefix.Contains(gateway) && !gateway.IsLinkLocalUnicast() {
			l.Warnf("the gateway %s is outside %s; that works only where the network reaches it directly, as some hosters' do", gateway, address.Prefix.Masked())
		}
		wasInUse := func(old guestconf.Address) bool { return old.Prefix.Addr() == address.Prefix.Addr() && !old.Unplugged }
		if !address.Unplugged && !slices.ContainsFunc(before.Addresses(), wasInUse) {
			fresh = append(fresh, address)
		}
	}
	return checkNotTaken(ctx, l, fresh)
}

func checkBridge(ctx context.Context, l *look, bridge string) error {
	node := l.Params.Get("node")
	listed, err := Bridges(ctx, l.session, node)
	if l.keep(err); err != nil || slices.Contains(listed, bridge) {
		return nil
	}
	// A vnet's right lies below its zone, whose name is not known here. A right on a made-up zone is one on all.
	if !l.holds(ctx, "/sdn/zones/any/"+bridge, "SDN.Audit", "SDN.Use") {
		l.Warnf("%s shows no bridge %s to these credentials; if it has none, the guest cannot start", node, bridge)
		return nil
	}
	return gate.Refusef("%s has no bridge or applied vnet %s, so the guest could not start; it has %s", node, bridge, shape.Some(listed))
}

func checkNotTaken(ctx context.Context, l *look, addresses []guestconf.Address) error {
	if len(addresses) == 0 {
		return nil
	}
	others := l.neighbours(ctx, "whether the address is free", func(other pve.Guest) bool { return strconv.Itoa(other.ID) != l.Params.Get("vmid") })
	for _, other := range others {
		for _, theirs := range other.config.Addresses() {
			at := slices.IndexFunc(addresses, func(ours guestconf.Address) bool { return ours.Prefix.Addr() == theirs.Prefix.Addr() })
			switch {
			case at < 0 || guestconf.IsOn(other.config["template"]):
			case theirs.Unplugged:
				l.Warnf("%s is also the static address of %s, whose link is down", theirs.Prefix.Addr(), other.Guest)
			case addresses[at].Bridge == "" || addresses[at].Bridge == theirs.Bridge && addresses[at].VLAN == theirs.VLAN:
				return gate.Refusef("%s is the static address of %s; choose another, or change that guest first", theirs.Prefix.Addr(), other.Guest)
			default:
				l.Warnf("%s is also the static address of %s, on another bridge or VLAN", theirs.Prefix.Addr(), other.Guest)
			}
		}
	}
	return nil
}

// keepConnections has a live migration take the firewall's connection states along where both nodes can, as Proxmox's own interface does.
func keepConnections(ctx context.Context, l *look) error {
	const param = "with-conntrack-state"
	if !guestconf.IsOn(l.Params.Get("online")) || l.Params.Has(param) {
		return nil
	}
	var from, to bool
	can := func(node string) bool {
		return l.recall(ctx, get("/nodes/{node}/capabilities/qemu/migration", "node", node)).Get("has-dbus-vmstate").Bool()
	}
	abreast.Run(func() { from = can(l.Params.Get("node")) }, func() { to = can(l.Params.Get("target")) })
	if from && to {
		l.Params.Set(param, "1")
	}
	return nil
}
