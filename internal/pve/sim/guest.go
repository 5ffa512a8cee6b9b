package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// GuestType tells VMs from containers.
type GuestType string

// The types of guest, as the API's paths name them.
const (
	QEMU GuestType = "qemu"
	LXC  GuestType = "lxc"
)

// Status is a guest's power state.
type Status string

// The power states. The API calls a paused guest running, but for qmpstatus.
const (
	Stopped Status = "stopped"
	Running Status = "running"
	Paused  Status = "paused"
	// prelaunch is how a stopped VM shows while it is being backed up, and a frozen one until it is resumed.
	prelaunch Status = "prelaunch"
)

// Guest is a VM or a container.
type Guest struct {
	ID         int
	Type       GuestType
	Node, Pool string
	Status     Status
	Started    time.Time

	// Config holds what is in force, lock, tags and template included.
	Config Settings
	// Pending and PendingDelete wait for the next start.
	Pending       Settings
	PendingDelete []string
	// RawLXC holds a container's low-level keys.
	RawLXC    [][2]string
	Snapshots []*Snapshot

	// CPU and MemoryUse are the fractions in use while it runs.
	CPU, MemoryUse float64
	History        History
	// UnderBackup says that a backup is at work on it, which the lock alone does not: that may have been left behind.
	UnderBackup bool
	// NoBalloonDriver keeps a VM from telling how much of its memory it uses.
	NoBalloonDriver bool
	// NoStatistics lists it as unknown, without a name, in /cluster/resources.
	NoStatistics bool
	// IgnoresShutdown makes a shutdown or reboot time out.
	IgnoresShutdown bool
	// PowerCuts counts the times that it was stopped, or forced off as it ignored a shutdown.
	PowerCuts int
	// KeepsDevices makes a running VM hold on to a NIC or a disk that is to be unplugged.
	KeepsDevices bool
	// StartError fails every start with this text. DiesAtStart lets the start end well, and leaves the guest stopped.
	StartError  string
	DiesAtStart bool
	// WasConnected says that it has run with a link up. Proxmox sets a VM's down only once QEMU runs, so that of any VM which is not frozen was.
	WasConnected bool
	// Addresses, in CIDR form, are those of its first NIC. Nil means the static one of its
	// settings, or else one that follows from its id; empty means none.
	Addresses []string
	Agent     Agent
	Screen    Screen

	starts    int   // tells its processes apart
	holder    *Task // has the file lock until heldUntil
	heldUntil time.Time
	// cloudInitDrive holds what the drive still has of the keys that changed since it was generated: "" where it lacks one.
	cloudInitDrive Settings
}

// VM makes a running VM with 2 cores, 2 GiB, a 32 GiB disk on local-lvm, a NIC and an agent, for AddGuest.
func VM(id int, name, node string) *Guest {
	return runningGuest(id, QEMU, node, Settings{
		"name": name, "cores": "2", "memory": "2048", "ostype": "l26", "agent": "1", "scsihw": "virtio-scsi-single", "boot": "order=scsi0",
		"scsi0": fmt.Sprintf("local-lvm:vm-%d-disk-0,size=32G", id), "net0": "virtio=" + macAddress(0x80, id) + ",bridge=vmbr0",
	})
}

// Container makes a running container with 1 core, 512 MiB, 8 GiB on local-lvm and a NIC, for AddGuest.
func Container(id int, name, node string) *Guest {
	return runningGuest(id, LXC, node, Settings{
		"hostname": name, "cores": "1", "memory": "512", "swap": "512", "ostype": "debian", "arch": "amd64", "unprivileged": "1",
		"rootfs": fmt.Sprintf("local-lvm:vm-%d-disk-0,size=8G", id), "net0": "name=eth0,bridge=vmbr0,hwaddr=" + macAddress(0x80, id) + ",ip=dhcp,type=veth",
	})
}

func runningGuest(id int, kind GuestType, node string, config Settings) *Guest {
	return &Guest{
		ID: id, Type: kind, Node: node, Config: config, Status: Running, Started: time.Now().AddDate(0, 0, -9),
		CPU: usualCPU, MemoryUse: usualMemoryUse,
	}
}

// With sets keys of the configuration, and removes those whose value is empty. A template is stopped.
func (g *Guest) With(settings Settings) *Guest {
	maps.Copy(g.Config, settings)
	maps.DeleteFunc(g.Config, func(_, value string) bool { return value == "" })
	if g.isTemplate() {
		g.Status = Stopped
	}
	return g
}

// AddGuest adds a guest, its pool if that is new, and its disks to those of their storages that exist.
// The guest can be changed until the next request.
func (s *State) AddGuest(g *Guest) *Guest {
	if g.Config == nil {
		g.Config = Settings{}
	}
	g.Status = cmp.Or(g.Status, Stopped)
	put(&s.Guests, g.ID, g)
	if g.Pool != "" && s.Pool(g.Pool) == nil {
		s.Pools = append(s.Pools, &Pool{ID: g.Pool})
	}
	for _, d := range g.ownDrives() {
		if st := s.Storage(d.storage()); st != nil {
			st.AddVolume(g.diskVolume(d.volume, d.size()))
		}
	}
	return g
}

func (s *State) guestsByID() []*Guest {
	return slices.SortedFunc(maps.Values(s.Guests), func(a, b *Guest) int { return a.ID - b.ID })
}

func (s *State) guestsOn(node string) []*Guest {
	var guests []*Guest
	for _, g := range s.Guests {
		if g.Node == node {
			guests = append(guests, g)
		}
	}
	slices.SortFunc(guests, func(a, b *Guest) int { return a.ID - b.ID })
	return guests
}

func (g *Guest) clone() *Guest {
	c := *g
	c.Config, c.Pending = maps.Clone(g.Config), maps.Clone(g.Pending)
	c.PendingDelete, c.RawLXC, c.Addresses = slices.Clone(g.PendingDelete), slices.Clone(g.RawLXC), slices.Clone(g.Addresses)
	c.Agent.Files, c.Agent.Commands = maps.Clone(g.Agent.Files), slices.Clone(g.Agent.Commands)
	c.cloudInitDrive, c.Snapshots = maps.Clone(g.cloudInitDrive), nil
	for _, snapshot := range g.Snapshots {
		copied := *snapshot
		copied.Config = maps.Clone(snapshot.Config)
		c.Snapshots = append(c.Snapshots, &copied)
	}
	return &c
}

// pick chooses what applies to a VM or to a container.
func pick[T any](kind GuestType, vm, container T) T {
	return either(kind == LXC, container, vm)
}

// Name is the guest's name or host name, or what Proxmox shows where it has none.
func (g *Guest) Name() string {
	return cmp.Or(g.Config[g.nameKey()], pick(g.Type, "VM ", "CT")+g.id())
}

func (g *Guest) nameKey() string  { return pick(g.Type, "name", "hostname") }
func (g *Guest) id() string       { return strconv.Itoa(g.ID) }
func (g *Guest) aclPath() string  { return "/vms/" + g.id() }
func (g *Guest) noun() string     { return pick(g.Type, "VM", "CT") }
func (g *Guest) label() string    { return g.noun() + " " + g.id() }
func (g *Guest) running() bool    { return g.Status != Stopped }
func (g *Guest) isTemplate() bool { return g.Config["template"] == "1" }

func (g *Guest) digest() string {
	parts := []any{g.Config, g.Pending, g.PendingDelete}
	for _, snapshot := range g.Snapshots {
		parts = append(parts, snapshot.Name, snapshot.Description)
	}
	return digestOf(parts...)
}

// taskKind is a task's type, such as qmstart or vzstart.
func (g *Guest) taskKind(verb string) string { return pick(g.Type, "qm", "vz") + verb }

// job begins the description of a task that holds the guest's file lock.
func (g *Guest) job(verb string, finish func(*Task) error) job {
	return job{kind: g.taskKind(verb), id: g.id(), holds: g, finish: finish}
}

// lockingJob describes a task that sets the configuration's lock while it runs, and fails on another's.
func (g *Guest) lockingJob(verb, lock string, finish func(*Task) error) job {
	j := g.job(verb, finish)
	j.holds = nil
	j.begin = func(*Task) error {
		if err := g.checkUnlocked(); err != nil {
			return err
		}
		g.Config["lock"] = lock
		return nil
	}
	j.cleanup = func(bool) { delete(g.Config, "lock") }
	return j
}

func (g *Guest) checkUnlocked() error {
	return failIf(g.Config["lock"] != "", "%s is locked (%s)", g.noun(), g.Config["lock"])
}

func (g *Guest) checkUnprotected(action string) error {
	return failIf(g.Config["protection"] == "1", "%s - protection mode enabled", action)
}

// heldFor is how much longer a task keeps the file lock.
func (g *Guest) heldFor(now time.Time) time.Duration {
	if g.holder == nil || !g.holder.running() {
		return 0
	}
	return max(0, g.heldUntil.Sub(now))
}

func (g *Guest) lockTimeout() *apiError {
	return fail("can't lock file '%s' - got timeout", fmt.Sprintf(pick(g.Type, "/var/lock/qemu-server/lock-%d.conf", "/run/lock/lxc/pve-config-%d.lock"), g.ID))
}

// checkWritable is what a synchronous write checks before it changes anything: the file lock, then the configuration's.
func (c *call) checkWritable(g *Guest) error {
	if wait := g.heldFor(c.now); wait > 0 {
		refusal := g.lockTimeout()
		refusal.hold, refusal.retry = min(wait, c.delays.FileLock), true
		return refusal
	}
	return c.checkLock(g)
}

func (c *call) checkLock(g *Guest) error {
	return either(c.flag("skiplock"), nil, g.checkUnlocked())
}

func (c *call) guestType() GuestType {
	return either(strings.HasPrefix(c.op.Path, nodePath+"/lxc"), LXC, QEMU)
}

// onGuest makes a handler for the guest in the path, which must be of that type and on that node.
var onGuest = on(func(c *call) (*Guest, error) {
	if err := c.rootOnly("skiplock"); err != nil {
		return nil, err
	}
	g := c.state.Guests[c.number("vmid", 0)]
	if g == nil || g.Type != c.guestType() || g.Node != c.node.Name {
		return nil, fail("Configuration file '%s' does not exist", configFile(c.node.Name, c.guestType(), c.text("vmid")))
	}
	return g, nil
})

func configFile(node string, kind GuestType, id string) string {
	return "nodes/" + node + "/" + pick(kind, "qemu-server", "lxc") + "/" + id + ".conf"
}

// readOnlyConfig is how a write to a guest's configuration fails on a node without the quorum.
func readOnlyConfig(node string, kind GuestType, id string) *apiError {
	return fail("unable to open file '/etc/pve/%s.tmp.4242' - Permission denied", configFile(node, kind, id))
}

// macAddress makes an address in Proxmox's range. The block keeps planted and generated ones apart.
func macAddress(block byte, n int) string {
	return fmt.Sprintf("BC:24:11:%02X:%02X:%02X", int(block)|n>>16&0x7F, n>>8&0xFF, n&0xFF)
}
