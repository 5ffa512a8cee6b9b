package pve

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// AnyObject stands in an ACL path for a guest, node or storage that is not known yet.
const AnyObject = "*"

// Grants is the answer to GET /access/permissions: for each path the privileges held, and whether each
// reaches the paths below. Proxmox omits a path on which nothing is held, so a NoAccess there is not seen.
type Grants map[string]map[string]client.Bool

// AlwaysListed are the paths that Proxmox looks at even without an ACL, so that their absence means no privileges.
var AlwaysListed = []string{"/", "/access", "/access/groups", "/nodes", "/pool", "/sdn", "/storage", "/vms"}

// has looks at one path. On a path to any object, it tells what such objects inherit.
func (g Grants) has(aclPath, privilege string) bool {
	source := g.nearest(aclPath)
	propagates, held := g[source][privilege]
	return held && (source == aclPath || bool(propagates))
}

func (g Grants) nearest(aclPath string) string {
	aclPath = path.Join("/", aclPath)
	for g[aclPath] == nil && !slices.Contains(AlwaysListed, aclPath) {
		aclPath = path.Dir(aclPath)
	}
	return aclPath
}

// On lists the privileges held on a path, sorted.
func (g Grants) On(aclPath string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g[g.nearest(aclPath)])), func(privilege string) bool { return !g.has(aclPath, privilege) })
}

// Reach says whether a privilege is held on all, and on some, of the objects that a path stands for.
func (g Grants) Reach(aclPath, privilege string) (all, some bool) {
	all = g.has(aclPath, privilege)
	some = all
	if prefix, _, open := strings.Cut(aclPath, AnyObject); open {
		for listed, privileges := range g {
			if strings.HasPrefix(listed, prefix) {
				_, held := privileges[privilege]
				all, some = all && held, some || held
			}
		}
	}
	return all, some
}

// Holds says whether a privilege is held on a path; on one that ends in *, for every object.
func (g Grants) Holds(aclPath, privilege string) bool {
	all, _ := g.Reach(aclPath, privilege)
	return all
}

// Grants asks what the credentials hold, or with the parameter userid what a user does.
func (r Reader) Grants(ctx context.Context, params url.Values) (Grants, error) {
	return grantsIn(r.session.Lookup(ctx, gate.Request{Operation: "GET /access/permissions", Params: params}))
}

func grantsIn(reply client.Reply, err error) (Grants, error) {
	if err != nil {
		return nil, err
	}
	return client.Decode[Grants](reply.Data)
}

// Holds asks Proxmox whether the credentials have one of the privileges on an ACL path.
func (r Reader) Holds(ctx context.Context, aclPath string, privileges ...string) (bool, error) {
	grants, err := grantsIn(r.session.Recall(ctx, gate.Request{Operation: "GET /access/permissions", Params: url.Values{"path": {aclPath}}}))
	return slices.ContainsFunc(privileges, func(privilege string) bool { return grants.Holds(aclPath, privilege) }), err
}

// holdsEverywhere says that a privilege is held on every object that it is about.
func (g Grants) holdsEverywhere(privilege string) bool {
	subject, _, _ := strings.Cut(privilege, ".")
	if objects, known := map[string]string{"VM": "/vms/", "Datastore": "/storage/", "Pool": "/pool/"}[subject]; known {
		return g.Holds(objects+AnyObject, privilege)
	}
	return g.has("/"+AnyObject, privilege)
}

// MissingRights says why an empty list may not be the truth: Proxmox leaves out the rows for which
// the caller lacks a privilege, and does not say so. It returns "" if the privileges are held everywhere.
func (r Reader) MissingRights(ctx context.Context, privileges []string) string {
	grants, err := r.Grants(ctx, nil)
	if err != nil {
		return "Proxmox hides what these credentials may not see, and their rights could not be read: " + err.Error()
	}
	identity := r.session.Gate().Identity()
	who, grantee := "the user "+identity.User, "--users "+identity.User
	if identity.TokenID != "" {
		who, grantee = "the token "+identity.TokenID, fmt.Sprintf("--tokens '%s'", identity.TokenID)
	}
	if len(grants) == 0 {
		hint := fmt.Sprintf("%s has no privileges, so it can see nothing; grant it some with: pveum acl modify / %s --roles PVEAuditor", who, grantee)
		if identity.TokenID != "" {
			hint += " (a token gets only what its user has too)"
		}
		return hint
	}
	missing := slices.DeleteFunc(slices.Clone(privileges), grants.holdsEverywhere)
	if len(missing) == 0 {
		return ""
	}
	return fmt.Sprintf("there may be more: Proxmox hides rows where %s lacks %s, which it does not hold everywhere", who, strings.Join(missing, " and "))
}
