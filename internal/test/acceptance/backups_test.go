package acceptance

import (
	"strings"
	"time"
)

// nextSecond keeps two archives apart, which are named by their second.
func nextSecond() { time.Sleep(time.Second) }

// backUp returns the new archive.
func (g guest) backUp(store string) string {
	before := len(g.backups())
	if before > 0 {
		nextSecond()
	}
	g.t.do("create_backup", g.args(args{"storage": store}))
	after := g.backups()
	if len(after) != before+1 {
		g.t.fatalf("%d had %d backups, and now has %d", g.id, before, len(after))
	}
	return after[before]
}

func backupsOf(k kind) func(*trial) {
	return func(t *trial) {
		store := t.needsBackupStorage()
		g := t.create(k, args{"start": true})
		g.set(form{"onboot": "1"})
		on := func(archive string, more args) args { return args{"volid": archive, "node": g.node()}.with(more) }
		var older, newer string
		t.step("back up while it runs", func() {
			older = g.backUp(store)
			g.is("running")
			t.same("list_backups", t.read("list_backups", g.args(nil)).Get("#.volid|0"), older)
		})
		t.step("back up while it is stopped, and prune nothing", func() {
			t.do(k.tool("stop_%s"), g.args(nil))
			newer = g.backUp(store)
			g.is("stopped")
		})
		t.step("restore a copy", func() {
			restored := t.reserve(k)
			t.do("restore_backup", on(older, args{"vmid": restored.id, "storage": t.storages[0].name}))
			restored.is("stopped")
			restored.has("memory", 128)
			t.same("whether it starts at boot", restored.setting("onboot") == "1", false)
			t.same("whether it has a MAC address of its own", restored.mac() != g.mac(), true)
		})
		t.step("restore over the guest, only when told to", func() {
			mac := g.mac()
			g.set(form{"memory": "192"})
			t.fails("restore_backup", on(newer, g.args(nil)))
			g.has("memory", 192)
			t.do("restore_backup", on(newer, g.args(args{"overwrite": true})))
			g.has("memory", 128)
			t.same("its MAC address", g.mac(), mac)
			t.same("whether its disk is where it was", strings.HasPrefix(g.volume(k.rootDisk()), t.storages[0].name+":"), true)
		})
		t.step("a protected backup stays", func() {
			t.do("update_backup", on(older, args{"protected": true}))
			t.fails("delete_backup", on(older, nil), "protected")
			t.same("its backups", g.backups(), []string{older, newer})
			t.do("update_backup", on(older, args{"protected": false}))
		})
		t.step("prune what the preview shows", func() {
			retention := g.args(args{"storage": store, "node": g.node(), "keep": "keep-last=1"})
			t.same("what would go", texts(t.read("preview_prune", retention).Get(`#(mark=="remove")#.volid`)), []string{older})
			t.do("prune_backups", retention)
			t.same("its backups", g.backups(), []string{newer})
		})
		t.step("delete a backup", func() {
			t.do("delete_backup", on(newer, nil))
			t.same("the number of its backups", len(g.backups()), 0)
		})
	}
}
