package client

import (
	"cmp"
	"errors"
	"log/slog"
	"strings"
	"unicode"
)

// DefaultUser is assumed where no user is named.
const DefaultUser = "root@pam"

// Credentials are an API token or a password. A token wins if both are set. Printing them shows no secret.
type Credentials struct {
	// User includes the realm, as in root@pam.
	User        string
	TokenName   string
	TokenSecret string
	Password    string
	// Reload, if set, is called after a 401 to read secrets that are kept in files again.
	Reload func() (Credentials, error)
}

// Errors about one part of a credential. None quotes its input: a misplaced secret may be in any part.
var (
	ErrUser        = errors.New("expected a user with a realm, as in root@pam")
	ErrTokenName   = errors.New("expected the token's name, as in mcp or user@realm!mcp, without its secret")
	ErrTokenSecret = errors.New("expected the token's secret, the UUID that Proxmox showed when it made the token")
)

// ParseToken reads a token's id and its secret, with or without the header's scheme before them.
func (d *Dialect) ParseToken(text string) (Credentials, error) {
	user, rest, _ := d.cutTokenID(strings.TrimSpace(text))
	name, secret, _ := strings.Cut(rest, d.SecretMark)
	credentials := Credentials{User: user, TokenName: name, TokenSecret: secret}
	if credentials.checkToken() != nil {
		return Credentials{}, errors.New("expected a token in the form user@realm!name" + d.SecretMark + "secret")
	}
	return credentials, nil
}

// NewToken joins a token that is given in parts. A whole token id may stand in place of the user or of
// the name, and a whole token in place of the secret; the user in it then wins, as the secret fits no other.
func (d *Dialect) NewToken(user, name, secret string) (Credentials, error) {
	if whole, err := d.ParseToken(secret); err == nil {
		return whole, nil
	}
	user, name = strings.TrimSpace(user), strings.TrimSpace(name)
	if owner, ownName, found := d.cutTokenID(user); found {
		user, name = owner, cmp.Or(name, ownName)
	}
	if owner, ownName, found := d.cutTokenID(name); found {
		user, name = owner, ownName
	}
	credentials := Credentials{User: cmp.Or(user, DefaultUser), TokenName: name, TokenSecret: strings.TrimSpace(secret)}
	if err := credentials.checkToken(); err != nil {
		return Credentials{}, err
	}
	return credentials, nil
}

// NewPassword returns the credentials for a ticket login.
func NewPassword(user, password string) (Credentials, error) {
	user = cmp.Or(strings.TrimSpace(user), DefaultUser)
	if !isUserID(user) {
		return Credentials{}, ErrUser
	}
	return Credentials{User: user, Password: password}, nil
}

// cutTokenID splits at the ! that follows the realm. A user's name may itself hold @.
func (d *Dialect) cutTokenID(text string) (user, rest string, found bool) {
	for _, prefix := range []string{d.TokenScheme + "=", d.TokenScheme + " "} {
		text = strings.TrimPrefix(text, prefix)
	}
	at := max(strings.IndexByte(text, '@'), 0)
	realm, rest, found := strings.Cut(text[at:], "!")
	return text[:at] + realm, rest, found
}

func (c Credentials) checkToken() error {
	switch {
	case !isUserID(c.User):
		return ErrUser
	case !isIdentifier(c.TokenName), isUUID(c.TokenName) && (c.TokenName == c.TokenSecret || !isUUID(c.TokenSecret)):
		return ErrTokenName
	case c.TokenSecret == "", strings.ContainsFunc(c.TokenSecret, func(r rune) bool { return r <= ' ' || r > '~' }):
		return ErrTokenSecret
	}
	return nil
}

func isUserID(text string) bool {
	at := strings.LastIndexByte(text, '@')
	return at > 0 && isIdentifier(text[at+1:]) && !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == ':' || r == '/'
	})
}

// isIdentifier is Proxmox's rule for the names of realms and tokens.
func isIdentifier(text string) bool { return len(text) >= 2 && isLetter(rune(text[0])) && isWord(text) }

func isUUID(text string) bool {
	return len(text) == 36 && strings.Count(text, "-") == 4 && strings.Trim(text, "-0123456789abcdefABCDEF") == ""
}

// TokenID returns user@realm!name, or "" for a password.
func (c Credentials) TokenID() string {
	if c.TokenName == "" {
		return ""
	}
	return c.User + "!" + c.TokenName
}

// String names the token or the user.
func (c Credentials) String() string { return cmp.Or(c.TokenID(), c.User) }

// GoString keeps the secrets out of %#v.
func (c Credentials) GoString() string { return c.String() }

// LogValue keeps the secrets out of structured logs.
func (c Credentials) LogValue() slog.Value { return slog.StringValue(c.String()) }
