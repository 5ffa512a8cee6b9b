package sim

import (
	"maps"
	"slices"
	"time"
)

// Snapshot is a saved state of a guest. The guest's own parent is the key "parent" of its configuration.
type Snapshot struct {
	Name, Description, Parent string
	Taken                     time.Time
	// VMState says that it holds the memory of a running VM.
	VMState bool
	Config  Settings
}

// AddSnapshot saves the guest's present configuration.
func (g *Guest) AddSnapshot(name string, taken time.Time) *Snapshot {
	snapshot := &Snapshot{Name: name, Parent: g.Config["parent"], Taken: taken, Config: maps.Clone(g.Config)}
	maps.DeleteFunc(snapshot.Config, func(key, _ string) bool { return outlivesRollback(key) || key == "parent" })
	g.Snapshots = append(g.Snapshots, snapshot)
	g.Config["parent"] = name
	return snapshot
}

func outlivesRollback(key string) bool {
	return key == "lock" || key == "description" || inFamily(key, "unused")
}

// Snapshot finds a snapshot by name, or nil.
func (g *Guest) Snapshot(name string) *Snapshot {
	return find(g.Snapshots, func(s *Snapshot) bool { return s.Name == name })
}

func (g *Guest) existingSnapshot(name string) (*Snapshot, error) {
	return orElse(g.Snapshot(name), fail("snapshot '%s' does not exist", name))
}

func listSnapshots(_ *call, g *Guest) (any, error) {
	var rows []object
	for _, s := range slices.Backward(g.Snapshots) { // Proxmox promises no order
		row := object{"name": s.Name, "description": s.Description, "snaptime": s.Taken.Unix()}
		setIf(row, "parent", s.Parent)
		if g.Type == QEMU {
			row["vmstate"] = bit(s.VMState)
		}
		rows = append(rows, row)
	}
	current := object{"name": "current", "description": "You are here!", "running": bit(g.running()), "digest": g.digest()}
	setIf(current, "parent", g.Config["parent"])
	return append(rows, current), nil
}

// snapshotDisks lists the drives that a snapshot covers, and says whether each can take one.
func (c *call) snapshotDisks(g *Guest) (disks []drive, possible bool) {
	disks = slices.DeleteFunc(g.ownDrives(), func(d drive) bool { return d.isCDROM() || d.isUnused() })
	return disks, !slices.ContainsFunc(disks, func(d drive) bool { return !c.state.canSnapshot(d) })
}

// hasFeature leaves out the nodes that a VM's reply also lists.
func hasFeature(c *call, g *Guest) (any, error) {
	_, canSnapshot := c.snapshotDisks(g)
	features := map[string]bool{"snapshot": canSnapshot, "clone": g.isTemplate(), "copy": true}
	return object{"hasFeature": bit(features[c.text("feature")])}, nil
}

func takeSnapshot(c *call, g *Guest) (any, error) {
	name := c.text("snapname")
	if name == "current" || name == pick(g.Type, "pending", "vzdump") {
		return nil, fail("unable to use snapshot name '%s' (reserved name)", name)
	}
	return c.startTask(g.lockingJob("snapshot", "snapshot", func(t *Task) error {
		switch {
		case g.isTemplate():
			return fail("you can't take a snapshot if it's a template")
		case g.Snapshot(name) != nil:
			return fail("snapshot name '%s' already used", name)
		}
		disks, possible := c.snapshotDisks(g)
		if !possible {
			return fail("snapshot feature is not available")
		}
		if g.Type == QEMU {
			c.logVMSnapshot(t, g, disks)
		}
		snapshot := g.AddSnapshot(name, c.now)
		snapshot.Description = c.text("description")
		if c.flag("vmstate") && g.running() {
			c.state.SaveMemory(g, snapshot)
		}
		return nil
	}))
}

// SaveMemory gives a VM's snapshot the state of its memory, in a volume beside its first disk. That has room for twice the memory and the devices.
func (s *State) SaveMemory(g *Guest, snapshot *Snapshot) {
	snapshot.VMState = true
	for _, d := range g.ownDrives() {
		if st := s.Storage(d.storage()); st != nil && !d.isCDROM() {
			v := g.diskVolume(st.diskID(g.ID, "state-"+snapshot.Name, "raw"), int64(2*g.Config.number("memory", 512)+500)*MiB)
			v.Created = snapshot.Taken
			snapshot.Config["vmstate"] = st.AddVolume(v).ID
			return
		}
	}
}

func (s *State) freeMemory(g *Guest, snapshot *Snapshot) {
	s.free(g, drive{volume: snapshot.Config["vmstate"]})
}

func (c *call) logVMSnapshot(t *Task, g *Guest, disks []drive) {
	if skipped := c.whyNoFreeze(g); skipped != "" && g.running() && !c.flag("vmstate") {
		t.logf("%s", skipped)
	}
	for _, d := range disks {
		t.logf("snapshotting 'drive-%s' (%s)", d.key, d.volume)
		if g.running() && d.format() == "qcow2" {
			t.logf("internal qemu snapshot")
		}
	}
}

func deleteSnapshot(c *call, g *Guest) (any, error) {
	return c.startTask(g.lockingJob("delsnapshot", "snapshot-delete", func(*Task) error {
		snapshot, err := g.existingSnapshot(c.text("snapname"))
		if err != nil {
			return err
		}
		c.state.freeMemory(g, snapshot)
		g.Snapshots = without(g.Snapshots, snapshot)
		for _, other := range g.Snapshots {
			if other.Parent == snapshot.Name {
				other.Parent = snapshot.Parent
			}
		}
		if g.Config["parent"] == snapshot.Name {
			g.With(Settings{"parent": snapshot.Parent})
		}
		return nil
	}))
}

func rollBack(c *call, g *Guest) (any, error) {
	return c.startTask(g.lockingJob("rollback", "rollback", func(*Task) error {
		snapshot, err := g.existingSnapshot(c.text("snapname"))
		if err != nil {
			return err
		}
		maps.DeleteFunc(g.Config, func(key, _ string) bool { return !outlivesRollback(key) })
		maps.Copy(g.Config, snapshot.Config)
		g.With(Settings{"parent": snapshot.Name, "vmstate": ""})
		g.cutPower()
		g.Pending, g.PendingDelete = nil, nil
		if snapshot.VMState {
			return c.powerOn(g)
		}
		if c.flag("start") {
			c.startAfterwards(g)
		}
		return nil
	}))
}

// readSnapshotConfig masks nothing: the stored hash of cipassword shows, as it does in Proxmox.
func readSnapshotConfig(c *call, g *Guest) (any, error) {
	snapshot, err := g.existingSnapshot(c.text("snapname"))
	if err != nil {
		return nil, err
	}
	return c.snapshotConfig(g, snapshot), nil
}

func (c *call) snapshotConfig(g *Guest, snapshot *Snapshot) object {
	config := c.typed(g.configWriter(), snapshot.Config)
	config["snaptime"] = snapshot.Taken.Unix()
	setIf(config, "description", snapshot.Description)
	setIf(config, "parent", snapshot.Parent)
	return config
}

func describeSnapshot(c *call, g *Guest) (any, error) {
	snapshot, err := g.existingSnapshot(c.text("snapname"))
	if err := firstError(c.checkWritable(g), err); err != nil {
		return nil, err
	}
	snapshot.Description = c.textOr("description", snapshot.Description)
	return nil, nil
}
