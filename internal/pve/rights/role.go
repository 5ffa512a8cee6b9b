package rights

import (
	"maps"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// WithRole returns a token that holds the privileges on everything, as does its user.
func WithRole(major int, privileges []string) Holder {
	everywhere := map[string]client.Bool{}
	for _, privilege := range privileges {
		everywhere[privilege] = true
	}
	grants := pve.Grants{}
	for _, aclPath := range pve.AlwaysListed {
		grants[aclPath] = everywhere
	}
	return Holder{User: "user@pve", TokenID: "user@pve!token", Major: major, Grants: grants, UserGrants: grants}
}

// LeastRole returns, sorted, the fewest privileges that let the tools work.
//
// A tool that only reads never adds a privilege that could change anything, so some of those stay limited,
// and so does a tool that takes any operation.
func LeastRole(operations *catalog.Catalog, major int, tools []*tool.Definition) []string {
	tools = slices.Clone(tools)
	for i, definition := range tools {
		if sendsAnyOperation(definition) {
			tools[i] = everyRead(operations)
		}
	}
	// wanted maps each privilege that a role lacks to the tools that ask for it.
	wanted := func(role []string, tools []*tool.Definition) map[string][]*tool.Definition {
		holder, askers := WithRole(major, role), map[string][]*tool.Definition{}
		for _, definition := range tools {
			for _, gap := range holder.Tool(operations, definition).Gaps {
				if !gap.extra && (IsAudit(gap.Privilege) || definition.Tier > catalog.TierRead) {
					askers[gap.Privilege] = append(askers[gap.Privilege], definition)
				}
			}
		}
		return askers
	}
	askers := wanted(nil, tools)
	role := slices.Sorted(maps.Keys(askers))
	// Where a rule offers a choice, another tool may have brought in a privilege that serves as well.
	// Those who make do with another must still be served when its own turn comes.
	var makingDo []*tool.Definition
	for _, privilege := range slices.Clone(role) {
		without := slices.DeleteFunc(slices.Clone(role), func(other string) bool { return other == privilege })
		if concerned := slices.Concat(askers[privilege], makingDo); !IsAudit(privilege) && len(wanted(without, concerned)) == 0 {
			role, makingDo = without, concerned
		}
	}
	return role
}

// everyRead stands in for a tool that takes any operation.
func everyRead(operations *catalog.Catalog) *tool.Definition {
	definition := &tool.Definition{Tier: catalog.TierRead}
	for id, policy := range operations.Policies() {
		if policy != nil && policy.Tier == catalog.TierRead {
			definition.Operations = append(definition.Operations, id)
		}
	}
	return definition
}
