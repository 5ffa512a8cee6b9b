package rights

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Status is the short answer to "may these credentials do it?".
type Status string

// The statuses.
const (
	Allowed Status = "allowed"
	// Limited means for some objects, arguments or rows only.
	Limited Status = "limited"
	Missing Status = "missing"
	// Unknown means that no known rule stands in the way, but that Proxmox checks more.
	Unknown Status = "unknown"
)

// Verdict is the answer for an operation or a tool.
type Verdict struct {
	Status Status `json:"status"`
	Gaps   []Gap  `json:"gaps,omitempty"`
	// Notes say what no privilege would mend, and what is unknown.
	Notes []string `json:"notes,omitempty"`
}

// Lacker says who lacks a privilege. A token holds only what its user holds too.
type Lacker string

// The lackers.
const (
	LackerUser  Lacker = "user"
	LackerToken Lacker = "token"
	// LackerEither is the answer where the token may not read its user's rights.
	LackerEither Lacker = "user or token"
)

// Gap is a privilege that is not held.
type Gap struct {
	Privilege string `json:"privilege"`
	// Path ends in * where it stands for any object.
	Path   string `json:"path"`
	Lacker Lacker `json:"lacked_by"`
	// Partly says that it is held for some of those objects.
	Partly bool `json:"partly,omitzero"`
	// Purpose is empty if every request needs it, and otherwise a phrase such as "to see backups".
	Purpose string `json:"purpose,omitempty"`

	// extra marks a gap that a least-privilege role leaves open.
	extra bool
}

// String words the gap, as in "VM.Backup on /vms/* (to see backups)".
func (g Gap) String() string {
	text := g.Privilege + " on " + g.Path
	if g.Partly {
		text = g.Privilege + " on the rest of " + g.Path
	}
	if g.Purpose != "" {
		text += " (" + g.Purpose + ")"
	}
	return text
}

// absorb adds another verdict's gaps and notes, each once. The status is the caller's to set.
func (v *Verdict) absorb(other Verdict) {
	for _, gap := range other.Gaps {
		index := slices.IndexFunc(v.Gaps, func(known Gap) bool { return known.Privilege == gap.Privilege && known.Path == gap.Path })
		switch {
		case index < 0:
			v.Gaps = append(v.Gaps, gap)
		case gap.Purpose == "", v.Gaps[index].extra && !gap.extra:
			v.Gaps[index] = gap
		}
	}
	for _, note := range other.Notes {
		if !slices.Contains(v.Notes, note) {
			v.Notes = append(v.Notes, note)
		}
	}
}

func (h Holder) lacker(aclPath, privilege string) Lacker {
	switch {
	case h.TokenID == "":
		return LackerUser
	case h.UserGrants.Holds(aclPath, privilege), h.User == "root@pam":
		return LackerToken
	case h.UserGrants == nil:
		return LackerEither
	}
	return LackerUser
}

// Fix returns the pveum commands, for a node's shell, that close a gap.
//
// An ACL entry replaces all that its grantee inherits on that path, so the new role also holds what is held there now.
func (h Holder) Fix(gap Gap) []string {
	aclPath := strings.TrimSuffix(gap.Path, "/"+pve.AnyObject)
	if aclPath == "" {
		aclPath = "/"
	}
	role := "MCP-" + gap.Privilege + strings.TrimSuffix(strings.Map(roleRune, aclPath), "-")
	grant := func(role string, holds pve.Grants, grantees string) []string {
		privileges := append(holds.On(aclPath), gap.Privilege)
		slices.Sort(privileges)
		return []string{
			fmt.Sprintf("pveum role add %s --privs %s", role, strings.Join(slices.Compact(privileges), ",")),
			fmt.Sprintf("pveum acl modify %s %s --roles %s", shape.ShellWord(aclPath), grantees, role),
		}
	}
	user, token := "--users "+shape.ShellWord(h.User), "--tokens "+shape.ShellWord(h.TokenID)
	switch {
	case h.TokenID == "":
		return grant(role, h.Grants, user)
	case gap.Lacker == LackerToken:
		return grant(role, h.Grants, token)
	case h.UserGrants == nil:
		// The user may hold far more than the token shows, and would lose it on this path.
		return append(grant(role, h.Grants, token), "# Only if the user lacks it too: "+grant(role, h.Grants, user)[1])
	case slices.Equal(h.UserGrants.On(aclPath), h.Grants.On(aclPath)):
		return grant(role, h.Grants, user+" "+token)
	}
	return append(grant(role+"-user", h.UserGrants, user), grant(role, h.Grants, token)...)
}

func roleRune(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '-'
}
