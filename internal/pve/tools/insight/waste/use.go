package waste

import (
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// The reasons for which something is withheld.
const (
	reasonUnread     = "a guest that could use it was not read"
	reasonOtherNodes = "a guest of another node could use it; leave node out"
	reasonHidden     = "a hidden guest could use it"
	reasonChanging   = "a guest that could use it is being made, moved or given a disk; call again later"
	reasonBusy       = "the guest is locked, or a task is at work on it"
	reasonNoTasks    = "the tasks that could be at work on it were not seen"
	reasonFresh      = "it was made or written within the last 15 minutes"
	reasonTwin       = "it may be the disk of that name which a guest has on another storage or node"
	reasonStranded   = "a guest names such a disk on another storage or node, where none was seen, so this may be the only copy"
	reasonNameless   = "a guest has a device of the host by its number, which may be this one"
	reasonThinBase   = "LVM-thin does not tell whether linked clones were made of it"
	reasonReplica    = "it may be a replica, and the replication jobs were not read"
	reasonCutOff     = "half of the nodes or more are offline, and may have guests that the others do not know"
	reasonIDUnknown  = "it is not known that no guest has that id"
)

// use is a guest's reference to a volume.
type use struct {
	guestconf.Reference
	guest inventory.Guest
}

// index notes all that a guest refers to: now, after its next start, and in its snapshots.
func (j *judge) index(guest inventory.Guest) {
	settings := j.settings[guest.ID]
	var paths guestconf.Paths
	for _, config := range append([]guestconf.Config{settings.Current, settings.Next, {"lxc": j.raw[guest.ID]["lxc"]}}, j.saved[guest.ID]...) {
		for _, reference := range config.References() {
			if one := (use{reference, guest}); !slices.ContainsFunc(j.uses[reference.Name()], one.repeats) {
				j.uses[reference.Name()] = append(j.uses[reference.Name()], one)
			}
		}
		paths = append(paths, config.Paths()...)
	}
	if slices.Sort(paths); len(paths) > 0 {
		j.paths[guest.ID] = slices.Compact(paths)
	}
	if paths.Nameless() {
		j.nameless = append(j.nameless, guest)
	}
}

func (u use) repeats(other use) bool {
	return u.guest.ID == other.guest.ID && u.Reference == other.Reference
}

// claim is what the guests that were read say about a disk.
type claim struct {
	used bool
	// doubt is the reason why it may be used all the same.
	doubt string
	// twin is a guest's use of another volume that has the same name.
	twin *use
}

// claimOn passes over the uses that are excused. A guest that names such a disk elsewhere leaves this one unused only if its own is
// known to be another, and to be there: a guest that has been moved without its disk still needs it.
func (j *judge) claimOn(disk inventory.Located, excused func(use) bool) (c claim) {
	name := nameOf(disk)
	for _, u := range j.uses[name] {
		if excused(u) {
			continue
		}
		switch theirs, listed, missing := j.lookUp(u.Reference, u.guest.Node); {
		case theirs.At.Same(disk.At), j.replicates(u.guest.ID, disk.At):
			return claim{used: true}
		// Credentials that are shown no disks see neither of the two.
		case missing, !listed && disk.Content != "":
			c.doubt = reasonStranded
		case !disk.Differs(theirs, j.Now):
			c.doubt = reasonTwin
		default:
			c.twin = &u
		}
	}
	for id, paths := range j.paths {
		if guest, _ := j.Guest(id); !excused(use{guest: guest}) && paths.LeadTo(name) {
			return claim{used: true}
		}
	}
	// The parent of a file with snapshots in files of their own has that file's name in its own.
	c.used = slices.ContainsFunc(j.clones, func(clone inventory.Located) bool {
		return nameOf(clone) != name && !clone.At.Apart(disk.At) && guestconf.Paths{string(clone.Parent)}.LeadTo(name)
	})
	return c
}

func (f *Facts) replicates(id int, at inventory.Backing) bool {
	guest, _ := f.Guest(id)
	return at.HoldsReplica(guest.Node, f.replicas[id])
}

// reach says which guests could use a volume.
type reach struct {
	// node is empty where the guests of every node could. owner could wherever it is.
	node  string
	owner int
	// onlyVMs is for an ISO image, and folder for a volume that a container could mount by a raw key.
	onlyVMs, folder bool
}

func reachOfDisk(disk inventory.Located) reach {
	r := reach{folder: catalog.Pattern("subvol-*|basevol-*").Matches(nameOf(disk))}
	if disk.At.Confined() {
		r.node, r.owner = disk.At.Node, ownerOf(disk)
	}
	return r
}

func (f *Facts) reaches(guest inventory.Guest, r reach) bool {
	return (!r.onlyVMs || guest.Type == pve.VM) &&
		(r.node == "" || guest.Node == r.node || guest.ID == r.owner || slices.Contains(f.replicas[guest.ID], r.node))
}

// unread is a guest that may use more than was seen.
type unread struct {
	inventory.Guest
	reason string
	// onlyRaw says that all but its raw keys are known.
	onlyRaw bool
}

func (j *judge) unreadGuests() (guests []unread) {
	all := j.Guests
	if j.relisted != nil {
		all = slices.Concat(all, j.relisted.Guests)
	}
	for _, guest := range all {
		_, read := j.settings[guest.ID]
		snapshots, listed := j.snapshots[guest.ID]
		switch before, _ := j.Guest(guest.ID); {
		case before.Node != guest.Node, j.incomplete(guest.ID):
			guests = append(guests, unread{Guest: guest, reason: reasonChanging})
		case !j.inScope[guest.Node]:
			guests = append(guests, unread{Guest: guest, reason: reasonOtherNodes})
		case !read, !listed, len(j.saved[guest.ID]) < len(snapshots):
			guests = append(guests, unread{Guest: guest, reason: reasonUnread})
		case guest.Type == pve.Container && j.raw[guest.ID] == nil:
			guests = append(guests, unread{Guest: guest, reason: reasonUnread, onlyRaw: true})
		}
	}
	return guests
}

// unseenUser gives the reason why a guest may use a volume though none was seen to, or nothing where all that could were read.
func (j *judge) unseenUser(r reach) string {
	switch {
	case j.someHidden:
		return reasonHidden
	case j.relisted == nil:
		return reasonUnread
	case r.node == "" && j.mayBeCutOff():
		return reasonCutOff
	}
	for _, guest := range j.unread {
		if (r.folder || !guest.onlyRaw) && j.reaches(guest.Guest, r) {
			return guest.reason
		}
	}
	return ""
}

// mayBeCutOff says that the nodes which answer may be a minority, whose list of guests stands still.
func (f *Facts) mayBeCutOff() bool {
	online := slices.DeleteFunc(slices.Clone(f.Nodes), pve.Node.Offline)
	return 2*len(online) <= len(f.Nodes)
}

// incomplete says that a guest may be reading any volume which its settings do not name yet, as the source of an import or a restore.
func (j *judge) incomplete(id int) bool {
	return catalog.Pattern("create|import").Matches(j.lockOf(id)) || slices.ContainsFunc(j.working[id], func(task pve.Task) bool {
		return task.Running() && catalog.Pattern("*create|*restore|qmconfig|qmimport*").Matches(task.Type)
	})
}

func (f *Facts) lockOf(id int) string { return f.settings[id].Current["lock"] }

// mayMakeVolumes knows that a task which ended after the volumes were listed may have changed settings that were read before.
func (f *Facts) mayMakeVolumes(task pve.Task) bool {
	const clockSkew = 10 * time.Second
	return (task.Running() || task.End.After(f.Now.Add(-clockSkew))) && !task.Console() &&
		!catalog.Pattern("imgdel|*delsnapshot|*destroy|*stop|*shutdown").Matches(task.Type)
}

// unsettled gives the reason why a guest may be about to enter a volume of its own in its settings. A VM's disk is moved without a lock.
func (j *judge) unsettled(guest inventory.Guest) string {
	switch {
	case j.settings[guest.ID].Current.Busy(), len(j.working[guest.ID]) > 0:
		return reasonBusy
	case !j.history.Seen[guest.Node]:
		return reasonNoTasks
	}
	return ""
}
