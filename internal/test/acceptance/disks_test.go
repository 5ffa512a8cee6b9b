package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// otherStorage finds one, besides the first, for this content.
func (t *trial) otherStorage(content string) storage {
	i := slices.IndexFunc(t.storages[1:], func(s storage) bool { return s.holds(content) })
	t.needs(i >= 0, "ACCEPTANCE_STORAGE names no second storage for "+content)
	return t.storages[i+1]
}

func disks(t *trial) {
	g := t.create(vm, nil)
	t.step("add a disk", func() {
		t.do("add_disk", g.args(args{"storage": t.storages[0].name, "size": 1}))
		t.same("its disks", g.disks(), []string{g.volume("scsi0"), g.volume("scsi1")})
		t.same("whether it is qcow2", strings.HasSuffix(g.volume("scsi1"), ".qcow2"), t.storages[0].holdsFiles())
	})
	t.step("grow it, but never shrink it", func() {
		t.do("resize_disk", g.args(args{"disk": "scsi1", "size": "+1G"}))
		t.contains("the disk", g.setting("scsi1"), "size=2G")
		t.fails("resize_disk", g.args(args{"disk": "scsi1", "size": "1G"}), "shrink")
		t.contains("the disk", g.setting("scsi1"), "size=2G")
	})
	t.step("move it", func() {
		target := t.otherStorage("images")
		t.do("move_disk", g.args(args{"disk": "scsi1", "storage": target.name, "delete_source": true}))
		t.contains("the disk", g.volume("scsi1"), target.name+":")
		t.same("whether it is qcow2", strings.HasSuffix(g.volume("scsi1"), ".qcow2"), target.holdsFiles())
		t.same("the number of its disks", len(g.disks()), 2)
	})
	t.step("detach it", func() {
		disk := g.volume("scsi1")
		result := t.do("update_guest", g.args(args{"delete": []string{"scsi1"}}))
		g.has("scsi1", "")
		g.has("unused0", disk)
		t.contains("the result", result, "unused0")
	})
	t.step("delete it, and only once", func() {
		t.do("delete_unused_disk", g.args(args{"disk": "unused0"}))
		t.same("its disks", g.disks(), []string{g.volume("scsi0")})
		t.fails("delete_unused_disk", g.args(args{"disk": "unused0"}), "unused0")
	})
	t.step("a container's mount point", func() {
		c := t.create(container, nil)
		t.do("add_disk", c.args(args{"storage": t.storages[0].name, "size": 1, "mount_point": "/srv"}))
		t.contains("the mount point", c.setting("mp0"), "mp=/srv")
		t.do("resize_disk", c.args(args{"disk": "mp0", "size": "2G"}))
		t.contains("the mount point", c.setting("mp0"), "size=2G")
		target := t.otherStorage("rootdir").name
		original := c.volume("mp0")
		t.do("move_disk", c.args(args{"disk": "mp0", "storage": target}))
		t.contains("the mount point", c.volume("mp0"), target+":")
		c.has("unused0", original)
	})
}

// allocate makes a volume under a guest's id, which the guest does not know of.
func (t *trial) allocate(g guest, suffix string) string {
	name := fmt.Sprintf("vm-%d-%s", g.id, suffix)
	if t.storages[0].holdsFiles() {
		name += ".raw"
	}
	t.prepare(http.MethodPost, "/nodes/"+g.node()+"/storage/"+t.storages[0].name+"/content", form{"vmid": fmt.Sprint(g.id), "filename": name, "size": "4M"})
	made := slices.DeleteFunc(g.disks(), func(id string) bool { return !strings.HasSuffix(id, name) })
	if len(made) != 1 {
		t.fatalf("%s was not made", name)
	}
	return made[0]
}

func volumes(t *trial) {
	g := t.create(vm, nil)
	attached := g.volume("scsi0")
	t.step("a disk that is in use stays", func() {
		t.fails("delete_volume", args{"volid": attached, "node": g.node()}, fmt.Sprint(g.id))
		t.same("its disks", g.disks(), []string{attached})
	})
	t.step("one that nothing uses is deleted", func() {
		t.do("delete_volume", args{"volid": t.allocate(g, "disk-7"), "node": g.node()})
		t.same("its disks", g.disks(), []string{attached})
	})
}

func snapshotsOf(k kind) func(*trial) {
	return func(t *trial) {
		g := t.create(k, nil)
		t.needs(t.get(g.path()+"/feature?feature=snapshot").Get("hasFeature").Bool(), "the first storage cannot take snapshots of a "+string(k))
		first, second := g.args(args{"snapname": "first"}), g.args(args{"snapname": "second"})
		t.step("take one, and only once", func() {
			t.do(k.tool("create_%s_snapshot"), first)
			t.fails(k.tool("create_%s_snapshot"), first, "first")
			t.same("its snapshots", g.snapshots(), []string{"first"})
		})
		t.step("roll back", func() {
			g.set(form{"memory": "192"})
			t.do(k.tool("rollback_%s_snapshot"), first)
			g.has("memory", 128)
			g.is("stopped")
		})
		t.step("take one while it runs", func() {
			t.do(k.tool("start_%s"), g.args(nil))
			t.do(k.tool("create_%s_snapshot"), second)
			g.is("running")
			t.same("its snapshots", g.snapshots(), []string{"first", "second"})
		})
		t.step("a rollback says that it stops the guest", func() {
			t.contains("the warnings", t.do(k.tool("rollback_%s_snapshot"), second).Get("warnings"), "stopped")
			g.is("stopped")
		})
		t.step("delete one", func() {
			t.do(k.tool("delete_%s_snapshot"), second)
			t.same("its snapshots", g.snapshots(), []string{"first"})
		})
	}
}
