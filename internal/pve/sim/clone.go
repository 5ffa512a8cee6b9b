package sim

import (
	"cmp"
	"maps"
)

// newGuest is a guest that holds its id, locked, while a task fills it in.
func newGuest(id int, kind GuestType, node, pool, lock string) *Guest {
	return &Guest{ID: id, Type: kind, Node: node, Pool: pool, Status: Stopped, Config: Settings{"lock": lock}, CPU: usualCPU, MemoryUse: usualMemoryUse}
}

// settleNewGuest unlocks a guest that a task has made, or removes what there is of it.
func (s *State) settleNewGuest(g *Guest, failed bool) {
	delete(g.Config, "lock")
	if failed {
		s.freeDrives(g)
		delete(s.Guests, g.ID)
	}
}

func cloneGuest(c *call, source *Guest) (any, error) {
	g := newGuest(c.number("newid", 0), source.Type, source.Node, c.text("pool"), pick(source.Type, "clone", "create"))
	target, full := cmp.Or(c.text("target"), source.Node), c.flagOr("full", !source.isTemplate())
	config := maps.Clone(source.Config)
	if c.has("snapname") {
		snapshot, err := source.existingSnapshot(c.text("snapname"))
		if err != nil {
			return nil, err
		}
		config = maps.Clone(snapshot.Config)
	}
	if err := firstError(c.checkPool(g.Pool), c.checkWritable(source), c.checkClone(source, target, full), c.state.checkCloneID(g)); err != nil {
		return nil, err
	}

	j := source.job("clone", func(t *Task) error {
		g.Node = target
		maps.Copy(g.Config, config)
		g.With(Settings{"template": "", "parent": "", "vmstate": "", "description": cmp.Or(c.text("description"), config["description"])})
		g.Config[g.nameKey()] = cmp.Or(c.text(g.nameKey()), pick(g.Type, "Copy-of-VM-"+cmp.Or(config["name"], source.id()), source.Name()))
		c.state.renewMACs(g)
		err := c.copyDrives(g, c.text("storage"), func(from, to drive) {
			switch {
			case !full && !from.isCloudInit():
				t.logf("create linked clone of %s %s (%s)", pick(g.Type, "drive", "mount point"), from.key, from.volume)
				_, v := c.state.findVolume(to.volume, g.Node)
				v.Parent = from.volume
			case g.Type == LXC:
				t.logf("create full clone of mountpoint %s (%s)", from.key, from.volume)
			default:
				t.logDiskCopy(from, to)
			}
		})
		// Without a freeze, a running VM is halted while the copies are cut off.
		if skipped := c.whyNoFreeze(source); err == nil && skipped != "" && g.Type == QEMU && source.running() && !c.has("snapname") {
			t.Log = append(t.Log, skipped, "suspend vm", "resume vm")
		}
		return err
	})
	j.holds = nil
	j.begin = func(t *Task) error {
		c.claimCloneID(t, source, g)
		return nil
	}
	lockSource := source.Type == LXC && !source.isTemplate()
	if lockSource {
		source.Config["lock"] = "disk"
	}
	j.cleanup = func(failed bool) {
		if c.state.Guests[g.ID] == g {
			c.state.settleNewGuest(g, failed)
		}
		if lockSource {
			delete(source.Config, "lock")
		}
	}
	return c.startTask(j)
}

func (s *State) checkCloneID(g *Guest) error {
	holder := s.Guests[g.ID]
	switch {
	case holder == nil:
		return nil
	case g.Type == LXC:
		return fail("CT %d already exists on node '%s'", g.ID, holder.Node)
	}
	return fail("unable to create VM %d: config file already exists", g.ID)
}

// claimCloneID takes a container's id before the answer. A VM's is taken inside the task, which fails if it has gone meanwhile.
func (c *call) claimCloneID(t *Task, source, g *Guest) {
	if g.Type == LXC {
		t.logf("creating a clone of container %d with ID %d", source.ID, g.ID)
		c.state.AddGuest(g)
		return
	}
	c.after(c.delays.CloneClaim, func() {
		if err := c.state.checkCloneID(g); err != nil || !t.running() {
			c.endTask(t, err)
			return
		}
		t.logf("creating a clone of VM %d with ID %d", source.ID, g.ID)
		c.state.AddGuest(g)
	})
}

func (c *call) checkClone(source *Guest, target string, full bool) error {
	switch {
	case c.state.Node(target) == nil:
		return fail("no such cluster node '%s'", target)
	case !full && c.has("storage"):
		return fail("parameter 'storage' not allowed for linked clones")
	case !full && c.has("format"):
		return fail("parameter 'format' not allowed for linked clones")
	case source.Type == LXC && full && source.running() && !c.has("snapname"):
		return fail("Full clone of a running container is only possible from a snapshot")
	}
	for _, d := range source.ownDrives() {
		if d.isUnused() {
			continue
		}
		storage := cmp.Or(c.text("storage"), d.storage())
		if err := c.checkAllocation(storage, target, source); err != nil {
			return err
		}
		switch from := c.state.Storage(d.storage()); {
		case !full && !source.isTemplate():
			return fail("Linked clone feature %s", pick(source.Type, "is not supported for '"+d.volume+"' ("+d.key+")", "for '"+d.volume+"' is not available"))
		case target != source.Node && (from == nil || !from.Shared):
			return fail("can't clone %s to node '%s' (%[1]s uses local storage)", source.noun(), target)
		case target != source.Node && !c.state.Storage(storage).Shared:
			return fail("can't clone to non-shared storage '%s'", storage)
		}
	}
	return c.checkBridges(source)
}

func makeTemplate(c *call, g *Guest) (any, error) {
	switch err := c.checkWritable(g); {
	case err != nil:
		return nil, err
	case len(g.Snapshots) > 0:
		return nil, fail("unable to create template, because %s contains snapshots", g.noun())
	case g.isTemplate():
		return nil, fail("you can't convert a template to a template")
	case g.running():
		return nil, fail("you can't convert a %s to template if the %[1]s is running", g.noun())
	}
	upid, err := c.startTask(g.job("template", func(*Task) error {
		for _, d := range g.ownDrives() {
			if st := c.state.Storage(d.storage()); g.Type == LXC && st != nil && st.Type == "lvm" {
				return fail("Template feature is not available for '%s'", d.volume)
			}
		}
		g.Config["template"] = "1"
		for _, d := range g.ownDrives() {
			if _, v := c.state.findVolume(d.volume, g.Node); v != nil && !d.isCloudInit() {
				v.ID = baseVolumeID(v.ID)
				d.volume = v.ID
				g.Config[d.key] = d.String()
			}
		}
		return nil
	}))
	return pick(g.Type, upid, nil), err // a container's task is started, but not named
}
