package oauth

import (
	"crypto/rand"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
)

// maxIdleClients bounds the clients without a grant, apart for those once approved and those never approved.
// At the rate that registrations are admitted, a new client outlasts a flood for longer than its consent page does.
const maxIdleClients = 500

// clientMetadata holds the fields of RFC 7591 that matter here, in a registration or a client's document.
type clientMetadata struct {
	ClientID     string   `json:"client_id"`
	Name         string   `json:"client_name"`
	RedirectURIs []string `json:"redirect_uris"`
	AuthMethod   string   `json:"token_endpoint_auth_method"`
}

type registration struct {
	clientMetadata
	IssuedAt      int64    `json:"client_id_issued_at"`
	Secret        string   `json:"client_secret,omitempty"`
	SecretExpires *int64   `json:"client_secret_expires_at,omitempty"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
}

func (s *Server) register(r *http.Request) (any, error) {
	var asked clientMetadata
	if err := json.UnmarshalRead(r.Body, &asked); err != nil {
		return nil, refuse("invalid_client_metadata", "the body must be a JSON object of client metadata, of at most 16 KiB")
	}
	if err := checkRedirectURIs(asked.RedirectURIs); err != nil {
		return nil, refuse("invalid_redirect_uri", err.Error())
	}
	now := s.now()
	if !s.registrations.AllowN(now, 1) {
		return nil, refuseForNow("too many registrations; try again in a minute")
	}
	c := client{ID: rand.Text(), Source: sourceRegistration, Name: displayName(asked.Name), RedirectURIs: asked.RedirectURIs, Registered: now}
	answer := registration{
		clientMetadata: clientMetadata{ClientID: c.ID, Name: c.Name, RedirectURIs: c.RedirectURIs, AuthMethod: authNone},
		IssuedAt:       now.Unix(),
		GrantTypes:     []string{grantCode, grantRefresh},
		ResponseTypes:  []string{"code"},
	}
	// Any other method, or none named, makes a public client, which PKCE and rotation protect.
	if asked.AuthMethod == authBasic || asked.AuthMethod == authPost {
		answer.AuthMethod, answer.Secret, answer.SecretExpires = asked.AuthMethod, rand.Text(), new(int64(0))
		c.SecretHash = hash(answer.Secret)
	}
	return answer, s.store.update(func(st *state) error {
		st.Clients[c.ID] = c
		st.dropIdleClients(false)
		st.dropIdleClients(true)
		return nil
	})
}

// dropIdleClients forgets the oldest clients of one kind that hold no grant, down to maxIdleClients.
func (st *state) dropIdleClients(approved bool) {
	active := map[string]bool{}
	for _, g := range st.Grants {
		active[g.ClientID] = true
	}
	var idle []client
	for _, c := range st.Clients {
		if c.Approved == approved && !active[c.ID] {
			idle = append(idle, c)
		}
	}
	slices.SortFunc(idle, func(a, b client) int { return a.Registered.Compare(b.Registered) })
	for _, c := range idle[:max(0, len(idle)-maxIdleClients)] {
		delete(st.Clients, c.ID)
	}
}
