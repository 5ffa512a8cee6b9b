package preflight

import (
	"context"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// warnOfIdleFirewall tells of a rule, or of a firewall that is turned on, that filters nothing because a switch above it is off.
func warnOfIdleFirewall(ctx context.Context, l *look) {
	isSwitch := strings.HasSuffix(l.Operation, "/options")
	if enable := l.Params.Get("enable"); enable == "0" || isSwitch && enable == "" || l.Params.Has("moveto") {
		return
	}
	guest := pve.GuestOf(l.Request)
	var off [3]string
	abreast.Run(func() {
		if options := l.read(ctx, ops.GetClusterFirewallOptions{}); options.Exists() && !options.Get("enable").Bool() {
			off[0] = "the datacenter's firewall is off"
		}
	}, func() {
		switch {
		case isSwitch || guest.Node == "":
		case guest.ID != 0:
			if options := l.read(ctx, guest.Request("GET", "/firewall/options")); options.Exists() && !options.Get("enable").Bool() {
				off[1] = "the guest's firewall is off"
			}
		case l.read(ctx, ops.GetNodeFirewallOptions{Node: guest.Node}).Get("enable").String() == "0":
			off[1] = "the node's firewall is off"
		}
	}, func() {
		if guest.ID == 0 {
			return
		}
		config := l.configOf(ctx, guest)
		filtered := func(key string) bool { return guestconf.IsOn(guestconf.Property(config[key], "firewall")) }
		if len(config) > 0 && !slices.ContainsFunc(config.Keys("net"), filtered) {
			off[2] = "no NIC of the guest has firewall=1"
		}
	})
	if reasons := slices.DeleteFunc(off[:], func(reason string) bool { return reason == "" }); len(reasons) > 0 {
		l.Warnf("this filters nothing yet: %s", strings.Join(reasons, ", and "))
	}
}

// storedEntry is an address as an IP set holds it: without host bits, and a single host without its prefix. An alias stays as it is.
func storedEntry(given string) string {
	prefix, err := netip.ParsePrefix(given)
	if address, notBare := netip.ParseAddr(given); notBare == nil {
		prefix, err = address.Prefix(address.BitLen())
	}
	switch {
	case err != nil:
		return given
	case prefix.IsSingleIP():
		return prefix.Addr().String()
	}
	return prefix.Masked().String()
}

// matchIPSetEntry names an entry as the set has it. Proxmox compares texts, and reports the removal of none as a success.
func matchIPSetEntry(ctx context.Context, l *look) error {
	given := l.Params.Get("cidr")
	method, path, _ := strings.Cut(l.Operation, " ")
	if method == "POST" {
		if prefix, err := netip.ParsePrefix(given); err == nil && prefix != prefix.Masked() {
			l.Warnf("Proxmox stores %s as the whole network %s; for one host, leave the prefix out", given, prefix.Masked())
		}
		return nil
	}
	list := gate.Request{Operation: "GET " + strings.TrimSuffix(path, "/{cidr}"), Params: url.Values{}}
	for _, name := range l.session.Gate().Catalog().Find(list.Operation).Newest().PathParams() {
		list.Params[name] = l.Params[name]
	}
	entries := l.read(ctx, list)
	if !entries.IsArray() {
		return nil
	}
	match := ""
	for _, entry := range entries.Get("#.cidr").Array() {
		if entry.Str == given || match != given && storedEntry(entry.Str) == storedEntry(given) {
			match = entry.Str
		}
	}
	if match == "" {
		return gate.Refusef("the IP set %s has no entry %s; list the set, and give one of its entries", l.Params.Get("name"), given)
	}
	l.Params.Set("cidr", match)
	return nil
}
