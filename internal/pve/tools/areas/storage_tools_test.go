package areas_test

import (
	"fmt"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestStorageDefinitions(t *testing.T) {
	onEachVersion(t, "storage", func(t *testing.T, c *mcptest.Client) {
		nas := args{"storage": "nas"}
		definition := func() any {
			return view(c, func(s *sim.State) string {
				st := s.Storage("nas")
				return fmt.Sprint(st.Content, st.Nodes, st.Disabled, st.Settings)
			})
		}
		password := func() string { return view(c, func(s *sim.State) string { return s.Storage("nas").Password }) }
		c.OK("create_storage", args{
			"storage": "nas", "type": "cifs", "server": "192.0.2.41", "share": "pve", "username": "pve", "password": secret,
			"content": []string{"iso", "backup"}, "params": args{"smbversion": "3"},
		}).Omits(secret)
		equal(t, "the password", password(), secret)
		digest := c.OK("get_storage_config", nas).Want("share", "pve").Want("smbversion", 3).Omits(secret).Get("digest").Str
		c.OK("get_storage_status", with(nas, "node", "pve2")).Want("active", 1)
		needsConfirmation(t, c, "create_storage", args{"storage": "etc", "type": "dir", "path": "/etc"})
		c.Fails("create_storage", args{"storage": "san", "type": "lvm", "vgname": "san", "params": args{"base": "iscsi:0.0.0.lun"}}, "host_setup")

		undone(t, c, "update_storage", args{"storage": "nas", "content": "vztmpl", "nodes": []string{"pve1", "pve2"}, "digest": digest}, definition)
		undone(t, c, "update_storage", args{"storage": "nas", "disable": true, "keep": "keep-last=2", "delete": "smbversion"}, definition)
		c.OK("update_storage", with(nas, "password", "another-"+secret)).Want("cannot_undo", `["password"]`).Omits(secret)
		equal(t, "the new password", password(), "another-"+secret)

		needsConfirmation(t, c, "delete_storage", nas)
		c.OK("delete_storage", confirmed(nas))
		c.Fails("get_storage_config", nas, "does not exist")
	})
}

func TestDownloadAndDeleteVolumes(t *testing.T) {
	onEachVersion(t, "storage", func(t *testing.T, c *mcptest.Client) {
		finishes(c, "download_to_storage", args{"node": "pve2", "storage": "local", "url": "https://images.example/r.iso?token=" + secret, "content": "iso", "filename": "r.iso"}).Omits(secret)
		equal(t, "its node", volumesLike(c, "local", "r.iso")[0].Node, "pve2")
		template := c.OK("list_container_templates", args{"node": "pve1"}).Get("0.template").Str
		finishes(c, "download_container_template", args{"node": "pve3", "storage": "local", "template": template})
		equal(t, "its node", volumesLike(c, "local", template)[0].Node, "pve3")

		needsConfirmation(t, c, "delete_volume", args{"volid": "local:iso/r.iso"})
		finishes(c, "delete_volume", confirmed(args{"volid": "local:iso/r.iso"})).Want("node", "pve2")
		equal(t, "images left", len(volumesLike(c, "local", "r.iso")), 0)
		everywhere := confirmed(args{"volid": sim.InstallerISO})
		refused(t, c, "delete_volume", everywhere, "pve1, pve2, pve3")
		finishes(c, "delete_volume", with(everywhere, "node", "pve2"))
		equal(t, "installers left", len(volumesLike(c, "local", sim.InstallerISO)), 2)
		for _, bad := range []string{"local:", "iso/r.iso", "local:iso/../../qemu/100", "local:iso/absent.iso"} {
			refused(t, c, "delete_volume", confirmed(args{"volid": bad}))
		}
	})
}

func TestOnlyAnOrphanedDiskIsDeleted(t *testing.T) {
	onEachVersion(t, "storage", func(t *testing.T, c *mcptest.Client) {
		c.Sim.Update(func(s *sim.State) {
			for id, owner := range map[string]int{"shared:vm-100-disk-7": 100, "shared:vm-100-disk-8": 100, "shared:vm-777-disk-0": 777} {
				s.Storage("shared").AddVolume(sim.Volume{ID: id, VMID: owner, Content: "images", Format: "raw", Size: sim.GiB})
			}
			s.Guests[100].Snapshots[0].Config["scsi3"] = "shared:vm-100-disk-7,size=1G"
		})
		for _, used := range []string{"shared:vm-100-disk-0", "shared:vm-100-disk-7", "local-lvm:vm-104-disk-1", "shared:vm-201-disk-0", "shared:base-9000-disk-0"} {
			refused(t, c, "delete_volume", confirmed(args{"volid": used}), "belongs to")
		}
		for _, orphan := range []string{"shared:vm-100-disk-8", "shared:vm-777-disk-0"} {
			finishes(c, "delete_volume", confirmed(args{"volid": orphan}))
			equal(t, orphan, len(volumesLike(c, "shared", orphan)), 0)
		}

		c.Sim.Update(func(s *sim.State) { s.Access.Grant("/vms/101", sim.AdminUser, "NoAccess") })
		refused(t, c, "delete_volume", confirmed(args{"volid": "shared:vm-101-disk-0"}), "grant VM.Audit")
	})
}

func TestPools(t *testing.T) {
	onEachVersion(t, "storage", func(t *testing.T, c *mcptest.Client) {
		pool := args{"poolid": "lab/night"}
		c.OK("create_pool", with(pool, "comment", "Runs at night"))
		c.OK("list_pool_members", pool).Want("#", 0)
		members := args{"poolid": "lab/night", "guests": []int{103, 202}, "storages": "tank"}
		c.Fails("add_to_pool", members, "belongs already")
		c.OK("add_to_pool", with(members, "move", true))
		equal(t, "the pool", c.Sim.Guest(202).Pool, "lab/night")
		c.OK("list_pool_members", pool).Want(`#(type!="storage")#.name`, `["ci-runner","sandbox"]`).Says("tank")

		c.Fails("delete_pool", confirmed(pool), "not empty")
		c.OK("remove_from_pool", members)
		equal(t, "the pool", c.Sim.Guest(103).Pool, "")
		needsConfirmation(t, c, "delete_pool", pool)
		c.OK("delete_pool", confirmed(pool))
		c.Fails("list_pool_members", pool, "does not exist")
	})
}
