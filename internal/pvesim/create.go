package pvesim

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

func createRoutes() routes {
	return routes{
		"POST " + guestsPath:  createGuest,
		"DELETE " + guestPath: onGuest(deleteGuest),
	}
}

// creation is a checked request for a new or restored guest.
type creation struct {
	guest *Guest
	// replaces is the guest that a forced restore overwrites.
	replaces *Guest
	// source is the archive or the container template.
	source   string
	restore  bool
	settings Settings
}

func createGuest(c *call) (any, error) {
	kind := c.guestType()
	cr := creation{
		guest:    newGuest(c.number("vmid", 0), kind, c.node.Name, c.text("pool"), "create"),
		replaces: c.state.Guests[c.number("vmid", 0)],
		source:   c.text(pick(kind, "archive", "ostemplate")),
		restore:  pick(kind, c.has("archive"), c.flag("restore")),
		settings: c.settings("vmid", "archive", "ostemplate", "restore", "storage", "force", "unique", "pool", "start", "bwlimit", "live-restore",
			"import-working-storage", "password", "ssh-public-keys", "ignore-unpack-errors", "ha-managed"),
	}
	if kind == LXC && !cr.restore {
		cr.settings["rootfs"] = cmp.Or(cr.settings["rootfs"], cmp.Or(c.text("storage"), "local")+":4")
		cr.settings["unprivileged"] = cmp.Or(cr.settings["unprivileged"], since9(c.Sim, "1", "0"))
	}
	if err := firstError(c.checkPool(cr.guest.Pool), c.checkCreationRights(cr), c.checkCreationTarget(cr)); err != nil {
		return nil, err
	}

	g := cr.guest
	verb, work := "create", c.build
	if cr.restore {
		verb, work = "restore", c.restore
	}
	j := g.job(verb, func(t *Task) error {
		if err := work(t, cr); err != nil {
			return err
		}
		c.afterCreation(g)
		return nil
	})
	j.holds = nil
	if old := cr.replaces; old != nil {
		old.Config["lock"] = "create"
	} else {
		c.state.AddGuest(g)
	}
	j.cleanup = func(failed bool) {
		if old := cr.replaces; old != nil && c.state.Guests[g.ID] == old {
			delete(old.Config, "lock")
			return
		}
		// A VM whose restore fails is not cleaned up.
		c.state.settleNewGuest(g, failed && (!cr.restore || kind == LXC))
	}
	return c.startTask(j)
}

func (c *call) checkCreationRights(cr creation) error {
	g := cr.guest
	overwrites := cr.restore && c.flag("force") && cr.replaces != nil && c.may(g.aclPath(), "VM.Backup")
	if !overwrites && !c.may(g.aclPath(), "VM.Allocate") && (g.Pool == "" || !c.may("/pool/"+g.Pool, "VM.Allocate")) {
		return refusalOf(nil)
	}
	var checks []error
	if c.has("storage") {
		checks = append(checks, c.require("/storage/"+c.text("storage"), "Datastore.AllocateSpace"))
	}
	if c.flag("ha-managed") {
		checks = append(checks, c.require("/", "Sys.Console"))
	}
	if cr.settings["unprivileged"] == "0" && c.version >= 9 {
		checks = append(checks, c.require("/", "Sys.Modify"))
	}
	if (drive{volume: cr.source}).isHostPath() && !c.caller.isRoot() {
		checks = append(checks, fail("Only root can pass arbitrary filesystem paths."))
	}
	checked := maps.Clone(cr.settings)
	delete(checked, "unprivileged")
	return firstError(append(checks, c.checkVolumeAccess(cr.source, g), c.checkSettings(g, checked))...)
}

func (c *call) checkCreationTarget(cr creation) error {
	g, old := cr.guest, cr.replaces
	if old == nil {
		return nil
	}
	action := "unable to create " + g.label()
	if cr.restore {
		action = "unable to restore " + g.label()
	}
	switch {
	case !cr.restore || !c.flag("force") || old.Node != g.Node || old.Type != g.Type:
		return fail("%s%s already exists on node '%s'", pick(g.Type, action+" - ", ""), old.label(), old.Node)
	case old.running():
		return fail("%s - %s", action, pick(g.Type, "VM is running", "container is running"))
	default:
		return firstError(old.checkUnlocked(), old.checkUnprotected(action))
	}
}

// build fills in a guest that is made from nothing, or from a container template.
func (c *call) build(t *Task, cr creation) error {
	g := cr.guest
	if g.Type == LXC {
		if _, v := c.state.findVolume(cr.source, g.Node); v == nil || v.Content != "vztmpl" {
			return fail("unable to create %s - volume '%s' does not exist", g.label(), cr.source)
		}
		t.logf("extracting archive '%s'", cr.source)
		g.With(Settings{"arch": "amd64", "ostype": "debian", "hostname": "CT" + g.id(), "memory": "512", "swap": "512"})
	}
	if err := c.apply(g, change{set: cr.settings}); err != nil {
		return fail("unable to create %s - %s", g.label(), firstLine(err.Error()))
	}
	if g.Type == QEMU {
		g.Config["boot"] = cmp.Or(g.Config["boot"], g.defaultBootOrder())
		g.With(Settings{"smbios1": cmp.Or(g.Config["smbios1"], "uuid="+c.state.newUUID()), "vmgenid": c.state.newUUID()})
	}
	for _, d := range g.ownDrives() {
		t.logf("%s: successfully created disk '%s'", d.key, d)
	}
	return nil
}

// defaultBootOrder is the first disk, the first CD-ROM and the first NIC.
func (g *Guest) defaultBootOrder() string {
	var order []string
	for _, cdrom := range []bool{false, true} {
		drives := g.drives()
		if i := slices.IndexFunc(drives, func(d drive) bool {
			return inFamily(d.key, "ide", "sata", "scsi", "virtio") && d.isCDROM() == cdrom && !d.isCloudInit()
		}); i >= 0 {
			order = append(order, drives[i].key)
		}
	}
	if order = append(order, page(g.Config.keysOf("net"), 0, 1)...); order == nil {
		return ""
	}
	return "order=" + strings.Join(order, ";")
}

func (s *State) newUUID() string {
	hex := digestOf("uuid", s.nextSerial())
	return hex[:8] + "-" + hex[8:12] + "-4" + hex[13:16] + "-8" + hex[17:20] + "-" + hex[20:32]
}

func (c *call) restore(t *Task, cr creation) error {
	g := cr.guest
	_, archive := c.state.findVolume(cr.source, g.Node)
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
	t.logf("restoring '%s' now..", cr.source)
	maps.Copy(g.Config, archive.Saved.Config)
	if raw := archive.Saved.RawLXC; c.caller.isRoot() {
		g.RawLXC = raw
	} else if raw != nil {
		t.warnf("skipping custom lxc options, restore manually as root:")
	}
	if err := c.copyDrives(g, storage, func(_, to drive) { t.logf("new volume ID is '%s'", to.volume) }); err != nil {
		return err
	}
	if c.flag("unique") {
		c.state.renewMACs(g)
	}
	delete(cr.settings, "rootfs")
	return c.apply(g, change{set: cr.settings})
}

func (c *call) checkRestoredDevices(saved *Guest, storage string) error {
	var checks []error
	for _, d := range saved.drives() {
		if saved.Type == LXC && d.isHostPath() && !c.caller.isRoot() {
			checks = append(checks, fail("unable to restore CT %s - restoring '%s' to bind mount is only possible for root", c.text("vmid"), d.key))
		}
	}
	for _, d := range saved.ownDrives() {
		target := cmp.Or(storage, d.storage())
		_, err := c.state.storageFor(target, c.node.Name, saved.contentType())
		checks = append(checks, c.require("/storage/"+target, "Datastore.AllocateSpace"), err)
	}
	for _, key := range saved.Config.keysOf("net") {
		checks = append(checks, c.checkBridge(saved.Config[key]))
	}
	return firstError(checks...)
}

// afterCreation serves start and ha-managed. The start is a task of its own, which follows this one.
func (c *call) afterCreation(g *Guest) {
	start := c.flag("start") || c.flag("live-restore")
	if c.flag("ha-managed") && c.state.HA.Resources.Find(g.sid()) == nil {
		state := haStopped
		if start {
			state = haStarted
		}
		c.state.HA.Resources.Add(g.sid(), Settings{"state": state})
	}
	if start {
		c.startAfterwards(g)
	}
}

// startAfterwards starts a guest in a task of its own, whose outcome the present one does not heed.
func (c *call) startAfterwards(g *Guest) {
	c.after(0, func() { _, _ = c.powerTask(g, "start", func() error { return c.powerOn(g) }) })
}

func deleteGuest(c *call, g *Guest) (any, error) {
	replicated := func(job *Replication) bool { return job.Guest == g.ID }
	switch err := g.checkUnprotected("can't remove " + g.label()); {
	case err != nil:
		return nil, err
	case !c.flag("purge") && c.state.HA.Resources.Find(g.sid()) != nil:
		return nil, fail("unable to remove %s - used in HA resources and purge parameter not set.", g.label())
	case !c.flag("purge") && slices.ContainsFunc(c.state.Replications, replicated):
		return nil, fail("There is a replication job for guest '%d' - Please remove that first.", g.ID)
	case (g.running() || g.prelaunched()) && !c.flag("force"):
		return nil, fail("%s", pick(g.Type, g.label()+" is running - destroy failed", "unable to destroy "+g.label()+" - container is running"))
	}
	return c.powerTask(g, "destroy", func() error {
		for _, d := range g.ownDrives() {
			if st, v := c.state.findVolume(d.volume, g.Node); v != nil {
				if err := st.checkNoClones(v); err != nil {
					return err
				}
			}
		}
		c.state.freeDrives(g)
		if c.flag("destroy-unreferenced-disks") {
			c.state.freeUnreferenced(g)
		}
		delete(c.state.Guests, g.ID)
		c.state.Access.forgetPath(g.aclPath())
		delete(c.state.Firewalls.guests, g.ID)
		if c.flag("purge") {
			c.state.HA.forget(g.sid(), true)
			c.state.Replications = slices.DeleteFunc(c.state.Replications, replicated)
			c.state.dropFromBackupJobs(g)
		}
		return nil
	})
}

func (s *State) freeUnreferenced(g *Guest) {
	for _, st := range s.Storages {
		for _, v := range slices.Clone(st.Volumes) {
			if v.VMID == g.ID && v.Content == g.contentType() && v.isOn(g.Node) {
				st.removeVolume(v)
			}
		}
	}
}

func (s *State) dropFromBackupJobs(g *Guest) {
	for _, job := range slices.Clone(s.BackupJobs) {
		if listed := job.Settings.list("vmid"); slices.Contains(listed, g.id()) {
			if job.Settings["vmid"] = strings.Join(without(listed, g.id()), ","); len(listed) == 1 {
				s.BackupJobs.Remove(job.ID)
			}
		}
	}
}
