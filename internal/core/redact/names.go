package redact

import (
	"slices"
	"strings"
)

// sense is what a name says about the value that goes with it.
type sense int

const (
	harmless sense = iota
	// someKey is a key of unknown use, as in sort-key or tls-key.
	someKey
	// secret is made by a machine: a token, or the key of an API.
	secret
	// password is chosen by a person, so it can look like any word.
	password
	// passphrase can also hold blanks.
	passphrase
)

// nameCues has a part of every name that senseOf knows, apart from the fields of overrides.
var nameCues = []string{"pass", "kennwort", "pw", "psk", "secret", "token", "key"}

var (
	// qualifiers can follow a secret's name and leave it one, as in token_value or chap_password_in.
	qualifiers = []string{"", "value", "hash", "base", "b", "data", "string", "plain", "in", "out", "old", "new"}
	// secretKeys and publicKeys come before "key".
	secretKeys = []string{
		"api", "access", "secret", "private", "priv", "auth", "client", "hmac", "shared", "encryption", "signing",
		"license", "licence", "subscription", "product", "recovery", "wep", "wireless",
	}
	publicKeys = []string{"public", "pub", "ssh", "host", "gpg", "authorized", "default", "sort", "primary", "foreign", "cache"}
	// notSecret are switches and directives that only end like a secret's name.
	notSecret = []string{"nopasswd", "nopassword", "askpassword", "askpass", "chpasswd", "proxypass", "cgipass", "wsgipass", "grpcpass", "bypass"}
)

// senseOf judges a name by its last word, in any of the usual spellings: chap_password, apiKey, --client-secret.
func (r *rules) senseOf(name string) sense {
	words := wordsOf(name)
	for len(words) > 1 && slices.Contains(qualifiers, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	joined, last := strings.Join(words, ""), words[len(words)-1]
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(joined, ending) })
	}
	before, isKey := strings.CutSuffix(joined, "key")
	qualifiedBy := func(words []string) bool {
		return isKey && slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(before, word) })
	}
	switch {
	case endsIn(notSecret...):
		return harmless
	case endsIn("passphrase") || last == "psk":
		return passphrase
	case endsIn("password", "passwd", "passwort", "kennwort", "requirepass", "sshpass", "rootpw", "bindpw") || last == "pass" || last == "pwd" || last == "pw":
		return password
	case endsIn("secret", "token") || endsIn(r.joinedFields...) || qualifiedBy(secretKeys):
		return secret
	case last == "key" && !qualifiedBy(publicKeys):
		return someKey
	}
	return harmless
}

// wordsOf splits a name at its signs and where a capital follows a small letter. The words are in lower case, without
// digits at their end, and at least one.
func wordsOf(name string) (words []string) {
	start := 0
	for i := 0; i <= len(name); i++ {
		sign := i == len(name) || !isAlnum(name[i])
		if sign || i > start && isUpper(name[i]) && !isUpper(name[i-1]) {
			words = append(words, strings.ToLower(strings.TrimRight(name[start:i], "0123456789")))
			if start = i; sign {
				start++
			}
		}
	}
	return words
}

func isNameByte(char byte) bool { return isAlnum(char) || char == '-' || char == '_' || char == '.' }

// namesSecret says whether the form of a field's name marks its value as secret. A bare key or token does not:
// Proxmox uses both for harmless things, so overrides say where they are secret.
func (r *rules) namesSecret(name string) bool {
	if len(name) > longestName || r.cues.index(name+" ", 0) < 0 || strings.EqualFold(name, "key") || strings.EqualFold(name, "token") {
		return false
	}
	return !strings.ContainsFunc(name, func(char rune) bool { return char > 'z' || !isNameByte(byte(char)) }) && r.senseOf(name) != harmless
}

// maskUnlessSwitch hides the value of a field that only its name's form marks. Such a field can also say
// whether there is a secret, or hold its fingerprint.
func maskUnlessSwitch(value string) string {
	if value == "" || isSwitch(value) || isFingerprint(value) {
		return value
	}
	return Mask
}
