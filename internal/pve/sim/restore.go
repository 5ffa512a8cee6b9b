package sim

import (
	"cmp"
	"maps"
	"path"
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
	if err := c.checkRestoredDevices(archive.Saved, storage); err != nil {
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
	if c.flag("unique") {
		c.state.renewMACs(g)
	}
	delete(cr.settings, "rootfs")
	return c.apply(g, change{set: cr.settings})
}

func (c *call) unpackVM(t *Task, g *Guest, archive *Volume, file, storage string) error {
	if strings.HasPrefix(archive.Format, "vma") {
		unpack := cmp.Or(map[string]string{".zst": "zstd -q -d -c", ".gz": "zcat", ".lzo": "lzop -d -c"}[path.Ext(file)], "cat")
		t.logf("restore vma archive: %s %s | vma extract -v -r /var/tmp/vzdumptmp%d.fifo - /var/tmp/vzdumptmp%[3]d", unpack, file, t.pid)
	}
	err := c.copyDrives(g, storage, func(_, to drive) { t.logf("new volume ID is '%s'", to.volume) })
	if err == nil {
		t.logf("rescan volumes...")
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
	return firstError(append(checks, c.checkBridges(saved))...)
}
