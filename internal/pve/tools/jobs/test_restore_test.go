package jobs_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// copyID is the demo's next free one.
const copyID = 105

// backedUpAs gives a guest a newest backup with other settings or contents than it has.
func backedUpAs(id int, change func(*sim.Guest)) func(*sim.Options) {
	return func(c *sim.Options) {
		change(c.Storage("backups").AddBackup(c.Guests[id], time.Now().Add(-3*time.Hour)).Saved)
	}
}

func withSettings(settings sim.Settings) func(*sim.Guest) {
	return func(g *sim.Guest) { g.With(settings) }
}

func TestABackupIsProvedAndItsCopyRemoved(t *testing.T) {
	t.Parallel()
	for _, version := range []int{8, 9} {
		inTime(t, demoWith(func(c *sim.Options) { c.Version = version }, backedUpAs(102, func(*sim.Guest) {})), func(t *testing.T, cluster *mcptest.Cluster) {
			client, before := cluster.Connect(t), world(cluster.Sim)
			client.OK("test_restore", args{"vmid": "db-1", "dry_run": true}).Want("requests.#.method", `["POST","POST","POST","POST","DELETE"]`).Want("copy", "to be deleted")
			result := toItsEnd(t, client, "test_restore", args{"vmid": "db-1"}).Says("Debian", "services and data were not looked at").
				Want("[state,verdict,copy,backup_age,restore_seconds]", `["succeeded","booted","deleted","3 hours",70]`)
			if seconds := result.Get("boot_seconds").Int(); seconds < 60 || seconds > 95 {
				t.Errorf("it booted in %d s", seconds)
			}
			wantWritten(t, cluster.Sim, "POST pve2/qemu", "POST pve2/qemu/105/status/start", "POST pve2/qemu/105/status/resume", "POST pve2/qemu/105/vncproxy",
				"POST pve2/qemu/105/status/stop", "DELETE pve2/qemu/105")
			if world(cluster.Sim) != before {
				t.Errorf("the guests are now\n%s", world(cluster.Sim))
			}
		})
	}
}

func TestTheCopyIsNeverConnected(t *testing.T) {
	t.Parallel()
	ties := sim.Settings{"tags": "prod", "protection": "1", "onboot": "1"}
	for id, more := range map[int]sim.Settings{
		100: {"net1": "e1000=BC:24:11:00:00:77,bridge=vmbr0,link_down=1", "net2": "virtio=BC:24:11:00:00:78", "usb0": "host=1234:5678", "serial1": "/dev/ttyS0"},
		201: {"net1": "name=eth1,bridge=vmbr0,hwaddr=BC:24:11:00:00:77,ip=10.9.0.2/24"},
	} {
		build := demoWith(func(c *sim.Options) { c.Guests[id].With(more) }, backedUpAs(id, withSettings(ties)))
		inTime(t, build, func(t *testing.T, cluster *mcptest.Cluster) {
			toItsEnd(t, cluster.Connect(t, lifecycle()), "test_restore", args{"vmid": id}).Want("state", "succeeded").Says("left stopped", "risk level all")
			wantGuest(t, cluster.Sim, copyID, sim.Settings{"status": "stopped", "protection": "0", "onboot": "0", "net0": "link_down=1", "net1": "link_down=1", "pool": ""})
			made, original := cluster.Sim.Guest(copyID), cluster.Sim.Guest(id)
			if made.WasConnected || made.Started.IsZero() || strings.TrimSpace(made.Config["tags"]) != "" || strings.Contains(made.Config["net1"], "00:00:77") {
				t.Errorf("the copy of %d: %+v", id, made)
			}
			if original.Type == sim.QEMU {
				wantGuest(t, cluster.Sim, copyID, sim.Settings{"usb0": "spice", "serial1": "socket", "net2": "link_down=1"})
			}
		})
	}
}

func TestTheVerdictOnABackup(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		id          int
		change      func(*sim.Guest)
		fault       sim.Fault
		want, cause string
	}{
		"it does not boot":  {id: 100, change: func(g *sim.Guest) { g.Agent.Down = true }, want: `["failed","agent_silent","deleted"]`, cause: "no answer within 5m"},
		"it powers off":     {id: 100, change: func(g *sim.Guest) { g.DiesAtStart = true }, want: `["failed","halted","deleted"]`, cause: "it is stopped"},
		"its ISO is gone":   {id: 100, change: withSettings(sim.Settings{"ide0": "local:iso/gone.iso,media=cdrom"}), want: `["failed","not_started","deleted"]`, cause: "gone.iso"},
		"it has no agent":   {id: 104, change: func(*sim.Guest) {}, want: `["succeeded","running_unproven","deleted"]`, cause: "proves little"},
		"it is a container": {id: 201, change: func(*sim.Guest) {}, want: `["succeeded","running_unproven","deleted"]`, cause: "proves little"},
		"it is corrupt": {
			id: 100, change: func(*sim.Guest) {}, fault: sim.Fault{Kind: sim.FailTask, Method: "POST", Path: "/nodes/*/qemu", Reason: "wrong vma extent header chechsum"},
			want: `["failed","not_restored","VM 105 (VM 105) on pve1 exists, and may be incomplete"]`, cause: "chechsum",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inTime(t, demoWith(backedUpAs(test.id, test.change)), func(t *testing.T, cluster *mcptest.Cluster) {
				if test.fault.Kind != "" {
					cluster.Sim.Inject(test.fault)
				}
				toItsEnd(t, cluster.Connect(t), "test_restore", args{"vmid": test.id}).Want("[state,verdict,copy]", test.want).Says(test.cause)
				if left := cluster.Sim.Guest(copyID) != nil; left == strings.Contains(test.want, "deleted") {
					t.Errorf("a copy is left: %v", left)
				}
			})
		})
	}
}

func TestTestRestoreSurvivesBeingCutOff(t *testing.T) {
	t.Parallel()
	build := demoWith(backedUpAs(100, withSettings(sim.Settings{"hostpci0": "mapping=gpu"})))
	for name, call := range map[string]args{"a VM with a device": {"vmid": 100}, "a container": {"vmid": 201}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			survivesCuts(t, build, "test_restore", call)
		})
	}
}

func TestWhatCannotBeIsolatedIsNotRestored(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		id     int
		change func(*sim.Guest)
		option mcptest.Option
		says   string
	}{
		"a mapped device at lifecycle": {100, withSettings(sim.Settings{"hostpci0": "mapping=gpu"}), lifecycle(), "risk level all"},
		"a raw device":                 {100, withSettings(sim.Settings{"hostpci0": "0000:01:00.0"}), mcptest.Env(), "hostpci0, which reaches the host and which only root@pam may remove"},
		"a hook script":                {100, withSettings(sim.Settings{"hookscript": "local:snippets/up.sh"}), mcptest.Env(), "hookscript"},
		"a container's device":         {201, withSettings(sim.Settings{"dev0": "/dev/ttyUSB0"}), mcptest.Env(), "dev0"},
		"a raw mount, as root":         {201, func(g *sim.Guest) { g.RawLXC = [][2]string{{"lxc.mount.entry", "/srv srv none bind"}} }, mcptest.AsRoot(), "lxc.mount.entry"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client := mcptest.Start(t, demoWith(backedUpAs(test.id, test.change))(), test.option)
			client.Fails("test_restore", args{"vmid": test.id}, test.says)
			client.Fails("restore_guest", args{"vmid": test.id, "isolate": true, "require_confirm": "YES"}, test.says)
			wantWrites(t, client.Sim, 0)
		})
	}
}

func TestTestRestoreBeginsNothingThatItCouldNotStop(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, demoWith(backedUpAs(9000, func(*sim.Guest) {}))(), mcptest.Env("PROXMOX_TOOLS_DENY", "stop_vm"))
	client.Fails("test_restore", args{"vmid": 100}, "stop_vm")
	client.Fails("test_restore", args{"vmid": 9000}, "template")
	client.Connect(t, mcptest.Env("PROXMOX_PROTECT", "tag:prod")).Fails("test_restore", args{"vmid": 100}, "protected")
	wantWrites(t, client.Sim, 0)
}

func TestTestRestoreDeletesOnlyItsOwnCopy(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		meddle func(*sim.State)
		says   string
	}{
		"the mark is removed":    {func(s *sim.State) { s.Guests[copyID].Config["description"] = "ours now" }, "does not bear the mark"},
		"it has been plugged in": {func(s *sim.State) { s.Guests[copyID].Config["net0"] = "virtio=BC:24:11:00:00:79,bridge=vmbr0" }, "net0"},
		"it is under HA":         {func(s *sim.State) { s.HA.Resources.Add("vm:105", sim.Settings{"state": "started"}) }, "put under HA"},
		"it has another's disk": {func(s *sim.State) {
			s.Guests[copyID].Config["unused0"] = s.Storage("shared").AddVolume(sim.Volume{ID: "shared:vm-105-disk-7", VMID: copyID, Content: "images"}).ID
		}, "deleting it deletes them: shared:vm-105-disk-7"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inTime(t, sim.Demo, func(t *testing.T, cluster *mcptest.Cluster) {
				client, next := cluster.Connect(t), args{"vmid": 100}
				for len(cluster.Sim.Writes()) < 3 {
					next = continuation(t, client.OK("test_restore", next))
				}
				cluster.Sim.Update(test.meddle)
				if toItsEnd(t, client, "test_restore", next).Says(test.says); strings.Contains(written(cluster.Sim), "DELETE") {
					t.Errorf("wrote\n%s", written(cluster.Sim))
				}
			})
		})
	}
	client := mcptest.Start(t, sim.Demo())
	client.Fails("test_restore", args{"backup": "backups:backup/any", "progress": "copy=104&verdict=booted"}, "does not bear the mark")
	client.Fails("test_restore", args{"vmid": 100, "new_vmid": 104}, "id 104 belongs to")
	wantWrites(t, client.Sim, 0)
}

func TestTheCopyKeepsOffAnIDWithDisks(t *testing.T) {
	t.Parallel()
	const foreign = "shared:vm-105-disk-0"
	client := mcptest.Start(t, demoWith(func(c *sim.Options) {
		c.Storage("shared").AddVolume(sim.Volume{ID: foreign, VMID: copyID, Content: "images", Size: sim.GiB})
	})())
	client.OK("test_restore", args{"vmid": 100}).Want("[vmid,copy]", `[106,"deleted"]`)
	client.Fails("test_restore", args{"vmid": 100, "new_vmid": copyID}, foreign+" is left under it")
	if !slices.ContainsFunc(client.Sim.Volumes("shared"), func(v sim.Volume) bool { return v.ID == foreign }) {
		t.Error("the disk is gone")
	}
	client.OK("restore_guest", args{"vmid": 100}).Says("deleting it deletes them: " + foreign)
}

func TestAPersonIsAskedOnceForATest(t *testing.T) {
	t.Parallel()
	inTime(t, sim.Demo, func(t *testing.T, cluster *mcptest.Cluster) {
		var questions []string
		client := cluster.Connect(t, mcptest.Env("PROXMOX_CONFIRM", "human"), mcptest.Answering(func(question string) bool {
			questions = append(questions, question)
			return len(cluster.Sim.Writes()) == 0
		}))
		if toItsEnd(t, client, "test_restore", args{"vmid": 100}).Want("copy", "deleted"); len(questions) != 1 || !strings.Contains(questions[0], "DELETE /nodes/pve1/qemu/105") {
			t.Errorf("asked %q", questions)
		}
	})
}

func TestRestoreGuestIsolates(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, demoWith(backedUpAs(101, withSettings(sim.Settings{"virtiofs0": "media"})))(), lifecycle())
	client.OK("restore_guest", args{"vmid": 100}).Says("keeps the tags prod, web")
	client.OK("restore_guest", args{"vmid": 100, "isolate": true}).Want("vmid", 106).Says("links down").Omits("keeps the tags")
	wantGuest(t, client.Sim, 106, sim.Settings{"net0": "link_down=1", "freeze": "", "status": "stopped"})
	client.OK("restore_guest", args{"vmid": 201, "isolate": true}).Want("vmid", 107)
	wantGuest(t, client.Sim, 107, sim.Settings{"net0": "link_down=1"})
	client.OK("restore_guest", args{"vmid": 100, "isolate": true}).Want("vmid", 106).Says("nothing was changed")
	client.Fails("restore_guest", args{"vmid": 100, "isolate": true, "overwrite": true}, "leave overwrite")
	client.Sim.Update(func(s *sim.State) { s.Guests[106].Config["net0"] = "virtio=BC:24:11:00:00:79,bridge=vmbr0" })
	client.Fails("restore_guest", args{"vmid": 100, "isolate": true}, "is not isolated, because of net0")
	wantWrites(t, client.Sim, 3)

	admin := client.Connect(t)
	admin.Fails("restore_guest", args{"vmid": 101, "isolate": true}, "require_confirm")
	wantWrites(t, client.Sim, 3)
	admin.OK("restore_guest", args{"vmid": 101, "isolate": true, "require_confirm": "YES"}).Want("vmid", 108)
	wantGuest(t, client.Sim, 108, sim.Settings{"virtiofs0": ""})
}

func TestAnIsolatedRestoreSurvivesBeingCutOff(t *testing.T) {
	t.Parallel()
	build := demoWith(backedUpAs(100, withSettings(sim.Settings{"hostpci0": "mapping=gpu"})))
	survivesCuts(t, build, "restore_guest", args{"vmid": 100, "isolate": true, "require_confirm": "YES"})
}

func TestAnAddressIsCheckedWhenItsLinkComesUp(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, demoWith(func(c *sim.Options) {
		c.Guests[201].Config["net0"] = "name=eth0,bridge=vmbr0,ip=10.9.0.2/24"
	}, backedUpAs(201, func(*sim.Guest) {}))())
	client.OK("restore_guest", args{"vmid": 201, "isolate": true}).Says("static address 10.9.0.2")
	client.Fails("update_guest_device", args{"vmid": copyID, "device": "net0", "unset": "link_down"}, "10.9.0.2 is the static address of")
}

func TestAFrameComesWithTheVerdictWhereTheToolsetIsOn(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, demoWith(backedUpAs(101, withSettings(sim.Settings{"vga": "serial0", "serial0": "socket"})))())
	if size := client.OK("test_restore", args{"vmid": 100}).Want("screenshot.picture", "720x400").Picture().Bounds().Size(); size.X != 720 {
		t.Errorf("the picture is %v", size)
	}
	client.OK("test_restore", args{"vmid": 101}).Want("[verdict,copy]", `["booted","deleted"]`).Says("its display is a serial port")
	client.Sim.ClearRequests()
	client.Connect(t, mcptest.Env("PROXMOX_TOOLSETS", "ops")).OK("test_restore", args{"vmid": 100}).Omits("screen")
	if strings.Contains(written(client.Sim), "vncproxy") {
		t.Error("it opens the console")
	}
}

func TestACopyThatWasKeptIsNeitherJudgedNorDeletedLater(t *testing.T) {
	t.Parallel()
	for name, first := range map[string]struct {
		call   args
		option mcptest.Option
		wait   time.Duration
	}{"with keep": {args{"keep": true}, mcptest.Env(), 0}, "at lifecycle": {args{}, lifecycle(), time.Hour}} {
		t.Run(name, func(t *testing.T) {
			inTime(t, demoWith(backedUpAs(100, func(g *sim.Guest) { g.Agent.Down = true })), func(t *testing.T, cluster *mcptest.Cluster) {
				call := args{"vmid": 100, "boot_timeout": 100}
				toItsEnd(t, cluster.Connect(t, first.option), "test_restore", with(call, first.call)).Want("verdict", "agent_silent")
				cluster.Sim.Update(func(s *sim.State) { s.Guests[copyID].Agent.Down = false })
				time.Sleep(first.wait)
				toItsEnd(t, cluster.Connect(t), "test_restore", call).Want("[verdict,vmid,copy]", `["agent_silent",106,"deleted"]`)
				wantGuest(t, cluster.Sim, copyID, sim.Settings{"status": "stopped"})
			})
		})
	}
}
