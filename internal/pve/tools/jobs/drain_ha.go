package jobs

import (
	"cmp"
	"context"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
)

// drainHA is what HA has to say about moves.
type drainHA struct {
	status                   inventory.HAStatus
	resources, groups, rules []placement.HASection
	// unread is why some of it could not be read.
	unread error
}

// readDrainHA goes by what the cluster holds, not by its version: one that is being upgraded to 9 still has groups.
func readDrainHA(ctx context.Context, call *pve.Call) drainHA {
	var ha drainHA
	var statusErr, resourcesErr, rulesErr error
	abreast.Run(
		func() {
			ha.status, statusErr = tool.Fetch[inventory.HAStatus](ctx, call, ops.GetClusterHAStatusCurrent{})
		},
		func() {
			ha.resources, resourcesErr = tool.Fetch[[]placement.HASection](ctx, call, ops.GetClusterHAResources{})
		},
	)
	if ha.unread = cmp.Or(statusErr, resourcesErr); ha.unread != nil || len(ha.resources) == 0 {
		return ha
	}
	abreast.Run(func() {
		if slices.ContainsFunc(ha.resources, func(resource placement.HASection) bool { return resource.Group != "" }) {
			ha.groups, ha.unread = tool.Fetch[[]placement.HASection](ctx, call, ops.GetClusterHAGroups{})
		}
	}, func() { ha.rules, rulesErr = tool.Fetch[[]placement.HASection](ctx, call, ops.GetClusterHARules{}) })
	if !client.IsKind(rulesErr, client.KindNotImplemented) {
		ha.unread = cmp.Or(ha.unread, rulesErr)
	}
	return ha
}

func (ha drainHA) keepsWithAnother(id int) bool {
	return slices.ContainsFunc(ha.rules, func(rule placement.HASection) bool {
		return rule.KeepsTogether() && slices.Contains(rule.Guests(), id)
	})
}

func (ha drainHA) managed(id int) (placement.HASection, bool) {
	for _, resource := range ha.resources {
		if slices.Contains(resource.Guests(), id) {
			return resource, resource.State != "ignored"
		}
	}
	return placement.HASection{}, false
}

// constrain applies a guest's group and rules. usable are the nodes that HA may choose.
func (ha drainHA) constrain(plan *placement.Guest, guest inventory.Guest, usable []string) {
	resource, managed := ha.managed(guest.ID)
	if ha.unread != nil && (managed || guest.HAState != "") {
		plan.Blocker = cmp.Or(plan.Blocker, "HA manages it, and HA's rules cannot be read: "+tool.Reason(ha.unread))
	}
	if !managed {
		return
	}
	for _, row := range ha.status {
		if row.SID == resource.SID && slices.Contains([]client.Text{"error", "fence", "recovery", "freeze", "queued"}, row.State) {
			plan.Blocker = cmp.Or(plan.Blocker, "HA has it in the state "+string(row.State)+", and takes no request to move it; mend that first")
		}
	}
	// HA fails back only what it keeps started.
	started := guest.Active()
	for _, group := range ha.groups {
		if group.Group == resource.Group {
			group.NodeRule(started).Apply(plan, guest.Node, usable)
		}
	}
	for _, rule := range ha.rules {
		members := rule.Guests()
		if bool(rule.Disabled) || !slices.Contains(members, guest.ID) {
			continue
		}
		others := slices.DeleteFunc(members, func(id int) bool {
			_, managed := ha.managed(id)
			return id == guest.ID || !managed
		})
		switch {
		case rule.Type == "node-affinity":
			rule.NodeRule(started && (resource.Failback == nil || bool(*resource.Failback))).Apply(plan, guest.Node, usable)
		case rule.KeepsTogether():
			plan.Together = append(plan.Together, others...)
		default:
			plan.Apart = append(plan.Apart, others...)
		}
	}
}
