package oauth

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestRegistrationTakesWhatRealClientsSend(t *testing.T) {
	r := newRig(t)
	got := decode[registration](r.send(http.MethodPost, "/register", `{"client_id":"chosen","client_name":null,"jwks":{"keys":[]},"scope":"x",
		"token_endpoint_auth_method":"private_key_jwt","redirect_uris":["cursor://anysphere.cursor-mcp/oauth/callback",
		"com.example.app:/done","http://127.0.0.1:33418/","https://oauth-redirect.example/r/user_bound_custom-mcp-1"]}`).want(http.StatusCreated))
	if got.ClientID == "chosen" || got.AuthMethod != authNone || got.Secret != "" || len(got.RedirectURIs) != 4 || got.Name != "Unnamed client" {
		t.Errorf("registration %+v", got)
	}
}

func TestBadRegistrationsAreRefused(t *testing.T) {
	r := newRig(t)
	for _, body := range []string{"", "[]", "{", `{"redirect_uris":"x"}`, `{"client_name":"` + strings.Repeat("x", maxBodyBytes) + `"}`} {
		r.send(http.MethodPost, "/register", body).wantError(400, "invalid_client_metadata")
	}
	lists := [][]string{nil, slices.Repeat([]string{testRedirect}, maxRedirectURIs+1)}
	for _, uri := range []string{
		"", "/callback", "//app.example/", "http://app.example/", "http://localhost.example/", "https:///x", "https:app.example",
		"JavaScript://app.example/%0aalert(1)", "data:text/html,x", "file:///x", testRedirect + "#", "https://app.example@other.example/",
		"https://app.example\\.other.example/", "https://аpp.example/", "https://%D0%B0pp.example/", testRedirect + "\r\nSet-Cookie: a",
		testRedirect + strings.Repeat("x", maxRedirectLength),
	} {
		lists = append(lists, []string{testRedirect, uri})
	}
	for _, uris := range lists {
		if got := r.tryRegister(clientMetadata{RedirectURIs: uris}); decode[refusal](got).Code != "invalid_redirect_uri" {
			t.Errorf("%q: %d", uris, got.Code)
		}
	}
}

func TestAFloodOfRegistrationsLocksNobodyOut(t *testing.T) {
	r := newRig(t)
	connected, signedOut, waiting := r.register(), r.register(), r.register()
	issued := r.connect(connected)
	r.post("/revoke", with(nil, "client_id", signedOut, "token", r.connect(signedOut).Access)).want(http.StatusOK)

	flood := func(lasting time.Duration) (refused int) {
		for range lasting / time.Second {
			r.wait(time.Second)
			if r.tryRegister(clientMetadata{RedirectURIs: []string{testRedirect}}).Code == http.StatusTooManyRequests {
				refused++
			}
		}
		return refused
	}
	if flood(consentLifetime) == 0 {
		t.Error("no registration was refused")
	}
	r.open(authorizeParams(waiting)).want(http.StatusOK)
	flood(5 * time.Minute)
	if kept := len(r.server.store.view().Clients); kept != maxIdleClients+2 {
		t.Errorf("%d clients are kept", kept)
	}
	r.refresh(connected, issued.Refresh).want(http.StatusOK)
	r.connect(signedOut)
}
