package sim

import (
	"cmp"
	"slices"
)

// rebootOrShutDownNode answers first, and takes the node away after Delays.Shutdown: for Delays.Boot, or for good.
func rebootOrShutDownNode(c *call) (any, error) {
	n, reboots := c.node, c.text("command") == "reboot"
	if n.IgnoresReboot || n.rebooting {
		return nil, nil
	}
	n.rebooting = reboots
	c.after(c.delays.Shutdown, func() {
		n.Offline, n.Died, n.Reboots = true, c.now, n.Reboots+bit(reboots)
		for _, g := range c.state.guestsOn(n.Name) {
			if g.running() {
				n.TookDown = append(n.TookDown, g.ID)
			}
			_ = g.shutDown(true)
		}
		if reboots && !n.StaysDown {
			c.after(c.delays.Boot, func() { c.bootNode(n) })
		}
	})
	return nil, nil
}

func (c *call) bootNode(n *Node) {
	n.Offline, n.rebooting, n.Booted = false, false, c.now
	if n.Software.KernelUpdated {
		n.Kernel, n.Software.KernelUpdated = nextBuild(c.runningKernel()), false
	}
	if ceph := c.state.Ceph; ceph != nil {
		ceph.recoversAt = c.now.Add(c.delays.Boot)
	}
	for _, g := range c.state.guestsOn(n.Name) {
		if c.state.haResourceOf(g) != nil {
			c.enforceHAState(g)
		} else if g.Config["onboot"] == "1" && !g.isTemplate() {
			_ = c.startInSubtask(g)
		}
	}
}

// isDown says that the node which answers is away for its reboot. For any other cause it goes on answering, so that a test can look at the cluster.
func (s *Sim) isDown() bool {
	s.lock()
	defer s.mu.Unlock()
	return s.state.Nodes[0].rebooting && s.state.Nodes[0].Offline
}

// forAllGuests starts a task that works through the node's guests, or those in vms.
// A guest's failure shows only in that guest's own task.
func (c *call) forAllGuests(kind, privilege string, work func(*Guest) error) (any, error) {
	chosen := c.list("vms")
	if err := c.require("/", privilege); err != nil && len(chosen) == 0 {
		return nil, err
	}
	for _, id := range chosen {
		if err := c.require("/vms/"+id, privilege); err != nil {
			return nil, err
		}
	}
	return c.startTask(job{kind: kind, finish: func(t *Task) error {
		firstChild := len(c.state.Tasks)
		for _, g := range c.state.guestsOn(c.node.Name) {
			if len(chosen) > 0 && !slices.Contains(chosen, g.id()) {
				continue
			}
			if err := work(g); err != nil && kind == "startall" {
				t.logf("Starting %s failed: %s", g.label(), firstLine(err.Error()))
			}
		}
		for _, child := range c.state.Tasks[firstChild:] {
			child.User = t.User
			child.UPID = child.upid()
		}
		return nil
	}})
}

func startAll(c *call) (any, error) {
	return c.forAllGuests("startall", "VM.PowerMgmt", func(g *Guest) error {
		switch {
		case g.running() || g.isTemplate() || g.Config["onboot"] != "1" && !c.flag("force"):
			return nil
		case c.state.haResourceOf(g) != nil:
			return c.handToHA(g, "hastart", haStarted, false)
		}
		return c.startInSubtask(g)
	})
}

func stopAll(c *call) (any, error) {
	return c.forAllGuests("stopall", "VM.PowerMgmt", func(g *Guest) error {
		switch {
		case !g.running():
			return nil
		case c.state.haResourceOf(g) != nil:
			return c.handToHA(g, "hastop", haStopped, cmp.Or(property(g.Config["startup"], "down"), c.text("timeout")) == "0")
		}
		return c.shutDownInSubtask(g, c.flagOr("force-stop", true))
	})
}

// handToHA is a node-wide action's way with a guest under HA, which it takes only where vms names it.
func (c *call) handToHA(g *Guest, kind, state string, atOnce bool) error {
	if !c.has("vms") {
		return nil
	}
	return c.subtask(g, kind, func(*Task) error {
		c.fileHAState(g, state, atOnce)
		return nil
	})
}

func migrateAll(c *call) (any, error) {
	m := migration{target: c.text("target"), withLocalDisks: c.flag("with-local-disks")}
	if err := c.checkTarget(m.target); err != nil {
		return nil, err
	}
	return c.forAllGuests("migrateall", "VM.Migrate", func(g *Guest) error {
		if c.state.haResourceOf(g) == nil {
			return c.subtask(g, g.migrationKind(), func(t *Task) error { return c.migrate(t, g, m) })
		}
		if c.requestHAMigration(g, m.target, false) != nil {
			return fail("an HA rule keeps it off node '%s'", m.target)
		}
		return nil
	})
}

// subtask does work on a guest at once, as a task of root's, for the HA manager or a node-wide action.
// The task records the error that it returns.
func (s *Sim) subtask(g *Guest, kind string, work func(*Task) error) error {
	return s.runSubtask(s.newSubtask(g, kind), g, work)
}

func (s *Sim) newSubtask(g *Guest, kind string) *Task {
	return s.state.AddTask(Task{Node: g.Node, Type: kind, ID: g.id(), Started: s.now})
}

func (s *Sim) runSubtask(t *Task, g *Guest, work func(*Task) error) error {
	err := g.checkUnlocked()
	if err == nil {
		err = work(t)
	}
	s.endTask(t, err)
	return err
}

func (s *Sim) startInSubtask(g *Guest) error {
	return s.subtask(g, g.taskKind("start"), func(*Task) error { return s.powerOn(g) })
}

func (s *Sim) shutDownInSubtask(g *Guest, force bool) error {
	return s.subtask(g, g.taskKind("shutdown"), func(*Task) error { return g.shutDown(force) })
}

// rootTask is a subtask that takes its time, and then tells then how it went.
func (s *Sim) rootTask(g *Guest, kind string, work func(*Task) error, then func(error)) {
	t := s.newSubtask(g, kind)
	s.after(s.taskTime(kind), func() { then(s.runSubtask(t, g, work)) })
}

func (s *Sim) startAsRoot(g *Guest, then func(error)) {
	s.rootTask(g, g.taskKind("start"), func(*Task) error { return s.powerOn(g) }, then)
}
