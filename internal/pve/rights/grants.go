// Package rights works out what credentials may do, from Proxmox's answer to GET /access/permissions and
// the catalog's privilege rules, and how to grant what they lack.
package rights

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// anyObject stands in an ACL path for a guest, node or storage that is not known yet.
const anyObject = "*"

// Grants is the answer to GET /access/permissions: for each path the privileges held, and whether each
// reaches the paths below. Proxmox omits a path on which nothing is held, so a NoAccess there is not seen.
type Grants map[string]map[string]client.Bool

// alwaysListed are the paths that Proxmox looks at even without an ACL, so that their absence means no privileges.
var alwaysListed = []string{"/", "/access", "/access/groups", "/nodes", "/pool", "/sdn", "/storage", "/vms"}

// has looks at one path. On a path to any object, it tells what such objects inherit.
func (g Grants) has(aclPath, privilege string) bool {
	source := g.nearest(aclPath)
	propagates, held := g[source][privilege]
	return held && (source == aclPath || bool(propagates))
}

func (g Grants) nearest(aclPath string) string {
	aclPath = path.Join("/", aclPath)
	for g[aclPath] == nil && !slices.Contains(alwaysListed, aclPath) {
		aclPath = path.Dir(aclPath)
	}
	return aclPath
}

// on lists the privileges held on a path, sorted.
func (g Grants) on(aclPath string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g[g.nearest(aclPath)])), func(privilege string) bool { return !g.has(aclPath, privilege) })
}

// reach says whether a privilege is held on all, and on some, of the objects that a path stands for.
func (g Grants) reach(aclPath, privilege string) (all, some bool) {
	all = g.has(aclPath, privilege)
	some = all
	if prefix, _, open := strings.Cut(aclPath, anyObject); open {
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
	all, _ := g.reach(aclPath, privilege)
	return all
}

// Holder is a user or a token, with what it holds on one cluster.
type Holder struct {
	User string
	// TokenID is empty for a password login.
	TokenID string
	// Major is the vendored version whose rules apply.
	Major  int
	Grants Grants
	// UserGrants are those of a token's user, or nil where the token may not read them.
	UserGrants Grants
}

// Read asks the cluster what the session's credentials hold.
func Read(ctx context.Context, session gate.Reader) (Holder, error) {
	identity := session.Gate().Identity()
	holder := Holder{User: identity.User, TokenID: identity.TokenID}
	var err error
	if holder.Major, err = session.Major(ctx); err != nil {
		return Holder{}, err
	}
	if holder.Grants, err = readGrants(ctx, session, nil); err != nil {
		return Holder{}, err
	}
	if mayAsk, _ := holder.Grants.reach("/access", "Sys.Audit"); mayAsk && holder.TokenID != "" {
		// Without them, an answer only says less about who lacks a privilege.
		holder.UserGrants, _ = readGrants(ctx, session, url.Values{"userid": {holder.User}})
	}
	return holder, nil
}

// ReadGrants is Read for the credentials' own grants alone, which takes one request.
func ReadGrants(ctx context.Context, session gate.Reader) (Grants, error) {
	return readGrants(ctx, session, nil)
}

func readGrants(ctx context.Context, session gate.Reader, params url.Values) (Grants, error) {
	reply, err := session.Lookup(ctx, gate.Request{Operation: "GET /access/permissions", Params: params})
	if err != nil {
		return nil, err
	}
	return client.Decode[Grants](reply.Data)
}

// ID returns the token's id, or the user.
func (h Holder) ID() string { return cmp.Or(h.TokenID, h.User) }

// IsAudit reports whether a privilege only lets its holder look.
func IsAudit(privilege string) bool { return strings.HasSuffix(privilege, ".Audit") }
