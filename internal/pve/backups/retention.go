package backups

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// Retention holds how many backups each of keepOptions keeps. The zero value keeps all.
type Retention [len(keepOptions)]int

// keepOptions go from the finest period to the coarsest.
var keepOptions = [...]string{"keep-last", "keep-hourly", "keep-daily", "keep-weekly", "keep-monthly", "keep-yearly"}

// Indexes of keepOptions.
const (
	keepLast = iota
	keepHourly
	keepDaily
)

// ParseRetention reads a property string, or the object that Proxmox makes of a job's.
func ParseRetention(value string) (r Retention) {
	counts := guestconf.Properties(value)
	if object := gjson.Parse(value); object.IsObject() {
		counts = guestconf.FromJSON(object)
	}
	count := func(option string) string { return strings.TrimSpace(counts[option]) }
	if guestconf.IsOn(count("keep-all")) {
		return r
	}
	for i, option := range keepOptions {
		r[i], _ = strconv.Atoi(count(option))
	}
	return r
}

// KeepsAll says that nothing is ever pruned.
func (r Retention) KeepsAll() bool { return r == Retention{} }

// Most is how many unprotected backups of a guest make Proxmox refuse the next one that may not prune. Zero is no limit.
func (r Retention) Most() (most int) {
	for _, count := range r {
		most += count
	}
	return most
}

// KeepsLessThan says that a backup may go which the other retention would keep.
func (r Retention) KeepsLessThan(other Retention) bool {
	for i := range r {
		if r[i] < other[i] {
			return !r.KeepsAll()
		}
	}
	return other.KeepsAll() && !r.KeepsAll()
}

func (r Retention) String() string {
	var parts []string
	for i, count := range r {
		if count > 0 {
			parts = append(parts, fmt.Sprint(keepOptions[i], "=", count))
		}
	}
	return strings.Join(parts, ",")
}

// Hastened says that runs on the calendar event after fill the retention sooner than those on before, so that it reaches less far back.
// An event that cannot be read counts as hastening.
func (r Retention) Hastened(before, after string) bool {
	was, wasRead := parseCadence(before)
	is, isRead := parseCadence(after)
	switch {
	case r.KeepsAll() || slices.Equal(strings.Fields(before), strings.Fields(after)):
		return false
	case !wasRead || !isRead || was.date != "" && was.date != is.date:
		return true
	}
	// More runs within one period of an option change nothing for it.
	return r[keepLast] > 0 && is.minutes > was.minutes ||
		r[keepLast]+r[keepHourly] > 0 && is.hours > was.hours ||
		r[keepLast]+r[keepHourly]+r[keepDaily] > 0 && is.days > was.days
}
