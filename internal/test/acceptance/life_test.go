package acceptance

import (
	"fmt"
	"slices"
)

func lifeOfAVM(t *trial) {
	g := t.reserve(vm)
	t.step("a dry run makes nothing", func() {
		t.same("its state", t.read("create_vm", g.creation().with(args{"dry_run": true})).Get("state"), "dry_run")
		t.same("whether the VM exists", g.exists(), false)
	})
	t.step("the write scope refuses another id", func() {
		outside := highestID
		for slices.Contains(t.ids, outside) {
			outside--
		}
		t.fails("create_vm", g.creation().with(args{"vmid": outside, "dry_run": true}), "PROXMOX_WRITE_SCOPE")
	})
	t.step("create", func() {
		t.do("create_vm", g.creation())
		g.is("stopped")
		g.has("name", g.name)
		g.has("memory", 128)
		t.contains("its NIC", g.setting("net0"), "bridge="+t.bridge)
		t.same("its disks", g.disks(), []string{g.volume("scsi0")})
	})
	t.step("a taken id is not replaced", func() {
		t.fails("create_vm", g.creation().with(args{"memory": 256}), "already exists")
		g.has("memory", 128)
	})
	t.step("start, by name", func() {
		g.awaitListed("name", g.name)
		t.do("start_vm", args{"vmid": g.name})
		g.is("running")
	})
	t.step("suspend and resume", func() {
		t.do("suspend_vm", g.args(nil))
		g.is("paused")
		t.do("resume_vm", g.args(nil))
		g.is("running")
	})
	t.step("a running VM is not deleted", func() {
		t.fails("delete_guest", g.args(nil), "running")
		g.is("running")
	})
	t.step("stop", func() {
		t.do("stop_vm", g.args(nil))
		g.is("stopped")
	})
	t.step("a start that fails says why", func() {
		g.set(form{"cores": fmt.Sprint(g.tooManyCores())})
		t.fails("start_vm", g.args(nil), "vcpus allowed")
		g.is("stopped")
		t.contains("the cause", t.read("explain_task", g.args(args{"type": "qmstart"})).Get("cause"), "vcpus allowed")
		g.set(form{"cores": "1"})
	})
	cloneAndDelete(t, g)
}

func lifeOfAContainer(t *trial) {
	g := t.reserve(container)
	t.step("create and start", func() {
		t.same("started", t.do("create_container", g.creation().with(args{"start": true})).Get("started"), true)
		g.is("running")
		g.has("hostname", g.name)
		g.has("unprivileged", 1)
		t.same("its disks", g.disks(), []string{g.volume("rootfs")})
	})
	t.step("reboot", func() {
		before := g.status().Get("pid").Int()
		t.do("reboot_container", g.args(nil))
		g.is("running")
		t.same("whether it is a new process", g.status().Get("pid").Int() != before, true)
	})
	t.step("shut down", func() {
		t.do("shutdown_container", g.args(nil))
		g.is("stopped")
	})
	t.step("start and stop", func() {
		t.do("start_container", g.args(nil))
		g.is("running")
		t.do("stop_container", g.args(nil))
		g.is("stopped")
	})
	cloneAndDelete(t, g)
}

func cloneAndDelete(t *trial, g guest) {
	clone := t.reserve(g.kind)
	t.step("clone", func() {
		t.do("clone_guest", g.args(args{"newid": clone.id, "name": clone.name}))
		clone.is("stopped")
		t.same("its disks", clone.disks(), []string{clone.volume(g.kind.rootDisk())})
		t.same("whether it has a MAC address of its own", clone.mac() != g.mac(), true)
	})
	t.step("convert to a template", func() {
		t.do("convert_to_template", clone.args(nil))
		clone.has("template", 1)
	})
	t.step("deleting needs a confirmation", func() {
		t.contains("the refusal", t.call("delete_guest", g.args(args{"wait": true})), "require_confirm")
		t.same("whether it exists", g.exists(), true)
	})
	t.step("delete", func() {
		t.do("delete_guest", g.args(nil))
		t.same("whether it exists", g.exists(), false)
		t.same("the number of its disks", len(g.disks()), 0)
	})
}
