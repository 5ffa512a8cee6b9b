package oauth

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func TestABadExchangeFails(t *testing.T) {
	r := newRig(t)
	id, other := r.register(testRedirect, testRedirect+"2"), r.register()
	for _, c := range []struct {
		name, value string
		status      int
		want        string
	}{
		{"code", "unknown", 400, "invalid_grant"},
		{"code", "", 400, "invalid_grant"},
		{"code_verifier", testVerifier + "x", 400, "invalid_grant"},
		{"code_verifier", hash(testVerifier), 400, "invalid_grant"},
		{"code_verifier", "", 400, "invalid_grant"},
		{"client_id", other, 400, "invalid_grant"},
		{"client_id", "https://app.example/client.json", 400, "invalid_grant"},
		{"client_id", "unknown", 401, "invalid_client"},
		{"client_id", "", 401, "invalid_client"},
		{"redirect_uri", testRedirect + "2", 400, "invalid_grant"},
		{"resource", "https://other.example/mcp", 400, "invalid_target"},
		{"grant_type", "", 400, "invalid_request"},
		{"grant_type", "client_credentials", 400, "unsupported_grant_type"},
		{"padding", strings.Repeat("x", maxBodyBytes), 400, "invalid_request"},
	} {
		t.Log(c.name)
		r.post("/token", exchangeForm(id, r.code(id), c.name, c.value)).wantError(c.status, c.want)
	}
	form := exchangeForm(id, r.code(id))
	r.send(http.MethodPost, "/token", form.Encode()+"&code=second").wantError(400, "invalid_request")
	r.send(http.MethodPost, "/token?"+form.Encode(), "").wantError(401, "invalid_client")
	r.post("/token", form, "Authorization", basic(other, "")).wantError(401, "invalid_client")
	r.wait(codeLifetime + time.Second)
	r.post("/token", form).wantError(400, "invalid_grant")
	if grants := r.server.store.view().Grants; len(grants) != 0 {
		t.Errorf("grants were made: %v", grants)
	}
}

func TestACodeHasOneTry(t *testing.T) {
	r := newRig(t)
	id := r.register()
	form := exchangeForm(id, r.code(id))
	r.post("/token", with(form, "code_verifier", "wrong")).wantError(400, "invalid_grant")
	r.post("/token", form).wantError(400, "invalid_grant")

	form = exchangeForm(id, r.code(id))
	issued := r.post("/token", form).tokens()
	r.post("/token", with(form, "code_verifier", "wrong")).wantError(400, "invalid_grant")
	r.wantTier(issued.Access, catalog.TierRead) // seeing the code in a log is not enough to end the grant
	r.post("/token", form).wantError(400, "invalid_grant")
	r.wantTier(issued.Access, 0)
	r.refresh(id, issued.Refresh).wantError(400, "invalid_grant")
}

func TestOnlyOneOfRacingRequestsWins(t *testing.T) {
	r := newRig(t)
	id := r.register()
	for _, form := range []url.Values{
		exchangeForm(id, r.code(id)),
		with(nil, "grant_type", grantRefresh, "client_id", id, "refresh_token", r.connect(id).Refresh),
	} {
		var wins atomic.Int32
		var racers sync.WaitGroup
		for range 16 {
			racers.Go(func() {
				if r.post("/token", form).Code == http.StatusOK {
					wins.Add(1)
				}
			})
		}
		racers.Wait()
		if wins.Load() != 1 {
			t.Errorf("%s succeeded %d times", form.Get("grant_type"), wins.Load())
		}
	}
}

func TestClientAuthentication(t *testing.T) {
	const staticID, staticSecret = "gemini+enterprise", "s3cret+/%="
	r := newRig(t, func(o *Options) {
		o.Clients = []StaticClient{{ID: staticID, Secret: staticSecret, RedirectURIs: []string{testRedirect}}}
	})
	public := r.register()
	confidential := decode[registration](r.tryRegister(clientMetadata{RedirectURIs: []string{testRedirect}, AuthMethod: authPost}))
	if confidential.Secret == "" || confidential.SecretExpires == nil {
		t.Fatalf("registration %+v", confidential)
	}
	for _, c := range []struct {
		name, id, header, secret string
		status                   int
	}{
		{"the id only in the header", public, basic(public, ""), "", 200},
		{"a secret in the form", confidential.ClientID, "", confidential.Secret, 200},
		{"a secret in the header", confidential.ClientID, basic(confidential.ClientID, confidential.Secret), "", 200},
		{"no secret", confidential.ClientID, "", "", 401},
		{"an empty secret", confidential.ClientID, basic(confidential.ClientID, ""), "", 401},
		{"a wrong secret", staticID, "", confidential.Secret, 401},
		{"a raw header", staticID, basic(staticID, staticSecret), "", 200},
		{"an encoded header", staticID, basic(url.QueryEscape(staticID), url.QueryEscape(staticSecret)), "", 200},
	} {
		form := exchangeForm(c.id, r.code(c.id), "client_secret", c.secret, "resource", "", "redirect_uri", "")
		if c.header != "" {
			form.Del("client_id")
		}
		if got := r.post("/token", form, "Authorization", c.header); got.Code != c.status {
			t.Errorf("%s: %d %s", c.name, got.Code, got.Body)
		}
	}
}

func TestRefreshRotatesAndDetectsReplay(t *testing.T) {
	r := newRig(t)
	id, other := r.register(), r.register()
	bystander, first := r.connect(id), r.connect(id, "level", "lifecycle")
	r.refresh(other, first.Refresh).wantError(400, "invalid_grant")
	r.refresh(id, first.Access).wantError(400, "invalid_grant")
	r.refresh(id, refreshPrefix+strings.TrimPrefix(first.Access, accessPrefix)).wantError(400, "invalid_grant")
	r.refresh(id, first.Refresh, "resource", "https://other.example/mcp").wantError(400, "invalid_target")
	r.wantTier(first.Refresh, 0)

	second := r.refresh(id, first.Refresh, "scope", "all").tokens()
	r.wantTier(second.Access, catalog.TierLifecycle)
	r.wantTier(first.Access, catalog.TierLifecycle)

	r.refresh(id, first.Refresh).wantError(400, "invalid_grant")
	third := r.refresh(id, second.Refresh).tokens() // the prompt replay ended nothing

	r.wait(replayGrace + time.Second)
	r.refresh(id, first.Refresh).wantError(400, "invalid_grant")
	r.wantTier(third.Access, 0)
	r.refresh(id, third.Refresh).wantError(400, "invalid_grant")
	r.wantTier(bystander.Access, catalog.TierRead)
}

func TestTokensExpire(t *testing.T) {
	r := newRig(t)
	id := r.register()
	issued := r.connect(id)
	r.wait(accessLifetime + time.Second)
	r.wantTier(issued.Access, 0)
	for range 2 { // each refresh starts the 30 days anew
		r.wait(29 * 24 * time.Hour)
		issued = r.refresh(id, issued.Refresh).tokens()
	}
	r.wait(refreshLifetime + time.Second)
	r.refresh(id, issued.Refresh).wantError(400, "invalid_grant")
}

func TestForeignTokensAreNotValid(t *testing.T) {
	r, other := newRig(t), newRig(t)
	ours := r.connect(r.register())
	grantPart, _, _ := strings.Cut(ours.Access, ".")
	for _, token := range []string{"", ".", grantPart, grantPart + ".", ours.Access + "x", hash(ours.Access), other.connect(other.register()).Access} {
		r.wantTier(token, 0)
	}
}

func TestRevocationEndsTheGrant(t *testing.T) {
	r := newRig(t)
	id, other := r.register(), r.register()
	for _, pick := range []func(tokens) string{func(t tokens) string { return t.Access }, func(t tokens) string { return t.Refresh }} {
		issued := r.connect(id)
		r.post("/revoke", with(nil, "client_id", other, "token", pick(issued))).want(http.StatusOK)
		r.post("/revoke", with(nil, "client_id", id, "token", "unknown")).want(http.StatusOK)
		r.wantTier(issued.Access, catalog.TierRead)

		r.post("/revoke", with(nil, "token", pick(issued)), "Authorization", basic(id, "")).want(http.StatusOK)
		r.wantTier(issued.Access, 0)
		r.refresh(id, issued.Refresh).wantError(400, "invalid_grant")
	}
	r.post("/revoke", with(nil, "client_id", id)).wantError(400, "invalid_request")
}

func TestGrantsAreBounded(t *testing.T) {
	r := newRig(t)
	id := r.register()
	issued := r.connect(id)
	for range maxRotations {
		issued = r.refresh(id, issued.Refresh).tokens()
	}
	r.refresh(id, issued.Refresh).wantError(429, "temporarily_unavailable")
	access, _ := r.server.Verify(issued.Access)
	grants := r.server.store.view().Grants
	if kept := len(grants[access.GrantID].Access); kept != maxAccessTokens {
		t.Errorf("%d access tokens are kept", kept)
	}

	for i := range maxGrants - 1 {
		grants[fmt.Sprint(i)] = grants[access.GrantID]
	}
	r.post("/token", exchangeForm(id, r.code(id))).wantError(429, "temporarily_unavailable")
	r.wait(replayGrace + time.Second)
	r.refresh(id, issued.Refresh).want(http.StatusOK)
	r.wait(refreshLifetime + time.Second)
	r.connect(id)
	if left := len(r.server.store.view().Grants); left != 1 {
		t.Errorf("%d grants are left after the others expired", left)
	}
}

func TestARefreshNamesTheScopeThatIsLeft(t *testing.T) {
	dir := t.TempDir()
	before := newRig(t, stateIn(dir))
	id := before.register()
	issued := before.connect(id, "level", "all")
	before.stop()
	after := newRig(t, stateIn(dir), func(o *Options) { o.MaxTier = catalog.TierRead })
	if scope := after.refresh(id, issued.Refresh).tokens().Scope; scope != "read" {
		t.Errorf("the scope is %q", scope)
	}
}
