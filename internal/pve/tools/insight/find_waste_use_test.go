package insight_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const (
	sharedOrphan = "shared:vm-150-disk-0"
	localOrphan  = "local-lvm:vm-150-disk-0"
	idleISO      = "local:iso/rescue.iso"
)

// namedBy leaves a volume on a guest's node, and gives the guest a setting that leads to it in another way.
func namedBy(id int, volid, key, value string) func(*sim.Options) []*sim.Volume {
	return func(c *sim.Options) []*sim.Volume {
		c.Guests[id].Config[key] = value
		return []*sim.Volume{leave(c, volid, c.Guests[id].Node)}
	}
}

// Each plant returns the volumes that delete_volume must refuse as well.
func TestFindWasteLeavesAloneWhatIsInUse(t *testing.T) {
	t.Parallel()
	type volumes = []*sim.Volume
	replica := func(target string, settings sim.Settings) func(*sim.Options) volumes {
		return func(c *sim.Options) volumes {
			attach(c, 104, "scsi1", "tank:vm-104-disk-1")
			c.Replications = []*sim.Replication{{Guest: 104, Target: target, Settings: settings}}
			return volumes{leave(c, "tank:vm-104-disk-1", "pve2")}
		}
	}
	alias := func(id, kind string, shared bool, settings sim.Settings, first, second string) func(*sim.Options) volumes {
		return func(c *sim.Options) volumes {
			addDiskStorage(c, id, kind, shared, settings)
			attach(c, 104, "scsi1", first)
			return volumes{leave(c, second, "pve1")}
		}
	}
	for name, plant := range map[string]func(*sim.Options) volumes{
		"EFI, TPM and cloud-init": func(c *sim.Options) volumes {
			return volumes{attach(c, 104, "efidisk0", "local-lvm:vm-104-disk-1"), attach(c, 104, "tpmstate0", "local-lvm:vm-104-disk-2"), attach(c, 104, "ide0", "local-lvm:vm-104-cloudinit")}
		},
		"hibernation": func(c *sim.Options) volumes {
			c.Guests[104].With(sim.Settings{"lock": "suspended"}).History = nil
			return volumes{attach(c, 104, "vmstate", "local-lvm:vm-104-state-suspend-2026-01-01")}
		},
		"a snapshot's memory": func(c *sim.Options) volumes {
			c.SaveMemory(c.Guests[104], c.Guests[104].AddSnapshot("ram", daysAgo(1)))
			return volumes{{ID: "local-lvm:vm-104-state-ram", Node: "pve1"}}
		},
		"a disk of a snapshot that is not the parent": func(c *sim.Options) volumes {
			c.Guests[104].AddSnapshot("aside", daysAgo(1)).Config["scsi1"] = "local-lvm:vm-104-disk-1,size=10G"
			delete(c.Guests[104].Config, "parent")
			return volumes{leave(c, "local-lvm:vm-104-disk-1", "pve1")}
		},
		"a disk of another guest's snapshot": func(c *sim.Options) volumes {
			c.Guests[103].AddSnapshot("lent", daysAgo(1)).Config["scsi1"] = leave(c, sharedOrphan, "").ID
			return nil
		},
		"disks that come and go with the next start": func(c *sim.Options) volumes {
			c.Guests[100].Pending, c.Guests[100].PendingDelete = sim.Settings{"sata0": "shared:vm-100-disk-1"}, []string{"sata1"}
			return volumes{leave(c, "shared:vm-100-disk-1", ""), attach(c, 100, "sata1", "shared:vm-100-disk-2")}
		},
		"the base of a linked clone": func(c *sim.Options) volumes {
			attach(c, 104, "scsi1", "shared:base-150-disk-0/vm-104-disk-1")
			return volumes{leave(c, "shared:base-150-disk-0", "")}
		},
		"a base that only the storage knows of": func(c *sim.Options) volumes {
			attach(c, 104, "scsi1", "tank:vm-104-disk-1").Parent = leave(c, "tank:vm-150-disk-0", "pve1").ID
			return nil
		},
		"a linked clone that is named without its base": namedBy(104, "shared:base-9000-disk-0/vm-104-disk-1", "scsi1", "shared:vm-104-disk-1"),
		"a replica":                   replica("pve2", nil),
		"the replica of a paused job": replica("pve2", sim.Settings{"disable": "1"}),
		"a replica after a failover":  replica("pve1", nil),
		"a fleecing image": func(c *sim.Options) volumes {
			leave(c, "local-lvm:vm-100-fleece-0", "pve1")
			return nil
		},
		"a disk of another id":          namedBy(103, sharedOrphan, "scsi1", sharedOrphan+",size=10G"),
		"a second id for a pool":        alias("ceph", "rbd", true, sim.Settings{"pool": "guests"}, "ceph:vm-150-disk-0", sharedOrphan),
		"a second id for a thin pool":   alias("thin", "lvmthin", false, sim.Settings{"vgname": "pve", "thinpool": "data"}, "thin:vm-104-disk-1", "local-lvm:vm-104-disk-1"),
		"a second id for a folder":      alias("more", "dir", false, sim.Settings{"path": "/srv/guests/"}, "more:104/vm-104-disk-1.raw", "files:104/vm-104-disk-1.raw"),
		"a device by its path":          namedBy(104, localOrphan, "scsi1", "/dev/pve/vm-150-disk-0"),
		"a device by its mapper's name": namedBy(104, localOrphan, "scsi1", "/dev/mapper/pve-vm--150--disk--0,size=10G"),
		"a file in QEMU's arguments":    namedBy(104, "files:150/vm-150-disk-0.raw", "args", "-drive file=/srv/guests/images/150/vm-150-disk-0.raw"),
		"a bind mount":                  namedBy(200, "tank:subvol-150-disk-0", "mp0", "/tank/subvol-150-disk-0/media,mp=/media"),
		"a raw mount entry": func(c *sim.Options) volumes {
			c.Guests[200].RawLXC = [][2]string{{"lxc.mount.entry", "/tank/subvol-150-disk-0 media none bind 0 0"}}
			leave(c, "tank:subvol-150-disk-0", "pve1")
			return nil
		},
		"a LUN": func(c *sim.Options) volumes {
			addDiskStorage(c, "san", "iscsi", true, sim.Settings{"portal": "192.0.2.9", "target": "iqn.2026-01.example:san"})
			leave(c, "san:0.0.1.scsi-36001405", "")
			return nil
		},
		"a detached disk that another guest has": func(c *sim.Options) volumes {
			c.Guests[103].Config["scsi1"] = attach(c, 100, "unused0", "shared:vm-100-disk-1").ID
			return nil
		},
		"a detached disk that a snapshot has": func(c *sim.Options) volumes {
			c.Guests[100].Snapshots[0].Config["scsi1"] = attach(c, 100, "unused0", "shared:vm-100-disk-1").ID
			return nil
		},
		"an unused entry for an attached disk": func(c *sim.Options) volumes {
			addDiskStorage(c, "ceph", "rbd", true, sim.Settings{"pool": "guests"})
			attach(c, 100, "unused0", "ceph:vm-100-disk-0")
			return nil
		},
		"ISO images in a drive, a snapshot, a pending change and a path": func(c *sim.Options) volumes {
			c.Guests[103].Config["ide0"] = leave(c, idleISO, "pve1").ID + ",media=cdrom"
			c.Guests[100].Snapshots[0].Config["ide0"] = leave(c, "local:iso/a.iso", "pve1").ID + ",media=cdrom"
			c.Guests[100].Pending = sim.Settings{"ide1": leave(c, "local:iso/b.iso", "pve1").ID + ",media=cdrom"}
			c.Guests[104].Config["args"] = "-drive file=/var/lib/vz/template/" + strings.TrimPrefix(leave(c, "local:iso/boot.img", "pve1").ID, "local:")
			return nil
		},
		"archives that are protected or renamed": func(c *sim.Options) volumes {
			archives := backUpDeletedGuest(c, "backups", sim.VM(150, "gone", "pve1"), 100, 200)
			archives[0].Protected, archives[1].ID = true, "backups:backup/vzdump-qemu-150-golden.vma.zst"
			return nil
		},
		"guests that are protected, or were started or made lately": func(c *sim.Options) volumes {
			c.Guests[104].With(sim.Settings{"protection": "1"}).History = nil
			c.Guests[202].History = nil
			c.AddTask(sim.Task{Node: "pve3", Type: "vzstart", ID: "202", Started: daysAgo(40), Exit: "OK"})
			c.AddGuest(sim.VM(300, "new", "pve1").With(sim.Settings{"meta": "creation-qemu=9.2.0,ctime=" + fmt.Sprint(daysAgo(40).Unix())})).Status = sim.Stopped
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := wasteless()
			guarded := plant(&cluster)
			client := mcptest.Start(t, cluster)
			wantFindings(t, client.OK("find_waste", nil).Want("status", "ok"))
			wantFindings(t, client.Connect(t, mcptest.AsAuditor()).OK("find_waste", nil))
			for _, v := range guarded {
				client.Fails("delete_volume", mcptest.Args{"volid": v.ID, "node": cmp.Or(v.Node, "pve1"), tool.ArgConfirm: "YES"}, "detach")
			}
			client.Sim.Update(func(s *sim.State) { s.Node("pve3").Offline = true })
			wantFindings(t, client.OK("find_waste", nil).Want("status", "unknown"))
		})
	}
}

func TestFindWasteWithholdsWhatIsInDoubt(t *testing.T) {
	t.Parallel()
	running := func(kind, id, volid, node string) func(*sim.Options) {
		return func(c *sim.Options) {
			leave(c, volid, node)
			c.AddTask(sim.Task{Node: "pve1", Type: kind, ID: id, Started: daysAgo(0.1)})
		}
	}
	for name, test := range map[string]struct {
		plant func(*sim.Options)
		says  string
	}{
		"a clone's target": {func(c *sim.Options) {
			c.AddGuest(&sim.Guest{ID: 150, Type: sim.QEMU, Node: "pve1", Config: sim.Settings{"lock": "clone"}})
			leave(c, sharedOrphan, "")
		}, "vm-150-disk-0 on shared: the guest is locked"},
		"a move's target":            {running("qmmove", "104", "shared:vm-104-disk-0", ""), "a task is at work on it"},
		"a reassigned disk":          {running("qmmove", "104-scsi1>100-scsi1", "shared:vm-100-disk-1", ""), "a task is at work on it"},
		"a migration's target":       {running("qmigrate", "104", "local-lvm:vm-104-disk-0", "pve2"), "a task is at work on it"},
		"a restore's target":         {running("qmrestore", "104", "local-lvm:vm-104-disk-1", "pve1"), "is being made"},
		"the source of an import":    {running("qmconfig", "104", sharedOrphan, ""), "given a disk"},
		"the ISO of a VM to be made": {running("qmcreate", "104", idleISO, "pve1"), "rescue.iso on local: a guest"},
		"the archive of a restore": {func(c *sim.Options) {
			backUpDeletedGuest(c, "backups", sim.VM(150, "gone", "pve1"), 100)
			c.AddTask(sim.Task{Node: "pve2", Type: "qmrestore", ID: "151"})
		}, "a restore is running"},
		"a file that is being written": {func(c *sim.Options) { leave(c, "files:150/vm-150-disk-0.raw", "pve1").Created = time.Now() }, "last 15 minutes"},
		"a shared folder that is not marked so": {func(c *sim.Options) {
			attach(c, 104, "scsi1", "files:104/vm-104-disk-1.raw")
			leave(c, "files:104/vm-104-disk-1.raw", "pve2")
		}, "vm-104-disk-1.raw on files of pve2: it may be the disk"},
		"the same, written between the listings": {func(c *sim.Options) {
			attach(c, 100, "scsi1", "files:100/vm-100-disk-1.raw").Created = time.Now()
			leave(c, "files:100/vm-100-disk-1.raw", "pve2")
		}, "it may be the disk"},
		"a thin pool that two nodes reach": {func(c *sim.Options) {
			made := attach(c, 104, "scsi1", "local-lvm:vm-104-disk-1").Created
			leave(c, "local-lvm:vm-104-disk-1", "pve2").Created = made
		}, "vm-104-disk-1 on local-lvm of pve2: it may be the disk"},
		"a guest long off that is being cloned": {func(c *sim.Options) {
			c.Guests[104].History = nil
			c.AddTask(sim.Task{Node: "pve1", Type: "qmclone", ID: "104"})
		}, "a task is at work on it"},
		"one export under two addresses": {func(c *sim.Options) {
			addDiskStorage(c, "nas", "nfs", true, sim.Settings{"server": "nas", "export": "/vms"})
			addDiskStorage(c, "nas-ip", "nfs", true, sim.Settings{"server": "192.0.2.7", "export": "/vms"})
			attach(c, 104, "scsi1", "nas:104/vm-104-disk-1.raw")
			attach(c, 104, "unused0", "nas-ip:104/vm-104-disk-1.raw")
		}, "104 win-test unused0: it may be the disk"},
		"a guest that has moved without its disk": {func(c *sim.Options) { c.Guests[103].Node = "pve1" }, "vm-103-disk-0 on local-lvm of pve3: a guest names such a disk"},
		"a storage that was renamed":              {func(c *sim.Options) { namedBy(104, "tank:vm-104-disk-1", "scsi1", "old-tank:vm-104-disk-1")(c) }, "may be the only copy"},
		"a base on LVM-thin":                      {func(c *sim.Options) { leave(c, "local-lvm:base-150-disk-0", "pve1") }, "linked clones"},
		"a device by its number":                  {func(c *sim.Options) { namedBy(104, "tank:vm-150-disk-0", "scsi1", "/dev/zd16")(c) }, "by its number"},
		"a guest with NoAccess": {func(c *sim.Options) {
			c.Access.Grant("/vms/101", sim.AdminUser, "NoAccess")
			leave(c, sharedOrphan, "")
		}, "id 101: it exists, and is new or hidden"},
		"a minority of the nodes": {func(c *sim.Options) {
			c.AddNode("pve4").Offline, c.AddNode("pve5").Offline, c.AddNode("pve6").Offline = true, true, true
			leave(c, sharedOrphan, "")
			backUpDeletedGuest(c, "backups", sim.VM(150, "gone", "pve1"), 100)
		}, "half of the nodes or more are offline"},
		"a storage for containers only": {func(c *sim.Options) {
			c.Storage("tank").Content = []string{"rootdir"}
			leave(c, "tank:subvol-150-disk-0", "pve1").Content = "rootdir"
		}, "deleted guests' disks of tank"},
		"a guest long off that has lent its disk": {func(c *sim.Options) {
			c.Guests[104].History, c.Guests[100].Config["scsi1"] = nil, "local-lvm:vm-104-disk-0"
		}, "104 win-test: it is long off"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := wasteless()
			test.plant(&cluster)
			wantFindings(t, mcptest.Start(t, cluster).OK("find_waste", nil).Want("status", "unknown").Says(test.says))
		})
	}
}

func TestFindWasteCallsNothingAnOrphanAfterAFailedRead(t *testing.T) {
	t.Parallel()
	cluster := wasteless()
	leave(&cluster, "tank:subvol-150-disk-0", "pve1")
	cluster.Replications = []*sim.Replication{{Guest: 103, Target: "pve2"}}
	client := mcptest.Start(t, cluster)
	client.OK("find_waste", nil).Want("findings.#", 1)
	for _, path := range []string{
		"/nodes/pve1/qemu/104/pending", "/nodes/pve1/qemu/104/snapshot", "/nodes/pve1/qemu/100/snapshot/*/config", "/nodes/pve1/lxc/200/config",
		"/cluster/replication", "/cluster/nextid", "/access/permissions", "/nodes/pve1/storage/tank/content",
	} {
		for _, fault := range []sim.Fault{{Kind: sim.Refuse, Reason: "broken"}, {Kind: sim.MissingFields}, {Kind: sim.Canned, Status: 200, Body: `{"data":[{}]}`}} {
			if fault.Path = path; fault.Kind == sim.MissingFields && path == "/cluster/nextid" { // A number has no fields.
				continue
			}
			client.Sim.Inject(fault)
			if result := client.OK("find_waste", nil); result.Get("findings.#").Int() > 0 || result.Get("status").Str != "unknown" {
				t.Errorf("with %s at %s: %s", fault.Kind, path, result.Text)
			}
			client.Sim.ClearFaults()
		}
	}
}

func TestFindWasteSeesGuestsThatComeWhileItReads(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*sim.State){
		"under the disk's id": func(s *sim.State) { s.AddGuest(sim.VM(150, "late", "pve2").With(sim.Settings{"scsi0": ""})) },
		"under another id":    func(s *sim.State) { s.AddGuest(sim.VM(151, "late", "pve2")).Config["scsi1"] = sharedOrphan },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := wasteless()
			leave(&cluster, sharedOrphan, "")
			client := mcptest.Start(t, cluster)
			client.Sim.Inject(sim.Fault{Path: "/nodes/*/storage/shared/content", Count: 1, Change: change})
			wantFindings(t, client.OK("find_waste", nil).Says("use of vm-150-disk-0 on shared"))
		})
	}
}

func TestFindWasteOnOneNodeOrPool(t *testing.T) {
	t.Parallel()
	cluster := wasteless()
	leave(&cluster, sharedOrphan, "")
	leave(&cluster, "local-lvm:vm-151-disk-0", "pve1")
	leave(&cluster, "local-lvm:vm-152-disk-0", "pve2")
	leave(&cluster, "local-lvm:vm-103-disk-5", "pve1")
	cluster.Guests[101].AddSnapshot("old", daysAgo(90))
	onePool := asLimited(&cluster, "/pool/prod", "Administrator", "/storage", "Administrator", "/nodes", "PVEAuditor")
	client := mcptest.Start(t, cluster)
	result := client.OK("find_waste", mcptest.Args{"node": "pve1"}).Says("vm-103-disk-5 on local-lvm of pve1", "leave node out")
	wantFindings(t, result, "warning disk_orphaned vm-151-disk-0 on local-lvm of pve1")
	wantFindings(t, client.Connect(t, onePool).OK("find_waste", nil).Says("a hidden guest could use it", "VM.Audit"), "warning snapshot_old 101 web-2")
}

func TestFindWasteCallsNothingAnOrphanOnceTimeIsUp(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		cluster := sim.Large(1, 600)
		leave(&cluster, localOrphan+"9", "pve1")
		cluster.Delays.Request = 200 * time.Millisecond
		result := mcptest.ServeOnPipes(t, cluster).Connect(t).OK("find_waste", nil)
		wantFindings(t, result.Want("status", "unknown").Says("ran out of time", "was not read", "narrow it with node"))
	})
}

func TestFindWasteGivesNoCallForVolumesOfOtherPrograms(t *testing.T) {
	t.Parallel()
	cluster := wasteless()
	for _, name := range []string{"vm-9999-pvc-0b7e4c36", "vm-9999-pvc-5d1c7a52", "vm-9999-disk-0"} {
		leave(&cluster, "shared:"+name, "")
	}
	attach(&cluster, 100, "scsi1", "shared:vm-9999-pvc-de300001")
	result := mcptest.Start(t, cluster).OK("find_waste", nil).Want("status", "ok").Want("total_gib", 0).Says("3 volume(s)", "30 GiB provisioned").Omits("delete_volume")
	wantFindings(t, result, "info disk_foreign 9999 on shared")
}

func TestDeleteVolumeKeepsACopyThatMayBeNeeded(t *testing.T) {
	t.Parallel()
	cluster := wasteless()
	cluster.Guests[103].Node = "pve1"
	cluster.Guests[104].Config["lock"] = "migrate"
	leave(&cluster, "local-lvm:vm-104-disk-0", "pve2")
	attach(&cluster, 100, "scsi1", "files:100/vm-100-disk-1.raw")
	leave(&cluster, "files:100/vm-100-disk-1.raw", "pve2")
	client := mcptest.Start(t, cluster)
	for _, refused := range [][3]string{
		{"local-lvm:vm-103-disk-0", "pve3", "may be the only copy"}, {"local-lvm:vm-104-disk-0", "pve2", "locked (migrate)"}, {"files:100/vm-100-disk-1.raw", "pve2", "belongs to"},
	} {
		client.Fails("delete_volume", mcptest.Args{"volid": refused[0], "node": refused[1], tool.ArgConfirm: "YES"}, refused[2])
	}
}
