package sim

import (
	"time"
)

const (
	recordedSecret   = "00000000-0000-4000-8000-000000000000"
	recordedPassword = "example-password"
)

// recordedCluster rebuilds the invented cluster over which Proxmox's code was recorded.
func recordedCluster(major int) Options {
	o := Options{Version: major, OldHTTPServer: major == 8, Frozen: true, Delays: Delays{Forward: time.Millisecond}}
	o.ClusterName = "lab"
	for i, name := range []string{"pve1", "pve2", "pve3"} {
		n := o.AddNode(name)
		n.IP, n.Certificates, n.CgroupMode = "127.0.0."+string(rune('1'+i)), nil, 0
		n.CPUs, n.CPU, n.Memory, n.OwnMemory, n.RootSize, n.RootUsed = 8, 0.02, 16e9, 4e9, 100e9, 9e9
	}
	o.Node("pve2").Offline = true
	o.Node("pve3").Hangs, o.Node("pve3").NoStatistics = true, true
	o.Pools = []*Pool{{ID: "lab", Comment: "a pool"}}
	addRecordedGuests(&o.State)

	local := o.AddStorage(Storage{ID: "local", Type: "dir", Content: []string{"images", "backup", "rootdir", "iso", "vztmpl"}, Settings: Settings{"path": "/var/lib/vz"}})
	local.AddVolume(Volume{ID: "local:iso/a.iso", Node: "pve1", Content: "iso", Format: "iso", Size: 2})
	local.AddBackup(o.Guests[100], time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)).Size = 2
	*local.On("pve1") = Space{Total: 100e9, Used: 9e9}
	o.AddStorage(Storage{
		ID: "smb", Type: "cifs", Content: []string{"backup"}, Shared: true, Disabled: true,
		Settings: Settings{"path": "/mnt/pve/smb", "server": "127.0.0.9", "share": "x"},
	})

	o.HA.NoManager = true
	o.HA.Resources.Add("vm:102", Settings{"state": haStopped})
	addRecordedUsers(&o.Access)
	return o
}

func addRecordedGuests(s *State) {
	add := func(id int, config Settings) *Guest {
		return s.AddGuest(&Guest{ID: id, Type: QEMU, Node: "pve1", Config: config, NoStatistics: true})
	}
	web := add(100, Settings{"name": "web", "cores": "2", "memory": "2048", "onboot": "1", "tags": "a;b", "cpulimit": "1.5", "net0": "virtio=BC:24:11:00:00:01,bridge=vmbr0"})
	web.Pool, web.NoStatistics = "lab", false
	web.History = func(age time.Duration, row map[string]float64) bool { // the recorded file had four series, and was young
		clear(row)
		row["cpu"], row["maxcpu"], row["mem"], row["maxmem"] = 0.25, 2, 1e9, float64(2*GiB)
		return age < 30*time.Minute
	}
	add(101, Settings{"name": "locked", "lock": "backup"})
	add(102, Settings{"name": "ha"})
	pending := add(103, Settings{"name": "pend", "cipassword": "$5$salt$SNAPHASH"})
	pending.AddSnapshot("s1", time.Unix(1700000000, 0))
	pending.With(Settings{"cipassword": "$5$salt$OLDHASH", "ciuser": "u", "ide2": "local:103/vm-103-cloudinit.raw,media=cdrom"})
	pending.Pending = Settings{"memory": "4096", "cipassword": "$5$salt$NEWHASH"}
	add(104, Settings{"name": "tpl", "template": "1"})
	add(106, Settings{"name": "agent", "agent": "1"})
	add(107, Settings{"name": "prot", "protection": "1"})
	add(300, nil).Node = "pve2"
	container := add(200, Settings{
		"hostname": "ct", "arch": "amd64", "ostype": "debian", "memory": "512", "swap": "512", "cpulimit": "1.5", "unprivileged": "1",
		"rootfs": "local:200/vm-200-disk-0.raw,size=8G", "net0": "name=eth0,bridge=vmbr0,hwaddr=BC:24:11:00:00:02,ip=dhcp,type=veth",
	})
	container.Type, container.RawLXC = LXC, [][2]string{{"lxc.cap.drop", "sys_time"}}
}

func addRecordedUsers(a *Access) {
	a.Users = []*User{
		{ID: "admin@pve", Password: recordedPassword},
		{ID: "audit@pve", Password: recordedPassword},
		{ID: "tfa@pve", Password: recordedPassword, TOTP: "123456"},
		{ID: "old@pve", Settings: Settings{"keys": "JBSWY3DPEHPK3PXP", "email": ""}},
	}
	for _, id := range []string{"admin@pve!full", "audit@pve!ro", "root@pam!full"} {
		a.AddToken(id, recordedSecret)
	}
	a.AddToken("admin@pve!sep", recordedSecret).Separated = true
	a.AddToken("admin@pve!old", recordedSecret).Expires = time.Unix(1, 0)
	a.Grant("/", "admin@pve", administratorRole)
	a.Grant("/", "audit@pve", "PVEAuditor")
	a.Grant("/", "tfa@pve", "PVEAuditor")
}
