package sim

import (
	"slices"
	"strings"
)

func (g *Guest) checkRunning() error {
	return failIf(!g.running(), "%s not running", g.label())
}

func (g *Guest) checkStopped() error {
	return failIf(g.running(), "%s already running", g.label())
}

// powerOn starts a guest, with its pending changes applied.
func (s *Sim) powerOn(g *Guest) error {
	if g.isTemplate() {
		return fail("you can't start a %s if it's a template", pick(g.Type, "vm", "CT"))
	}
	for _, d := range g.drives() {
		if st := s.state.Storage(d.storage()); st != nil && !d.isUnused() {
			if _, err := s.state.storageOn(st.ID, g.Node); err != nil {
				return err
			}
		}
	}
	s.state.applyPending(g)
	if err := s.state.checkHost(g, s.state.Node(g.Node)); err != nil {
		return err
	}
	if g.StartError != "" {
		return fail("%s", g.StartError)
	}
	g.starts++
	if g.Started, g.Agent.hung = s.now, false; !g.DiesAtStart {
		frozen := g.Config["freeze"] == "1"
		g.Status = either(frozen, prelaunch, Running)
		g.WasConnected = g.WasConnected || slices.ContainsFunc(g.Config.keysOf("net"), func(key string) bool {
			return g.Type == QEMU && !frozen || property(g.Config[key], "link_down") != "1"
		})
	}
	return nil
}

// checkHost finds what keeps a guest from starting on a node.
func (s *State) checkHost(g *Guest, n *Node) error {
	if g.Type == QEMU && g.Config.number("sockets", 1)*g.Config.number("cores", 1) > n.CPUs {
		return fail("MAX %d vcpus allowed per VM on this node", n.CPUs)
	}
	for _, d := range g.drives() {
		if _, v := s.findVolume(d.volume, n.Name); v == nil && strings.Contains(d.volume, ":iso/") {
			return fail("volume '%s' does not exist", d.volume)
		}
	}
	for _, key := range g.Config.keysOf("net") {
		if bridge := property(g.Config[key], "bridge"); bridge != "" && n.Interfaces.Find(bridge) == nil && s.vnetsOn(n.Name).Find(bridge) == nil {
			return fail("bridge '%s' does not exist", bridge)
		}
	}
	return nil
}

func (g *Guest) cutPower() {
	if g.running() {
		g.PowerCuts++
	}
	g.Status = Stopped
}

// shutDown asks the guest's system to power off. With force, one that does not has its power cut.
func (g *Guest) shutDown(force bool) error {
	switch {
	case !g.running():
	case force && (g.Status == Paused || g.IgnoresShutdown):
		g.cutPower()
	case g.Status == Paused:
		return fail("VM is paused - cannot shutdown")
	case g.IgnoresShutdown:
		return fail("%s", pick(g.Type, "VM quit/powerdown failed - got timeout", "container did not stop"))
	}
	g.Status = Stopped
	return nil
}

// powerTask starts a task that fails where the configuration is locked.
func (c *call) powerTask(g *Guest, verb string, finish func(*Task) error) (any, error) {
	j := g.job(verb, finish)
	j.begin = func(*Task) error { return c.checkLock(g) }
	return c.startTask(j)
}

func startGuest(c *call, g *Guest) (any, error) {
	if err := c.rootOnly("stateuri", "migratedfrom", "migration_type", "migration_network", "targetstorage", "force-cpu"); err != nil {
		return nil, err
	}
	if g.Type == LXC && g.running() {
		return nil, g.checkStopped()
	}
	if c.state.haResourceOf(g) != nil {
		return c.requestHAState(g, "hastart", haStarted)
	}
	if g.Config["lock"] == "suspended" {
		delete(g.Config, "lock")
	}
	return c.powerTask(g, "start", func(*Task) error {
		if err := g.checkStopped(); err != nil {
			return err
		}
		return c.powerOn(g)
	})
}

func stopGuest(c *call, g *Guest) (any, error) {
	if c.flag("overrule-shutdown") && g.holder != nil && g.holder.Type == g.taskKind("shutdown") {
		c.endTask(g.holder, fail("received interrupt"))
	}
	return c.powerOff(g, "stop", true)
}

func shutDownGuest(c *call, g *Guest) (any, error) {
	if g.Status == Paused && !c.flag("forceStop") {
		return nil, g.shutDown(false)
	}
	return c.powerOff(g, "shutdown", c.flag("forceStop"))
}

func (c *call) powerOff(g *Guest, verb string, force bool) (any, error) {
	if err := firstError(c.rootOnly("keepActive", "migratedfrom"), pick(g.Type, nil, g.checkRunning())); err != nil {
		return nil, err
	}
	if c.state.haResourceOf(g) != nil {
		return c.requestHAState(g, "hastop", haStopped)
	}
	return c.powerTask(g, verb, func(t *Task) error {
		if verb == "shutdown" && g.running() && g.hasAgent() && !c.agentAnswers(g) {
			t.logf("QEMU Guest Agent is not running - VM %d qga command 'guest-ping' failed - got timeout", g.ID)
		}
		if verb == "stop" {
			g.cutPower()
		}
		err := g.shutDown(force)
		if err == nil {
			c.state.applyPending(g)
		}
		return err
	})
}

func rebootGuest(c *call, g *Guest) (any, error) {
	if g.Status == Paused {
		return nil, g.shutDown(false)
	}
	if err := g.checkRunning(); err != nil {
		return nil, err
	}
	return c.powerTask(g, "reboot", func(*Task) error {
		// A container that does not shut down in time is killed; a VM's reboot fails.
		if err := g.shutDown(g.Type == LXC); err != nil {
			return err
		}
		if g.Type == LXC {
			return c.powerOn(g)
		}
		// A VM's task ends here. The cleanup after its process starts it, as root, and through HA where that manages it.
		c.after(0, func() {
			if c.state.haResourceOf(g) == nil {
				c.startAsRoot(g, func(error) {})
				return
			}
			_ = c.subtask(g, "hastart", func(*Task) error { return nil })
			c.scheduleHA(g, "", func() { c.enforceHAState(g) })
		})
		return nil
	})
}

func resetVM(c *call, g *Guest) (any, error) {
	if err := g.checkRunning(); err != nil {
		return nil, err
	}
	return c.powerTask(g, "reset", func(*Task) error { return g.checkRunning() })
}

func suspendGuest(c *call, g *Guest) (any, error) {
	if err := g.checkRunning(); err != nil {
		return nil, err
	}
	if g.Type == LXC {
		// A container is suspended by checkpointing it, which Proxmox calls experimental and which seldom works.
		return c.powerTask(g, "suspend", func(*Task) error {
			return fail("command 'lxc-checkpoint -n %d -s -D /var/lib/vz/dump' failed: exit code 1", g.ID)
		})
	}
	if !c.flag("todisk") {
		return c.powerTask(g, "pause", func(*Task) error { return g.changeWhileRunning(Paused) })
	}
	if c.state.haResourceOf(g) != nil {
		return nil, fail("Cannot suspend HA managed VM to disk")
	}
	if err := c.require(g.aclPath(), "VM.Config.Disk"); err != nil {
		return nil, err
	}
	return c.powerTask(g, "suspend", func(t *Task) error {
		t.logf("State saved, quitting")
		g.Status, g.Config["lock"] = Stopped, "suspended"
		return nil
	})
}

func resumeGuest(c *call, g *Guest) (any, error) {
	switch {
	case g.Type == LXC && g.running():
		return nil, g.checkStopped()
	case g.Type == LXC:
		return c.powerTask(g, "resume", func(*Task) error {
			return fail("command 'lxc-checkpoint -n %d -r --foreground -D /var/lib/vz/dump' failed: exit code 1", g.ID)
		})
	case g.Config["lock"] == "suspended":
		delete(g.Config, "lock")
		return c.powerTask(g, "resume", func(*Task) error { return c.powerOn(g) })
	case g.prelaunched():
		// The lock of a backup does not stop a resume.
		return c.startTask(g.job("resume", func(*Task) error { return c.powerOn(g) }))
	case !g.running():
		return nil, g.checkRunning()
	default:
		return c.powerTask(g, "resume", func(*Task) error { return g.changeWhileRunning(Running) })
	}
}

func (g *Guest) changeWhileRunning(status Status) error {
	err := g.checkRunning()
	if err == nil {
		g.Status = status
	}
	return err
}

// prelaunched says that a stopped VM has a halted process, through which its disks are being backed up.
func (g *Guest) prelaunched() bool {
	return g.Type == QEMU && !g.running() && g.UnderBackup
}
