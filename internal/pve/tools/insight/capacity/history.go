package capacity

import (
	"math"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	secondsPerDay = 86400

	// A guest is starved if it is at such a level for such a share of the time.
	starvedCPU, starvedCPUShare       = 0.85, 0.25
	starvedMemory, starvedMemoryShare = 0.95, 0.5
	// stalledPercent is of the time that some process waits for memory, which version 9 records.
	stalledPercent = 10

	shortestTrendDays = 3
	// steadyFit is the R² from which a line is taken to describe the growth.
	steadyFit = 0.5
)

// guestSample is a row of a guest's history. A gap, or a time when it was stopped, has no CPU.
type guestSample struct {
	Time    client.Int    `json:"time"`
	CPU     *client.Float `json:"cpu"`
	CPUs    client.Float  `json:"maxcpu"`
	Mem     client.Float  `json:"mem"`
	MaxMem  client.Float  `json:"maxmem"`
	Stalled client.Float  `json:"pressurememorysome"`
	// OnHost is what a VM's process takes, which version 9 records.
	OnHost client.Float `json:"memhost"`
}

// ownMemory is false for a VM that reports no figure, having no balloon device or no driver for it. Proxmox then
// repeats the host's, which holds all that the VM has ever touched: an upper bound, and no sign of a shortage.
func (s guestSample) ownMemory() bool { return s.Mem != s.OnHost }

// usage sums up the time that a guest ran at its present size.
type usage struct {
	days float64
	// peakCPU is the 95th percentile, so that a boot or a backup does not count; peakMemory is the highest. Both are fractions.
	peakCPU, peakMemory float64
	// busy and full are the shares of the time at the starved levels.
	busy, full float64
	stalled    float64
}

type load struct {
	inventory.Guest
	// averages is read only where the peaks look starved.
	peaks, averages usage
	// allCPUs marks a container without a limit.
	allCPUs bool
}

func usageOf(samples []guestSample) usage {
	if len(samples) < 2 {
		return usage{}
	}
	step := math.Abs(float64(samples[len(samples)-1].Time-samples[0].Time)) / float64(len(samples)-1)
	ran := slices.DeleteFunc(slices.Clone(samples), func(s guestSample) bool { return s.CPU == nil || s.Mem <= 0 || s.MaxMem <= 0 })
	if len(ran) == 0 {
		return usage{}
	}
	// A guest that was resized is judged by what it has now.
	last := ran[len(ran)-1]
	ran = slices.DeleteFunc(ran, func(s guestSample) bool {
		return math.Abs(float64(s.CPUs-last.CPUs)) > 0.01 || math.Abs(float64(s.MaxMem/last.MaxMem-1)) > 0.01
	})
	u, share := usage{days: float64(len(ran)) * step / secondsPerDay}, 1/float64(len(ran))
	cpus := make([]float64, len(ran))
	for i, s := range ran {
		memory := float64(s.Mem / s.MaxMem)
		cpus[i], u.peakMemory, u.stalled = float64(*s.CPU), max(u.peakMemory, memory), u.stalled+float64(s.Stalled)*share
		if cpus[i] >= starvedCPU {
			u.busy += share
		}
		if memory >= starvedMemory && s.ownMemory() {
			u.full += share
		}
	}
	slices.Sort(cpus)
	u.peakCPU = cpus[len(cpus)*95/100]
	return u
}

func (u usage) starved() bool {
	return u.busy >= starvedCPUShare || u.full >= starvedMemoryShare || u.stalled >= stalledPercent
}

// spaceSample is a row of a storage's history. A gap has no total.
type spaceSample struct {
	Time  client.Int   `json:"time"`
	Used  client.Float `json:"used"`
	Total client.Float `json:"total"`
}

// trend is a least-squares line through a storage's use.
type trend struct {
	bytesPerDay, days float64
	steady            bool
}

type growth struct {
	inventory.Storage
	trend trend
	known bool
}

// trendOf fits the whole history, or its last week where growth has since become much faster.
func trendOf(samples []spaceSample) (trend, bool) {
	samples = slices.DeleteFunc(slices.Clone(samples), func(s spaceSample) bool { return s.Total <= 0 })
	slices.SortFunc(samples, func(a, b spaceSample) int { return int(a.Time - b.Time) })
	whole := fit(samples)
	if whole.days < shortestTrendDays {
		return trend{}, false
	}
	weekAgo := samples[len(samples)-1].Time - 7*secondsPerDay
	week := fit(samples[slices.IndexFunc(samples, func(s spaceSample) bool { return s.Time >= weekAgo }):])
	if week.days >= shortestTrendDays && week.steady && week.bytesPerDay > 1.5*max(whole.bytesPerDay, 0) {
		return week, true
	}
	return whole, true
}

func fit(samples []spaceSample) trend {
	if len(samples) < 2 {
		return trend{}
	}
	// Counting from the first sample keeps the sums small, and a flat history exactly flat.
	var x, y, xx, xy, yy, days float64
	for _, s := range samples {
		days = float64(s.Time-samples[0].Time) / secondsPerDay
		used := float64(s.Used - samples[0].Used)
		x, y, xx, xy, yy = x+days, y+used, xx+days*days, xy+days*used, yy+used*used
	}
	n := float64(len(samples))
	xx, xy, yy = xx-x*x/n, xy-x*y/n, yy-y*y/n
	if xx <= 0 {
		return trend{}
	}
	return trend{bytesPerDay: xy / xx, days: days, steady: xy*xy >= steadyFit*xx*yy}
}

// daysLeft is false for a storage that does not grow, or would take over ten years to fill.
func (g growth) daysLeft() (int, bool) {
	const horizon = 3650
	if !g.known || g.trend.bytesPerDay <= 0 {
		return 0, false
	}
	days := float64(max(g.Total-g.Used, 0)) / g.trend.bytesPerDay
	return int(min(days, horizon)), days < horizon
}
