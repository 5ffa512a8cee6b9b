package jobs_test

import (
	"sync"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const provision = "provision_guest"

func fromTemplate() args {
	return args{
		"name": "web-3", "source": "debian-13-template", "cores": 4, "memory": 4096, "disk_size": 20, "tags": "web,prod", "pool": "prod",
		"user": "deploy", "authorized_keys": publicKey, "vlan": 30, "onboot": true, "description": "Third web server",
	}
}

func fromImage() args { return with(fromTemplate(), args{"source": sim.CloudImage}) }

func fromTarball() args {
	return with(fromTemplate(), args{"source": sim.ContainerTemplate, "user": nil})
}

func TestProvisionAppliesEveryArgument(t *testing.T) {
	t.Parallel()
	common := sim.Settings{"cores": "4", "memory": "4096", "tags": "prod;web", "pool": "prod", "onboot": "1", "net0": "tag=30", "status": "running", "description": "Third web server"}
	vm := sim.Settings{"name": "web-3", "scsi0": "size=20G", "ciuser": "deploy", "sshkeys": "Example%2BKey%2F0%3D%20deploy", "ipconfig0": "ip=dhcp", "ide2": "cloudinit"}
	for name, test := range map[string]struct {
		call  args
		level string
		want  sim.Settings
	}{
		"template": {fromTemplate(), "all", vm},
		"image":    {fromImage(), "lifecycle", vm},
		"tarball":  {fromTarball(), "lifecycle", sim.Settings{"hostname": "web-3", "rootfs": "size=20G", "unprivileged": "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
				client := mcptest.Start(t, cluster, mcptest.Env("PROXMOX_RISK_LEVEL", test.level))
				planned := client.OK(provision, with(test.call, args{"dry_run": true})).Get("requests.#.path").Array()
				wantWrites(t, client.Sim, 0)
				client.OK(provision, test.call).Want("state", "succeeded").Want("vmid", 105).Want("status", "running").Says(`"addresses":["10.`).Omits("not_applied", "unchecked")
				wantGuest(t, client.Sim, 105, common)
				wantGuest(t, client.Sim, 105, test.want)
				wantWrites(t, client.Sim, len(planned))
				for i, write := range client.Sim.Writes() {
					if planned[i].Str != write.Path {
						t.Errorf("the dry run foretold %s for %s", planned[i], write.Path)
					}
				}
				client.OK(provision, test.call).Want("vmid", 105).Says("nothing was changed").Omits("not_applied")
				wantWrites(t, client.Sim, len(planned))
			})
		})
	}
}

func TestProvisionOnAStandaloneHost(t *testing.T) {
	t.Parallel()
	cluster := sim.Empty(1)
	cluster.AddGuest(sim.Container(900, "base", "pve1").With(sim.Settings{"template": "1", "tags": "debian"}))
	client := mcptest.Start(t, cluster)
	client.OK(provision, args{"name": "a", "source": sim.CloudImage, "ip": "192.0.2.10/24", "gateway": "192.0.2.1"}).Want("addresses.0", "192.0.2.10")
	wantGuest(t, client.Sim, 100, sim.Settings{"scsi0": "local-lvm:", "ipconfig0": "ip=192.0.2.10/24,gw=192.0.2.1"})
	client.OK(provision, args{"name": "b", "source": "base", "linked": true, "disk_size": 10, "tags": "new", "ip": "2001:db8::5/64", "start": false}).Want("status", "stopped")
	wantGuest(t, client.Sim, 101, sim.Settings{"hostname": "b", "rootfs": "size=10G", "tags": "debian;new", "net0": "ip6=2001:db8::5/64"})
}

func TestProvisionRefusesBeforeMakingAnything(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.AddGuest(sim.VM(9001, "plain", "pve1").With(sim.Settings{"template": "1"}))
	cluster.AddGuest(sim.VM(9002, "static", "pve1").With(sim.Settings{"template": "1", "ide2": "shared:vm-9002-cloudinit,media=cdrom", "ipconfig0": "ip=192.0.2.5/24"}))
	client := mcptest.Start(t, cluster, lifecycle())
	for phrase, call := range map[string]args{
		"was not made by this call":  {"name": "WEB-1"},
		"id 100 belongs to":          {"vmid": 100},
		"not a template":             {"source": "web-1"},
		"names no template":          {"source": "ubuntu"},
		"neither a cloud image":      {"source": sim.InstallerISO},
		"genericcloud":               {"source": "local:import/ubuntu.qcow2"},
		"cannot shrink":              {"disk_size": 4},
		"no cloud-init drive":        {"source": "plain", "user": "deploy"},
		"every clone would share":    {"source": "static"},
		"only from and to shared":    {"source": "plain", "node": "pve2"},
		"memory to spare":            {"memory": 4 << 20},
		"takes no VM disks":          {"storage": "backups"},
		"with its prefix":            {"ip": "192.0.2.10"},
		"private key":                {"source": sim.CloudImage, "authorized_keys": "-----BEGIN OPENSSH PRIVATE KEY-----"},
		"needs risk level all":       {"authorized_keys": publicKey, "require_confirm": "YES"},
		"tags":                       {"tags": "no/slash", "require_confirm": "YES"},
		"container has no cloud-ini": {"source": sim.ContainerTemplate, "user": "deploy"},
	} {
		client.Fails(provision, with(args{"name": "new", "source": "9000"}, call), phrase)
	}
	wantWrites(t, client.Sim, 0)
	client.OK(provision, args{"name": "new", "source": "9000", "memory": 4096, "disk_size": 20, "tags": "web"}).Want("state", "succeeded")
}

func TestProvisionPlacesByMemoryWithinTheFences(t *testing.T) {
	t.Parallel()
	options := sim.Demo()
	options.Node("pve3").Memory *= 2
	cluster := mcptest.Serve(t, options)
	cluster.Connect(t).OK(provision, args{"name": "a", "source": "9000"}).Want("node", "pve3")
	wantGuest(t, cluster.Sim, 105, sim.Settings{"node": "pve3", "status": "running"})
	cluster.Connect(t, mcptest.Env("PROXMOX_PROTECT", "node:pve3")).OK(provision, args{"name": "b", "source": "9000"}).Want("node", "pve1")

	lab := cluster.Connect(t, mcptest.Env("PROXMOX_WRITE_SCOPE", "pool:lab", "PROXMOX_PROTECT", "tag:prod"))
	cluster.Sim.ClearRequests()
	lab.Fails(provision, args{"name": "c", "source": "9000"}, "PROXMOX_WRITE_SCOPE")
	lab.Fails(provision, args{"name": "c", "source": "9000", "pool": "lab", "tags": "prod"}, "PROXMOX_PROTECT")
	wantWrites(t, cluster.Sim, 0)
	lab.OK(provision, args{"name": "c", "source": "9000", "pool": "lab", "tags": "dev", "disk_size": 10}).Want("status", "running")

	cluster.Sim.Update(func(s *sim.State) { s.HA.Maintenance = []string{"pve3"} })
	cluster.Connect(t).OK(provision, args{"name": "d", "source": "9000"}).Omits("pve3")
	cluster.Sim.Update(func(s *sim.State) { s.HA.Maintenance, s.Node("pve3").Offline = nil, true })
	cluster.Connect(t).OK(provision, args{"name": "e", "source": sim.CloudImage}).Want("state", "succeeded").Says("of pve3: the node is offline")
}

func TestProvisionSaysWhatExistsAfterAFailure(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	client.Sim.Inject(sim.Fault{Kind: sim.FailTask, Path: "/nodes/*/qemu/*/clone", Reason: "clone failed: no space left", Count: 1})
	client.Fails(provision, fromTemplate(), "no space left", "no guest was left behind")
	client.Sim.Inject(sim.Fault{Kind: sim.FailTask, Path: "/nodes/*/qemu/*/resize", Reason: "quota exceeded", Count: 1})
	client.Fails(provision, fromTemplate(), "resize failed: quota exceeded", "VM 105 (web-3)", "exists").Want("steps", `["create","configure"]`)
	client.OK(provision, with(fromTemplate(), args{"disk_size": 10})).Want("steps", `["resize","start","finish"]`)
	wantGuest(t, client.Sim, 105, sim.Settings{"scsi0": "size=10G", "status": "running"})

	client.OK("shutdown_vm", args{"vmid": 105, "wait": true})
	client.OK(provision, with(fromTemplate(), args{"cores": 8})).Says("cores: the guest is finished", "resize: ", "start: ")
	wantGuest(t, client.Sim, 105, sim.Settings{"cores": "4", "status": "stopped"})
}

func TestAFailureBetweenCallsIsNotTriedAgain(t *testing.T) {
	t.Parallel()
	cluster := mcptest.Serve(t, slow(sim.Demo()))
	cluster.Sim.Inject(sim.Fault{Kind: sim.FailTask, Path: "/nodes/*/qemu/*/clone", Reason: "clone failed: no space left"})
	carryOn(t, cluster, provision, fromTemplate()).Want("state", "failed").Says("no space left", "no guest was left behind")
	wantWrites(t, cluster.Sim, 1)
}

func TestProvisionAdoptsNoOtherGuest(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	rival := func(id int) sim.Fault {
		return sim.Fault{Path: "/nodes/*/qemu/*/clone", Count: 1, Change: func(s *sim.State) { s.AddGuest(sim.VM(id, "rival", "pve2")) }}
	}
	client.Sim.Inject(rival(105))
	client.OK(provision, fromTemplate()).Want("vmid", 106)
	client.Sim.Inject(rival(300))
	client.Fails(provision, with(fromTemplate(), args{"name": "web-4", "vmid": 300}), "already exists")
	for _, id := range []int{105, 300} {
		wantGuest(t, client.Sim, id, sim.Settings{"name": "rival", "cores": "2", "description": ""})
	}
	// A copy inherits the notes.
	client.Sim.Update(func(s *sim.State) {
		s.AddGuest(sim.VM(301, "web-5", "pve1").With(sim.Settings{"description": s.Guests[106].Config["description"]}))
	})
	client.Fails(provision, with(fromTemplate(), args{"name": "web-5"}), "left alone")
	client.Fails(provision, fromImage(), "left alone")
}

func TestALostReplyMakesNoSecondGuest(t *testing.T) {
	t.Parallel()
	cluster := mcptest.Serve(t, slow(sim.Demo()))
	cluster.Sim.Inject(sim.Fault{Kind: sim.ResetAfterEffect, Method: "POST", Count: 1})
	cluster.Connect(t).Fails(provision, fromTemplate(), "may or may not have been made")
	carryOn(t, cluster, provision, fromTemplate()).Want("vmid", 105).Want("state", "succeeded")
	wantGuest(t, cluster.Sim, 105, sim.Settings{"sshkeys": "Example%2BKey"})
}

func TestCallsAtOnceMakeOneGuestForEachName(t *testing.T) {
	t.Parallel()
	options := sim.Demo()
	options.Delays.TaskByType = map[string]time.Duration{"qmclone": 30 * time.Millisecond}
	cluster := mcptest.Serve(t, options)
	var calls sync.WaitGroup
	for _, name := range []string{"a", "a", "b", "a", "b", "c"} {
		client := cluster.Connect(t)
		calls.Go(func() { client.Call(provision, args{"name": name, "source": "9000", "start": false}) })
	}
	calls.Wait()
	cluster.Connect(t).OK("find_guests", args{"query": "a,b,c", "sort": "name"}).Want("rows.#.1", `["a","b","c"]`)
}

func TestProvisionDoesNotWaitForEverForAnAddress(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo(), impatient())
	client.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/nodes/*/qemu/*/agent/*", Reason: "QEMU guest agent is not running"})
	next := continuation(t, client.OK(provision, fromImage()).Says("no address yet"))
	client.Sim.Advance(3 * time.Minute)
	client.OK(provision, next).Want("state", "succeeded").Says("qemu-guest-agent")
}

func TestProvisionSurvivesKills(t *testing.T) {
	t.Parallel()
	for name, call := range map[string]args{"template": fromTemplate(), "image": fromImage(), "tarball": fromTarball()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			survivesKills(t, sim.Demo, provision, call)
		})
	}
}

func TestProvisionFindsItsSourceByWords(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	client.Fails(provision, args{"name": "a", "source": "debian"}, "debian-13-template", sim.CloudImage, sim.ContainerTemplate)
	client.Fails(provision, args{"name": "a", "source": "9000", "type": "lxc"}, "makes a VM")
	wantWrites(t, client.Sim, 0)
	for range 2 {
		client.OK(provision, args{"name": "a", "source": "Debian", "type": "lxc"}).Want("source", sim.ContainerTemplate).Want("vmid", 105)
	}
	client.OK(provision, args{"name": "b", "source": "debian template"}).Want("source", 9000)
	wantGuest(t, client.Sim, 105, sim.Settings{"hostname": "a"})
	wantGuest(t, client.Sim, 106, sim.Settings{"name": "b"})
}
