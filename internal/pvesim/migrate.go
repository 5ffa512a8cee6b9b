package pvesim

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

func migrateRoutes() routes {
	return routes{
		"GET " + vmPath + "/migrate":        onGuest(readVMPreconditions),
		"GET " + containerPath + "/migrate": onGuest(readContainerPreconditions),
		"POST " + guestPath + "/migrate":    onGuest(migrateGuest),
	}
}

// migration is a move of one guest.
type migration struct {
	target string
	// storages maps storages of the source to those of the target; "" is for all others.
	storages       Settings
	withLocalDisks bool
}

func (m migration) storageFor(d drive) string {
	return cmp.Or(m.storages[d.storage()], m.storages[""], d.storage())
}

// localDevices lists the keys that tie a VM to its host's hardware, apart from those that go through a mapping.
func (g *Guest) localDevices() (unmapped, mapped []string) {
	for _, key := range g.Config.keysOf("hostpci", "usb", "serial", "parallel") {
		switch value := g.Config[key]; {
		case property(value, "mapping") != "":
			mapped = append(mapped, key)
		case !oneOf(property(value, "", "host"), "socket spice"):
			unmapped = append(unmapped, key)
		}
	}
	return unmapped, mapped
}

// localDrives lists the volumes that other nodes cannot reach.
func (s *State) localDrives(g *Guest) []drive {
	return slices.DeleteFunc(g.drives(), func(d drive) bool {
		st := s.Storage(d.storage())
		return st == nil || st.Shared
	})
}

func (s *State) missingStorages(g *Guest, node string) []string {
	var missing []string
	for _, d := range g.drives() {
		if st := s.Storage(d.storage()); st != nil && !st.availableOn(node) && !slices.Contains(missing, st.ID) {
			missing = append(missing, st.ID)
		}
	}
	return missing
}

// targetsOf sorts the other nodes into those that may take a guest and those that may not, with the reasons.
func (c *call) targetsOf(g *Guest) (allowed []string, refused object) {
	refused = object{}
	for _, n := range c.state.Nodes {
		reasons := object{}
		if missing := c.state.missingStorages(g, n.Name); missing != nil && g.Type == QEMU {
			reasons["unavailable_storages"] = missing
		}
		if blocking := c.state.haBlockers(g, n.Name); blocking != nil {
			reasons["blocking-ha-resources"] = blocking
		}
		switch {
		case n.Name == g.Node:
		case len(reasons) > 0:
			refused[n.Name] = reasons
		default:
			allowed = append(allowed, n.Name)
		}
	}
	return allowed, refused
}

func readVMPreconditions(c *call, g *Guest) (any, error) {
	var disks []object
	for _, d := range c.state.localDrives(g) {
		disk := object{"volid": d.volume, "size": d.size(), "cdrom": bit(d.isCDROM()), "is_unused": bit(d.isUnused()), "shared": 0, "replicate": 1}
		if !d.isUnused() {
			disk["drivename"] = d.key
		}
		disks = append(disks, disk)
	}
	unmapped, mapped := g.localDevices()
	result := object{"running": bit(g.running()), "local_disks": disks, "local_resources": unmapped, "mapped-resources": mapped, "mapped-resource-info": object{}}
	result["allowed_nodes"], result["not_allowed_nodes"] = c.targetsOf(g)
	if c.version >= 9 {
		result["has-dbus-vmstate"], result["dependent-ha-resources"] = 1, c.state.haCompanions(g, haTogether)
	}
	return result, g.checkUnlocked()
}

func readContainerPreconditions(c *call, g *Guest) (any, error) {
	result := object{"running": bit(g.running()), "dependent-ha-resources": c.state.haCompanions(g, haTogether)}
	result["allowed-nodes"], result["not-allowed-nodes"] = c.targetsOf(g)
	return result, g.checkUnlocked()
}

func (c *call) checkTarget(target string) error {
	switch {
	case target == c.node.Name:
		return badParam("target", "target is local node.")
	case c.state.Node(target) == nil:
		return fail("no such cluster node '%s'", target)
	default:
		return nil
	}
}

func migrateGuest(c *call, g *Guest) (any, error) {
	m := migration{target: c.text("target"), withLocalDisks: c.flag("with-local-disks"), storages: Settings{}}
	if err := firstError(c.checkTarget(m.target), c.rootOnly("force", "migration_type", "migration_network"), g.checkUnlocked()); err != nil {
		return nil, err
	}
	for _, pair := range c.list(pick(g.Type, "targetstorage", "target-storage")) {
		from, to, ok := strings.Cut(pair, ":")
		if !ok {
			from, to = "", pair
		}
		if to == "1" {
			continue
		}
		if err := c.require("/storage/"+to, "Datastore.AllocateSpace"); err != nil {
			return nil, err
		}
		m.storages[from] = to
	}
	if g.running() && !c.flag("online") && !c.flag("restart") {
		return nil, fail("can't migrate running %s", pick(g.Type, "VM without --online", "container without --online or --restart"))
	}
	if c.state.haResourceOf(g) != nil {
		return c.requestHAMigrationInTask(g, m.target)
	}
	j := g.lockingJob("migrate", "migrate", func(t *Task) error {
		err := c.checkMigration(g, m)
		if g.Type == LXC && g.running() && !c.flag("restart") {
			err = fail("lxc live migration is currently not implemented")
		}
		return c.migrate(t, g, m, err)
	})
	j.kind = g.migrationKind()
	return c.startTask(j)
}

// checkMigration finds what makes a migration abort once it has started.
func (s *Sim) checkMigration(g *Guest, m migration) error {
	if n := s.state.Node(m.target); n == nil || n.Offline || n.Hangs {
		return fail("Can't connect to destination address using public key")
	}
	if unmapped, _ := g.localDevices(); unmapped != nil {
		return fail("can't migrate VM which uses local devices: %s", strings.Join(unmapped, ", "))
	}
	for _, d := range g.drives() {
		st := s.state.Storage(d.storage())
		if d.isHostPath() && g.Type == LXC && !truthy(d.options["shared"]) {
			return fail("cannot migrate local bind mount point '%s'", d.key)
		}
		if st == nil {
			continue
		}
		target := m.storageFor(d)
		if st.Shared {
			target = st.ID
		}
		switch _, err := s.state.storageOn(target, m.target); {
		case err != nil:
			return err
		case st.Shared:
		case !d.isOwn():
			return fail("can't migrate local disk '%s': local cdrom image", d.volume)
		case g.Type == QEMU && g.running() && !m.withLocalDisks && !d.isCloudInit():
			return fail("can't migrate local disk '%s': can't live migrate attached local disks without with-local-disks option", d.volume)
		}
	}
	return nil
}

// migrate moves a guest and its local volumes, or logs the obstacle and aborts.
func (s *Sim) migrate(t *Task, g *Guest, m migration, obstacle error) error {
	stamp := s.now.UTC().Format(time.DateTime)
	t.logf("%s starting migration of %s to node '%s'", stamp, g.label(), m.target)
	if obstacle != nil {
		t.logf("%s ERROR: migration aborted (duration 00:00:00): %s", stamp, firstLine(obstacle.Error()))
		return fail("migration aborted")
	}
	source := g.Node
	g.Node = m.target
	for _, d := range s.state.localDrives(g) {
		t.logf("%s found local disk '%s'", stamp, d.volume)
		moved, err := s.allocate(g, d, m.storageFor(d), d.size())
		if err != nil {
			g.Node = source
			return s.migrate(t, g, m, err)
		}
		if st, v := s.state.findVolume(d.volume, source); v != nil {
			st.removeVolume(v)
		}
		g.Config[d.key] = moved.String()
	}
	if g.Type == LXC {
		g.Started = s.now
	}
	t.logf("%s migration finished successfully (duration 00:00:%02d)", stamp, min(59, s.secondsSince(t.Started)))
	return nil
}

func (g *Guest) migrationKind() string { return pick(g.Type, "qmigrate", "vzmigrate") }
