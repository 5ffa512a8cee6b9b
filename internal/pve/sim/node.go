package sim

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

// Node is a host of the cluster.
type Node struct {
	Name, IP string
	// Offline nodes answer 595. One that Hangs looks online, and answers 596 after Delays.Forward.
	Offline, Hangs bool
	// Died is when an offline node was last heard of. For five minutes its guests and storages are listed as they were.
	Died time.Time
	// NoStatistics lists the node and its guests as unknown, though they answer.
	NoStatistics bool
	Booted       time.Time
	// IgnoresReboot takes the request and stays up. StaysDown goes down, and does not come back.
	IgnoresReboot, StaysDown bool
	// Reboots counts the times that it went down for one.
	Reboots int
	// TookDown lists the guests that were running when it went down.
	TookDown []int

	// Votes in the quorum are 1 where this is zero.
	Votes int

	// CgroupMode is 1 or 2, and zero for a node that has never reported it.
	CgroupMode int

	// Version is that of pve-manager, and Kernel the running one. Where they are empty, they are the usual ones of the cluster's major version.
	Version, Kernel string
	Software        Software
	// ClockAhead is how far its clock is from the simulator's.
	ClockAhead time.Duration
	TimeZone   string

	CPUModel, CPUFlags string
	CPUs               int
	// CPU is the busy fraction of all CPUs.
	CPU float64
	// OwnMemory is what the host uses besides its guests.
	Memory, OwnMemory  int64
	Swap, SwapUsed     int64
	RootSize, RootUsed int64
	// ZFSCache counts as used, on top of OwnMemory.
	ZFSCache int64
	History  History

	Disks    []Disk
	ZFSPools []ZFSPool
	// ZFSDamage is by the name of the pool.
	ZFSDamage map[string]ZFSDamage
	// ThinMetadataUse is the used fraction of each thin pool's metadata.
	ThinMetadataUse float64
	Services        []Service
	Updates         []Update
	Interfaces      Sections
	Certificates    []Certificate
	Journal         []JournalEntry
	// PendingInterfaces takes the place of Interfaces at the next apply. It is nil while nothing has been edited.
	PendingInterfaces Sections
	// NoIfupdown2 keeps the node from applying them without a reboot.
	NoIfupdown2 bool

	rebooting bool
	backup    *Task // the last to take the node's backup lock
}

// AddNode adds a healthy node with 32 CPUs and 128 GiB. The result can be changed until the next request.
func (s *State) AddNode(name string) *Node {
	ip := "192.0.2." + strconv.Itoa(11+len(s.Nodes))
	n := &Node{
		Name: name, IP: ip, Booted: time.Now().AddDate(0, 0, -23),
		CgroupMode: 2, CPUs: 32, CPU: 0.0835214907364123, Memory: 128 * GiB, OwnMemory: 3 * GiB,
		TimeZone: "UTC", CPUModel: "Simulated x86-64 Processor",
		CPUFlags: "fpu vme de pse tsc msr pae mce cx8 apic sep mtrr pge mca cmov pat mmx fxsr sse sse2 ht nx lm ssse3 sse4_1 sse4_2 aes avx avx2 svm",
		Swap:     8 * GiB, RootSize: 94 * GiB, RootUsed: 11 * GiB, ThinMetadataUse: 0.02,
		Disks:        usualDisks(name),
		Services:     usualServices(),
		Certificates: []Certificate{{File: "pve-root-ca.pem", Expires: time.Now().AddDate(8, 0, 0)}, {File: "pve-ssl.pem", Expires: time.Now().AddDate(1, 0, 0)}},
	}
	n.Interfaces.Add("eno1", Settings{"type": "eth"})
	n.Interfaces.Add("vmbr0", Settings{
		"type": "bridge", "autostart": "1", "bridge_ports": "eno1", "bridge_stp": "off", "bridge_fd": "0",
		"address": ip, "netmask": "24", "cidr": ip + "/24", "gateway": "192.0.2.1",
	})
	s.Nodes = append(s.Nodes, n)
	return n
}

// Node finds a node by name, or nil.
func (s *State) Node(name string) *Node {
	return find(s.Nodes, func(n *Node) bool { return n.Name == name })
}

func (n *Node) aclPath() string { return "/nodes/" + n.Name }

// reports tells whether the cluster has figures of the node.
func (n *Node) reports() bool { return !n.Offline && !n.NoStatistics }

// lingers tells whether the cluster still serves the last figures of a dead node.
func (s *Sim) lingers(n *Node) bool { return n.Offline && s.now.Sub(n.Died) <= 5*time.Minute }

const repositoryID = "0123456789abcdef"

func (s *Sim) release() (release, version string) {
	return since9(s, "9.2", "8.4"), since9(s, "9.2.11", "8.4.14")
}

func readVersion(c *call) (any, error) {
	release, version := c.release()
	return object{"release": release, "version": version, "repoid": repositoryID}, nil
}

// memoryInUse maps each node to what it and its guests use.
func (s *State) memoryInUse() map[string]int64 {
	used := map[string]int64{}
	for _, g := range s.Guests {
		used[g.Node] += g.memoryUsed()
	}
	for _, n := range s.Nodes {
		used[n.Name] = min(used[n.Name]+n.OwnMemory+n.ZFSCache, n.Memory)
	}
	return used
}

// nodeRows are shared by /nodes and /cluster/resources, and follow the order of State.Nodes.
func (c *call) nodeRows() []object {
	memory := c.state.memoryInUse()
	var rows []object
	for _, n := range c.state.Nodes {
		row := object{"id": "node/" + n.Name, "type": "node", "node": n.Name, "status": either(n.Offline, "offline", "unknown")}
		if n.reports() {
			row["status"], row["level"] = "online", ""
		}
		if n.reports() && c.may(n.aclPath(), "Sys.Audit") {
			row["cpu"], row["maxcpu"], row["uptime"] = n.CPU, n.CPUs, c.secondsSince(n.Booted)
			row["mem"], row["maxmem"] = memory[n.Name], n.Memory
			row["disk"], row["maxdisk"] = n.RootUsed, n.RootSize
		}
		if c.lingers(n) && c.may(n.aclPath(), "Sys.Audit") {
			row["level"], row["maxcpu"], row["maxmem"], row["maxdisk"] = "", n.CPUs, n.Memory, n.RootSize
		}
		rows = append(rows, row)
	}
	return rows
}

func (s *Sim) secondsSince(t time.Time) int64 { return max(0, int64(s.now.Sub(t).Seconds())) }

func listNodes(c *call) (any, error) {
	rows := c.nodeRows()
	for i, n := range c.state.Nodes {
		rows[i]["ssl_fingerprint"] = nil
		if own := slices.IndexFunc(n.Certificates, func(c Certificate) bool { return c.File == "pve-ssl.pem" }); own >= 0 {
			rows[i]["ssl_fingerprint"] = n.Certificates[own].fingerprint(n)
		}
	}
	slices.Reverse(rows) // Proxmox promises no order
	return rows, nil
}

func readNodeStatus(c *call) (any, error) {
	n := c.node
	used := c.state.memoryInUse()[n.Name]
	memory := object{"total": n.Memory, "used": used, "free": n.Memory - used}
	if c.version >= 9 {
		memory["available"] = n.Memory - used
	}
	load := n.CPU * float64(n.CPUs)
	version, kernel, build := c.managerVersion(), c.runningKernel(), "#1 SMP PREEMPT_DYNAMIC PMX"
	return object{
		"cpu": n.CPU, "wait": n.CPU / 40, "idle": 0, "uptime": c.secondsSince(n.Booted),
		"loadavg": []string{fmt.Sprintf("%.2f", load), fmt.Sprintf("%.2f", load*0.9), fmt.Sprintf("%.2f", load*0.8)},
		"memory":  memory,
		"swap":    object{"total": n.Swap, "used": n.SwapUsed, "free": n.Swap - n.SwapUsed},
		"rootfs":  object{"total": n.RootSize, "used": n.RootUsed, "free": n.RootSize - n.RootUsed, "avail": n.RootSize - n.RootUsed},
		"ksm":     object{"shared": 0},
		"cpuinfo": object{
			"model": n.CPUModel, "cpus": n.CPUs, "cores": max(1, n.CPUs/2), "sockets": 1, "mhz": "3000.000", "hvm": "1", "user_hz": 100,
			"flags": n.CPUFlags,
		},
		"pveversion":     "pve-manager/" + version + "/" + repositoryID,
		"kversion":       "Linux " + kernel + " " + build,
		"current-kernel": object{"sysname": "Linux", "release": kernel, "version": build, "machine": "x86_64"},
		"boot-info":      object{"mode": "efi", "secureboot": 0},
	}, nil
}

// readNodeTime gives the local time as that of UTC, whatever the zone.
func readNodeTime(c *call) (any, error) {
	now := c.now.Add(c.node.ClockAhead).Unix()
	return object{"timezone": c.node.TimeZone, "time": now, "localtime": now}, nil
}

// decimal writes a number without an exponent.
func decimal(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
