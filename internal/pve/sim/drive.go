package sim

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// drive is a disk, CD-ROM, mount point or unused volume in a guest's configuration.
type drive struct {
	key string
	// volume is storage:name, or else a host path, "none" or "cdrom".
	volume  string
	options Settings
}

func isDriveKey(key string) bool {
	return key == "rootfs" || inFamily(key, "ide", "sata", "scsi", "virtio", "efidisk", "tpmstate", "mp", "unused")
}

func parseDrive(key, value string) drive {
	d := drive{key: key, options: properties(value)}
	for _, name := range []string{"", "file", "volume"} {
		d.volume = cmp.Or(d.volume, d.options[name])
		delete(d.options, name)
	}
	return d
}

func (d drive) String() string {
	return strings.TrimSuffix(d.volume+","+d.options.propertyString(""), ",")
}

// storage is empty where the drive is not a volume.
func (d drive) storage() string {
	if storage, _, ok := strings.Cut(d.volume, ":"); ok && !d.isHostPath() {
		return storage
	}
	return ""
}

func (d drive) isHostPath() bool  { return strings.HasPrefix(d.volume, "/") }
func (d drive) isCloudInit() bool { return strings.Contains(d.volume, "cloudinit") }
func (d drive) isCDROM() bool     { return d.options["media"] == "cdrom" || d.isCloudInit() }
func (d drive) isUnused() bool    { return inFamily(d.key, "unused") }
func (d drive) size() int64       { return parseSize(d.options["size"]) }

func (d drive) isReplicated() bool { return truthy(cmp.Or(d.options["replicate"], "1")) }

func (d drive) format() string { return either(path.Ext(d.volume) == ".qcow2", "qcow2", "raw") }

// isOwn reports whether the volume is copied, moved and deleted with its guest.
func (d drive) isOwn() bool { return d.storage() != "" && (!d.isCDROM() || d.isCloudInit()) }

func drivesOf(config Settings) []drive {
	return each(where(sortedKeys(config), isDriveKey), func(key string) drive { return parseDrive(key, config[key]) })
}

func (g *Guest) drives() []drive { return drivesOf(g.Config) }

func (g *Guest) ownDrives() []drive { return where(g.drives(), drive.isOwn) }

// keepUnused enters a volume under the first free unused key.
func (g *Guest) keepUnused(volume string) {
	for i := 0; ; i++ {
		if key := "unused" + strconv.Itoa(i); g.Config[key] == "" {
			g.Config[key] = volume
			return
		}
	}
}

func (g *Guest) diskVolume(id string, size int64) Volume {
	return Volume{ID: id, Node: g.Node, VMID: g.ID, Size: size, Content: g.contentType(), Format: drive{volume: id}.format()}
}

func (g *Guest) contentType() string { return pick(g.Type, "images", "rootdir") }

// parseSize reads 32G, 1.5T or a number of bytes. It gives zero for anything else.
func parseSize(text string) int64 {
	number := strings.TrimRight(text, "KMGT")
	amount, _ := strconv.ParseFloat(number, 64)
	if unit := text[len(number):]; unit != "" {
		amount *= float64(KiB << (10 * strings.IndexByte("KMGT", unit[0])))
	}
	return int64(amount)
}

func formatSize(size int64) string {
	unit := ""
	for _, next := range "KMGT" {
		if size == 0 || size%1024 != 0 {
			break
		}
		size, unit = size/1024, string(next)
	}
	return strconv.FormatInt(size, 10) + unit
}

// allocate gives a drive a new volume of the guest's, on a storage of the guest's node.
func (s *Sim) allocate(g *Guest, d drive, storage string, size int64) (drive, error) {
	st, err := s.state.storageFor(storage, g.Node, g.contentType())
	if err != nil {
		return d, err
	}
	if err := st.checkRoom(g.Node, size); err != nil {
		return d, err
	}
	// A copy keeps the format of its source where the storage offers it, and a cloud-init drive is qcow2 there.
	format := d.options["format"]
	if format == "" && st.offers("qcow2") && (path.Ext(d.volume) == ".qcow2" || d.isCloudInit()) {
		format = "qcow2"
	}
	if format != "" && !st.offers(format) {
		return d, fail("unsupported format '%s'", format)
	}
	id := st.diskID(g.ID, either(d.isCloudInit(), "cloudinit", st.freeDiskName(g)), format)
	v := g.diskVolume(id, size)
	v.Created = s.now
	st.AddVolume(v)

	d.volume, d.options = id, maps.Clone(d.options)
	delete(d.options, "format")
	if d.isCloudInit() {
		d.options["media"] = "cdrom"
	} else if !d.isUnused() {
		d.options["size"] = formatSize(size)
	}
	return d, nil
}

// freeDiskName has the lowest number that none of the guest's disks has there, whatever its format.
func (st *Storage) freeDiskName(g *Guest) string {
	for i := 0; ; i++ {
		name := fmt.Sprint("disk-", i)
		if !slices.ContainsFunc(st.Volumes, func(v *Volume) bool {
			return v.isOn(g.Node) && strings.Contains(v.ID+".", "-"+g.id()+"-"+name+".")
		}) {
			return name
		}
	}
}

// free deletes a drive's volume, if the guest owns it.
func (s *State) free(g *Guest, d drive) {
	if st, v := s.findVolume(d.volume, g.Node); v != nil && d.isOwn() && v.VMID == g.ID {
		st.removeVolume(v)
	}
}

// copyDrives gives a guest volumes of its own for those that its configuration names, on a storage
// or, where that is empty, on each one's own. Unused volumes are dropped. A failure leaves none behind.
func (c *call) copyDrives(g *Guest, storage string, copied func(from, to drive)) error {
	sources := g.ownDrives()
	for _, d := range sources {
		delete(g.Config, d.key)
	}
	for _, d := range sources {
		if d.isUnused() {
			continue
		}
		if d.options["format"] = c.text("format"); d.key == "tpmstate0" && c.version < 9 {
			d.options["format"] = "raw"
		}
		fresh, err := c.allocate(g, d, cmp.Or(storage, d.storage()), d.size())
		if err != nil {
			c.state.freeDrives(g)
			return err
		}
		g.Config[d.key] = fresh.String()
		copied(d, fresh)
	}
	return nil
}

func (s *State) freeDrives(g *Guest) {
	for _, d := range g.ownDrives() {
		s.free(g, d)
		delete(g.Config, d.key)
	}
	for _, snapshot := range g.Snapshots {
		s.freeMemory(g, snapshot)
	}
}
