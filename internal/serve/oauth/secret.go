package oauth

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"strconv"
	"strings"
	"time"
)

// hash is what is kept of a secret. It is also PKCE's S256 transformation.
func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// matches compares a secret with a hash in constant time.
func matches(secret, hashed string) bool {
	return subtle.ConstantTimeCompare([]byte(hash(secret)), []byte(hashed)) == 1
}

// seal signs a value that a browser will hand back, so that strangers' visits cost no memory.
func (s *Server) seal(purpose, value string, lifetime time.Duration) string {
	expires := strconv.FormatInt(s.now().Add(lifetime).Unix(), 10)
	signed := expires + "." + base64.RawURLEncoding.EncodeToString([]byte(value))
	return s.signature(purpose, signed) + "." + signed
}

// unseal returns the value if this server sealed it for the purpose and it has not expired.
func (s *Server) unseal(purpose, sealed string) (value string, ok bool) {
	signature, signed, _ := strings.Cut(sealed, ".")
	if !hmac.Equal([]byte(signature), []byte(s.signature(purpose, signed))) {
		return "", false
	}
	expires, encoded, _ := strings.Cut(signed, ".")
	if seconds, err := strconv.ParseInt(expires, 10, 64); err != nil || s.now().Unix() > seconds {
		return "", false
	}
	decoded, err := base64.RawURLEncoding.DecodeString(encoded)
	return string(decoded), err == nil
}

func (s *Server) signature(purpose, signed string) string {
	mac := hmac.New(sha256.New, []byte(s.store.view().Key))
	mac.Write([]byte(purpose + "\x00" + signed))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}
