package waste

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	oldTemplate = 180 * finding.Day
	// mostCalls keeps a finding short. Once those are made, the next answer names the following ones.
	mostCalls = 3
)

// copiesOf groups the chosen ISO images or templates by their id, so that a storage's copies on all nodes are one group.
func (j *judge) copiesOf(content string, chosen func(*shelf, inventory.Located) bool) [][]inventory.Located {
	groups, seen := map[string][]inventory.Located{}, map[string][]inventory.Located{}
	for _, s := range j.shelves {
		for _, file := range s.media {
			name := nameOf(file)
			if string(file.Content) != content || !chosen(s, file) || slices.ContainsFunc(seen[name], func(other inventory.Located) bool { return sameFile(file, other) }) {
				continue
			}
			seen[name], groups[string(file.ID)] = append(seen[name], file), append(groups[string(file.ID)], file)
		}
	}
	var copies [][]inventory.Located
	for _, id := range slices.Sorted(maps.Keys(groups)) {
		copies = append(copies, groups[id])
	}
	return copies
}

// unmountedISOs goes by the file's name alone: a VM that mounts it on one node needs it on each that it moves to.
func (j *judge) unmountedISOs() [][]inventory.Located {
	paths := slices.Concat(slices.Collect(maps.Values(j.paths))...)
	return j.copiesOf("iso", func(_ *shelf, iso inventory.Located) bool {
		return len(j.uses[nameOf(iso)]) == 0 && !paths.LeadTo(nameOf(iso))
	})
}

func (j *judge) unusedISOs() {
	for _, copies := range j.unmountedISOs() {
		subject, evidence, step, bytes := j.describe(copies, "no VM or snapshot has it in a drive")
		if reason := j.unseenUser(reach{onlyVMs: true}); reason != "" {
			j.withhold(subject, reason)
			continue
		}
		j.Add(finding.Info, "iso_unused", subject, evidence, step)
		j.weigh(bytes)
	}
}

// oldTemplates goes by age and version, since a container keeps nothing of the template that it was made from.
func (j *judge) oldTemplates() {
	successors := map[string]string{}
	for _, copies := range j.copiesOf("vztmpl", func(s *shelf, template inventory.Located) bool {
		at := slices.IndexFunc(s.media, func(other inventory.Located) bool {
			return other.Content == "vztmpl" && supersedes(nameOf(other), nameOf(template))
		})
		if at >= 0 {
			successors[template.At.Label()+string(template.ID)] = nameOf(s.media[at])
		}
		return at >= 0 || template.Time > 0 && j.Now.Sub(template.Changed()) > oldTemplate
	}) {
		why := "no container needs it once it is made"
		if successor := successors[copies[0].At.Label()+string(copies[0].ID)]; successor != "" {
			why = successor + " is newer"
		}
		subject, evidence, step, bytes := j.describe(copies, why)
		j.Add(finding.Info, "template_old", subject, evidence, step)
		j.weigh(bytes)
	}
}

// supersedes compares names of the form SYSTEM_VERSION_ARCHITECTURE.tar.zst.
func supersedes(newer, older string) bool {
	parts := func(name string) []string {
		stem, _, _ := strings.Cut(name, ".tar")
		return strings.Split(stem, "_")
	}
	a, b := parts(newer), parts(older)
	return len(a) == 3 && len(b) == 3 && a[0] == b[0] && a[2] == b[2] && shape.CompareNames(a[1], b[1]) > 0
}

// describe words a finding about the copies of a file.
func (j *judge) describe(copies []inventory.Located, why string) (subject, evidence, step string, bytes int64) {
	var held size
	var nodes, calls []string
	newest := copies[0]
	for _, file := range copies {
		held = held.plus(size{bytes: int64(file.Size), unknown: file.Size == 0})
		nodes, calls = append(nodes, file.At.Node), append(calls, j.deletion("delete_volume", file))
		if file.Time > newest.Time {
			newest = file
		}
	}
	evidence, condition := held.String(), "If it is not needed again"
	if newest.At.Shared {
		condition = "Only if no other cluster uses this storage, and it is not needed again"
	} else {
		evidence += " on " + shape.Some(nodes)
	}
	if evidence += "; " + why; newest.Time > 0 {
		evidence += "; stored " + j.ago(newest.Changed())
	}
	return nameOf(newest) + " on " + newest.At.ID, evidence, next(condition, firstOf(calls)...), held.bytes
}

func firstOf(calls []string) []string {
	if len(calls) <= mostCalls {
		return calls
	}
	return append(calls[:mostCalls:mostCalls], fmt.Sprintf("and %d more, which find_waste then names", len(calls)-mostCalls))
}
