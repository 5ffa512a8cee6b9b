package areas_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestBasicHasExactlyItsTools(t *testing.T) {
	t.Parallel()
	cluster := mcptest.Serve(t, sim.Demo())
	var want []string
	for _, step := range []struct {
		level, adds string
		count       int
	}{
		{"read", "cluster_status list_nodes node_stats list_vms list_containers vm_status vm_config list_storage list_snapshots list_pools", 10},
		{"lifecycle", "vm_start vm_shutdown vm_reboot vm_suspend vm_resume vm_snapshot vm_stop vm_clone vm_create_qemu", 19},
		{"all", "vm_snapshot_delete vm_delete node_restart", 22},
	} {
		want = slices.Sorted(slices.Values(append(want, strings.Fields(step.adds)...)))
		got := cluster.Connect(t, mcptest.Env("PROXMOX_TOOLSETS", "basic"), atLevel(step.level)).Tools()
		equal(t, "the count at "+step.level, len(got), step.count)
		equal(t, "the list at "+step.level, strings.Join(slices.Sorted(slices.Values(got)), " "), strings.Join(want, " "))
	}
}

func TestBasicReads(t *testing.T) {
	onEachVersion(t, "basic", func(t *testing.T, c *mcptest.Client) {
		status := c.OK("cluster_status", nil).Want("cluster", "demo").Want("quorate", true).Want("nodes.#", 3).Want("guests.#", 9).
			Want("guests.#(vmid==200).type", "lxc").Want("guests.#(vmid==104).status", "stopped")
		equal(t, "a version", strings.Contains(status.Get("version").Str, "."), true)
		stats := c.OK("node_stats", nil).Want("#.node", `["pve1","pve2","pve3"]`)
		for _, field := range []string{"cpu_usage_pct", "mem_usage_pct", "disk_usage_pct", "netin", "netout"} {
			equal(t, field+" above zero", stats.Get("1."+field).Float() > 0, true)
		}
		c.OK("node_stats", args{"node": "PVE2"}).Want("#.node", `["pve2"]`)
		c.Fails("node_stats", args{"node": "pve9"}, "pve1, pve2, pve3")
		c.OK("vm_config", args{"vmid": "web-1"}).Want("name", "web-1").Omits("hashOfTheDemo", "DemoKey")
		c.OK("vm_config", args{"vmid": "dns"}).Want("hostname", "dns")
		for _, id := range []int{100, 200} {
			c.OK("vm_status", args{"vmid": id}).Want("status", "running")
			c.OK("list_snapshots", args{"vmid": id}).Says("before-upgrade")
		}

		c.Sim.Inject(sim.Fault{Kind: sim.Unreachable, Path: "/nodes/pve2/rrddata"}, sim.Fault{Kind: sim.Refuse, Path: "/cluster/status", Reason: "broken"})
		c.OK("node_stats", nil).Want("#", 3).Says("network of pve2")
		c.OK("cluster_status", nil).Want("guests.#", 9).Says("quorum: ").Omits("quorate")
	})
}

func TestClusterStatusOfOneHostAndOfThousands(t *testing.T) {
	t.Parallel()
	mcptest.Start(t, sim.Empty(1)).OK("cluster_status", nil).Want("nodes.0.status", "online").Want("guests", "[]").Omits("quorate")
	large := mcptest.Start(t, sim.Large(4, 2000))
	shown := large.OK("cluster_status", nil).Says(`"total":2000`).Get("guests.#").Int()
	large.OK("cluster_status", args{"offset": shown}).Want("guests.0.vmid", 100+shown).Want("nodes.#", 4)
}

func TestBasicPowerAndSnapshots(t *testing.T) {
	onEachVersion(t, "basic", func(t *testing.T, c *mcptest.Client) {
		for _, id := range []int{101, 201} {
			guest := args{"vmid": id}
			then := func(tool string, given args, want sim.Status) {
				finishes(c, tool, given)
				equal(t, "the status after "+tool, c.Sim.Guest(id).Status, want)
			}
			started := c.Sim.Guest(id).Started
			then("vm_reboot", guest, sim.Running)
			equal(t, "rebooted", c.Sim.Guest(id).Started.After(started), true)
			if c.Sim.Guest(id).Type == sim.QEMU {
				then("vm_suspend", guest, sim.Paused)
				then("vm_resume", guest, sim.Running)
			} else { // Proxmox checkpoints a container, which fails on an ordinary host.
				c.Fails("vm_suspend", with(guest, "wait", true), "lxc-checkpoint")
			}
			then("vm_shutdown", guest, sim.Stopped)
			then("vm_start", guest, sim.Running)
			needsConfirmation(t, c, "vm_stop", guest)
			then("vm_stop", confirmed(guest), sim.Stopped)

			finishes(c, "vm_snapshot", with(guest, "snapname", "safe"))
			equal(t, "the snapshot", c.Sim.Guest(id).Snapshots[0].Name, "safe")
			refused(t, c, "vm_snapshot_delete", with(guest, "snapname", ".."))
			finishes(c, "vm_snapshot_delete", with(guest, "snapname", "safe"))
			equal(t, "snapshots", len(c.Sim.Guest(id).Snapshots), 0)

			needsConfirmation(t, c, "vm_delete", guest)
			finishes(c, "vm_delete", confirmed(guest))
			equal(t, "the guest", c.Sim.Guest(id), nil)
		}
		equal(t, "disks left", len(volumesLike(c, "shared", "-101-"))+len(volumesLike(c, "shared", "-201-")), 0)

		booted := c.Sim.Guest(100).Started
		needsConfirmation(t, c, "node_restart", args{"node": "pve1"})
		c.OK("node_restart", confirmed(args{"node": "pve1"})).Want("state", "done")
		c.Sim.Settle()
		equal(t, "a guest of the node restarted", c.Sim.Guest(100).Started.After(booted), true)
	})
}

func TestBasicCreatesAVMThatBootsAtLifecycle(t *testing.T) {
	onEachVersion(t, "basic", func(t *testing.T, c *mcptest.Client) {
		finishes(c, "vm_create_qemu", args{
			"vmid": 300, "name": "mail", "node": "pve2", "cores": 4, "memory": 3072, "disk_size": "20G", "storage": "shared",
			"iso": sim.InstallerISO, "bridge": "sparenet", "start": true,
		}).Want("vmid", 300).Want("started", true)
		hasSettings(t, c.Sim.Guest(300), sim.Settings{
			"name": "mail", "cores": "4", "memory": "3072", "scsi0": "shared:vm-300-disk-0,discard=on,iothread=1,size=20G", "scsihw": "virtio-scsi-single",
			"ide2": sim.InstallerISO + ",media=cdrom", "net0": "bridge=sparenet", "boot": "order=scsi0;ide2;net0",
		})
		equal(t, "the node", c.Sim.Guest(300).Node, "pve2")

		finishes(c, "vm_create_qemu", args{"name": "bare", "node": "pve1", "disk_size": 8}).Want("vmid", 105).Want("storage", "shared")
		hasSettings(t, c.Sim.Guest(105), sim.Settings{"scsi0": "size=8G", "boot": "order=scsi0;net0", "ide2": ""})
		refused(t, c, "vm_create_qemu", args{"name": "lost"}, "pve1, pve2, pve3")
		refused(t, c, "vm_create_qemu", args{"name": "lost", "node": "pve1", "iso": "other.iso"}, sim.InstallerISO)
		c.Fails("vm_create_qemu", args{"vmid": 100, "name": "twin", "node": "pve1"}, "already exists")
		hasSettings(t, c.Sim.Guest(100), sim.Settings{"name": "web-1"})
	}, atLevel("lifecycle"))
}

func TestASingleHostNeedsNoNode(t *testing.T) {
	t.Parallel()
	c := mcptest.Start(t, sim.Empty(1))
	finishes(c, "vm_create_qemu", args{"name": "first"}).Want("node", "pve1").Want("vmid", 100)
}

func TestOnlyAnIDOfOurChoosingIsReplaced(t *testing.T) {
	onEachVersion(t, "basic", func(t *testing.T, c *mcptest.Client) {
		race := func(path string, id int) {
			c.Sim.Inject(sim.Fault{Method: "POST", Path: path, Count: 1, Change: func(s *sim.State) { s.AddGuest(sim.VM(id, "rival", "pve1")) }})
		}
		race("/nodes/*/qemu/9000/clone", 105)
		finishes(c, "vm_clone", args{"vmid": 9000, "name": "copy"}).Want("newid", 106)
		hasSettings(t, c.Sim.Guest(106), sim.Settings{"name": "copy", "template": ""})
		equal(t, "the base of a full clone", volumesLike(c, "shared", "vm-106-disk")[0].Parent, "")

		race("/nodes/*/lxc/202/clone", 107)
		finishes(c, "vm_clone", args{"vmid": "sandbox", "name": "box"}).Want("newid", 108)
		hasSettings(t, c.Sim.Guest(108), sim.Settings{"hostname": "box"})

		race("/nodes/*/qemu", 109)
		finishes(c, "vm_create_qemu", args{"name": "new", "node": "pve1"}).Want("vmid", 110)

		c.Sim.ClearRequests()
		c.Fails("vm_clone", args{"vmid": 9000, "newid": 105}, "already exists")
		c.Sim.Inject(sim.Fault{Kind: sim.ResetAfterEffect, Method: "POST"})
		c.Fails("vm_clone", args{"vmid": 9000}, "may have")
		equal(t, "writes", len(c.Sim.Writes()), 2)
	}, atLevel("lifecycle"))
}
