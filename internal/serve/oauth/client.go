package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
)

// Ways for a client to authenticate at the token endpoint.
const (
	authNone  = "none"
	authBasic = "client_secret_basic"
	authPost  = "client_secret_post"
)

const (
	maxRedirectURIs   = 16
	maxRedirectLength = 512
	maxNameLength     = 60
)

// StaticClient is a client that the owner configured.
type StaticClient struct {
	ID   string
	Name string
	// Secret is empty for a public client.
	Secret       string
	RedirectURIs []string
}

// clientSource says how a client became known, and so how far its name can be trusted.
type clientSource string

const (
	sourceRegistration clientSource = "registration"
	sourceSettings     clientSource = "settings"
	sourceDocument     clientSource = "document"
)

type client struct {
	ID           string       `json:"id"`
	Source       clientSource `json:"source"`
	Name         string       `json:"name"`
	SecretHash   string       `json:"secret_hash,omitempty"`
	RedirectURIs []string     `json:"redirect_uris"`
	Registered   time.Time    `json:"registered"`
	// Approved is set by its first grant. Strangers' registrations never push such a client out.
	Approved bool `json:"approved,omitzero"`
}

func staticClients(configured []StaticClient) (map[string]client, error) {
	clients := map[string]client{}
	for _, c := range configured {
		if _, taken := clients[c.ID]; taken || c.ID == "" {
			return nil, fmt.Errorf("each OAuth client needs an id of its own, and %q is empty or used twice", c.ID)
		}
		if err := checkRedirectURIs(c.RedirectURIs); err != nil {
			return nil, fmt.Errorf("OAuth client %q: %w", c.ID, err)
		}
		known := client{ID: c.ID, Source: sourceSettings, Name: displayName(cmp.Or(c.Name, c.ID)), RedirectURIs: c.RedirectURIs}
		if c.Secret != "" {
			known.SecretHash = hash(c.Secret)
		}
		clients[c.ID] = known
	}
	return clients, nil
}

// knownClient finds a configured or registered client.
func (s *Server) knownClient(id string) (client, bool) {
	if c, ok := s.static[id]; ok {
		return c, true
	}
	c, ok := s.store.view().Clients[id]
	return c, ok
}

// findClient also fetches the metadata document of a client whose id is a URL.
func (s *Server) findClient(ctx context.Context, id string) (client, error) {
	if c, ok := s.knownClient(id); ok {
		return c, nil
	}
	if !isDocumentURL(id) {
		return client{}, errors.New("this server does not know the client; remove the connector and add it again")
	}
	c, err := s.documents.find(ctx, id, s.now())
	if err != nil {
		// The cause would tell a stranger which names and addresses exist on the owner's network.
		s.log.Warn("OAuth client metadata refused", "client_id", id, "error", err)
		return client{}, errors.New("the client's metadata document could not be used; the server's log says why")
	}
	return c, nil
}

// authenticate returns the id of the client that makes a token or revocation request.
func (s *Server) authenticate(r *http.Request, form url.Values) (string, error) {
	id, secrets := form.Get("client_id"), []string{form.Get("client_secret")}
	if user, password, ok := r.BasicAuth(); ok {
		// RFC 6749 has both halves form-encoded, but many clients send them as they are.
		if _, known := s.knownClient(user); !known && !isDocumentURL(user) {
			user, _ = url.QueryUnescape(user)
		}
		if id != "" && id != user {
			return "", refuseClient("the Authorization header and the form name different clients")
		}
		decoded, _ := url.QueryUnescape(password)
		id, secrets = user, append(secrets, password, decoded)
	}
	c, known := s.knownClient(id)
	// A client with a document is public, and its grant names it, so a refresh does not depend on fetching anything.
	if !known && !isDocumentURL(id) {
		return "", refuseClient("unknown client; register again")
	}
	if c.SecretHash != "" && !slices.ContainsFunc(secrets, func(secret string) bool { return matches(secret, c.SecretHash) }) {
		return "", refuseClient("wrong client secret")
	}
	return id, nil
}

// redirectFor returns where the answer goes, if the client registered that place.
func (c client) redirectFor(requested string) (string, bool) {
	if requested == "" {
		return c.RedirectURIs[0], len(c.RedirectURIs) == 1
	}
	return requested, slices.ContainsFunc(c.RedirectURIs, func(registered string) bool {
		return withoutLoopbackPort(registered) == withoutLoopbackPort(requested)
	})
}

// withoutLoopbackPort drops the port of a loopback URI, since a native client listens on whichever is free.
func withoutLoopbackPort(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "http" || !web.IsLoopback(u.Hostname()) {
		return uri
	}
	u.Host = strings.TrimSuffix(u.Host, ":"+u.Port())
	return u.String()
}

func checkRedirectURIs(uris []string) error {
	if len(uris) == 0 || len(uris) > maxRedirectURIs {
		return fmt.Errorf("give 1 to %d redirect URIs", maxRedirectURIs)
	}
	for i, uri := range uris {
		if !isRedirectURI(uri) {
			return fmt.Errorf("redirect URI %d must be https, http on loopback, or an application's own scheme, "+
				"in at most %d ASCII characters, without a user or a fragment", i+1, maxRedirectLength)
		}
	}
	return nil
}

func isRedirectURI(uri string) bool {
	// ASCII only, so that the host on the consent page cannot pass for another.
	odd := func(r rune) bool { return r <= ' ' || r > '~' || r == '#' || r == '\\' }
	u, err := url.Parse(uri)
	if err != nil || len(uri) > maxRedirectLength || strings.ContainsFunc(uri+u.Host, odd) || u.User != nil || u.Opaque != "" {
		return false
	}
	switch u.Scheme {
	case "http", "https":
		return isSecure(u)
	case "", "javascript", "vbscript", "data", "blob", "file", "filesystem", "about", "ftp", "ws", "wss":
		return false
	}
	return true // such as cursor://
}

func isSecure(u *url.URL) bool {
	return u.Scheme == "https" && u.Hostname() != "" || u.Scheme == "http" && web.IsLoopback(u.Hostname())
}

// displayName makes a name that a stranger chose fit for a page and a log:
// one short line, without control characters or the invisible ones that reorder text.
func displayName(name string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, name)
	letters := []rune(strings.Join(strings.Fields(visible), " "))
	if len(letters) > maxNameLength {
		letters = append(letters[:maxNameLength-1], '…')
	}
	return cmp.Or(string(letters), "Unnamed client")
}
