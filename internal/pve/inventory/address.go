package inventory

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Network is how a guest can be reached.
type Network struct {
	// Addresses are those that the guest reports, or else the static ones of its settings.
	Addresses []netip.Addr
	// MACs are in upper case.
	MACs []string
	// AddressesKnown and MACsKnown say that the lists are whole.
	AddressesKnown, MACsKnown bool
}

// LiveAddresses asks a running guest for its addresses, the most useful first, and none that is loopback or
// link-local. No address and no error means that it has none yet. It requests
// GET /nodes/{node}/qemu/{vmid}/agent/network-get-interfaces or GET /nodes/{node}/lxc/{vmid}/interfaces.
func LiveAddresses(ctx context.Context, call *pve.Call, guest pve.Guest) ([]netip.Addr, error) {
	reply, err := tool.Fetch[jsontext.Value](ctx, call, interfacesOf(guest))
	if err != nil {
		return nil, err
	}
	return reportedAddresses(reply)
}

func interfacesOf(guest pve.Guest) gate.Operation {
	if guest.Type == pve.Container {
		return ops.GetLxcInterfaces{Node: guest.Node, VMID: guest.ID}
	}
	return ops.GetQemuAgentNetworkGetInterfaces{Node: guest.Node, VMID: guest.ID}
}

// ReadNetworks reads the guests' addresses, their MACs, or both. Besides the operations of LiveAddresses
// it requests GET /nodes/{node}/{guest}/{vmid}/config.
func (s *Survey) ReadNetworks(ctx context.Context, guests []Guest, addresses, macs bool) map[int]Network {
	networks := make([]Network, len(guests))
	s.EachGuest("addresses", guests, func(i int) error {
		guest, network := guests[i], &networks[i]
		var liveErr error
		if addresses && guest.Active() {
			var reply jsontext.Value
			if reply, liveErr = Try[jsontext.Value](ctx, s, guest.Node, interfacesOf(guest.Guest)); liveErr == nil {
				network.Addresses, liveErr = reportedAddresses(reply)
			}
			if network.AddressesKnown = liveErr == nil; network.AddressesKnown && !macs {
				return nil
			}
		}
		config, err := s.SettingsOf(ctx, guest)
		if err != nil {
			return err
		}
		network.MACs, network.MACsKnown = config.MACs(), true
		if !network.AddressesKnown {
			network.Addresses, network.AddressesKnown = config.StaticAddresses(), guest.Status == Stopped || guest.Status == Template
		}
		if addresses && guest.Status == Unknown {
			return errors.New("not known to be running")
		}
		return liveErr
	})
	byID := make(map[int]Network, min(len(guests), MostGuestsAsked))
	for i, guest := range guests[:min(len(guests), MostGuestsAsked)] {
		byID[guest.ID] = networks[i]
	}
	return byID
}

// reportedAddresses reads an agent's reply, or a container's in its older or its newer form.
func reportedAddresses(reply jsontext.Value) ([]netip.Addr, error) {
	interfaces := gjson.ParseBytes(reply)
	if interfaces.IsObject() {
		interfaces = interfaces.Get("result")
	}
	if !interfaces.IsArray() {
		cause := cmp.Or(interfaces.Get("error.desc").String(), interfaces.Get("error").String(), "it may not be running")
		return nil, errors.New("the guest lists no interfaces: " + shape.Shorten(cause, tool.LongestReason))
	}
	// By rank: IPv4, IPv6, and then those of bridges inside the guest, which nobody outside can reach.
	var ranked [3][]netip.Addr
	for _, nic := range interfaces.Array() {
		for _, text := range append(nic.Get("ip-addresses.#.ip-address").Array(), nic.Get("inet"), nic.Get("inet6")) {
			address, ok := parseAddress(text.String())
			if !ok || !address.IsGlobalUnicast() {
				continue
			}
			rank := 0
			if isInnerBridge(nic.Get("name").String()) {
				rank = 2
			} else if address.Is6() {
				rank = 1
			}
			if !slices.Contains(ranked[rank], address) {
				ranked[rank] = append(ranked[rank], address)
			}
		}
	}
	return slices.Concat(ranked[:]...), nil
}

func isInnerBridge(name string) bool {
	return slices.ContainsFunc([]string{"docker", "br-", "veth", "virbr", "cni", "flannel", "podman", "lxcbr", "lxdbr"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// parseAddress drops a prefix length and a zone.
func parseAddress(text string) (netip.Addr, bool) {
	text, _, _ = strings.Cut(text, "/")
	address, err := netip.ParseAddr(text)
	return address.WithZone("").Unmap(), err == nil
}
