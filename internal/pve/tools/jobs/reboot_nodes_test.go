package jobs_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// patchNight is the arguments with which every running guest of the demo is dealt with.
func patchNight(nodes string) args {
	return args{"nodes": nodes, "restart_containers": true, "shut_down": true, "require_confirm": "YES"}
}

func demoWith(changes ...func(*sim.Options)) func() sim.Options {
	return func() sim.Options {
		cluster := sim.Demo()
		for _, change := range changes {
			change(&cluster)
		}
		return cluster
	}
}

func oneHost() sim.Options {
	cluster := sim.Large(1, 4)
	cluster.Guests[100].Config["onboot"], cluster.Guests[103].Status = "1", sim.Stopped
	return cluster
}

func TestRebootNodesDoesOneNodeAfterAnother(t *testing.T) {
	t.Parallel()
	for _, version := range []int{8, 9} {
		inTime(t, demoWith(func(c *sim.Options) { c.Version = version }), func(t *testing.T, cluster *mcptest.Cluster) {
			client, before := cluster.Connect(t), world(cluster.Sim)
			planned := client.OK("reboot_nodes", patchNight("pve2, PVE1")).Says("apt dist-upgrade").
				Want("plan", `[{"node":"pve2","running":3,"move":[101,102,201]},{"node":"pve1","running":2,"move":[100],"shut_down":[200]}]`)
			wantWrites(t, cluster.Sim, 0)
			toItsEnd(t, client, "reboot_nodes", continuation(t, planned)).Want("[state,rebooted]", `["succeeded",["pve2","pve1"]]`).Says("apt dist-upgrade")
			wantWritten(t, cluster.Sim,
				"PUT /cluster/ceph/flags/noout 1", "POST pve2/qemu/102/migrate pve1", "POST pve2/qemu/101/migrate pve3", "POST pve2/lxc/201/migrate pve3", "POST pve2/status",
				"POST pve3/qemu/101/migrate pve2", "POST pve3/lxc/201/migrate pve2", "POST pve1/qemu/102/migrate pve2", "PUT /cluster/ceph/flags/noout 0",
				"PUT /cluster/ceph/flags/noout 1", "POST pve1/qemu/100/migrate pve3", "POST pve1/stopall 200", "POST pve1/status",
				"POST pve3/qemu/100/migrate pve1", "PUT /cluster/ceph/flags/noout 0")
			if got := world(cluster.Sim); got != before {
				t.Errorf("the guests are now\n%s\nand were\n%s", got, before)
			}
			if got, want := hosts(cluster.Sim), "pve1 offline: false reboots: 1\npve2 offline: false reboots: 1\npve3 offline: false reboots: 0\nflags []"; got != want {
				t.Errorf("the hosts are\n%s", got)
			}
		})
	}
}

func TestRebootNodesSurvivesBeingCutOff(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		build func() sim.Options
		call  args
	}{
		"a cluster, with the node that answers": {sim.Demo, patchNight("pve2,pve1")},
		"a single host":                         {oneHost, patchNight("pve1")},
		"an HA guest that cannot move":          {demoWith(func(c *sim.Options) { c.Guests[102].Config["hostpci0"] = "0000:01:00.0" }), patchNight("pve2")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			survivesCuts(t, test.build, "reboot_nodes", test.call)
		})
	}
}

func TestRebootNodesTakesThoseThatAreDue(t *testing.T) {
	t.Parallel()
	inTime(t, demoWith(func(c *sim.Options) { c.Node("pve3").Software.KernelUpdated = true }), func(t *testing.T, cluster *mcptest.Cluster) {
		client, due := cluster.Connect(t), args{"shut_down": true, "require_confirm": "YES"}
		toItsEnd(t, client, "reboot_nodes", due).Want("[state,rebooted]", `["succeeded",["pve3"]]`)
		wantGuest(t, cluster.Sim, 103, sim.Settings{"status": "running"})
		wantGuest(t, cluster.Sim, 202, sim.Settings{"status": "stopped"})
		writes := len(cluster.Sim.Writes())
		client.OK("reboot_nodes", due).Want("[state,rebooted]", `["succeeded",[]]`).Says("none was rebooted", "apt dist-upgrade")
		wantWrites(t, cluster.Sim, writes)
	})
}

func TestRebootNodesRefusesWhatItCanForesee(t *testing.T) {
	t.Parallel()
	running := func(node, kind string) func(*sim.Options) {
		return func(c *sim.Options) { c.AddTask(sim.Task{Node: node, Type: kind, ID: "103", Started: time.Now()}) }
	}
	for name, test := range map[string]struct {
		plant  func(*sim.Options)
		more   args
		option mcptest.Option
		says   string
	}{
		"another node is down":    {plant: func(c *sim.Options) { c.Node("pve3").Offline = true }, says: "pve3 is offline"},
		"it has half the votes":   {plant: func(c *sim.Options) { c.Node("pve2").Votes = 2 }, says: "no quorum (2 of 4 votes)"},
		"an OSD is down":          {plant: func(c *sim.Options) { c.Ceph.OSDsDown = 1 }, says: "1 OSD(s) down"},
		"Ceph is healing":         {plant: func(c *sim.Options) { c.Ceph.Degraded = 3 }, says: "3 placement group(s) not active and clean"},
		"a backup runs there":     {plant: running("pve2", "vzdump"), says: "the task vzdump is running on pve2"},
		"a guest may be arriving": {plant: running("pve3", "qmigrate"), says: "the task qmigrate is running on pve3"},
		"apt is at work": {plant: func(c *sim.Options) {
			c.Node("pve2").Software.States = map[string]string{"pve-manager": "HalfConfigured"}
		}, says: "not fully installed: pve-manager"},
		"it has only just booted":      {plant: func(c *sim.Options) { c.Node("pve2").Booted = time.Now() }, more: args{"again": true}, says: "wait until it has been up"},
		"a container would restart":    {more: args{"shut_down": false, "restart_containers": false}, says: "201 proxy on pve2: a running container moves only with a restart"},
		"a later node has a blocker":   {more: args{"shut_down": false, "nodes": "pve2,pve3"}, says: "103 ci-runner on pve3: it has local disks"},
		"an unknown node":              {more: args{"nodes": "pve2,pve9"}, says: "no node pve9"},
		"a blank for the nodes":        {more: args{"nodes": ","}, says: "names no node"},
		"a protected guest":            {option: mcptest.Env("PROXMOX_PROTECT", "vmid:101"), says: "guest 101 is protected"},
		"a paused VM that cannot move": {plant: func(c *sim.Options) { c.Guests[103].Status = sim.Paused }, more: args{"nodes": "pve3"}, says: "cannot be shut down while it is paused"},
		"HA would move it straight back": {plant: func(c *sim.Options) {
			c.HA.Rules.Add("home", sim.Settings{"type": "node-affinity", "resources": "vm:102", "nodes": "pve2"})
		}, says: "node-maintenance enable pve2"},
		"it has had its reboot": {plant: func(c *sim.Options) { c.Node("pve2").Booted = time.Now().Add(-time.Hour) }, says: "again=true"},
		"no right to reboot": {plant: func(c *sim.Options) {
			c.Access.AddToken(sim.AdminUser+"!less", mcptest.NewTokenSecret).Separated = true
			c.Access.Grant("/", sim.AdminUser+"!less", "PVEAdmin")
		}, option: mcptest.Env("PROXMOX_TOKEN_NAME", "less", "PROXMOX_TOKEN_VALUE", mcptest.NewTokenSecret), says: "Sys.PowerMgmt"},
		"a denied tool":      {option: mcptest.Env("PROXMOX_TOOLS_DENY", "reboot_node"), says: "reboot_node"},
		"no confirmation":    {more: args{"require_confirm": "no"}, says: "require_confirm"},
		"a garbled progress": {more: args{"progress": "turns=pve2"}, says: "progress is not as continue had it"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster, option := sim.Demo(), mcptest.Env()
			if test.plant != nil {
				test.plant(&cluster)
			}
			if test.option != nil {
				option = test.option
			}
			client := mcptest.Start(t, cluster, option)
			client.Fails("reboot_nodes", with(patchNight("pve2"), test.more), test.says)
			wantWrites(t, client.Sim, 0)
		})
	}
}

func TestRebootNodesCountsAQDevice(t *testing.T) {
	t.Parallel()
	for state, says := range map[string]string{"": "1 of 2 votes", "Connect failed": "1 of 3 votes", "Connected": ""} {
		cluster := sim.Large(2, 2)
		if state != "" {
			cluster.QDevice = &sim.QDevice{State: state}
		}
		client := mcptest.Start(t, cluster)
		if says != "" {
			client.Fails("reboot_nodes", patchNight("pve2"), says)
			continue
		}
		toItsEnd(t, client, "reboot_nodes", patchNight("pve2")).Want("state", "succeeded")
	}
}

func TestRebootNodesStopsAndSaysHowThingsStand(t *testing.T) {
	t.Parallel()
	const flag, away = "noout is set by this job", "drain_node node=pve2 put_back=true returns them: 101,102,201"
	for name, test := range map[string]struct {
		plant   func(*sim.Options)
		fault   sim.Fault
		reboots int
		says    []string
		// mend lets the job go on with the arguments under resume.
		mend func(*sim.State)
	}{
		"a node that never returns": {
			plant: func(c *sim.Options) { c.Node("pve2").StaysDown = true }, reboots: 1, says: []string{"pve2 does not answer", "still after 20m", flag, away},
		},
		"a node that ignores the reboot": {
			plant: func(c *sim.Options) { c.Node("pve2").IgnoresReboot = true }, reboots: 1, says: []string{"still has its old uptime", "told to reboot and has not", flag, away},
			mend: func(s *sim.State) { s.Node("pve2").IgnoresReboot = false },
		},
		"Ceph that stays unclean": {
			plant: func(c *sim.Options) { c.Ceph.NeverRecovers = true }, reboots: 1, says: []string{"Ceph is not clean", "pve2 has been rebooted", flag, away},
			mend: func(s *sim.State) { s.Ceph.NeverRecovers = false },
		},
		"a migration that fails": {
			fault: sim.Fault{Kind: sim.FailTask, Path: "/nodes/pve2/qemu/101/migrate", Method: "POST", Reason: "migration aborted", Count: 1},
			says:  []string{"migration aborted", "pve2 has not been rebooted", "returns them: 102"}, mend: func(*sim.State) {},
		},
		"a guest that will not shut down": {
			plant: func(c *sim.Options) {
				c.Guests[101].Config["usb0"], c.Guests[101].IgnoresShutdown = "host=1234:5678", true
			},
			says: []string{"pve2 has not been rebooted", "timeout"}, mend: func(s *sim.State) { s.Guests[101].IgnoresShutdown = false },
		},
		"a guest that will not start": {
			plant: func(c *sim.Options) {
				c.Guests[101].Config["usb0"], c.Guests[101].StartError = "host=1234:5678", "no such device"
			}, reboots: 1,
			says: []string{"101 web-2 did not start", "action=start query=101"}, mend: func(s *sim.State) { s.Guests[101].StartError = "" },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			build := sim.Demo
			if test.plant != nil {
				build = demoWith(test.plant)
			}
			inTime(t, build, func(t *testing.T, cluster *mcptest.Cluster) {
				client, before := cluster.Connect(t), world(cluster.Sim)
				if test.fault.Kind != "" {
					cluster.Sim.Inject(test.fault)
				}
				result := toItsEnd(t, client, "reboot_nodes", patchNight("pve2,pve3")).Want("[state,rebooted,left]", `["failed",[],["pve2","pve3"]]`).Says(test.says...)
				if got := written(cluster.Sim); strings.Count(got, "POST pve2/status") != test.reboots || strings.Contains(got, "POST pve3/st") {
					t.Errorf("wrote\n%s", got)
				}
				if test.mend == nil {
					return
				}
				cluster.Sim.Update(test.mend)
				resume, _ := result.Get("resume").Value().(map[string]any)
				toItsEnd(t, client, "reboot_nodes", with(resume, args{"require_confirm": "YES"})).Want("[state,rebooted]", `["succeeded",["pve2","pve3"]]`)
				if got := hosts(cluster.Sim); world(cluster.Sim) != before || !strings.HasSuffix(got, "pve2 offline: false reboots: 1\npve3 offline: false reboots: 1\nflags []") {
					t.Errorf("it ends with\n%s\n%s", got, world(cluster.Sim))
				}
			})
		})
	}
}

func TestRebootNodesLeavesAFlagThatItHasNotSet(t *testing.T) {
	t.Parallel()
	inTime(t, demoWith(func(c *sim.Options) { c.Ceph.Flags = []string{"noout"} }), func(t *testing.T, cluster *mcptest.Cluster) {
		toItsEnd(t, cluster.Connect(t), "reboot_nodes", patchNight("pve3")).Want("[state,shut_down]", `["succeeded",[103]]`).Says("noout was set before, and stays set")
		wantWritten(t, cluster.Sim, "POST pve3/stopall 103", "POST pve3/status", "POST pve3/startall 103")
	})
}

func TestRebootNodesHeedsWhatHappensMeanwhile(t *testing.T) {
	t.Parallel()
	inTime(t, sim.Demo, func(t *testing.T, cluster *mcptest.Cluster) {
		client := cluster.Connect(t)
		next := continuation(t, client.OK("reboot_nodes", patchNight("pve3,pve2")))
		cluster.Sim.Update(func(s *sim.State) { s.Guests[202].Status, s.Node("pve2").Booted = sim.Running, time.Now() })
		toItsEnd(t, client, "reboot_nodes", next).Want("[state,rebooted]", `["succeeded",["pve3","pve2"]]`).Says("pve2 was rebooted by someone else")
		wantWritten(t, cluster.Sim, "PUT /cluster/ceph/flags/noout 1", "POST pve3/stopall 103,202", "POST pve3/status", "POST pve3/startall 103,202", "PUT /cluster/ceph/flags/noout 0")
	})
}

func TestRebootNodesAsksOnceForTheWholePlan(t *testing.T) {
	t.Parallel()
	inTime(t, sim.Demo, func(t *testing.T, cluster *mcptest.Cluster) {
		var questions []string
		connect := func() *mcptest.Client {
			return cluster.Connect(t, mcptest.Env("PROXMOX_CONFIRM", "human", "PROXMOX_CONFIRM_KEY", strings.Repeat("k", 32)), mcptest.Answering(func(question string) bool {
				questions = append(questions, question)
				return len(questions) == 1
			}))
		}
		client := connect()
		next := continuation(t, client.OK("reboot_nodes", patchNight("pve2,pve3")))
		for _, phrase := range []string{"/nodes/pve2/status", "/nodes/pve3/status", "moves its running guests away", "has not been moved or shut down by then", "shut down and started again, at present 103 ci-runner"} {
			if !strings.Contains(questions[0], phrase) {
				t.Errorf("the question lacks %q: %s", phrase, questions[0])
			}
		}
		// The approval holds for these arguments alone, so that it cannot bring a further node or a second reboot.
		progress, _ := next["progress"].(string)
		for _, altered := range []args{{"progress": strings.Replace(progress, "pve3_", "pve1_", 1)}, {"copy_local_disks": true}} {
			client.Fails("reboot_nodes", with(next, altered), "was not confirmed")
		}
		wantWrites(t, cluster.Sim, 0)
		asked := len(questions)
		toItsEnd(t, connect(), "reboot_nodes", next).Want("state", "succeeded")
		client.Call("reboot_nodes", next)
		if got := hosts(cluster.Sim); len(questions) != asked || strings.Count(got, "reboots: 1") != 2 {
			t.Errorf("%d further questions, and\n%s", len(questions)-asked, got)
		}
	})
}

func TestAnApprovalLapses(t *testing.T) {
	t.Parallel()
	inTime(t, sim.Demo, func(t *testing.T, cluster *mcptest.Cluster) {
		questions := 0
		client := cluster.Connect(t, mcptest.Env("PROXMOX_CONFIRM", "human"), mcptest.Answering(func(string) bool { questions++; return true }))
		next := continuation(t, client.OK("reboot_nodes", patchNight("pve2,pve3")))
		time.Sleep(31 * time.Minute)
		if toItsEnd(t, client, "reboot_nodes", next).Want("state", "succeeded"); questions != 2 {
			t.Errorf("%d questions, want one more for all that is left", questions)
		}
	})
}

func TestRebootNodesDryRunShowsEachNodesTurn(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	client.OK("reboot_nodes", with(patchNight("pve3"), args{"dry_run": true})).Want("blockers.0.vmid", 103).
		Want("requests.#.path", `["/cluster/ceph/flags/noout","/nodes/pve3/stopall","/nodes/pve3/status","/nodes/pve3/startall","/cluster/ceph/flags/noout"]`)
	wantWrites(t, client.Sim, 0)
	if slices.Contains(client.Connect(t, lifecycle()).Tools(), "reboot_nodes") {
		t.Error("it is offered at lifecycle")
	}
}

func TestADrainedNodeGetsItsGuestsBackInOneCall(t *testing.T) {
	t.Parallel()
	inTime(t, sim.Demo, func(t *testing.T, cluster *mcptest.Cluster) {
		client, before := cluster.Connect(t, lifecycle()), world(cluster.Sim)
		client.OK("drain_node", args{"node": "pve2", "put_back": true}).Want("[state,moves]", `["succeeded",[]]`).Says("is away")
		back, _ := toItsEnd(t, client, "drain_node", args{"node": "pve2", "restart_containers": true}).Get("put_back_all").Value().(map[string]any)
		client.OK("drain_node", with(back, args{"dry_run": true})).Want("moves.#.target", `["pve2","pve2","pve2"]`)
		toItsEnd(t, client, "drain_node", args{"node": "pve2", "put_back": true}).Want("state", "failed").Want("blockers.#.vmid", "[201]")
		toItsEnd(t, client, "drain_node", back).Want("state", "succeeded")
		if wantWrites(t, cluster.Sim, 6); world(cluster.Sim) != before {
			t.Errorf("the guests are now\n%s", world(cluster.Sim))
		}
		client.Fails("drain_node", with(back, args{"targets": "pve1"}), "leave targets")
	})
}

func TestAGuestThatHasComeFromItsTargetIsPutBackToo(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Large(2, 0))
	client.Sim.Update(func(s *sim.State) { s.AddGuest(sim.VM(100, "wanderer", "pve1").With(sim.Settings{"scsi0": ""})) })
	client.OK("migrate_vm", args{"vmid": 100, "target": "pve2", "wait": true})
	back, _ := client.OK("drain_node", args{"node": "pve2"}).Get("put_back_all").Value().(map[string]any)
	client.OK("drain_node", args{"node": "pve2", "put_back": true}).Says("100 wanderer left pve2 for where it had come from")
	client.OK("drain_node", back)
	wantGuest(t, client.Sim, 100, sim.Settings{"node": "pve2"})
}

func TestAGuestIsNotShutDownForWantOfARead(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"/cluster/ha/resources", "/nodes/pve2/qemu/101/config", "/nodes/pve2/qemu/101/migrate", "/nodes/{node}/network", "/cluster/replication"} {
		inTime(t, sim.Demo, func(t *testing.T, cluster *mcptest.Cluster) {
			client := cluster.Connect(t)
			next := continuation(t, client.OK("reboot_nodes", patchNight("pve2")))
			cluster.Sim.Inject(sim.Fault{Kind: sim.Unreachable, Method: "GET", Path: path})
			next = continuation(t, client.OK("reboot_nodes", next))
			cluster.Sim.ClearFaults()
			if result := toItsEnd(t, client, "reboot_nodes", next).Want("state", "succeeded"); strings.Contains(written(cluster.Sim), "stopall") {
				t.Errorf("without %s: %s", path, result.Text)
			}
		})
	}
}

func TestRebootNodesGivesUpOnANodeThatHARefills(t *testing.T) {
	t.Parallel()
	inTime(t, sim.Demo, func(t *testing.T, cluster *mcptest.Cluster) {
		client, next := cluster.Connect(t), patchNight("pve2")
		for cluster.Sim.Guest(102).Node == "pve2" {
			next = continuation(t, client.OK("reboot_nodes", next))
		}
		cluster.Sim.Update(func(s *sim.State) { s.Guests[102].Node = "pve2" })
		toItsEnd(t, client, "reboot_nodes", next).Want("state", "failed").Says("HA has moved 102 db-1 back", "node-maintenance enable pve2")
	})
}

func TestAGuestGoesHomeWhateverItsLimit(t *testing.T) {
	t.Parallel()
	inTime(t, demoWith(func(c *sim.Options) {
		c.Node("pve2").Memory, c.Guests[201].Config["memory"], c.Guests[201].MemoryUse = 64*sim.GiB, "65536", 0.01
	}), func(t *testing.T, cluster *mcptest.Cluster) {
		toItsEnd(t, cluster.Connect(t), "reboot_nodes", patchNight("pve2")).Want("state", "succeeded")
		wantGuest(t, cluster.Sim, 201, sim.Settings{"node": "pve2", "status": "running"})
	})
}

func TestAContinuationThatComesLateChangesNothing(t *testing.T) {
	t.Parallel()
	inTime(t, sim.Demo, func(t *testing.T, cluster *mcptest.Cluster) {
		client := cluster.Connect(t)
		next := continuation(t, client.OK("reboot_nodes", patchNight("pve3")))
		toItsEnd(t, client, "reboot_nodes", next).Want("state", "succeeded")
		client.Fails("reboot_nodes", patchNight("pve3"), "pve3 has booted only")
		cluster.Sim.Update(func(s *sim.State) { s.Guests[103].Status, s.Ceph.Flags = sim.Stopped, []string{"noout"} })
		time.Sleep(72 * time.Hour)
		cluster.Sim.ClearRequests()
		client.Fails("reboot_nodes", next, "left alone for over", "resume")
		wantWrites(t, cluster.Sim, 0)
	})
}

func TestAPersonIsAskedAboutShutdownsThatAResumedJobAdds(t *testing.T) {
	t.Parallel()
	inTime(t, sim.Demo, func(t *testing.T, cluster *mcptest.Cluster) {
		var questions []string
		client := cluster.Connect(t, mcptest.Env("PROXMOX_CONFIRM", "human"), mcptest.Answering(func(question string) bool {
			questions = append(questions, question)
			return true
		}))
		next := continuation(t, client.OK("reboot_nodes", args{"nodes": "pve2", "restart_containers": true}))
		cluster.Sim.Update(func(s *sim.State) { s.Guests[102].Config["hostpci0"] = "0000:01:00.0" })
		resume, _ := toItsEnd(t, client, "reboot_nodes", next).Want("blockers.0.vmid", 102).Get("resume").Value().(map[string]any)
		toItsEnd(t, client, "reboot_nodes", with(resume, args{"shut_down": true})).Want("[state,shut_down]", `["succeeded",[102]]`)
		if len(questions) != 2 || !strings.Contains(questions[0], "restarts each container") || !strings.Contains(questions[1], "started again, at present 102 db-1") {
			t.Errorf("asked %q", questions)
		}
	})
}
