package sim

import "time"

// OldBackup is the one archive of Stocked whose name does not depend on the clock.
const OldBackup = "backups:backup/vzdump-qemu-104-2025_09_01-02_00_00.vma.zst"

// OVA is the appliance that AddImports brings.
const OVA = "imports:import/appliance.ova"

// AddImports adds a shared storage that holds OVA, and on which that can be unpacked.
func (s *State) AddImports() *Storage {
	imports := s.AddStorage(Storage{ID: "imports", Type: "nfs", Shared: true, Content: []string{"import", "images"}, Space: Space{Total: 200 * GiB}})
	imports.AddForeign("import/appliance.ova", "", Appliance("appliance"))
	return imports
}

// Stocked is Demo with the leftovers that the examples of some tools act on: OldBackup, a detached disk
// of VM 104, the empty pool spare, a ZFS disk of VM 103 with the replication job 103-0, and in VM 100
// the file /etc/hostname and a finished process. The storage imports holds OVA.
func Stocked() Options {
	o := Demo()
	idle := o.Guests[104]
	o.Storage("backups").AddBackup(idle, time.Date(2025, time.September, 1, 2, 0, 0, 0, time.UTC))
	idle.keepUnused(o.Storage("local-lvm").AddVolume(idle.diskVolume("local-lvm:vm-104-disk-1", 4*GiB)).ID)
	o.AddImports()
	o.Pools = append(o.Pools, &Pool{ID: "spare"})

	tank := o.AddStorage(Storage{
		ID: "tank", Type: "zfspool", Content: []string{"images", "rootdir"}, Settings: Settings{"pool": "tank"}, Space: Space{Total: 900 * GiB, Used: 40 * GiB},
	})
	replicated := o.Guests[103]
	replicated.Config["scsi1"] = tank.AddVolume(replicated.diskVolume("tank:vm-103-disk-0", 16*GiB)).ID + ",size=16G"
	replicated.Config["scsi0"] += ",replicate=0" // LVM cannot be replicated, and would fail the job
	o.Replications = append(o.Replications, &Replication{Guest: 103, Target: "pve1", LastSync: time.Now().Add(-5 * time.Minute)})

	o.Guests[100].Agent = Agent{
		Files:    map[string]string{"/etc/hostname": "web-1\n"},
		Commands: []Command{{Words: []string{"hostname"}, Output: Output{Stdout: "web-1\n"}}},
	}
	return o
}
