package pve

import (
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// isNot words a guest of the wrong type. It is also how that failure is told, since a diagnosis of Proxmox's own error is only text.
func isNot(asked GuestType) string { return " is not a " + asked.Noun() }

// ToolForOtherType is for a call that has named a container to a VM's tool, or the reverse. It gives the guest's
// real type, and the tool that does the same for that, if there is one to be had. For any other failure the type is AnyGuest.
func ToolForOtherType(refused tool.Refused) (GuestType, *tool.Definition) {
	var actual GuestType
	var twins *strings.Replacer
	switch {
	case strings.Contains(refused.Reason, isNot(VM)):
		actual, twins = Container, strings.NewReplacer("/qemu/", "/lxc/", "/agent/network-get-interfaces", "/interfaces")
	case strings.Contains(refused.Reason, isNot(Container)):
		actual, twins = VM, strings.NewReplacer("/lxc/", "/qemu/", "/interfaces", "/agent/network-get-interfaces")
	default:
		return AnyGuest, nil
	}
	for _, own := range refused.Tool.MadeFor {
		id := twins.Replace(own)
		made := refused.Registry.MadeFor("", id, refused.Tier)
		sameWork := refused.Tool.Hints.ReadOnly || refused.Tool.Covers(own)
		if len(made) > 0 && sameWork && refused.Cluster.Denial(id, refused.Cluster.Catalog().Find(id).Policy.Least()) == nil {
			return actual, made[0]
		}
	}
	return actual, nil
}
