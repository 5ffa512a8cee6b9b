package fence_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestAFactThatCannotBeReadRefuses(t *testing.T) {
	const (
		settings = "/nodes/pve1/qemu/100/config"
		onVMs    = "/access/permissions?path=/vms"
		onLive   = "/access/permissions?path=/pool/live"
		onLocal  = "/access/permissions?path=/storage/local"
		group    = "DELETE /cluster/firewall/groups/{group} group=www"
		alias    = "DELETE /cluster/firewall/aliases/{name} name=lobby"
		down     = "No route to host"
	)
	for _, test := range []struct {
		protect, request string
		changes          replies
		want             string
	}{
		{"tag:prod", start + web, replies{settings: errNodeDown}, down},
		{"tag:prod", start + web, replies{settings: errForbidden}, "Permission check failed"},
		{"tag:prod", start + web, replies{settings: `{}`}, "came incomplete"},
		{"tag:prod", start + web, replies{settings: `null`}, "not what Proxmox sends"},
		{"node:pve3", start + web, replies{guestList: errNodeDown}, down},
		{"node:pve3", start + web, replies{guestList: `{}`}, "not what Proxmox sends"},
		{"node:pve3", start + web, replies{guestList: `[{"vmid":100,"type":"qemu"}]`}, "without an id or a node"},
		{"node:pve3", start + web, replies{guestList: `[]`, "/cluster/nextid?vmid=100": errIDTaken}, "guest 100 exists, but the credentials lack VM.Audit"},
		{"node:pve3", start + web, replies{guestList: `[]`, "/cluster/nextid?vmid=100": errNodeDown}, down},
		{"pool:live", start + web, replies{onLive: `{}`}, "lack Pool.Audit on /pool/live"},
		{"pool:live", start + web, replies{onLive: errNodeDown}, down},
		{"vmid:200", stopAll + "node=pve1", replies{onVMs: `{}`}, "lack VM.Audit on /vms"},
		{"vmid:200", stopAll + "node=pve1", replies{onVMs: `{"/vms":{"VM.Audit":0}}`}, "lack VM.Audit on /vms"}, // It does not propagate.
		{"vmid:200", stopAll + "node=pve1", replies{"/nodes": errNodeDown}, down},
		{"vmid:200", stopAll + "node=pve1", replies{"/nodes": `[{"node":"pve1"},{"node":null}]`}, "a node without a name"},
		{"node:pve3", start + web, replies{guestList: `[{"vmid":100,"type":"qemu","node":"pve1"},7]`}, "without an id or a node"},
		{"vmid:200", stopAll + "node=pve1", replies{guestList: errNodeDown}, down},
		{"vmid:200", backup + "node=pve2 pool=lab", replies{"/access/permissions?path=/pool/lab": `{"/pool/lab":{"Pool.Audit":1}}`}, "lack VM.Audit on /pool/lab"},
		{"vmid:200", prune + "node=pve1 storage=local", replies{onLocal: `{"/storage/local":{"Datastore.AllocateSpace":1}}`}, "lack Datastore.Allocate on /storage/local"},
		{"vmid:200", prune + "node=pve1 storage=local", replies{onLocal: errNodeDown}, down},
		{"vmid:201", "DELETE /storage/{storage} storage=local", replies{"/nodes/pve2/storage/local/content": errNodeDown}, down},
		{"vmid:200", "DELETE /storage/{storage} storage=nas", replies{"/cluster/resources?type=storage": `[]`}, "no node has the storage nas enabled"},
		{"vmid:200", "DELETE /cluster/backup/{id} id=dev", replies{"/cluster/backup/dev": errForbidden}, "Permission check failed"},
		{"vmid:200", create + "node=pve1 vmid=150 force=1", replies{"/cluster/nextid?vmid=150": errIDTaken}, "guest 150 exists"},
		{"tag:prod", create + "node=pve1 vmid=150 archive=pbs:backup/vm/100/new", replies{"/nodes/pve1/vzdump/extractconfig?volume=pbs:backup/vm/100/new": errNodeDown}, down},
		{"vmid:200", migrate + web + "target=pve3", replies{"/cluster/ha/rules": errForbidden}, "Permission check failed"},
		{"vmid:200", migrate + "node=pve1 vmid=102 target=pve3", replies{"/cluster/ha/rules": errNodeDown}, down},
		{"vmid:200", "DELETE /cluster/ha/groups/{group} group=front", replies{"/cluster/ha/resources": errNodeDown}, down},
		{"vmid:200", "DELETE /cluster/ha/rules/{rule} rule=web", replies{"/cluster/ha/rules/web": errNodeDown}, down},
		{"node:pve3", "PUT /cluster/ha/resources/{sid} sid=vm:100 group=front", replies{"/cluster/ha/groups/front": errNodeDown}, down},
		{"vmid:200", group, replies{"/nodes/pve2/qemu/200/firewall/rules": errNodeDown}, down},
		{"tag:prod", group, replies{settings: errNodeDown}, down},
		{"vmid:200", alias, replies{"/cluster/firewall/ipset": errNodeDown}, down},
		{"vmid:200", alias, replies{"/cluster/firewall/groups/sql": errNodeDown}, down},
	} {
		what := fmt.Sprint(test.request, " with ", test.changes)
		expect(t, test.request, begin(t, "", test.protect, nil).judge(test.request), "")
		err := begin(t, "", test.protect, test.changes).judge(test.request)
		expect(t, what, err, "cannot be checked, so nothing is sent")
		expect(t, what, err, test.want)
	}
}

func TestAScopeRefusesWhatItCannotSee(t *testing.T) {
	expect(t, "its node is down", begin(t, "tag:dev", "", replies{"/nodes/pve1/qemu/100/config": errNodeDown}).judge(start+web), "cannot be checked")
	expect(t, "it may be no template", begin(t, "vmid:150", "", replies{"/nodes/pve3/qemu/900/config": errNodeDown}).judge(clone+"node=pve3 vmid=900 newid=150"), "cannot be checked")
}

func TestAFactThatDoesNotMatterIsNotMissed(t *testing.T) {
	down := replies{"/nodes/pve1/qemu/100/config": errNodeDown}
	for _, test := range []struct {
		why, scope, protect, request string
		changes                      replies
	}{
		{"no entry looks at names or tags", "pool:lab", "node:pve3,vmid:200", start + web, down},
		{"the id settles it", "tag:dev,vmid:100", "", start + web, down},
		{"version 8 has no HA rules", "", "vmid:200", migrate + web + "target=pve3", replies{"/cluster/ha/rules": errVersion8}},
		{"no rule can name a guest outside HA", "", "vmid:200", migrate + "node=pve1 vmid=102 target=pve3", replies{"/cluster/ha/rules": errForbidden}},
		{"the node does not matter", "tag:dev", "", start + "node=localhost vmid=100", nil},
	} {
		expect(t, test.why, begin(t, test.scope, test.protect, test.changes).judge(test.request), "")
	}
}

func TestARequestThatDoesNotTellWhatItTouchesIsRefused(t *testing.T) {
	for request, want := range map[string]string{
		stopAll + "node=localhost":                      "lists no node localhost, only pve1, pve2, pve3",
		"PUT /nodes/{node}/time node=localhost":         "lists no node localhost",
		migrate + web + "target=pve3.example.org":       "lists no node pve3.example.org",
		stopAll + "node=pve1 vms=100,web":               `"web" is not a guest's id`,
		backup + "node=pve1 exclude=0":                  `"0" is not a guest's id`,
		create + "node=pve1":                            "vmid does not name one guest",
		clone + web + "newid=150,151":                   "newid does not name one guest",
		stopTask + "node=pve1 upid=UPID":                "cannot be checked",
		remove + "volume=lvm:data":                      "does not tell which guest",
		remove + "volume=local:backup/copy.vma":         "does not tell which guest",
		remove + "volume=local:iso/../200/disk.raw":     "does not tell which guest",
		configure + web + "scsi1=lvm:data":              "does not tell which guest",
		configure + web + "scsi1=lvm:0,import-from=x:y": "does not tell which guest",
	} {
		expect(t, request, begin(t, "", "node:pve3", nil).judge(request), want)
	}
}

func TestEachWriteIsJudgedOnFactsOfItsOwn(t *testing.T) {
	const settings = "/nodes/pve1/qemu/100/config"
	c := begin(t, "", "tag:prod", nil)
	expect(t, "at first", c.judge(stopAll+"node=pve1"), "")
	c.cluster[settings] = `{"digest":"e","tags":"prod"}`
	expect(t, "on the same facts", c.judge(stopAll+"node=pve1"), "")
	c.nextWrite()
	expect(t, "after someone has tagged it", c.judge(stopAll+"node=pve1"), "guest 100 is protected")
	for read, want := range map[string]int{settings: 2, guestList: 2, "/nodes": 1, "/access/permissions?path=/vms": 1} {
		if c.reads[read] != want {
			t.Errorf("%s was read %d times, want %d", read, c.reads[read], want)
		}
	}
}

func TestAGuestIsFollowedToAnotherNode(t *testing.T) {
	c := begin(t, "", "tag:prod", nil)
	expect(t, "at first", c.judge("DELETE /cluster/replication/{id} id=100-0"), "")
	maps.Copy(c.cluster, replies{
		guestList:                     `[{"vmid":100,"type":"qemu","node":"pve3"}]`,
		"/nodes/pve1/qemu/100/config": errMissing,
		"/nodes/pve3/qemu/100/config": `{"digest":"e","tags":"prod"}`,
	})
	c.nextWrite()
	expect(t, "after the move", c.judge("DELETE /cluster/replication/{id} id=100-0"), "guest 100 is protected")
}

func TestALostReadOfTheRightsCostsOneWrite(t *testing.T) {
	const rights = "/access/permissions?path=/vms"
	c := begin(t, "", "vmid:200", replies{rights: errNodeDown})
	expect(t, "the first", c.judge(stopAll+"node=pve1"), "cannot be checked")
	c.cluster[rights] = lab[rights]
	c.nextWrite()
	expect(t, "the second", c.judge(stopAll+"node=pve1"), "")
}

func TestADryRunJudgesEachStepOnThoseBefore(t *testing.T) {
	const copied = "node=pve1 vmid=150 "
	c := begin(t, "tag:dev", "", nil)
	for _, step := range []struct{ request, want string }{
		{start + copied, "guest 150 is outside"},
		{create + copied + "tags=other", "guest 150 would then be outside"},
		{start + copied, "guest 150 is outside"},
		{clone + web + "newid=150", ""},
		{configure + copied + "cores=2", ""},
		{configure + copied + "tags=other", "guest 150 would then be outside"},
		{stopAll + "node=pve1 vms=100,150", ""},
	} {
		expect(t, step.request, c.planStep(step.request), step.want)
	}
	expect(t, "the planned guest", c.guests(150)[150], "")

	c = begin(t, "tag:dev,name:keep", "", nil)
	expect(t, "without the name", c.judge(configure+web+"delete=tags"), "would then be outside")
	expect(t, "naming it", c.planStep(configure+web+"name=keep"), "")
	expect(t, "with the planned name", c.judge(configure+web+"delete=tags"), "")
}

func TestGuestsGivesEachItsOwnReason(t *testing.T) {
	fenced := begin(t, "tag:dev,tag:sql", "vmid:200", replies{"/nodes/pve2/qemu/110/config": errNodeDown}).guests(200, 100, 110, 201, 101)
	for id, want := range map[int]string{100: "", 101: "", 110: "cannot be checked", 200: "guest 200 is protected", 201: "guest 201 is outside"} {
		expect(t, fmt.Sprint(id), fenced[id], want)
	}
	if len(fenced) != 3 {
		t.Errorf("got %v", fenced)
	}
	if fenced := begin(t, "", "", nil).guests(200); len(fenced) > 0 {
		t.Errorf("without fences: %v", fenced)
	}
}

func TestManyGuestsAreReadFromTheirNodesList(t *testing.T) {
	const first, second = `{"vmid":301,"name":"a"},{"vmid":302,"name":"b","tags":"dev"},`, `{"vmid":303,"name":"c"}`
	all := []int{301, 302, 303, 304}
	for _, test := range []struct {
		why, kind, protect string
		list               any
		fenced             []int
		settingsRead       int
	}{
		{"the list has the tags", "qemu", "tag:dev", `[` + first + second + `,{"vmid":304,"name":"d"}]`, []int{302}, 0},
		{"a VM's made-up name is none", "qemu", "name:VM", `[` + first + second + `,{"vmid":304,"name":"VM 304"}]`, nil, 0},
		{"a container's may be its own", "lxc", "name:own", `[` + first + second + `,{"vmid":304,"name":"CT304"}]`, []int{304}, 1},
		{"a guest is missing", "qemu", "name:own", `[` + first + second + `]`, []int{304}, 1},
		{"a row has no name", "qemu", "name:own", `[` + first + second + `,{"vmid":304}]`, []int{304}, 1},
		{"the list is declined", "qemu", "name:own", errForbidden, all, 4},
		{"the node is down", "qemu", "name:other", errNodeDown, all, 0},
		{"the ids settle it", "qemu", "vmid:301-304,tag:dev", errForbidden, all, 0},
	} {
		changes := replies{"/nodes/pve1/" + test.kind: test.list}
		var rows []string
		for _, id := range all {
			rows = append(rows, fmt.Sprintf(`{"vmid":%d,"type":%q,"node":"pve1"}`, id, test.kind))
			changes[fmt.Sprintf("/nodes/pve1/%s/%d/config", test.kind, id)] = `{"digest":"d","name":"own"}`
		}
		changes[guestList] = "[" + strings.Join(rows, ",") + "]"
		c := begin(t, "", test.protect, changes)
		fenced, settingsRead := slices.Sorted(maps.Keys(c.guests(all...))), 0
		for read, times := range c.reads {
			if strings.HasSuffix(read, "/config") {
				settingsRead += times
			}
		}
		if !slices.Equal(fenced, test.fenced) || settingsRead != test.settingsRead {
			t.Errorf("%s: %v are fenced after %d reads of settings, want %v after %d", test.why, fenced, settingsRead, test.fenced, test.settingsRead)
		}
	}
}
