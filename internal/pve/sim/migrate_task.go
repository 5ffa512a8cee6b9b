package sim

import (
	"fmt"
	"slices"
	"strings"
)

// mover is a migration under way.
type mover struct {
	*Sim
	migration
	task  *Task
	guest *Guest
}

func (m mover) logf(format string, args ...any) {
	m.task.logf("%s %s", logTime(m.now), fmt.Sprintf(format, args...))
}

func (m mover) duration() string {
	seconds := m.secondsSince(m.task.Started)
	return fmt.Sprintf("(duration %02d:%02d:%02d)", seconds/3600, seconds/60%60, seconds%60)
}

// migrate moves a guest and its local volumes, or logs the obstacle and aborts.
func (s *Sim) migrate(t *Task, g *Guest, how migration) error {
	m := mover{s, how, t, g}
	if err := m.prepare(); err != nil {
		return m.abort(err)
	}
	restart, target := g.Type == LXC && g.running(), s.state.Node(m.target)
	if restart {
		m.logf("shutdown CT %d", g.ID)
		if g.IgnoresShutdown {
			return m.abort(g.shutDown(false))
		}
	}
	m.logf("starting migration of %s to node '%s' (%s)", g.label(), target.Name, target.IP)
	if err := m.transfer(); err != nil {
		m.logf("ERROR: %s", firstLine(err.Error()))
		m.logf("aborting phase 1 - cleanup resources")
		return m.abort(err)
	}
	if g.Type == LXC {
		m.logf("start final cleanup")
	}
	if restart {
		m.logf("start container on target node")
		m.logSSH(fmt.Sprint("pct start ", g.ID))
		delete(g.Config, "lock")
		if g.Status = Stopped; s.startInSubtask(g) != nil {
			m.logf("ERROR: migration finished with problems %s", m.duration())
			return fail("migration problems")
		}
	}
	m.logf("migration finished successfully %s", m.duration())
	return nil
}

func (m mover) abort(cause error) error {
	m.logf("ERROR: migration aborted %s: %s", m.duration(), firstLine(cause.Error()))
	return fail("migration aborted")
}

func (m mover) logSSH(command string) {
	m.logf("# /usr/bin/ssh -e none -o 'BatchMode=yes' -o 'HostKeyAlias=%s' -o 'UserKnownHostsFile=/etc/pve/nodes/%[1]s/ssh_known_hosts' -o 'GlobalKnownHostsFile=none' root@%s %s",
		m.target, m.state.Node(m.target).IP, command)
}

// prepare finds what makes a migration abort before it has touched anything.
func (m mover) prepare() error {
	g := m.guest
	if g.Type == QEMU && g.running() && m.version >= 9 && !m.withConntrack {
		m.logf("conntrack state migration not supported or disabled, active connections might get dropped")
	}
	switch unmapped, mapped := g.localDevices(); {
	case m.liveContainer && g.running():
		return fail("lxc live migration is currently not implemented")
	case unmapped != nil:
		return fail("can't migrate VM which uses local devices: %s", strings.Join(unmapped, ", "))
	case mapped != nil && g.running():
		return fail("can't live migrate running VM which uses following mapped devices: %s", strings.Join(mapped, ", "))
	}
	for _, d := range g.drives() {
		if d.isHostPath() && g.Type == LXC && !truthy(d.options["shared"]) {
			return fail("cannot migrate local bind mount point '%s'", d.key)
		}
		if st := m.state.Storage(d.storage()); st != nil {
			target := m.storageFor(d)
			if st.Shared {
				target = st.ID
			}
			if _, err := m.state.storageOn(target, m.target); err != nil {
				return err
			}
		}
	}
	n := m.state.Node(m.target)
	if n != nil && !n.Offline && !n.Hangs {
		return nil
	}
	if n != nil {
		m.logSSH("/bin/true")
		m.logf("ssh: connect to host %s port 22: Connection refused", n.IP)
	}
	return fail("Can't connect to destination address using public key")
}

// scanVMVolumes names each local volume, and then each that cannot move. Its error only points to those lines.
func (m mover) scanVMVolumes() error {
	g := m.guest
	var obstacles []string
	for _, d := range m.state.localDrives(g) {
		obstacle := ""
		switch {
		case d.isCloudInit(), d.key == "tpmstate0":
			m.logf("found generated disk '%s' (in current VM config)", d.volume)
		case d.isUnused():
			m.logf("found local disk '%s' (unused)", d.volume)
		default:
			m.logf("found local disk '%s' (attached)", d.volume)
			if g.running() && !m.withLocalDisks {
				obstacle = "can't live migrate attached local disks without with-local-disks option"
			} else if d.isCDROM() {
				obstacle = "local cdrom image"
			}
		}
		if obstacle != "" {
			obstacles = append(obstacles, fmt.Sprintf("can't migrate local disk '%s': %s", d.volume, obstacle))
		}
	}
	for _, obstacle := range obstacles {
		m.logf("%s", obstacle)
	}
	return failIf(obstacles != nil, "Problem found while scanning volumes - can't migrate VM - check log")
}

func (m mover) scanContainerVolumes() error {
	for _, d := range m.guest.ownDrives() {
		if st := m.state.Storage(d.storage()); st != nil && st.Shared {
			m.logf("volume '%s' is on shared storage '%s'", d.volume, st.ID)
		} else {
			m.logf("found local volume '%s' (in current VM config)", d.volume)
		}
	}
	return nil
}

// transfer hands the guest and its local volumes to the target.
func (m mover) transfer() error {
	g := m.guest
	if err := pick(g.Type, m.scanVMVolumes, m.scanContainerVolumes)(); err != nil {
		return err
	}
	local, live := m.state.localDrives(g), g.Type == QEMU && g.running()
	if live {
		m.logf("starting VM %d on remote node '%s'", g.ID, m.target)
		if err := m.state.checkHost(g, m.state.Node(m.target)); err != nil {
			return err
		}
		m.state.AddTask(Task{Node: m.target, Type: g.taskKind("start"), ID: g.id(), Started: m.now, Exit: exitOK})
	} else if g.Type == QEMU && len(local) > 0 {
		m.logf("copying local disk images")
	}
	source := g.Node
	g.Node = m.target
	for _, d := range local {
		if err := m.moveVolume(d, source); err != nil {
			g.Node = source
			return err
		}
	}
	if live {
		m.logf("starting online/live migration on unix:/run/qemu-server/%d.migrate", g.ID)
		m.logf("migration status: completed")
	}
	return nil
}

func (m mover) moveVolume(d drive, source string) error {
	g, needed := m.guest, d.size()
	if slices.ContainsFunc(m.state.Replications, func(job *Replication) bool { return job.Guest == g.ID && job.Target == m.target }) {
		needed = 0 // The replica has the room already.
	}
	moved, err := m.allocate(g, d, m.storageFor(d), needed)
	if err != nil {
		return err
	}
	if st, v := m.state.findVolume(d.volume, source); v != nil {
		st.removeVolume(v)
	}
	if size := d.options["size"]; size != "" {
		moved.options["size"] = size
	}
	g.Config[d.key] = moved.String()
	m.logf("volume '%s' is '%s' on the target", d.volume, moved.volume)
	return nil
}
