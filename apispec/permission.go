package apispec

import (
	"net/url"
	"slices"
	"strings"
)

// The kinds of Rule.
const (
	RuleAnd         = "and"
	RuleOr          = "or"
	RulePerm        = "perm"
	RulePermModify  = "perm-modify"
	RuleUserIDGroup = "userid-group"
	RuleUserIDParam = "userid-param"
)

const (
	rootUser   = "root@pam"
	groupsPath = "/access/groups"
)

// String words the rule, as in "VM.Audit on /vms/{vmid}". The nil rule, which Allows gives
// where no privilege would help, reads as the need to be root@pam.
func (r *Rule) String() string {
	if r == nil {
		return "a login as " + rootUser
	}
	switch r.Kind {
	case RuleAnd, RuleOr:
		parts := make([]string, len(r.Rules))
		for i, rule := range r.Rules {
			parts[i] = rule.String()
			if len(rule.Rules) > 1 {
				parts[i] = "(" + parts[i] + ")"
			}
		}
		return strings.Join(parts, ", "+r.Kind+" ")
	case RulePermModify:
		return "Permissions.Modify on " + r.Path
	case RuleUserIDGroup:
		return strings.Join(r.Privileges, " or ") + " on " + groupsPath + " or the user's groups"
	case RuleUserIDParam:
		if r.Argument == "self" {
			return "being that user"
		}
		return r.Argument + " on the user's realm"
	}
	joint := " and "
	if r.Any {
		joint = " or "
	}
	return strings.Join(r.Privileges, joint) + " on " + r.Path
}

// AllPrivileges lists the privileges that the rule and those below it name. The rule may be nil.
func (r *Rule) AllPrivileges() []string {
	if r == nil {
		return nil
	}
	names := slices.Clone(r.Privileges)
	for _, rule := range r.Rules {
		names = append(names, rule.AllPrivileges()...)
	}
	return names
}

// Allows reports whether user ("" for no login; a token's full id for a token) passes the
// check that Proxmox makes before the handler runs. has tells what the user holds.
//
// missing is what the user lacks, with concrete paths: a perm, userid-param or "or" rule.
// It is nil where no privilege would help. Rights over a user through one of that user's
// present groups are not seen, since the request does not name those groups.
func (p *Permission) Allows(has func(path, privilege string) bool, user string, params url.Values) (ok bool, missing *Rule) {
	switch {
	case user == rootUser, p != nil && p.User == "world":
		return true, nil
	case user == "" || p == nil:
		return false, nil
	case p.User == "all":
		return true, nil
	case p.Check == nil:
		return false, nil
	}
	return caller{has, user, params}.meets(p.Check)
}

type caller struct {
	has    func(path, privilege string) bool
	user   string
	params url.Values
}

func (c caller) meets(r *Rule) (ok bool, missing *Rule) {
	switch r.Kind {
	case RuleAnd:
		for _, rule := range r.Rules {
			if ok, missing := c.meets(rule); !ok {
				return false, missing
			}
		}
		return true, nil
	case RuleOr:
		return c.meetsOne(r.Rules)
	case RulePerm:
		if r.RequireParam != "" && !c.params.Has(r.RequireParam) {
			return false, nil
		}
		if r.Any {
			return c.holdsAny(c.fill(r.Path), r.Privileges...)
		}
		return c.holdsAll(c.fill(r.Path), r.Privileges)
	case RulePermModify:
		return c.mayGrant(c.fill(r.Path))
	case RuleUserIDGroup:
		return c.managesUser(r)
	case RuleUserIDParam:
		subject := c.params.Get("userid")
		if r.Argument != "self" {
			return c.holdsAny("/access/realm/"+subject[strings.LastIndex(subject, "@")+1:], r.Argument)
		}
		if subject == c.user {
			return true, nil
		}
		return false, r
	}
	return false, nil
}

func (c caller) meetsOne(rules []*Rule) (bool, *Rule) {
	var ways []*Rule
	for _, rule := range rules {
		ok, missing := c.meets(rule)
		if ok {
			return true, nil
		}
		if missing != nil {
			ways = append(ways, missing)
		}
	}
	if len(ways) == 0 {
		return false, nil
	}
	return false, &Rule{Kind: RuleOr, Rules: ways}
}

func (c caller) holdsAll(aclPath string, privileges []string) (bool, *Rule) {
	lacking := slices.DeleteFunc(slices.Clone(privileges), func(privilege string) bool { return c.has(aclPath, privilege) })
	if len(lacking) == 0 {
		return true, nil
	}
	return false, &Rule{Kind: RulePerm, Path: aclPath, Privileges: lacking}
}

func (c caller) holdsAny(aclPath string, privileges ...string) (bool, *Rule) {
	if slices.ContainsFunc(privileges, func(privilege string) bool { return c.has(aclPath, privilege) }) {
		return true, nil
	}
	return false, &Rule{Kind: RulePerm, Path: aclPath, Privileges: privileges, Any: true}
}

// mayGrant lets those who may create a guest, storage or pool also give rights on it.
func (c caller) mayGrant(aclPath string) (bool, *Rule) {
	const modify = "Permissions.Modify"
	switch {
	case strings.HasPrefix(aclPath, "/vms/"):
		return c.holdsAny(aclPath, modify, "VM.Allocate")
	case strings.HasPrefix(aclPath, "/storage/"):
		return c.holdsAny(aclPath, modify, "Datastore.Allocate")
	case strings.HasPrefix(aclPath, "/pool/"):
		return c.holdsAny(aclPath, modify, "Pool.Allocate")
	}
	return c.holdsAny(aclPath, modify)
}

func (c caller) managesUser(r *Rule) (bool, *Rule) {
	groups := SplitList(strings.Join(c.params["groups"], ","))
	if ok, missing := c.holdsAny(groupsPath, r.Privileges...); ok || r.Argument != "create" || len(groups) == 0 {
		return ok, missing
	}
	for _, group := range groups {
		if ok, missing := c.holdsAny(groupsPath+"/"+group, r.Privileges...); !ok {
			return false, missing
		}
	}
	return true, nil
}

// fill puts the request's values into an ACL path. An absent value leaves the parent path.
func (c caller) fill(template string) string {
	parts := segments(template)
	for i, part := range parts {
		if name, ok := placeholder(part); ok {
			parts[i] = c.params.Get(name)
		}
	}
	return "/" + strings.Join(segments(strings.Join(parts, "/")), "/")
}

// String words what Proxmox asks of a caller. It takes a nil permission.
func (p *Permission) String() string {
	switch {
	case p == nil:
		return "root@pam only, not a token"
	case len(p.Further) > 0:
		return p.withFurther()
	case p.Check == nil && p.Partial:
		return "depends on the objects concerned"
	case p.Check == nil:
		return "any login"
	case p.Partial:
		return p.Check.String() + "; some parameters need more"
	}
	return p.Check.String()
}

// withFurther names the conditional privileges without their conditions, which would fill a page.
func (p *Permission) withFurther() string {
	text := "any login"
	if p.Check != nil {
		text = p.Check.String()
	}
	var further []string
	for _, need := range p.Further {
		check := need.Check
		if len(check.Rules) > 0 {
			check = check.Rules[0]
		}
		further = append(further, check.Privileges[0])
	}
	slices.Sort(further)
	return text + "; in some cases " + strings.Join(slices.Compact(further), ", ")
}
