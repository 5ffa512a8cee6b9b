package inventory

import (
	"context"
	"net"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// Selector chooses the guests that meet all of its parts. The zero Selector chooses every guest.
type Selector struct {
	// Query is a comma list, of which any item may match: an id, an IP address, a network in CIDR form,
	// a MAC address, or a name. A name may hold *. One that no guest has exactly matches as part of a name.
	Query string
	// Tag is a comma list, all of which a guest must have.
	Tag, Pool, Node string
	// Status is compared with Guest.Status, so a template is not stopped.
	Status string
	// Type is qemu or lxc.
	Type string
}

// Selection is the outcome of a Selector.
type Selection struct {
	Guests []Guest
	// Undecided may or may not match, because their name, status or addresses could not be read.
	Undecided []Guest
	// Networks holds, by id, what a query for an address or a MAC has read.
	Networks map[int]Network
	// ByIP and ByMAC say that the query holds such an item.
	ByIP, ByMAC bool
}

// Select chooses among the guests. It makes no request unless the query holds an IP or MAC address;
// then it makes those of ReadNetworks. The survey learns why guests are undecided.
func (s *Survey) Select(ctx context.Context, guests []Guest, selector Selector) (Selection, error) {
	candidates, err := s.onNode(ctx, guests, selector.Node)
	if err != nil {
		return Selection{}, err
	}
	query, tags := parseQuery(selector.Query, guests), apispec.SplitList(selector.Tag)
	if selector.Query != "" && query.empty() || selector.Tag != "" && len(tags) == 0 {
		return Selection{}, gate.Refusef("query or tag holds only separators; give a value, or leave it out")
	}
	candidates = slices.DeleteFunc(candidates, func(guest Guest) bool { return !selector.admits(guest, tags) })
	// The candidates are our own copy, so the chosen ones can take their place.
	selection := Selection{Guests: candidates[:0], ByIP: len(query.networks) > 0, ByMAC: len(query.macs) > 0}
	if selection.ByIP || selection.ByMAC {
		selection.Networks = s.ReadNetworks(ctx, candidates, selection.ByIP, selection.ByMAC)
	}
	for _, guest := range candidates {
		network := selection.Networks[guest.ID]
		matches := query.empty() || query.matches(guest, network)
		switch {
		case matches && (selector.Status == "" || selector.Status == guest.Status):
			selection.Guests = append(selection.Guests, guest)
		case matches && guest.NodeOffline && guest.Name != "":
			selection.Undecided = append(selection.Undecided, guest)
			s.Miss("status", guest.Label(), reasonOffline)
		case matches, len(query.names) > 0 && guest.Name == "" && guest.Status == Unknown:
			selection.Undecided = append(selection.Undecided, guest)
			s.Miss("name and status", guest.Label(), "no statistics, so the node is down or the guest is new")
		case selection.ByIP && !network.AddressesKnown, selection.ByMAC && !network.MACsKnown:
			selection.Undecided = append(selection.Undecided, guest)
		}
	}
	return selection, nil
}

// admits lets a guest of unknown status through, since it may have the one that is wanted.
func (s Selector) admits(guest Guest, tags []string) bool {
	for _, tag := range tags {
		if !guestconf.HasTag(guest.Tags, tag) {
			return false
		}
	}
	return (s.Pool == "" || s.Pool == guest.Pool) && (s.Type == "" || s.Type == string(guest.Type)) &&
		(s.Status == "" || s.Status == guest.Status || guest.Status == Unknown)
}

// onNode copies the guests of a node, or all. It tells an empty node from a mistyped one.
func (s *Survey) onNode(ctx context.Context, guests []Guest, node string) ([]Guest, error) {
	there := slices.DeleteFunc(slices.Clone(guests), func(guest Guest) bool { return node != "" && !pve.SameNode(node, guest.Node) })
	if node == "" || len(there) > 0 {
		return there, nil
	}
	nodes, err := s.call.Nodes(ctx)
	if err == nil {
		_, err = nodes.Find(node)
	}
	return nil, err
}

type query struct {
	ids map[int]bool
	// names are lower-case patterns for path.Match.
	names    []string
	networks []netip.Prefix
	macs     []string
}

func parseQuery(text string, guests []Guest) query {
	q := query{ids: map[int]bool{}}
	for _, item := range apispec.SplitList(strings.ToLower(text)) {
		if id, err := strconv.Atoi(item); err == nil {
			q.ids[id] = true
		} else if network, ok := parseNetwork(item); ok {
			q.networks = append(q.networks, network)
		} else if mac, err := net.ParseMAC(item); err == nil && len(mac) == 6 && strings.ContainsAny(item, ":-.") {
			q.macs = append(q.macs, strings.ToUpper(mac.String()))
		} else if strings.Contains(item, "*") || slices.ContainsFunc(guests, func(guest Guest) bool { return strings.EqualFold(guest.Name, item) }) {
			q.names = append(q.names, item)
		} else {
			q.names = append(q.names, "*"+item+"*")
		}
	}
	return q
}

// parseNetwork takes 10.0.0.0/24 for a network, and 10.0.0.5/24 for one address, as ip addr prints it.
func parseNetwork(text string) (netip.Prefix, bool) {
	if prefix, err := netip.ParsePrefix(text); err == nil && prefix == prefix.Masked() {
		return prefix, true
	}
	address, ok := parseAddress(text)
	return netip.PrefixFrom(address, address.BitLen()), ok
}

func (q query) empty() bool { return len(q.ids)+len(q.names)+len(q.networks)+len(q.macs) == 0 }

func (q query) matches(guest Guest, network Network) bool {
	return q.ids[guest.ID] ||
		slices.ContainsFunc(q.names, func(pattern string) bool {
			// A malformed pattern matches nothing.
			matched, _ := path.Match(pattern, strings.ToLower(guest.Name))
			return matched && guest.Name != ""
		}) ||
		slices.ContainsFunc(q.networks, func(wanted netip.Prefix) bool { return slices.ContainsFunc(network.Addresses, wanted.Contains) }) ||
		slices.ContainsFunc(q.macs, func(wanted string) bool { return slices.Contains(network.MACs, wanted) })
}
