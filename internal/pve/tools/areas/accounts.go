package areas

import (
	"context"
	"net/url"
	"path"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// UpdateUser changes a user.
func (Set) UpdateUser(ctx context.Context, call *pve.Call, args generated.UpdateUserArgs) (tool.Result, error) {
	return call.Change(ctx, ops.PutAccessUser{
		Userid: args.Userid, Enable: args.Enable, Groups: args.Groups, Email: args.Email, Firstname: args.Firstname, Lastname: args.Lastname,
		Expire: args.Expire, Comment: args.Comment, More: url.Values(args.Params),
	})
}

// UpdateRole replaces a role's privileges.
func (Set) UpdateRole(ctx context.Context, call *pve.Call, args generated.UpdateRoleArgs) (tool.Result, error) {
	return call.Change(ctx, ops.PutAccessRole{Roleid: args.Roleid, Privs: args.Privs})
}

// RevokeRole refuses an entry that does not exist. Proxmox would report success, and the
// caller would believe that a right is gone which comes from another path or from a group.
func (Set) RevokeRole(ctx context.Context, call *pve.Call, args generated.RevokeRoleArgs) (tool.Result, error) {
	type entry struct {
		Path    string `json:"path"`
		Subject string `json:"ugid"`
		Role    string `json:"roleid"`
	}
	subjects := apispec.SplitList(args.Users + "," + args.Groups + "," + args.Tokens)
	if len(subjects) == 0 {
		return tool.Result{}, gate.Refusef("nobody is named; give users, groups or tokens")
	}
	entries, err := tool.Fetch[[]entry](ctx, call, ops.GetAccessACL{})
	if err != nil {
		return tool.Result{}, err
	}
	on := path.Clean("/" + args.Path)
	for _, subject := range subjects {
		for _, role := range apispec.SplitList(args.Roles) {
			if !slices.Contains(entries, entry{on, subject, role}) {
				return tool.Result{}, gate.Refusef("no entry gives %s the role %s on exactly %s, so nothing was changed; it may come from a group or a path above: see list_acl", subject, role, on)
			}
		}
	}
	return call.Write(ctx, ops.PutAccessACL{Delete: new(true), Path: on, Roles: args.Roles, Users: args.Users, Groups: args.Groups, Tokens: args.Tokens})
}
