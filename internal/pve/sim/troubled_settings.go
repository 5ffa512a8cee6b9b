package sim

import "time"

// addBadSettings plants what works today and will hurt later. Every guest can still be started and moved.
//
//   - a data disk of web-2 is left out of its backups, and a change of its memory waits for a restart
//   - web-1 is shown its node's own CPU, and pve3 has an older one
//   - proxy has the MAC address of dns
//   - ci-runner is in a VLAN that the bridge of pve3 does not pass, and a file system inside it is 93% full
//   - the clock of pve3 is 47 seconds ahead
func (s *State) addBadSettings() {
	const dataDisk = "shared:vm-101-disk-1"
	web := s.Guests[101].With(Settings{"scsi1": dataDisk + ",backup=0,size=200G"})
	s.Storage("shared").AddVolume(web.diskVolume(dataDisk, 200*GiB))
	web.Pending = Settings{"memory": "8192"}

	s.Guests[100].Config["cpu"] = "host"
	s.Guests[201].Config["net0"] = s.Guests[200].Config["net0"]

	runner := s.Guests[103]
	runner.Config["net0"] += ",tag=30"
	runner.Agent.Results = map[string]any{"get-fsinfo": []object{
		{"name": "sda2", "mountpoint": "/var/lib/docker", "type": "ext4", "total-bytes": 22 * GiB, "used-bytes": 22 * GiB / 1000 * 934, "disk": []object{}},
		{"name": "sda1", "mountpoint": "/", "type": "ext4", "total-bytes": 9 * GiB, "used-bytes": 3 * GiB, "disk": []object{}},
	}}

	odd := s.Node("pve3")
	bridge := odd.Interfaces.Find("vmbr0").Settings
	bridge["bridge_vlan_aware"], bridge["bridge_vids"] = "1", "10 20"
	odd.CPUModel, odd.CPUFlags = "Simulated older x86-64 Processor", "fpu vme de pse tsc msr pae mce cx8 apic sep mtrr pge mca cmov pat mmx fxsr sse sse2 ht nx lm ssse3 sse4_1 sse4_2 aes svm"
	odd.ClockAhead = 47 * time.Second
}
