package acceptance

import (
	"fmt"
	"net/url"
	"strings"
)

func provingBackups(t *trial) {
	store := t.needsBackupStorage()
	// The clean-up could not remove a protected guest.
	backUp := func(g guest) {
		g.set(form{"tags": t.mark, "protection": "1", "onboot": "1"})
		defer g.set(form{"protection": "0", "onboot": "0"})
		g.backUp(store)
	}
	isIsolated := func(made, original guest) {
		made.is("stopped")
		t.contains("its NIC", made.setting("net0"), "link_down=1")
		t.same("whether it has a MAC address of its own", made.mac() != original.mac(), true)
		t.same("its tags", strings.TrimSpace(made.setting("tags")), "")
		made.has("protection", 0)
		made.has("onboot", 0)
	}
	t.step("a VM boots, and its copy is deleted", func() {
		g, made := t.boot(), t.reserve(vm)
		backUp(g)
		t.same("the verdict", t.do("test_restore", g.args(args{"new_vmid": made.id})).Get("[verdict,copy]"), `["booted","deleted"]`)
		t.same("whether the copy exists", made.exists(), false)
		t.same("its disks", made.disks(), []string{})
		g.is("running")
	})
	t.step("one without a system does not, and its copy is kept", func() {
		g, made := t.create(vm, nil), t.reserve(vm)
		g.set(form{"agent": "1"})
		backUp(g)
		t.fails("test_restore", g.args(args{"new_vmid": made.id, "boot_timeout": 1, "keep": true}), "agent_silent", "left stopped")
		isIsolated(made, g)
	})
	t.step("a container runs, which proves little", func() {
		c := t.create(container, nil)
		backUp(c)
		isolated := t.reserve(container)
		t.do("restore_guest", c.args(args{"new_vmid": isolated.id, "isolate": true}))
		isIsolated(isolated, c)
		t.must(t.removeGuest(isolated.id))
		t.same("the verdict", t.do("test_restore", c.args(args{"new_vmid": isolated.id, "boot_timeout": 1})).Get("[verdict,copy]"), `["running_unproven","deleted"]`)
		t.same("whether the copy exists", isolated.exists(), false)
	})
}

func importing(t *trial) {
	t.needs(t.ova != "", "ACCEPTANCE_OVA names no appliance")
	g := t.reserve(vm)
	call := g.args(args{"source": t.ova, "name": g.name, "storage": t.storages[0].name, "bridge": t.bridge})
	t.step("an OVA becomes a VM with its hardware", func() {
		t.do("import_vm", call)
		g.is("stopped")
		storage, volume, _ := strings.Cut(t.ova, ":")
		source := t.get(fmt.Sprintf("/nodes/%s/storage/%s/import-metadata?volume=%s", g.node(), storage, url.QueryEscape(volume)))
		g.has("memory", source.Get("create-args.memory"))
		for _, disk := range texts(source.Get("disks.@keys")) {
			t.contains("the disk "+disk, g.volume(disk), t.storages[0].name+":")
		}
		for _, nic := range texts(source.Get("net.@keys")) {
			t.contains("the NIC "+nic, g.setting(nic), "bridge="+t.bridge)
		}
		t.same("the number of its disks", len(g.disks()), len(source.Get("disks.@keys").Array()))
	})
	t.step("a repeat makes no second one", func() {
		t.same("the VM", t.do("import_vm", call.with(args{"vmid": nil})).Get("vmid"), g.id)
	})
}
