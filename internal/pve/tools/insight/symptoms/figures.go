package symptoms

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/history"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	// mostBusy is how many neighbours are named for their CPU, and how many for their disks.
	mostBusy  = 3
	mostTasks = 4
)

// Figures are what the findings rest on. Those from Since on are left out where no history was read.
type Figures struct {
	Guest string `json:"guest"`
	State string `json:"state"`
	// Tried says what the findings on a stopped guest are about, since it may have none.
	Tried string `json:"looked_at,omitempty"`
	Since string `json:"since,omitempty"`
	// Sample is the time that each value is the mean of.
	Sample string          `json:"sample,omitempty"`
	Usage  inventory.Table `json:"usage,omitzero"`
	Node   inventory.Table `json:"node,omitzero"`
	// WorstAt is the time at which the neighbours are compared.
	WorstAt    string          `json:"worst_at,omitempty"`
	Neighbours inventory.Table `json:"neighbours,omitzero"`
	Tasks      []string        `json:"tasks,omitempty"`
}

func (f *Facts) figures() Figures {
	figures := Figures{Guest: f.Guest.String(), State: f.State, Usage: summarize(guestFigures(), f.load.guest), Node: summarize(nodeFigures(), f.load.node)}
	if f.stopped() {
		figures.Tried = "quorum, lock, storages, volumes, ISOs, bridges, CPUs, memory, HA and the last start"
	}
	if figures.Usage.Rows == nil && figures.Node.Rows == nil {
		return figures
	}
	figures.Since, figures.Sample = period.Format(f.period.Since), finding.Span(f.load.step())
	if worst := f.worst().Time; !worst.IsZero() {
		figures.WorstAt, figures.Neighbours = period.Format(worst), f.busiest(worst)
	}
	heavy := f.heavyTasks(f.period.Since, f.now)
	for _, task := range heavy[:min(len(heavy), mostTasks)] {
		figures.Tasks = append(figures.Tasks, f.describe(task))
	}
	if len(heavy) > mostTasks {
		figures.Tasks = append(figures.Tasks, fmt.Sprintf("and %d earlier ones, which list_changes has", len(heavy)-mostTasks))
	}
	return figures
}

func tenths(value float64) float64 { return math.Round(value*10) / 10 }

// summarize leaves out a figure that was not recorded, as pressure is not on version 8.
func summarize(figures []figure, r record) (table inventory.Table) {
	for _, one := range figures {
		if means, peaks := r.means.Curve(one.of), r.peaks.Curve(one.of); len(means) > 0 {
			peak, seen := peaks.Peak(), len(peaks) > 0
			table.Columns = []string{"figure", "mean", "p95", "peak", "peak_at"}
			table.Rows = append(table.Rows, []any{
				one.name, tenths(means.Mean()), tenths(means.P95()), inventory.Known(seen, tenths(peak.Value)), inventory.Known(tenths(peak.Value) > 0, period.Format(peak.Time)),
			})
		}
	}
	return table
}

// busiest names the neighbours that used the most CPU at a time, and then those that moved the most data.
func (f *Facts) busiest(at time.Time) (table inventory.Table) {
	type use struct {
		guest                inventory.Guest
		cpus, disk           float64
		cpusInAll, diskInAll history.Curve
	}
	var uses []use
	for _, n := range f.load.neighbours {
		u := use{guest: n.Guest, cpusInAll: n.means.Curve(whileRunning(coresUsed)), diskInAll: n.means.Curve(whileRunning(diskRate))}
		u.cpus, _ = u.cpusInAll.At(at)
		u.disk, _ = u.diskInAll.At(at)
		uses = append(uses, u)
	}
	for _, measure := range []func(use) float64{func(u use) float64 { return u.cpus }, func(u use) float64 { return u.disk }} {
		slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(measure(b), measure(a)) })
		for range mostBusy {
			if len(uses) > 0 && tenths(measure(uses[0])) > 0 {
				u := uses[0]
				table.Columns, uses = []string{"guest", "cpus_then", "cpus_mean", "disk_mib_s_then", "disk_mib_s_mean"}, uses[1:]
				table.Rows = append(table.Rows, []any{u.guest.Label(), tenths(u.cpus), tenths(u.cpusInAll.Mean()), tenths(u.disk), tenths(u.diskInAll.Mean())})
			}
		}
	}
	return table
}
