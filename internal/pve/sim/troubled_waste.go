package sim

import "time"

// addWaste leaves things behind:
//
//   - VM 150 is gone, but for a disk on shared and two archives
//   - a migration of ci-runner that broke off has left a copy of its disk on pve2
//   - web-1 keeps a detached disk
//   - pve1 has an ISO image that nothing mounts, and an older version of the container template
//   - win-test last ran 200 days ago
func (s *State) addWaste(now time.Time) {
	const day = 24 * time.Hour
	shared, backups, local := s.Storage("shared"), s.Storage("backups"), s.Storage("local")

	gone := VM(150, "old-wiki", "pve2").With(Settings{"scsi0": "shared:vm-150-disk-0,size=120G"})
	shared.AddVolume(gone.diskVolume("shared:vm-150-disk-0", 120*GiB))
	used := backups.Used
	for _, age := range []time.Duration{210 * day, 217 * day} {
		backups.AddBackup(gone, now.Add(-age)).Notes = gone.Name()
	}
	backups.Used = used

	copied := s.Guests[103].diskVolume("local-lvm:vm-103-disk-0", 32*GiB)
	copied.Node, copied.Created = "pve2", now.Add(-20*day)
	s.Storage("local-lvm").AddVolume(copied)

	web := s.Guests[100]
	web.keepUnused(shared.AddVolume(web.diskVolume("shared:vm-100-disk-1", 50*GiB)).ID)

	local.AddVolume(Volume{ID: "local:iso/Win10_22H2_x64.iso", Node: "pve1", Content: "iso", Format: "iso", Size: 5800 * MiB, Created: now.Add(-400 * day)})
	local.AddVolume(Volume{
		ID: "local:vztmpl/debian-13-standard_13.0-1_amd64.tar.zst", Node: "pve1", Content: "vztmpl", Format: "tzst", Size: 122 * MiB, Created: now.Add(-150 * day),
	})

	s.Guests[104].History = RanUntil(200 * day)
}

// RanUntil is the History of a stopped guest that ran up to some time ago.
func RanUntil(ago time.Duration) History {
	return func(age time.Duration, row map[string]float64) bool {
		if age >= ago {
			row["cpu"], row["mem"] = usualCPU, usualMemoryUse*row["maxmem"]
		}
		return true
	}
}
