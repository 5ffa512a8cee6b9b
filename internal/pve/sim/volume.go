package sim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Volume is a disk, an archive, an image or another file in a storage.
type Volume struct {
	// ID is storage:name, as in local:iso/debian.iso.
	ID string
	// Node holds it, in a storage that is not shared.
	Node            string
	Content, Format string
	Size            int64
	// Written is how much of a disk in a file holds data. Zero means all.
	Written int64
	// VMID is the guest that owns it, or of which it is a backup.
	VMID    int
	Created time.Time
	// Parent is the template's disk behind a linked clone.
	Parent string

	Notes     string
	Protected bool
	// Verification is ok or failed, for a backup that a backup server has verified.
	Verification string
	// Saved is the guest as a backup holds it.
	Saved *Guest
	// Foreign is the VM in an OVA, or behind a .vmx of ESXi.
	Foreign *ForeignVM
}

// AddVolume adds a volume. The result can be changed until the next request.
func (st *Storage) AddVolume(v Volume) *Volume {
	if st.Shared {
		v.Node = ""
	}
	if v.Created.IsZero() {
		v.Created = time.Now().AddDate(0, -2, 0)
	}
	if !st.isThin() {
		st.On(v.Node).Used += v.Size
	}
	st.Volumes = append(st.Volumes, &v)
	return &v
}

func (st *Storage) removeVolume(v *Volume) {
	if space := st.On(v.Node); !st.isThin() {
		space.Used = max(0, space.Used-v.Size)
	}
	st.Volumes = without(st.Volumes, v)
}

func (v *Volume) isOn(node string) bool { return v.Node == "" || v.Node == node }

func (st *Storage) volume(id, node string) *Volume {
	return find(st.Volumes, func(v *Volume) bool { return v.ID == id && v.isOn(node) })
}

// findVolume returns nil for a volume that the node does not have.
func (s *State) findVolume(id, node string) (*Storage, *Volume) {
	storage, _, _ := strings.Cut(id, ":")
	st := s.Storage(storage)
	if st == nil {
		return nil, nil
	}
	return st, st.volume(id, node)
}

// checkVolumeAccess passes the guest's own volumes, and one that does not exist, which its user finds out later.
func (c *call) checkVolumeAccess(id string, g *Guest) error {
	if st, v := c.state.findVolume(id, g.Node); v != nil && v.VMID != g.ID {
		return c.checkAccessTo(st, v)
	}
	return nil
}

// checkAccessTo is why an auditor sees neither backups nor disks.
func (c *call) checkAccessTo(st *Storage, v *Volume) error {
	owner := "/vms/" + strconv.Itoa(v.VMID)
	switch {
	case c.may(st.aclPath(), "Datastore.Allocate"):
		return nil
	case oneOf(v.Content, "iso vztmpl import"):
		return c.require(st.aclPath(), "Datastore.AllocateSpace", "Datastore.Audit")
	case v.Content == "backup":
		return firstError(c.require(st.aclPath(), "Datastore.AllocateSpace"), c.require(owner, "VM.Backup"))
	case v.VMID != 0:
		return firstError(c.require(st.aclPath(), "Datastore.Audit"), c.require(owner, "VM.Config.Disk"))
	default:
		return c.require(st.aclPath(), "Datastore.Allocate")
	}
}

func (v *Volume) isDisk() bool { return oneOf(v.Content, "images rootdir") }

// contentOf goes by the guest that has a disk's id now, so what a deleted container has left passes for a VM's image.
func (s *State) contentOf(v *Volume) string {
	if !v.isDisk() {
		return v.Content
	}
	return cmp.Or(s.Guests[v.VMID], &Guest{Type: QEMU}).contentType()
}

// describeDisk adds what only some types of storage tell, and takes away what they do not.
func (st *Storage) describeDisk(row object, v *Volume) {
	_, base, _ := strings.Cut(v.Parent, ":")
	switch {
	case st.holdsFiles():
		row["used"] = cmp.Or(v.Written, v.Size)
		setIf(row, "parent", either(base == "", "", "../"+base))
	case oneOf(st.Type, "lvm lvmthin"):
		row["ctime"] = strconv.FormatInt(v.Created.Unix(), 10)
	default:
		delete(row, "ctime")
		setIf(row, "parent", either(base == "", "", base+"@__base__"))
	}
}

func listVolumes(c *call, st *Storage) (any, error) {
	var rows []object
	for _, v := range st.Volumes {
		content := c.state.contentOf(v)
		if v.isDisk() && !slices.Contains(st.Content, content) {
			continue
		}
		if !v.isOn(c.node.Name) || content != cmp.Or(c.text("content"), content) || v.VMID != c.number("vmid", v.VMID) || c.checkAccessTo(st, v) != nil {
			continue
		}
		row := object{"volid": v.ID, "content": content, "format": v.Format, "size": v.Size, "ctime": v.Created.Unix()}
		if v.Format == "vmx" {
			row["name"] = v.Foreign.Settings["name"]
			delete(row, "ctime")
		}
		if v.isDisk() {
			st.describeDisk(row, v)
		}
		setIf(row, "vmid", v.VMID)
		setIf(row, "notes", firstLine(v.Notes))
		setIf(row, "protected", bit(v.Protected))
		if v.Saved != nil {
			row["subtype"] = v.Saved.Type
		}
		if v.Verification != "" {
			row["verification"] = object{"state": v.Verification, "upid": "UPID:pbs:00000400:00000400:00000001:00000001:verify::root@pam:"}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func allocateVolume(c *call, st *Storage) (any, error) {
	vmid, name, size := c.number("vmid", 0), c.text("filename"), c.text("size")
	if !strings.ContainsAny(size, "MG") {
		size += "K"
	}
	if st.holdsFiles() {
		name = strconv.Itoa(vmid) + "/" + name
	}
	id := st.ID + ":" + name
	if st.volume(id, c.node.Name) != nil {
		return nil, fail("disk image '%s' already exists", st.pathOf(id))
	}
	if err := st.checkRoom(c.node.Name, parseSize(size)); err != nil {
		return nil, err
	}
	st.AddVolume(Volume{ID: id, Node: c.node.Name, VMID: vmid, Size: parseSize(size), Content: "images", Format: drive{volume: id}.format(), Created: c.now})
	return id, nil
}

// onVolume makes a handler for the volume in the path, which may come with or without its storage.
func onVolume(handle func(*call, *Storage, *Volume) (any, error)) handler {
	return onStorage(func(c *call, st *Storage) (any, error) {
		id := c.text("volume")
		if storage, _, ok := strings.Cut(id, ":"); !ok || strings.Contains(storage, "/") {
			id = st.ID + ":" + id
		} else if storage != st.ID {
			return nil, badParam("volume", "storage ID mismatch (%s != %s)", storage, st.ID)
		}
		v := st.volume(id, c.node.Name)
		if v == nil {
			return nil, fail("volume '%s' does not exist", id)
		}
		if err := c.checkAccessTo(st, v); err != nil {
			return nil, err
		}
		return handle(c, st, v)
	})
}

func readVolume(_ *call, st *Storage, v *Volume) (any, error) {
	info := object{"path": st.pathOf(v.ID), "format": v.Format, "size": v.Size, "used": cmp.Or(v.Written, v.Size)}
	setIf(info, "notes", v.Notes)
	if v.Content == "backup" {
		info["protected"] = bit(v.Protected)
	}
	return info, nil
}

func updateVolume(c *call, _ *Storage, v *Volume) (any, error) {
	if v.Content != "backup" {
		return nil, fail("only backups support attributes")
	}
	v.Notes = c.textOr("notes", v.Notes)
	v.Protected = c.flagOr("protected", v.Protected)
	return nil, nil
}

func deleteVolume(c *call, st *Storage, v *Volume) (any, error) {
	if err := c.requireIf(v.Content != "backup", st.aclPath(), "Datastore.Allocate"); err != nil {
		return nil, err
	}
	id := st.ID
	if v.VMID != 0 {
		id = strconv.Itoa(v.VMID) + "@" + st.ID
	}
	return c.startTaskOrWait(job{kind: "imgdel", id: id, finish: func(t *Task) error {
		if v.Protected {
			return fail("cannot remove protected volume '%s' on '%s'", strings.TrimPrefix(v.ID, st.ID+":"), st.ID)
		}
		if err := st.checkNoClones(v); err != nil {
			return err
		}
		st.removeVolume(v)
		t.logf("Removed volume '%s'", v.ID)
		return nil
	}}, "delay")
}

// checkNoClones keeps the base of linked clones. LVM-thin clones outlive theirs.
func (st *Storage) checkNoClones(base *Volume) error {
	cloned := slices.ContainsFunc(st.Volumes, func(v *Volume) bool { return v.Parent == base.ID })
	return failIf(cloned && st.Type != "lvmthin", "base volume '%s' is still in use by linked cloned", base.ID)
}

// pathOf is where a node finds a volume.
func (st *Storage) pathOf(id string) string {
	_, name, _ := strings.Cut(id, ":")
	if !st.holdsFiles() {
		return "/dev/" + st.ID + "/" + name
	}
	kind, file, _ := strings.Cut(name, "/")
	folders := map[string]string{"iso": "template/iso", "vztmpl": "template/cache", "backup": "dump", "import": "import", "snippets": "snippets"}
	return cmp.Or(st.Settings["path"], "/mnt/pve/"+st.ID) + "/" + cmp.Or(folders[kind], "images/"+kind) + "/" + file
}
