package http

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
)

const (
	providerTimeout = 5 * time.Second
	// providerPause is the least time between two fetches of one document.
	providerPause = 5 * time.Second
	// keyLifetime bounds how long a key that the provider has withdrawn is still trusted.
	keyLifetime      = time.Hour
	maxProviderReply = 1 << 20
)

// OIDC accepts the tokens of an outside provider. Issuer and Audience are both set, or neither.
type OIDC struct {
	Issuer, Audience string
	// Scopes and Groups give the tier that each grants.
	Scopes, Groups map[string]catalog.Tier
	GroupsClaim    string
}

// provider checks the JWTs of an OpenID provider. It is first contacted when a token arrives, so it may be down at start-up.
type provider struct {
	OIDC
	fetcher *pacedTransport

	mu         sync.Mutex
	verifier   *oidc.IDTokenVerifier
	discovered time.Time
}

func newProvider(settings OIDC, log *slog.Logger) *provider {
	p := &provider{OIDC: settings, fetcher: &pacedTransport{replies: map[string]pacedReply{}}}
	if issuer, err := url.Parse(p.Issuer); err == nil && issuer.Scheme == "http" && !web.IsLoopback(issuer.Hostname()) {
		log.Warn("PROXMOX_MCP_OIDC_ISSUER is plain HTTP: whoever can alter that traffic can forge tokens")
	}
	if p.unmapped() {
		log.Warn("every token that the OIDC provider issues for the audience can read the cluster; set PROXMOX_MCP_OIDC_SCOPES or PROXMOX_MCP_OIDC_GROUPS to choose who gets which level")
	}
	return p
}

func (p *provider) unmapped() bool { return len(p.Scopes)+len(p.Groups) == 0 }

// scopes lists what a client should ask the provider for.
func (p *provider) scopes() []string { return slices.Sorted(maps.Keys(p.Scopes)) }

func (p *provider) identify(ctx context.Context, raw string) (tool.Caller, error) {
	verifier, err := p.discover(ctx)
	if err != nil {
		return tool.Caller{}, fmt.Errorf("%w: %w", errProviderDown, err)
	}
	token, err := verifier.Verify(ctx, raw)
	if err != nil {
		if p.fetcher.failing() {
			err = fmt.Errorf("%w: %w", errProviderDown, err)
		}
		return tool.Caller{}, err
	}
	var claims map[string]any
	if err := token.Claims(&claims); err != nil || token.Subject == "" {
		return tool.Caller{}, errors.New("the token has no subject")
	}
	caller := tool.Caller{Name: "oidc:" + token.Subject, Tier: p.tier(claims)}
	// The subject is what is unique; a user may choose the rest.
	if readable := cmp.Or(claimText(claims, "preferred_username"), claimText(claims, "email")); readable != "" {
		caller.Name = "oidc:" + readable + "#" + token.Subject
	}
	if caller.Tier == 0 {
		return tool.Caller{}, fmt.Errorf("%s: %w", caller.Name, errNoTier)
	}
	return caller, nil
}

func (p *provider) discover(ctx context.Context) (*oidc.IDTokenVerifier, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.verifier != nil && time.Since(p.discovered) < keyLifetime {
		return p.verifier, nil
	}
	ctx = oidc.ClientContext(context.WithoutCancel(ctx), &http.Client{Transport: p.fetcher, Timeout: providerTimeout})
	found, err := oidc.NewProvider(ctx, p.Issuer)
	if err == nil {
		// What a provider advertises holds for its ID tokens only. All of these are public-key algorithms.
		p.verifier = found.Verifier(&oidc.Config{ClientID: p.Audience, SupportedSigningAlgs: []string{
			oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
		}})
	}
	if p.verifier == nil {
		return nil, err
	}
	p.discovered = time.Now() // during an outage the known keys serve on
	return p.verifier, nil
}

// tier is the highest that any scope or group gives, or zero.
func (p *provider) tier(claims map[string]any) (tier catalog.Tier) {
	if p.unmapped() {
		return catalog.TierRead
	}
	for _, list := range slices.Concat(claimList(claims, "scope"), claimList(claims, "scp")) {
		for scope := range strings.FieldsSeq(list) {
			tier = max(tier, p.Scopes[scope])
		}
	}
	for _, group := range claimList(claims, p.GroupsClaim) {
		tier = max(tier, p.Groups[group])
	}
	return tier
}

func claimText(claims map[string]any, name string) string {
	text, _ := claims[name].(string)
	return text
}

// claimList reads a string or a list of them. A name that is no claim itself may be a path, such as realm_access.roles.
func claimList(claims map[string]any, name string) (texts []string) {
	switch value := claims[name].(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			if text, ok := item.(string); ok {
				texts = append(texts, text)
			}
		}
	case nil:
		outer, rest, _ := strings.Cut(name, ".")
		if inner, ok := claims[outer].(map[string]any); ok {
			return claimList(inner, rest)
		}
	}
	return texts
}

// pacedTransport repeats the last outcome for a URL until providerPause has passed.
// Each token with a bad signature makes go-oidc fetch the keys again, which would let a stranger load the provider.
type pacedTransport struct {
	mu      sync.Mutex
	replies map[string]pacedReply
}

type pacedReply struct {
	at     time.Time
	status int
	header http.Header
	body   []byte
	err    error
}

func (t *pacedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	reply := t.replies[request.URL.String()]
	if time.Since(reply.at) >= providerPause {
		reply = fetchReply(request)
		reply.at = time.Now()
		t.replies[request.URL.String()] = reply
	}
	if reply.err != nil {
		return nil, reply.err
	}
	return &http.Response{
		StatusCode: reply.status, Status: http.StatusText(reply.status), Header: reply.header.Clone(),
		Body: io.NopCloser(bytes.NewReader(reply.body)), Request: request,
	}, nil
}

func fetchReply(request *http.Request) pacedReply {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return pacedReply{err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxProviderReply))
	return pacedReply{status: response.StatusCode, header: response.Header, body: body, err: err}
}

// failing reports whether a fetch has just failed.
func (t *pacedTransport) failing() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, reply := range t.replies {
		if time.Since(reply.at) < providerPause && (reply.err != nil || reply.status >= http.StatusBadRequest) {
			return true
		}
	}
	return false
}
