package sim

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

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
	checked := maps.Clone(cr.settings)
	delete(checked, "unprivileged")
	if g.Type == QEMU && !cr.restore { // its task checks the tags, once the disks are made
		delete(checked, "tags")
	}
	return firstError(
		c.requireIf(c.has("storage"), "/storage/"+c.text("storage"), "Datastore.AllocateSpace"),
		c.requireIf(c.flag("ha-managed"), "/", "Sys.Console"),
		c.requireIf(cr.settings["unprivileged"] == "0" && c.version >= 9, "/", "Sys.Modify"),
		failIf(drive{volume: cr.source}.isHostPath() && !c.caller.isRoot(), "Only root can pass arbitrary filesystem paths."),
		c.checkVolumeAccess(cr.source, g), c.checkSettings(g, checked))
}

func (c *call) checkCreationTarget(cr creation) error {
	g, old := cr.guest, cr.replaces
	if old == nil {
		return nil
	}
	action := either(cr.restore, "unable to restore ", "unable to create ") + g.label()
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
		st, v := c.state.findVolume(cr.source, g.Node)
		if v == nil || v.Content != "vztmpl" {
			return fail("unable to create %s - volume '%s' does not exist", g.label(), cr.source)
		}
		t.logf("extracting archive '%s'", st.pathOf(v.ID))
		t.logf("Detected container architecture: amd64")
		g.With(Settings{"arch": "amd64", "ostype": systemOf(v.ID), "hostname": "CT" + g.id(), "memory": "512", "swap": "512"})
	}
	if err := c.apply(g, change{set: cr.settings}); err != nil {
		return fail("unable to create %s - %s", g.label(), firstLine(err.Error()))
	}
	if g.Type == LXC {
		return nil
	}
	t.logNewDisks(g, cr.settings)
	// Empty disks hold no system, and so no agent.
	g.Agent.Down = !slices.ContainsFunc(drivesOf(cr.settings), func(d drive) bool { return d.options["import-from"] != "" })
	if cr.settings["tags"] != "" && !c.mayTagNew(g) {
		return fail("unable to create %s - 403 %s", g.label(), firstLine(forbidden(g.aclPath()+", VM.Config.Options").Error()))
	}
	g.With(Settings{
		"boot": cmp.Or(g.Config["boot"], g.defaultBootOrder()), "smbios1": cmp.Or(g.Config["smbios1"], "uuid="+c.state.newUUID()),
		"vmgenid": c.state.newUUID(), "meta": fmt.Sprintf("creation-qemu=%s.2,ctime=%d", c.qemuRelease(), c.now.Unix()),
	})
	return nil
}

// mayTagNew leaves out the rights on the guest's pool, which it joins only when it is complete.
func (c *call) mayTagNew(g *Guest) bool {
	pool := g.Pool
	defer func() { g.Pool = pool }()
	g.Pool = ""
	return c.may(g.aclPath(), "VM.Config.Options")
}

// systemOf takes a template's distribution from its name, where Proxmox looks inside.
func systemOf(template string) string {
	if name, _, _ := strings.Cut(path.Base(template), "-"); oneOf(name, "alpine archlinux centos devuan fedora gentoo nixos opensuse ubuntu") {
		return name
	}
	return "debian"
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

// afterCreation serves start and ha-managed. The start is a task of its own, which follows this one.
func (c *call) afterCreation(g *Guest) {
	start := c.flag("start") || c.flag("live-restore")
	if c.flag("ha-managed") && c.state.HA.Resources.Find(g.sid()) == nil {
		c.state.HA.Resources.Add(g.sid(), Settings{"state": either(start, haStarted, haStopped)})
	}
	if start {
		c.startAfterwards(g)
	}
}

// startAfterwards starts a guest in a task of its own, whose outcome the present one does not heed.
func (c *call) startAfterwards(g *Guest) {
	c.after(0, func() { _, _ = c.powerTask(g, "start", func(*Task) error { return c.powerOn(g) }) })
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
	return c.powerTask(g, "destroy", func(t *Task) error {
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
			t.logf("purging %s from related configurations..", g.label())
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
