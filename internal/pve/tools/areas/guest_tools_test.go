package areas_test

import (
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const secret = "tr0ub4dor-and-three"

func TestCreateGuestsAtLifecycle(t *testing.T) {
	onEachVersion(t, "guests", func(t *testing.T, c *mcptest.Client) {
		finishes(c, "create_vm", args{
			"vmid": 300, "name": "desk", "node": "pve1", "ostype": "win11", "vlan": 20, "pool": "lab", "params": args{"cpu": "host", "tags": "office"},
		})
		hasSettings(t, c.Sim.Guest(300), sim.Settings{
			"sata0": "size=32G", "net0": "tag=20", "bios": "ovmf", "efidisk0": "shared:", "tpmstate0": "version=v2.0", "cpu": "host", "tags": "office", "boot": "order=sata0;net0",
		})
		equal(t, "the pool", c.Sim.Guest(300).Pool, "lab")
		refused(t, c, "create_vm", args{"name": "clash", "node": "pve1", "params": args{"net0": "virtio"}}, "net0 is set by the tool's own arguments")

		container := args{
			"vmid": 301, "name": "wiki", "node": "pve3", "template": "debian-13-standard_13.1-2_amd64.tar.zst", "cores": 2, "memory": 1024, "disk_size": 12,
			"ip": "192.0.2.5/24", "gateway": "192.0.2.1", "password": secret, "ssh_keys": "ssh-ed25519 AAAAPlanted me", "start": true,
		}
		c.OK("create_container", with(container, "dry_run", true)).Omits(secret, "AAAAPlanted")
		finishes(c, "create_container", container).Want("started", true).Omits(secret)
		hasSettings(t, c.Sim.Guest(301), sim.Settings{
			"hostname": "wiki", "cores": "2", "memory": "1024", "rootfs": "size=12G", "unprivileged": "1", "features": "nesting=1", "net0": "gw=192.0.2.1",
		})
		writes := c.Sim.Writes()
		equal(t, "the password sent", writes[len(writes)-1].Params.Get("password"), secret)
		refused(t, c, "create_container", with(container, "params", args{"unprivileged": 0}), "needs risk level all")
		refused(t, c, "create_container", with(container, "ip", "dhcp"), "gateway needs a static address")
	}, atLevel("lifecycle"))
}

func TestAStartThatDidNotHappenIsReported(t *testing.T) {
	onEachVersion(t, "guests", func(t *testing.T, c *mcptest.Client) {
		c.Fails("create_vm", args{"vmid": 300, "name": "huge", "node": "pve1", "cores": 64, "start": true, "wait": true}, "the guest exists").
			Want("state", "failed").Want("started", false).Want("cause", "MAX 32 vcpus allowed per VM on this node")
		equal(t, "the VM", c.Sim.Guest(300).Status, sim.Stopped)
	})
}

func TestCloneTemplateMigrateDelete(t *testing.T) {
	onEachVersion(t, "guests", func(t *testing.T, c *mcptest.Client) {
		finishes(c, "clone_guest", args{"vmid": 9000, "newid": 300, "name": "linked", "full": false, "target": "pve2", "pool": "lab"})
		equal(t, "node and pool", c.Sim.Guest(300).Node+c.Sim.Guest(300).Pool, "pve2lab")
		equal(t, "the base", volumesLike(c, "shared", "vm-300-disk")[0].Parent, "shared:base-9000-disk-0")
		finishes(c, "clone_guest", args{"vmid": 200, "newid": 301, "name": "dns-2", "snapname": "before-upgrade", "storage": "shared"})
		hasSettings(t, c.Sim.Guest(301), sim.Settings{"hostname": "dns-2", "rootfs": "shared:"})

		for _, id := range []int{104, 301} {
			needsConfirmation(t, c, "convert_to_template", args{"vmid": id})
			c.OK("convert_to_template", confirmed(args{"vmid": id, "wait": true}))
			hasSettings(t, c.Sim.Guest(id), sim.Settings{"template": "1"})
		}

		c.Fails("migrate_container", args{"vmid": 201, "target": "pve3", "wait": true})
		finishes(c, "migrate_container", args{"vmid": 201, "target": "pve3", "restart": true})
		equal(t, "node and status", c.Sim.Guest(201).Node+string(c.Sim.Guest(201).Status), "pve3running")

		needsConfirmation(t, c, "delete_guest", args{"vmid": "sandbox"})
		finishes(c, "delete_guest", confirmed(args{"vmid": "sandbox", "purge": true}))
		equal(t, "the guest", c.Sim.Guest(202), nil)
		c.Fails("delete_guest", confirmed(args{"vmid": 101}), "running")
	})
}

func TestUndoPutsAGuestBack(t *testing.T) {
	onEachVersion(t, "guests", func(t *testing.T, c *mcptest.Client) {
		for _, id := range []int{100, 104, 200, 202} {
			for _, change := range []args{
				{"name": "renamed", "cores": 3, "memory": 1536},
				{"description": "Zürich, rack 4 = top\nsecond line", "protection": true, "onboot": false},
				{"delete": []string{"tags", "cores", "name"}},
				{"delete": "net0"},
				{"params": args{"startup": "order=2,up=30", "cpulimit": 1.5}},
			} {
				undone(t, c, "update_guest", with(change, "vmid", id), settingsOf(c, id))
			}
			for _, change := range []args{
				{"device": "net0", "set": "bridge=sparenet,tag=20"},
				{"device": "net0", "set": "firewall=on", "unset": []string{"bridge"}},
				{"device": "startup", "set": "up=5"},
			} {
				undone(t, c, "update_guest_device", with(change, "vmid", id), settingsOf(c, id))
			}
			undone(t, c, "update_guest_tags", args{"vmid": id, "add": []string{"New", "prod"}, "remove": []string{"DEV", "absent"}}, settingsOf(c, id))
		}
		undone(t, c, "update_guest", args{"vmid": 101, "delete": "scsi0"}, settingsOf(c, 101))
		undone(t, c, "update_guest", args{"vmid": 104, "params": args{"ide2": sim.InstallerISO + ",media=cdrom"}}, settingsOf(c, 104))
		undone(t, c, "update_guest", args{"vmid": 104, "params": args{"cdrom": sim.InstallerISO}}, settingsOf(c, 104))
		undone(t, c, "update_guest_device", args{"vmid": 104, "device": "net0", "set": "model=e1000", "unset": "macaddr"}, settingsOf(c, 104))
		undone(t, c, "update_guest_device", args{"vmid": 104, "device": "scsi0", "set": "cache=writeback"}, settingsOf(c, 104))
		undone(t, c, "update_guest_device", args{"vmid": 202, "device": "features", "set": "nesting=1"}, settingsOf(c, 202))
		undone(t, c, "update_guest_tags", args{"vmid": 104, "remove": "dev"}, settingsOf(c, 104))
		undone(t, c, "set_cloud_init", args{"vmid": 100, "user": "ops", "ip_config": "ip=dhcp", "nameserver": "192.0.2.53"}, settingsOf(c, 100))
		undone(t, c, "set_cloud_init", args{"vmid": 100, "delete": []string{"ciuser", "ipconfig0"}}, settingsOf(c, 100))
	})
}

func TestWhatCannotBeUndoneIsNamed(t *testing.T) {
	onEachVersion(t, "guests", func(t *testing.T, c *mcptest.Client) {
		c.OK("update_guest", confirmed(args{"vmid": 104, "cores": 2, "delete": "unused0", "params": args{"scsi1": "local-lvm:5"}})).
			Want("cannot_undo", `["scsi1","unused0"]`).Want("undo", `{"cores":4,"vmid":"104"}`)
		c.OK("update_guest", confirmed(args{"vmid": 9000, "delete": "ide2"})).Want("cannot_undo", `["ide2"]`).Omits(`"undo"`)
		c.OK("set_cloud_init", args{"vmid": 100, "user": "ops", "password": secret, "ssh_keys": "ssh-ed25519 AAAA+Planted/= a@b"}).
			Want("cannot_undo", `["cipassword","sshkeys"]`).Want("undo", `{"user":"deploy","vmid":"100"}`).Omits(secret, "Planted", "DemoKey")
		hasSettings(t, c.Sim.Guest(100), sim.Settings{"ciuser": "ops", "cipassword": "$5$simulated$", "sshkeys": "ssh-ed25519%20AAAA%2BPlanted%2F%3D%20a%40b"})
	})
}

func TestCloudInit(t *testing.T) {
	onEachVersion(t, "guests", func(t *testing.T, c *mcptest.Client) {
		c.OK("set_cloud_init", args{"vmid": 101, "user": "ops"}).Says("no cloud-init drive")
		c.OK("update_guest", args{"vmid": 104, "params": args{"ciuser": "ops", "ide0": "shared:cloudinit"}}).Omits("not_applied")
		c.OK("update_guest", args{"vmid": 200, "params": args{"nameserver": "192.0.2.53"}}).Omits("not_applied")
		c.OK("set_cloud_init", args{"vmid": 100, "password": secret, "dry_run": true}).Omits(secret, "not_applied")
		refused(t, c, "set_cloud_init", args{"vmid": 100, "password": "**********"}, "redacted")
		refused(t, c, "set_cloud_init", args{"vmid": 100, "ssh_keys": "***redacted***"}, "redacted")
		refused(t, c, "set_cloud_init", args{"vmid": 200, "user": "ops"}, "not a VM")
		c.Sim.Inject(sim.Fault{Kind: sim.EchoCredentials, Method: "PUT"})
		c.Fails("set_cloud_init", args{"vmid": 100, "password": secret}).Omits(secret)
		equal(t, "the password in the log", strings.Contains(c.Log.String(), secret), false)
	})
}

func TestANICKeepsItsMAC(t *testing.T) {
	onEachVersion(t, "guests", func(t *testing.T, c *mcptest.Client) {
		for id, whole := range map[int]string{100: "e1000,bridge=labnet", 200: "name=eth0,bridge=labnet"} {
			before := c.Sim.Guest(id).Config["net0"]
			mac := before[strings.Index(before, "BC:"):][:17]
			c.OK("update_guest_device", args{"vmid": id, "device": "net0", "set": "tag=20"})
			equal(t, "net0", strings.Replace(c.Sim.Guest(id).Config["net0"], ",tag=20", "", 1), before)
			c.OK("update_guest_device", args{"vmid": id, "device": "net0", "set": "tag=20"}).Says("nothing was sent")
			c.OK("update_guest", args{"vmid": id, "params": args{"net0": whole}})
			hasSettings(t, c.Sim.Guest(id), sim.Settings{"net0": mac})
			hasSettings(t, c.Sim.Guest(id), sim.Settings{"net0": "bridge=labnet"})
		}
		for phrase, bad := range map[string]args{
			"unknown key":     {"device": "net0", "set": "vlan=20"},
			"does not have":   {"device": "net0", "unset": "vlan"},
			"has no net5":     {"device": "net5", "set": "tag=2"},
			"resize_disk":     {"device": "scsi0", "set": "size=99G"},
			"plain value":     {"device": "cores", "set": "n=2"},
			"has no setting":  {"device": "mp0", "set": "ro=1"},
			"in set or in un": {"device": "net0"},
			"4094":            {"device": "net0", "set": "tag=5000"},
		} {
			refused(t, c, "update_guest_device", with(bad, "vmid", 100), phrase)
		}
	})
}

func TestAConcurrentEditIsNotOverwritten(t *testing.T) {
	onEachVersion(t, "guests", func(t *testing.T, c *mcptest.Client) {
		for tool, change := range map[string]args{
			"update_guest":        {"cores": 6},
			"update_guest_device": {"device": "net0", "set": "tag=20"},
			"update_guest_tags":   {"add": "mine"},
			"add_disk":            {"storage": "shared", "size": 1},
		} {
			rival := func(s *sim.State) { s.Guests[104].Config["description"] = tool }
			c.Sim.ClearFaults()
			c.Sim.Inject(sim.Fault{Method: "PUT", Change: rival}, sim.Fault{Method: "POST", Change: rival})
			c.Fails(tool, with(change, "vmid", 104), "other user")
		}
		hasSettings(t, c.Sim.Guest(104), sim.Settings{"cores": "4", "scsi1": ""})
		c.Fails("update_guest", args{"vmid": 200, "cores": 2, "digest": strings.Repeat("0", 40)}, "other user")
	})
}

func TestPendingChangesAtLifecycle(t *testing.T) {
	onEachVersion(t, "guests", func(t *testing.T, c *mcptest.Client) {
		c.OK("get_pending_changes", args{"vmid": 100}).Want("#", 0)
		c.OK("update_guest", args{"vmid": 100, "cores": 4, "dry_run": true}).Want("before.cores", 2).Want("after.cores", 4).Omits("undo")
		c.OK("update_guest", args{"vmid": 100, "cores": 4, "name": "web-a", "delete": "memory"}).Want("pending", `["cores","memory"]`)
		c.OK("get_pending_changes", args{"vmid": 100}).Want("#.key", `["cores","memory"]`).Want("0.pending", 4).Want("0.value", 2)
		c.OK("revert_pending_changes", args{"vmid": 100, "settings": []string{"cores", "memory"}})
		equal(t, "pending", len(c.Sim.Guest(100).Pending)+len(c.Sim.Guest(100).PendingDelete), 0)

		c.OK("update_guest_tags", args{"vmid": 200, "add": "edge, dns", "remove": "infra"}).Omits("pending")
		equal(t, "tags", c.Sim.Guest(200).Config["tags"], "dns;edge;prod")
		refused(t, c, "update_guest_tags", args{"vmid": 200, "add": "a", "remove": "A"}, "none in both")
		refused(t, c, "update_guest", args{"vmid": 100}, "nothing to change")
		refused(t, c, "update_guest", args{"vmid": 102, "protection": false}, "needs risk level all")
		refused(t, c, "update_guest", args{"vmid": 100, "params": args{"vmid": 101, "cores": 1}}, "own arguments")
		refused(t, c, "update_guest", args{"vmid": 100, "params": args{"net0": "virtio,bridge=sparenet"}}, "needs risk level all")
	}, atLevel("lifecycle"))
}

func TestASettingNeverDisplacesADisk(t *testing.T) {
	onEachVersion(t, "guests", func(t *testing.T, c *mcptest.Client) {
		for _, params := range []args{{"scsi0": "local-lvm:50"}, {"scsi0": "none"}, {"cdrom": sim.InstallerISO}, {"ide2": "none,media=cdrom"}} {
			refused(t, c, "update_guest", confirmed(args{"vmid": 100, "params": params}), "would displace")
		}
		refused(t, c, "update_guest", confirmed(args{"vmid": 200, "params": args{"rootfs": "local-lvm:50"}}), "resize_disk")
		for _, disc := range []string{sim.InstallerISO, "none"} {
			c.OK("update_guest", args{"vmid": 104, "params": args{"cdrom": disc}})
			hasSettings(t, c.Sim.Guest(104), sim.Settings{"ide2": disc})
		}
	})
}

func TestDisks(t *testing.T) {
	onEachVersion(t, "guests", func(t *testing.T, c *mcptest.Client) {
		finishes(c, "add_disk", args{"vmid": 103, "storage": "shared", "size": 10}).Want("disk", "scsi2")
		hasSettings(t, c.Sim.Guest(103), sim.Settings{"scsi2": "shared:vm-103-disk-0,discard=on,size=10G"})
		finishes(c, "add_disk", args{"vmid": 103, "storage": "shared", "size": 1, "bus": "sata"}).Want("pending", `["sata0"]`)
		c.OK("add_disk", args{"vmid": 202, "storage": "shared", "size": 5, "mount_point": "/srv/data"}).Want("disk", "mp0")
		hasSettings(t, c.Sim.Guest(202), sim.Settings{"mp0": "backup=1,mp=/srv/data,size=5G"})
		refused(t, c, "add_disk", args{"vmid": 202, "storage": "shared", "size": 5}, "needs mount_point")
		refused(t, c, "add_disk", args{"vmid": 100, "storage": "shared", "size": 5, "mount_point": "/x"}, "this is a VM")

		refused(t, c, "move_disk", args{"vmid": 202, "disk": "rootfs", "storage": "shared", "format": "raw"}, "move_volume was not sent: format")
		refused(t, c, "move_disk", args{"vmid": 202, "disk": "scsi0", "storage": "shared"}, "volume must be one of rootfs, mp0 to mp255")

		for id, disk := range map[int]string{104: "scsi0", 202: "rootfs"} {
			guest := args{"vmid": id, "disk": disk}
			finishes(c, "resize_disk", with(guest, "size", "40G"))
			finishes(c, "resize_disk", with(guest, "size", "+2G"))
			refused(t, c, "resize_disk", with(guest, "size", 64), "must match")
			c.Fails("resize_disk", with(with(guest, "size", "1G"), "wait", true), "shrink")

			original, _, _ := strings.Cut(c.Sim.Guest(id).Config[disk], ",")
			finishes(c, "move_disk", with(guest, "storage", "shared"))
			hasSettings(t, c.Sim.Guest(id), sim.Settings{disk: "size=42G"})
			copied, _, _ := strings.Cut(c.Sim.Guest(id).Config[disk], ",")
			equal(t, "the copy and the original", len(volumesLike(c, "shared", copied))+len(volumesLike(c, "local-lvm", original)), 2)
			away := with(with(guest, "storage", "tank"), "delete_source", true)
			needsConfirmation(t, c, "move_disk", away)
			finishes(c, "move_disk", confirmed(away))
			equal(t, "deleted sources", len(volumesLike(c, "shared", copied)), 0)

			unused := args{"vmid": id, "disk": "unused0"}
			volume := c.Sim.Guest(id).Config["unused0"]
			refused(t, c, "delete_unused_disk", confirmed(guest), "must match")
			needsConfirmation(t, c, "delete_unused_disk", unused)
			c.OK("delete_unused_disk", confirmed(unused))
			equal(t, "unused volumes", len(volumesLike(c, "local-lvm", volume)), 0)
		}
	})
}
