package sim

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Access holds users and their rights.
type Access struct {
	Users []*User
	// Groups maps each group to its comment. Members name their groups.
	Groups map[string]string
	// Roles maps custom roles to their privileges. The built-in ones follow the version.
	Roles map[string][]string
	ACL   []ACLEntry
}

// User is an account, such as bot@pve.
type User struct {
	ID, Password string
	// TOTP is the code of a second factor, where there is one.
	TOTP     string
	Factors  []Factor
	Lockout  Lockout
	Groups   []string
	Disabled bool
	Expires  time.Time
	// Settings holds email, comment, keys and the like.
	Settings Settings
	Tokens   []*Token
}

// Token is an API token of a user.
type Token struct {
	Name, Secret, Comment string
	// Separated limits it to what is granted to both the token and its user.
	Separated bool
	Expires   time.Time
}

// ACLEntry grants a role on a path.
type ACLEntry struct {
	Path string
	// Subject is user@realm, user@realm!token or @group.
	Subject     string
	Role        string
	NoPropagate bool
}

// User finds a user, or nil.
func (a *Access) User(id string) *User {
	return find(a.Users, func(u *User) bool { return u.ID == id })
}

// Token finds one of the user's tokens, or nil.
func (u *User) Token(name string) *Token {
	return find(u.Tokens, func(t *Token) bool { return t.Name == name })
}

// AddToken adds the token user@realm!name, and its user if that is new. The token has its user's rights
// until Separated is set. The result can be changed until the next request.
func (a *Access) AddToken(id, secret string) *Token {
	userID, name, _ := strings.Cut(id, "!")
	user := a.User(userID)
	if user == nil {
		user = &User{ID: userID}
		a.Users = append(a.Users, user)
	}
	token := &Token{Name: name, Secret: secret}
	user.Tokens = append(user.Tokens, token)
	return token
}

// Grant gives a subject a role on a path and all below it.
func (a *Access) Grant(path, subject, role string) {
	a.ACL = append(a.ACL, ACLEntry{Path: path, Subject: subject, Role: role})
}

// DefineRole adds or replaces a custom role.
func (a *Access) DefineRole(name string, privileges ...string) {
	put(&a.Roles, name, privileges)
}

// subject resolves user@realm or user@realm!token.
func (a *Access) subject(id string) (caller, bool) {
	userID, name, isToken := strings.Cut(id, "!")
	who := caller{id: id, user: a.User(userID)}
	if who.user != nil && isToken {
		who.token = who.user.Token(name)
	}
	return who, who.user != nil && isToken == (who.token != nil)
}

// entriesFor returns the entries in force on a path: those of the deepest level that has any,
// where a subject's own outrank its groups'.
func (a *Access) entriesFor(subject string, groups []string, path string) []ACLEntry {
	var best []ACLEntry
	bestRank := 0
	for _, entry := range a.ACL {
		group, isGroup := strings.CutPrefix(entry.Subject, "@")
		if entry.Subject != subject && (!isGroup || !slices.Contains(groups, group)) {
			continue
		}
		if entry.Path != path && (entry.NoPropagate || !below(path, entry.Path)) {
			continue
		}
		rank := 2*len(entry.Path) + bit(!isGroup)
		if rank > bestRank {
			best, bestRank = best[:0], rank
		}
		if rank == bestRank {
			best = append(best, entry)
		}
	}
	return best
}

func below(path, parent string) bool {
	rest, ok := strings.CutPrefix(path, parent)
	return ok && (parent == "/" || strings.HasPrefix(rest, "/"))
}

// poolsOf returns the pools whose ACLs reach a path.
func (s *State) poolsOf(path string) []string {
	if id, ok := strings.CutPrefix(path, "/vms/"); ok {
		vmid, _ := strconv.Atoi(id)
		if g := s.Guests[vmid]; g != nil && g.Pool != "" {
			return []string{g.Pool}
		}
	}
	var pools []string
	if storage, ok := strings.CutPrefix(path, "/storage/"); ok {
		for _, pool := range s.Pools {
			if slices.Contains(pool.Storages, storage) {
				pools = append(pools, pool.ID)
			}
		}
	}
	return pools
}

// holds reports whether a privilege is granted on a path, and whether it propagates from there.
func (s *Sim) holds(who caller, path, privilege string) (granted, propagates bool) {
	granted, propagates = true, true
	if who.user.ID != rootUser {
		granted, propagates = s.subjectHolds(who.user.ID, who.user.Groups, path, privilege)
	}
	if granted && who.token != nil && who.token.Separated {
		tokenGranted, tokenPropagates := s.subjectHolds(who.id, nil, path, privilege)
		return tokenGranted, propagates && tokenPropagates
	}
	return granted, propagates
}

func (s *Sim) subjectHolds(subject string, groups []string, path, privilege string) (granted, propagates bool) {
	access := &s.state.Access
	entries := access.entriesFor(subject, groups, path)
	for _, pool := range s.state.poolsOf(path) {
		for _, entry := range access.entriesFor(subject, groups, "/pool/"+pool) {
			entry.NoPropagate = true
			entries = append(entries, entry)
		}
	}
	for _, entry := range entries {
		if entry.Role == noAccessRole {
			return false, false
		}
		if privileges, _ := s.role(entry.Role); slices.Contains(privileges, privilege) {
			granted, propagates = true, propagates || !entry.NoPropagate
		}
	}
	return granted, propagates
}

// role returns the privileges of a built-in or custom role.
func (s *Sim) role(name string) ([]string, bool) {
	privileges, ok := s.builtinRoles()[name]
	if !ok {
		privileges, ok = s.state.Access.Roles[name]
	}
	return privileges, ok
}

// privilegesOn maps each privilege that is held on a path to its propagate flag.
func (s *Sim) privilegesOn(who caller, path string) map[string]int {
	held := map[string]int{}
	for _, privilege := range s.builtinRoles()[administratorRole] {
		if granted, propagates := s.holds(who, path, privilege); granted {
			held[privilege] = bit(propagates)
		}
	}
	return held
}

// forgetPath drops the ACL of something that no longer exists.
func (a *Access) forgetPath(path string) {
	a.ACL = slices.DeleteFunc(a.ACL, func(entry ACLEntry) bool { return entry.Path == path })
}
