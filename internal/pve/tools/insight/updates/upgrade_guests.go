package updates

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	// oldestMachine is the oldest machine version that lasts as long as 9 does.
	oldestMachine = "6.0"
	longestNotes  = 8 << 10
	usualMTU      = 1500
	// mostSnapshots caps those whose settings one call reads.
	mostSnapshots = 100
)

type guestFacts struct {
	settings map[int]guestconf.Config
	// snapshots are those of VMs, the oldest first. The settings of one that was not read are nil.
	snapshots []snapshot
}

type snapshot struct {
	pve.Snapshot
	guest    inventory.Guest
	settings guestconf.Config
}

func readGuests(ctx context.Context, survey *inventory.Survey, guests []inventory.Guest) guestFacts {
	const topic = "snapshots' settings"
	g := guestFacts{settings: survey.ReadSettings(ctx, guests)}
	vms := slices.DeleteFunc(slices.Clone(guests), func(guest inventory.Guest) bool { return guest.Type != pve.VM || g.settings[guest.ID] == nil })
	lists := survey.ReadSnapshots(ctx, vms)
	for _, vm := range vms {
		for _, listed := range lists[vm.ID] {
			g.snapshots = append(g.snapshots, snapshot{Snapshot: listed, guest: vm})
		}
	}
	slices.SortStableFunc(g.snapshots, func(a, b snapshot) int { return cmp.Compare(a.Time, b.Time) })
	asked := min(len(g.snapshots), mostSnapshots)
	survey.Each(topic, asked, func(i int) string { return g.snapshots[i].guest.Label() }, func(i int) (err error) {
		s := &g.snapshots[i]
		s.settings, err = inventory.TryChecked(ctx, survey, s.guest.Node,
			ops.GetGuestSnapshotConfig{Type: s.guest.Type, Node: s.guest.Node, VMID: s.guest.ID, Snapname: string(s.Name)}, having("snaptime"))
		return err
	})
	for _, s := range g.snapshots[asked:] {
		survey.Miss(topic, s.guest.Label(), fmt.Sprintf("one call reads the %d oldest; narrow it with node", mostSnapshots))
	}
	return g
}

func readBridges(ctx context.Context, survey *inventory.Survey, h *host) {
	h.bridges = survey.ReadBridges(ctx, h.name)
}

func (j *judge) guest(guest inventory.Guest) {
	settings, read := j.guests.settings[guest.ID]
	if !read {
		return
	}
	snapshots := slices.DeleteFunc(slices.Clone(j.guests.snapshots), func(s snapshot) bool { return s.guest.ID != guest.ID || s.settings == nil })
	j.volumes(guest, settings, snapshots)
	if guest.Type == pve.VM {
		j.machine(guest, settings, snapshots)
		j.mtu(guest, settings)
	}
	if len(settings.RawLXC("lxc.cgroup.")) > 0 {
		j.Add(finding.Warning, "upgrade_cgroup_keys", guest.Label(), "has lxc.cgroup keys, which cgroup v2 ignores", fmt.Sprintf("Write them as lxc.cgroup2 in /etc/pve/lxc/%d.conf.", guest.ID))
	}
	if len(settings["description"]) > longestNotes {
		j.Add(finding.Info, "upgrade_notes", guest.Label(), "its notes are longer than the 8 KiB that Proxmox takes", fmt.Sprintf("update_guest vmid=%d with a shorter description.", guest.ID))
	}
}

var (
	pinnedMachine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:pc(?:-i440fx|-q35)?|virt)-(\d+\.\d+)`) })
	windows       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:wxp|w2k\d?|wvista|win\d+)$`) })
)

// machineVersion is that which a VM is held to, or empty for the newest. A saved state holds it to the one that ran.
// Windows without a version of its own is held to 5.1, unless QEMU 9.1 or later made it.
func machineVersion(settings guestconf.Config) string {
	machine := cmp.Or(settings["runningmachine"], guestconf.Property(settings["machine"], "", "type"))
	if match := pinnedMachine().FindStringSubmatch(machine); match != nil {
		return match[1]
	}
	if madeBy := guestconf.Property(settings["meta"], "creation-qemu"); windows().MatchString(settings["ostype"]) && compareVersions(cmp.Or(madeBy, "0"), "9.1") < 0 {
		return "5.1"
	}
	return ""
}

func onOldMachine(settings guestconf.Config) bool {
	version := machineVersion(settings)
	return version != "" && compareVersions(version, oldestMachine) < 0
}

func (j *judge) machine(guest inventory.Guest, settings guestconf.Config, snapshots []snapshot) {
	const dropped = "; versions below " + oldestMachine + " end during the life of 9"
	if onOldMachine(settings) {
		evidence, next := "is held to", fmt.Sprintf("Back it up, and choose a newer machine with update_guest_device vmid=%d device=machine.", guest.ID)
		if settings["vmstate"] != "" {
			evidence, next = "is hibernated on", "Resume it and shut it down; then see to its machine version."
		}
		j.Add(finding.Warning, "upgrade_machine", guest.Label(), evidence+" machine version "+machineVersion(settings)+dropped, next)
	}
	var old []string
	withRAM := false
	for _, s := range snapshots {
		if onOldMachine(s.settings) {
			old, withRAM = append(old, string(s.Name)), withRAM || bool(s.WithRAM)
		}
	}
	// One without RAM can be given a newer machine after a rollback.
	if len(old) > 0 {
		j.Add(finding.WarningIf(withRAM), "upgrade_snapshot", guest.Label(), "has snapshots on an old machine version: "+shape.Some(old)+dropped,
			fmt.Sprintf("delete_vm_snapshot vmid=%d snapname=%s, if it is not needed.", guest.ID, old[0]))
	}
}

func (j *judge) mtu(guest inventory.Guest, settings guestconf.Config) {
	at := slices.IndexFunc(j.hosts, func(h host) bool { return h.name == guest.Node && h.beforeUpgrade() })
	if at < 0 {
		return
	}
	for _, key := range settings.Keys("net") {
		nic := guestconf.Properties(settings[key])
		if _, virtio := nic["virtio"]; !virtio || nic["mtu"] != "" {
			continue
		}
		if b, _ := j.hosts[at].bridges.Find(nic["bridge"]); b.MTU != 0 && b.MTU != usualMTU {
			j.Add(finding.Info, "upgrade_mtu", guest.Label()+" "+key, fmt.Sprintf("on 9 it takes the MTU of %s, %d, in place of %d", b.Name, b.MTU, usualMTU),
				fmt.Sprintf("To keep it as it is: update_guest_device vmid=%d device=%s set=mtu=%d", guest.ID, key, min(b.MTU, usualMTU)))
		}
	}
}

// volumes looks for those that a guest could not use: Proxmox refuses a volume on a storage that does not take its kind.
func (j *judge) volumes(guest inventory.Guest, settings guestconf.Config, snapshots []snapshot) {
	volumes := settings.Volumes()
	for _, s := range snapshots {
		volumes = append(volumes, s.settings.Volumes()...)
	}
	var faults []string
	for _, volume := range volumes {
		content := "images"
		if guest.Type != pve.VM {
			content = "rootdir"
		} else if strings.HasPrefix(volume.ID, volume.Storage+":iso/") {
			content = "iso"
		}
		at := slices.IndexFunc(j.shared.storages, func(storage guestconf.Config) bool { return storage["storage"] == volume.Storage })
		switch {
		case volume.Storage == "":
		case at < 0 && j.shared.allStorages:
			faults = append(faults, volume.ID+" is on a storage that does not exist")
		case at >= 0 && !slices.Contains(apispec.SplitList(j.shared.storages[at]["content"]), content):
			faults = append(faults, volume.ID+" is on a storage without the content "+content)
		}
	}
	if slices.Sort(faults); len(faults) > 0 {
		j.Add(finding.Warning, "upgrade_volume", guest.Label(), strings.Join(slices.Compact(faults), "; "), "Give the storage that content with update_storage, or move or detach the volume.")
	}
}
