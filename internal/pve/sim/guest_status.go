package sim

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// What a running guest uses unless a test says otherwise. Rates are bytes a second.
const (
	usualCPU       = 0.183627451092837
	usualMemoryUse = 0.55
	netInRate      = 21_400
	netOutRate     = 13_800
	diskReadRate   = 5_200
	diskWriteRate  = 46_000
)

// guestFigures are the statistics that a node publishes of a guest.
type guestFigures struct {
	Name      string  `json:"name"`
	Template  int     `json:"template"`
	Uptime    int64   `json:"uptime"`
	CPU       float64 `json:"cpu"`
	MaxCPU    float64 `json:"maxcpu"`
	Mem       int64   `json:"mem"`
	MemHost   *int64  `json:"memhost,omitzero"`
	MaxMem    int64   `json:"maxmem"`
	Disk      int64   `json:"disk"`
	MaxDisk   int64   `json:"maxdisk"`
	NetIn     int64   `json:"netin"`
	NetOut    int64   `json:"netout"`
	DiskRead  int64   `json:"diskread"`
	DiskWrite int64   `json:"diskwrite"`

	status Status
}

func (g *Guest) memorySize() int64 {
	mebibytes, _ := strconv.ParseInt(property(g.Config["memory"], "", "current"), 10, 64)
	return cmp.Or(mebibytes, 512) * MiB
}

func (g *Guest) memoryUsed() int64 {
	if !g.running() {
		return 0
	}
	return int64(g.MemoryUse * float64(g.memorySize()))
}

func (g *Guest) reportsMemory() bool {
	return g.running() && g.Config["balloon"] != "0" && !g.NoBalloonDriver
}

// memoryOnHost is what a VM's process takes. Only a balloon device tells what the VM uses itself: without one, both figures are the host's.
func (g *Guest) memoryOnHost() int64 {
	const emulator = 48 * MiB
	if !g.reportsMemory() {
		return g.memoryUsed()
	}
	return g.memoryUsed() + emulator
}

// cpusOf gives a VM no more cores than its node has.
func (s *Sim) cpusOf(g *Guest) float64 {
	host := cmp.Or(s.state.Node(g.Node), s.state.Nodes[0]).CPUs
	if g.Type == QEMU {
		return float64(g.Config.number("vcpus", min(host, g.Config.number("cores", 1)*g.Config.number("sockets", 1))))
	}
	if cpus, _ := strconv.ParseFloat(cmp.Or(g.Config["cores"], g.Config["cpulimit"]), 64); cpus > 0 {
		return cpus
	}
	return float64(host)
}

// bootDiskSize is what Proxmox gives as maxdisk.
func (g *Guest) bootDiskSize() int64 {
	order := pick(g.Type, cmp.Or(property(g.Config["boot"], "order"), g.Config["bootdisk"]), "rootfs")
	for key := range strings.SplitSeq(order, ";") {
		if value := g.Config[key]; isDriveKey(key) && value != "" && property(value, "media") != "cdrom" {
			return parseSize(property(value, "size"))
		}
	}
	return 0
}

func (s *Sim) figuresOf(g *Guest) guestFigures {
	f := guestFigures{
		status: g.Status, Name: g.Name(), Template: bit(g.isTemplate()),
		MaxCPU: s.cpusOf(g), Mem: g.memoryUsed(), MaxMem: g.memorySize(), MaxDisk: g.bootDiskSize(),
	}
	if g.prelaunched() {
		f.status = prelaunch
	}
	if s.version >= 9 {
		f.MemHost = new(pick(g.Type, g.memoryOnHost(), 0))
	}
	if g.running() {
		f.Uptime, f.CPU, f.Disk = s.secondsSince(g.Started), g.CPU, pick(g.Type, 0, f.MaxDisk/4)
		f.NetIn, f.NetOut = f.Uptime*netInRate, f.Uptime*netOutRate
		f.DiskRead, f.DiskWrite = f.Uptime*diskReadRate, f.Uptime*diskWriteRate
	}
	return f
}

// publish renews the statistics, where they lag at all.
func (s *Sim) publish() {
	if s.delays.Statistics == 0 {
		return
	}
	s.published, s.publishedAt = make(map[int]guestFigures, len(s.state.Guests)), s.now
	for id, g := range s.state.Guests {
		s.published[id] = s.figuresOf(g)
	}
}

// publishedFigures returns what the cluster last heard of a guest, or nil.
func (s *Sim) publishedFigures(g *Guest) *guestFigures {
	if n := s.state.Node(g.Node); n == nil || !n.reports() && !s.lingers(n) || g.NoStatistics {
		return nil
	}
	if s.delays.Statistics == 0 {
		return new(s.figuresOf(g))
	}
	if f, ok := s.published[g.ID]; ok {
		return &f
	}
	return nil
}

// statusRow is a guest as its own node sees it, without lag.
func (c *call) statusRow(g *Guest) object {
	f := c.figuresOf(g)
	row := object{
		"vmid": g.ID, "name": f.Name, "status": Stopped, "uptime": f.Uptime, "cpu": f.CPU, "cpus": f.MaxCPU,
		"mem": f.Mem, "maxmem": f.MaxMem, "disk": f.Disk, "maxdisk": f.MaxDisk, "netin": f.NetIn, "netout": f.NetOut,
	}
	setIf(row, "tags", g.Config["tags"])
	setIf(row, "lock", g.Config["lock"])
	setIf(row, "template", f.Template)
	if g.running() || g.prelaunched() {
		row["status"], row["pid"] = Running, 20_000+g.ID%1_000_000+1000*g.starts
	}
	if row["status"] == Running && c.version >= 9 {
		pressure := map[string]float64{"pressurecpufull": 0}
		addPressure(pressure, f.CPU)
		for name, value := range pressure {
			row[name] = pick[any](g.Type, value, strconv.FormatFloat(value, 'f', 2, 64))
		}
	}
	if g.Type == QEMU {
		setIf(row, "memhost", f.MemHost)
		return row
	}
	row["type"], row["swap"], row["maxswap"] = LXC, 0, int64(g.Config.number("swap", 0))*MiB
	row["diskread"], row["diskwrite"] = f.DiskRead, f.DiskWrite
	if g.Config["cores"] == "" {
		setIf(row, "cpus", g.Config["cpulimit"])
	}
	return row
}

func listGuests(c *call) (any, error) {
	var rows []object
	for _, g := range slices.Backward(c.state.guestsOn(c.node.Name)) { // Proxmox promises no order
		if g.Type != c.guestType() || !c.may(g.aclPath(), "VM.Audit") {
			continue
		}
		row := c.statusRow(g)
		if c.flag("full") {
			row["qmpstatus"] = c.figuresOf(g).status
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func readGuestStatus(c *call, g *Guest) (any, error) {
	row := c.statusRow(g)
	row["ha"] = c.haStatusOf(g)
	if g.Type == LXC {
		return row, nil
	}
	f := c.figuresOf(g)
	row["qmpstatus"] = f.status
	setIf(row, "agent", bit(g.hasAgent()))
	if f.status == Stopped {
		return row, nil
	}
	blocks, nics := object{}, object{}
	for _, d := range g.drives() {
		if !d.isUnused() {
			blocks[d.key] = blockStatistics(f)
		}
	}
	for _, key := range g.Config.keysOf("net") {
		nics["tap"+g.id()+"i"+key[len("net"):]] = object{"netin": f.NetIn, "netout": f.NetOut}
		row["nics"] = nics
	}
	qemu := c.qemuRelease()
	maps.Copy(row, object{
		"diskread": f.DiskRead, "diskwrite": f.DiskWrite, "blockstat": blocks,
		"running-qemu": qemu + ".2", "running-machine": "pc-i440fx-" + qemu + "+pve0",
		"proxmox-support": object{"backup-fleecing": true, "pbs-dirty-bitmap": true, "query-bitmap-info": true},
	})
	balloon := object{"actual": f.MaxMem, "max_mem": f.MaxMem}
	if g.Config["balloon"] != "0" {
		row["balloon"], row["ballooninfo"] = f.MaxMem, balloon
	}
	if g.reportsMemory() {
		row["freemem"], balloon["total_mem"], balloon["free_mem"] = f.MaxMem-f.Mem, f.MaxMem, f.MaxMem-f.Mem
	}
	return row, nil
}

func (s *Sim) qemuRelease() string { return since9(s, "10.1", "9.2") }

// blockStatistics are QEMU's counters for one drive. It has no idle time before its first operation.
func blockStatistics(f guestFigures) object {
	counters := object{"account_failed": true, "account_invalid": true, "timed_stats": []any{}, "wr_highest_offset": 0}
	for kind, bytes := range map[string]int64{"rd": f.DiskRead, "wr": f.DiskWrite, "unmap": 0, "zone_append": 0, "flush": 0} {
		counters[kind+"_operations"], counters[kind+"_total_time_ns"] = bytes/4096, bytes*50
		counters["failed_"+kind+"_operations"], counters["invalid_"+kind+"_operations"] = 0, 0
		if kind != "flush" {
			counters[kind+"_bytes"], counters[kind+"_merged"] = bytes, 0
		}
	}
	if f.status != prelaunch {
		counters["idle_time_ns"] = 1_000_000
	}
	return counters
}
