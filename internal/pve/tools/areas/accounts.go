package areas

import (
	"context"
	"path"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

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
