package sim

import (
	"fmt"
	"slices"
	"time"
)

// Factor is a second factor that is listed, but that no login here asks for.
type Factor struct {
	// Type is totp, webauthn, u2f, yubico or recovery.
	Type     string
	Disabled bool
}

// Lockout follows from too many wrong second factors. It is listed, and keeps no one out here.
type Lockout struct {
	TOTP bool
	// Until ends the lock on every kind.
	Until time.Time
}

func (c *call) addLockout(row object, u *User) {
	setIf(row, "totp-locked", bit(u.Lockout.TOTP))
	if u.Lockout.Until.After(c.now) {
		row["tfa-locked-until"] = u.Lockout.Until.Unix()
	}
}

// seesUser filters the lists of users and of their factors. To it, a token is not its user.
func (c *call) seesUser(u *User) bool {
	audits := func(path string) bool { return c.may(path, "User.Modify", "Sys.Audit") }
	return u.ID == c.caller.id || audits("/access/groups") || slices.ContainsFunc(u.Groups, func(group string) bool { return audits("/access/groups/" + group) })
}

// listSecondFactors leaves out the users who have none, and sends enable only where it is false.
func listSecondFactors(c *call) (any, error) {
	rows := []object{}
	for _, u := range where(c.state.Access.Users, c.seesUser) {
		var entries []object
		if u.TOTP != "" {
			entries = append(entries, object{"id": "totp", "type": "totp", "created": 0})
		}
		for i, factor := range u.Factors {
			entry := object{"id": fmt.Sprint(factor.Type, "-", i), "type": factor.Type, "created": 0}
			if factor.Disabled {
				entry["enable"] = 0
			}
			entries = append(entries, entry)
		}
		if entries != nil {
			row := object{"userid": u.ID, "entries": entries}
			c.addLockout(row, u)
			rows = append(rows, row)
		}
	}
	return rows, nil
}
