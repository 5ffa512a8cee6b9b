package fence_test

import (
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

const (
	start     = "POST /nodes/{node}/qemu/{vmid}/status/start "
	startCT   = "POST /nodes/{node}/lxc/{vmid}/status/start "
	configure = "PUT /nodes/{node}/qemu/{vmid}/config "
	create    = "POST /nodes/{node}/qemu "
	clone     = "POST /nodes/{node}/qemu/{vmid}/clone "
	migrate   = "POST /nodes/{node}/qemu/{vmid}/migrate "
	stopAll   = "POST /nodes/{node}/stopall "
	backup    = "POST /nodes/{node}/vzdump "
	prune     = "DELETE /nodes/{node}/storage/{storage}/prunebackups "
	remove    = "DELETE /nodes/{node}/storage/{storage}/content/{volume} node=pve1 storage=local "
	stopTask  = "DELETE /nodes/{node}/tasks/{upid} "

	web = "node=pve1 vmid=100 "
	db  = "node=pve2 vmid=200 "

	noGuest = "it is not about a guest"
)

func upid(node, kind, id string) string {
	return "node=" + node + " upid=UPID:" + node + ":00001000:00002000:69000000:" + kind + ":" + id + ":root@pam:"
}

// sides is one line through the lab, drawn as a scope and as a protection. ofHost is for requests that any scope refuses.
type sides struct{ scope, protect string }

var (
	byTag  = sides{"tag:dev", "tag:prod"}
	byPool = sides{"pool:lab", "pool:live"}
	byName = sides{"name:web-*", "name:db-*"}
	byID   = sides{"vmid:100-199", "vmid:200-299"}
	byNode = sides{"node:pve1,node:pve2", "node:pve3"}
	ofHost = sides{"", "tag:prod"}
)

// twins are two requests that differ in one thing, and the refusal of the second up to the fence's name.
var twins = []struct {
	word                    catalog.Reach
	sides                   sides
	request                 string
	passes, refused, reason string
}{
	{"none", sides{"", "node:pve2"}, "PUT /nodes/{node}/time timezone=UTC", "node=pve1", "node=PVE2", "the node pve2 is"},

	{"guest", byID, start, web, db, "guest 200 is"},
	{"guest", byTag, start, web, db, "guest 200 is"},
	{"guest", byPool, startCT, "node=pve1 vmid=101", "node=pve2 vmid=201", "guest 201 is"},
	{"guest", byName, start, web, db, "guest 200 is"},
	{"guest", byNode, start, web, "node=pve3 vmid=900", "guest 900 is"},
	{"guest", byTag, start + "node=pve1", "vmid=110", "vmid=200", "guest 200 is"}, // The path names the wrong node.
	{"guest", byTag, "DELETE /cluster/replication/{id}", "id=100-0", "id=200-0", "guest 200 is"},
	{"guest", byTag, "DELETE /cluster/ha/resources/{sid}", "sid=ct:101", "sid=ct:201", "guest 201 is"},
	{"guest", byTag, "POST /nodes/{node}/qemu/{vmid}/move_disk disk=scsi0 " + web, "target-vmid=102", "target-vmid=200", "guest 200 is"},
	{"guest", byTag, "GET /nodes/{node}/qemu/{vmid}/agent/file-read file=/etc/motd", web, db, "guest 200 is"},

	{"listed", byTag, stopAll + "node=pve2", "vms=110", "vms=110,201", "guest 201 is"},
	{"listed", byTag, stopAll, "node=pve1", "node=pve2", "guest 200 is"},
	{"listed", byPool, "POST /cluster/bulk-action/guest/start", "vms=100 vms=110", "", "guest 200 is"},

	{"node", ofHost, "POST /nodes/{node}/status command=reboot", "node=pve1", "node=pve2", "guest 200 is"},
	{"cluster", ofHost, "PUT", "/cluster/options", "/cluster/firewall/options enable=1", "guest 200 is"},

	{"storage", byTag, prune + "storage=local", "node=pve1", "node=pve2", "guest 200 is"},
	{"storage", byTag, prune + "storage=local node=pve2", "vmid=110", "vmid=201", "guest 201 is"},
	{"storage", ofHost, "DELETE /storage/{storage}", "storage=nas", "storage=local", "guest 200 is"},
	{"storage", ofHost, "PUT /storage/{storage} storage=local digest=d", "disable=0", "disable=1", "guest 200 is"},
	{"storage", ofHost, "PUT /storage/{storage} storage=local delete=disable", "", "nodes=pve1", "guest 200 is"},

	{"folders", ofHost, "POST /storage storage=x type=dir", "path=/tank/subvol-101-disk-0/srv", "path=/tank/subvol-201-disk-0/srv", "guest 201 is"},
	{"folders", ofHost, "POST /storage storage=x type=zfspool", "pool=tank/data", "pool=tank/subvol-201-disk-0", "guest 201 is"},

	{"volume", byTag, remove, "volume=local:100/vm-100-disk-0.qcow2", "volume=local:200/vm-200-disk-0.qcow2", "guest 200 is"},
	{"volume", byTag, "GET /nodes/{node}/storage/{storage}/file-restore/list node=pve1", "volume=pbs:backup/ct/101/new", "volume=pbs:backup/ct/201/new", "guest 201 is"},
	{"volume", byID, create + "node=pve1 vmid=150", "archive=pbs:backup/vm/100/new", "archive=pbs:backup/vm/200/new", "guest 200 is"},
	{"volume", ofHost, remove, "volume=local:snippets/vzdump-qemu-100-a.vma", "volume=local:snippets/vzdump-qemu-200-a.vma", "guest 200 is"},
	{"volume", ofHost, remove, "volume=local:iso/debian-200.iso", "volume=local:iso/vm-200-disk-0.img", "guest 200 is"},

	{"disks", byTag, configure + web, "scsi1=local:32", "scsi1=lvm:vm-200-disk-0", "guest 200 is"},
	{"disks", byTag, configure + web, "scsi1=lvm:base-200-disk-0/vm-100-disk-1", "scsi1=volume=lvm:vm-200-disk-0,ssd=1", "guest 200 is"},
	{"disks", byTag, configure + web, "ide2=local:iso/debian.iso,media=cdrom", "unused0=lvm:vm-200-disk-0", "guest 200 is"},
	{"disks", byTag, configure + web, "scsi1=lvm:0,import-from=lvm:base-900-disk-0", "scsi1=lvm:0,import-from=lvm:vm-200-disk-0", "guest 200 is"},
	{"disks", byTag, "PUT /nodes/{node}/lxc/{vmid}/config node=pve1 vmid=101", "mp0=zfs:subvol-101-disk-1,mp=/srv", "mp0=zfs:subvol-201-disk-0,mp=/srv", "guest 201 is"},

	{"settings", byTag, configure + web, "tags=dev;new", "tags=www;prod", "guest 100 would then be"},
	{"settings", byName, configure + web, "name=web-2", "name=DB-2", "guest 100 would then be"},
	{"settings", byName, "PUT /nodes/{node}/lxc/{vmid}/config node=pve1 vmid=101", "hostname=web-2", "hostname=db-2", "guest 101 would then be"},
	{"settings", byTag, configure + "tags=dev", web, db, "guest 200 is"},

	{"created", byID, create + "node=pve1", "vmid=150", "vmid=250", "guest 250 would then be"},
	{"created", byPool, create + "node=pve1 vmid=150", "pool=lab", "pool=live", "guest 150 would then be"},
	{"created", byNode, create + "vmid=150", "node=pve1", "node=pve3", "guest 150 would then be"},
	{"created", byTag, create + "node=pve1 vmid=150", "tags=dev", "tags=prod", "guest 150 would then be"},
	{"created", byTag, create + "node=pve1 vmid=150", "archive=pbs:backup/vm/100/new", "archive=pbs:backup/vm/100/older", "guest 150 would then be"},
	{"created", byTag, create + "node=pve1 vmid=150 archive=pbs:backup/vm/100/older", "tags=dev", "", "guest 150 would then be"},
	{"created", ofHost, create + "node=pve1 vmid=150", "archive=pbs:backup/vm/100/bare", "archive=pbs:backup/vm/100/older", "guest 150 would then be"},
	{"created", byPool, create + "node=pve1 force=1 archive=pbs:backup/vm/100/new", "vmid=100", "vmid=200", "guest 200 is"},
	{"created", byTag, "POST /nodes/{node}/lxc node=pve1 vmid=150 restore=1", "ostemplate=pbs:backup/ct/101/new", "ostemplate=pbs:backup/ct/101/older", "guest 150 would then be"},

	{"clone", byID, clone + web, "newid=150", "newid=250", "guest 250 would then be"},
	{"clone", byID, clone + "newid=150", "node=pve3 vmid=900", db, "guest 200 is"},
	{"clone", byPool, clone + web + "newid=150", "pool=lab", "pool=live", "guest 150 would then be"},
	{"clone", byNode, clone + web + "newid=150", "target=pve2", "target=pve3", "guest 150 would then be"},
	{"clone", byName, clone + web + "newid=150", "name=web-2", "name=db-2", "guest 150 would then be"},
	{"clone", byTag, clone + web + "newid=150", "snapname=new", "snapname=older", "guest 150 would then be"},

	{"snapshot", byTag, "POST /nodes/{node}/qemu/{vmid}/snapshot/{snapname}/rollback " + web, "snapname=new", "snapname=older", "guest 100 would then be"},
	{"snapshot", byName, "POST /nodes/{node}/qemu/{vmid}/snapshot/{snapname}/rollback " + web, "snapname=new", "snapname=older", "guest 100 would then be"},

	{"moved", byNode, migrate + web, "target=pve2", "target=pve3", "guest 100 would then be"},
	{"moved", byTag, migrate + "target=pve3", web, "node=pve2 vmid=110", "guest 200 is"},
	{"moved", byNode, "POST /cluster/ha/resources/{sid}/relocate sid=vm:100", "node=pve2", "node=pve3", "guest 100 would then be"},
	{"moved", byNode, "POST /nodes/{node}/migrateall node=pve1", "target=pve2", "target=pve3", "guest 100 would then be"},

	{"backup", byTag, backup + "node=pve2", "vmid=110", "vmid=110,200", "guest 200 is"},
	{"backup", byTag, backup + "all=1", "node=pve1", "node=pve2", "guest 200 is"},
	{"backup", byTag, backup + "node=pve2", "exclude=200,201", "exclude=200", "guest 201 is"},
	{"backup", byTag, backup + "node=pve2", "pool=lab", "pool=live", "guest 200 is"},
	{"backup", byTag, backup + "node=pve2 vmid=110", "stop=0", "stop=1", "guest 200 is"},
	{"backup", byTag, "POST /cluster/backup all=1", "node=pve1", "", "guest 200 is"},

	{"job", byTag, "DELETE /cluster/backup/{id}", "id=dev", "id=prod", "guest 200 is"},
	{"job", byTag, "PUT /cluster/backup/{id} vmid=100", "id=dev", "id=prod", "guest 200 is"},
	{"job", byTag, "PUT /cluster/backup/{id} id=dev", "vmid=100,110", "vmid=100,201", "guest 201 is"},
	{"job", byTag, "PUT /cluster/backup/{id} id=first delete=node", "vmid=100", "", "guest 200 is"},

	{"pool", byPool, "PUT /pools vms=100 allow-move=1", "poolid=lab/ci", "poolid=live", "guest 100 would then be"},
	{"pool", byTag, "PUT /pools/{poolid} delete=1", "poolid=lab vms=100", "poolid=live vms=200", "guest 200 is"},

	{"task", byTag, stopTask, upid("pve2", "qmstart", "110"), upid("pve2", "qmstart", "200"), "guest 200 is"},
	{"task", byTag, stopTask, upid("pve2", "imgdel", "110@local"), upid("pve2", "imgdel", "200@local"), "guest 200 is"},
	{"task", ofHost, stopTask, upid("pve1", "vzdump", ""), upid("pve2", "vzdump", ""), "guest 200 is"},
	{"task", ofHost, stopTask, upid("pve1", "stopall", ""), upid("pve1", "bulk-shutdown", ""), "guest 200 is"},

	{"ha-group", byTag, "DELETE /cluster/ha/groups/{group}", "group=front", "group=back", "guest 200 is"},

	{"ha-rule", byTag, "DELETE /cluster/ha/rules/{rule}", "rule=web", "rule=app", "guest 200 is"},
	{"ha-rule", byTag, "DELETE /cluster/ha/rules/{rule}", "rule=web-home", "rule=app-home", "guest 200 is"},
	{"ha-rule", byTag, "PUT /cluster/ha/rules/{rule} rule=app-home type=node-affinity", "comment=x", "strict=1", "guest 200 is"},

	{"ha-places", byTag, "PUT /cluster/ha/resources/{sid} sid=vm:110", "state=stopped", "state=started", "guest 200 is"},
	{"ha-places", byNode, "PUT /cluster/ha/resources/{sid} sid=vm:100", "group=front", "group=spare", "guest 100 would then be"},
	{"ha-places", byNode, "PUT /cluster/ha/resources/{sid} sid=vm:100", "state=started", "group=spare", "guest 100 would then be"},
	{"ha-places", byNode, "PUT /cluster/ha/groups/{group} group=front", "nodes=pve2:1", "nodes=pve2:1,pve3:2", "guest 100 would then be"},
	{"ha-places", byNode, "POST /cluster/ha/rules rule=x type=node-affinity resources=vm:100 nodes=pve2", "", "affinity=negative", "guest 100 would then be"},
	{"ha-places", byNode, "PUT /cluster/ha/rules/{rule} disable=0", "rule=web-home", "rule=web", "guest 100 would then be"},

	{"firewall", ofHost, "POST /cluster/firewall/groups/{group} type=in action=DROP", "group=www", "group=SQL", "guest 200 is"},
	{"firewall", ofHost, "POST /cluster/firewall/groups group=x", "", "rename=sql", "guest 200 is"},
	{"firewall", ofHost, "DELETE /cluster/firewall/ipset/{name}", "name=guests", "name=office", "guest 200 is"},
	{"firewall", sides{"", "vmid:201"}, "POST /cluster/firewall/ipset/{name} cidr=192.0.2.1", "name=guests", "name=blacklist", "guest 201 is"},
	{"firewall", ofHost, "DELETE /cluster/firewall/aliases/{name}", "name=lobby", "name=desk", "guest 200 is"},
	{"firewall", ofHost, "DELETE /cluster/firewall/aliases/{name}", "name=office", "name=relay", "guest 201 is"},
	{"firewall", ofHost, "DELETE /cluster/firewall/aliases/{name}", "name=senders", "name=printer", "guest 201 is"},
}

func TestEachWordOfAffectsTellsTwinsApart(t *testing.T) {
	for _, twin := range twins {
		t.Run(string(twin.word), func(t *testing.T) {
			passes, refused := twin.request+" "+twin.passes, twin.request+" "+twin.refused
			if operation, _ := parseRequest(t, refused); !slices.ContainsFunc(operation.Policy.Effects(), func(e catalog.Effect) bool { return e.Reach == twin.word }) {
				t.Fatalf("the policy of %s lacks the word", operation.ID)
			}
			check := func(scope, protect, request string, words ...string) {
				t.Helper()
				err := begin(t, scope, protect, nil).judge(request)
				for _, want := range words {
					expect(t, scope+protect+": "+request, err, want)
				}
			}
			check("", twin.sides.protect, passes, "")
			check("", twin.sides.protect, refused, twin.reason+" protected by PROXMOX_PROTECT ("+twin.sides.protect+")", "only the server's owner")
			if twin.sides.scope != "" {
				check(twin.sides.scope, "", passes, "")
				check(twin.sides.scope, "", refused, twin.reason, " outside PROXMOX_WRITE_SCOPE (", "only the server's owner")
			}
		})
	}
}

func TestEveryWordInThePoliciesHasTwins(t *testing.T) {
	tested := map[catalog.Reach]bool{}
	for _, twin := range twins {
		tested[twin.word] = true
	}
	for id, policy := range generated.Catalog().Policies() {
		if policy == nil {
			continue
		}
		for _, effect := range policy.Effects() {
			if !tested[effect.Reach] {
				t.Fatalf("%s affects %q, which has no twins", id, effect.Reach)
			}
		}
	}
}

func TestAScopeRefusesWhatIsNotAboutAGuest(t *testing.T) {
	for _, request := range []string{
		"PUT /nodes/{node}/time node=pve1 timezone=UTC",
		"POST /nodes/{node}/status node=pve1 command=reboot",
		"PUT /cluster/firewall/options enable=1",
		"POST /storage storage=x type=dir path=/srv",
		"DELETE /storage/{storage} storage=nas",
		"DELETE /cluster/firewall/groups/{group} group=www",
		"PUT /pools poolid=lab vms=100 storage=nas",
		"PUT /pools poolid=lab vms=100 comment=x",
		"POST /nodes/{node}/qemu/{vmid}/remote_migrate " + web,
		"DELETE /cluster/ha/groups/{group} group=spare",
		remove + "volume=local:iso/debian.iso",
		stopTask + upid("pve1", "aptupdate", ""),
	} {
		expect(t, request, begin(t, "vmid:100-999", "", nil).judge(request), noGuest)
	}
}

func TestVerdicts(t *testing.T) {
	for _, test := range []struct{ why, scope, protect, request, want string }{
		{"no fences", "", "", start + db, ""},
		{"a plain read", "vmid:100", "vmid:200", "GET /nodes/{node}/qemu/{vmid}/config " + db, ""},
		{"protection wins", "vmid:100", "tag:www", start + web, "guest 100 is protected"},
		{"one entry of a scope is enough", "tag:prod,pool:live,name:web-1", "", start + web, ""},
		{"a range has its first", "", "vmid:100-101", start + web, "is protected"},
		{"a range has its last", "", "vmid:50-100", start + web, "is protected"},
		{"and no more", "", "vmid:101-109,vmid:111", start + "node=pve2 vmid=110", ""},
		{"case is ignored", "", "TAG:Prod", start + db, "is protected"},
		{"a name matches whole", "", "name:db,tag:pro", start + db, ""},
		{"a wildcard needs a name", "name:*", "", start + "node=pve1 vmid=102", "guest 102 is outside"},
		{"a pool does not include its parent", "pool:lab/ci", "", start + web, "guest 100 is outside"},
		{"nor one that begins alike", "pool:la", "", start + web, "guest 100 is outside"},
		{"deleting the tags", "tag:dev", "", configure + web + "delete=cores,tags", "guest 100 would then be outside"},
		{"deleting something else", "tag:dev", "", configure + web + "delete=cores", ""},
		{"leaving the pool", "pool:lab", "", "PUT /pools poolid=lab vms=100 delete=1", "guest 100 would then be outside"},
		{"a clone has no pool", "pool:lab", "", clone + web + "newid=150", "guest 150 would then be outside"},
		{"a clone has its source's tags", "tag:base", "", clone + "node=pve3 vmid=900 newid=150", ""},
		{"a VM's clone is named after it", "", "name:Copy-of-VM-web-1", clone + web + "newid=150", "guest 150 would then be protected"},
		{"or after its id", "", "name:Copy-of-VM-102", clone + "node=pve1 vmid=102 newid=150", "guest 150 would then be protected"},
		{"a container's clone keeps the name", "name:web-cache", "", "POST /nodes/{node}/lxc/{vmid}/clone node=pve1 vmid=101 newid=150", ""},
		{"a protected template", "", "vmid:900", clone + "node=pve3 vmid=900 newid=150", "guest 900 is protected"},
		{"a source that is no template", "vmid:150", "", clone + web + "newid=150", "guest 100 is no template"},
		{"force on a free id", "vmid:150", "", create + "node=pve1 vmid=150 force=1", ""},
		{"a deleted guest has no tags", "", "tag:prod", remove + "volume=pbs:backup/vm/150/new", ""},
		{"but an id", "", "vmid:150", remove + "volume=pbs:backup/vm/150/new", "guest 150 is protected"},
		{"a pool's guests on another node", "", "tag:prod", backup + "node=pve1 pool=live", ""},
		{"moved folders", "", "vmid:999", "PUT /storage/{storage} storage=nas content-dirs=iso=images", "content-dirs can show"},
		{"a share in its usual place", "", "vmid:999", "POST /storage storage=x type=nfs path=/mnt/pve/x/", ""},
		{"a share over another", "", "vmid:999", "POST /storage storage=x type=nfs path=/mnt/pve/nas", "a path of its own"},
		{"the firewall's reason", "", "vmid:200", "DELETE /cluster/firewall/groups/{group} group=sql", "its firewall depends on sql"},
	} {
		expect(t, test.why, begin(t, test.scope, test.protect, nil).judge(test.request), test.want)
	}
}

func TestHAMovesAWholeChainOfRules(t *testing.T) {
	chain := replies{"/cluster/ha/rules": `[
		{"type":"resource-affinity","affinity":"positive","resources":"vm:110,vm:200"},
		{"type":"resource-affinity","affinity":"positive","resources":"vm:100,vm:110"}]`}
	expect(t, "two rules away", begin(t, "", "vmid:200", chain).judge(migrate+web+"target=pve3"), "guest 200 is protected")
}
