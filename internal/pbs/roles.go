package pbs

import (
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Role is a built-in role on a path. A backup server has no others.
type Role struct {
	Name, Path string
	Privileges []string
	// Without says what is lost where the token lacks it.
	Without string
}

// ReadingRoles are all that the reading tools need. Neither can change anything, or read what a backup holds.
func ReadingRoles() []Role {
	return []Role{
		{"Audit", "/", []string{DatastoreAudit, SysAudit}, "datastores, snapshots, jobs or tasks are hidden"},
		{"RemoteAudit", "/remote", []string{RemoteAudit}, "sync jobs with a remote are hidden"},
	}
}

// HeldIn says that the grants have the role's privileges wherever they count.
func (r Role) HeldIn(grants Grants) bool {
	return !slices.ContainsFunc(r.Privileges, func(privilege string) bool { return !grants.Everywhere(privilege) })
}

// Commands grant the role to a token and to its user, since a token has only what both have.
func (r Role) Commands(token client.Credentials) (commands []string) {
	for _, grantee := range []string{token.User, token.TokenID()} {
		commands = append(commands, "proxmox-backup-manager acl update "+shape.ShellWord(r.Path)+" "+r.Name+" --auth-id "+shape.ShellWord(grantee))
	}
	return commands
}
