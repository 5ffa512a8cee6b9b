package acceptance

import (
	"fmt"
	"strings"
)

func settingsAndUndo(t *trial) {
	g := t.create(vm, nil)
	t.step("change and undo", func() {
		const notes = "Größe: 50% & more"
		result := t.do("update_guest", g.args(args{"memory": 192, "description": notes}))
		g.has("memory", 192)
		t.same("its notes", strings.TrimSpace(g.setting("description")), notes)
		t.same("before", result.Get("before.memory"), 128)
		t.same("after", result.Get("after.memory"), 192)
		t.undo("update_guest", result)
		g.has("memory", 128)
		g.has("description", "")
	})
	t.step("an old digest is refused", func() {
		digest := g.setting("digest")
		g.set(form{"memory": "160"})
		t.fails("update_guest", g.args(args{"memory": 192, "digest": digest}))
		g.has("memory", 160)
	})
	t.step("tags are added to the others", func() {
		g.set(form{"tags": t.mark + "-a"})
		result := t.do("update_guest_tags", g.args(args{"add": []string{t.mark + "-b"}}))
		g.has("tags", t.mark+"-a;"+t.mark+"-b")
		t.undo("update_guest_tags", result)
		g.has("tags", t.mark+"-a")
	})
	t.step("one key of a device", func() {
		before, mac := g.setting("net0"), g.mac()
		result := t.do("update_guest_device", g.args(args{"device": "net0", "set": "link_down=1"}))
		t.contains("its NIC", g.setting("net0"), "link_down=1")
		t.same("its MAC address", g.mac(), mac)
		t.undo("update_guest_device", result)
		g.has("net0", before)
	})
	t.step("a bridge that the node lacks is refused", func() {
		t.fails("update_guest_device", g.args(args{"device": "net0", "set": "bridge=" + t.mark}), t.mark)
		t.contains("its NIC", g.setting("net0"), "bridge="+t.bridge)
	})
	t.step("cloud-init, and a password that is never shown", func() {
		password := "secret-of-" + t.mark
		g.set(form{"ide2": t.storages[0].name + ":cloudinit"})
		result := t.do("set_cloud_init", g.args(args{"user": "deploy", "password": password}))
		t.same("its user", t.get(g.path()+"/config").Get("ciuser"), "deploy")
		t.same("whether it has a password", t.get(g.path()+"/config").Get("cipassword").Exists(), true)
		t.lacks("the result", result, password)
		t.lacks("the audit log", t.audited(), password)
		t.do("regenerate_cloud_init", g.args(nil))
		t.same("what waits for the drive", t.get(g.path()+"/cloudinit").Get("#(pending)#.key"), "[]")
	})
	t.do("start_vm", g.args(nil))
	t.step("a change that waits for a restart", func() {
		t.same("pending", t.do("update_guest", g.args(args{"cores": 2})).Get("pending"), `["cores"]`)
		g.has("cores", 1)
		t.same("the pending value", g.pending("cores").Get("pending"), 2)
		t.same("get_pending_changes", t.read("get_pending_changes", g.args(nil)).Get(`#(key=="cores").pending`), 2)
		t.do("revert_pending_changes", g.args(args{"settings": []string{"cores"}}))
		t.same("the pending value", g.pending("cores").Get("pending"), "")
	})
	// Without a system, a VM does not let go of a device. Proxmox then stores the rest of the request, and answers 400.
	t.step("a request that is stored in part", func() {
		result := t.attempt("update_guest", g.args(args{"name": g.name + "-new", "delete": []string{"net0"}}))
		kept := g.setting("net0") != ""
		g.has("name", g.name+"-new")
		t.same("the name under after", result.Get("after.name"), g.name+"-new")
		t.same("whether it is an error", result.isError, kept)
		t.same("whether the NIC is called pending", strings.Contains(result.Get("pending").Raw, "net0"), kept)
		t.same("whether the audit log calls it partial", t.audited().Get(`#(outcome=="partial")`).Exists(), kept)
	})
	t.step("a container's settings", func() {
		c := t.create(container, args{"start": true})
		result := t.do("update_guest", c.args(args{"memory": 192, "onboot": true}))
		c.has("memory", 192)
		c.has("onboot", 1)
		t.undo("update_guest", result)
		c.has("memory", 128)
		c.has("onboot", "")
	})
}

func guestFirewall(t *trial) {
	g := t.create(vm, nil)
	firewall := g.path() + "/firewall"
	own := func(more args) args { return g.args(args{"level": "guest"}).with(more) }
	firstRule := func(more args) args {
		return own(args{"pos": 0, "digest": t.read("list_firewall_rules", own(nil)).Get("0.digest").Str}).with(more)
	}
	t.step("a rule, and a warning that the firewall is off", func() {
		result := t.do("add_firewall_rule", own(args{"type": "in", "action": "ACCEPT", "proto": "tcp", "dport": "22"}))
		t.same("the rules", t.get(firewall+"/rules").Get("#.[dport,enable]"), `[["22",1]]`)
		t.contains("the warnings", result.Get("warnings"), "off")
	})
	t.step("change a rule and undo", func() {
		result := t.do("update_firewall_rule", firstRule(args{"dport": "2222", "enable": false}))
		t.same("the rules", t.get(firewall+"/rules").Get("#.[dport,enable]"), `[["2222",0]]`)
		t.undo("update_firewall_rule", result)
		t.same("the rules", t.get(firewall+"/rules").Get("#.[dport,enable]"), `[["22",1]]`)
	})
	t.step("move and delete rules", func() {
		t.do("add_firewall_rule", own(args{"type": "in", "action": "DROP", "proto": "tcp", "dport": "23"}))
		t.do("move_firewall_rule", firstRule(args{"to": 1}))
		t.same("the ports", t.get(firewall+"/rules").Get("#.dport"), `["22","23"]`)
		t.do("delete_firewall_rule", firstRule(nil))
		t.same("the ports", t.get(firewall+"/rules").Get("#.dport"), `["23"]`)
	})
	t.step("options, and undo", func() {
		result := t.do("update_firewall_options", own(args{"enable": true, "policy_in": "REJECT"}))
		t.same("the options", t.get(firewall+"/options").Get("[enable,policy_in]"), `[1,"REJECT"]`)
		t.undo("update_firewall_options", result)
		t.same("the options", t.get(firewall+"/options").Get("[enable,policy_in]"), `[]`)
	})
	t.step("an IP set, as people spell it", func() {
		entry := own(args{"name": "Office", "cidr": "192.0.2.7/32"})
		t.do("create_ip_set", own(args{"name": "Office"}))
		t.do("add_ip_set_entry", entry)
		t.same("the number of entries", t.get(firewall+"/ipset/office").Get("#"), 1)
		t.do("remove_ip_set_entry", entry)
		t.same("the number of entries", t.get(firewall+"/ipset/office").Get("#"), 0)
		t.do("delete_ip_set", own(args{"name": "Office"}))
		t.same("the number of sets", t.get(firewall+"/ipset").Get("#"), 0)
	})
	t.step("an alias", func() {
		for _, last := range []int{8, 9} {
			t.do("set_firewall_alias", own(args{"name": "Printer", "cidr": fmt.Sprint("192.0.2.", last)}))
			t.same("the aliases", t.get(firewall+"/aliases").Get("#.cidr"), fmt.Sprintf(`["192.0.2.%d"]`, last))
		}
		t.do("delete_firewall_alias", own(args{"name": "Printer"}))
		t.same("the number of aliases", t.get(firewall+"/aliases").Get("#"), 0)
	})
}
