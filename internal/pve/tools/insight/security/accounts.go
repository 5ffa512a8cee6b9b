package security

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/rights"
)

// oneOwner is how many administrators a cluster in one person's hands has: root@pam, and an account of their own.
const oneOwner = 2

// administrator is one who can log in.
type administrator struct {
	user
	login
	through string
	// mighty are the tokens in force that are administrators too, and limited the others in force.
	mighty, limited []token
}

func (j *judge) accounts() Report {
	if !j.directory.rightsKnown {
		return Report{}
	}
	p := newPowers(j.directory, j.now)
	administrators := j.administrators(p)
	// A password alone is how Proxmox comes. It is a lapse where there is a team, or where it undoes the care taken for others.
	strict := len(administrators) > oneOwner || slices.ContainsFunc(administrators, func(a administrator) bool { return a.guarded })
	for _, a := range administrators {
		j.secondFactor(a, strict)
	}
	for _, a := range administrators {
		for _, t := range a.mighty {
			j.mightyToken(a, t, strict)
		}
		for _, t := range a.limited {
			j.limitedToken(a, t, p)
		}
	}
	for _, u := range j.directory.users {
		j.leftRights(u, p)
	}
	return reportOn(administrators)
}

func (j *judge) administrators(p powers) (all []administrator) {
	for _, u := range j.directory.users {
		through := p.administers(u.grantee())
		if through == "" || u.barred(j.now) != "" {
			continue
		}
		a := administrator{user: u, login: j.directory.loginOf(u), through: through}
		for _, t := range u.Tokens {
			switch {
			case passed(t.Expires, j.now):
			case p.tokenAdministers(u, t):
				a.mighty = append(a.mighty, t)
			default:
				a.limited = append(a.limited, t)
			}
		}
		all = append(all, a)
	}
	return all
}

func (j *judge) secondFactor(a administrator, strict bool) {
	if !a.bare {
		return
	}
	lack, next := "has no second factor", "Add one under Datacenter > Permissions > Two Factor."
	if a.switchedOff {
		lack, next = "every second factor is disabled", "Enable one under Datacenter > Permissions > Two Factor."
	}
	j.Add(finding.WarningIf(strict || a.switchedOff), "no_second_factor", string(a.ID), "administrator ("+a.through+"); "+lack, next)
}

// mightyToken is lenient with a lone owner's account other than root's, which is often made for the one token.
func (j *judge) mightyToken(a administrator, t token, strict bool) {
	var lapses, mends []string
	if !t.Separated {
		lapses, mends = append(lapses, "has no privilege separation"), append(mends, "privsep=true, after grant_role for what it needs")
	}
	if t.Expires == 0 {
		lapses, mends = append(lapses, "never expires"), slices.Insert(mends, 0, "expire")
	}
	if len(lapses) > 0 {
		j.Add(finding.WarningIf(t.Expires == 0 && (strict || a.ID == rootUser)), "admin_token", a.tokenID(t), "holds an administrator's rights, and "+strings.Join(lapses, " and "),
			fmt.Sprintf("update_api_token userid=%s tokenid=%s with %s.", a.ID, t.Name, strings.Join(mends, " and ")))
	}
}

// limitedToken lets one that only reads last for ever, as monitoring needs it to.
func (j *judge) limitedToken(a administrator, t token, p powers) {
	changing := j.entriesOf(grantee{id: a.tokenID(t)}, func(e entry) bool {
		return slices.ContainsFunc(p.privileges[string(e.Role)], func(privilege string) bool { return !rights.IsAudit(privilege) })
	})
	if t.Expires == 0 && len(changing) > 0 {
		j.Add(finding.Info, "token_no_expiry", a.tokenID(t), "an administrator's token that never expires, with "+shape.Some(changing),
			fmt.Sprintf("update_api_token userid=%s tokenid=%s with expire.", a.ID, t.Name))
	}
}

// entriesOf words those of a grantee's entries, and of their groups', that pass a test.
func (j *judge) entriesOf(who grantee, wanted func(entry) bool) (entries []string) {
	for _, e := range j.directory.acl {
		if (who.named(e) || who.inGroup(e)) && wanted(e) {
			entries = append(entries, e.String())
		}
	}
	slices.Sort(entries)
	return entries
}

// leftRights spares root@pam, whose rights cannot be taken, and who is disabled to be safer.
func (j *judge) leftRights(u user, p powers) {
	barred := u.barred(j.now)
	if barred == "" || u.ID == rootUser {
		return
	}
	who := u.grantee()
	held := j.entriesOf(who, func(e entry) bool { return e.Role != noAccess })
	if len(held) == 0 {
		return
	}
	evidence, through := barred+", but keeps "+shape.Some(held), p.administers(who)
	if through != "" {
		evidence = barred + ", but an administrator again once let in, through " + through
	}
	if len(u.Tokens) > 0 {
		evidence += "; has " + counted(len(u.Tokens), "token")
	}
	j.Add(finding.WarningIf(through != ""), "rights_left", string(u.ID), evidence, fmt.Sprintf("delete_user userid=%s, or take the roles and groups away.", u.ID))
}

func (j *judge) lockedFactors() {
	for _, u := range j.directory.users {
		var locked string
		switch left := time.Unix(int64(u.LockedUntil), 0).Sub(j.now); {
		case u.barred(j.now) != "":
			continue
		case left > 0:
			locked = "every second factor is locked for another " + finding.Span(left)
		case bool(u.TOTPLocked):
			locked = "TOTP is locked"
		default:
			continue
		}
		j.Add(finding.Warning, "second_factor_locked", string(u.ID), locked+": someone gave the right password and many wrong codes",
			"Unless that was the user, change the password; then pveum user tfa unlock "+shape.ShellWord(string(u.ID)))
	}
}
