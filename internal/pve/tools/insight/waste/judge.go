package waste

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// Withheld is something that no guest was seen to use, and that is not reported for a doubt.
type Withheld struct{ Subject, Reason string }

type judge struct {
	*Facts
	finding.List
	withheld []Withheld

	inScope map[string]bool
	// uses are by the volume's file name; paths and working by guest.
	uses    map[string][]use
	paths   map[int]guestconf.Paths
	working map[int][]pve.Task
	// nameless are the guests with a device that may be any volume, and clones the volumes that have a parent.
	nameless   []inventory.Guest
	clones     []inventory.Located
	unread     []unread
	someHidden bool
}

func newJudge(f *Facts) *judge {
	j := &judge{
		Facts: f, inScope: map[string]bool{}, uses: map[string][]use{}, paths: map[int]guestconf.Paths{},
		working: map[int][]pve.Task{}, someHidden: !f.allVisible || slices.Contains(slices.Collect(maps.Values(f.free)), false),
	}
	for _, node := range f.Scope.Nodes {
		j.inScope[node.Name] = true
	}
	for _, guest := range f.Scope.Guests {
		j.index(guest)
	}
	for _, task := range f.history.Tasks {
		if f.mayMakeVolumes(task) {
			for _, id := range task.Guests() {
				j.working[id] = append(j.working[id], task)
			}
		}
	}
	for _, s := range f.shelves {
		j.clones = append(j.clones, slices.DeleteFunc(slices.Clone(s.disks), func(disk inventory.Located) bool { return disk.Parent == "" })...)
	}
	j.unread = j.unreadGuests()
	return j
}

// Judge finds the waste. No two findings count the same bytes.
func Judge(f *Facts) (finding.List, []Withheld) {
	j := newJudge(f)
	j.orphanedDisks()
	j.unusedDisks()
	j.oldSnapshots()
	j.orphanedArchives()
	j.unusedISOs()
	j.oldTemplates()
	j.guestsLongOff()
	return j.List, j.withheld
}

// suspects is what the present settings do not account for, and so what further reads must settle.
type suspects struct {
	reaches []reach
	// goneIDs are the ids of disks, and then of archives, that no guest was seen to have.
	goneIDs []int
}

func (j *judge) suspects() suspects {
	var s suspects
	reaches, asked := map[reach]bool{}, map[int]bool{}
	ask := func(id int) {
		if _, exists := j.Guest(id); !exists && guestconf.IsID(id) && !asked[id] {
			asked[id], s.goneIDs = true, append(s.goneIDs, id)
		}
	}
	for _, disk := range j.unclaimedDisks() {
		reaches[reachOfDisk(disk.Located)] = true
		ask(ownerOf(disk.Located))
	}
	for _, disk := range j.detachedDisks() {
		reaches[reachOfDisk(disk.Located)] = true
		ask(ownerOf(disk.Located))
	}
	if len(j.unmountedISOs()) > 0 {
		reaches[reach{onlyVMs: true}] = true
	}
	for _, set := range j.archiveSets() {
		ask(set.id)
	}
	s.reaches = slices.Collect(maps.Keys(reaches))
	return s
}

// weigh gives the newest finding its size.
func (j *judge) weigh(bytes int64) { j.List[len(j.List)-1].Bytes = finding.GiB(bytes) }

func (j *judge) withhold(subject, reason string) {
	j.withheld = append(j.withheld, Withheld{subject, reason})
}

func (j *judge) ago(then time.Time) string { return finding.Span(j.Now.Sub(then)) + " ago" }

// placeOf has the storage and the node as words of their own, so that an owner can accept all findings on either.
func placeOf(at inventory.Backing) string {
	if at.Shared {
		return at.ID
	}
	return at.ID + " of " + at.Node
}

func subjectOf(volume inventory.Located) string { return nameOf(volume) + " on " + placeOf(volume.At) }

// call words a call of a tool, with its arguments as names and values in turn. One without a value is left out.
func (j *judge) call(tool string, arguments ...string) string {
	words := []string{tool}
	for pair := range slices.Chunk(append(arguments, "cluster", j.Scope.Cluster), 2) {
		if pair[1] != "" {
			words = append(words, pair[0]+"="+shape.ShellWord(pair[1]))
		}
	}
	return strings.Join(words, " ")
}

// deletion is the call of delete_volume or delete_backup, or a command for a name with a blank, which no path of the API matches.
func (j *judge) deletion(tool string, volume inventory.Located) string {
	if id := string(volume.ID); strings.ContainsFunc(id, unicode.IsSpace) {
		return "run pvesm free " + shape.ShellWord(client.RepairText(id)) + " on " + volume.At.Node
	}
	return j.call(tool, "volid", string(volume.ID), "node", ownNode(volume.At))
}

// ownNode is empty for a shared storage, which a call reaches through any.
func ownNode(at inventory.Backing) string {
	if at.Shared {
		return ""
	}
	return at.Node
}

// next words a step: the condition, then the calls in their order.
func next(condition string, calls ...string) string {
	return condition + ": " + strings.Join(calls, "; ")
}

// ifUnneeded is the condition for deleting data. On a shared storage, no call can tell who else writes to it.
func ifUnneeded(shared bool) string {
	if shared {
		return "Only if no other cluster uses this storage, and nobody needs the data"
	}
	return "If nobody needs the data"
}

// Totals adds findings up.
type Totals struct {
	Bytes   finding.GiB `json:"total_gib"`
	ByCheck []Subtotal  `json:"by_check,omitempty"`
	Caveat  string      `json:"sizes,omitempty"`
}

// Subtotal adds up the findings of one check.
type Subtotal struct {
	Check    string      `json:"check"`
	Findings int         `json:"findings"`
	Bytes    finding.GiB `json:"gib,omitzero"`
}

// Sum puts the check that frees the most first.
func Sum(findings finding.List) (t Totals) {
	for _, found := range findings {
		at := slices.IndexFunc(t.ByCheck, func(s Subtotal) bool { return s.Check == found.Check })
		if at < 0 {
			at, t.ByCheck = len(t.ByCheck), append(t.ByCheck, Subtotal{Check: found.Check})
		}
		t.ByCheck[at].Findings++
		t.ByCheck[at].Bytes += found.Bytes
		t.Bytes += found.Bytes
		t.Caveat = "a provisioned size counts in full, though less may be freed; one that is not known counts as 0"
	}
	slices.SortStableFunc(t.ByCheck, func(a, b Subtotal) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return t
}
