package updates

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// Report is the table of nodes, and what its figures do not say.
type Report struct {
	Nodes    inventory.Table `json:"nodes"`
	Security string          `json:"security_updates"`
	// Upgrade says which way the upgrade was judged, and OnlyPVE8to9 what was left to the real checklist.
	Upgrade     string `json:"upgrade,omitempty"`
	OnlyPVE8to9 string `json:"only_pve8to9,omitempty"`
}

// Report gives the details of the answer.
func (f Facts) Report() Report {
	report := Report{
		Nodes: inventory.Table{Columns: []string{"node", "release", "kernel", "reboot_due", "pending", "pending_core", "debian_fixes", "repositories", "list_refreshed"}},
		Security: "The API marks none. debian_fixes counts Debian's fixes for security or serious bugs; " +
			"other updates, such as Proxmox's kernel, can hold security fixes too.",
	}
	for _, h := range f.hosts {
		report.Nodes.Rows = append(report.Nodes.Rows, f.row(h))
	}
	if f.scope.Upgrade {
		report.Upgrade, report.OnlyPVE8to9 = f.upgradeStage(), leftToPVE8to9
	}
	return report
}

func (f Facts) row(h host) []any {
	// A list that may be old still shows some updates, but never that there are none.
	count := func(known bool, names []string) any {
		return inventory.Known(known && (len(names) > 0 || h.refreshes.fresh(f.now)), len(names))
	}
	newer, kernelsKnown := h.newerKernel()
	refreshed := h.refreshes.good.Start
	return []any{
		h.name, inventory.Known(h.release() != "", h.release()), inventory.Known(h.kernel() != "", h.kernel()), inventory.Known(kernelsKnown, newer != ""),
		count(h.pendingKnown, h.pending.names(anyPackage)), count(h.core != nil, h.core.names(debianPackage.behind)), count(h.pendingKnown, h.debianFixes()),
		inventory.Known(h.sources.known, h.channels()),
		inventory.Known(!refreshed.IsZero(), refreshed.UTC().Format("2006-01-02T15:04Z")+", "+finding.Span(f.now.Sub(refreshed))+" ago"),
	}
}

// channels names the repositories of Proxmox VE that are enabled.
func (h host) channels() string {
	channels := h.sources.describe(func(r repository) string {
		if r.channel() != "" && h.shutOut(r) {
			return r.channel() + " (refused)"
		}
		return r.channel()
	})
	slices.Sort(channels)
	return cmp.Or(strings.Join(channels, ", "), "none")
}
