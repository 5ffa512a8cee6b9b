package http

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/serve/oauth"
)

const resourceMetadataPath = "/.well-known/oauth-protected-resource"

// Why a request has no caller. Any other error means that its token is not valid.
var (
	errNoToken      = errors.New("send a bearer token in the Authorization header")
	errNoTier       = errors.New("the token is valid, but none of its scopes or groups gives a level here")
	errProviderDown = errors.New("the token cannot be checked, because the identity provider does not answer")
)

// BearerToken admits one caller.
type BearerToken struct {
	Name, Token string
	Tier        catalog.Tier
}

// callers turns a request's credential into a caller. A caller's name starts with the kind of its credential,
// so that a client cannot name itself into another's confirmations or audit records.
type callers struct {
	tokens []BearerToken
	oauth  *oauth.Server
	oidc   *provider
	log    *slog.Logger

	// base is the server's public address, or empty where each request tells it.
	base, path string
	title      string
	// issuers and scopes go into the resource's metadata; a challenge asks for challengeScopes.
	issuers, scopes, challengeScopes []string
}

func newCallers(options Options, bound string) (*callers, error) {
	c := &callers{tokens: options.Tokens, log: options.Logger, base: options.PublicURL, path: options.Path, title: options.Title}
	if options.OAuth.Enabled {
		c.base = cmp.Or(c.base, bound)
		var err error
		if c.oauth, err = newOAuth(options, c.base); err != nil {
			return nil, fmt.Errorf("MCP_OAUTH: %w", err)
		}
		// The owner chooses the tier, so a client need ask only for the lowest.
		c.issuers, c.scopes, c.challengeScopes = []string{c.oauth.Issuer()}, c.oauth.Scopes(), c.oauth.Scopes()[:1]
	}
	if options.OIDC.Issuer != "" {
		c.oidc = newProvider(options.OIDC, c.log)
		c.issuers = append(c.issuers, options.OIDC.Issuer)
		c.scopes = append(c.scopes, c.oidc.scopes()...)
		c.challengeScopes = append(c.challengeScopes, c.oidc.scopes()...)
	}
	return c, nil
}

func newOAuth(options Options, base string) (*oauth.Server, error) {
	settings := options.OAuth
	builtIn := oauth.Options{Settings: settings, Issuer: base, Resource: base + options.Path, MaxTier: options.Tier, Grants: options.Grants, Logger: options.Logger}
	builtIn.Password = cmp.Or(settings.Password, rand.Text())
	server, err := oauth.New(builtIn)
	if err != nil {
		return nil, err
	}
	if settings.AutoApprove {
		options.Logger.Warn("MCP_OAUTH_AUTO_APPROVE is on: anyone who reaches this server can read the cluster")
	} else if settings.Password == "" {
		fmt.Fprintf(options.Stderr, "Owner's password for the consent page (set MCP_OAUTH_PASSWORD to keep one): %s\n", builtIn.Password)
	}
	if settings.StateDir == "" {
		options.Logger.Info("OAuth clients must connect anew after a restart; set PROXMOX_MCP_STATE_DIR to keep them")
	}
	return server, nil
}

// open reports whether no kind of authentication is set.
func (c *callers) open() bool { return len(c.tokens) == 0 && len(c.issuers) == 0 }

// mount adds the routes from which a client learns how to get a token.
func (c *callers) mount(mux *http.ServeMux) {
	if len(c.issuers) == 0 {
		return
	}
	if c.oauth != nil {
		c.oauth.Mount(mux)
	}
	serveMetadata := func(w http.ResponseWriter, r *http.Request) {
		auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
			Resource: c.baseFor(r) + c.path, ResourceName: c.title, AuthorizationServers: c.issuers,
			ScopesSupported: c.scopes, BearerMethodsSupported: []string{"header"},
		}).ServeHTTP(w, r)
	}
	// There is one resource, whatever path a proxy has put in front of it.
	mux.HandleFunc("GET "+resourceMetadataPath, serveMetadata)
	mux.HandleFunc("GET "+resourceMetadataPath+"/", serveMetadata)
}

func (c *callers) baseFor(r *http.Request) string {
	switch {
	case c.base != "":
		return c.base
	case r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// require passes on the requests that have a caller, with the caller in their context.
func (c *callers) require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := c.identify(r.Context(), bearerToken(r))
		switch {
		case err == nil:
			next.ServeHTTP(w, r.WithContext(tool.WithCaller(r.Context(), caller)))
		case errors.Is(err, errProviderDown):
			// Not 401, on which a client would throw away a token that may be good.
			w.Header().Set("Retry-After", "10")
			refuse(w, http.StatusServiceUnavailable, "temporarily_unavailable", errProviderDown.Error())
		case errors.Is(err, errNoToken):
			c.challenge(w, r, http.StatusUnauthorized, "", err.Error())
		case errors.Is(err, errNoTier):
			c.challenge(w, r, http.StatusForbidden, "insufficient_scope", errNoTier.Error())
		default:
			c.challenge(w, r, http.StatusUnauthorized, "invalid_token", "the token is wrong, expired, revoked or meant for another server")
		}
		if err != nil && !errors.Is(err, errNoToken) {
			c.log.Info("caller refused", "from", r.RemoteAddr, "why", err)
		}
	})
}

func (c *callers) identify(ctx context.Context, token string) (tool.Caller, error) {
	if c.open() {
		return tool.Caller{Name: "anonymous", Tier: catalog.TierAll}, nil
	}
	if token == "" {
		return tool.Caller{}, errNoToken
	}
	for _, known := range c.tokens {
		if sameSecret(token, known.Token) {
			return tool.Caller{Name: "token:" + known.Name, Tier: known.Tier}, nil
		}
	}
	if c.oauth != nil {
		if access, ok := c.oauth.Verify(token); ok {
			return tool.Caller{Name: "oauth:" + access.Client + "#" + access.GrantID, Tier: access.Tier}, nil
		}
	}
	if isJWT := strings.Count(token, ".") == 2; isJWT && c.oidc != nil {
		return c.oidc.identify(ctx, token)
	}
	return tool.Caller{}, errors.New("the token is unknown or has expired")
}

// challenge refuses as RFC 6750 and RFC 9728 ask. A request without a token gets no error code in the header.
func (c *callers) challenge(w http.ResponseWriter, r *http.Request, status int, code, description string) {
	header := `Bearer realm="proxmox-mcp"`
	if code != "" {
		header += fmt.Sprintf(", error=%q", code)
	}
	if len(c.issuers) > 0 {
		header += fmt.Sprintf(", resource_metadata=%q", c.baseFor(r)+resourceMetadataPath+c.path)
	}
	if len(c.challengeScopes) > 0 {
		header += fmt.Sprintf(", scope=%q", strings.Join(c.challengeScopes, " "))
	}
	w.Header().Set("WWW-Authenticate", header)
	refuse(w, status, cmp.Or(code, "unauthorized"), description)
}

// bearerToken reads the Authorization header alone: a token in a URL ends up in logs.
func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// sameSecret compares in a time that tells neither the content nor the length.
func sameSecret(a, b string) bool {
	hashA, hashB := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(hashA[:], hashB[:]) == 1
}
