package sim

import (
	"fmt"
	"time"
)

// The logins of Empty, Large and Demo. Each user has the password and one token with the user's own rights.
const (
	AdminUser        = "admin@pve"
	AdminPassword    = "demo-admin-password"
	AdminTokenName   = "mcp"
	AdminTokenID     = AdminUser + "!" + AdminTokenName
	AdminTokenSecret = "5d1c7a52-0b7e-4c36-9a41-de3000000001" //nolint:gosec // Opens only the simulator.

	AuditorUser        = "auditor@pve"
	AuditorPassword    = "demo-auditor-password"
	AuditorTokenName   = "mcp"
	AuditorTokenID     = AuditorUser + "!" + AuditorTokenName
	AuditorTokenSecret = "5d1c7a52-0b7e-4c36-9a41-de3000000002" //nolint:gosec // Opens only the simulator.

	RootPassword = "demo-root-password"
)

// Files that Empty puts on every node.
const (
	InstallerISO      = "local:iso/debian-13.1.0-amd64-netinst.iso"
	ContainerTemplate = "local:vztmpl/debian-13-standard_13.1-2_amd64.tar.zst"
	CloudImage        = "local:import/debian-13-genericcloud-amd64.qcow2"
)

// Empty is a healthy cluster without guests: nodes pve1, pve2 and so on, the storages local and local-lvm,
// an Administrator and a PVEAuditor. With one node it is a standalone host.
func Empty(nodes int) Options {
	var o Options
	if nodes > 1 {
		o.ClusterName = "demo"
	}
	local := o.AddStorage(Storage{
		ID: "local", Type: "dir", Content: []string{"iso", "vztmpl", "backup", "import"},
		Settings: Settings{"path": "/var/lib/vz"}, Space: Space{Total: 94 * GiB, Used: 7 * GiB},
	})
	o.AddStorage(Storage{
		ID: "local-lvm", Type: "lvmthin", Content: []string{"rootdir", "images"},
		Settings: Settings{"vgname": "pve", "thinpool": "data"}, Space: Space{Total: 1700 * GiB, Used: 410 * GiB},
	})
	for i := range nodes {
		name := o.AddNode(fmt.Sprint("pve", i+1)).Name
		local.AddVolume(Volume{ID: InstallerISO, Node: name, Content: "iso", Format: "iso", Size: 783 * MiB})
		local.AddVolume(Volume{ID: ContainerTemplate, Node: name, Content: "vztmpl", Format: "tzst", Size: 124 * MiB})
		local.AddVolume(Volume{ID: CloudImage, Node: name, Content: "import", Format: "qcow2", Size: 3 * GiB})
	}
	o.Access.Users = []*User{{ID: rootUser, Password: RootPassword}, {ID: AdminUser, Password: AdminPassword}, {ID: AuditorUser, Password: AuditorPassword}}
	o.Access.AddToken(AdminTokenID, AdminTokenSecret)
	o.Access.AddToken(AuditorTokenID, AuditorTokenSecret)
	o.Access.Grant("/", AdminUser, administratorRole)
	o.Access.Grant("/", AuditorUser, "PVEAuditor")
	return o
}

// Large is Empty with guests from id 100 on, dealt to the nodes in turn and named guest-100 and so on.
// Every fourth is a container, every tenth is stopped, and one job backs up all.
func Large(nodes, guests int) Options {
	o := Empty(nodes)
	for _, n := range o.Nodes {
		n.CPUs, n.Memory = max(n.CPUs, guests/nodes), max(n.Memory, int64(guests/nodes)*4*GiB)
	}
	for i := range guests {
		build := either(i%4 == 3, Container, VM)
		g := build(100+i, fmt.Sprint("guest-", 100+i), o.Nodes[i%nodes].Name)
		g.Config["tags"] = []string{"prod;web", "db;prod", "dev"}[i%3]
		if i%10 == 9 {
			g.Status = Stopped
		}
		o.AddGuest(g)
	}
	o.BackupJobs.Add("backup-all", Settings{"all": "1", "schedule": "02:00", "storage": "local", "mode": "snapshot"})
	return o
}

// Crowded is a cluster of three large nodes. On pve1 run so many VMs, from id 1000 on, with the tag work and a disk on shared storage.
// On pve2 run ten more, from id 100 on, with the tag keep. The security group unused is empty.
func Crowded(guests int) Options {
	const kept = 10
	o := Empty(3)
	for _, n := range o.Nodes {
		n.Memory = max(n.Memory, int64(guests+kept)*4*GiB)
	}
	o.AddStorage(Storage{
		ID: "shared", Type: "rbd", Shared: true, Content: []string{"images", "rootdir"}, Settings: Settings{"pool": "guests"}, Space: Space{Total: 600 * TiB},
	})
	add := func(id int, node, tag string) {
		o.AddGuest(VM(id, fmt.Sprint(tag, "-", id), node).With(Settings{"tags": tag, "scsi0": fmt.Sprintf("shared:vm-%d-disk-0,size=32G", id)}))
	}
	for i := range kept {
		add(100+i, "pve2", "keep")
	}
	for i := range guests {
		add(1000+i, "pve1", "work")
	}
	o.Firewalls.Groups = []*FirewallList{{Name: "unused"}}
	return o
}

// DemoTask is the one task of Demo whose id does not depend on the clock, so that examples can name it.
const DemoTask = "UPID:pve1:00000F3C:0002E504:68B50C30:aptupdate::root@pam:"

// Demo is a healthy cluster of three nodes in daily use. The package's documentation lists its guests.
func Demo() Options {
	o := Empty(3)
	now := time.Now()
	o.AddStorage(Storage{
		ID: "shared", Type: "rbd", Shared: true, Content: []string{"images", "rootdir"},
		Settings: Settings{"pool": "guests"}, Space: Space{Total: 6 * TiB, Used: 2150 * GiB},
	})
	o.AddStorage(Storage{
		ID: "files", Type: "dir", Content: []string{"images", "rootdir"},
		Settings: Settings{"path": "/srv/guests"}, Space: Space{Total: 900 * GiB, Used: 60 * GiB},
	})
	o.Ceph = &Ceph{OSDs: 9, Total: 18 * TiB, Used: 6450 * GiB}
	backups := o.AddStorage(Storage{
		ID: "backups", Type: "nfs", Shared: true, Content: []string{"backup"},
		Settings: Settings{"server": "192.0.2.40", "export": "/tank/backups", "path": "/mnt/pve/backups", "prune-backups": "keep-last=3"},
		Space:    Space{Total: 12 * TiB, Used: 3400 * GiB},
	})
	o.Pools = []*Pool{{ID: "prod", Comment: "Serves customers"}, {ID: "lab", Comment: "Safe to break"}}
	addDemoGuests(&o.State, now)
	addDemoInfrastructure(&o.State, now)

	o.HA.Resources.Add("vm:102", Settings{"state": haStarted, "comment": "Primary database"})
	o.BackupJobs.Add("backup-nightly", Settings{
		"all": "1", "schedule": "02:00", "storage": backups.ID, "mode": "snapshot", "compress": "zstd",
		"prune-backups": "keep-last=3", "notes-template": "{{guestname}}",
	})
	for nights := 2; nights >= 0; nights-- {
		addDemoBackups(&o.State, backups, now.Add(-5*time.Hour).AddDate(0, 0, -nights))
	}
	o.AddTask(Task{
		Type: "aptupdate", Started: time.Date(2025, time.September, 1, 3, 0, 0, 0, time.UTC), Exit: exitOK, pid: 3900,
		Log: []string{"starting apt-get update", "Reading package lists..."},
	})
	o.AddRefreshes(now.Add(-7 * time.Hour))
	for i, n := range o.Nodes {
		n.CPU += 0.04 * float64(i)
		n.Updates = []Update{
			{Package: "openssl", Title: "TLS toolkit", Origin: "Debian", From: "3.5.1-1", To: "3.5.4-1"},
			{Package: "pve-firmware", Title: "Firmware for the kernel", Origin: "Proxmox", From: "3.17-1", To: "3.17-2"},
		}
	}
	o.ClusterLog = each(o.Tasks, (*Task).endEntry)
	return o
}

func addDemoGuests(s *State, now time.Time) {
	add := func(g *Guest, pool string, status Status, settings Settings) *Guest {
		g.Pool, g.Status = pool, status
		g.CPU *= 0.6 + float64(g.ID%7)/5
		return s.AddGuest(g.With(settings))
	}
	onShared := func(id int, size string) string { return fmt.Sprintf("shared:vm-%d-disk-0,size=%s", id, size) }

	add(VM(100, "web-1", "pve1"), "prod", Running, Settings{
		"tags": "prod;web", "memory": "4096", "onboot": "1", "scsi0": onShared(100, "32G"), "ide2": "shared:vm-100-cloudinit,media=cdrom",
		"ciuser": "deploy", "cipassword": "$5$demo$hashOfTheDemoPassword", "sshkeys": "ssh-ed25519%20AAAAC3NzaC1lZDI1NTE5AAAAIDemoKey%20deploy",
		"ipconfig0": "ip=10.20.0.110/24,gw=10.20.0.1",
	}).AddSnapshot("before-upgrade", now.AddDate(0, 0, -2)).Description = "Before the web server upgrade"
	add(VM(101, "web-2", "pve2"), "prod", Running, Settings{"tags": "prod;web", "memory": "4096", "onboot": "1", "scsi0": onShared(101, "32G")})
	add(VM(102, "db-1", "pve2"), "prod", Running, Settings{"tags": "db;prod", "cores": "8", "memory": "32768", "protection": "1", "scsi0": onShared(102, "500G")})
	add(VM(103, "ci-runner", "pve3"), "lab", Running, Settings{"tags": "ci;dev", "cores": "8", "memory": "16384"})
	add(VM(104, "win-test", "pve1"), "lab", Stopped, Settings{"tags": "dev", "cores": "4", "memory": "8192", "ostype": "win11", "machine": "pc-q35-8.1", "agent": ""})
	add(Container(200, "dns", "pve1"), "prod", Running, Settings{"tags": "infra;prod", "onboot": "1"}).AddSnapshot("before-upgrade", now.AddDate(0, 0, -1))
	add(Container(201, "proxy", "pve2"), "prod", Running, Settings{"tags": "prod;web", "onboot": "1", "rootfs": onShared(201, "8G")})
	add(Container(202, "sandbox", "pve3"), "lab", Stopped, Settings{"tags": "dev"})
	add(VM(9000, "debian-13-template", "pve1"), "", Stopped, Settings{
		"template": "1", "scsi0": "shared:base-9000-disk-0,size=8G", "ide2": "shared:vm-9000-cloudinit,media=cdrom", "ipconfig0": "ip=dhcp",
	})
}

// addDemoBackups plants one run of the nightly job: a task on each node, and an archive of each guest.
func addDemoBackups(s *State, st *Storage, at time.Time) {
	for _, n := range s.Nodes {
		t := s.AddTask(Task{Node: n.Name, Type: "vzdump", Started: at, Ended: at.Add(6 * time.Minute), Exit: exitOK})
		t.logf("INFO: starting new backup job: vzdump --all 1 --storage %s --mode snapshot", st.ID)
		for _, g := range s.guestsOn(n.Name) {
			v := st.AddBackup(g, at)
			v.Notes = g.Name()
			t.logPlantedBackup(g, st, v)
		}
		t.logBackupOutcome(false)
	}
}
