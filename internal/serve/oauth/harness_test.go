package oauth

import (
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

const (
	testIssuer   = "https://mcp.example"
	testResource = testIssuer + "/mcp"
	testPassword = "correct horse"
	testRedirect = "https://app.example/callback"
	testVerifier = "a-verifier-of-at-least-forty-three-characters-1"
)

// rig drives a Server through its routes, without a socket, on a clock that the test moves.
type rig struct {
	*testing.T
	server *Server
	mux    *http.ServeMux
	now    time.Time
}

func testOptions() Options {
	return Options{Issuer: testIssuer, Resource: testResource, Settings: Settings{Password: testPassword}, MaxTier: catalog.TierAll}
}

func newRig(t *testing.T, changes ...func(*Options)) *rig {
	t.Helper()
	r := &rig{T: t, mux: http.NewServeMux(), now: time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)}
	options := testOptions()
	options.Now = func() time.Time { return r.now }
	for _, change := range changes {
		change(&options)
	}
	var err error
	if r.server, err = New(options); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.stop)
	r.server.Mount(r.mux)
	return r
}

func (r *rig) stop() {
	if err := r.server.Close(); err != nil {
		r.Error(err)
	}
}

func autoApprove(o *Options) { o.AutoApprove, o.Password = true, "" }

func stateIn(dir string) func(*Options) { return func(o *Options) { o.StateDir = dir } }

func (r *rig) wait(d time.Duration) { r.now = r.now.Add(d) }

type reply struct {
	*httptest.ResponseRecorder
	t *testing.T
}

// send takes headers as pairs of name and value.
func (r *rig) send(method, target, body string, headers ...string) reply {
	request := httptest.NewRequest(method, testIssuer+target, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	recorder := httptest.NewRecorder()
	r.mux.ServeHTTP(recorder, request)
	return reply{recorder, r.T}
}

func (r *rig) post(path string, form url.Values, headers ...string) reply {
	return r.send(http.MethodPost, path, form.Encode(), headers...)
}

func (p reply) want(status int) reply {
	p.t.Helper()
	if p.Code != status {
		p.t.Fatalf("status %d, want %d: %s", p.Code, status, p.Body)
	}
	return p
}

func (p reply) wantError(status int, code string) {
	p.t.Helper()
	if got := decode[refusal](p.want(status)); got.Code != code {
		p.t.Fatalf("error %q (%s), want %q", got.Code, got.Description, code)
	}
}

// answer returns the parameters that a redirect carries to the client.
func (p reply) answer() url.Values {
	p.t.Helper()
	location, err := url.Parse(p.want(http.StatusSeeOther).Header().Get("Location"))
	if err != nil {
		p.t.Fatal(err)
	}
	return location.Query()
}

func (p reply) tokens() tokens {
	p.t.Helper()
	return decode[tokens](p.want(http.StatusOK))
}

func decode[T any](p reply) (value T) {
	p.t.Helper()
	if err := json.Unmarshal(p.Body.Bytes(), &value); err != nil {
		p.t.Fatalf("%v: %s", err, p.Body)
	}
	return value
}

// with returns a copy of values changed by pairs of name and value; an empty value removes the name.
func with(values url.Values, pairs ...string) url.Values {
	changed := url.Values{}
	maps.Copy(changed, values)
	for i := 0; i < len(pairs); i += 2 {
		if changed.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			changed.Del(pairs[i])
		}
	}
	return changed
}

func (r *rig) tryRegister(asked clientMetadata) reply {
	body, _ := json.Marshal(asked)
	return r.send(http.MethodPost, "/register", string(body))
}

func (r *rig) register(redirects ...string) string {
	r.Helper()
	if redirects == nil {
		redirects = []string{testRedirect}
	}
	return decode[registration](r.tryRegister(clientMetadata{Name: "Test app", RedirectURIs: redirects}).want(http.StatusCreated)).ClientID
}

func authorizeParams(clientID string, pairs ...string) url.Values {
	return with(with(nil, "response_type", "code", "client_id", clientID, "redirect_uri", testRedirect, "state", "s&1",
		"code_challenge", hash(testVerifier), "code_challenge_method", "S256", "resource", testResource), pairs...)
}

func (r *rig) open(params url.Values, headers ...string) reply {
	return r.send(http.MethodGet, "/authorize?"+params.Encode(), "", headers...)
}

// form fills in the consent page as the owner would.
func (p reply) form(pairs ...string) url.Values {
	p.t.Helper()
	found := regexp.MustCompile(`name="request" value="([^"]+)"`).FindStringSubmatch(p.Body.String())
	if found == nil {
		p.t.Fatalf("no consent form in: %d %s", p.Code, p.Body)
	}
	return with(with(nil, "request", html.UnescapeString(found[1]), "decision", "approve", "level", "read", "password", testPassword), pairs...)
}

func (r *rig) code(clientID string, formPairs ...string) string {
	r.Helper()
	return r.post("/authorize", r.open(authorizeParams(clientID)).form(formPairs...)).answer().Get("code")
}

func exchangeForm(clientID, code string, pairs ...string) url.Values {
	return with(with(nil, "grant_type", grantCode, "client_id", clientID, "code", code,
		"code_verifier", testVerifier, "redirect_uri", testRedirect, "resource", testResource), pairs...)
}

func (r *rig) connect(clientID string, formPairs ...string) tokens {
	r.Helper()
	return r.post("/token", exchangeForm(clientID, r.code(clientID, formPairs...))).tokens()
}

func (r *rig) refresh(clientID, token string, pairs ...string) reply {
	return r.post("/token", with(with(nil, "grant_type", grantRefresh, "client_id", clientID, "refresh_token", token), pairs...))
}

// wantLevel asserts what an access token allows; zero means nothing.
func (r *rig) wantTier(token string, tier catalog.Tier) {
	r.Helper()
	if access, ok := r.server.Verify(token); access.Tier != tier || ok != (tier != 0) {
		r.Fatalf("the token gives %s (valid: %t), want %s", access.Tier, ok, tier)
	}
}
