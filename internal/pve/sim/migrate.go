package sim

import (
	"cmp"
	"slices"
	"strings"
)

// migration is a move of one guest.
type migration struct {
	target string
	// storages maps storages of the source to those of the target; "" is for all others.
	storages       Settings
	withLocalDisks bool
	// withConntrack takes the firewall's connections along.
	withConntrack bool
	// liveContainer asks for what Proxmox cannot do.
	liveContainer bool
}

func (m migration) storageFor(d drive) string {
	return cmp.Or(m.storages[d.storage()], m.storages[""], d.storage())
}

// localDevices lists the keys that tie a VM to its host's hardware, apart from those that go through a mapping.
func (g *Guest) localDevices() (unmapped, mapped []string) {
	for _, key := range g.Config.keysOf("hostpci", "usb", "serial", "parallel", "virtiofs") {
		switch value := g.Config[key]; {
		case property(value, "mapping") != "" || inFamily(key, "virtiofs"):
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
		if n.Name == g.Node {
			continue
		}
		if len(reasons) == 0 {
			allowed = append(allowed, n.Name)
		}
		// For a VM every node is listed, if only without a reason.
		if len(reasons) > 0 || g.Type == QEMU {
			refused[n.Name] = reasons
		}
	}
	return allowed, refused
}

func readVMPreconditions(c *call, g *Guest) (any, error) {
	var disks []object
	for _, d := range c.state.localDrives(g) {
		disk := object{
			"volid": d.volume, "cdrom": bit(d.isCDROM()), "shared": 0, "replicate": bit(d.isReplicated()),
			"is_unused": bit(d.isUnused()), "is_attached": bit(!d.isUnused()), "is_vmstate": 0, "is_tpmstate": bit(d.key == "tpmstate0"),
		}
		setIf(disk, "size", d.size())
		if c.version >= 9 {
			disk["is_cloudinit"] = bit(d.isCloudInit())
		}
		if !d.isUnused() {
			disk["drivename"] = d.key
		}
		disks = append(disks, disk)
	}
	unmapped, mapped := g.localDevices()
	// Mapped devices count as local too, but for the PCI devices of a stopped VM.
	local := slices.Concat(unmapped, slices.DeleteFunc(slices.Clone(mapped), func(key string) bool { return inFamily(key, "hostpci") && !g.running() }))
	if g.running() && len(g.Config.keysOf("virtiofs")) > 0 {
		local = append(local, "virtiofs")
	}
	result := object{"running": bit(g.running()), "local_disks": disks, "local_resources": local, "mapped-resources": mapped, "mapped-resource-info": object{}}
	result["allowed_nodes"], result["not_allowed_nodes"] = c.targetsOf(g)
	if c.version >= 9 {
		result["has-dbus-vmstate"] = 1
	}
	if c.version >= 9 && c.state.haResourceOf(g) != nil {
		result["dependent-ha-resources"] = c.state.haCompanions(g, haTogether)
	}
	return result, g.checkUnlocked()
}

func readContainerPreconditions(c *call, g *Guest) (any, error) {
	result := object{"running": bit(g.running()), "dependent-ha-resources": c.state.haCompanions(g, haTogether)}
	result["allowed-nodes"], result["not-allowed-nodes"] = c.targetsOf(g)
	return result, g.checkUnlocked()
}

func (c *call) checkTarget(target string) error {
	if target == c.node.Name {
		return badParam("target", "target is local node.")
	}
	return failIf(c.state.Node(target) == nil, "no such cluster node '%s'", target)
}

func migrateGuest(c *call, g *Guest) (any, error) {
	m := migration{
		target: c.text("target"), storages: Settings{}, withLocalDisks: c.flag("with-local-disks"),
		withConntrack: c.flag("with-conntrack-state"), liveContainer: g.Type == LXC && !c.flag("restart"),
	}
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
	if jobs := where(c.state.Replications, func(job *Replication) bool { return job.Guest == g.ID }); g.Type == QEMU && g.running() &&
		len(jobs) > 0 && !slices.ContainsFunc(jobs, func(job *Replication) bool { return job.Target == m.target }) {
		return nil, fail("Cannot live-migrate replicated VM to node '%s' - not a replication target. Use 'force' to override.", m.target)
	}
	if c.state.haResourceOf(g) != nil {
		return c.requestHAMigrationInTask(g, m.target)
	}
	j := g.lockingJob("migrate", "migrate", func(t *Task) error { return c.migrate(t, g, m) })
	j.kind = g.migrationKind()
	return c.startTask(j)
}

func (g *Guest) migrationKind() string { return pick(g.Type, "qmigrate", "vzmigrate") }
