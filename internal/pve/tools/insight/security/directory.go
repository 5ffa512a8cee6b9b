package security

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const rootUser = "root@pam"

// directory is the users, their rights and how they log in.
type directory struct {
	users   []user
	acl     []entry
	roles   []role
	realms  []realm
	factors []userFactors
	// rightsKnown says that no user, entry or role is missing, and loginsKnown that no realm or factor is.
	rightsKnown, loginsKnown bool
}

type user struct {
	ID      client.Text  `json:"userid"`
	Enabled *client.Bool `json:"enable"`
	Expires client.Int   `json:"expire"`
	Groups  *client.Text `json:"groups"`
	Tokens  []token      `json:"tokens"`
	// TOTPLocked and LockedUntil follow from wrong second factors, which only one who has the password can try.
	TOTPLocked  client.Bool `json:"totp-locked"`
	LockedUntil client.Int  `json:"tfa-locked-until"`
}

type token struct {
	Name      client.Text `json:"tokenid"`
	Separated client.Bool `json:"privsep"`
	Expires   client.Int  `json:"expire"`
}

// entry is a row of the ACL.
type entry struct {
	Path client.Text `json:"path"`
	// Kind is user, group or token.
	Kind      client.Text `json:"type"`
	Grantee   client.Text `json:"ugid"`
	Role      client.Text `json:"roleid"`
	Propagate client.Bool `json:"propagate"`
}

type role struct {
	ID         client.Text `json:"roleid"`
	Privileges client.Text `json:"privs"`
}

type realm struct {
	ID   client.Text `json:"realm"`
	Type client.Text `json:"type"`
	// Demands is the kind of second factor without which no one of the realm can log in.
	Demands client.Text `json:"tfa"`
}

type userFactors struct {
	User    client.Text `json:"userid"`
	Entries []factor    `json:"entries"`
}

type factor struct {
	Type client.Text `json:"type"`
	// Enabled is sent only where it is false.
	Enabled *client.Bool `json:"enable"`
}

func (u user) groups() []string { return apispec.SplitList(string(*u.Groups)) }

func (u user) tokenID(t token) string { return string(u.ID + "!" + t.Name) }

// barred says why a user cannot log in, nor use a token. It is empty for one who can.
func (u user) barred(now time.Time) string {
	switch {
	case !bool(*u.Enabled):
		return "disabled"
	case passed(u.Expires, now):
		return "expired"
	}
	return ""
}

// passed reads an expiry, of which zero is never.
func passed(expiry client.Int, now time.Time) bool { return expiry != 0 && int64(expiry) < now.Unix() }

// readDirectory takes the members of groups from the list of users, which is whole where that of groups need not be.
func readDirectory(ctx context.Context, survey *inventory.Survey) (d directory) {
	var users, acl, roles, realms, factors, unfiltered bool
	survey.Together("users",
		func() {
			d.users, users = inventory.AskChecked(ctx, survey, "users", "", ops.GetAccessUsers{Full: new(true)},
				inventory.EveryRow(func(u user) bool { return u.ID != "" && u.Enabled != nil && u.Groups != nil }))
		},
		func() {
			d.acl, acl = inventory.AskChecked(ctx, survey, "permissions", "", ops.GetAccessACL{},
				inventory.EveryRow(func(e entry) bool { return e.Path != "" && e.Kind != "" && e.Grantee != "" && e.Role != "" }))
		},
		func() {
			d.roles, roles = inventory.AskChecked(ctx, survey, "roles", "", ops.GetAccessRoles{}, func(all []role) bool {
				return slices.ContainsFunc(all, func(r role) bool { return r.ID == "Administrator" && r.Privileges != "" })
			})
		},
		func() {
			d.realms, realms = inventory.AskChecked(ctx, survey, "realms", "", ops.GetAccessDomains{},
				inventory.EveryRow(func(r realm) bool { return r.ID != "" && r.Type != "" }))
		},
		func() {
			d.factors, factors = inventory.AskChecked(ctx, survey, "second factors", "", ops.GetAccessTfa{},
				inventory.EveryRow(func(f userFactors) bool { return f.User != "" && f.Entries != nil }))
		},
		func() {
			const topic = "administrators, their tokens and second factors"
			unfiltered = survey.Sees(ctx, topic, "/access", "Sys.Audit") &&
				(survey.Holds(ctx, "/access/groups", "User.Modify") || survey.Sees(ctx, topic, "/access/groups", "Sys.Audit"))
		},
	)
	d.rightsKnown, d.loginsKnown = unfiltered && users && acl && roles, realms && factors
	return d
}

// login is what a user must show besides a password.
type login struct {
	// summary is for the table, and empty where it is not known.
	summary string
	// guarded says that Proxmox itself asks for a second factor, and bare that nothing does. An OpenID user is neither.
	guarded, bare bool
	// switchedOff says that the user has factors, and that all are disabled.
	switchedOff bool
}

func (d directory) loginOf(u user) login {
	if !d.loginsKnown {
		return login{}
	}
	var own realm
	if at := slices.IndexFunc(d.realms, func(r realm) bool { return strings.HasSuffix(string(u.ID), "@"+string(r.ID)) }); at >= 0 {
		own = d.realms[at]
	}
	var entries []factor
	if at := slices.IndexFunc(d.factors, func(f userFactors) bool { return f.User == u.ID }); at >= 0 {
		entries = d.factors[at].Entries
	}
	var kinds []string
	for _, f := range entries {
		if f.Enabled == nil || bool(*f.Enabled) {
			kinds = append(kinds, string(f.Type))
		}
	}
	slices.Sort(kinds)
	switch {
	case own.ID == "":
		return login{summary: "its realm is gone"}
	case own.Type == "openid": // Such a login never asks for the factors that Proxmox keeps.
		return login{summary: "left to OpenID"}
	case len(kinds) > 0: // Recovery keys alone are asked for too.
		return login{summary: strings.Join(slices.Compact(kinds), ", "), guarded: true}
	case own.Demands != "":
		return login{summary: "demanded by the realm", guarded: true}
	case len(entries) > 0:
		return login{summary: "disabled", bare: true, switchedOff: true}
	}
	return login{summary: "none", bare: true}
}
