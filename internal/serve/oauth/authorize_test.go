package oauth

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

func TestMetadata(t *testing.T) {
	r := newRig(t, func(o *Options) { o.Issuer, o.MaxTier = testIssuer+"/lab/", catalog.TierLifecycle })
	for _, path := range []string{"/.well-known/oauth-authorization-server", "/.well-known/oauth-authorization-server/lab"} {
		got := decode[metadata](r.send(http.MethodGet, path, "").want(http.StatusOK))
		if got.Issuer != testIssuer+"/lab" || got.TokenEndpoint != testIssuer+"/lab/token" || !slices.Contains(got.TokenAuthMethods, "none") ||
			!slices.Equal(got.Scopes, []string{"read", "lifecycle", "offline_access"}) || !got.IssuerInResponse || !got.ClientMetadataDocument {
			t.Errorf("%s: %+v", path, got)
		}
	}
}

func TestNewRefusesUnsafeOptions(t *testing.T) {
	twice := StaticClient{ID: "a", RedirectURIs: []string{testRedirect}}
	for name, change := range map[string]func(*Options){
		"plain HTTP":      func(o *Options) { o.Issuer = "http://mcp.example" },
		"no scheme":       func(o *Options) { o.Issuer = "mcp.example" },
		"a query":         func(o *Options) { o.Issuer += "?a=b" },
		"no password":     func(o *Options) { o.Password = "" },
		"no redirect":     func(o *Options) { o.Clients = []StaticClient{{ID: "a"}} },
		"an id twice":     func(o *Options) { o.Clients = []StaticClient{twice, twice} },
		"state in a file": stateIn("server.go"),
	} {
		options := testOptions()
		change(&options)
		if _, err := New(options); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestTheOwnerChoosesTheLevel(t *testing.T) {
	r := newRig(t)
	id := r.register()
	page := r.open(authorizeParams(id, "scope", "all unknown")).want(http.StatusOK)
	if !strings.Contains(page.Body.String(), `value="read" checked`) {
		t.Error("the client's wish changed the preselected level")
	}
	answer := r.post("/authorize", page.form("level", "lifecycle")).answer()
	if answer.Get("iss") != testIssuer || answer.Get("state") != "s&1" {
		t.Errorf("answer %v", answer)
	}
	issued := r.post("/token", exchangeForm(id, answer.Get("code"))).tokens()
	if issued.Scope != "read lifecycle" || issued.Type != "Bearer" || issued.ExpiresIn != 3600 {
		t.Errorf("tokens %+v", issued)
	}
	r.wantTier(issued.Access, catalog.TierLifecycle)
}

func TestALevelAboveTheServersIsNotGranted(t *testing.T) {
	r := newRig(t, func(o *Options) { o.MaxTier = catalog.TierLifecycle })
	page := r.open(authorizeParams(r.register()))
	if strings.Contains(page.Body.String(), `value="all"`) {
		t.Error("the page offers all")
	}
	for _, level := range []string{"all", "root", ""} {
		r.post("/authorize", page.form("level", level)).want(http.StatusBadRequest)
	}
}

func TestAnUntrustedRequestIsNeverRedirected(t *testing.T) {
	r := newRig(t)
	id, two := r.register(), r.register(testRedirect, testRedirect+"2")
	queries := []string{
		authorizeParams("unknown").Encode(),
		authorizeParams("").Encode(),
		authorizeParams(two, "redirect_uri", "").Encode(),
		authorizeParams(id).Encode() + "&redirect_uri=https://other.example/",
		authorizeParams(id).Encode() + "&a=%zz",
		authorizeParams(id, "state", strings.Repeat("s", maxQueryBytes)).Encode(),
	}
	for _, uri := range []string{
		"https://other.example/callback", testRedirect + "/", testRedirect + "/../x", testRedirect + "?a=b", testRedirect + "#a",
		"https://app.example:444/callback", "http://app.example/callback", "https://app.example@other.example/callback",
	} {
		queries = append(queries, authorizeParams(id, "redirect_uri", uri).Encode())
	}
	for _, query := range queries {
		if got := r.send(http.MethodGet, "/authorize?"+query, ""); got.Code != http.StatusBadRequest || strings.Contains(got.Body.String(), "<form") {
			t.Errorf("%.200s: status %d", query, got.Code)
		}
	}
}

func TestOtherMistakesGoBackToTheClient(t *testing.T) {
	r := newRig(t)
	id := r.register()
	for _, c := range []struct{ name, value, want string }{
		{"response_type", "token", "unsupported_response_type"},
		{"response_type", "", "invalid_request"},
		{"code_challenge", "", "invalid_request"},
		{"code_challenge", "short", "invalid_request"},
		{"code_challenge_method", "plain", "invalid_request"},
		{"code_challenge_method", "", "invalid_request"},
		{"resource", "https://other.example/mcp", "invalid_target"},
		{"resource", testResource + "2", "invalid_target"},
	} {
		got := r.open(authorizeParams(id, c.name, c.value)).answer()
		if got.Get("error") != c.want || got.Get("iss") != testIssuer || got.Get("state") != "s&1" || got.Has("code") {
			t.Errorf("%s=%s: %v", c.name, c.value, got)
		}
	}
	denied := r.post("/authorize", r.open(authorizeParams(id)).form("decision", "deny", "password", "")).answer()
	if denied.Get("error") != "access_denied" || denied.Has("code") {
		t.Errorf("denial: %v", denied)
	}
	for _, resource := range []string{"", testResource + "/", testIssuer + "/", "HTTPS://MCP.example:443/mcp"} {
		r.open(authorizeParams(id, "resource", resource)).want(http.StatusOK)
	}
}

func TestAFaultyLinkForwardsNoBrowserToAStrangersSite(t *testing.T) {
	r := newRig(t)
	faulty := func(id string, pairs ...string) reply {
		return r.open(with(authorizeParams(id, pairs...), "response_type", "token"), "Accept", "text/html")
	}
	id := r.register()
	if page := faulty(id).want(http.StatusBadRequest); page.Header().Get("Location") != "" || !strings.Contains(page.Body.String(), "must be code") {
		t.Errorf("the page is %s", page.Body)
	}
	r.connect(id)
	faulty(id).want(http.StatusSeeOther)
	const local = "http://127.0.0.1:4000/callback"
	faulty(r.register(local), "redirect_uri", local).want(http.StatusSeeOther)
}

func TestALoopbackRedirectTakesAnyPort(t *testing.T) {
	r := newRig(t)
	id := r.register("http://localhost/callback", "http://127.0.0.1:33418/", "http://[::1]/cb?app=1")
	for uri, status := range map[string]int{
		"http://localhost:51000/callback": http.StatusOK, "http://127.0.0.1:9/": http.StatusOK, "http://127.0.0.1/": http.StatusOK,
		"http://localhost:51000/other": http.StatusBadRequest, "http://localhost.example/callback": http.StatusBadRequest,
		"http://localhost:1@other.example/callback": http.StatusBadRequest, "http://a@localhost/callback": http.StatusBadRequest,
	} {
		if got := r.open(authorizeParams(id, "redirect_uri", uri)); got.Code != status {
			t.Errorf("%s: status %d, want %d", uri, got.Code, status)
		}
	}
	approved := r.post("/authorize", r.open(authorizeParams(id, "redirect_uri", "http://[::1]:5000/cb?app=1")).form())
	if got := approved.Header().Get("Location"); !strings.HasPrefix(got, "http://[::1]:5000/cb?app=1&code=") {
		t.Errorf("redirected to %s", got)
	}
}

func TestTheConsentFormCannotBeForged(t *testing.T) {
	r, other := newRig(t), newRig(t)
	params := authorizeParams(r.register())
	form := r.open(params).form()
	for _, request := range []string{
		"", form.Get("request") + "A",
		other.server.seal(purposeConsent, params.Encode(), time.Hour), r.server.seal(purposeBrowser, params.Encode(), time.Hour),
	} {
		r.post("/authorize", with(form, "request", request)).want(http.StatusBadRequest)
	}
	r.post("/authorize", form, "Origin", "https://other.example").want(http.StatusForbidden)
	r.post("/authorize", form, "Sec-Fetch-Site", "cross-site").want(http.StatusForbidden)
	r.post("/authorize", form, "Origin", testIssuer).want(http.StatusSeeOther)
	r.wait(consentLifetime + time.Second)
	r.post("/authorize", form).want(http.StatusBadRequest)
}

func TestAClientsNameIsShownAsText(t *testing.T) {
	r := newRig(t)
	asked := clientMetadata{Name: "<script>x</script>\u202e\n\"A\"" + strings.Repeat("!", 500), RedirectURIs: []string{testRedirect}}
	page := r.open(authorizeParams(decode[registration](r.tryRegister(asked)).ClientID))
	body := page.Body.String()
	if !strings.Contains(body, "&lt;script&gt;x&lt;/script&gt; &#34;A&#34;!") || strings.Contains(body, "<script") || strings.Count(body, "!") > maxNameLength {
		t.Errorf("page: %s", body)
	}
	if !strings.Contains(body, ">app.example<") || !strings.Contains(body, "not verified") {
		t.Errorf("the page does not say where it redirects and who chose the name: %s", body)
	}
	if policy := page.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") {
		t.Errorf("policy %q", policy)
	}
}

func TestARedirectURIIsShownAsText(t *testing.T) {
	r := newRig(t)
	const uri = `https://app.example/"><b>${style}`
	body := r.open(authorizeParams(r.register(uri), "redirect_uri", uri, "state", `"><b>`)).want(http.StatusOK).Body.String()
	if !strings.Contains(body, "/&#34;&gt;&lt;b&gt;${style}<") || strings.Contains(body, "<b>") || strings.Contains(body, "&lt;nil&gt;") {
		t.Errorf("page: %s", body)
	}
}

func TestPasswordGuessesAreLimitedAndLockNobodyOut(t *testing.T) {
	r := newRig(t)
	id := r.register()
	form := r.open(authorizeParams(id)).form()
	first := r.post("/authorize", form)
	issued := r.post("/token", exchangeForm(id, first.answer().Get("code"))).tokens()
	cookie, _, _ := strings.Cut(first.Header().Get("Set-Cookie"), ";")

	for i := range 50 {
		status := http.StatusTooManyRequests
		if i < 5 {
			status = http.StatusForbidden
		}
		r.post("/authorize", with(form, "password", strings.Repeat("x", i))).want(status)
	}
	r.post("/authorize", form).want(http.StatusTooManyRequests)
	r.post("/authorize", form, "Cookie", browserCookie+"=made.up").want(http.StatusTooManyRequests)

	r.wantTier(r.refresh(id, issued.Refresh).tokens().Access, catalog.TierRead)
	r.post("/authorize", with(form, "password", ""), "Cookie", cookie).want(http.StatusForbidden)
	r.post("/authorize", form, "Cookie", cookie).want(http.StatusSeeOther)
	r.wait(time.Minute)
	r.post("/authorize", form).want(http.StatusSeeOther)
}

func TestAutoApprovalGrantsOnlyRead(t *testing.T) {
	r := newRig(t, autoApprove)
	id := r.register()
	code := r.open(authorizeParams(id, "scope", "all")).answer().Get("code")
	r.wantTier(r.post("/token", exchangeForm(id, code)).tokens().Access, catalog.TierRead)

	page := r.open(authorizeParams(id), "Accept", "text/html,*/*").want(http.StatusOK)
	if strings.Contains(page.Body.String(), `type="password"`) {
		t.Error("the page asks for a password")
	}
	r.post("/authorize", page.form("level", "all")).want(http.StatusBadRequest)
	r.post("/authorize", page.form("password", "")).want(http.StatusSeeOther)

	for range 100 {
		r.open(authorizeParams(id))
	}
	if got := r.open(authorizeParams(id)).answer(); got.Get("error") != "temporarily_unavailable" || len(r.server.codes.byHash) > 30 {
		t.Errorf("after a flood: %v, with %d codes", got, len(r.server.codes.byHash))
	}
}
