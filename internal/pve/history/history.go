// Package history knows the samples that Proxmox keeps of nodes and guests. It makes no request.
package history

import (
	"time"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

const day = 24 * time.Hour

// Timeframe is a span up to now that Proxmox serves whole. The longer it is, the coarser its samples.
type Timeframe struct {
	Name   string
	Length time.Duration
}

// Reaching gives the shortest timeframe that goes back by age, or else the longest.
func Reaching(age time.Duration) Timeframe {
	for _, timeframe := range timeframes() {
		if timeframe.Length >= age {
			return timeframe
		}
	}
	return Named("year")
}

// Named gives the zero Timeframe for an unknown name.
func Named(name string) Timeframe {
	for _, timeframe := range timeframes() {
		if timeframe.Name == name {
			return timeframe
		}
	}
	return Timeframe{}
}

func timeframes() []Timeframe {
	return []Timeframe{{"hour", time.Hour}, {"day", day}, {"week", 7 * day}, {"month", 30 * day}, {"year", 360 * day}}
}

// NodeFields are the figures of a node's samples. Version 8 lacks those from memavailable on.
func NodeFields() []string {
	return append([]string{"cpu", "maxcpu", "iowait", "loadavg", "memused", "memtotal", "swapused", "swaptotal", "rootused", "roottotal", "netin", "netout", "memavailable", "arcsize"}, pressures()...)
}

// GuestFields are the figures of a guest's samples. Version 8 lacks those from memhost on.
func GuestFields() []string {
	return append([]string{"cpu", "maxcpu", "mem", "maxmem", "disk", "maxdisk", "diskread", "diskwrite", "netin", "netout", "memhost", "pressurecpufull"}, pressures()...)
}

func pressures() []string {
	return []string{"pressurecpusome", "pressureiosome", "pressureiofull", "pressurememorysome", "pressurememoryfull"}
}

// TimeOf gives the end of the time that a row of a reply sums up.
func TimeOf(row gjson.Result) time.Time { return time.Unix(row.Get(shape.SampleTime).Int(), 0) }

// StepOf gives the time that each row of a reply sums up. It goes by the newest rows, as those from before an upgrade to 9 are coarser.
func StepOf(rows []gjson.Result) time.Duration {
	if len(rows) < 2 {
		return time.Minute
	}
	return TimeOf(rows[len(rows)-1]).Sub(TimeOf(rows[len(rows)-2])).Abs()
}

// Within returns the test for a row that sums up some of the period.
func Within(rows []gjson.Result, p period.Period) func(gjson.Result) bool {
	step := StepOf(rows)
	return func(row gjson.Result) bool {
		return p.Meets(TimeOf(row).Add(time.Second-step), TimeOf(row).Add(-time.Second))
	}
}
