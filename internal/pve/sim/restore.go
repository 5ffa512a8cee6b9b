package sim

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

func (c *call) restore(t *Task, cr creation) error {
	g := cr.guest
	st, archive := c.state.findVolume(cr.source, g.Node)
	if archive == nil || archive.Saved == nil {
		return fail("unable to restore %s - volume '%s' does not exist", g.label(), cr.source)
	}
	if archive.Saved.Type != g.Type {
		return fail("unable to restore %s - '%s' is not a backup of a %s", g.label(), cr.source, g.noun())
	}
	// A container's volumes go to "local" unless a storage is named. A VM's go where they were.
	storage := cmp.Or(c.text("storage"), pick(g.Type, "", cmp.Or(parseDrive("rootfs", cr.settings["rootfs"]).storage(), "local")))
	merged := archive.Saved.clone()
	maps.Copy(merged.Config, cr.settings)
	delete(merged.Config, "rootfs")
	if err := firstError(c.checkRestoredDevices(archive.Saved, storage), c.checkBridges(merged), c.checkPassedThrough(merged)); err != nil {
		return err
	}
	if old := cr.replaces; old != nil {
		c.state.freeDrives(old)
		g.Pool = old.Pool
		c.state.Guests[g.ID] = g
	}
	maps.Copy(g.Config, archive.Saved.Config)
	if err := pick(g.Type, c.unpackVM, c.unpackContainer)(t, g, archive, st.pathOf(archive.ID), storage); err != nil {
		return err
	}
	// What is on the disks comes back with them.
	g.Agent.Down, g.DiesAtStart = archive.Saved.Agent.Down, archive.Saved.DiesAtStart
	delete(cr.settings, "rootfs")
	if c.flag("unique") {
		c.state.renewMACs(g)
		// A container's NICs are then those of the backup, whatever the request says.
		maps.DeleteFunc(cr.settings, func(key, _ string) bool { return g.Type == LXC && inFamily(key, "net") && g.Config[key] != "" })
	}
	err := c.apply(g, change{set: cr.settings})
	if tags, given := cr.settings["tags"]; given && tags == "" {
		g.Config["tags"] = " " // That is how an empty line is read back.
	}
	return err
}

func (c *call) unpackVM(t *Task, g *Guest, archive *Volume, file, storage string) error {
	if strings.HasPrefix(archive.Format, "vma") {
		unpack := cmp.Or(map[string]string{".zst": "zstd -q -d -c", ".gz": "zcat", ".lzo": "lzop -d -c"}[path.Ext(file)], "cat")
		t.logf("restore vma archive: %s %s | vma extract -v -r /var/tmp/vzdumptmp%d.fifo - /var/tmp/vzdumptmp%[3]d", unpack, file, t.pid)
	}
	err := c.copyDrives(g, storage, func(_, to drive) { t.logf("new volume ID is '%s'", to.volume) })
	if err == nil {
		t.logf("rescan volumes...")
		c.adoptVolumes(g)
	}
	return err
}

// unpackContainer restores the low-level keys only for root. For others it prints them, whatever they hold.
func (c *call) unpackContainer(t *Task, g *Guest, archive *Volume, file, storage string) error {
	t.logf("recovering backed-up configuration from '%s'", archive.ID)
	if err := c.copyDrives(g, storage, func(_, _ drive) {}); err != nil {
		return err
	}
	t.logf("restoring '%s' now..", archive.ID)
	t.logf("extracting archive '%s'", file)
	t.logf("merging backed-up and given configuration..")
	if c.caller.isRoot() || archive.Saved.RawLXC == nil {
		g.RawLXC = archive.Saved.RawLXC
		return nil
	}
	rule := strings.Repeat("-", 32)
	t.warnf("skipping custom lxc options, restore manually as root:")
	t.logf("%s", rule)
	for _, raw := range archive.Saved.RawLXC {
		t.logf("%s: %s", raw[0], raw[1])
	}
	t.logf("%s", rule)
	return nil
}

func (c *call) checkRestoredDevices(saved *Guest, storage string) error {
	var checks []error
	for _, d := range saved.drives() {
		if saved.Type == LXC && d.isHostPath() && !c.caller.isRoot() {
			checks = append(checks, fail("unable to restore CT %s - restoring '%s' to bind mount is only possible for root", c.text("vmid"), d.key))
		}
	}
	for _, d := range saved.ownDrives() {
		checks = append(checks, c.checkAllocation(cmp.Or(storage, d.storage()), c.node.Name, saved))
	}
	return firstError(checks...)
}

// checkPassedThrough judges a VM's devices as the restore would leave them.
func (c *call) checkPassedThrough(merged *Guest) error {
	for _, key := range sortedKeys(merged.Config) {
		if _, err := vmKeyPrivileges(key, merged.Config[key]); inFamily(key, "usb", "hostpci") && err != nil && !c.caller.isRoot() {
			return err
		}
	}
	return nil
}

// adoptVolumes enters as unused whatever a storage holds under a restored VM's id.
func (c *call) adoptVolumes(g *Guest) {
	for _, st := range c.state.Storages {
		for _, v := range st.Volumes {
			if v.VMID == g.ID && v.isDisk() && v.isOn(g.Node) && !strings.Contains(v.ID, "-state-") && !slices.ContainsFunc(g.drives(), func(d drive) bool { return d.volume == v.ID }) {
				g.keepUnused(v.ID)
			}
		}
	}
}
