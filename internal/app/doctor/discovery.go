package doctor

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// checkChallenge follows a 401 to the metadata from which a connector learns how to sign in.
func (e endpoint) checkChallenge(ctx context.Context, refusal answer) {
	if wrong, err := e.ping(ctx, rand.Text()); err != nil {
		e.fail("%v", err)
	} else if wrong.status != http.StatusUnauthorized {
		e.fail("a made-up token got %d, not 401; check what a proxy does with the Authorization header", wrong.status)
	} else {
		e.ok("a request without a token, or with a wrong one, is refused")
	}
	challenges, _ := oauthex.ParseWWWAuthenticate(refusal.header.Values("WWW-Authenticate"))
	bearer := slices.IndexFunc(challenges, func(c oauthex.Challenge) bool { return c.Scheme == "bearer" })
	if bearer < 0 {
		e.fail("the 401 has no Bearer challenge; a proxy must pass WWW-Authenticate on, and ask for no login of its own")
		return
	}
	address := challenges[bearer].Params["resource_metadata"]
	if address == "" {
		e.ok("fixed bearer tokens only; hosted connectors need MCP_OAUTH=true")
		return
	}
	if err := e.checkResource(ctx, address); err != nil {
		e.fail("%v", err)
	}
}

func (e endpoint) checkResource(ctx context.Context, address string) error {
	// Metadata elsewhere describes another address, so there is no need to fetch it to know what is wrong.
	ours, _ := url.Parse(e.url)
	if !strings.HasPrefix(address, ours.Scheme+"://"+ours.Host+"/") {
		return fmt.Errorf("the challenge points to %q, on another address; set MCP_PUBLIC_URL to the one that connectors use, or check that one", address)
	}
	var resource oauthex.ProtectedResourceMetadata
	if err := fetchDocument(ctx, address, &resource); err != nil {
		return fmt.Errorf("%w; a proxy must forward /.well-known/", err)
	}
	if strings.TrimSuffix(resource.Resource, "/") != strings.TrimSuffix(e.url, "/") || len(resource.AuthorizationServers) == 0 {
		return fmt.Errorf("the metadata is for %q, and must be for this URL and name an authorization server; set MCP_PUBLIC_URL to the address that connectors use", resource.Resource)
	}
	e.ok("the resource's metadata names this URL")
	for _, issuer := range resource.AuthorizationServers {
		if err := e.checkIssuer(ctx, issuer); err != nil {
			return err
		}
	}
	return nil
}

func (e endpoint) checkIssuer(ctx context.Context, issuer string) error {
	base, err := url.Parse(strings.TrimSuffix(issuer, "/"))
	if err != nil {
		return fmt.Errorf("the authorization server %q is not a URL", issuer)
	}
	var server oauthex.AuthServerMeta
	err = fetchDocument(ctx, base.Scheme+"://"+base.Host+"/.well-known/oauth-authorization-server"+base.EscapedPath(), &server)
	if err != nil && fetchDocument(ctx, base.String()+"/.well-known/openid-configuration", &server) != nil {
		return fmt.Errorf("the authorization server has no metadata: %w; a proxy must forward /.well-known/", err)
	}
	switch {
	case server.Issuer != issuer:
		return fmt.Errorf("the authorization server %q calls itself %q; the two must be the same, to the last slash", issuer, server.Issuer)
	case server.AuthorizationEndpoint == "" || server.TokenEndpoint == "" || !slices.Contains(server.CodeChallengeMethodsSupported, "S256"):
		return fmt.Errorf("the authorization server %q does not offer the code flow with PKCE (S256), which every connector needs", issuer)
	}
	e.ok("the authorization server %q offers the code flow with PKCE", issuer)
	if server.RegistrationEndpoint == "" && !server.ClientIDMetadataDocumentSupported {
		e.warn("connectors cannot register themselves there: create a client for each")
	} else if !slices.Contains(server.TokenEndpointAuthMethodsSupported, "none") {
		e.warn("it does not list the authentication method none, which Gemini and other public clients look for")
	}
	return nil
}

func fetchDocument(ctx context.Context, address string, into any) error {
	got, err := fetch(ctx, http.MethodGet, address, "", "")
	if err != nil {
		return err
	}
	if got.status != http.StatusOK || json.Unmarshal(got.body, into) != nil {
		return fmt.Errorf("%q answered %s", address, got)
	}
	return nil
}
