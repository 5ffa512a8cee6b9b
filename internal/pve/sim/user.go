package sim

import (
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

var onUser = on(func(c *call) (*User, error) {
	return orElse(c.state.Access.User(c.text("userid")), fail("no such user ('%s')", c.text("userid")))
})

func onToken(handle func(*call, *User, *Token) (any, error)) handler {
	return onUser(func(c *call, u *User) (any, error) {
		t := u.Token(c.text("tokenid"))
		if t == nil {
			return nil, fail("no such token '%s' for user '%s'", c.text("tokenid"), u.ID)
		}
		return handle(c, u, t)
	})
}

// expiry writes a time as user.cfg does: zero is never.
func expiry(t time.Time) int64 { return max(0, t.Unix()) }

func (c *call) setExpiry(t *time.Time) {
	if seconds := c.number("expire", -1); seconds > 0 {
		*t = time.Unix(int64(seconds), 0)
	} else if seconds == 0 {
		*t = time.Time{}
	}
}

func (u *User) row() object {
	row := object{"enable": bit(!u.Disabled), "expire": expiry(u.Expires)}
	for key, value := range u.Settings {
		row[key] = value
	}
	return row
}

func (t *Token) row() object {
	row := object{"privsep": bit(t.Separated), "expire": expiry(t.Expires)}
	setIf(row, "comment", t.Comment)
	return row
}

func (u *User) tokenRows() []object {
	rows := []object{}
	for _, t := range u.Tokens {
		row := t.row()
		row["tokenid"] = t.Name
		rows = append(rows, row)
	}
	return rows
}

// listUsers gives groups as text and tokens as a list; readUser gives a list and a map.
func listUsers(c *call) (any, error) {
	rows := []object{}
	for _, u := range c.state.Access.Users {
		if !c.seesUser(u) || c.flagOr("enabled", !u.Disabled) == u.Disabled {
			continue
		}
		row := u.row()
		row["userid"] = u.ID
		if realm := c.state.Datacenter.Realms.Find(u.ID[strings.LastIndex(u.ID, "@")+1:]); realm != nil {
			row["realm-type"] = realm.Settings["type"]
		}
		c.addLockout(row, u)
		if c.flag("full") {
			row["groups"], row["tokens"] = strings.Join(u.Groups, ","), either[any](len(u.Tokens) > 0, u.tokenRows(), nil)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func readUser(_ *call, u *User) (any, error) {
	row, tokens := u.row(), object{}
	row["groups"], row["tokens"] = append([]string{}, u.Groups...), nil
	for _, t := range u.Tokens {
		tokens[t.Name], row["tokens"] = t.row(), tokens
	}
	return row, nil
}

func createUser(c *call) (any, error) {
	u := &User{ID: c.text("userid"), Password: c.text("password")}
	if c.state.Access.User(u.ID) != nil {
		return nil, fail("create user failed: user '%s' already exists", u.ID)
	}
	if _, err := updateUser(c, u); err != nil {
		return nil, err
	}
	c.state.Access.Users = append(c.state.Access.Users, u)
	return nil, nil
}

func updateUser(c *call, u *User) (any, error) {
	for _, group := range c.list("groups") {
		if !c.state.Access.hasGroup(group) {
			return nil, fail("no such group '%s'", group)
		}
	}
	if c.has("groups") && !c.flag("append") {
		u.Groups = nil
	}
	for _, group := range c.list("groups") {
		u.Groups = withIf(u.Groups, group, true)
	}
	u.Disabled = !c.flagOr("enable", !u.Disabled)
	c.setExpiry(&u.Expires)
	u.Settings = c.updated(u.Settings, "userid", "password", "groups", "append", "enable", "expire")
	maps.DeleteFunc(u.Settings, func(_, value string) bool { return value == "" })
	return nil, nil
}

func deleteUser(c *call, u *User) (any, error) {
	access := &c.state.Access
	access.Users = without(access.Users, u)
	access.forgetSubject(u.ID)
	return nil, nil
}

// forgetSubject drops the ACL entries of a group, a token, or a user and their tokens.
func (a *Access) forgetSubject(subject string) {
	a.ACL = slices.DeleteFunc(a.ACL, func(entry ACLEntry) bool {
		return entry.Subject == subject || strings.HasPrefix(entry.Subject, subject+"!")
	})
}

func newTokenSecret() string {
	hex := digestOf(rand.Text())
	return hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:32]
}

func createToken(c *call, u *User) (any, error) {
	if u.Token(c.text("tokenid")) != nil {
		return nil, badParam("tokenid", "Token already exists.")
	}
	t := &Token{Name: c.text("tokenid"), Secret: newTokenSecret(), Comment: c.text("comment"), Separated: c.flagOr("privsep", true)}
	c.setExpiry(&t.Expires)
	u.Tokens = append(u.Tokens, t)
	info := t.row()
	if !c.has("expire") {
		delete(info, "expire")
	}
	return object{"full-tokenid": u.ID + "!" + t.Name, "value": t.Secret, "info": info}, nil
}

func updateToken(c *call, u *User, t *Token) (any, error) {
	t.Separated = c.flagOr("privsep", t.Separated)
	c.setExpiry(&t.Expires)
	if c.has("comment") || slices.Contains(c.list("delete"), "comment") {
		t.Comment = c.text("comment")
	}
	row := t.row()
	if c.flag("regenerate") {
		t.Secret = newTokenSecret()
		row["full-tokenid"], row["value"] = u.ID+"!"+t.Name, t.Secret
	}
	return row, nil
}

func deleteToken(c *call, u *User, t *Token) (any, error) {
	u.Tokens = without(u.Tokens, t)
	c.state.Access.forgetSubject(u.ID + "!" + t.Name)
	return nil, nil
}

// readSecondFactor is one of the few handlers that answer 404. A user's TOTP has the id "totp".
func readSecondFactor(c *call) (any, error) {
	if u := c.state.Access.User(c.text("userid")); u != nil && u.TOTP != "" && c.text("id") == "totp" {
		return object{"id": "totp", "type": "totp", "description": "", "created": 0}, nil
	}
	return nil, &apiError{status: http.StatusNotFound, message: "No such tfa entry '" + c.text("id") + "'"}
}
