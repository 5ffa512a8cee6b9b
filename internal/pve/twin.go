package pve

import (
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

func useToolFor(actual GuestType) string { return "use the tool for " + actual.Noun() + "s" }

// ToolForOtherType is for a call that has named a container to a VM's tool, or the reverse. It gives the guest's
// real type, and the tool that does the same for that, if there is one. For any other failure the type is AnyGuest.
func ToolForOtherType(refused tool.Refused) (GuestType, *tool.Definition) {
	for actual, twins := range map[GuestType]*strings.Replacer{
		Container: strings.NewReplacer("/qemu/", "/lxc/", "/agent/network-get-interfaces", "/interfaces"),
		VM:        strings.NewReplacer("/lxc/", "/qemu/", "/interfaces", "/agent/network-get-interfaces"),
	} {
		if !strings.Contains(refused.Reason, useToolFor(actual)) {
			continue
		}
		for _, id := range refused.Tool.MadeFor {
			if made := refused.Registry.MadeFor("", twins.Replace(id), refused.Tier); len(made) > 0 && made[0] != refused.Tool {
				return actual, made[0]
			}
		}
		return actual, nil
	}
	return AnyGuest, nil
}
