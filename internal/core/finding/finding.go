// Package finding is the common form of what the checking tools report, and its ranking.
package finding

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Severity says how soon someone should act. It is also the status of a whole check.
type Severity string

// The severities of findings, and the two further statuses of a check.
const (
	Critical Severity = "critical"
	Warning  Severity = "warning"
	// Info is worth knowing, and leaves the status as it is.
	Info Severity = "info"
	// Unknown means that nothing is wrong in what was seen, but that not all was seen.
	Unknown Severity = "unknown"
	OK      Severity = "ok"
)

// The percentages of use at which a storage or a file system is a finding.
const (
	SpaceWarning  = 85
	SpaceCritical = 95
)

func (s Severity) rank() int {
	return slices.Index([]Severity{Critical, Warning, Unknown, OK, Info}, s)
}

// Worse returns the status that needs more attention.
func Worse(a, b Severity) Severity {
	if b.rank() < a.rank() {
		return b
	}
	return a
}

// Over grades a figure that is worse the higher it is.
func Over(value, warning, critical int) (Severity, bool) {
	if value >= critical {
		return Critical, true
	}
	return Warning, value >= warning
}

// WarningIf grades what is worth knowing in any case.
func WarningIf(grave bool) Severity {
	if grave {
		return Warning
	}
	return Info
}

// Finding is one thing that is wrong.
type Finding struct {
	// Cluster is set in an answer about several.
	Cluster string `json:"cluster,omitempty"`
	// Server is set for one that was found on another product's server, and not on a cluster.
	Server   string   `json:"server,omitempty"`
	Severity Severity `json:"severity"`
	// Check names the rule, such as storage_full.
	Check    string `json:"check"`
	Subject  string `json:"subject"`
	Evidence string `json:"evidence"`
	Next     string `json:"next"`
	// UPID is the task that the evidence comes from.
	UPID string `json:"upid,omitempty"`
	// Bytes is the space that acting on it would free, or zero where there is none or it is not known.
	Bytes GiB `json:"gib,omitzero"`
}

// GiB is a number of bytes that is shown in GiB.
type GiB int64

// MarshalJSON keeps one decimal, and three for less than one GiB.
func (bytes GiB) MarshalJSON() ([]byte, error) {
	size, scale := float64(bytes)/(1<<30), 10.0
	if size < 1 {
		scale = 1000
	}
	return strconv.AppendFloat(nil, math.Round(size*scale)/scale, 'f', -1, 64), nil
}

// List collects findings. Within a severity, those added first rank first.
type List []Finding

// Add appends a finding.
func (l *List) Add(severity Severity, check, subject, evidence, next string) {
	l.AddTask(severity, check, subject, evidence, next, "")
}

// AddTask appends a finding about a task.
func (l *List) AddTask(severity Severity, check, subject, evidence, next, upid string) {
	const longestEvidence = 200
	*l = append(*l, Finding{Severity: severity, Check: check, Subject: subject, Evidence: shape.Shorten(evidence, longestEvidence), Next: next, UPID: upid})
}

// Ranked puts the worst first. Where a check has many findings of one severity, it keeps the first few
// and folds the rest into one, so that a flood of one kind hides no other.
func (l List) Ranked() List {
	const apart = 2
	type kind struct {
		severity       Severity
		check, cluster string
	}
	var kinds []kind
	groups := map[kind]List{}
	for _, found := range l {
		key := kind{found.Severity, found.Check, found.Cluster + found.Server}
		if groups[key] == nil {
			kinds = append(kinds, key)
		}
		groups[key] = append(groups[key], found)
	}
	slices.SortStableFunc(kinds, func(a, b kind) int { return cmp.Compare(a.severity.rank(), b.severity.rank()) })
	var ranked List
	for _, key := range kinds {
		group := groups[key]
		if len(group) > apart+1 {
			group = append(group[:apart:apart], group[apart:].folded())
		}
		ranked = append(ranked, group...)
	}
	return ranked
}

// Sorted puts the worst first, and folds nothing.
func (l List) Sorted() List {
	return slices.SortedStableFunc(slices.Values(l), func(a, b Finding) int { return cmp.Compare(a.Severity.rank(), b.Severity.rank()) })
}

func (l List) folded() Finding {
	subjects := make([]string, len(l))
	for i, found := range l {
		subjects[i] = found.Subject
	}
	one := l[0]
	one.Subject, one.Evidence = shape.Some(slices.Compact(subjects)), fmt.Sprintf("%d more of this kind; the first: %s", len(l), one.Evidence)
	return one
}

// Status is the worst severity. It is OK only if nothing went unchecked.
func (l List) Status(unchecked []string) Severity {
	status := OK
	if len(unchecked) > 0 {
		status = Unknown
	}
	for _, found := range l {
		status = Worse(status, found.Severity)
	}
	return status
}

// Day is 24 hours.
const Day = 24 * time.Hour

// Span words a length of time, roughly.
func Span(d time.Duration) string {
	switch {
	case d >= 2*Day:
		return fmt.Sprintf("%d days", d/Day)
	case d >= 2*time.Hour:
		return fmt.Sprintf("%d hours", d/time.Hour)
	}
	return fmt.Sprintf("%d min", max(d, 0)/time.Minute)
}

// Size words a number of bytes.
func Size(bytes int64) string {
	switch size := float64(bytes) / (1 << 30); {
	case size >= 1024:
		return fmt.Sprintf("%.1f TiB", size/1024)
	case size >= 10:
		return fmt.Sprintf("%.0f GiB", size)
	case size >= 1:
		return fmt.Sprintf("%.1f GiB", size)
	}
	return fmt.Sprintf("%d MiB", bytes>>20)
}
