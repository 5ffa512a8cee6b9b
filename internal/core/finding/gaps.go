package finding

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

const mostGapLines = 12

// Gaps remembers what a check has not seen. The zero value is ready, and it is safe for concurrent use.
type Gaps struct {
	mu       sync.Mutex
	subjects map[gap][]string
}

type gap struct{ topic, reason string }

// Miss notes that a topic, such as "disks", was not seen for a subject, such as a node, or for all where that is empty.
func (g *Gaps) Miss(topic, subject, reason string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.subjects == nil {
		g.subjects = map[gap][]string{}
	}
	key := gap{topic, reason}
	g.subjects[key] = append(g.subjects[key], subject)
}

// MissedFor says that something was not seen for one of these reasons.
func (g *Gaps) MissedFor(reasons ...string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Keys(g.subjects)), func(key gap) bool { return slices.Contains(reasons, key.reason) })
}

// Unchecked says what was not seen and why, with one line for all that shares a cause.
func (g *Gaps) Unchecked() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	topics := map[string][]string{}
	for key, subjects := range g.subjects {
		slices.SortFunc(subjects, shape.CompareNames)
		ending := ": " + key.reason
		if subjects[0] != "" {
			ending = " of " + shape.Some(slices.Compact(slices.Clone(subjects))) + ending
		}
		topics[ending] = append(topics[ending], key.topic)
	}
	var lines []string
	for _, ending := range slices.Sorted(maps.Keys(topics)) {
		slices.Sort(topics[ending])
		lines = append(lines, strings.Join(topics[ending], ", ")+ending)
	}
	if len(lines) > mostGapLines {
		return append(lines[:mostGapLines], fmt.Sprintf("and %d more", len(lines)-mostGapLines))
	}
	return lines
}
