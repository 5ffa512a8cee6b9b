package capacity

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// The thresholds. docs/insight.md lists them.
const (
	crowdedCPUs               = 4
	daysWarning, daysCritical = 30, 7

	// A guest is oversized if it has at least so much, and its peak stays below such a share.
	manyCPUs, idleCPU      = 4, 0.2
	muchMemory, idleMemory = 4 << 30, 0.35
	shortestIdleDays       = 3

	mostStorages = 8
)

// Report holds the figures behind the findings.
type Report struct {
	Nodes    inventory.Table `json:"nodes"`
	Failover Failover        `json:"failover"`
	// Storage holds those that fill soonest, and MoreStorages counts the rest.
	Storage      inventory.Table `json:"storage"`
	MoreStorages int             `json:"more_storages,omitzero"`
}

// Judge returns the findings and the figures.
func Judge(f Facts) (finding.List, Report) {
	var findings finding.List
	var report Report
	report.Storage, report.MoreStorages = judgeStorages(&findings, f.growths)
	report.Nodes = f.judgeNodes(&findings)
	report.Failover = f.judgeFailover(&findings)
	for _, l := range f.loads {
		l.judge(&findings)
	}
	return findings, report
}

func tenths(value float64) float64 { return math.Round(value*10) / 10 }

func gib(bytes float64) float64 { return tenths(bytes / (1 << 30)) }

// allotment is what a node's running guests have been given.
type allotment struct {
	cpus   float64
	memory int64
}

func (f *Facts) allotments() map[string]allotment {
	sums := map[string]allotment{}
	for _, guest := range f.activeOn("") {
		sum := sums[guest.Node]
		if sum.memory += guest.MaxMem; !f.takesAllCPUs(guest) {
			sum.cpus += guest.CPUs
		}
		sums[guest.Node] = sum
	}
	return sums
}

// takesAllCPUs knows that a container without a limit is listed with every CPU of its node, though it was given none.
func (f *Facts) takesAllCPUs(guest inventory.Guest) bool {
	return guest.Type == pve.Container && slices.ContainsFunc(f.Nodes, func(node pve.Node) bool {
		return node.Name == guest.Node && node.CPUs > 0 && guest.CPUs >= node.CPUs
	})
}

func (f *Facts) judgeNodes(findings *finding.List) inventory.Table {
	table := inventory.Table{Columns: []string{"node", "cpus", "vcpus_per_cpu", "mem_gib", "mem_allocated_pct", "mem_used_pct", "mem_free_gib"}}
	given := f.allotments()
	for _, node := range f.measuredNodes() {
		sum := given[node.Name]
		used := inventory.Percent(node.MaxMem-f.freeOn(node), node.MaxMem)
		ratio, allocated := tenths(sum.cpus/max(node.CPUs, 1)), inventory.Percent(sum.memory, node.MaxMem)
		table.Rows = append(table.Rows, []any{
			node.Name, node.CPUs, inventory.Known(f.allGuests, ratio), gib(float64(node.MaxMem)), inventory.Known(f.allGuests, allocated),
			used, gib(float64(f.freeOn(node))),
		})
		if sum.memory > node.MaxMem {
			findings.Add(finding.Warning, "memory_overcommitted", node.Name,
				fmt.Sprintf("running guests may take %s of its %s; %d%% is in use", finding.Size(sum.memory), finding.Size(node.MaxMem), used),
				"Move or shrink guests: if they use what they were given, the host kills one.")
		}
		if ratio > crowdedCPUs {
			findings.Add(finding.Warning, "cpu_overcommitted", node.Name,
				fmt.Sprintf("%.0f vCPUs on %.0f CPUs; %.0f%% is in use", sum.cpus, node.CPUs, node.CPU*100), "Take cores from idle guests, or move busy ones.")
		}
	}
	return table
}

func judgeStorages(findings *finding.List, growths []growth) (table inventory.Table, more int) {
	growths = slices.DeleteFunc(slices.Clone(growths), func(g growth) bool { return !g.Available })
	urgency := func(g growth) int {
		if days, fills := g.daysLeft(); fills {
			return days
		}
		return math.MaxInt
	}
	slices.SortStableFunc(growths, func(a, b growth) int {
		return cmp.Or(cmp.Compare(urgency(a), urgency(b)), inventory.Percent(b.Used, b.Total)-inventory.Percent(a.Used, a.Total))
	})
	table.Columns = []string{"storage", "used_pct", "free_gib", "gib_per_day", "days_until_full", "basis"}
	for _, g := range growths {
		days, fills := g.daysLeft()
		used := inventory.Percent(g.Used, g.Total)
		if len(table.Rows) < mostStorages {
			table.Rows = append(table.Rows, []any{
				g.Label(), used, gib(float64(g.Total - g.Used)), inventory.Known(g.known, gib(g.trend.bytesPerDay)), inventory.Known(fills, days), g.basis(),
			})
		}
		const next = "Free space or enlarge it."
		switch severity, full := finding.Over(used, finding.SpaceWarning, finding.SpaceCritical); {
		case fills && days <= daysWarning:
			if days <= daysCritical {
				severity = finding.Critical
			}
			findings.Add(severity, "storage_filling", g.Label(),
				fmt.Sprintf("%d%% used, full in about %d days at %s a day (%s)", used, days, finding.Size(int64(g.trend.bytesPerDay)), g.basis()), next)
		case full:
			findings.Add(severity, "storage_full", g.Label(), fmt.Sprintf("%d%% used (%s)", used, g.basis()), next)
		}
	}
	return table, len(growths) - len(table.Rows)
}

func (g growth) basis() string {
	switch _, fills := g.daysLeft(); {
	case !g.known:
		return "no history"
	case !fills:
		return fmt.Sprintf("no growth to speak of in %.0f days", g.trend.days)
	case g.trend.steady:
		return fmt.Sprintf("linear fit of %.0f days", g.trend.days)
	}
	return fmt.Sprintf("poor linear fit of %.0f days", g.trend.days)
}

func (l load) judge(findings *finding.List) {
	label, over := l.Label(), fmt.Sprintf("%.0f days", l.peaks.days)
	if l.averages.busy >= starvedCPUShare {
		findings.Add(finding.Warning, "starved_cpu", label,
			fmt.Sprintf("its %g CPUs were over %.0f%% busy for %.0f%% of %s", l.CPUs, starvedCPU*100, l.averages.busy*100, over), "Give it more cores, or find what spins.")
	}
	if l.averages.stalled >= stalledPercent {
		findings.Add(finding.Warning, "starved_memory", label, fmt.Sprintf("it waited for memory %.0f%% of %s", l.averages.stalled, over), "Give it, or its node, more memory.")
	} else if l.averages.full >= starvedMemoryShare {
		findings.Add(finding.Warning, "starved_memory", label,
			fmt.Sprintf("its %s were over %.0f%% used for %.0f%% of %s", finding.Size(l.MaxMem), starvedMemory*100, l.averages.full*100, over),
			"Look inside it first, since a VM's cache counts as used; if it swaps, give it more.")
	}
	if l.peaks.days < shortestIdleDays {
		return
	}
	const caution = ", unless it has peaks rarer than weekly."
	if l.MaxMem >= muchMemory && l.peaks.peakMemory < idleMemory {
		peak := l.peaks.peakMemory * float64(l.MaxMem)
		findings.Add(finding.Info, "oversized_memory", label, fmt.Sprintf("used at most %s of %s in %s", finding.Size(int64(peak)), finding.Size(l.MaxMem), over),
			fmt.Sprintf("%.0f GiB would do", math.Ceil(peak*1.5/(1<<30)))+caution)
	}
	if l.CPUs >= manyCPUs && !l.allCPUs && l.peaks.peakCPU < idleCPU {
		findings.Add(finding.Info, "oversized_cpu", label, fmt.Sprintf("95%% of its peaks in %s stayed within %.1f of %g CPUs", over, l.peaks.peakCPU*l.CPUs, l.CPUs),
			fmt.Sprintf("%.0f would do", max(math.Ceil(l.peaks.peakCPU*l.CPUs*2), 2))+caution)
	}
}
