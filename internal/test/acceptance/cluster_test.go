package acceptance

import (
	"fmt"
	"net/http"
	"strings"
)

// unusedBridge is made, but never applied.
const unusedBridge = "vmbr4087"

func clusterSettings(t *trial) {
	admin := t.serveUnscoped()
	node := t.nodes[0]
	t.willMake("/pools/" + t.mark)
	g, second := t.create(vm, nil), t.create(vm, nil)

	t.step("a pool", func() {
		members := args{"poolid": t.mark, "guests": []int{g.id}}
		admin.do("create_pool", args{"poolid": t.mark})
		admin.do("add_to_pool", members)
		t.same("its members", t.get("/pools/"+t.mark).Get("members.#.vmid"), fmt.Sprintf("[%d]", g.id))
		admin.do("remove_from_pool", members)
		admin.do("delete_pool", args{"poolid": t.mark})
		t.same("whether it exists", t.exists("/pools/"+t.mark), false)
	})
	t.step("a backup job, which is never enabled", func() {
		path, job := "/cluster/backup/"+t.mark, args{"id": t.mark}
		t.willMake(path)
		admin.do("create_backup_job", job.with(args{"guests": []int{g.id, second.id}, "schedule": "sun 03:00", "storage": t.needsBackupStorage(), "params": args{"enabled": 0}}))
		t.same("whether it is enabled", t.get(path).Get("enabled"), 0)
		result := admin.do("update_backup_job", job.with(args{"guests": []int{g.id}, "comment": "one guest"}))
		t.same("its guests", t.get(path).Get("vmid"), g.id)
		admin.undo("update_backup_job", result)
		t.same("its guests", t.get(path).Get("vmid"), fmt.Sprint(g.id, ",", second.id))
		t.same("its comment", t.get(path).Get("comment"), "")
		admin.do("delete_backup_job", job)
		t.same("whether it exists", t.exists(path), false)
	})
	t.step("a backup to a storage whose retention is full", func() {
		path := "/storage/" + t.mark
		content := "/nodes/" + node + path + "/content"
		t.willMake(path)
		t.later(func() error { return t.emptyStorage(content) })
		admin.do("create_storage", args{"storage": t.mark, "type": "dir", "path": "/var/tmp/" + t.mark, "content": []string{"backup"}, "nodes": []string{node}, "keep": "keep-last=1"})
		t.same("its retention", t.get(path).Get("prune-backups"), "keep-last=1")
		for count := range 2 {
			nextSecond()
			admin.do("create_backup", g.args(args{"storage": t.mark}))
			t.same("the number of backups", t.get(content).Get("#"), count+1)
		}
		result := admin.do("update_storage", args{"storage": t.mark, "disable": true})
		t.same("whether it is disabled", t.get(path).Get("disable").Bool(), true)
		admin.undo("update_storage", result)
		t.same("whether it is disabled", t.get(path).Get("disable").Bool(), false)
	})
	t.step("a security group", func() {
		groups := func() []string { return texts(t.get("/cluster/firewall/groups").Get("#.group")) }
		t.willMake("/cluster/firewall/groups/" + t.mark)
		admin.do("create_security_group", args{"group": t.mark})
		t.contains("the list of groups", groups(), t.mark)
		admin.do("delete_security_group", args{"group": t.mark})
		t.lacks("the list of groups", groups(), t.mark)
	})
	t.step("off is off, on a bridge that is never applied", func() {
		network := "/nodes/" + node + "/network"
		bridge := args{"node": node, "iface": unusedBridge}
		t.needs(!t.exists(network+"/"+unusedBridge), unusedBridge+" exists")
		t.needs(!t.hasNetworkChanges(node), "the node has network changes that wait")
		t.later(func() error { return t.api.change(http.MethodDelete, network, nil) })
		isVLANAware := func() bool { return t.get(network + "/" + unusedBridge).Get("bridge_vlan_aware").Bool() }
		admin.do("create_network_interface", bridge.with(args{"type": "bridge", "bridge_vlan_aware": false}))
		t.same("whether it is VLAN-aware", isVLANAware(), false)
		for _, wanted := range []bool{true, false} {
			admin.do("update_network_interface", bridge.with(args{"bridge_vlan_aware": wanted}))
			t.same("whether it is VLAN-aware", isVLANAware(), wanted)
		}
		t.contains("the changes that wait", admin.read("get_pending_network_changes", args{"node": node}), unusedBridge)
		admin.do("revert_network_changes", args{"node": node})
		t.same("whether it exists", t.exists(network+"/"+unusedBridge), false)
	})
	t.step("an SDN zone that is never applied", func() {
		path := "/cluster/sdn/zones/" + t.mark
		t.willMake(path)
		admin.do("create_sdn_zone", args{"zone": t.mark, "type": "simple"})
		result := admin.do("update_sdn_zone", args{"zone": t.mark, "mtu": 1400})
		t.same("its MTU", t.get(path).Get("mtu"), 1400)
		admin.undo("update_sdn_zone", result)
		t.same("its MTU", t.get(path).Get("mtu"), "")
		admin.do("delete_sdn_zone", args{"zone": t.mark})
		t.same("whether it exists", t.exists(path), false)
	})
}

func (t *trial) hasNetworkChanges(node string) bool {
	reply, err := t.api.exchange(http.MethodGet, "/nodes/"+node+"/network", nil)
	t.must(err)
	return reply.Get("changes").Str != ""
}

// emptyStorage deletes the backups on a storage that the suite has made.
func (t *trial) emptyStorage(content string) error {
	archives, _ := t.api.get(content) // It may never have come to exist.
	for _, id := range texts(archives.Get("#.volid")) {
		if err := t.api.change(http.MethodDelete, content+"/"+id, nil); err != nil {
			return err
		}
	}
	return nil
}

// narrowRights tries the program with less than an administrator's rights.
func narrowRights(t *trial) {
	admin := t.serveUnscoped()
	user := t.mark + "@pve"
	t.willMake("/pools/" + t.mark)
	t.willMake("/access/users/" + user)
	t.prepare(http.MethodPost, "/pools", form{"poolid": t.mark})
	var token string
	serveAsUser := func() *server {
		return t.serve(map[string]string{"PVE_TOKEN": token, "PROXMOX_WRITE_SCOPE": t.ownIDs()})
	}
	grant := func(path, role string) args { return args{"path": path, "roles": role, "users": user} }

	t.step("a user and a token", func() {
		admin.do("create_user", args{"userid": user})
		made := admin.do("create_api_token", args{"userid": user, "tokenid": "suite", "privsep": false})
		secret := made.Get("@dig:value|0").Str
		t.secrets, token = append(t.secrets, secret), user+"!suite="+secret
		t.same("its tokens", t.get("/access/users/"+user+"/token").Get("#.tokenid"), `["suite"]`)
		t.lacks("the audit log", admin.audited(), secret)
	})
	t.step("an auditor sees backups, and cannot write", func() {
		g := t.create(vm, nil)
		g.backUp(t.needsBackupStorage())
		admin.do("grant_role", grant("/", "PVEAuditor"))
		auditor := serveAsUser()
		g.awaitListed("name", g.name)
		t.contains("what check_backups goes by", auditor.read("check_backups", g.args(nil)).Get("basis"), "archives")
		auditor.fails("start_vm", g.args(nil), "VM.PowerMgmt")
		g.is("stopped")
		admin.do("revoke_role", grant("/", "PVEAuditor"))
		t.lacks("the list of rights", t.get("/access/acl").Get("#.ugid"), user)
	})
	t.step("rights on one pool are enough to provision with tags", func() {
		t.needs(t.image != "", "ACCEPTANCE_IMAGE names no cloud image")
		imageStorage, _, _ := strings.Cut(t.image, ":")
		admin.do("grant_role", grant("/pool/"+t.mark, "PVEVMAdmin,PVEPoolUser"))
		admin.do("grant_role", grant("/storage/"+t.storages[0].name, "PVEDatastoreUser"))
		admin.do("grant_role", grant("/storage/"+imageStorage, "PVEDatastoreUser"))
		admin.do("grant_role", grant("/sdn/zones", "PVESDNUser"))
		g := t.reserve(vm)
		serveAsUser().do("provision_guest", g.args(args{
			"name": g.name, "source": t.image, "node": t.nodes[0], "storage": t.storages[0].name, "bridge": t.bridge, "pool": t.mark, "tags": t.mark, "start": false,
		}))
		g.has("tags", t.mark)
	})
}
