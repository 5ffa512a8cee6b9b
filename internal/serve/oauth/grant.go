package oauth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// An access token is accessPrefix, the grant's id, a dot and a secret. A refresh token is refreshPrefix, the family, a dot
// and a secret. The family is a secret shared by a grant's refresh tokens, and its hash is the grant's id,
// so a replay is recognized however old it is, and the id, which logs show, does not let anyone fake one.
const (
	accessPrefix  = "pmcp_at_"
	refreshPrefix = "pmcp_rt_"
)

const (
	maxGrants = 1000
	// maxAccessTokens is how many of a grant's access tokens work at once, so that a refresh does not fail calls under way.
	maxAccessTokens = 4
	// maxRotations is how often a grant can be refreshed within replayGrace.
	maxRotations = 30
)

// grant is one approval of one client, and the tokens that come from it.
type grant struct {
	ClientID     string       `json:"client_id"`
	ClientName   string       `json:"client_name"`
	ClientSource clientSource `json:"client_source"`
	Tier         catalog.Tier `json:"level"`
	Resource     string       `json:"resource"`
	AutoApproved bool         `json:"auto_approved,omitzero"`
	Created      time.Time    `json:"created"`

	Access  []hashedToken `json:"access"`
	Refresh hashedToken   `json:"refresh"`
	// Rotated holds the refresh tokens that are still within replayGrace.
	Rotated []hashedToken `json:"rotated,omitempty"`
}

type hashedToken struct {
	Hash    string    `json:"hash"`
	Expires time.Time `json:"expires"`
}

// Access is what a valid access token stands for.
type Access struct {
	// GrantID tells approvals apart, and stays the same when tokens are refreshed.
	GrantID string
	// Client is the name that the client gave itself.
	Client string
	Tier   catalog.Tier
}

// Verify reports what an access token allows, or false if it is unknown, expired or revoked.
func (s *Server) Verify(token string) (Access, bool) {
	id, g, ok := s.store.view().findAccess(token, s.now())
	if !ok {
		return Access{}, false
	}
	return Access{GrantID: id, Client: g.ClientName, Tier: min(g.Tier, s.options.MaxTier)}, true
}

func (st *state) findAccess(token string, now time.Time) (id string, g grant, ok bool) {
	id, _, _ = strings.Cut(strings.TrimPrefix(token, accessPrefix), ".")
	g = st.Grants[id]
	return id, g, holds(unexpired(g.Access, now), token)
}

func holds(kept []hashedToken, token string) bool {
	return slices.ContainsFunc(kept, func(t hashedToken) bool { return matches(token, t.Hash) })
}

// unexpired returns a new slice.
func unexpired(kept []hashedToken, now time.Time) []hashedToken {
	return slices.DeleteFunc(slices.Clone(kept), func(t hashedToken) bool { return now.After(t.Expires) })
}

func familyOf(refreshToken string) string {
	family, _, _ := strings.Cut(strings.TrimPrefix(refreshToken, refreshPrefix), ".")
	return family
}

func grantIDOf(family string) string {
	sum := sha256.Sum256([]byte(family))
	return hex.EncodeToString(sum[:12])
}

// renew gives a grant its next pair of tokens, and stores it.
func (st *state) renew(g grant, family string, now time.Time) tokens {
	id := grantIDOf(family)
	issued := tokens{
		Access:    accessPrefix + id + "." + rand.Text(),
		Type:      "Bearer",
		ExpiresIn: int(accessLifetime.Seconds()),
		Refresh:   refreshPrefix + family + "." + rand.Text(),
		Scope:     strings.Join(scopesUpTo(g.Tier), " "),
		grantID:   id,
	}
	access := append(unexpired(g.Access, now), hashedToken{hash(issued.Access), now.Add(accessLifetime)})
	g.Access = access[max(0, len(access)-maxAccessTokens):]
	g.Refresh = hashedToken{hash(issued.Refresh), now.Add(refreshLifetime)}
	st.Grants[id] = g
	return issued
}

// beginGrant refuses when the table is full, rather than push out a client that works.
func (s *Server) beginGrant(c client, tier catalog.Tier) (issued tokens, err error) {
	now := s.now()
	err = s.store.update(func(st *state) error {
		s.dropStaleGrants(st)
		if len(st.Grants) >= maxGrants {
			return refuseForNow("this server holds as many grants as it can; revoke some")
		}
		if c.Source == sourceRegistration {
			c.Approved = true
			st.Clients[c.ID] = c
		}
		issued = st.renew(grant{
			ClientID: c.ID, ClientName: c.Name, ClientSource: c.Source, Tier: tier,
			Resource: s.options.Resource, AutoApproved: s.options.AutoApprove, Created: now,
		}, rand.Text(), now)
		return nil
	})
	return issued, err
}

func (s *Server) refresh(clientID, token string) (issued tokens, err error) {
	now, family := s.now(), familyOf(token)
	id := grantIDOf(family)
	replayed := refuse("invalid_grant", "the refresh token was already used, so the grant has ended; authorize again")
	err = s.store.update(func(st *state) error {
		g, ok := st.Grants[id]
		rotated := unexpired(g.Rotated, now)
		switch {
		case !ok || g.ClientID != clientID || now.After(g.Refresh.Expires):
			return refuse("invalid_grant", "the refresh token is unknown, expired, revoked or another client's")
		case holds(rotated, token):
			return refuse("invalid_grant", "the refresh token was just replaced; use the new one")
		case !matches(token, g.Refresh.Hash):
			return replayed
		case len(rotated) >= maxRotations:
			return refuseForNow("too many refreshes; try again in a minute")
		}
		g.Rotated = slices.Concat(rotated, []hashedToken{{g.Refresh.Hash, now.Add(replayGrace)}})
		issued = st.renew(g, family, now)
		issued.Scope = strings.Join(scopesUpTo(min(g.Tier, s.options.MaxTier)), " ")
		return nil
	})
	if errors.Is(err, replayed) {
		if err := s.endGrant(id, "an old refresh token was replayed"); err != nil {
			return tokens{}, err
		}
	}
	return issued, err
}

func (s *Server) endGrant(id, why string) error {
	g, ok := s.store.view().Grants[id]
	if !ok {
		return nil
	}
	s.log.Info("OAuth grant ended", "client", g.ClientName, "grant", id, "why", why)
	return s.store.update(func(st *state) error {
		delete(st.Grants, id)
		return nil
	})
}

// dropStaleGrants removes grants that have expired, and those that today's settings would not give:
// for another address, for a static client that is gone, or without a password that is now required.
func (s *Server) dropStaleGrants(st *state) {
	now := s.now()
	maps.DeleteFunc(st.Grants, func(_ string, g grant) bool {
		_, configured := s.static[g.ClientID]
		return now.After(g.Refresh.Expires) || !sameURL(g.Resource, s.options.Resource) ||
			g.ClientSource == sourceSettings && !configured || g.AutoApproved && !s.options.AutoApprove
	})
}
