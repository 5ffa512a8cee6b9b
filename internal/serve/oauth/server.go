// Package oauth is the built-in OAuth 2.1 authorization server, for connectors that cannot send a fixed token.
//
// It guards one resource and has one user, the owner, who approves each client on a consent page.
// Tokens are random and opaque, and only their hashes are kept.
package oauth

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
)

// Lifetimes.
const (
	codeLifetime    = 2 * time.Minute
	consentLifetime = 15 * time.Minute
	accessLifetime  = time.Hour
	refreshLifetime = 30 * 24 * time.Hour

	// replayGrace is how long a rotated refresh token is merely refused. Clients race with themselves
	// and resend one at once; a later replay means that a copy exists, and ends the grant.
	replayGrace = time.Minute
)

// maxBodyBytes bounds forms, registrations and client metadata documents.
const maxBodyBytes = 16 << 10

// Settings are the owner's choices.
type Settings struct {
	Enabled bool
	// Password is the owner's. New requires it unless AutoApprove is set.
	Password string
	// AutoApprove grants the read tier, and no more, to anyone who asks.
	AutoApprove bool
	// Clients are known without registering.
	Clients []StaticClient
	// StateDir keeps clients and grants across restarts. Without it they live in memory.
	StateDir string
}

// Options configures a Server.
type Options struct {
	Settings
	// Issuer is the address at which clients reach this server: HTTPS, or HTTP on loopback.
	Issuer string
	// Resource is the URL of the MCP endpoint, the only audience of every token.
	Resource string
	// MaxTier is the highest tier that the owner can grant, and Grants says what each allows.
	MaxTier catalog.Tier
	Grants  map[catalog.Tier]string
	// Logger defaults to discarding.
	Logger *slog.Logger
	// Now defaults to time.Now.
	Now func() time.Time
}

// Server is an authorization server. It is safe for concurrent use.
type Server struct {
	options   Options
	issuer    *url.URL
	log       *slog.Logger
	now       func() time.Time
	store     *store
	codes     *codes
	static    map[string]client
	documents *documents

	registrations *rate.Limiter
	autoApprovals *rate.Limiter
	// Browsers that once gave the right password have tries of their own, so strangers cannot use up the owner's.
	strangerTries, ownerTries *tries
}

// New checks the options and opens the stored state. It fails while another Server has that open.
func New(options Options) (*Server, error) {
	options.Issuer = strings.TrimRight(options.Issuer, "/")
	issuer, err := url.Parse(options.Issuer)
	if err != nil || !isSecure(issuer) || issuer.User != nil || strings.ContainsAny(options.Issuer, "?#") {
		return nil, errors.New("the OAuth issuer must be an https:// address (http:// only on loopback) without a user, query or fragment")
	}
	if options.AutoApprove {
		options.MaxTier = catalog.TierRead
	} else if options.Password == "" {
		return nil, errors.New("OAuth needs the owner's password unless auto-approval is on")
	}
	s := &Server{
		options:       options,
		issuer:        issuer,
		log:           cmp.Or(options.Logger, slog.New(slog.DiscardHandler)),
		now:           options.Now,
		codes:         &codes{byHash: map[string]*code{}},
		documents:     newDocuments(isPublic),
		registrations: rate.NewLimiter(rate.Every(2*time.Second), 30),
		autoApprovals: rate.NewLimiter(rate.Every(2*time.Second), 30),
		strangerTries: newTries(),
		ownerTries:    newTries(),
	}
	if s.now == nil {
		s.now = time.Now
	}
	if s.static, err = staticClients(options.Clients); err != nil {
		return nil, err
	}
	if s.store, err = openStore(options.StateDir, s.log); err != nil {
		return nil, err
	}
	// Saving at once also shows an unwritable folder at start-up, not at the first consent.
	err = s.store.update(func(st *state) error {
		s.dropStaleGrants(st)
		return nil
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("saving the OAuth state: %w", err), s.Close())
	}
	return s, nil
}

// Close gives up the folder of the state, as the end of the process does. No request may follow.
func (s *Server) Close() error { return s.store.close() }

// Issuer is the identifier that the protected resource's metadata must name.
func (s *Server) Issuer() string { return s.options.Issuer }

// Mount adds the server's routes to mux. If the issuer has a path, the proxy in front must strip it.
func (s *Server) Mount(mux *http.ServeMux) {
	const wellKnown = "GET /.well-known/oauth-authorization-server"
	mux.HandleFunc(wellKnown, s.serveMetadata)
	if path := s.issuer.EscapedPath(); path != "" {
		mux.HandleFunc(wellKnown+path, s.serveMetadata)
	}
	mux.Handle("POST /register", s.jsonEndpoint(http.StatusCreated, s.register))
	mux.Handle("POST /token", s.clientEndpoint(s.token))
	mux.Handle("POST /revoke", s.clientEndpoint(s.revoke))
	mux.HandleFunc("GET /authorize", s.authorize)

	sameOrigin := http.NewCrossOriginProtection()
	_ = sameOrigin.AddTrustedOrigin(s.issuer.Scheme + "://" + s.issuer.Host) // New has checked its form
	mux.Handle("POST /authorize", sameOrigin.Handler(http.HandlerFunc(s.decide)))
}

// metadata is the document of RFC 8414.
type metadata struct {
	Issuer                 string   `json:"issuer"`
	AuthorizationEndpoint  string   `json:"authorization_endpoint"`
	TokenEndpoint          string   `json:"token_endpoint"`
	RegistrationEndpoint   string   `json:"registration_endpoint"`
	RevocationEndpoint     string   `json:"revocation_endpoint"`
	Scopes                 []string `json:"scopes_supported"`
	ResponseTypes          []string `json:"response_types_supported"`
	GrantTypes             []string `json:"grant_types_supported"`
	TokenAuthMethods       []string `json:"token_endpoint_auth_methods_supported"`
	RevocationAuthMethods  []string `json:"revocation_endpoint_auth_methods_supported"`
	CodeChallengeMethods   []string `json:"code_challenge_methods_supported"`
	IssuerInResponse       bool     `json:"authorization_response_iss_parameter_supported"`
	ClientMetadataDocument bool     `json:"client_id_metadata_document_supported"`
}

func (s *Server) serveMetadata(w http.ResponseWriter, _ *http.Request) {
	issuer := s.options.Issuer
	authMethods := []string{authNone, authBasic, authPost}
	web.WriteJSON(w, http.StatusOK, metadata{
		Issuer:                issuer,
		AuthorizationEndpoint: issuer + "/authorize",
		TokenEndpoint:         issuer + "/token",
		RegistrationEndpoint:  issuer + "/register",
		RevocationEndpoint:    issuer + "/revoke",
		// ChatGPT asks for a refresh token only where offline_access is listed.
		Scopes:                 append(s.Scopes(), "offline_access"),
		ResponseTypes:          []string{"code"},
		GrantTypes:             []string{grantCode, grantRefresh},
		TokenAuthMethods:       authMethods,
		RevocationAuthMethods:  authMethods,
		CodeChallengeMethods:   []string{"S256"},
		IssuerInResponse:       true,
		ClientMetadataDocument: true,
	})
}

// Scopes lists the scopes that can be granted, in rising order.
func (s *Server) Scopes() []string { return scopesUpTo(s.options.MaxTier) }

// scopesUpTo names a tier and the ones it includes. A scope is a tier's name.
func scopesUpTo(highest catalog.Tier) []string {
	var scopes []string
	for _, tier := range catalog.Tiers {
		if tier <= highest {
			scopes = append(scopes, tier.String())
		}
	}
	return scopes
}

// checkResource accepts resource indicators (RFC 8707) that name the endpoint or the server as a whole, and none at all.
func (s *Server) checkResource(indicators []string) error {
	for _, indicator := range indicators {
		if indicator != "" && !sameURL(indicator, s.options.Resource) && !sameURL(indicator, s.options.Issuer) {
			return refuse("invalid_target", "this server issues tokens only for "+s.options.Resource)
		}
	}
	return nil
}

// sameURL ignores the case of scheme and host, the default HTTPS port and a trailing slash.
func sameURL(a, b string) bool {
	canonical := func(raw string) string {
		u, err := url.Parse(raw)
		if err != nil {
			return raw
		}
		u.Host = strings.ToLower(u.Host)
		if u.Scheme == "https" {
			u.Host = strings.TrimSuffix(u.Host, ":443")
		}
		return strings.TrimSuffix(u.String(), "/")
	}
	return canonical(a) == canonical(b)
}
