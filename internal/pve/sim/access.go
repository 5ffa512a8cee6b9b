package sim

import (
	"cmp"
	"strings"
)

func listPermissions(c *call) (any, error) {
	id := cmp.Or(c.text("userid"), c.caller.id)
	if err := c.requireIf(!c.owns(id), "/access", "Sys.Audit"); err != nil {
		return nil, err
	}
	who, ok := c.state.Access.subject(id)
	if !ok {
		return nil, fail("no such user ('%s')", id)
	}
	if path := c.text("path"); path != "" {
		return object{path: c.privilegesOn(who, path)}, nil
	}
	permissions := object{}
	for _, path := range c.state.aclPaths() {
		if held := c.privilegesOn(who, path); len(held) > 0 {
			permissions[path] = held
		}
	}
	return permissions, nil
}

// aclPaths lists the paths on which rights may differ: the top level, each ACL's, and the members of pools.
func (s *State) aclPaths() []string {
	paths := []string{"/", "/access", "/access/groups", "/nodes", "/pool", "/sdn", "/storage", "/vms"}
	for _, entry := range s.Access.ACL {
		paths = append(paths, entry.Path)
	}
	for _, g := range s.Guests {
		if g.Pool != "" {
			paths = append(paths, g.aclPath())
		}
	}
	for _, pool := range s.Pools {
		for _, storage := range pool.Storages {
			paths = append(paths, "/storage/"+storage)
		}
	}
	return paths
}

func listRoles(c *call) (any, error) {
	var rows []object
	for special, roles := range []map[string][]string{c.state.Access.Roles, c.builtinRoles()} {
		for _, name := range sortedKeys(roles) {
			rows = append(rows, object{"roleid": name, "privs": strings.Join(roles[name], ","), "special": special})
		}
	}
	return rows, nil
}

func readRole(c *call) (any, error) {
	privileges, ok := c.role(c.text("roleid"))
	if !ok {
		return nil, fail("role '%s' does not exist", c.text("roleid"))
	}
	role := object{}
	for _, privilege := range privileges {
		role[privilege] = 1
	}
	return role, nil
}
