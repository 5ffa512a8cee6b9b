package oauth

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// publisher serves client metadata documents on loopback, and counts connections.
func publisher(t *testing.T) (*httptest.Server, *atomic.Int32) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, name, redirect := "https://"+r.Host+r.URL.Path, "Published app", testRedirect
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/target", http.StatusFound)
			return
		case "/target":
			id = "https://" + r.Host + "/moved"
		case "/missing":
			w.WriteHeader(http.StatusNotFound)
		case "/other-id":
			id += "x"
		case "/no-name":
			name = ""
		case "/huge":
			name = strings.Repeat("x", maxBodyBytes)
		case "/bad-redirect":
			redirect = "http://app.example/"
		}
		_, _ = fmt.Fprintf(w, `{"client_id":%q,"client_name":%q,"redirect_uris":[%q],"token_endpoint_auth_method":"private_key_jwt"}`, id, name, redirect)
	}))
	var connections atomic.Int32
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, &connections
}

// trust lets the rig fetch from the publisher, and from nowhere but loopback.
func (r *rig) trust(publisher *httptest.Server) {
	r.server.documents = newDocuments(netip.Addr.IsLoopback)
	r.server.documents.http.Transport.(*http.Transport).TLSClientConfig = publisher.Client().Transport.(*http.Transport).TLSClientConfig
}

func TestAClientWithADocument(t *testing.T) {
	site, connections := publisher(t)
	r := newRig(t)
	r.trust(site)
	id := site.URL + "/client.json"
	if page := r.open(authorizeParams(id)).Body.String(); !strings.Contains(page, "Published app") || !strings.Contains(page, "Published by 127.0.0.1:") {
		t.Errorf("page: %s", page)
	}
	r.open(authorizeParams(id, "redirect_uri", "https://other.example/")).want(http.StatusBadRequest)
	issued := r.connect(id)
	r.wait(2 * documentLifetime)
	r.wantTier(r.refresh(id, issued.Refresh).tokens().Access, catalog.TierRead)
	if connections.Load() != 1 {
		t.Errorf("%d fetches, want 1", connections.Load())
	}

	for i := range 40 {
		r.open(authorizeParams(fmt.Sprint(site.URL, "/flood", i)))
	}
	r.open(authorizeParams(id)).want(http.StatusOK)
	if connections.Load() != 11 {
		t.Errorf("%d fetches after a flood, want 11", connections.Load())
	}
}

func TestBadDocumentsAreRefused(t *testing.T) {
	site, connections := publisher(t)
	r := newRig(t)
	r.trust(site)
	for _, id := range []string{site.URL, site.URL + "/", site.URL + "/a/../b", site.URL + "/a#b",
		strings.Replace(site.URL, "https", "http", 1) + "/a", strings.Replace(site.URL, "//", "//user@", 1) + "/a"} {
		r.open(authorizeParams(id)).want(http.StatusBadRequest)
	}
	if connections.Load() != 0 {
		t.Error("a malformed id was fetched")
	}
	for _, path := range []string{"/moved", "/missing", "/other-id", "/no-name", "/huge", "/bad-redirect"} {
		if got := r.open(authorizeParams(site.URL + path)); got.Code != http.StatusBadRequest {
			t.Errorf("%s: status %d", path, got.Code)
		}
	}
}

func TestDocumentsAreNotFetchedFromLoopback(t *testing.T) {
	site, connections := publisher(t)
	r := newRig(t)
	for _, host := range []string{"127.0.0.1", "localhost", "[::ffff:127.0.0.1]"} {
		id := strings.Replace(site.URL, "127.0.0.1", host, 1) + "/client.json"
		if _, err := r.server.documents.fetch(t.Context(), id); err == nil || !strings.Contains(err.Error(), "not a public address") {
			t.Errorf("%s: %v", host, err)
		}
		if page := r.open(authorizeParams(id)).want(http.StatusBadRequest).Body.String(); strings.Contains(page, "127.0.0.1") {
			t.Errorf("the page tells what the name resolves to: %s", page)
		}
	}
	if connections.Load() != 0 {
		t.Errorf("%d connections were made", connections.Load())
	}
}

// The predicate is pure: none of these addresses is dialed.
func TestIsPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "1.2.3.4 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 ::ffff:1.2.3.4 2a00::1 2001:200::1",
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 169.254.0.1 172.16.0.1 172.31.255.255 192.0.0.1 192.0.2.1 192.168.1.1
			198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1
			2001::1 2001:db8::1 2002:a00:1::1 fc00::1 fd00::1 fe80::1 fe80::1%eth0 2a00::1%eth0 fec0::1 ff02::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("isPublic(%s) is not %t", address, want)
			}
		}
	}
}
