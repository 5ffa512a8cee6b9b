package pve

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// MissingRights says why an empty list may not be the truth: Proxmox leaves out the rows for which
// the caller lacks a privilege, and does not say so. It returns "" if the privileges are held everywhere.
func (r Reader) MissingRights(ctx context.Context, privileges []string) string {
	reply, err := r.session.Lookup(ctx, gate.Request{Operation: "GET /access/permissions"})
	if err != nil {
		return "Proxmox hides what these credentials may not see, and their rights could not be read: " + err.Error()
	}
	identity := r.session.Gate().Identity()
	who, grantee := "the user "+identity.User, "--users "+identity.User
	if identity.TokenID != "" {
		who, grantee = "the token "+identity.TokenID, fmt.Sprintf("--tokens '%s'", identity.TokenID)
	}
	paths := gjson.ParseBytes(reply.Data).Map()
	if len(paths) == 0 {
		hint := fmt.Sprintf("%s has no privileges, so it can see nothing; grant it some with: pveum acl modify / %s --roles PVEAuditor", who, grantee)
		if identity.TokenID != "" {
			hint += " (a token gets only what its user has too)"
		}
		return hint
	}
	var missing []string
	for _, privilege := range privileges {
		held := func(path string) bool { return paths[path].Get(gjson.Escape(privilege)).Bool() }
		if onAllGuests := strings.HasPrefix(privilege, "VM.") && held("/vms"); !onAllGuests && !held("/") {
			missing = append(missing, privilege)
		}
	}
	if len(missing) == 0 {
		return ""
	}
	return fmt.Sprintf("there may be more: Proxmox hides rows where %s lacks %s, which it does not hold everywhere", who, strings.Join(missing, " and "))
}

// Holds asks Proxmox whether the credentials have one of the privileges on an ACL path.
func (r Reader) Holds(ctx context.Context, aclPath string, privileges ...string) (bool, error) {
	reply, err := r.session.Recall(ctx, gate.Request{Operation: "GET /access/permissions", Params: url.Values{"path": {aclPath}}})
	held := gjson.GetBytes(reply.Data, gjson.Escape(aclPath)).Map()
	// A privilege's value only says whether it propagates.
	return slices.ContainsFunc(privileges, func(privilege string) bool { return held[privilege].Exists() }), err
}
