package sim

import (
	"fmt"
	"strings"
	"time"
)

// hasArchives plants the archives that a recorded list has. Their names, and all else that the list says, are the simulator's.
func (s *stage) hasArchives(line int) {
	type archive struct {
		VolID, Type, Mark, Notes string
		VMID, Protected          int
		CTime, Size              int64
	}
	for _, row := range recordedRows[archive](s, line) {
		g, compress := VM(row.VMID, "saved", "pve1"), "0"
		if row.Type == string(LXC) {
			g = Container(row.VMID, "saved", "pve1")
		}
		if strings.HasSuffix(row.VolID, ".zst") {
			compress = "zstd"
		}
		s.Update(func(state *State) {
			v := state.Storage("shared").addArchive(g, time.Unix(row.CTime, 0), compress)
			v.Notes, v.Size, v.Protected = row.Notes, row.Size, row.Protected == 1 || row.Mark == "protected"
		})
	}
}

// archive adds a backup of a guest as it is now, taken at a time of the day of the recordings.
func (s *stage) archive(id int, clock string) (volume string) {
	taken, err := time.Parse(time.DateTime, "2026-12-25 "+clock)
	if err != nil {
		s.t.Fatal(err)
	}
	s.Update(func(state *State) { volume = state.Storage("shared").AddBackup(state.Guests[id], taken).ID })
	return volume
}

// hasTinyStorage adds a storage of pve1's in which no archive fits.
func (s *stage) hasTinyStorage() {
	s.Update(func(state *State) {
		state.AddStorage(Storage{
			ID: "tiny", Type: "dir", Nodes: []string{"pve1"}, Content: []string{"images", "backup"},
			Settings: Settings{"path": "/mnt/tiny"}, Space: Space{Total: 2 * MiB},
		})
	})
}

func backupScenes() scenes {
	backUp := func(scene func(*stage), id int, storage string, options ...string) func(*stage) {
		return func(s *stage) {
			scene(s)
			s.act("POST /nodes/"+s.Guest(id).Node+"/vzdump", append([]string{fmt.Sprint("vmid=", id), "storage=" + storage, "mode=snapshot", "compress=zstd", "remove=0"}, options...)...)
		}
	}
	restoreVM := func(from, to int, storage string, settings []string, options ...string) func(*stage) {
		return func(s *stage) {
			s.vm(from, "saved", "pve1", append(settings, smallDisk(storage), "pool=lab")...)
			s.act("POST /nodes/pve1/qemu", append(options, fmt.Sprint("vmid=", to), "archive="+s.archive(from, "09:00:00"))...)
		}
	}
	snapshotted := func(id int, name string, settings ...string) func(*stage) {
		return func(s *stage) {
			s.vm(id, name, "pve1", append(settings, smallDisk("local"))...)
			s.prepare(fmt.Sprintf("POST %d/snapshot", id), "snapname=s1")
		}
	}
	database := withVM(102, "db-1", "pve2", smallDisk("shared"), "scsi1=local:0.05,backup=0", stageNIC, "tags=prod", started)
	restored := withVM(110, "web-1-restored", "pve1", smallDisk("shared"), cloudInitDrive)
	listJob := then(emptyStage, "POST /cluster/backup", "id=j1", "vmid=100", "storage=shared", "schedule=mon..fri 21:00", "comment=né: 1",
		"compress=zstd", "mode=snapshot", "notes-template={{guestname}} x", "prune-backups=keep-last=2")
	const named = "notes-template={{guestname}}"
	return scenes{
		52: func(s *stage) { s.hasArchives(52) },
		53: func(s *stage) { s.hasArchives(52) },
		54: func(s *stage) { s.hasArchives(54) },
		55: func(s *stage) { s.hasArchives(52) },
		56: func(s *stage) {
			database(s)
			s.archive(102, "09:03:43")
		},
		57: func(s *stage) {
			s.container(200, "pve1")
			s.archive(200, "09:03:05")
		},
		58: func(s *stage) {
			s.prepare("POST /cluster/backup", "id=j2", "all=1", "exclude=100", "storage=shared", "schedule=daily", "mode=snapshot", "compress=zstd", "prune-backups=keep-all=1")
			s.prepare("POST /cluster/backup", "id=j3", "pool=lab", "node=pve2", "storage=local", "schedule=sun 01:00", "mode=snapshot", "compress=zstd", "prune-backups=keep-all=1",
				"mailto=a@example.test", "exclude-path=/tmp/a", "exclude-path=/var/b c", "performance=max-workers=2", "fleecing=1,storage=local")
		},
		59: listJob,
		60: after(listJob, 59),
		90: func(s *stage) {
			s.container(200, "pve1")
			s.act("POST /nodes/pve1/lxc", "vmid=108", "restore=1", "storage=shared", "ostemplate="+s.archive(200, "09:00:00"))
		},
		91: backUp(snapshotted(101, "web-2", started), 101, "shared"),
		92: backUp(withVM(100, "web-1", "pve1", smallDisk("shared"), cloudInitDrive, "agent=1", started), 100, "shared"),
		93: restoreVM(100, 110, "shared", []string{cloudInitDrive}),
		94: restoreVM(101, 111, "local", nil),
		95: backUp(restored, 110, "shared", named),
		96: backUp(backUp(func(s *stage) {
			restored(s)
			s.vm(111, "web-2-restored", "pve1", smallDisk("local"))
			s.slowly()
		}, 110, "shared"), 111, "shared", named),
		100: backUp(func(s *stage) {
			s.hasTinyStorage()
			snapshotted(111, "web-2-restored")(s)
		}, 111, "tiny"),
		102: func(s *stage) {
			s.vm(101, "web-2", "pve1", started)
			s.change(101, func(g *Guest) { g.Config["lock"] = "snapshot" })
			snapshotted(111, "web-2-restored")(s)
			s.container(200, "pve1", started)
			s.template()
			s.act("POST /nodes/pve1/vzdump", "vmid=111,101,200,9000,555", "storage=shared", "compress=zstd", "remove=0")
		},
		124: func(s *stage) {
			s.hasArchives(54)
			s.vm(111, "web-2-restored", "pve1")
			s.archive(111, "23:00:00")
			s.act("DELETE /nodes/pve1/storage/shared/prunebackups", "vmid=111", "prune-backups=keep-last=1")
		},
		125: then(withVM(120, "cc", "pve1", smallDisk("local")), "POST /nodes/pve1/vzdump", "vmid=120", "storage=shared", "mode=stop", "compress=zstd", "remove=1"),
		134: restoreVM(120, 119, "local", nil, "storage=shared", "pool=lab"),
		137: func(s *stage) {
			s.container(108, "pve1")
			s.change(108, func(g *Guest) {
				g.RawLXC = [][2]string{{"lxc.environment", "TOKEN=example-lxcraw"}, {"lxc.mount.entry", "//srv/x x cifs password=example-mount 0 0"}}
			})
			s.act("POST /nodes/pve1/lxc", "vmid=303", "restore=1", "ostemplate="+s.archive(108, "09:00:00"))
		},
		140: backUp(withoutQuorum, 114, "shared"),
		142: backUp(database, 102, "shared"),
		145: backUp(func(s *stage) {
			s.hasTinyStorage()
			database(s)
		}, 102, "tiny"),
	}
}
