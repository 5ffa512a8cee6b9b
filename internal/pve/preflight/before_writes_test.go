package preflight_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// limitedTo logs in with a token that has one role of these privileges, on these paths.
func limitedTo(t *testing.T, c *mcptest.Client, privileges string, paths ...string) *mcptest.Client {
	const secret = "5d1c7a52-0b7e-4c36-9a41-de3000000099"
	c.Sim.Update(func(s *sim.State) {
		s.Access.DefineRole("Limited", strings.Fields(privileges)...)
		s.Access.AddToken("limited@pve!mcp", secret)
		for _, path := range paths {
			s.Access.Grant(path, "limited@pve", "Limited")
		}
	})
	return c.Connect(t, mcptest.Env("PROXMOX_USER", "limited@pve", "PROXMOX_TOKEN_VALUE", secret))
}

func TestABackupPassesAFullRetentionAndPrunesNothing(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		count := func() int { return len(volumesLike(c, "backups", "qemu-100-")) }
		lifecycle := c.Connect(t, mcptest.Env("PROXMOX_RISK_LEVEL", "lifecycle"))
		finishes(lifecycle, "create_backup", args{"vmid": 100, "storage": "backups"})
		c.Sim.Advance(time.Minute)
		finishes(lifecycle, "write_api", api("POST", "/nodes/pve1/vzdump", args{"vmid": 100, "storage": "backups"}))
		c.Sim.Advance(time.Minute)
		lifecycle.OK("bulk_guest_action", args{"action": "backup", "query": "100", "storage": "backups"}).Want("state", "succeeded")
		equal(t, "the archives", count(), 6)

		limited := limitedTo(t, c, "VM.Audit VM.Backup Datastore.AllocateSpace", "/")
		refused(t, limited, "create_backup", args{"vmid": 100, "storage": "backups"}, "has 6 backups", "Datastore.Allocate on /storage/backups", "prune=true")
		finishes(limited, "create_backup", args{"vmid": 100, "storage": "local"})
	})
}

func TestAJobThatWillRunIntoItsLimitIsWarnedOf(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		job := args{"schedule": "02:00", "storage": "backups", "all": true, "params": args{"remove": 0}}
		c.OK("create_backup_job", with(job, "id", "all")).Omits("fails for each guest")
		c.OK("create_backup_job", with(with(job, "id", "some"), "keep", "keep-last=2,keep-weekly=3")).Says("fails for each guest that has 5 backups")
		c.OK("write_api", api("PUT", "/cluster/backup/all", args{"delete": "prune-backups"})).Says("fails for each guest that has 3 backups")
	})
}

func TestNothingBeyondASCIIReachesTheAgent(t *testing.T) {
	const secret = "tr0ub4dor-and-three"
	onEachVersion(t, "everything,agent", func(t *testing.T, c *mcptest.Client) {
		const agent, file = "/nodes/pve1/qemu/100/agent/", "/tmp/Größe.txt"
		for _, call := range []struct {
			tool  string
			given args
		}{
			{"run_vm_command", confirmed(args{"vmid": 100, "command": []string{"echo", "a – b"}})},
			{"read_vm_file", args{"vmid": 100, "file": file}},
			{"write_vm_file", confirmed(args{"vmid": 100, "file": file, "content": "x"})},
			{"set_vm_user_password", confirmed(args{"vmid": 100, "username": "jörg-müller", "password": secret})},
			{"write_api", api("POST", agent+"exec", args{"command": []string{"echo", "a – b"}})},
			{"write_api", api("GET", agent+"file-read", args{"file": file})},
			{"write_api", api("POST", agent+"file-write", args{"file": "/tmp/a", "content": "Größe", "encode": 0})},
		} {
			refused(t, c, call.tool, call.given, "not plain ASCII")
		}
		c.OK("write_vm_file", confirmed(args{"vmid": 100, "file": "/tmp/a", "content": "Größe – x"}))
		c.OK("read_vm_file", args{"vmid": 100, "file": "/tmp/a"}).Want("content", "Größe – x")
	})
}

func TestNewDisksOnAFolderCanBeSnapshotted(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		finishes(c, "add_disk", args{"vmid": 100, "storage": "files", "size": 1})
		finishes(c, "move_disk", args{"vmid": 101, "disk": "scsi0", "storage": "files"})
		c.OK("write_api", api("PUT", "/nodes/pve1/qemu/104/config", args{"scsi3": "files:1"}))
		finishes(c, "create_vm", args{"vmid": 300, "name": "a", "node": "pve1", "storage": "files"})
		finishes(c, "clone_guest", args{"vmid": 9000, "newid": 301, "storage": "files"})
		c.OK("provision_guest", args{"vmid": 302, "name": "b", "source": sim.CloudImage, "storage": "files", "start": false})
		for _, id := range []int{100, 101, 104, 300, 301, 302} {
			finishes(c, "create_vm_snapshot", args{"vmid": id, "snapname": "works"})
		}
		finishes(c, "add_disk", args{"vmid": 103, "storage": "files", "size": 1, "format": "raw"})
		finishes(c, "add_disk", args{"vmid": 103, "storage": "local-lvm", "size": 1})
		hasSettings(t, c.Sim.Guest(103), sim.Settings{"scsi2": ".raw", "scsi3": "local-lvm:vm-103-disk-1,"})
	})
}

func TestAStoppedVMUnderBackupStaysStopped(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		change(c, 104, func(g *sim.Guest) { g.Config["lock"], g.UnderBackup = "backup", true })
		c.OK("bulk_guest_action", args{"action": "shutdown", "query": "104"}).Want("guests.0.outcome", "unchanged").Omits("resume")
		c.Fails("bulk_guest_action", args{"action": "start", "query": "104"}, "locked (backup)").Omits("resume")
		refused(t, c, "resume_vm", args{"vmid": 104}, "would boot it")
		equal(t, "the VM", c.Sim.Guest(104).Status, sim.Stopped)
	})
}

// backUp makes an archive of a guest as it is now, and returns its id.
func backUp(c *mcptest.Client, id int) string {
	var volid string
	c.Sim.Update(func(s *sim.State) { volid = s.Storage("backups").AddBackup(s.Guests[id], time.Now()).ID })
	return volid
}

func TestAContainerIsRestoredWhereItWas(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		change(c, 201, func(g *sim.Guest) { g.Status = sim.Stopped })
		volid := backUp(c, 201)
		finishes(c, "move_disk", args{"vmid": 201, "disk": "rootfs", "storage": "files", "delete_source": true, "require_confirm": "YES"})
		for tool, given := range map[string]args{
			"restore_backup": confirmed(args{"volid": volid, "vmid": 201, "overwrite": true}),
			"write_api":      api("POST", "/nodes/pve2/lxc", args{"vmid": 201, "ostemplate": volid, "restore": 1, "force": 1}),
		} {
			finishes(c, tool, given)
			hasSettings(t, c.Sim.Guest(201), sim.Settings{"rootfs": "files:"})
		}
		finishes(c, "restore_backup", args{"volid": volid, "vmid": 300})
		hasSettings(t, c.Sim.Guest(300), sim.Settings{"rootfs": "shared:", "onboot": "0"})

		change(c, 201, func(g *sim.Guest) { g.Config["mp0"] = "shared:vm-201-disk-7,mp=/data,size=8G" })
		refused(t, c, "restore_backup", confirmed(args{"volid": volid, "vmid": 201, "overwrite": true}), "does not hold mp0")
	})
}

func TestWhatATokenCannotRestoreIsSaidBefore(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		change(c, 202, func(g *sim.Guest) { g.RawLXC = [][2]string{{"lxc.idmap", "u 0 100000 1000"}} })
		overwrite := args{"backup": backUp(c, 202), "overwrite": true}
		c.OK("restore_guest", with(overwrite, "dry_run", true)).Says("(lxc.idmap) are dropped")
		refused(t, c, "restore_guest", overwrite, "(lxc.idmap) are dropped", "require_confirm")
		refused(t, c, "restore_backup", args{"volid": overwrite["backup"], "vmid": 202, "overwrite": true}, "(lxc.idmap) are dropped")
		c.Connect(t, mcptest.AsRoot()).OK("restore_guest", with(overwrite, "dry_run", true)).Omits("dropped")

		change(c, 200, func(g *sim.Guest) { g.Config["mp0"] = "/srv/media,mp=/media" })
		refused(t, c, "restore_guest", args{"backup": backUp(c, 200), "dry_run": true}, "mp0", "pct restore")
	})
}

func TestAnUnfinishedSnapshotIsNotRestored(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		var unfinished string
		c.Sim.Update(func(s *sim.State) {
			volume := s.Storage("backups").AddBackup(s.Guests[100], time.Now())
			volume.Size, unfinished = 1, volume.ID
		})
		if chosen := c.OK("restore_guest", args{"vmid": 100}).Says("unfinished").Get("backup").Str; chosen == unfinished {
			t.Errorf("it restored %s", chosen)
		}
		refused(t, c, "restore_guest", args{"backup": unfinished}, "unfinished")
		refused(t, c, "restore_backup", args{"volid": unfinished}, "unfinished")
	})
}

func TestAOnePoolTokenProvisionsWithTags(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		limited := limitedTo(t, c, "VM.Allocate VM.Audit VM.PowerMgmt VM.Config.Options VM.Config.CPU VM.Config.Memory VM.Config.Disk VM.Config.Network VM.Config.HWType "+
			"VM.Config.Cloudinit VM.Config.CDROM Pool.Audit Datastore.Audit Datastore.AllocateSpace SDN.Use Sys.Audit", "/pool/lab", "/storage", "/sdn", "/nodes")
		for id, source := range map[int]string{300: sim.CloudImage, 301: sim.ContainerTemplate} {
			limited.OK("provision_guest", args{"vmid": id, "name": fmt.Sprint("new-", id), "source": source, "pool": "lab", "tags": "dev", "start": false}).Want("state", "succeeded")
			hasSettings(t, c.Sim.Guest(id), sim.Settings{"tags": "dev"})
		}
		refused(t, limited, "create_vm", args{"name": "early", "node": "pve1", "pool": "lab", "params": args{"tags": "dev"}}, "without tags")
	})
}

func TestNetworkSettingsThatCannotWorkAreCaught(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		change(c, 101, func(g *sim.Guest) { g.Config["ipconfig0"] = "ip=198.51.100.7/24" })
		container := args{"name": "new", "node": "pve1", "template": sim.ContainerTemplate}
		clone := args{"name": "new", "source": "9000"}

		refused(t, c, "create_container", with(container, "ssh_keys", "~/.ssh/id_ed25519.pub"), "not its path")
		refused(t, c, "set_cloud_init", args{"vmid": 100, "ssh_keys": "/root/.ssh/id_rsa.pub"}, "not its path")
		refused(t, c, "provision_guest", with(clone, "authorized_keys", "~/.ssh/id_rsa.pub"), "not its path")

		refused(t, c, "create_container", with(container, "ip", "198.51.100.7/24"), "static address of VM 101 (web-2)")
		refused(t, c, "provision_guest", confirmed(with(clone, "ip", "198.51.100.7/24")), "static address of VM 101")
		refused(t, c, "set_cloud_init", args{"vmid": 100, "ip_config": "ip=198.51.100.7/24"}, "static address of VM 101")
		c.OK("set_cloud_init", args{"vmid": 101, "ip_config": "ip=198.51.100.7/24,gw=198.51.100.1"}).Omits("warnings")
		c.OK("create_container", with(with(container, "ip", "198.51.100.7/24"), "vlan", 30)).Says("on another bridge or VLAN")
		c.OK("set_cloud_init", args{"vmid": 100, "ip_config": "ip=198.51.100.8/32,gw=203.0.113.1"}).Says("gateway 203.0.113.1 is outside")

		refused(t, c, "create_container", with(container, "bridge", "vmbr9"), "no bridge or applied vnet vmbr9", "vmbr0")
		refused(t, c, "provision_guest", confirmed(args{"name": "other", "source": "9000", "bridge": "vmbr9"}), "vmbr9")
		refused(t, c, "update_guest_device", args{"vmid": 100, "device": "net0", "set": "bridge=vmbr9"}, "vmbr9")
		limited := limitedTo(t, c, "VM.Audit VM.Config.Network SDN.Use", "/vms", "/sdn/zones/localnetwork/vmbr0")
		limited.OK("update_guest_device", args{"vmid": 100, "device": "net0", "set": "bridge=labnet", "dry_run": true}).Says("shows no bridge labnet to these credentials")
	})
}

func TestAGuestIsNotMovedToWhereItsBridgeIsMissing(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		c.Sim.Update(func(s *sim.State) { s.Node("pve3").Interfaces.Remove("vmbr0") })
		refused(t, c, "migrate_container", args{"vmid": 201, "target": "pve3", "restart": true}, "pve3 lacks the bridge vmbr0")
		refused(t, c, "migrate_ha_resource", args{"vmid": 102, "target": "pve3"}, "pve3 lacks the bridge vmbr0")
		finishes(c, "migrate_vm", args{"vmid": 104, "target": "pve3"}).Says("cannot start there")
	})
}

func TestALiveMigrationKeepsConnectionsWhereBothNodesCan(t *testing.T) {
	t.Parallel()
	for version, want := range map[int]string{8: "", 9: "1"} {
		cluster := sim.Demo()
		cluster.Version = version
		c := mcptest.Start(t, cluster)
		finishes(c, "migrate_vm", args{"vmid": 100, "target": "pve2"})
		equal(t, "with-conntrack-state", c.Sim.Writes()[0].Params.Get("with-conntrack-state"), want)
		c.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: "/nodes/pve3/capabilities/qemu/migration", Body: `{"data":{"has-dbus-vmstate":0}}`})
		finishes(c, "migrate_vm", args{"vmid": 100, "target": "pve3"})
		equal(t, "with-conntrack-state to a node without it", c.Sim.Writes()[1].Params.Get("with-conntrack-state"), "")
	}
}

func TestDeletingWhatIsMountedOrAbsentSaysSo(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		for _, id := range []int{100, 101} {
			change(c, id, func(g *sim.Guest) { g.Config["ide0"] = sim.InstallerISO + ",media=cdrom" })
		}
		refused(t, c, "delete_volume", args{"volid": sim.InstallerISO, "node": "pve1"}, "mounted in VM 100 (web-1)", "require_confirm").Omits("VM 101")
		refused(t, c, "delete_volume", args{"volid": sim.InstallerISO, "node": "pve3"}, "require_confirm").Omits("mounted")
		refused(t, c, "delete_unused_disk", confirmed(args{"vmid": 104, "disk": "unused5"}), "has no unused5", "unused0")
		refused(t, c, "write_api", api("PUT", "/nodes/pve1/lxc/200/config", args{"delete": "unused0"}), "has no unused0")
	})
}

func TestRebootingANodeTellsWhatGoesWithIt(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		node := args{"node": "pve2"}
		c.OK("reboot_node", with(node, "dry_run", true)).Says("101 web-2", "201 proxy").Omits("quorum", "Ceph")
		c.Sim.Update(func(s *sim.State) { s.Node("pve3").Offline = true })
		stakes := []string{"no quorum (1 of 3 votes)", "Ceph cannot spare pve2", "102 db-1"}
		c.OK("node_restart", with(node, "dry_run", true)).Says(stakes...)
		refused(t, c, "write_api", args{"method": "POST", "path": "/nodes/pve2/status", "params": args{"command": "shutdown"}}, stakes...)
		c.OK("reboot_node", confirmed(node)).Says(stakes...)
	})
}

func TestARollbackSaysThatItStopsTheGuest(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		rollback := args{"vmid": 100, "snapname": "before-upgrade"}
		c.OK("rollback_vm_snapshot", rollback).Says("leaves it stopped")
		finishes(c, "rollback_vm_snapshot", rollback).Omits("warnings")
	})
}

func TestARuleInAFirewallThatIsOffSaysSo(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		rule := confirmed(args{"level": "guest", "vmid": 100, "type": "in", "action": "DROP"})
		c.OK("add_firewall_rule", rule).Says("datacenter's firewall is off", "guest's firewall is off", "firewall=1")
		c.OK("update_firewall_options", confirmed(args{"level": "guest", "vmid": 100, "enable": true})).Says("datacenter's firewall is off")
		c.OK("update_firewall_options", confirmed(args{"level": "cluster", "enable": true}))
		change(c, 100, func(g *sim.Guest) { g.Config["net0"] += ",firewall=1" })
		c.OK("add_firewall_rule", rule).Omits("warnings")
	})
}

func TestFirewallNamesAndAddressesWorkAsTheyWereGiven(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		set := args{"level": "cluster", "name": "Office"}
		c.OK("create_ip_set", set)
		for _, entry := range []string{"10.1.2.3/32", "10.2.0.9/16", "2001:db8::1/128"} {
			c.OK("add_ip_set_entry", confirmed(with(set, "cidr", entry)))
		}
		c.OK("list_ip_sets", set).Want("#", 3)
		c.OK("remove_ip_set_entry", confirmed(with(set, "cidr", "10.1.2.3/32")))
		c.OK("remove_ip_set_entry", confirmed(with(set, "cidr", "10.2.0.9/16")))
		c.OK("write_api", api("DELETE", "/cluster/firewall/ipset/Office/2001:db8::1/128", nil))
		c.OK("list_ip_sets", set).Want("#", 0)
		refused(t, c, "write_api", api("DELETE", "/cluster/firewall/ipset/office/10.9.9.9", nil), "has no entry")
		c.OK("add_ip_set_entry", confirmed(with(set, "cidr", "10.2.0.9/16"))).Says("the whole network 10.2.0.0/16")

		c.OK("create_security_group", args{"group": "Web1"})
		c.OK("add_firewall_rule", confirmed(args{"level": "group", "group": "Web1", "type": "in", "action": "ACCEPT", "source": "+dc/Office"}))
		c.OK("add_firewall_rule", confirmed(args{"level": "guest", "vmid": 101, "type": "group", "action": "Web1"}))
		c.OK("list_firewall_rules", args{"level": "group", "group": "Web1"}).Want("0.source", "+dc/office").Want("0.action", "ACCEPT")
		c.OK("list_firewall_rules", args{"level": "guest", "vmid": 101}).Want("0.action", "web1")
	})
}
