package sim

import (
	"net/http"
	"path"
	"slices"
	"strings"
)

const (
	audit  = "Datastore.Audit"
	backup = "Datastore.Backup"
	modify = "Datastore.Modify"
	verify = "Datastore.Verify"
)

// Grant gives a user or a token a role on a path, and on those below it.
type Grant struct{ Path, To, Role string }

var roles = map[string][]string{
	"Admin":           {audit, backup, modify, verify, "Datastore.Read", "Datastore.Prune", "Datastore.Allocate", "Remote.Audit", "Sys.Audit", "Sys.Modify", "Tape.Audit"},
	"Audit":           {audit, "Sys.Audit"},
	"DatastoreAdmin":  {audit, backup, modify, verify, "Datastore.Read", "Datastore.Prune"},
	"DatastoreAudit":  {audit},
	"DatastoreBackup": {backup},
	"DatastoreReader": {audit, verify, "Datastore.Read"},
	"RemoteAudit":     {"Remote.Audit"},
}

// AddToken adds a token, and gives both it and its user roles: paths and roles in turn.
func (s *State) AddToken(id, secret string, grants ...string) {
	s.Tokens[id] = secret
	user, _, _ := strings.Cut(id, "!")
	for pair := range slices.Chunk(grants, 2) {
		s.ACL = append(s.ACL, Grant{pair[0], user, pair[1]}, Grant{pair[0], id, pair[1]})
	}
}

// granted goes by the deepest path that has an entry for someone, which replaces those above it.
func (s *State) granted(to, aclPath string) (privileges []string) {
	for at := path.Clean(aclPath); ; at = path.Dir(at) {
		found := false
		for _, grant := range s.ACL {
			if grant.To == to && grant.Path == at {
				privileges, found = append(privileges, roles[grant.Role]...), true
			}
		}
		if found || at == "/" {
			return privileges
		}
	}
}

// privileges are those that both the token and its user have.
func (c *call) privileges(aclPath string) []string {
	user, _, _ := strings.Cut(c.token, "!")
	ofUser := c.granted(user, aclPath)
	return slices.DeleteFunc(c.granted(c.token, aclPath), func(privilege string) bool { return !slices.Contains(ofUser, privilege) })
}

func (c *call) holds(aclPath string, anyOf ...string) bool {
	return slices.ContainsFunc(c.privileges(aclPath), func(privilege string) bool { return slices.Contains(anyOf, privilege) })
}

func storePath(store, namespace string) string { return path.Join("/datastore", store, namespace) }

// reaches says that the token has some right on a datastore or in one of its namespaces.
func (c *call) reaches(d *Datastore) bool {
	return slices.ContainsFunc(append([]string{""}, d.Namespaces...), func(ns string) bool { return c.holds(storePath(d.Name, ns), audit, backup, modify) })
}

// ownOnly says that the token lacks the full right in the request's namespace, and may only work on its own groups there.
func (c *call) ownOnly(full string) (bool, error) {
	switch aclPath := storePath(c.Get("store"), c.Get("ns")); {
	case c.holds(aclPath, full):
		return false, nil
	case c.holds(aclPath, backup):
		return true, nil
	default:
		return false, &failure{http.StatusForbidden, "permission check failed - missing " + full + "|" + backup + " on " + aclPath}
	}
}

func listPermissions(c *call) (any, error) {
	paths := []string{"/", "/access", "/datastore", "/remote", "/system"}
	for _, grant := range c.ACL {
		for at := grant.Path; at != "/"; at = path.Dir(at) {
			paths = append(paths, at)
		}
	}
	listed := map[string]Row{}
	for _, aclPath := range paths {
		for _, privilege := range c.privileges(aclPath) {
			if listed[aclPath] == nil {
				listed[aclPath] = Row{}
			}
			listed[aclPath][privilege] = true
		}
	}
	return listed, nil
}
