package sim

import (
	"fmt"
	"strconv"
	"time"
)

// managed creates a VM and hands it to HA in a state.
func (s *stage) managed(id int, node, state string, settings ...string) {
	s.vm(id, "ha-1", node, append(settings, smallDisk("shared"))...)
	s.prepare("POST /cluster/ha/resources", fmt.Sprint("sid=vm:", id), "state="+state)
	s.Update(func(state *State) { state.HA.Master = "pve2" })
}

func withManagedVM(id int, node, state string) func(*stage) {
	return func(s *stage) { s.managed(id, node, state) }
}

func haScenes() scenes {
	disabledRule := func(s *stage) {
		s.managed(104, "pve3", haStarted)
		s.managed(106, "pve2", haStopped)
		s.prepare("POST /cluster/ha/rules", "rule=r2", "type=resource-affinity", "affinity=negative", "resources=vm:104,vm:106", "disable=1")
	}
	inError := func(s *stage) { s.managed(106, "pve2", haStarted, "cores=4") }
	movedTo1 := func(s *stage, from string) {
		s.managed(104, from, haStarted)
		s.prepare("PUT /cluster/ha/resources/vm:104", "failback=0")
		s.prepare("POST 104/migrate", "target=pve1", "online=1")
	}
	return scenes{
		19: withManagedVM(104, "pve3", haStarted),
		39: disabledRule,
		40: after(disabledRule, 39),
		41: func(s *stage) {
			s.managed(104, "pve3", haStarted)
			s.managed(106, "pve2", haStarted)
			s.prepare("POST 106/status/stop")
		},
		42: func(s *stage) {
			movedTo1(s, "pve3")
			inError(s)
		},
		43: func(s *stage) {
			movedTo1(s, "pve2")
			s.managed(109, "pve3", haStarted)
			s.killNodes("pve3")
			s.Advance(34 * time.Second)
		},
		44:  withManagedVM(104, "pve3", haStarted),
		45:  emptyStage,
		46:  withManagedVM(104, "pve3", haStarted),
		143: then(withManagedVM(106, "pve2", haStopped), "POST 106/status/start"),
		147: then(inError, "POST 106/status/start"),
		148: then(inError, "POST 106/status/shutdown"),
		157: then(withManagedVM(106, "pve3", haStarted), "POST 106/status/shutdown"),
	}
}

func migrationScenes() scenes {
	withISO := func(s *stage) {
		s.managed(104, "pve1", haStarted)
		s.change(104, func(g *Guest) { g.Config["ide2"] = "local:iso/l.iso,media=cdrom" })
	}
	withLocalDisk := func(node string) func(*stage) {
		return withVM(102, "db-1", node, smallDisk("shared"), "scsi1=local:0.05", started)
	}
	byHA := func(scene func(*stage)) func(*stage) {
		return then(scene, "POST 104/migrate", "target=pve3", "online=1")
	}
	return scenes{
		47:  withISO,
		48:  withLocalDisk("pve3"),
		73:  withContainer(200, "pve1", started),
		103: byHA(withManagedVM(104, "pve1", haStarted)),
		109: byHA(withManagedVM(104, "pve1", haStarted)),
		133: then(withContainer(200, "pve1", started), "POST 200/migrate", "target=pve2", "restart=1"),
		135: func(s *stage) {
			s.vm(120, "cc", "pve1", smallDisk("local"))
			s.killNodes("pve3")
			s.act("POST 120/migrate", "target=pve3")
		},
		138: then(withVM(128, "l1", "pve1", "scsi0=local:2"), "POST 128/migrate", "target=pve2"),
		141: byHA(withISO),
		144: then(withLocalDisk("pve2"), "POST 102/migrate", "target=pve3", "online=1"),
		154: then(withLocalDisk("pve2"), "POST 102/migrate", "target=pve3", "online=1", "with-local-disks=1"),
	}
}

// hasGuests plants the guests of a recorded list of resources. Those that it knows nothing about run, and have names.
func (s *stage) hasGuests(line int) {
	type resource struct {
		Type, Node, Name, Status, Pool, Tags, HAState string
		VMID, Template, MaxCPU                        int
		MaxMem, MaxDisk                               int64
	}
	rows := recordedRows[resource](s, line)
	s.Update(func(state *State) {
		for _, row := range rows {
			build := map[string]func(int, string, string) *Guest{string(QEMU): VM, string(LXC): Container}[row.Type]
			if build == nil {
				continue
			}
			g := build(row.VMID, "unheard-of", row.Node).With(Settings{"tags": row.Tags})
			if row.Status != "unknown" {
				g.With(Settings{
					g.nameKey(): row.Name, "cores": strconv.Itoa(row.MaxCPU), "memory": fmt.Sprint(row.MaxMem / MiB), "template": strconv.Itoa(row.Template),
					pick(g.Type, "scsi0", "rootfs"): fmt.Sprintf("local:%d/disk.raw,size=%d", g.ID, row.MaxDisk),
				})
			}
			if g.Pool = row.Pool; oneOf(row.Status, "stopped prelaunch") {
				g.Status = Stopped
			}
			if state.AddGuest(g); row.HAState != "" {
				state.HA.Resources.Add(g.sid(), Settings{"state": row.HAState})
			}
		}
	})
}

// hasFailedTasks plants the tasks of a recorded list, each beside one that went well.
func (s *stage) hasFailedTasks(line int) {
	type task struct{ Node, Type, ID, User, TokenID, Status string }
	for _, row := range recordedRows[task](s, line) {
		if row.TokenID != "" {
			row.User += "!" + row.TokenID
		}
		s.Update(func(state *State) {
			for _, exit := range []string{row.Status, exitOK} {
				state.AddTask(Task{Node: row.Node, Type: row.Type, ID: row.ID, User: row.User, Exit: exit})
			}
		})
	}
}

func withoutQuorum(s *stage) {
	s.vm(114, "c-run", "pve1")
	s.killNodes("pve2", "pve3")
}

func clusterScenes() scenes {
	deadFor := func(line int, silence time.Duration) func(*stage) {
		return func(s *stage) {
			s.hasGuests(line)
			s.hasTinyStorage()
			s.killNodes("pve3")
			s.Advance(silence)
		}
	}
	withoutIfupdown2 := func(s *stage) {
		s.Update(func(state *State) {
			for _, n := range state.Nodes {
				n.NoIfupdown2 = true
			}
		})
	}
	const site = "127.0.0.1:18080" // a key of State.Web, and never contacted
	download := func(url, file string, options ...string) func(*stage) {
		return func(s *stage) {
			s.Update(func(state *State) {
				state.Web = map[string]string{"http://u:example-url@" + site + "/a.iso": "image", "http://" + site + "/a.iso": "image"}
			})
			s.act("POST /nodes/pve1/storage/shared/download-url", append(options, "content=iso", "url=http://"+url, "filename="+file)...)
		}
	}
	return scenes{
		16: func(s *stage) { // the backup is over and its lock gone, but the statistics lag
			s.hasGuests(16)
			s.SetDelays(Delays{Task: time.Minute, Statistics: time.Hour})
			s.act("POST /nodes/pve3/vzdump", "vmid=112", "storage=shared")
			s.Update(func(*State) {})
			s.Advance(time.Minute)
		},
		38: emptyStage,
		61: emptyStage,
		62: after(emptyStage, 61),
		63: after(emptyStage, 61),
		64: then(emptyStage, "POST /cluster/firewall/groups", "group=Web1"),
		66: then(emptyStage, "POST /access/users", "userid=old@pve"),
		74: deadFor(74, 25*time.Second),
		75: deadFor(75, 6*time.Minute),
		76: deadFor(74, time.Minute),
		77: withoutQuorum,
		78: withoutQuorum,
		79: withoutQuorum,
		80: withoutQuorum,
		81: func(s *stage) {
			s.vm(114, "c-run", "pve1", "scsi0=local:1,replicate=0", "scsi1=local:1")
			s.Update(func(state *State) {
				state.Replications = []*Replication{{Guest: 114, Target: "pve2", Settings: Settings{"schedule": "*/15"}}}
			})
			s.prepare("POST /nodes/pve1/replication/114-0/schedule_now")
		},
		82:  withVM(120, "cc", "pve1", smallDisk("local")),
		83:  func(s *stage) { s.hasFailedTasks(83) },
		99:  then(withoutIfupdown2, "PUT /cluster/sdn"),
		119: download("u:example-url@"+site+"/a.iso", "a.iso"),
		120: download(site+"/a.iso", "c.iso", "checksum-algorithm=sha256", "checksum=00"),
		121: download(site+"/none.iso?token=example-q", "b.iso"),
		122: then(download(site+"/a.iso", "a.iso"), "DELETE /nodes/pve1/storage/shared/content/shared:iso%2Fa.iso"),
		158: then(emptyStage, "POST /nodes/pve3/services/cron/start"),
		159: then(emptyStage, "POST /nodes/pve3/services/pveproxy/stop"),
		160: then(emptyStage, "POST /nodes/pve3/services/cron/restart"),
		162: func(s *stage) {
			withoutIfupdown2(s)
			s.killNodes("pve3")
			s.act("PUT /cluster/sdn")
		},
	}
}
