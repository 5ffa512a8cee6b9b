package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// loadCredentials takes them all from the first source that holds any part of a token, or a password.
func (l *loader) loadCredentials(layers stack) {
	index := slices.IndexFunc(layers, holdsCredentials)
	if index < 0 {
		l.fail("no Proxmox credentials are set%s: set PROXMOX_USER with PROXMOX_TOKEN_NAME and PROXMOX_TOKEN_VALUE (or PROXMOX_PASSWORD), or pve_token in %s; `proxmox-mcp setup` shows how to make a token",
			l.forServer(), l.fileOrDefault())
		return
	}
	source := layers[index]
	credentials, err := readCredentials(source)
	if err != nil {
		l.note(err)
		return
	}
	for _, s := range settings() {
		if given := source[s.Key]; given != nil && s.scope == scopeCredentials {
			l.record(s, given)
			if given.indirect {
				credentials.Reload = func() (client.Credentials, error) { return readCredentials(source) }
			}
		}
	}
	l.cluster.Client.Credentials = credentials
	l.Secrets = append(l.Secrets, cmp.Or(credentials.TokenSecret, credentials.Password))

	// A user that stands alone in another source was meant for this secret, or is left over.
	for i, other := range layers {
		user := other[keyUser]
		if user == nil || holdsCredentials(other) || user.value.text == credentials.User || i > index && source[keyUser] != nil {
			continue
		}
		if credentials.User != client.DefaultUser || source[keyToken] != nil || source[keyUser] != nil {
			l.warn("%s is ignored: the credentials in use are those of %s", user.origin, credentials)
		} else {
			l.fail("%s has no secret beside it, and %s no user: half a credential is never completed from another source, so set both in one place",
				user.origin, stack{source}.firstOf(keyTokenValue, keyPassword).origin)
		}
	}
}

func holdsCredentials(source layer) bool {
	return stack{source}.firstOf(keyToken, keyTokenName, keyTokenValue, keyPassword) != nil
}

func (s stack) firstOf(keys ...string) *assignment {
	for _, key := range keys {
		if given := s.first(key); given != nil {
			return given
		}
	}
	return nil
}

// readCredentials reads the files that the source names, and so also serves after a 401.
func readCredentials(source layer) (client.Credentials, error) {
	parts := &record{fields: source}
	user, whole := optional(parts, keyUser, text), optional(parts, keyToken, text)
	name, secret, password := optional(parts, keyTokenName, text), optional(parts, keyTokenValue, text), optional(parts, keyPassword, text)
	if err := errors.Join(parts.problems...); err != nil {
		return client.Credentials{}, err
	}

	var credentials client.Credentials
	var err error
	switch {
	case whole != "" && name+secret != "":
		return credentials, fmt.Errorf("%s and %s both give a token: keep one", source[keyToken].origin, stack{source}.firstOf(keyTokenName, keyTokenValue).origin)
	case whole != "":
		credentials, err = pve.Dialect.ParseToken(unquote(whole))
	case name+secret != "":
		credentials, err = pve.Dialect.NewToken(user, name, unquote(secret))
	default:
		credentials, err = client.NewPassword(user, password)
	}
	// A backup server's whole token would pass for the secret of a token that is given in parts.
	if _, notOne := pbs.ParseToken(credentials.TokenSecret); err == nil && notOne != nil {
		return credentials, nil
	}
	for _, key := range []string{keyToken, keyTokenName, keyTokenValue} {
		if _, notOne := pbs.ParseToken(unquote(optional(parts, key, text))); notOne == nil {
			return client.Credentials{}, source[key].problem(errors.New(
				"this is a token in the form of Proxmox Backup Server, which belongs in PROXMOX_PBS_TOKEN; one of Proxmox VE is user@realm!name=secret"))
		}
	}
	if err != nil {
		err = blame(source, err)
	}
	return credentials, err
}

// blame names the part of a credential that is wrong or missing.
func blame(source layer, err error) error {
	key := keyToken
	switch {
	case errors.Is(err, client.ErrUser):
		key = keyUser
		if name := source[keyTokenName]; name != nil && (source[keyUser] == nil || strings.Contains(name.value.text, "!")) {
			key = keyTokenName
		}
	case errors.Is(err, client.ErrTokenName):
		key = keyTokenName
	case errors.Is(err, client.ErrTokenSecret):
		key = keyTokenValue
	}
	if given := source[key]; given != nil {
		return given.problem(err)
	}
	half := stack{source}.firstOf(keyTokenName, keyTokenValue)
	missing := settingFor(key).Variable
	if half.value.place.file != "" {
		missing = key
	}
	return fmt.Errorf("%s is set without %s, which must come from the same source: %w", half.origin, missing, err)
}
