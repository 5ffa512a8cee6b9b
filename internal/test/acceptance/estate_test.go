package acceptance

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// findingOn gives a check's finding whose subject holds a text, from whichever page has it.
func (t *trial) findingOn(tool, check, subject string) gjson.Result {
	for arguments := (args{"check": check}); ; {
		page := t.read(tool, arguments)
		for _, found := range page.Get("findings").Array() {
			if strings.Contains(found.Get("subject").Str, subject) {
				return found
			}
		}
		if !page.notes.Get("next_offset").Exists() {
			return gjson.Result{}
		}
		arguments["offset"] = page.notes.Get("next_offset").Int()
	}
}

// finds checks that a check has a finding once a fault is planted, and none before.
func (t *trial) finds(tool, check, subject string, plant func()) (found gjson.Result) {
	t.same(check+" before the fault", t.findingOn(tool, check, subject), "")
	plant()
	// What a task has only just left behind is withheld for a moment.
	t.eventually(tool+" finds "+check, func() bool { found = t.findingOn(tool, check, subject); return found.Exists() })
	return found
}

// follow makes the last call that a finding's next step names.
func (t *trial) follow(found gjson.Result) {
	next := found.Get("next").Str
	words := strings.Fields(next[strings.LastIndex(next, ": ")+1:])
	arguments := args{}
	for _, word := range words[1:] {
		name, value, _ := strings.Cut(word, "=")
		arguments[name] = value
	}
	t.do(words[0], arguments)
}

func explaining(t *trial) {
	g := t.create(vm, nil)
	g.awaitListed("status", "stopped")
	t.step("the inventory has its disk and NIC", func() {
		g.set(form{"description": "=owner: ann"})
		own := args{"where": fmt.Sprint("vmid=", g.id)}
		t.same("its disks", t.read("get_inventory", own.with(args{"table": "disks", "fields": "volume,size_gib"})).Get("rows"), fmt.Sprintf(`[[%d,"scsi0",%q,1]]`, g.id, g.volume("scsi0")))
		t.same("its NICs", t.read("get_inventory", own.with(args{"table": "nics", "fields": "bridge,mac"})).Get("rows"), fmt.Sprintf(`[[%d,"net0",%q,%q]]`, g.id, t.bridge, g.mac()))
		t.contains("the sheet", t.read("get_inventory", own.with(args{"fields": "notes", "format": "csv"})), fmt.Sprintf("%d,'=owner: ann", g.id))
	})
	t.step("a start that would fail is foreseen, and then fails", func() {
		g.set(form{"cores": fmt.Sprint(g.tooManyCores())})
		t.same("what stands in the way", t.read("explain_guest", g.args(nil)).Get(`findings.#(severity=="critical")#.check`), `["cpus"]`)
		t.fails("start_vm", g.args(nil))
	})
	t.step("one that would work is foreseen too", func() {
		g.set(form{"cores": "1"})
		t.same("what stands in the way", t.read("explain_guest", g.args(nil)).Get(`findings.#(severity=="critical")#.check`), "[]")
		t.do("start_vm", g.args(nil))
	})
	t.step("the timeline has the tasks, and the change without one", func() {
		rows := t.read("list_changes", g.args(args{"since": "1h"})).Get("rows")
		starts := rows.Get(fmt.Sprintf(`#(4=="start VM %d %s")#.5`, g.id, g.name))
		t.same("the result of the second start", starts.Get("0"), "ok")
		t.contains("the result of the first", starts.Get("1"), "failed")
		t.contains("what was done", rows.Get("#.4"), fmt.Sprintf("change VM %d %s: -cores 1", g.id, g.name))
	})
}

func badSettings(t *trial) {
	g, twin := t.create(vm, args{"start": true}), t.create(vm, nil)
	g.awaitListed("status", "running")
	twin.awaitListed("status", "stopped")
	t.step("a MAC that is used twice", func() {
		t.contains("the finding", t.finds("check_settings", "duplicate_mac", twin.name, func() { twin.set(form{"net0": g.setting("net0")}) }), g.mac())
	})
	t.step("a change that waits for a restart", func() {
		t.contains("the finding", t.finds("check_settings", "pending_changes", g.name, func() { g.set(form{"memory": "160"}) }), "memory")
	})
	t.step("a bridge that is missing, with which the start fails", func() {
		t.finds("check_settings", "bridge_missing", twin.name, func() { twin.set(form{"net0": "virtio,bridge=vmbr4093"}) })
		t.fails("start_vm", twin.args(nil), "vmbr4093")
	})
	t.step("a disabled administrator by a group", func() {
		t.needsClusterChanges()
		user := t.mark + "@pve"
		t.willMake("/access/groups/" + t.mark)
		t.willMake("/access/users/" + user)
		t.prepare(http.MethodPost, "/access/groups", form{"groupid": t.mark})
		t.prepare(http.MethodPost, "/access/users", form{"userid": user, "groups": t.mark, "enable": "0"})
		found := t.finds("check_security", "rights_left", user, func() {
			t.prepare(http.MethodPut, "/access/acl", form{"path": "/", "roles": "Administrator", "groups": t.mark})
		})
		t.same("its severity", found.Get("severity"), "warning")
		t.contains("the finding", found, "by group "+t.mark)
	})
	t.step("a privileged container", func() {
		c := t.reserve(container)
		t.finds("check_security", "privileged_container", c.name, func() { t.do("create_container", c.creation().with(args{"params": args{"unprivileged": 0}})) })
		confined := t.create(container, nil)
		confined.awaitListed("name", confined.name)
		t.same("the finding on its twin", t.findingOn("check_security", "privileged_container", confined.name), "")
	})
}

func waste(t *trial) {
	g := t.create(vm, nil)
	t.do("add_disk", g.args(args{"storage": t.storages[0].name, "size": 1}))
	g.awaitListed("name", g.name)
	t.step("a detached disk, and the call that removes only that", func() {
		t.follow(t.finds("find_waste", "disk_unused", g.name, func() { g.set(form{"delete": "scsi1"}) }))
		t.same("its disks", g.disks(), []string{g.volume("scsi0")})
	})
	t.step("a disk that another guest has is no orphan", func() {
		borrower := t.create(vm, nil)
		borrower.set(form{"scsi1": t.allocate(g, "disk-7")})
		t.lacks("the answer", t.read("find_waste", args{"check": "disk_orphaned"}), fmt.Sprintf("vm-%d-disk-7", g.id))
		t.fails("delete_volume", args{"volid": borrower.volume("scsi1"), "node": g.node()}, fmt.Sprint(borrower.id))
	})
	t.step("the archive of a guest that is gone", func() {
		storage, gone := t.needsBackupStorage(), t.create(vm, nil)
		gone.backUp(storage)
		t.follow(t.finds("find_waste", "backup_orphaned", fmt.Sprint(gone.id, " on ", storage), func() { t.do("delete_guest", gone.args(nil)) }))
		t.same("its backups", gone.backups(), []string{})
	})
}
