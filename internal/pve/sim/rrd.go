package sim

import (
	"math"
	"time"
)

// History plants a past. It gets the row that the simulator would give for a time that lies
// age back, with series such as cpu, mem or used, and changes it. False makes the row a gap.
type History func(age time.Duration, row map[string]float64) bool

// resolution gives the number of rows of the requested timeframe, and the time between them.
func (c *call) resolution() (rows int, step time.Duration) {
	const day = 24 * time.Hour
	switch c.text("timeframe") {
	case "hour":
		return since9(c.Sim, 60, 70), time.Minute
	case "day":
		return since9(c.Sim, 1440, 70), since9(c.Sim, time.Minute, 30*time.Minute)
	case "week":
		return since9(c.Sim, 336, 70), since9(c.Sim, 30*time.Minute, 3*time.Hour)
	case "month":
		return since9(c.Sim, 1440, 70), since9(c.Sim, 30*time.Minute, 12*time.Hour)
	case "year":
		return since9(c.Sim, 1440, 70), since9(c.Sim, 6*time.Hour, 7*day)
	default:
		return 570, 7 * day
	}
}

// series makes the rows. sample gets a factor near 1 that follows the time of day.
func (c *call) series(history History, sample func(swing float64) map[string]float64) []map[string]float64 {
	count, step := c.resolution()
	seconds := int64(step.Seconds())
	rows := make([]map[string]float64, count)
	for i := range rows {
		at := (c.now.Unix()/seconds - int64(count-1-i)) * seconds
		swing := 1 + 0.2*math.Sin(float64(at)*2*math.Pi/86400) + 0.08*math.Sin(float64(at/seconds))
		if c.text("cf") == "MAX" {
			swing *= 1.25
		}
		rows[i] = sample(swing)
		if history != nil && !history(c.now.Sub(time.Unix(at, 0)), rows[i]) {
			clear(rows[i])
		}
		rows[i]["time"] = float64(at)
	}
	return rows
}

// swung lets memory follow a tenth of the swing.
func swung(used, total int64, swing float64) float64 {
	return min(float64(used)*(0.9+swing/10), float64(total))
}

func addPressure(row map[string]float64, cpu float64) {
	row["pressurecpusome"], row["pressureiosome"], row["pressureiofull"] = cpu/2, cpu/5, cpu/10
	row["pressurememorysome"], row["pressurememoryfull"] = 0, 0
}

func readNodeHistory(c *call) (any, error) {
	n := c.node
	if n.Name != c.text("node") {
		return nil, noHistory(c.Sim, "node", c.text("node"))
	}
	used := c.state.memoryInUse()[n.Name]
	return c.series(n.History, func(swing float64) map[string]float64 {
		cpu := min(n.CPU*swing, 1)
		row := map[string]float64{
			"cpu": cpu, "maxcpu": float64(n.CPUs), "iowait": cpu / 40, "loadavg": cpu * float64(n.CPUs),
			"memtotal": float64(n.Memory), "memused": swung(used, n.Memory, swing),
			"swaptotal": float64(n.Swap), "swapused": float64(n.SwapUsed), "roottotal": float64(n.RootSize), "rootused": float64(n.RootUsed),
			"netin": 840_000 * swing, "netout": 610_000 * swing,
		}
		if c.version >= 9 {
			row["memavailable"], row["arcsize"] = row["memtotal"]-row["memused"], float64(n.ZFSCache)
			addPressure(row, cpu)
		}
		return row
	}), nil
}

func readGuestHistory(c *call) (any, error) {
	g := c.state.Guests[c.number("vmid", 0)]
	if g == nil || g.NoStatistics {
		return nil, noHistory(c.Sim, "vm", c.text("vmid"))
	}
	now := c.figuresOf(g)
	return c.series(g.History, func(swing float64) map[string]float64 {
		row := map[string]float64{"maxcpu": now.MaxCPU, "maxmem": float64(now.MaxMem), "disk": float64(now.Disk), "maxdisk": float64(now.MaxDisk)}
		if !g.running() {
			return row
		}
		row["cpu"], row["mem"] = min(now.CPU*swing, 1), swung(now.Mem, now.MaxMem, swing)
		row["netin"], row["netout"] = netInRate*swing, netOutRate*swing
		row["diskread"], row["diskwrite"] = diskReadRate*swing, diskWriteRate*swing
		if c.version >= 9 {
			if row["pressurecpufull"] = 0; g.Type == QEMU {
				row["memhost"] = row["mem"] + float64(*now.MemHost-now.Mem)
			}
			addPressure(row, row["cpu"])
		}
		return row
	}), nil
}

func readStorageHistory(c *call) (any, error) {
	st := c.state.Storage(c.text("storage"))
	if st == nil || c.node.Name != c.text("node") || !st.availableOn(c.node.Name) {
		return nil, noHistory(c.Sim, "storage", c.text("node")+"/"+c.text("storage"))
	}
	space := st.On(c.node.Name)
	return c.series(space.History, func(float64) map[string]float64 {
		return map[string]float64{"total": float64(space.Total), "used": float64(space.Used)}
	}), nil
}

func noHistory(s *Sim, kind, name string) error {
	return fail("RRD error: opening '/var/lib/rrdcached/db/%s/%s': No such file or directory", since9(s, "pve-"+kind+"-9.0", "pve2-"+kind), name)
}
