package security

import (
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

func member(id, groups string) user {
	return user{ID: client.Text(id), Enabled: new(client.Bool(true)), Groups: new(client.Text(groups))}
}

// aclOf reads entries written as "path grantee role", with an @ before a group, and "here" after one that does not propagate.
func aclOf(lines string) (acl []entry) {
	for line := range strings.SplitSeq(lines, ";") {
		words := strings.Fields(line)
		e := entry{Path: client.Text(words[0]), Kind: "user", Grantee: client.Text(words[1]), Role: client.Text(words[2]), Propagate: len(words) == 3}
		if group, isGroup := strings.CutPrefix(words[1], "@"); isGroup {
			e.Kind, e.Grantee = "group", client.Text(group)
		}
		acl = append(acl, e)
	}
	return acl
}

func TestWhoAdministers(t *testing.T) {
	ana := member("ana@pve", "a,b")
	d := directory{
		users: []user{ana, member("ben@pve", "helpers"), member("eve@pve", "chiefs")},
		roles: []role{{"Admin", "Permissions.Modify,User.Modify"}, {"Users", "User.Modify"}, {"Host", "Sys.Modify"}, {"Rest", "VM.Allocate,Datastore.Allocate"}, {"Look", "Sys.Audit"}},
	}
	for acl, want := range map[string]string{
		"/ ana@pve Admin here":                            "Admin on /",
		"/ @a Admin; / @b Look":                           "Admin on / by group a",
		"/ @a Admin; / @b NoAccess":                       "",
		"/ @a NoAccess; / ana@pve Admin":                  "Admin on /",
		"/ @a Admin; / ana@pve Look":                      "",
		"/ @a Admin; / ana@pve Look here":                 "Admin on / by group a, with User.Modify",
		"/ @a Admin; /vms ana@pve NoAccess":               "Admin on / by group a",
		"/ @c Admin":                                      "",
		"/vms ana@pve Admin":                              "",
		"/access ana@pve Users":                           "Users on /access, with User.Modify",
		"/access ana@pve Users here":                      "",
		"/ ana@pve Users; /access @a Look":                "",
		"/ ana@pve Host; / ana@pve Rest":                  "Host on /",
		"/ ana@pve Host; / ana@pve Rest here":             "",
		"/ @a Host; / @b Rest; /vms @a Look":              "",
		"/access/groups/chiefs ana@pve Users":             "",
		"/ eve@pve Admin; /access/groups/chiefs @a Users": "Users on /access/groups/chiefs by group a, with User.Modify",
		"/ eve@pve Admin; /access/groups/chiefs ben@pve Users; /access/groups/helpers ana@pve Users": "Users on /access/groups/helpers, with User.Modify",
	} {
		d.acl = aclOf(acl)
		if got := newPowers(d, time.Now()).administers(ana.grantee()); got != want {
			t.Errorf("%s: through %q, want %q", acl, got, want)
		}
	}
}
