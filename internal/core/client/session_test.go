package client

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// ticketOffice accepts one password, and only the ticket that it gave out last.
type ticketOffice struct {
	password       atomic.Value
	logins, writes atomic.Int32
	revoked        atomic.Int32
}

func (o *ticketOffice) serve(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(r.URL.Path, "/access/ticket") && r.PostFormValue("password") == o.password.Load() {
		answer(fmt.Sprintf(`{"ticket":"PMG:bot@pmg:%d::a+b/c==","CSRFPreventionToken":"csrf"}`, o.logins.Add(1)))(w, r)
		return
	}
	live := o.logins.Load()
	if live == o.revoked.Load() || r.Header.Get("Cookie") != fmt.Sprintf("ABCCookie=PMG:bot@pmg:%d::a+b/c==", live) ||
		r.Header.Get("Authorization") != "" || r.Method != http.MethodGet && r.Header.Get("CSRFPreventionToken") != "csrf" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if r.Method != http.MethodGet {
		o.writes.Add(1)
	}
	answer("null")(w, r)
}

func TestTicketIsRenewedOnceForAll(t *testing.T) {
	var office ticketOffice
	office.password.Store("p&ss=word")
	var elapsed atomic.Int64
	client := connect(t, Options{
		Credentials: Credentials{User: "bot@pmg", Password: "p&ss=word"},
		Now:         func() time.Time { return time.Now().Add(time.Duration(elapsed.Load())) },
	}, startNode(t, office.serve).address)
	for round, before := range []func(){
		func() {},
		func() { elapsed.Add(int64(3 * time.Hour)) },
		func() { office.revoked.Store(office.logins.Load()) },
	} {
		before()
		atOnce(20, func() {
			if _, err := client.Do(t.Context(), stopVM); err != nil {
				t.Error(err)
			}
		})
		if logins, writes := int(office.logins.Load()), office.writes.Swap(0); logins != round+1 || writes != 20 {
			t.Fatalf("round %d: %d logins so far, %d writes", round, logins, writes)
		}
	}
	for _, secret := range []string{"p&ss=word", "csrf", "PMG:bot@pmg:1::a+b/c==", "PMG:bot@pmg:3::a+b/c=="} {
		if !slices.Contains(client.Secrets(), secret) {
			t.Errorf("%s would not be scrubbed", secret)
		}
	}
}

func TestPasswordIsReadAgainAfter401(t *testing.T) {
	var office ticketOffice
	office.password.Store("rotated")
	inFile := "stale"
	credentials := Credentials{User: "bot@pmg", Password: inFile}
	credentials.Reload = func() (Credentials, error) { return NewPassword("bot@pmg", inFile) }
	n := startNode(t, office.serve)
	client := connect(t, Options{Credentials: credentials}, n.address)
	if failure := failureOf(t, client, stopVM); failure.Kind != KindAuth || failure.MayHaveHappened || n.requests.Load() != 1 {
		t.Fatalf("after %d requests: %v", n.requests.Load(), failure)
	}
	inFile = "rotated"
	if _, err := client.Do(t.Context(), stopVM); err != nil {
		t.Fatal(err)
	}
}

func TestTokenIsReadAgainAfter401(t *testing.T) {
	n := startNode(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "ABCToken=bot@pmg!mcp=rotated" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		answer("null")(w, r)
	})
	credentials, inFile := testToken, testSecret
	credentials.Reload = func() (Credentials, error) { return dialect.NewToken("bot@pmg", "mcp", inFile) }
	client := connect(t, Options{Credentials: credentials}, n.address)
	for _, inFile = range []string{testSecret, ""} {
		if failure := failureOf(t, client, stopVM); failure.Kind != KindAuth || n.requests.Swap(0) != 1 {
			t.Fatalf("a refused token must not be tried twice: %v", failure)
		}
	}
	inFile = "rotated\n"
	if _, err := client.Do(t.Context(), stopVM); err != nil || !slices.Equal(client.Secrets(), []string{"rotated", testSecret}) {
		t.Fatalf("%v, secrets %v", err, client.Secrets())
	}
}

func TestFailedLoginSendsNoWrite(t *testing.T) {
	for kind, handler := range map[Kind]http.HandlerFunc{
		KindSecondFactor: answer(`{"NeedTFA":1,"ticket":"PMG:!tfa!x::sig"}`),
		KindBadReply:     answer(`null`),
		KindUnreachable:  wire(""),
	} {
		n := startNode(t, func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, "/access/ticket") {
				t.Errorf("%s was sent", r.URL)
			}
			handler(w, r)
		})
		client := connect(t, Options{Credentials: Credentials{User: "bot@pmg", Password: "secret"}}, n.address)
		if failure := failureOf(t, client, stopVM); failure.Kind != kind || failure.MayHaveHappened {
			t.Errorf("want %s, got %s: %v", kind, failure.Kind, failure)
		}
	}
}

func TestTrust(t *testing.T) {
	n := startNode(t, answer("1"))
	right, wrong := Fingerprint(n.Certificate()), strings.Repeat("ab", 32)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: n.Certificate().Raw})
	for _, test := range []struct {
		name    string
		options TLSOptions
		trusted bool
	}{
		{"system roots", TLSOptions{}, false},
		{"unchecked", TLSOptions{Insecure: true}, true},
		{"one pin of two", TLSOptions{Fingerprints: []string{wrong, "sha256 Fingerprint=" + strings.ToLower(right)}}, true},
		{"wrong pin", TLSOptions{Insecure: true, Fingerprints: []string{wrong}}, false},
		{"authority", TLSOptions{CAPEM: authority}, true},
		{"authority and wrong pin", TLSOptions{CAPEM: authority, Fingerprints: []string{wrong}}, false},
	} {
		client := must(New(Options{Dialect: dialect, Addresses: []Address{n.address}, Credentials: testToken, TLS: test.options}))
		_, err := client.Do(t.Context(), stopVM)
		if sent := n.requests.Swap(0) > 0; sent != test.trusted || IsKind(err, KindTLS) == test.trusted {
			t.Errorf("%s: sent=%v, %v", test.name, sent, err)
		}
	}
}
