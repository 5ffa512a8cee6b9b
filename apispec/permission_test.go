package apispec

import (
	"slices"
	"strings"
	"testing"
)

func TestAllows(t *testing.T) {
	const (
		allowed = "allowed"
		start   = "POST /nodes/{node}/qemu/{vmid}/status/start"
		clone   = "POST /nodes/{node}/qemu/{vmid}/clone"
		execute = "POST /nodes/{node}/execute"
		ann     = "ann@pve"
	)
	for _, test := range []struct{ id, user, params, holds, want string }{
		{"GET /access/domains", "", "", "", allowed},
		{"GET /version", ann, "", "", allowed},
		{"GET /version", "", "", "", "a login as root@pam"},
		{execute, "root@pam", "", "", allowed},
		{execute, "root@pam!token", "", "", "a login as root@pam"},
		{start, ann, "vmid=100", "/vms/100:VM.PowerMgmt", allowed},
		{start, ann, "vmid=101", "/vms/100:VM.PowerMgmt", "VM.PowerMgmt on /vms/101"},
		{clone, ann, "vmid=100&newid=101", "", "VM.Clone on /vms/100"},
		{clone, ann, "vmid=100&newid=101", "/vms/100:VM.Clone /pool:VM.Allocate", "VM.Allocate on /vms/101"},
		{clone, ann, "vmid=100&newid=101&pool=lab", "/vms/100:VM.Clone", "VM.Allocate on /vms/101, or VM.Allocate on /pool/lab"},
		{clone, ann, "vmid=100&newid=101&pool=lab", "/vms/100:VM.Clone /pool/lab:VM.Allocate", allowed},
		{"PUT /access/acl", ann, "path=//vms/100/", "/vms/100:VM.Allocate", allowed},
		{"PUT /access/acl", ann, "path=/", "/:VM.Allocate", "Permissions.Modify on /"},
		{"GET /access/users/{userid}/token", ann, "userid=ann@pve", "", allowed},
		{"GET /access/users/{userid}/token", ann, "userid=bob@pve", "", "being that user, or User.Modify on /access/groups"},
		{"POST /access/users", ann, "userid=a@b@pve", "", "Realm.AllocateUser on /access/realm/pve"},
		{"POST /access/users", ann, "userid=b@pve&groups=x,y", "/access/realm/pve:Realm.AllocateUser /access/groups/x:User.Modify", "User.Modify on /access/groups/y"},
		{"POST /access/users", ann, "userid=b@pve&groups=x", "/access/realm/pve:Realm.AllocateUser /access/groups/x:User.Modify", allowed},
	} {
		has := func(path, privilege string) bool {
			return slices.Contains(strings.Fields(test.holds), path+":"+privilege)
		}
		got := allowed
		if ok, missing := operation(t, test.id).Permission.Allows(has, test.user, values(test.params)); !ok {
			got = missing.String()
		}
		if got != test.want {
			t.Errorf("%s %s as %q: got %q, want %q", test.id, test.params, test.user, got, test.want)
		}
	}
}

func TestRuleStringBracketsNestedRules(t *testing.T) {
	const want = "VM.Clone on /vms/{vmid}, and (VM.Allocate on /vms/{newid}, or VM.Allocate on /pool/{pool})"
	if got := operation(t, "POST /nodes/{node}/qemu/{vmid}/clone").Permission.Check.String(); got != want {
		t.Errorf("got %q", got)
	}
}
