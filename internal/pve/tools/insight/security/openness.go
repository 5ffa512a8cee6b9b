package security

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// opening is what makes a firewall admit all that comes in.
type opening struct {
	// rule is nil where the policy does it. group is the security group that holds the rule, if any.
	rule  *rule
	group string
	// idle counts the narrower rules, which the opening makes pointless.
	idle int
}

func (o opening) String() string {
	cause := "policy_in is ACCEPT, and no rule blocks anything"
	if o.rule != nil {
		cause = fmt.Sprintf("rule %d", o.rule.Position)
		if o.group != "" {
			cause += " of security group " + o.group
		}
		cause += " accepts every protocol and port from any address"
	}
	if o.idle > 0 {
		cause += ", which leaves " + counted(o.idle, "other rule") + " without effect"
	}
	return cause
}

// meant says that nothing suggests a wish to keep anything out. A firewall is often on only for outgoing traffic, or for other levels.
func (o opening) meant() bool { return o.rule == nil && o.idle == 0 }

// openingOf follows the incoming rules in the order in which they match. nic is a guest's NIC, or empty for all interfaces of a host.
// A firewall that may block something first is a list of what is forbidden, and is not open to all.
func (f *firewalls) openingOf(rules []rule, policy client.Text, nic string) (o opening, open bool) {
	for _, outer := range rules {
		if nic != "" && outer.Interface != "" && string(outer.Interface) != nic {
			continue
		}
		members, group := []rule{outer}, ""
		if outer.Type == "group" {
			var read bool
			group = string(outer.Action)
			if members, read = f.groups[group]; !read && o.rule == nil {
				return opening{}, false
			}
		}
		for _, r := range members {
			switch {
			case r.Type != "in":
			case o.rule != nil:
				o.idle++
			case r.Action != "ACCEPT":
				return opening{}, false
			case r.matchesAll() && (nic != "" || outer.Interface == ""):
				o.rule, o.group = &r, group
			default:
				o.idle++
			}
		}
	}
	return o, o.rule != nil || policy == "ACCEPT"
}

func (r rule) matchesAll() bool {
	return r.Macro+r.Protocol+r.SourcePort+r.DestinationPort == "" && anywhere(r.Source) && anywhere(r.Destination)
}

// anywhere says that a list of addresses holds all of IPv4 or of IPv6. An alias or an IP set is taken to hold less.
func anywhere(addresses client.Text) bool {
	return addresses == "" || slices.ContainsFunc(strings.Split(string(addresses), ","), func(address string) bool {
		prefix, err := netip.ParsePrefix(address)
		return err == nil && prefix.Bits() == 0
	})
}
