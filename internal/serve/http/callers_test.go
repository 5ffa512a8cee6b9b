package http

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/serve/oauth"
)

func twoTokens(o *Options) {
	o.Tokens = []BearerToken{{Name: "viewer", Token: "see", Tier: catalog.TierRead}, {Name: "admin", Token: "a.b.c", Tier: catalog.TierAll}}
}

func TestFixedTokens(t *testing.T) {
	s := start(t, twoTokens)
	s.who("see").want(200, "token:viewer at read")
	s.post(callWho, "Authorization", "bearer  a.b.c").want(200, "token:admin at all")
	s.who("se").want(401).wantHeader("WWW-Authenticate", `Bearer realm="proxmox-mcp", error="invalid_token"`)
	for _, header := range []string{"", "see", "Basic see", "Bearer "} {
		s.post(callWho, "Authorization", header).want(401).wantHeader("WWW-Authenticate", `Bearer realm="proxmox-mcp"`)
	}
	s.send(http.MethodPost, "/mcp?access_token=see", callWho).want(401)
	s.get(resourceMetadataPath).want(404)
}

func TestOAuthDiscovery(t *testing.T) {
	for _, typed := range []string{"https://mcp.example", "https://mcp.example/mcp"} {
		s := start(t, twoTokens, func(o *Options) { o.OAuth.Enabled, o.PublicURL, o.Tier = true, typed, catalog.TierLifecycle })
		s.get("/mcp").want(401, `"error"`).wantHeader("WWW-Authenticate",
			`Bearer realm="proxmox-mcp", resource_metadata="https://mcp.example/.well-known/oauth-protected-resource/mcp", scope="read"`)
		for _, path := range []string{resourceMetadataPath, resourceMetadataPath + "/mcp"} {
			s.get(path).want(200, `"resource":"https://mcp.example/mcp"`, `"authorization_servers":["https://mcp.example"]`,
				`"scopes_supported":["read","lifecycle"]`, `"bearer_methods_supported":["header"]`)
		}
		s.get("/.well-known/oauth-authorization-server").want(200, `"issuer":"https://mcp.example"`)
		s.get("/authorize", "Host", "other.example").want(421)
		s.who("see").want(200, "token:viewer")
	}
}

func TestOnlyAMadeUpPasswordIsPrinted(t *testing.T) {
	for settings, printed := range map[*oauth.Settings]bool{
		{Enabled: true}: true, {Enabled: true, Password: "chosen"}: false, {Enabled: true, AutoApprove: true}: false,
	} {
		if log := start(t, func(o *Options) { o.OAuth = *settings }).logged(); strings.Contains(log, "Owner's password") != printed {
			t.Errorf("%+v: %s", settings, log)
		}
	}
}

// issuer is an OpenID provider on loopback.
type issuer struct {
	*httptest.Server
	key      *ecdsa.PrivateKey
	requests atomic.Int32
	down     atomic.Value // the path that fails
}

func newIssuer(t *testing.T) *issuer {
	i := &issuer{}
	i.key, _ = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	documents := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: i.key.Public(), KeyID: "k", Algorithm: oidc.ES256}}}
	i.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if i.requests.Add(1); i.down.Load() == r.URL.Path {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		documents.ServeHTTP(w, r)
	}))
	t.Cleanup(i.Close)
	documents.SetIssuer(i.URL)
	return i
}

type claims map[string]any

func (i *issuer) sign(changes claims) string {
	all := claims{"iss": i.URL, "aud": "lab", "sub": "u1", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, changes)
	payload, _ := json.Marshal(all)
	return oidctest.SignIDToken(i.key, "k", oidc.ES256, string(payload))
}

func (i *issuer) settings() OIDC {
	return OIDC{
		Issuer: i.URL, Audience: "lab", GroupsClaim: "realm.roles",
		Scopes: map[string]catalog.Tier{"lab:view": catalog.TierRead, "lab:run": catalog.TierLifecycle},
		Groups: map[string]catalog.Tier{"admins": catalog.TierAll},
	}
}

func TestOIDCLevels(t *testing.T) {
	i := newIssuer(t)
	s := start(t, func(o *Options) { o.OIDC = i.settings() })
	if i.requests.Load() != 0 {
		t.Error("start-up contacted the provider")
	}
	for want, c := range map[string]claims{
		"oidc:u1 at read":              {"scope": "openid lab:view"},
		"oidc:u1 at lifecycle":         {"scp": []string{"lab:run", "lab:view"}},
		"oidc:ops#u1 at all":           {"scope": "lab:view", "preferred_username": "ops", "realm": claims{"roles": []any{7, "admins"}}},
		"oidc:o@lab.example#u1 at all": {"email": "o@lab.example", "realm.roles": "admins"},
	} {
		s.who(i.sign(c)).want(200, want)
	}
	for _, c := range []claims{nil, {"scope": "admins"}, {"realm.roles": "not admins"}, {"groups": []string{"admins"}}} {
		s.who(i.sign(c)).want(403).wantHeader("WWW-Authenticate", `Bearer realm="proxmox-mcp", error="insufficient_scope", resource_metadata="`+
			s.base+resourceMetadataPath+`/mcp", scope="lab:run lab:view"`)
	}
	s.get(resourceMetadataPath, "Host", "localhost", "X-Forwarded-Proto", "https").want(200, `"resource":"https://localhost/mcp"`, i.URL)

	unmapped := start(t, func(o *Options) { o.OIDC = OIDC{Issuer: i.URL, Audience: "lab"} })
	unmapped.who(i.sign(claims{"scope": "all"})).want(200, "at read")
}

func TestBadJWTsAreRefusedAndDoNotLoadTheProvider(t *testing.T) {
	i, foreign := newIssuer(t), newIssuer(t)
	s := start(t, func(o *Options) { o.OIDC = i.settings() })
	good := strings.Split(i.sign(claims{"scope": "lab:run"}), ".")
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + good[1] + "."
	began := time.Now()
	for name, token := range map[string]string{
		"expired":          i.sign(claims{"exp": time.Now().Add(-time.Minute).Unix()}),
		"not yet valid":    i.sign(claims{"nbf": time.Now().Add(time.Hour).Unix()}),
		"another audience": i.sign(claims{"aud": "other"}),
		"another issuer":   i.sign(claims{"iss": foreign.URL}),
		"no subject":       i.sign(claims{"sub": ""}),
		"another key":      foreign.sign(claims{"iss": i.URL}),
		"altered":          good[0] + "." + good[1] + "." + strings.Split(i.sign(nil), ".")[2],
		"unsigned":         unsigned,
		"opaque":           "opaque",
	} {
		for range 3 {
			if got := s.who(token); got.status != 401 || !strings.Contains(got.header.Get("WWW-Authenticate"), `error="invalid_token"`) {
				t.Errorf("%s: %d %s", name, got.status, got.body)
			}
		}
	}
	if most := 2 + int32(time.Since(began)/providerPause); i.requests.Load() > most || foreign.requests.Load() != 0 {
		t.Errorf("the provider got %d requests, and the foreign one %d", i.requests.Load(), foreign.requests.Load())
	}
}

func TestAProviderThatIsDownIsNotABadToken(t *testing.T) {
	for _, path := range []string{"/.well-known/openid-configuration", "/keys"} {
		i := newIssuer(t)
		i.down.Store(path)
		s := start(t, twoTokens, func(o *Options) { o.OIDC = i.settings() })
		s.who(i.sign(claims{"scope": "lab:run"})).want(503).wantHeader("WWW-Authenticate", "")
		s.who("a.b.c").want(200, "token:admin")
		s.who("wrong").want(401)
	}
}

func TestKeysAreRenewedAndOutlastAnOutage(t *testing.T) {
	i := newIssuer(t)
	p := newProvider(i.settings(), testOptions(t.Output()).Logger)
	for _, step := range []struct {
		down     string
		requests int32
	}{{"", 2}, {"", 4}, {"/.well-known/openid-configuration", 5}} {
		i.down.Store(step.down)
		p.discovered = time.Time{}
		clear(p.fetcher.replies)
		if _, err := p.identify(t.Context(), i.sign(claims{"scope": "lab:run"})); err != nil || i.requests.Load() != step.requests {
			t.Errorf("%+v: %v after %d requests", step, err, i.requests.Load())
		}
	}
}
