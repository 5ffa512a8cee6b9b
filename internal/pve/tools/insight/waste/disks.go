package waste

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// suspect is a disk that no guest was seen to use.
type suspect struct {
	inventory.Located
	claim
	// entry is the unused setting that keeps it, if any does.
	entry use
	// everywhere says that its storage is shared, or that several nodes list it.
	everywhere bool
}

// ownerOf is the id under which a disk is filed, or zero.
func ownerOf(disk inventory.Located) int {
	owners, _ := guestconf.Owners(string(disk.ID))
	return cmp.Or(int(disk.VMID), cmp.Or(owners...))
}

// namedByProxmox is false for a volume that a person or another program has made, such as the CSI driver of Kubernetes.
func namedByProxmox(disk inventory.Located) bool {
	name := strings.TrimSuffix(nameOf(disk), path.Ext(nameOf(disk)))
	owners, _ := guestconf.Owners(string(disk.ID))
	return len(owners) == 1 && guestconf.IsID(owners[0]) &&
		catalog.Pattern("vm-#-disk-#|base-#-disk-#|subvol-#-disk-#|basevol-#-disk-#|vm-#-cloudinit|vm-#-state-@|vm-#-fleece-#").Matches(name)
}

func (j *judge) unclaimedDisks() []suspect {
	var unclaimed []suspect
	for _, s := range j.shelves {
		for _, disk := range s.disks {
			owner := ownerOf(disk)
			// The API does not show the section in which a VM keeps its fleecing images. Its next backup removes those that are left over.
			if _, exists := j.Guest(owner); exists && catalog.Pattern("vm-#-fleece-*").Matches(nameOf(disk)) || j.replicates(owner, disk.At) {
				continue
			}
			if c := j.claimOn(disk, func(use) bool { return false }); !c.used {
				unclaimed = append(unclaimed, suspect{Located: disk, claim: c})
			}
		}
	}
	return unclaimed
}

// doubtAbout gives the reason to withhold a disk, or nothing.
func (j *judge) doubtAbout(disk suspect) string {
	r := reachOfDisk(disk.Located)
	owner, exists := j.Guest(ownerOf(disk.Located))
	switch reason := cmp.Or(j.unseenUser(r), disk.doubt); {
	case reason != "":
		return reason
	case exists && j.unsettled(owner) != "":
		return j.unsettled(owner)
	case !exists && namedByProxmox(disk.Located) && !j.free[ownerOf(disk.Located)]:
		return reasonIDUnknown
	case disk.Used == nil && slices.ContainsFunc(j.nameless, func(guest inventory.Guest) bool { return j.reaches(guest, r) }):
		return reasonNameless
	case disk.At.Type == "lvmthin" && strings.HasPrefix(nameOf(disk.Located), "base-"):
		return reasonThinBase
	}
	return ""
}

func (j *judge) orphanedDisks() {
	type filing struct {
		place string
		owner int
	}
	var filings []filing
	groups, byName := map[filing][]suspect{}, map[string][]inventory.Located{}
	unclaimed := j.unclaimedDisks()
	for _, disk := range unclaimed {
		byName[nameOf(disk.Located)] = append(byName[nameOf(disk.Located)], disk.Located)
	}
	for _, disk := range unclaimed {
		// Of the views of what may be one volume, the first stands for all.
		views := slices.DeleteFunc(slices.Clone(byName[nameOf(disk.Located)]), func(other inventory.Located) bool { return disk.Differs(other, j.Now) })
		if views[0].At.Label() != disk.At.Label() {
			continue
		}
		reason := j.doubtAbout(disk)
		switch {
		case reason != "":
		case slices.ContainsFunc(views, func(view inventory.Located) bool { return view.Fresh(j.Now) }):
			reason = reasonFresh
		case disk.At.Type == "zfspool" && j.replicas == nil:
			reason = reasonReplica
		}
		if reason != "" {
			j.withhold(subjectOf(disk.Located), reason)
			continue
		}
		disk.everywhere = slices.ContainsFunc(views, func(view inventory.Located) bool { return view.At.Shared || view.At.Node != disk.At.Node })
		key := filing{placeOf(disk.At), ownerOf(disk.Located)}
		if groups[key] == nil {
			filings = append(filings, key)
		}
		groups[key] = append(groups[key], disk)
	}
	madeUp := j.madeUpIDs()
	for _, key := range filings {
		var foreign []inventory.Located
		for _, disk := range groups[key] {
			if namedByProxmox(disk.Located) && !madeUp[key.owner] {
				j.addOrphan(disk)
			} else {
				foreign = append(foreign, disk.Located)
			}
		}
		if len(foreign) > 0 {
			j.addForeign(fmt.Sprintf("%d on %s", key.owner, key.place), foreign)
		}
	}
}

// madeUpIDs are those that no guest has, and under which a person or a program keeps volumes.
func (j *judge) madeUpIDs() map[int]bool {
	ids := map[int]bool{}
	for _, s := range j.shelves {
		for _, disk := range s.disks {
			if _, exists := j.Guest(ownerOf(disk)); !exists && !namedByProxmox(disk) {
				ids[ownerOf(disk)] = true
			}
		}
	}
	return ids
}

func (j *judge) addOrphan(disk suspect) {
	owner, held := ownerOf(disk.Located), sizeOfDisk(disk.Located, 0)
	evidence := []string{held.String(), j.fateOf(owner)}
	if guest, exists := j.Guest(owner); disk.twin != nil {
		theirs, _, _ := j.lookUp(disk.twin.Reference, disk.twin.guest.Node)
		evidence[1] = fmt.Sprintf("%s has another of that name on %s, and no guest or snapshot refers to this one", disk.twin.guest.Label(), placeOf(theirs.At))
	} else if exists {
		evidence[1] = fmt.Sprintf("neither %s nor another guest or snapshot refers to it", guest.Label())
	} else {
		evidence[1] += ", and no guest or snapshot refers to it"
	}
	if disk.Used != nil && disk.Time > 0 {
		evidence = append(evidence, "last written "+j.ago(disk.Changed()))
	}
	condition := ifUnneeded(disk.everywhere)
	if disk.At.Type == "zfspool" {
		condition += ", and it is no copy by pve-zsync or the like"
	}
	j.Add(finding.Warning, "disk_orphaned", subjectOf(disk.Located), strings.Join(evidence, "; "), next(condition, j.deletion("delete_volume", disk.Located)))
	j.weigh(held.bytes)
}

// fateOf words what became of an id that no guest has.
func (j *judge) fateOf(id int) string {
	if at := j.deletionOf(id); at >= 0 {
		return fmt.Sprintf("guest %d was deleted %s", id, j.ago(j.history.Tasks[at].Start))
	}
	return fmt.Sprintf("this cluster has no guest %d", id)
}

func (j *judge) deletionOf(id int) int {
	return slices.IndexFunc(j.history.Tasks, func(task pve.Task) bool {
		return strings.HasSuffix(task.Type, "destroy") && task.Succeeded() && task.Guest() == id
	})
}

// addForeign gives neither a size nor a call: such volumes are often in use while no guest has them attached.
func (j *judge) addForeign(subject string, disks []inventory.Located) {
	var held size
	for _, disk := range disks {
		held = held.plus(sizeOfDisk(disk, 0))
	}
	j.Add(finding.Info, "disk_foreign", subject,
		fmt.Sprintf("%d volume(s) that no guest refers to, made by a person or a program such as a CSI driver; %s, not counted; one is %s", len(disks), held, nameOf(disks[0])),
		next("Ask whoever made them before you delete any; to list them", j.call("get_storage_content", "node", disks[0].At.Node, "storage", disks[0].At.ID)))
}

// detachedDisks lists the unused entries whose volume nothing else was seen to use. Proxmox would delete it from under another guest.
func (j *judge) detachedDisks() []suspect {
	var detached []suspect
	for _, guest := range j.Scope.Guests {
		for _, reference := range j.settings[guest.ID].Current.References() {
			if !guestconf.InFamily(reference.Key, "unused") {
				continue
			}
			entry := use{reference, guest}
			disk, _, missing := j.lookUp(reference, guest.Node)
			// Nothing is freed where the volume or its storage is gone, nor of a LUN.
			if missing || disk.At.Type == "" || strings.HasPrefix(disk.At.Type, "iscsi") {
				continue
			}
			if c := j.claimOn(disk, entry.repeats); !c.used {
				detached = append(detached, suspect{Located: disk, claim: c, entry: entry})
			}
		}
	}
	return detached
}

func (j *judge) unusedDisks() {
	for _, disk := range j.detachedDisks() {
		guest := disk.entry.guest
		subject := guest.Label() + " " + disk.entry.Key
		if reason := cmp.Or(j.doubtAbout(disk), j.unsettled(guest)); reason != "" {
			j.withhold(subject, reason)
			continue
		}
		calls := []string{j.call("delete_unused_disk", "vmid", strconv.Itoa(guest.ID), "disk", disk.entry.Key)}
		if ownerOf(disk.Located) != guest.ID { // Proxmox then only drops the entry.
			calls = append(calls, j.deletion("delete_volume", disk.Located))
		}
		condition := ifUnneeded(disk.At.Shared && len(calls) > 1) + j.onceUnlocked(guest)
		if j.protected(guest) {
			condition += ", once the guest's protection is lifted"
		}
		held := sizeOfDisk(disk.Located, 0)
		j.Add(finding.Info, "disk_unused", subject, fmt.Sprintf("%s; %s is detached, and no other guest or snapshot refers to it", held, disk.ID), next(condition, calls...))
		j.weigh(held.bytes)
	}
}

func (f *Facts) protected(guest inventory.Guest) bool {
	return guestconf.IsOn(f.settings[guest.ID].Current["protection"])
}

// onceUnlocked ends the condition of a call that a guest's lock would make fail.
func (f *Facts) onceUnlocked(guest inventory.Guest) string {
	if lock := f.lockOf(guest.ID); lock != "" {
		return ", once the guest is no longer locked (" + lock + ")"
	}
	return ""
}
