package oauth

import (
	"net/http"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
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

func (s *Server) token(w http.ResponseWriter, r *http.Request) error {
	form, err := readForm(r)
	if err != nil {
		return err
	}
	clientID, err := s.authenticate(r, form)
	if err != nil {
		return err
	}
	if err := s.checkResource(form["resource"]); err != nil {
		return err
	}
	var issued tokens
	switch form.Get("grant_type") {
	case grantCode:
		issued, err = s.redeem(clientID, form)
	case grantRefresh:
		issued, err = s.refresh(clientID, form.Get("refresh_token"))
	case "":
		err = refuse("invalid_request", "grant_type is missing")
	default:
		err = refuse("unsupported_grant_type", "grant_type must be authorization_code or refresh_token")
	}
	if err != nil {
		return err
	}
	web.WriteJSON(w, http.StatusOK, issued)
	return nil
}

// revoke ends the whole grant, whichever of its tokens is named. As RFC 7009 asks, an unknown token is a success.
func (s *Server) revoke(w http.ResponseWriter, r *http.Request) error {
	form, err := readForm(r)
	if err != nil {
		return err
	}
	clientID, err := s.authenticate(r, form)
	if err != nil {
		return err
	}
	token := form.Get("token")
	if token == "" {
		return refuse("invalid_request", "token is missing")
	}
	id, g, ok := s.store.view().findAccess(token, s.now())
	if strings.HasPrefix(token, refreshPrefix) {
		id = grantIDOf(familyOf(token))
		g, ok = s.store.view().Grants[id]
	}
	if ok && g.ClientID == clientID {
		if err := s.endGrant(id, "the client revoked it"); err != nil {
			return err
		}
	}
	web.WriteJSON(w, http.StatusOK, struct{}{})
	return nil
}
