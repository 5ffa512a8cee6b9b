package capacity

import (
	"context"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
)

// recovery is what HA would do about a lost node. Rules that only prefer are left out.
type recovery struct {
	known bool
	// restarts holds the guests that HA would start elsewhere.
	restarts map[int]bool
	strict   map[int][]placement.NodeRule
	// apart holds the guests with which each must not share a node.
	apart map[int][]int
}

func readRecovery(ctx context.Context, survey *inventory.Survey, guests []inventory.Guest) recovery {
	r := recovery{known: true, restarts: map[int]bool{}, strict: map[int][]placement.NodeRule{}, apart: map[int][]int{}}
	if !slices.ContainsFunc(guests, func(guest inventory.Guest) bool { return guest.HAState != "" }) {
		return r
	}
	var status inventory.HAStatus
	status, r.known = inventory.Ask[inventory.HAStatus](ctx, survey, "HA", "", ops.GetClusterHAStatusCurrent{})
	if slices.ContainsFunc(status, func(row inventory.HARow) bool { return row.Type == "fencing" && row.Armed != "armed" }) {
		return r
	}
	inGroup := map[client.Text][]int{}
	for _, row := range status {
		if id := guestconf.HAGuest(string(row.SID)); id != 0 {
			r.restarts[id] = row.Requested == "started" && !slices.Contains([]client.Text{"error", "freeze", "queued"}, row.State)
			if row.Group != "" {
				inGroup[row.Group] = append(inGroup[row.Group], id)
			}
		}
	}
	if len(inGroup) > 0 {
		groups, known := inventory.Ask[[]placement.HASection](ctx, survey, "HA groups", "", ops.GetClusterHAGroups{})
		r.known = r.known && known
		for _, group := range slices.DeleteFunc(groups, func(group placement.HASection) bool { return !bool(group.Restricted) }) {
			for _, id := range inGroup[group.Group] {
				r.strict[id] = append(r.strict[id], group.NodeRule(false))
			}
		}
	}
	r.readRules(ctx, survey)
	return r
}

func (r *recovery) readRules(ctx context.Context, survey *inventory.Survey) {
	rules, err := inventory.Try[[]placement.HASection](ctx, survey, "", ops.GetClusterHARules{})
	if err != nil && !client.IsKind(err, client.KindNotImplemented) { // Version 8 has none.
		r.known = false
		survey.Miss("HA rules", "", err.Error())
	}
	for _, rule := range rules {
		for _, id := range rule.Guests() {
			switch {
			case bool(rule.Disabled):
			case rule.Type == "node-affinity" && bool(rule.Strict):
				r.strict[id] = append(r.strict[id], rule.NodeRule(false))
			case rule.Type == "resource-affinity" && rule.Affinity == "negative":
				r.apart[id] = append(r.apart[id], rule.Guests()...)
			}
		}
	}
}

// allows says whether the rules let a guest start on a node. homeOf tells where another guest runs.
func (r *recovery) allows(guest inventory.Guest, node string, homeOf func(id int) string) bool {
	var constrained placement.Guest
	for _, rule := range r.strict[guest.ID] {
		rule.Apply(&constrained, guest.Node, []string{node})
	}
	return constrained.Barred[node] == "" && !slices.ContainsFunc(r.apart[guest.ID], func(other int) bool { return homeOf(other) == node })
}
