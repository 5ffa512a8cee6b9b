package waste

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// stillBackedUp is the age of an archive up to which a weekly job may still be writing its kind.
const stillBackedUp = 8 * finding.Day

// seriesOf gives the type and the id by which a prune groups an archive. The id is zero for one that somebody has renamed, and so means to keep.
func seriesOf(archive inventory.Located) (kind string, id int) {
	_, name, _ := strings.Cut(string(archive.ID), ":")
	stem, extension, _ := strings.Cut(name, ".")
	var parts []string
	switch {
	case catalog.Pattern("backup/vzdump-@-#-#_#_#-#_#_#").Matches(stem) && catalog.Pattern("vma|vma.@|tar|tar.@|tgz").Matches(extension):
		parts = strings.Split(name, "-")
	case catalog.Pattern("backup/@/#/*").Matches(name):
		parts = strings.Split(name, "/")
	default:
		return "", 0
	}
	if id, _ = strconv.Atoi(parts[2]); !guestconf.IsID(id) {
		return "", 0
	}
	return parts[1], id
}

// archiveSet is what one storage holds of an id that no guest has.
type archiveSet struct {
	id int
	at inventory.Backing
	// archives are the newest first, and lack the protected.
	archives  []inventory.Located
	protected int
	// everywhere says that the storage is shared, or that several nodes list them.
	everywhere bool
}

func (j *judge) archiveSets() []*archiveSet {
	type view struct {
		inventory.Located
		set *archiveSet
	}
	var sets []*archiveSet
	seen := map[string][]view{}
	for _, s := range j.shelves {
		byID := map[int]*archiveSet{}
		for _, archive := range s.archives {
			_, name, _ := strings.Cut(string(archive.ID), ":")
			if at := slices.IndexFunc(seen[name], func(other view) bool { return sameFile(archive, other.Located) }); at >= 0 {
				first := seen[name][at]
				first.set.everywhere = first.set.everywhere || s.Shared || s.Node != first.At.Node
				continue
			}
			_, id := seriesOf(archive)
			if byID[id] == nil {
				byID[id] = &archiveSet{id: id, at: s.Backing, everywhere: s.Shared}
			}
			set := byID[id]
			if seen[name] = append(seen[name], view{archive, set}); archive.Protected {
				set.protected++
			} else {
				set.archives = append(set.archives, archive)
			}
		}
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			if set := byID[id]; len(set.archives) > 0 {
				slices.SortFunc(set.archives, func(a, b inventory.Located) int { return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(b.ID, a.ID)) })
				sets = append(sets, set)
			}
		}
	}
	return sets
}

func (j *judge) orphanedArchives() {
	// A restore's task does not name its archive.
	restoring := slices.ContainsFunc(j.history.Tasks, func(task pve.Task) bool { return task.Running() && strings.HasSuffix(task.Type, "restore") })
	for _, set := range j.archiveSets() {
		switch subject := fmt.Sprintf("%d on %s", set.id, placeOf(set.at)); {
		case !j.free[set.id]:
			j.withhold("archives of "+subject, reasonIDUnknown)
		case set.everywhere && j.mayBeCutOff():
			j.withhold("archives of "+subject, reasonCutOff)
		case restoring:
			j.withhold("archives of "+subject, "a restore is running, which may read one; call again later")
		default:
			j.addArchives(subject, set)
		}
	}
}

func (j *judge) addArchives(subject string, set *archiveSet) {
	var held size
	for _, archive := range set.archives {
		held = held.plus(size{bytes: int64(archive.Size), unknown: archive.Size == 0})
	}
	newest := set.archives[0]
	amount := held.String()
	if set.at.Type == "pbs" {
		amount, held = finding.Size(held.bytes)+" before deduplication, so the space is not known", size{}
	}
	evidence := []string{amount, j.fateOf(set.id), fmt.Sprintf("%d archive(s)", len(set.archives))}
	if newest.Time > 0 {
		evidence[2] += ", the last made " + j.ago(newest.Changed())
	}
	if set.protected > 0 {
		evidence = append(evidence, fmt.Sprintf("%d protected stay", set.protected))
	}
	if newest.Notes != "" {
		const longestNotes = 40
		evidence = append(evidence, "notes: "+shape.Shorten(string(newest.Notes), longestNotes))
	}
	condition := ifUnneeded(set.everywhere)
	switch recent := j.Now.Sub(newest.Changed()) < stillBackedUp; {
	case recent && set.everywhere && j.deletionOf(set.id) < 0:
		condition = "They are recent, so another cluster may well be making them. " + condition
	case recent:
		condition = "They are recent, and the only way to get the guest back. " + condition
	}
	j.Add(finding.Info, "backup_orphaned", subject, strings.Join(evidence, "; "), next(condition, j.removalOf(set)...))
	j.weigh(held.bytes)
}

// removalOf knows that a prune cannot remove the newest archive of a VM, nor that of a container with the same id.
func (j *judge) removalOf(set *archiveSet) (calls []string) {
	kinds := map[string]bool{}
	for _, archive := range set.archives {
		if kind, _ := seriesOf(archive); !kinds[kind] {
			kinds[kind], calls = true, append(calls, j.deletion("delete_backup", archive))
		}
	}
	if len(calls) < len(set.archives) {
		calls = slices.Insert(calls, 0, j.call("prune_backups", "storage", set.at.ID, "vmid", strconv.Itoa(set.id), "keep", "keep-last=1", "node", ownNode(set.at)))
	}
	return calls
}
