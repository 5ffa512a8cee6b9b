package security

import (
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// The privileges with which their holder can come by any other.
const (
	modifyPermissions = "Permissions.Modify"
	modifyUsers       = "User.Modify"
)

const noAccess = "NoAccess"

// grantee is a user with their groups, or a token, which is in none.
type grantee struct {
	id     string
	groups []string
}

func (u user) grantee() grantee { return grantee{string(u.ID), u.groups()} }

func (g grantee) named(e entry) bool { return e.Kind != "group" && string(e.Grantee) == g.id }

func (g grantee) inGroup(e entry) bool {
	return e.Kind == "group" && slices.Contains(g.groups, string(e.Grantee))
}

// need is a privilege on a path. A path that ends in /* stands for any object below it without an entry of its own.
type need struct{ path, privilege string }

// powers works out rights as Proxmox does, on paths that no pool reaches.
type powers struct {
	byPath     map[string][]entry
	privileges map[string][]string
	// ways each make an administrator of one who meets all its needs. The plainest comes first.
	ways [][]need
}

func newPowers(d directory, now time.Time) powers {
	p := powers{byPath: map[string][]entry{}, privileges: map[string][]string{}, ways: [][]need{
		{{"/", modifyPermissions}},
		{{"/", "Sys.Modify"}, {"/vms/*", "VM.Allocate"}, {"/storage/*", "Datastore.Allocate"}},
		// Who may change every user may make a token for root@pam, and who may grant rights here may grant that.
		{{"/access/groups", modifyUsers}},
		{{"/access/groups", modifyPermissions}},
		{{"/access", modifyPermissions}},
	}}
	for _, e := range d.acl {
		p.byPath[string(e.Path)] = append(p.byPath[string(e.Path)], e)
	}
	for _, r := range d.roles {
		p.privileges[string(r.ID)] = apispec.SplitList(string(r.Privileges))
	}
	// Who may change the members of a group may make a token for an administrator among them, who may in turn be in other groups.
	reached := map[string]bool{}
	for grown := true; grown; {
		grown = false
		for _, u := range d.users {
			fresh := those(u.groups(), func(group string) bool { return !reached[group] })
			if len(fresh) == 0 || u.barred(now) != "" || p.administers(u.grantee()) == "" {
				continue
			}
			for _, group := range fresh {
				reached[group], grown = true, true
				p.ways = append(p.ways, []need{{"/access/groups/" + group, modifyUsers}}, []need{{"/access/groups/" + group, modifyPermissions}})
			}
		}
	}
	return p
}

// inForce gives the entries that count on a path: those of the deepest level that has any which reach it.
// On one level a grantee's own replace those of their groups. NoAccess among them cancels all.
func (p powers) inForce(who grantee, path string) (entries []entry) {
	segments := strings.Split(strings.TrimSuffix(path, "/"), "/")
	for depth := range segments {
		level := "/" + strings.Join(segments[1:depth+1], "/")
		reaching := those(p.byPath[level], func(e entry) bool { return level == path || bool(e.Propagate) })
		if own := those(reaching, who.named); len(own) > 0 {
			entries = own
		} else if ofGroups := those(reaching, who.inGroup); len(ofGroups) > 0 {
			entries = ofGroups
		}
	}
	if slices.ContainsFunc(entries, func(e entry) bool { return e.Role == noAccess }) {
		return nil
	}
	return entries
}

// meets words the entry that gives the grantee the first of the needs. It is empty unless all are met.
func (p powers) meets(who grantee, needs []need) (through string) {
	if who.id == rootUser {
		return "built in"
	}
	for _, n := range slices.Backward(needs) {
		giving := those(p.inForce(who, n.path), func(e entry) bool { return slices.Contains(p.privileges[string(e.Role)], n.privilege) })
		if len(giving) == 0 {
			return ""
		}
		// Proxmox lists entries in no order.
		through = slices.MinFunc(giving, func(a, b entry) int { return strings.Compare(a.String(), b.String()) }).String()
		if n.path != "/" {
			through += ", with " + n.privilege
		}
	}
	return through
}

func (e entry) String() string {
	text := string(e.Role + " on " + e.Path)
	if e.Kind == "group" {
		text += " by group " + string(e.Grantee)
	}
	return text
}

// administers says through what a user is an administrator, or can become one unaided. It is empty for any other.
func (p powers) administers(who grantee) string {
	for _, needs := range p.ways {
		if through := p.meets(who, needs); through != "" {
			return through
		}
	}
	return ""
}

// tokenAdministers is administers for a token. A separated one holds only what both it and its user are granted.
func (p powers) tokenAdministers(u user, t token) bool {
	return slices.ContainsFunc(p.ways, func(needs []need) bool {
		return p.meets(u.grantee(), needs) != "" && (!bool(t.Separated) || p.meets(grantee{id: u.tokenID(t)}, needs) != "")
	})
}
