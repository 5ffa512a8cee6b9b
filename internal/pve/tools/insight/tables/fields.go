package tables

import (
	"cmp"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

func newField(name string, kind kind, needs source, cell func(Row) any) field {
	return field{Column: inventory.Column[Row]{Name: name, Cell: cell}, kind: kind, needs: needs}
}

func (f field) oneOf(values ...string) field {
	f.among = values
	return f
}

func hundredths(value float64) float64 { return math.Round(value*100) / 100 }

func gib(bytes int64) float64 { return hundredths(float64(bytes) / float64(guestconf.GiB)) }

func days(span time.Duration) float64 {
	return math.Round(float64(max(span, 0))/float64(finding.Day)*10) / 10
}

func guestFields() []field {
	listed := func(name string, kind kind, cell func(*guest) any) field {
		return newField(name, kind, 0, func(r Row) any { return cell(r.guest) })
	}
	measured := func(name string, figure func(*guest) float64) field {
		return listed(name, number, func(g *guest) any { return inventory.Known(g.Status != inventory.Unknown, figure(g)) })
	}
	set := func(name string, kind kind, cell func(*guest) any) field {
		return newField(name, kind, fromSettings, func(r Row) any { return inventory.Known(r.guest.config != nil, cell(r.guest)) })
	}
	switched := func(name, key string) field {
		return set(name, flag, func(g *guest) any { return guestconf.IsOn(g.config[key]) })
	}
	ofNICs := func(name string, kind kind, value func(nic) string) field {
		return set(name, kind, func(g *guest) any { return distinct(nicsOf(g), func(r Row) string { return value(r.nic) }) })
	}
	return []field{
		listed("vmid", number, func(g *guest) any { return float64(g.ID) }),
		listed("name", text, func(g *guest) any { return inventory.Known(g.Name != "", g.Name) }),
		listed("type", text, func(g *guest) any { return string(g.Type) }).oneOf(string(pve.VM), string(pve.Container)),
		listed("node", text, func(g *guest) any { return g.Node }),
		listed("status", text, func(g *guest) any { return g.Status }),
		listed("tags", text, func(g *guest) any { return g.Tags }),
		newField("pool", text, fromPools, func(r Row) any { return r.guest.Pool }),
		listed("ha", text, func(g *guest) any { return g.HAState }),
		listed("lock", text, func(g *guest) any { return g.Lock }),
		measured("cpus", func(g *guest) float64 { return g.CPUs }),
		measured("mem_gib", func(g *guest) float64 { return gib(g.MaxMem) }),
		measured("cpu_pct", func(g *guest) float64 { return math.Round(g.CPU * 100) }),
		measured("mem_pct", func(g *guest) float64 { return float64(inventory.Percent(g.Mem, g.MaxMem)) }),
		measured("uptime_days", func(g *guest) float64 { return days(time.Duration(g.Uptime) * time.Second) }),
		set("os", text, func(g *guest) any { return g.operatingSystem() }),
		set("notes", text, func(g *guest) any { return strings.TrimSpace(g.config["description"]) }),
		set("disk_gib", number, func(g *guest) any { return gib(g.diskSize()) }),
		set("storage", text, func(g *guest) any { return distinct(disksOf(g), func(r Row) string { return r.disk.Storage }) }),
		set("iso", text, func(g *guest) any { return g.media() }),
		set("privileged", flag, func(g *guest) any { return g.Type == pve.Container && !guestconf.IsOn(g.config["unprivileged"]) }),
		switched("onboot", "onboot"),
		switched("protection", "protection"),
		set("agent", flag, func(g *guest) any { return g.config.HasAgent() }),
		set("bios", text, func(g *guest) any { return pve.OnlyFor(pve.VM, g.Guest.Guest, cmp.Or(g.config["bios"], "seabios")) }),
		set("machine", text, func(g *guest) any {
			return pve.OnlyFor(pve.VM, g.Guest.Guest, cmp.Or(guestconf.Property(g.config["machine"], "", "type"), "pc"))
		}),
		set("cpu_type", text, func(g *guest) any {
			return pve.OnlyFor(pve.VM, g.Guest.Guest, cmp.Or(guestconf.Property(g.config["cpu"], "", "cputype"), "kvm64"))
		}),
		set("devices", text, func(g *guest) any { return g.config.Keys("hostpci", "usb", "dev") }),
		ofNICs("bridge", text, func(n nic) string { return n.properties["bridge"] }),
		ofNICs("vlan", number, func(n nic) string { return n.properties["tag"] }),
		ofNICs("mac", text, func(n nic) string { return n.mac }),
		newField(inventory.ColumnAddresses, text, fromAddresses, func(r Row) any {
			network := r.guest.network
			return inventory.Known(network.AddressesKnown || len(network.Addresses) > 0, distinct(network.Addresses, netip.Addr.String))
		}),
		newField("snapshots", number, fromSnapshots, func(r Row) any { return inventory.Known(r.guest.snapshotsKnown, float64(len(r.guest.snapshots))) }),
		newField("backup", text, fromBackups, func(r Row) any { return string(r.guest.backup.Verdict) }),
		newField("backup_age_days", number, fromBackups, func(r Row) any { return r.guest.backupAge() }),
	}
}

// distinct lists each value once, and none that is empty.
func distinct[T any](items []T, valueOf func(T) string) (values []string) {
	for _, item := range items {
		if value := valueOf(item); value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// operatingSystem is what the settings say, which for a VM is only the family that it was tuned for.
func (g *guest) operatingSystem() string {
	switch kind := cmp.Or(g.config["ostype"], "other"); {
	case kind == "l24" || kind == "l26":
		return "linux"
	case strings.HasPrefix(kind, "win"):
		return "windows " + kind[len("win"):]
	case strings.HasPrefix(kind, "w") && g.Type == pve.VM:
		return "windows " + kind[len("w"):]
	default:
		return kind
	}
}

func (g *guest) diskSize() (bytes int64) {
	for _, row := range disksOf(g) {
		bytes += row.disk.Size
	}
	return bytes
}

func (g *guest) media() []string {
	return distinct(slices.DeleteFunc(g.config.Volumes(), func(v guestconf.Volume) bool { return !v.ISO }), func(v guestconf.Volume) string { return v.ID })
}

func (g *guest) backupAge() any {
	if g.backup.Verdict == backups.None {
		return never
	}
	return inventory.Known(!g.backup.Newest.IsZero(), days(g.now.Sub(g.backup.Newest)))
}

// disksOf leaves out media and the cloud-init drive, which hold nothing of the guest's.
func disksOf(g *guest) (rows []Row) {
	for _, volume := range g.config.Volumes() {
		if !volume.ISO && !volume.CloudInit {
			rows = append(rows, Row{guest: g, disk: volume})
		}
	}
	return rows
}

func diskFields() []field {
	option := func(name string) field {
		return newField(name, text, 0, func(r Row) any { return guestconf.Property(r.guest.config[r.disk.Key], name) })
	}
	return []field{
		newField("disk", text, 0, func(r Row) any { return r.disk.Key }),
		newField("storage", text, 0, func(r Row) any { return r.disk.Storage }),
		newField("volume", text, 0, func(r Row) any { return r.disk.ID }),
		// The settings give no size for a disk that is unused, or for a folder of the host.
		newField("size_gib", number, 0, func(r Row) any { return inventory.Known(r.disk.Size > 0, gib(r.disk.Size)) }),
		newField("in_backup", flag, 0, func(r Row) any { return r.disk.InBackup && (r.disk.Storage != "" || r.guest.Type == pve.VM) }),
		newField("unused", flag, 0, func(r Row) any { return r.disk.Unused() }),
		option("mp"), option("cache"), option("discard"),
	}
}

// nic is a guest's network device.
type nic struct {
	key, mac   string
	properties map[string]string
}

func nicsOf(g *guest) (rows []Row) {
	for _, key := range g.config.Keys("net") {
		rows = append(rows, Row{guest: g, nic: nic{key, cmp.Or(guestconf.Config{key: g.config[key]}.MACs()...), guestconf.Properties(g.config[key])}})
	}
	return rows
}

// model is the key under which a VM's MAC stands.
func (n nic) model() string {
	for key, value := range n.properties {
		if n.mac != "" && strings.EqualFold(value, n.mac) && key != "hwaddr" && key != "macaddr" {
			return key
		}
	}
	return cmp.Or(n.properties["model"], n.properties[""], n.properties["type"], "veth")
}

func nicFields() []field {
	amount := func(name, key string) field {
		return newField(name, number, 0, func(r Row) any {
			if value, err := strconv.ParseFloat(r.nic.properties[key], 64); err == nil {
				return value
			}
			return ""
		})
	}
	switched := func(name string) field {
		return newField(name, flag, 0, func(r Row) any { return guestconf.IsOn(r.nic.properties[name]) })
	}
	return []field{
		newField("nic", text, 0, func(r Row) any { return r.nic.key }),
		newField("bridge", text, 0, func(r Row) any { return r.nic.properties["bridge"] }),
		amount("vlan", "tag"),
		newField("mac", text, 0, func(r Row) any { return r.nic.mac }),
		newField("ip", text, 0, func(r Row) any {
			// A VM's stand in its cloud-init settings.
			own := guestconf.Properties(cmp.Or(r.guest.config[strings.Replace(r.nic.key, "net", "ipconfig", 1)], r.guest.config[r.nic.key]))
			return distinct([]string{"ip", "ip6"}, func(key string) string { return own[key] })
		}),
		newField("model", text, 0, func(r Row) any { return r.nic.model() }),
		amount("mtu", "mtu"), amount("rate", "rate"), switched("firewall"), switched("link_down"),
	}
}

func snapshotsOf(g *guest) (rows []Row) {
	for _, snapshot := range g.snapshots {
		rows = append(rows, Row{guest: g, snapshot: snapshot})
	}
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.snapshot.Time, b.snapshot.Time), cmp.Compare(a.snapshot.Name, b.snapshot.Name))
	})
	return rows
}

func snapshotFields() []field {
	taken := func(r Row) time.Time { return time.Unix(int64(r.snapshot.Time), 0) }
	return []field{
		newField("snapshot", text, 0, func(r Row) any { return string(r.snapshot.Name) }),
		newField("created", text, 0, func(r Row) any { return inventory.Known(r.snapshot.Time > 0, period.Format(taken(r))) }),
		newField("age_days", number, 0, func(r Row) any { return inventory.Known(r.snapshot.Time > 0, days(r.guest.now.Sub(taken(r)))) }),
		newField("with_ram", flag, 0, func(r Row) any { return bool(r.snapshot.WithRAM) }),
		newField("parent", text, 0, func(r Row) any { return string(r.snapshot.Parent) }),
		newField("description", text, 0, func(r Row) any { return strings.TrimSpace(string(r.snapshot.Description)) }),
	}
}

func nodeFields() []field {
	measured := func(name string, figure func(*node) float64) field {
		return newField(name, number, 0, func(r Row) any { return inventory.Known(r.node.Measured(), figure(r.node)) })
	}
	reported := func(name string, kind kind, cell func(inventory.NodeStatus) any) field {
		return newField(name, kind, fromNodeStatus, func(r Row) any { return inventory.Known(r.node.status.Version() != "", cell(r.node.status)) })
	}
	return []field{
		newField("node", text, 0, func(r Row) any { return r.node.Name }),
		newField("status", text, 0, func(r Row) any { return r.node.Status }),
		reported("release", text, func(s inventory.NodeStatus) any { return s.Version() }),
		reported("kernel", text, func(s inventory.NodeStatus) any { return s.Kernel() }),
		reported("cpu_model", text, func(s inventory.NodeStatus) any { return string(s.CPU.Model) }),
		reported("sockets", number, func(s inventory.NodeStatus) any { return float64(s.CPU.Sockets) }),
		reported("boot", text, func(s inventory.NodeStatus) any { return string(s.Boot.Mode) }),
		reported("uptime_days", number, func(s inventory.NodeStatus) any { return days(time.Duration(s.Uptime) * time.Second) }),
		measured("cpus", func(n *node) float64 { return n.CPUs }),
		measured("mem_gib", func(n *node) float64 { return gib(n.MaxMem) }),
		measured("root_gib", func(n *node) float64 { return gib(n.MaxDisk) }),
		measured("cpu_pct", func(n *node) float64 { return math.Round(n.CPU * 100) }),
		measured("mem_pct", func(n *node) float64 { return float64(inventory.Percent(n.Mem, n.MaxMem)) }),
		measured("root_pct", func(n *node) float64 { return float64(inventory.Percent(n.Disk, n.MaxDisk)) }),
		newField("guests", number, fromAllGuests, func(r Row) any { return float64(r.node.guests) }),
		newField("running", number, fromAllGuests, func(r Row) any { return inventory.Known(r.node.Online(), float64(r.node.running)) }),
	}
}
