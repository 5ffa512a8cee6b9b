package mcptest

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

// NewTokenSecret is the secret of every token that Pveum makes.
const NewTokenSecret = "5d1c7a52-0b7e-4c36-9a41-de3000000003"

// Pveum plays a shell script of pveum commands on the cluster, as root would on a node.
func (c *Cluster) Pveum(t testing.TB, script string) {
	t.Helper()
	for line := range strings.Lines(script) {
		words, err := shlex.Split(line)
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		if len(words) > 0 {
			c.Sim.Update(func(state *sim.State) {
				if !pveum(&state.Access, words) {
					t.Errorf("a node would refuse: %s", line)
				}
			})
		}
	}
}

func pveum(access *sim.Access, words []string) bool {
	option := func(name string) []string {
		if index := slices.Index(words, name); index >= 0 && index+1 < len(words) {
			return strings.FieldsFunc(words[index+1], func(r rune) bool { return r == ',' })
		}
		return nil
	}
	if len(words) < 4 {
		return false
	}
	subject := words[3]
	role, roleExists := access.Roles[subject]
	switch strings.Join(words[:3], " ") {
	case "pveum role add":
		access.DefineRole(subject, option("--privs")...)
		return !roleExists && !strings.HasPrefix(strings.ToUpper(subject), "PVE")
	case "pveum role modify":
		access.DefineRole(subject, append(role, option("--privs")...)...)
		return roleExists && option("--append") != nil
	case "pveum user add":
		isNew := access.User(subject) == nil
		access.Users = append(access.Users, &sim.User{ID: subject})
		return isNew
	case "pveum user token":
		if subject != "add" || len(words) < 6 || access.User(words[4]) == nil {
			return false
		}
		access.AddToken(words[4]+"!"+words[5], NewTokenSecret).Separated = !slices.Contains(option("--privsep"), "0")
		return true
	case "pveum acl modify":
		for _, grantee := range append(option("--users"), option("--tokens")...) {
			for _, role := range option("--roles") {
				access.Grant(subject, grantee, role)
			}
		}
		return true
	case "pveum acl delete":
		before := len(access.ACL)
		access.ACL = slices.DeleteFunc(access.ACL, func(entry sim.ACLEntry) bool {
			return entry.Path == subject && slices.Contains(option("--roles"), entry.Role) &&
				slices.Contains(append(option("--users"), option("--tokens")...), entry.Subject)
		})
		return len(access.ACL) < before
	}
	return false
}
