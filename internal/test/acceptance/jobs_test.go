package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

func bulkActions(t *trial) {
	group := []guest{t.create(vm, nil), t.create(vm, args{"node": t.nodes[len(t.nodes)-1]})}
	bystander := t.create(vm, nil)
	for _, g := range group {
		g.set(form{"tags": t.mark})
	}
	tagged := func(action string, more args) args { return args{"action": action, "tag": t.mark}.with(more) }
	t.step("start the tagged guests, and no other", func() {
		t.same("the counts", t.do("bulk_guest_action", tagged("start", nil)).Get("counts"), `{"succeeded":2}`)
		for _, g := range group {
			g.is("running")
		}
		bystander.is("stopped")
	})
	t.step("a repeat changes nothing", func() {
		t.same("the counts", t.do("bulk_guest_action", tagged("start", nil)).Get("counts"), `{"unchanged":2}`)
	})
	t.step("snapshot them", func() {
		t.needs(t.get(bystander.path()+"/feature?feature=snapshot").Get("hasFeature").Bool(), "the first storage cannot take snapshots")
		t.do("bulk_guest_action", tagged("snapshot", args{"snapname": "bulk"}))
		for _, g := range group {
			t.same("its snapshots", g.snapshots(), []string{"bulk"})
		}
	})
	t.step("delete those snapshots, and no other", func() {
		t.needs(len(group[0].snapshots()) > 0, "the first storage cannot take snapshots")
		t.prepare(http.MethodPost, group[0].path()+"/snapshot", form{"snapname": "other"})
		t.same("the counts", t.do("bulk_guest_action", tagged("delete_snapshots", args{"older_than": "1h"})).Get("counts"), `{"unchanged":2}`)
		t.do("bulk_guest_action", tagged("delete_snapshots", args{"snapname": "bulk"}))
		t.same("the snapshots", append(group[0].snapshots(), group[1].snapshots()...), []string{"other"})
	})
	t.step("back them up", func() {
		t.do("bulk_guest_action", tagged("backup", args{"storage": t.needsBackupStorage()}))
		for _, g := range group {
			t.same("the number of its backups", len(g.backups()), 1)
		}
	})
	t.step("stop them", func() {
		t.do("bulk_guest_action", tagged("stop", nil))
		for _, g := range group {
			g.is("stopped")
		}
	})
	t.step("one failure is named, and the others go on", func() {
		group[0].set(form{"cores": fmt.Sprint(group[0].tooManyCores())})
		result := t.fails("bulk_guest_action", tagged("start", nil))
		t.contains("its detail", row(result.Get("guests"), "vmid", group[0].id).Get("detail"), "vcpus allowed")
		group[0].is("stopped")
		group[1].is("running")
	})
}

// publicKey opens nothing: nobody has its private half.
const publicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAcceptanceAcceptanceAcceptanceAcceptanceAcc acceptance"

func provisioning(t *trial) {
	order := func(g guest, source string) args {
		return g.args(args{"name": g.name, "source": source, "storage": t.storages[0].name, "bridge": t.bridge, "cores": 1, "memory": 320, "tags": t.mark, "start": false})
	}
	checkMade := func(g guest, arguments args) {
		t.do("provision_guest", arguments)
		g.has("memory", 320)
		t.contains("its tags", g.setting("tags"), t.mark)
		made := g.disks()
		t.do("provision_guest", arguments)
		t.same("its disks after a repeat", g.disks(), made)
	}
	t.step("a container, once", func() {
		g := t.reserve(container)
		checkMade(g, order(g, t.containerTemplate).with(args{"disk_size": containerDiskSize}))
		g.has("hostname", g.name)
	})
	t.step("a VM from a cloud image, once", func() {
		t.needs(t.image != "", "ACCEPTANCE_IMAGE names no cloud image")
		g := t.reserve(vm)
		checkMade(g, order(g, t.image).with(args{"user": "deploy", "authorized_keys": publicKey}))
		settings := t.get(g.path() + "/config")
		t.same("its user", settings.Get("ciuser"), "deploy")
		t.contains("its keys", settings.Get("sshkeys"), "ssh-ed25519%20")
	})
	t.step("a VM from a template, once", func() {
		t.needs(t.template != 0, "ACCEPTANCE_TEMPLATE names no VM template")
		g := t.reserve(vm)
		checkMade(g, order(g, fmt.Sprint(t.template)))
		g.has("template", "")
	})
	t.step("a path is no SSH key", func() {
		g := t.reserve(container)
		t.fails("provision_guest", order(g, t.containerTemplate).with(args{"authorized_keys": "~/.ssh/id_ed25519.pub"}), "key")
		t.same("whether the guest exists", g.exists(), false)
	})
}

// draining leaves the node's other guests where they are: the write scope makes blockers of them.
func draining(t *trial) {
	t.needsSecondNode()
	node := t.nodes[0]
	own := []guest{t.create(vm, args{"start": true}), t.create(vm, nil)}
	if t.canMakeContainers() {
		own = append(own, t.create(container, args{"start": true}))
	}
	var ids []string
	for _, g := range own {
		ids = append(ids, fmt.Sprint(g.id))
	}
	slices.Sort(ids)
	onNode := func() []string {
		return texts(t.get("/cluster/resources?type=vm").Get(`#(node=="` + node + `")#.vmid`))
	}
	others := slices.DeleteFunc(onNode(), func(id string) bool { return slices.Contains(ids, id) })
	drain := args{"node": node, "targets": strings.Join(t.nodes[1:], ","), "restart_containers": true, "copy_local_disks": true}

	t.step("the plan holds only the suite's guests", func() {
		if plan := t.call("drain_node", drain.with(args{"dry_run": true})); !slices.Equal(texts(plan.Get("moves.#.vmid")), ids) {
			t.fatalf("it should move just %v: %s", ids, plan)
		}
	})
	var result answer
	t.step("they leave, and run as before", func() {
		result = t.attempt("drain_node", drain)
		t.same("the guests on the node", onNode(), others)
		t.same("empty", result.Get("empty"), len(others) == 0)
		t.same("whether it is an error", result.isError, len(others) > 0)
		t.same("the problems", result.Get("problems"), "")
		for i, g := range own {
			g.is([]string{"running", "stopped", "running"}[i])
		}
	})
	t.step("put one back by its own call, and the rest in one", func() {
		call := row(result.Get("put_back"), "arguments.vmid", own[0].id)
		if !call.Exists() {
			t.fatalf("put_back lacks %d: %s", own[0].id, result)
		}
		t.do(call.Get("tool").Str, argumentsIn(call.Get("arguments")))
		own[0].isOn(node)
		t.attempt("drain_node", argumentsIn(result.Get("put_back_all")))
		for i, g := range own {
			g.isOn(node)
			g.is([]string{"running", "stopped", "running"}[i])
		}
	})
}

func restoring(t *trial) {
	store := t.needsBackupStorage()
	for _, k := range []kind{vm, container} {
		t.step("a copy of a "+string(k)+", and an overwrite", func() {
			g, restored := t.create(k, nil), t.reserve(k)
			archive := g.backUp(store)
			g.set(form{"memory": "192"})

			asCopy := g.args(args{"new_vmid": restored.id})
			t.same("the backup", t.do("restore_guest", asCopy).Get("backup"), archive)
			restored.is("stopped")
			restored.has("memory", 128)
			t.same("whether it has a MAC address of its own", restored.mac() != g.mac(), true)
			made := restored.disks()
			t.do("restore_guest", asCopy)
			t.same("its disks after a repeat", restored.disks(), made)
			g.has("memory", 192)

			t.do(k.tool("start_%s"), g.args(nil))
			t.fails("restore_guest", g.args(args{"overwrite": true}), "running")
			t.do(k.tool("stop_%s"), g.args(nil))
			t.do("restore_guest", g.args(args{"overwrite": true}))
			g.has("memory", 128)
			t.contains("its disk", g.volume(k.rootDisk()), t.storages[0].name+":")
		})
	}
}
