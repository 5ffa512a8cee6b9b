// Package rights works out what credentials may do, from Proxmox's answer to GET /access/permissions and
// the catalog's privilege rules, and how to grant what they lack.
package rights

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Holder is a user or a token, with what it holds on one cluster.
type Holder struct {
	User string
	// TokenID is empty for a password login.
	TokenID string
	// Major is the vendored version whose rules apply.
	Major  int
	Grants pve.Grants
	// UserGrants are those of a token's user, or nil where the token may not read them.
	UserGrants pve.Grants
}

// Read asks the cluster what the session's credentials hold.
func Read(ctx context.Context, session gate.Reader) (Holder, error) {
	identity := session.Gate().Identity()
	holder := Holder{User: identity.User, TokenID: identity.TokenID}
	var err error
	if holder.Major, err = session.Major(ctx); err != nil {
		return Holder{}, err
	}
	if holder.Grants, err = pve.NewReader(session).Grants(ctx, nil); err != nil {
		return Holder{}, err
	}
	if holder.Grants.Holds("/access", "Sys.Audit") && holder.TokenID != "" {
		// Without them, an answer only says less about who lacks a privilege.
		holder.UserGrants, _ = pve.NewReader(session).Grants(ctx, url.Values{"userid": {holder.User}})
	}
	return holder, nil
}

// ID returns the token's id, or the user.
func (h Holder) ID() string { return cmp.Or(h.TokenID, h.User) }

// IsAudit reports whether a privilege only lets its holder look.
func IsAudit(privilege string) bool {
	return strings.HasSuffix(privilege, ".Audit") || privilege == "Sys.Syslog"
}
