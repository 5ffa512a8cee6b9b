package oauth

import (
	"crypto/rand"
	"maps"
	"net/url"
	"sync"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// code is an approval that waits to be exchanged for tokens.
type code struct {
	client    client
	redirect  string
	challenge string
	tier      catalog.Tier
	expires   time.Time

	spent   bool
	grantID string // of the grant that it became
}

// codes are not saved, as they last two minutes. Each takes the owner's password or one of the limited auto-approvals, which bounds them.
type codes struct {
	mu     sync.Mutex
	byHash map[string]*code
}

func (c *codes) issue(now time.Time, approval *code) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.byHash, func(_ string, old *code) bool { return now.After(old.expires) })
	secret := rand.Text()
	approval.expires = now.Add(codeLifetime)
	c.byHash[hash(secret)] = approval
	return secret
}

// redeem exchanges a code for a new grant. A code has one try, right or wrong.
func (s *Server) redeem(clientID string, form url.Values) (tokens, error) {
	s.codes.mu.Lock()
	defer s.codes.mu.Unlock()
	approval, ok := s.codes.byHash[hash(form.Get("code"))]
	if !ok || s.now().After(approval.expires) {
		return tokens{}, refuse("invalid_grant", "the code is unknown or has expired")
	}
	reused := approval.spent
	approval.spent = true
	if err := approval.check(clientID, form); err != nil {
		return tokens{}, err
	}
	if reused {
		// Two parties hold the code and its verifier, and the first may be the thief.
		if err := s.endGrant(approval.grantID, "its code was used twice"); err != nil {
			return tokens{}, err
		}
		return tokens{}, refuse("invalid_grant", "the code was already used")
	}
	issued, err := s.beginGrant(approval.client, approval.tier)
	approval.grantID = issued.grantID
	return issued, err
}

func (c *code) check(clientID string, form url.Values) error {
	redirect := form.Get("redirect_uri") // optional since OAuth 2.1, where PKCE does its work
	switch {
	case clientID != c.client.ID:
		return refuse("invalid_grant", "the code was issued to another client")
	case redirect != "" && redirect != c.redirect:
		return refuse("invalid_grant", "redirect_uri differs from the one in the authorization request")
	case !form.Has("code_verifier") || !matches(form.Get("code_verifier"), c.challenge):
		return refuse("invalid_grant", "code_verifier does not match the code_challenge")
	}
	return nil
}
