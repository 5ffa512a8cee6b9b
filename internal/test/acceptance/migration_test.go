package acceptance

import (
	"fmt"
	"net/http"
)

// move migrates a guest in the way that its state and storage call for.
func (g guest) move(target string) {
	running := g.status().Get("status").Str == "running"
	how := args{"restart": running}
	if g.kind == vm {
		how = args{"online": running, "with_local_disks": !g.t.storages[0].shared}
	}
	g.t.do(g.kind.tool("migrate_%s"), g.args(args{"target": target}).with(how))
	g.isOn(target)
}

func migrationOf(k kind) func(*trial) {
	return func(t *trial) {
		home, away := t.nodes[0], t.needsSecondNode()
		g := t.create(k, nil)
		t.step("move it while it is stopped", func() {
			g.move(away)
			g.is("stopped")
		})
		t.step("start it on its new node", func() {
			t.do(k.tool("start_%s"), g.args(nil))
			g.is("running")
		})
		t.step("move it while it runs", func() {
			g.move(home)
			g.is("running")
			t.same("its disks", g.disks(), []string{g.volume(k.rootDisk())})
		})
		t.step("a move that cannot work changes nothing", func() {
			t.fails(k.tool("migrate_%s"), g.args(args{"target": t.mark}), t.mark)
			g.isOn(home)
			g.is("running")
		})
	}
}

func highAvailabilityOf(k kind) func(*trial) {
	return func(t *trial) {
		t.needsClusterChanges()
		home, away := t.nodes[0], t.needsSecondNode()
		t.needs(t.storages[0].shared, "the first storage is not shared")
		g := t.create(k, nil)
		resource := fmt.Sprint("/cluster/ha/resources/", g.id)
		serviceID := fmt.Sprint(map[kind]string{vm: "vm:", container: "ct:"}[k], g.id)
		managerSays := func() string { return row(t.get("/cluster/ha/status/current"), "sid", serviceID).Get("crm_state").Str }
		t.step("put it under HA", func() {
			t.do("add_ha_resource", g.args(args{"state": "stopped"}))
			t.same("the wanted state", t.get(resource).Get("state"), "stopped")
			t.eventually("the manager has taken it up", func() bool { return managerSays() == "stopped" })
		})
		t.step("a start waits for the manager", func() {
			t.do(k.tool("start_%s"), g.args(nil))
			g.is("running")
		})
		t.step("two moves, one right after the other", func() {
			t.do("migrate_ha_resource", g.args(args{"target": away}))
			g.isOn(away)
			g.is("running")
			g.move(home)
			g.is("running")
			t.same("the manager's state", managerSays(), "started")
		})
		t.step("a stop waits for the manager", func() {
			t.do(k.tool("stop_%s"), g.args(nil))
			g.is("stopped")
		})
		t.step("change its settings and undo", func() {
			before := t.get(resource).Get("max_restart").String()
			result := t.do("update_ha_resource", g.args(args{"max_restart": 3}))
			t.same("max_restart", t.get(resource).Get("max_restart"), 3)
			t.undo("update_ha_resource", result)
			t.same("max_restart", t.get(resource).Get("max_restart"), before)
		})
		t.step("tie it to its node", func() {
			if t.isVersion8() {
				haGroup(t, g)
			} else {
				haRule(t, serviceID)
			}
		})
		t.step("take it out of HA", func() {
			t.do("remove_ha_resource", g.args(nil))
			t.same("whether HA has it", t.exists(resource), false)
		})
	}
}

func haRule(t *trial, serviceID string) {
	path, rule := "/cluster/ha/rules/"+t.mark, args{"rule": t.mark, "type": "node-affinity"}
	t.willMake(path)
	t.do("create_ha_rule", rule.with(args{"resources": serviceID, "nodes": t.nodes[0], "disable": true}))
	t.same("whether it is disabled", t.get(path).Get("disable").Bool(), true)
	t.do("update_ha_rule", rule.with(args{"disable": false}))
	t.same("whether it is disabled", t.get(path).Get("disable").Bool(), false)
	t.do("delete_ha_rule", args{"rule": t.mark})
	t.same("whether the rule exists", t.exists(path), false)
}

func haGroup(t *trial, g guest) {
	path, resource, admin := "/cluster/ha/groups/"+t.mark, fmt.Sprint("/cluster/ha/resources/", g.id), t.serveUnscoped()
	t.willMake(path)
	t.later(func() error { // A group that is in use cannot be deleted.
		if !t.exists(resource) {
			return nil
		}
		return t.api.change(http.MethodDelete, resource, nil)
	})
	admin.do("create_ha_group", args{"group": t.mark, "nodes": t.nodes[0]})
	result := t.do("update_ha_resource", g.args(args{"group": t.mark}))
	t.same("its group", t.get(resource).Get("group"), t.mark)
	t.undo("update_ha_resource", result)
	admin.do("delete_ha_group", args{"group": t.mark})
	t.same("whether the group exists", t.exists(path), false)
}
