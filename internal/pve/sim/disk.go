package sim

import (
	"maps"
	"slices"
	"strings"
)

func (g *Guest) existingDisk(key string) (drive, error) {
	d := parseDrive(key, g.Config[key])
	if g.Config[key] == "" {
		return d, fail("disk '%s' does not exist", key)
	}
	return d, failIf(!d.isOwn(), "disk '%s' has no associated volume", key)
}

func resizeDisk(c *call, g *Guest) (any, error) {
	j := g.job("", func(*Task) error {
		d, err := g.existingDisk(c.text("disk"))
		if err := firstError(c.checkGuestDigest(g), c.checkLock(g), err, c.require("/storage/"+d.storage(), "Datastore.AllocateSpace")); err != nil {
			return err
		}
		amount, relative := strings.CutPrefix(c.text("size"), "+")
		size := parseSize(amount)
		if relative {
			size += d.size()
		}
		if size < d.size() {
			return fail("%s", pick(g.Type, "shrinking disks is not supported", "unable to shrink disk size"))
		}
		if st, v := c.state.findVolume(d.volume, g.Node); v != nil {
			if err := st.checkRoom(g.Node, size-v.Size); err != nil {
				return err
			}
			st.removeVolume(v)
			v.Size = size
			st.AddVolume(*v)
		}
		d.options["size"] = formatSize(size)
		g.Config[d.key] = d.String()
		return nil
	})
	j.kind = "resize"
	return c.startTask(j)
}

func moveDisk(c *call, g *Guest) (any, error) {
	if c.has("storage") == c.has("target-vmid") {
		return nil, badParam("storage", "either set 'storage' or 'target-vmid', but not both")
	}
	d, err := g.existingDisk(c.text(pick(g.Type, "disk", "volume")))
	if err := firstError(c.checkGuestDigest(g), c.checkWritable(g), err); err != nil {
		return nil, err
	}
	move := c.moveToStorage
	if c.has("target-vmid") {
		move = c.moveToGuest
	}
	finish, err := move(g, d)
	if err != nil {
		return nil, err
	}
	j := g.job("move", finish)
	j.kind = pick(g.Type, j.kind, "move_volume")
	return c.startTask(j)
}

func (c *call) moveToStorage(g *Guest, d drive) (func(*Task) error, error) {
	storage := c.text("storage")
	switch err := c.checkAllocation(storage, g.Node, g); {
	case err != nil:
		return nil, err
	case g.Type == LXC && g.running():
		return nil, fail("cannot move volumes of a running container")
	case storage == d.storage() && !c.has("format"):
		return nil, fail("you can't move to the same storage with same format")
	case c.flag("delete") && g.snapshotsUse(d):
		return nil, fail("you can't move a disk with snapshots and delete the source")
	}
	return func(t *Task) error {
		wanted := drive{key: d.key, volume: d.volume, options: maps.Clone(d.options)}
		wanted.options["format"] = c.text("format")
		moved, err := c.allocate(g, wanted, storage, d.size())
		if err != nil {
			return fail("storage migration failed: %s", firstLine(err.Error()))
		}
		c.state.removeKey(g, d.key, c.flag("delete"))
		g.Config[d.key] = moved.String()
		if g.Type == LXC {
			return nil
		}
		t.logf("copying volume '%s' from current storage '%s' to target storage '%s'", d.volume, d.storage(), storage)
		t.logDiskCopy(d, moved)
		for _, key := range g.Config.keysOf("unused") {
			if g.Config[key] == d.volume {
				t.logf("adding source volume '%s' as '%s' to config", d.volume, key)
			}
		}
		return nil
	}, nil
}

func (t *Task) logDiskCopy(from, to drive) {
	t.logf("create full clone of drive %s (%s)", from.key, from.volume)
	t.logf("allocated target volume '%s'", to.volume)
}

func (c *call) moveToGuest(g *Guest, d drive) (func(*Task) error, error) {
	target := c.state.Guests[c.number("target-vmid", 0)]
	key := c.textOr(pick(g.Type, "target-disk", "target-volume"), d.key)
	switch err := c.require("/vms/"+c.text("target-vmid"), "VM.Config.Disk"); {
	case err != nil:
		return nil, err
	case target == nil || target.Type != g.Type || target.Node != g.Node:
		return nil, fail("Both VMs need to be on the same node (%s)", g.Node)
	case target.Config[key] != "":
		return nil, fail("Target disk key '%s' is already in use in the target %s", key, target.label())
	case g.running() && !d.isUnused():
		return nil, fail("Cannot move disk to another VM while the source VM is running - detach first")
	case g.snapshotsUse(d):
		return nil, fail("Can't move disk used by a snapshot to another VM")
	}
	return func(t *Task) error {
		t.logf("moving disk '%s' from %s to %s", d.key, g.label(), target.label())
		size := d.size()
		if _, v := c.state.findVolume(d.volume, g.Node); v != nil {
			size = v.Size
		}
		moved, err := c.allocate(target, drive{key: key, volume: d.volume, options: d.options}, d.storage(), size)
		if err == nil {
			c.state.removeKey(g, d.key, true)
			target.Config[key] = moved.String()
		}
		return err
	}, nil
}

func (g *Guest) snapshotsUse(d drive) bool {
	return slices.ContainsFunc(g.Snapshots, func(s *Snapshot) bool {
		return slices.ContainsFunc(drivesOf(s.Config), func(saved drive) bool { return saved.volume == d.volume })
	})
}
