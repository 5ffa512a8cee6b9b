package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// change is a checked edit of a guest's configuration.
type change struct {
	set             Settings
	deleted, revert []string
	// force deletes the volumes of deleted disks in place of keeping them unused.
	force bool
}

func (c *call) checkedChange(g *Guest, deleted []string) (change, error) {
	ch := change{
		set:     c.settings("revert", "skiplock", "force", "background_delay", "import-working-storage", "idlist"),
		deleted: deleted, revert: c.list("revert"), force: c.flag("force"),
	}
	if len(ch.set)+len(ch.deleted)+len(ch.revert) == 0 {
		return ch, fail("no options specified")
	}
	for _, key := range ch.deleted {
		if _, set := ch.set[key]; set {
			return ch, badParam("delete", "you can't use '-%s' and -delete %[1]s' at the same time", key)
		}
		if c.operation(g.configWriter()).Param(key) == nil {
			return ch, badParam("delete", "unknown option '%s'", key)
		}
		if err := c.checkKeyPrivilege(g, key, g.Config[key]); err != nil {
			return ch, err
		}
		if isDriveKey(key) && !parseDrive(key, g.Config[key]).isCDROM() {
			if err := g.checkUnprotected(fmt.Sprintf("can't remove %s drive '%s'", g.label(), key)); err != nil {
				return ch, err
			}
		}
	}
	return ch, c.checkSettings(g, ch.set)
}

func (c *call) checkGuestDigest(g *Guest) error {
	err := c.checkDigest(g.digest())
	if err != nil && g.Type == QEMU {
		return fail("checksum mismatch (file change by other user?)")
	}
	return err
}

func updateConfig(c *call, g *Guest) (any, error) { return nil, c.edit(g, c.list("delete")) }

func unlinkDisks(c *call, g *Guest) (any, error) { return nil, c.edit(g, c.list("idlist")) }

func (c *call) edit(g *Guest, deleted []string) error {
	ch, err := c.checkedChange(g, deleted)
	if err := firstError(err, c.checkGuestDigest(g), c.checkWritable(g)); err != nil {
		return err
	}
	if g.Type == QEMU {
		c.logToCluster(nil, "%s", ch.logLine(g))
	}
	return c.apply(g, ch)
}

// logLine is what a VM's change is logged as before it is made. That of a container is not.
func (ch change) logLine(g *Guest) string {
	shown := maps.Clone(ch.set)
	if shown["cipassword"] != "" {
		shown["cipassword"] = "<hidden>"
	}
	for name, keys := range map[string][]string{"delete": ch.deleted, "revert": ch.revert} {
		if len(keys) > 0 {
			shown[name] = strings.Join(keys, ",")
		}
	}
	return fmt.Sprintf("update VM %d:%s", g.ID, shown.commandLine("-"))
}

func updateConfigInTask(c *call, g *Guest) (any, error) {
	ch, err := c.checkedChange(g, c.list("delete"))
	if err := firstError(err, c.checkGuestDigest(g), c.checkWritable(g)); err != nil {
		return nil, err
	}
	j := g.job("config", func(t *Task) error {
		err := c.apply(g, ch)
		if err == nil {
			t.logNewDisks(g, ch.set)
		}
		return err
	})
	j.begin = func(t *Task) error {
		t.logf("%s", ch.logLine(g))
		c.logToCluster(t, "%s", ch.logLine(g))
		return nil
	}
	return c.startTaskOrWait(j, "background_delay")
}

// logNewDisks names the volumes that were allocated for a VM's requested settings.
func (t *Task) logNewDisks(g *Guest, requested Settings) {
	for _, wanted := range drivesOf(requested) {
		if _, isNew := wanted.newSize(); !isNew {
			continue
		}
		made := parseDrive(wanted.key, cmp.Or(g.Pending[wanted.key], g.Config[wanted.key]))
		if source := wanted.options["import-from"]; source != "" {
			t.logf("create full clone of drive (%s)", source)
			t.logf("allocated target volume '%s'", made.volume)
		}
		t.logf("%s: successfully created disk '%s'", made.key, made)
	}
}

// apply makes a change, at once or, where a running guest cannot take it, at the next start.
func (c *call) apply(g *Guest, ch change) error {
	for _, key := range slices.Concat(ch.revert, ch.deleted, slices.Collect(maps.Keys(ch.set))) {
		delete(g.Pending, key)
		g.PendingDelete = without(g.PendingDelete, key)
	}
	ch.set = g.withoutBootDevices(ch.set, ch.deleted)
	busy := map[string]string{}
	unplugFails := func(key string) bool {
		if g.KeepsDevices && g.running() && inFamily(key, "net", "scsi", "virtio") {
			busy[key] = "hotplug problem - error on hot-unplugging device '" + key + "' - still busy in guest?\n"
		}
		return busy[key] != ""
	}
	for _, key := range ch.deleted {
		switch d := parseDrive(key, g.Config[key]); {
		case g.Config[key] == "":
		case d.isUnused() && g.snapshotsUse(d):
			return fail("unable to delete '%s' - volume is still in use (snapshot?)", d.volume)
		case !unplugFails(key) && g.takesAtOnce(key, g.Config[key]):
			c.state.removeKey(g, key, ch.force)
		default:
			g.PendingDelete = append(g.PendingDelete, key)
		}
	}
	for _, key := range sortedKeys(ch.set) {
		value := ch.set[key]
		if key == "cdrom" {
			key, value = "ide2", value+",media=cdrom"
		}
		value, err := c.storedValue(g, key, value)
		switch {
		case err != nil:
			return err
		case g.takesAtOnce(key, value) && (!g.replacesNIC(key, value) || !unplugFails(key)):
			c.state.setKey(g, key, value)
		case value != g.Config[key]:
			put(&g.Pending, key, value)
		}
	}
	// Everything is stored by now, whatever the answer says.
	if len(busy) > 0 {
		return badParams(busy)
	}
	return nil
}

// replacesNIC says that a NIC gets another model or MAC address, and so must be unplugged.
func (g *Guest) replacesNIC(key, value string) bool {
	old, _, _ := strings.Cut(g.Config[key], ",")
	return inFamily(key, "net") && old != "" && !strings.HasPrefix(value, old)
}

// withoutBootDevices adds a boot order that lacks the deleted devices, unless the change has its own.
func (g *Guest) withoutBootDevices(set Settings, deleted []string) Settings {
	order := strings.Split(property(cmp.Or(g.Pending["boot"], g.Config["boot"]), "order"), ";")
	left := slices.DeleteFunc(slices.Clone(order), func(device string) bool { return slices.Contains(deleted, device) })
	if len(left) == len(order) || slices.Contains(deleted, "boot") {
		return set
	}
	next := Settings{"boot": " "}
	if len(left) > 0 {
		next["boot"] = "order=" + strings.Join(left, ";")
	}
	maps.Copy(next, set)
	return next
}

// takesAtOnce follows the default hot-plug settings: network, disk and USB.
func (g *Guest) takesAtOnce(key, value string) bool {
	switch {
	case !g.running(), oneOf(key, "name hostname description tags onboot protection startup hookscript lock cpulimit cpuunits"), inFamily(key, "net", "unused"):
		return true
	case g.Type == LXC:
		return oneOf(key, "memory swap cores") || inFamily(key, "mp") && g.Config[key] == ""
	default:
		return oneOf(key, "balloon shares tablet hotplug") || isCloudInitKey(key) || inFamily(key, "scsi", "virtio", "usb") ||
			isDriveKey(key) && g.Config[key] != "" && value != g.Config[key] && parseDrive(key, value).isCDROM()
	}
}

// storedValue turns a parameter into what the configuration file holds, and allocates new volumes.
func (c *call) storedValue(g *Guest, key, value string) (string, error) {
	switch {
	case isDriveKey(key):
		d, err := c.resolveDrive(g, parseDrive(key, value))
		return d.String(), err
	case inFamily(key, "net"):
		return c.state.completeNIC(g.Type, value, false), nil
	case key == "tags":
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(apispec.SplitList(strings.ToLower(value))))), ";"), nil
	case key == "cipassword" && !strings.HasPrefix(value, "$"):
		return "$5$simulated$" + digestOf(value), nil
	case key == "description" && g.Type == LXC && value != "":
		return strings.TrimRight(value, "\n") + "\n", nil
	default:
		return value, nil
	}
}

// resolveDrive allocates storage:size, imports import-from, and fills in the size of an existing volume.
func (c *call) resolveDrive(g *Guest, d drive) (drive, error) {
	if d.storage() == "" {
		return d, nil
	}
	if gibibytes, isNew := d.newSize(); isNew {
		size := (parseSize(gibibytes+"G") + KiB - 1) / KiB * KiB
		if source := d.options["import-from"]; source != "" {
			_, v := c.state.findVolume(source, g.Node)
			if v != nil {
				size = v.Size
			} else if _, v, size = c.state.findForeignDisk(source, g.Node); v == nil {
				return d, fail("cannot import from '%s' - volume does not exist", source)
			}
			delete(d.options, "import-from")
		}
		if inFamily(d.key, "efidisk", "tpmstate") || d.isCloudInit() {
			size = 4 * MiB
		}
		return c.allocate(g, d, d.storage(), size)
	}
	if _, err := c.state.storageOn(d.storage(), g.Node); err != nil {
		return d, err
	}
	_, v := c.state.findVolume(d.volume, g.Node)
	if v == nil {
		return d, fail("volume '%s' does not exist", d.volume)
	}
	if !d.isUnused() && !d.isCloudInit() {
		d.options["size"] = formatSize(v.Size)
	}
	return d, nil
}

// newSize returns the gibibytes of a drive that asks for a new volume.
func (d drive) newSize() (string, bool) {
	_, name, _ := strings.Cut(d.volume, ":")
	return name, name == "cloudinit" || name != "" && strings.Trim(name, "0123456789.") == ""
}

// setKey keeps a disk that is replaced as an unused one, and takes one that is attached off that list.
func (s *State) setKey(g *Guest, key, value string) {
	if isDriveKey(key) {
		volume := parseDrive(key, value).volume
		if parseDrive(key, g.Config[key]).volume != volume {
			s.removeKey(g, key, false)
		}
		maps.DeleteFunc(g.Config, func(other, unused string) bool { return inFamily(other, "unused") && unused == volume })
	}
	g.noteCloudInitChange(key, value)
	g.Config[key] = value
	if value == "" {
		delete(g.Config, key)
	}
}

func (s *State) removeKey(g *Guest, key string, force bool) {
	d := parseDrive(key, g.Config[key])
	g.noteCloudInitChange(key, "")
	delete(g.Config, key)
	switch {
	case !isDriveKey(key) || !d.isOwn():
	case force || d.isUnused() || d.isCloudInit():
		s.free(g, d)
	default:
		g.keepUnused(d.volume)
	}
}

func (s *State) applyPending(g *Guest) {
	for _, key := range g.PendingDelete {
		s.removeKey(g, key, false)
	}
	for _, key := range sortedKeys(g.Pending) {
		s.setKey(g, key, g.Pending[key])
	}
	g.Pending, g.PendingDelete, g.cloudInitDrive = nil, nil, nil
}
