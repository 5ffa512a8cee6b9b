package symptoms

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/history"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

const (
	mebibyte = float64(guestconf.MiB)
	// shortestSpell is how long a figure must be high in all to be a finding. One that is high for less than a twentieth of the time,
	// as under a nightly backup, is only mentioned.
	shortestSpell = 3 * time.Minute
)

// figure is something that a sample tells.
type figure struct {
	name string
	of   func(history.Sample) float64
	// A figure with a check is a warning where its 95th percentile reaches high. docs/history.md lists them.
	check string
	high  float64
	// says words it for the evidence, and next is the step to take.
	says, next string
}

func field(name string, scale float64) func(history.Sample) float64 {
	return func(s history.Sample) float64 { return s(name) * scale }
}

// whileRunning drops the zeros that Proxmox records for a stopped guest, which would pass for idleness.
func whileRunning(of func(history.Sample) float64) func(history.Sample) float64 {
	return func(s history.Sample) float64 {
		if s("mem") > 0 {
			return of(s)
		}
		return math.NaN()
	}
}

func cpuPercent(s history.Sample) float64 { return s("cpu") * 100 }

func coresUsed(s history.Sample) float64 { return s("cpu") * s("maxcpu") }

func diskRate(s history.Sample) float64 { return (s("diskread") + s("diskwrite")) / mebibyte }

func netRate(s history.Sample) float64 { return (s("netin") + s("netout")) / mebibyte }

func guestFigures() []figure {
	figures := []figure{
		{"cpu_pct", cpuPercent, "cpu_busy", 85, "its CPUs were %s busy", "Give it more cores, or find what spins inside it."},
		{"memory_pct", func(s history.Sample) float64 { return s("mem") / s("maxmem") * 100 }, "memory_full", 95, "its memory was %s used",
			"Look inside it first, since a VM's cache counts as used; if it swaps, give it more."},
		{name: "disk_mib_s", of: diskRate},
		{name: "net_mib_s", of: netRate},
		{"cpu_wait_pct", field("pressurecpusome", 1), "cpu_wait", 20, "it waited for a CPU %s of the time", "Move it or its busiest neighbours, or raise its cpulimit or cpuunits."},
		{"io_wait_pct", field("pressureiosome", 1), "io_wait", 20, "it waited for disks %s of the time", "See who else used the storage then; limit that, or move a disk to a faster one."},
		{"memory_wait_pct", field("pressurememorysome", 1), "memory_wait", 10, "it waited for memory %s of the time", "Give it, or its node, more memory."},
	}
	for i := range figures {
		figures[i].of = whileRunning(figures[i].of)
	}
	return figures
}

func nodeFigures() []figure {
	return []figure{
		{"cpu_pct", cpuPercent, "node_cpu", 85, "the node's CPUs were %s busy", "Move the guest or its busiest neighbours to another node."},
		{"io_wait_pct", field("iowait", 100), "node_io", 10, "the node's CPUs waited for disks %s of the time", "See which neighbour or task used the disks then."},
		{"memory_pct", nodeMemory, "node_memory", 95, "the node's memory was %s used", "Move or shrink guests; on version 8 the figure includes the cache of ZFS."},
		{name: "swap_gib", of: field("swapused", 1/float64(guestconf.GiB))},
	}
}

// nodeMemory leaves out the cache that ZFS gives back, where that is recorded.
func nodeMemory(s history.Sample) float64 {
	used := s("memused")
	if cache := s("arcsize"); cache > 0 {
		used -= cache
	}
	return used / s("memtotal") * 100
}

func (j *judge) strains() {
	before := len(j.List)
	for _, f := range guestFigures() {
		if f.check != "memory_full" || j.reportsOwnMemory() {
			j.strain(j.Guest.Label(), f, j.load.guest)
		}
	}
	for _, f := range nodeFigures() {
		j.strain(j.node.Name, f, j.load.node)
	}
	if worst := j.worst(); worst.Value >= 1 && len(j.List) > before {
		severity := j.List[before:].Sorted()[0].Severity
		for _, task := range j.heavyTasks(worst.Time.Add(-j.load.step()), worst.Time) {
			j.AddTask(severity, "task_at_peak", j.node.Name, "a task ran at the worst time: "+j.describe(task),
				"If the two go together, move it to a quiet time, or give it a bwlimit.", task.UPID)
		}
	}
	j.limits()
}

// reportsOwnMemory is false for a VM without a balloon driver. Proxmox then records all that it has ever touched, which is no sign of a shortage.
func (j *judge) reportsOwnMemory() bool {
	same := j.load.guest.means.Curve(whileRunning(func(s history.Sample) float64 { return math.Abs(s("mem") - s("memhost")) }))
	return j.Guest.Type == pve.Container || j.config["balloon"] != "0" && (len(same) == 0 || same.Mean() > 0)
}

func (j *judge) strain(subject string, f figure, r record) {
	curve := r.means.Curve(f.of)
	strained := time.Duration(len(slices.DeleteFunc(slices.Clone(curve), func(p history.Point) bool { return p.Value < f.high }))) * r.means.Step
	severity, peak := finding.Warning, curve.Peak()
	if curve.P95() < f.high {
		severity = finding.Info
	}
	if f.check == "" || strained < shortestSpell {
		return
	}
	j.Add(severity, f.check, subject, fmt.Sprintf(f.says+" for %s of %s; most at %s, with %.0f%%", fmt.Sprintf("%g%% or more", f.high),
		finding.Span(strained), finding.Span(time.Duration(len(curve))*r.means.Step), period.Format(peak.Time), peak.Value), f.next)
}

// limits finds what the guest's own settings hold back. A limit of requests a second leaves no trace in the history.
func (j *judge) limits() {
	const near = 0.9
	reached := func(setting, limit string, of func(history.Sample) float64) {
		most, _ := strconv.ParseFloat(limit, 64)
		if used := j.load.guest.means.Curve(whileRunning(of)).P95(); most > 0 && used >= near*most {
			j.add(finding.Warning, "limit_reached", fmt.Sprintf("it used %.3g where %s allows %g", used, setting, most), "Raise or remove the limit.")
		}
	}
	reached("cpulimit", j.config["cpulimit"], coresUsed)
	for _, key := range j.config.Keys("net") {
		reached("the rate of "+key, guestconf.Property(j.config[key], "rate"), func(s history.Sample) float64 { return max(s("netin"), s("netout")) / mebibyte })
	}
	for _, volume := range j.config.Volumes() {
		options := guestconf.Properties(j.config[volume.Key])
		reached("mbps of "+volume.Key, options["mbps"], diskRate)
		reached("mbps_rd of "+volume.Key, options["mbps_rd"], field("diskread", 1/mebibyte))
		reached("mbps_wr of "+volume.Key, options["mbps_wr"], field("diskwrite", 1/mebibyte))
		if requests := cmp.Or(options["iops"], options["iops_rd"], options["iops_wr"]); requests != "" && !j.stopped() {
			j.add(finding.Info, "iops_limit", volume.Key+" is limited to "+requests+" requests a second, which the history does not count", "If it waits for disks, raise the limit.")
		}
	}
	if kvm := j.config["kvm"]; kvm != "" && !guestconf.IsOn(kvm) && !j.stopped() {
		j.add(finding.Warning, "emulated", "its CPU is emulated (kvm=0), which is many times slower", "Turn kvm on with update_guest, if the node supports it.")
	}
}

// worst is the sample in which a figure was highest against its threshold, with the ratio of the two.
// Memory is left out: it is high all day, or not at all.
func (f *Facts) worst() (worst history.Point) {
	look := func(figures []figure, r record) {
		for _, one := range figures {
			peak := r.means.Curve(one.of).Peak()
			if share := peak.Value / one.high; one.check != "" && one.name != "memory_pct" && share > worst.Value {
				worst = history.Point{Time: peak.Time, Value: share}
			}
		}
	}
	look(guestFigures(), f.load.guest)
	look(nodeFigures(), f.load.node)
	return worst
}

// heavyTasks lists those that moved data in a span of time: the guest's own, and those on its node that took long enough to be felt.
func (f *Facts) heavyTasks(from, to time.Time) (found []pve.Task) {
	const (
		heavy catalog.Pattern = "vzdump|qmigrate|vzmigrate|*clone|*restore|qmmove|move_volume|*snapshot|*rollback|download|imgcopy"
		brief                 = 30 * time.Second
	)
	for _, task := range f.history.Tasks {
		end := cmp.Or(task.End, f.now)
		felt := task.Guest() == f.Guest.ID || task.Node == f.node.Name && end.Sub(task.Start) >= brief
		if felt && heavy.Matches(task.Type) && (period.Period{Since: from, Until: to}).Meets(task.Start, end) {
			found = append(found, task)
		}
	}
	return found
}

func (f *Facts) describe(task pve.Task) string {
	words := fmt.Sprintf("%s (on %s, from %s", tasks.Words(task, f.Label), task.Node, period.Format(task.Start))
	if task.Running() {
		return words + ", still running)"
	}
	return words + ", for " + task.End.Sub(task.Start).String() + ")"
}
