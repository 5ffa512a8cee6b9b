package mobility

import (
	"context"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
)

// HA is what HA would do about a lost node. Rules that keep guests together are left out.
type HA struct {
	Known bool
	// Restarts holds the guests that HA would start elsewhere.
	Restarts map[int]bool
	// Rules holds each guest's groups and node affinity rules.
	Rules map[int][]placement.NodeRule
	// Apart holds the guests with which each must not share a node.
	Apart map[int][]int

	disarmed bool
}

// ReadHA requests nothing unless one of the guests is under HA; then GET /cluster/ha/status/current, /cluster/ha/rules and, where a guest has one, /cluster/ha/groups.
func ReadHA(ctx context.Context, survey *inventory.Survey, guests []inventory.Guest) HA {
	h := HA{Known: true, Restarts: map[int]bool{}, Rules: map[int][]placement.NodeRule{}, Apart: map[int][]int{}}
	if !slices.ContainsFunc(guests, func(guest inventory.Guest) bool { return guest.HAState != "" }) {
		return h
	}
	var status inventory.HAStatus
	status, h.Known = inventory.Ask[inventory.HAStatus](ctx, survey, "HA", "", ops.GetClusterHAStatusCurrent{})
	h.disarmed = slices.ContainsFunc(status, func(row inventory.HARow) bool { return row.Type == "fencing" && row.Armed != "armed" })
	inGroup := map[client.Text][]int{}
	for _, row := range status {
		if id := guestconf.HAGuest(string(row.SID)); id != 0 {
			h.Restarts[id] = !h.disarmed && row.Requested == "started" && !slices.Contains([]client.Text{"error", "freeze", "queued"}, row.State)
			if row.Group != "" {
				inGroup[row.Group] = append(inGroup[row.Group], id)
			}
		}
	}
	if len(inGroup) > 0 {
		groups, known := inventory.Ask[[]placement.HASection](ctx, survey, "HA groups", "", ops.GetClusterHAGroups{})
		h.Known = h.Known && known
		for _, group := range groups {
			for _, id := range inGroup[group.Group] {
				h.Rules[id] = append(h.Rules[id], group.NodeRule(false))
			}
		}
	}
	h.readRules(ctx, survey)
	return h
}

func (h *HA) readRules(ctx context.Context, survey *inventory.Survey) {
	rules, err := inventory.Try[[]placement.HASection](ctx, survey, "", ops.GetClusterHARules{})
	if err != nil && !client.IsKind(err, client.KindNotImplemented) { // Version 8 has none.
		h.Known = false
		survey.Miss("HA rules", "", err.Error())
	}
	for _, rule := range rules {
		for _, id := range rule.Guests() {
			switch {
			case bool(rule.Disabled):
			case rule.Type == "node-affinity":
				h.Rules[id] = append(h.Rules[id], rule.NodeRule(false))
			case rule.Type == "resource-affinity" && rule.Affinity == "negative":
				h.Apart[id] = append(h.Apart[id], rule.Guests()...)
			}
		}
	}
}

// Allows says whether the rules let a guest start on a node now. homeOf tells where another guest runs.
func (h HA) Allows(guest inventory.Guest, node string, homeOf func(id int) string) bool {
	return h.disarmed || len(h.Choices(guest, []string{node}, homeOf)) > 0
}

// Choices narrows the nodes to those among which an armed HA would choose: the allowed ones of the highest priority.
// It goes by the rules alone, and never looks for a guest's disks, devices or bridges.
func (h HA) Choices(guest inventory.Guest, nodes []string, homeOf func(id int) string) []string {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(node string) bool {
		return slices.ContainsFunc(h.Apart[guest.ID], func(other int) bool { return homeOf(other) == node })
	})
	var constrained placement.Guest
	for _, rule := range h.Rules[guest.ID] {
		rule.Failback = true // A recovery heeds priorities, whether or not the guest would fail back.
		rule.Apply(&constrained, guest.Node, nodes)
	}
	return slices.DeleteFunc(nodes, func(node string) bool { return constrained.Barred[node] != "" })
}
