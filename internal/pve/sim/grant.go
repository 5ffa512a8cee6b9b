package sim

import (
	"slices"
	"strings"
)

// AddGroup adds a group, or changes its comment.
func (a *Access) AddGroup(name, comment string) {
	put(&a.Groups, name, comment)
}

func (a *Access) hasGroup(name string) bool {
	_, ok := a.Groups[name]
	return ok
}

func (a *Access) membersOf(group string) []string {
	members := where(a.Users, func(u *User) bool { return slices.Contains(u.Groups, group) })
	return slices.Sorted(slices.Values(each(members, func(u *User) string { return u.ID })))
}

func listGroups(c *call) (any, error) {
	access, rows := &c.state.Access, []object{}
	for _, group := range sortedKeys(access.Groups) {
		if c.may("/access/groups/"+group, "User.Modify", "Sys.Audit", "Group.Allocate") {
			row := object{"groupid": group, "users": strings.Join(access.membersOf(group), ",")}
			setIf(row, "comment", access.Groups[group])
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func createGroup(c *call) (any, error) {
	if c.state.Access.hasGroup(c.text("groupid")) {
		return nil, fail("create group failed: group '%s' already exists", c.text("groupid"))
	}
	c.state.Access.AddGroup(c.text("groupid"), c.text("comment"))
	return nil, nil
}

var onGroup = on(func(c *call) (string, error) {
	group := c.text("groupid")
	return group, failIf(!c.state.Access.hasGroup(group), "group '%s' does not exist", group)
})

func readGroup(c *call, group string) (any, error) {
	row := object{"members": c.state.Access.membersOf(group)}
	setIf(row, "comment", c.state.Access.Groups[group])
	return row, nil
}

func updateGroup(c *call, group string) (any, error) {
	if c.has("comment") {
		c.state.Access.AddGroup(group, c.text("comment"))
	}
	return nil, nil
}

func deleteGroup(c *call, group string) (any, error) {
	access := &c.state.Access
	delete(access.Groups, group)
	access.forgetSubject("@" + group)
	for _, u := range access.Users {
		u.Groups = without(u.Groups, group)
	}
	return nil, nil
}

func createRole(c *call) (any, error) {
	name := c.text("roleid")
	if strings.HasPrefix(strings.ToUpper(name), "PVE") {
		return nil, badParam("roleid", "cannot use role ID starting with the (case-insensitive) 'PVE' namespace")
	}
	if _, exists := c.role(name); exists {
		return nil, fail("create role failed: role '%s' already exists", name)
	}
	return updateRole(c, name)
}

var onCustomRole = on(func(c *call) (string, error) {
	name := c.text("roleid")
	if _, special := c.builtinRoles()[name]; special {
		return "", fail("auto-generated role '%s' cannot be modified", name)
	}
	_, exists := c.role(name)
	return name, failIf(!exists, "role '%s' does not exist", name)
})

func updateRole(c *call, name string) (any, error) {
	privileges := c.list("privs")
	for _, privilege := range privileges {
		if !slices.Contains(c.builtinRoles()[administratorRole], privilege) {
			return nil, badParam("privs", "invalid format - invalid privilege '%s'", privilege)
		}
	}
	if c.flag("append") {
		privileges = append(privileges, c.state.Access.Roles[name]...)
	}
	slices.Sort(privileges)
	c.state.Access.DefineRole(name, slices.Compact(privileges)...)
	return nil, nil
}

func deleteRole(c *call, name string) (any, error) {
	access := &c.state.Access
	delete(access.Roles, name)
	access.ACL = slices.DeleteFunc(access.ACL, func(entry ACLEntry) bool { return entry.Role == name })
	return nil, nil
}

func listACL(c *call) (any, error) {
	rows := []object{}
	for _, entry := range c.state.Access.ACL {
		kind := "user"
		id, isGroup := strings.CutPrefix(entry.Subject, "@")
		if isGroup {
			kind = "group"
		} else if strings.Contains(id, "!") {
			kind = "token"
		}
		if c.may("/access", "Sys.Audit") || c.may(entry.Path, "Permissions.Modify") {
			rows = append(rows, object{"path": entry.Path, "type": kind, "ugid": id, "roleid": entry.Role, "propagate": bit(!entry.NoPropagate)})
		}
	}
	return rows, nil
}

// aclSubjects lists the request's users, tokens and groups, which must exist.
func (c *call) aclSubjects() ([]string, error) {
	subjects := slices.Concat(c.list("users"), c.list("tokens"))
	for _, id := range subjects {
		if _, exists := c.state.Access.subject(id); !exists {
			return nil, fail("ACL update failed: user '%s' does not exist", id)
		}
	}
	for _, group := range c.list("groups") {
		if !c.state.Access.hasGroup(group) {
			return nil, fail("ACL update failed: group '%s' does not exist", group)
		}
		subjects = append(subjects, "@"+group)
	}
	if len(subjects) == 0 {
		const why = "either 'users', 'groups' or 'tokens' is required."
		return nil, badParams(map[string]string{"users": why, "groups": why, "tokens": why})
	}
	return subjects, nil
}

// updateACL also succeeds in deleting an entry that does not exist.
func updateACL(c *call) (any, error) {
	subjects, err := c.aclSubjects()
	if err != nil {
		return nil, err
	}
	path, acl := "/"+strings.Trim(c.text("path"), "/"), slices.Clone(c.state.Access.ACL)
	for _, role := range c.list("roles") {
		if _, exists := c.role(role); !exists {
			return nil, fail("ACL update failed: role '%s' does not exist", role)
		}
		for _, subject := range subjects {
			acl = slices.DeleteFunc(acl, func(e ACLEntry) bool { return e.Path == path && e.Subject == subject && e.Role == role })
			if !c.flag("delete") {
				acl = append(acl, ACLEntry{Path: path, Subject: subject, Role: role, NoPropagate: !c.flagOr("propagate", true)})
			}
		}
	}
	c.state.Access.ACL = acl
	return nil, nil
}
