package sim

import (
	"fmt"
	"time"
)

const (
	started        = "start=1"
	cloudInitDrive = "ide2=shared:cloudinit"
	webTags        = "tags=prod;web"
)

// hadTasks leaves a node with nothing but so many old tasks about a guest.
func (s *stage) hadTasks(count int, node, id string) {
	long := s.Now().Add(-time.Hour)
	s.Update(func(state *State) {
		state.Tasks = nil
		for range count {
			state.AddTask(Task{Node: node, Type: "qmconfig", ID: id, Started: long, Exit: exitOK})
		}
	})
}

func powerScenes() scenes {
	tooManyCores := func(s *stage) {
		s.vm(104, "paused", "pve3", started)
		s.vm(109, "p-clone2", "pve3", smallDisk("shared"), "memory=192", "agent=1", "tags=base", started)
		s.prepare("PUT 109/config", "cores=4")
		s.hadTasks(33, "pve3", "104")
		s.prepare("POST 104/status/resume")
	}
	// The recorded VMs had no tap devices, so their status lists no NICs.
	stopped := withVM(101, "web-2", "pve1", smallDisk("local"), webTags)
	running := withVM(101, "web-2", "pve1", smallDisk("local"), webTags, started)
	paused := then(running, "POST 101/status/suspend")
	web := withVM(100, "web-1", "pve1", smallDisk("shared"), webTags, "memory=192", started)
	underBackup := func(s *stage) {
		s.vm(110, "web-1-restored", "pve1", smallDisk("shared"), cloudInitDrive, webTags, "memory=192", "agent=1")
		s.slowly()
		s.act("POST /nodes/pve1/vzdump", "vmid=110", "storage=shared")
	}
	container := withContainer(200, "pve1", started)
	return scenes{
		1: tooManyCores,
		2: after(tooManyCores, 1),
		3: after(tooManyCores, 1),
		4: after(tooManyCores, 1),
		5: func(s *stage) {
			s.vm(126, "linked", "pve2", started)
			s.hadTasks(5, "pve2", "126")
			s.as("basic@pve!mcp").ok(s.located("POST 126/status/reboot"))
		},
		13: running,
		14: paused,
		15: underBackup,
		17: func(s *stage) {
			web(s)
			running(s)
			s.vm(111, "web-2-restored", "pve1", smallDisk("local"), webTags)
			s.template()
			underBackup(s)
		},
		18: func(s *stage) {
			s.vm(111, "web-2-restored", "pve1", smallDisk("local"))
			s.slowly()
			s.act("POST /nodes/pve1/vzdump", "vmid=111", "storage=shared")
		},
		20:  paused,
		21:  underBackup,
		22:  underBackup,
		85:  then(stopped, "POST 101/status/start"),
		97:  then(withContainer(200, "pve1"), "POST 200/status/start"),
		98:  then(web, "POST 100/status/stop"),
		101: then(container, "POST 200/status/reboot"),
		104: paused,
		105: then(running, "POST 101/status/start"),
		106: then(paused, "POST 101/status/resume"),
		107: then(running, "POST 101/status/suspend", "todisk=1"),
		108: func(s *stage) {
			running(s)
			s.slowly()
			s.act("POST 101/status/suspend", "todisk=1")
			s.act("POST 101/status/start")
		},
		110: then(underBackup, "POST 110/status/stop"),
		129: then(container, "POST 200/status/shutdown"),
		132: then(container, "POST 200/status/stop"),
		146: then(withVM(117, "toobig", "pve2", "cores=4"), "POST 117/status/start"),
		151: then(withVM(119, "plain", "pve2", started), "POST 119/status/shutdown"),
		155: func(s *stage) {
			s.vm(109, "deaf", "pve3", "agent=1", started)
			s.change(109, func(g *Guest) { g.Agent.Down, g.IgnoresShutdown = true, true })
			s.act("POST 109/status/shutdown")
		},
		156: then(withVM(106, "plain", "pve3", started), "POST 106/status/reboot"),
	}
}

func settingsScenes() scenes {
	keepsNIC := func(s *stage) {
		s.vm(104, "ha-1", "pve1", smallDisk("shared"), stageNIC, started)
		s.prepare("POST 104/snapshot", "snapname=rel1")
		s.change(104, func(g *Guest) { g.KeepsDevices = true })
	}
	web := func(s *stage) {
		s.vm(100, "web-1", "pve1", smallDisk("shared"), cloudInitDrive, stageNIC, webTags, "memory=192", "agent=1", "onboot=1", "ostype=l26",
			"boot=order=scsi0;ide2;net0", "ciuser=deploy", "cipassword=secret", "ipconfig0=ip=198.51.100.100/24", started)
		s.prepare("POST 100/snapshot", "snapname=rel1")
	}
	withEnv := func(s *stage) {
		s.container(200, "pve1", "env=A=example-env", started)
		s.prepare("PUT 200/config", "env=B=example-env2")
	}
	return scenes{
		6:  keepsNIC,
		7:  after(keepsNIC, 6),
		8:  keepsNIC,
		9:  after(keepsNIC, 8),
		10: web,
		11: after(web, 10),
		12: func(s *stage) {
			const key = "sshkeys=ssh-ed25519%20AAAAEXAMPLE%20"
			s.vm(100, "web-1", "pve1", cloudInitDrive, "ciuser=deploy", "cipassword=secret", key+"deploy%20key%2B1%40example", started)
			s.prepare("PUT 100/config", key+"example-key")
		},
		49: withEnv,
		50: withEnv,
		51: withEnv,
	}
}

func agentScenes() scenes {
	withAgent := func(agent Agent) func(*stage) {
		return func(s *stage) {
			s.vm(100, "web-1", "pve1", "agent=1", "net0=virtio=BC:24:11:1B:A0:CC,bridge=vmbr0", started)
			s.change(100, func(g *Guest) {
				g.Agent, g.Addresses = agent, []string{"198.51.100.100/24", "fec0::be24:11ff:fe1b:a0cc/64"}
			})
		}
	}
	running := func(output Output) func(*stage) {
		return withAgent(Agent{Run: func([]string, string) Output { return output }})
	}
	ran := func(output Output) func(*stage) {
		return func(s *stage) {
			running(output)(s)
			s.agentPID = fmt.Sprint(s.admin.object(s.located("POST 100/agent/exec"), "command=sh")["pid"])
		}
	}
	plain := withAgent(Agent{})
	return scenes{
		23: plain,
		24: withAgent(Agent{Files: map[string]string{"/etc/os-release": "ID=tiny\nNAME=Tiny\nVERSION_ID=1\nPRETTY_NAME=\"Tiny 1\"\n"}}),
		25: running(Output{}),
		26: ran(Output{Stdout: "hello\nabc", Stderr: "err\n", ExitCode: 3}),
		27: ran(Output{Signal: 9}),
		28: ran(Output{Stdout: "café\n"}),
		29: plain,
		30: plain,
		31: plain,
		32: after(plain, 31),
		33: withVM(109, "other", "pve3", "agent=1", started),
		34: withAgent(Agent{Files: map[string]string{"/tmp/e.txt": "héllo ☃\npassword=example-file\n"}}),
		35: plain,
		36: withVM(101, "without", "pve1", started),
		37: withVM(110, "stopped", "pve1", "agent=1"),
	}
}

func diskScenes() scenes {
	withSnapshot := func(id int, name string) func(*stage) {
		return func(s *stage) {
			s.vm(id, name, "pve1", smallDisk("local"), stageNIC, webTags)
			s.prepare(fmt.Sprintf("POST %d/snapshot", id), "snapname=before")
		}
	}
	withRawDisk := after(withSnapshot(114, "c-run"), 67)
	vm := withVM(111, "disks", "pve1", smallDisk("local"))
	container := withContainer(108, "pve1")
	return scenes{
		67: withSnapshot(114, "c-run"),
		68: withRawDisk,
		69: then(withSnapshot(114, "c-run"), "PUT 114/config", "delete=scsi0"),
		70: withSnapshot(111, "disks"),
		88: then(withVM(101, "web-2", "pve1", smallDisk("local"), started), "POST 101/snapshot", "snapname=s1"),

		114: then(vm, "POST 111/config", "scsi1=shared:1,discard=on"),
		115: then(vm, "PUT 111/resize", "disk=scsi0", "size=+1G"),
		116: then(vm, "PUT 111/resize", "disk=scsi0", "size=1M"),
		117: then(withVM(111, "disks", "pve1", smallDisk("local"), "scsi1=shared:2"), "POST 111/move_disk", "disk=scsi1", "storage=local"),
		118: then(container, "POST 108/move_volume", "volume=rootfs", "storage=local"),
		126: then(withSnapshot(120, "cc"), "DELETE 120/snapshot/before"),
		127: then(withSnapshot(120, "cc"), "POST 120/snapshot/before/rollback"),
		128: then(container, "POST 108/snapshot", "snapname=s1"),
		130: then(container, "DELETE 108/snapshot/s1"),
		131: then(container, "POST 108/snapshot/s1/rollback"),
		136: then(withRawDisk, "POST 114/snapshot", "snapname=s1"),
		150: then(withVM(119, "plain", "pve2"), "DELETE 119/snapshot/s1"),
	}
}

func (s *stage) template() {
	s.vm(9000, "tmpl", "pve1", smallDisk("shared"), cloudInitDrive, "memory=192", "tags=base")
	s.prepare("POST 9000/template")
}

func lifeScenes() scenes {
	onLocal := func(id int) func(*stage) { return withVM(id, "source", "pve1", smallDisk("local")) }
	return scenes{
		65:  emptyStage,
		71:  onLocal(111),
		72:  withContainer(200, "pve1", started),
		84:  then(emptyStage, "POST /nodes/pve1/qemu", vmSettings(101, "web-2", smallDisk("local"))...),
		86:  then(emptyStage, "POST /nodes/pve1/lxc", containerSettings(200)...),
		87:  then(withVM(9000, "tmpl", "pve1", smallDisk("shared")), "POST 9000/template"),
		89:  then((*stage).template, "POST 9000/clone", "newid=106", "full=1"),
		111: then(onLocal(101), "POST 101/clone", "newid=114"),
		112: then(withContainer(108, "pve1"), "POST 108/clone", "newid=115"),
		113: then(onLocal(111), "POST 111/clone", "newid=120"),
		123: then(then((*stage).template, "POST 9000/clone", "newid=113"), "DELETE 9000"),
		139: then(onLocal(113), "DELETE 113", "purge=1"),
		149: then(withVM(119, "source", "pve2", "scsi0=local:1", started), "POST 119/clone", "newid=121"),
		152: then(withContainer(115, "pve2"), "POST 115/template"),
		153: then(withContainer(305, "pve2"), "DELETE 305"),
		161: then(emptyStage, "POST /nodes/pve3/qemu", vmSettings(119, "tagged", "pool=lab", "tags=t1", cloudInitDrive,
			"scsi0=shared:0,discard=on,iothread=1,format=qcow2,import-from="+stageImage)...),
	}
}
