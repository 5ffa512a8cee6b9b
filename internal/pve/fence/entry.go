// Package fence keeps writes within PROXMOX_WRITE_SCOPE and away from PROXMOX_PROTECT. It works out
// which guests a request touches, and judges each as it is now and as the request would leave it.
package fence

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

const (
	scopeSetting   = "PROXMOX_WRITE_SCOPE"
	protectSetting = "PROXMOX_PROTECT"
)

// trait is what an entry looks at. The order is that of the cost of finding it out.
type trait int

const (
	byID trait = iota
	byNode
	byPool
	byName
	byTag
	traitCount
)

func (t trait) String() string { return [...]string{"vmid", "node", "pool", "name", "tag"}[t] }

type entry struct {
	trait trait
	value string
	// first and last bound a range of ids.
	first, last int
}

func (e entry) String() string { return e.trait.String() + ":" + e.value }

// Fences are one cluster's scope and protection. A nil *Fences lets everything pass.
type Fences struct {
	scope, protect []entry
}

// Parse reads the entries of the two settings. It returns nil if there are none.
func Parse(scope, protect []string) (*Fences, error) {
	if len(scope)+len(protect) == 0 {
		return nil, nil
	}
	fences := &Fences{}
	var err error
	if fences.scope, err = parseEntries(scopeSetting, scope); err != nil {
		return nil, err
	}
	if fences.protect, err = parseEntries(protectSetting, protect); err != nil {
		return nil, err
	}
	return fences, nil
}

func parseEntries(setting string, texts []string) ([]entry, error) {
	entries := make([]entry, len(texts))
	for i, text := range texts {
		var remedy string
		if entries[i], remedy = parseEntry(text); remedy != "" {
			return nil, fmt.Errorf("%s: %q is not a valid entry; %s", setting, text, remedy)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.trait, b.trait) })
	return entries, nil
}

// parseEntry refuses what could never match: such an entry would protect nothing, and say nothing.
func parseEntry(text string) (e entry, remedy string) {
	word, value, _ := strings.Cut(text, ":")
	for e.trait < traitCount && !strings.EqualFold(strings.TrimSpace(word), e.trait.String()) {
		e.trait++
	}
	e.value = strings.TrimSpace(value)
	switch e.trait {
	case byID:
		from, to, isRange := strings.Cut(e.value, "-")
		if !isRange {
			to = from
		}
		e.first, _ = strconv.Atoi(from)
		e.last, _ = strconv.Atoi(to)
		if e.first <= 0 || e.last < max(e.first, guestconf.LowestID) {
			return e, "give an id or a rising range, as in vmid:100 or vmid:200-299"
		}
	case byNode:
		if strings.Contains(e.value, ".") || strings.EqualFold(e.value, "localhost") || !isWord(e.value) {
			return e, "give the node's name as the cluster lists it, as in node:pve2"
		}
	case byPool:
		if slices.ContainsFunc(strings.Split(e.value, "/"), func(part string) bool { return !isWord(part) }) {
			return e, "give one pool's id, without wildcards, as in pool:lab"
		}
	case byName, byTag:
		if !isWord(strings.ReplaceAll(e.value, "*", "x")) {
			return e, "give one name or tag, with * as the only wildcard, as in name:web-* or tag:dev"
		}
	default:
		return e, "use a comma list of entries like vmid:200-299, pool:lab, tag:dev, node:pve2 and name:web-*"
	}
	return e, ""
}

func isWord(text string) bool { return catalog.Pattern("@").Matches(text) }

// spans is false for an entry that is no range of ids.
func (e entry) spans(id int) bool { return e.trait == byID && e.first <= id && id <= e.last }

// accepts ignores case, as Proxmox does for tags and host names. A pool includes those nested in it, as its permissions do.
func (e entry) accepts(value string) bool {
	pattern := strings.ToLower(e.value)
	if e.trait == byPool {
		pattern += "|" + pattern + "/*"
	}
	return value != "" && catalog.Pattern(pattern).Matches(strings.ToLower(value))
}

func (f *Fences) lookAt(t trait) bool {
	has := func(e entry) bool { return e.trait == t }
	return slices.ContainsFunc(f.scope, has) || slices.ContainsFunc(f.protect, has)
}

func (f *Fences) describeScope() string {
	texts := make([]string, len(f.scope))
	for i, e := range f.scope {
		texts[i] = e.String()
	}
	return fmt.Sprintf("%s (%s)", scopeSetting, strings.Join(texts, ", "))
}
