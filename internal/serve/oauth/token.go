package oauth

import (
	"net/http"
	"net/url"
	"strings"
)

const (
	grantCode    = "authorization_code"
	grantRefresh = "refresh_token"
)

// tokens is the token endpoint's answer.
type tokens struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
	Scope     string `json:"scope"`

	grantID string
}

// clientEndpoint serves a form that an authenticated client posts.
func (s *Server) clientEndpoint(handle func(clientID string, form url.Values) (any, error)) http.Handler {
	return s.jsonEndpoint(http.StatusOK, func(r *http.Request) (any, error) {
		form, err := readForm(r)
		if err != nil {
			return nil, err
		}
		clientID, err := s.authenticate(r, form)
		if err != nil {
			return nil, err
		}
		return handle(clientID, form)
	})
}

func (s *Server) token(clientID string, form url.Values) (any, error) {
	if err := s.checkResource(form["resource"]); err != nil {
		return nil, err
	}
	switch form.Get("grant_type") {
	case grantCode:
		return s.redeem(clientID, form)
	case grantRefresh:
		return s.refresh(clientID, form.Get("refresh_token"))
	case "":
		return nil, refuse("invalid_request", "grant_type is missing")
	}
	return nil, refuse("unsupported_grant_type", "grant_type must be authorization_code or refresh_token")
}

// revoke ends the whole grant, whichever of its tokens is named. As RFC 7009 asks, an unknown token is a success.
func (s *Server) revoke(clientID string, form url.Values) (any, error) {
	token := form.Get("token")
	if token == "" {
		return nil, refuse("invalid_request", "token is missing")
	}
	id, g, ok := s.store.view().findAccess(token, s.now())
	if strings.HasPrefix(token, refreshPrefix) {
		id = grantIDOf(familyOf(token))
		g, ok = s.store.view().Grants[id]
	}
	if !ok || g.ClientID != clientID {
		return struct{}{}, nil
	}
	return struct{}{}, s.endGrant(id, "the client revoked it")
}
