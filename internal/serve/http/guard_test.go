package http

import (
	"net/http"
	"strings"
	"testing"
)

func TestTheHostCheck(t *testing.T) {
	s := start(t, func(o *Options) {
		o.AllowedHosts = []string{"Any.example", "one.example:8000", "star.example:*", "*.tunnel.example", "2001:db8::5"}
		o.PublicURL = "https://public.example"
	})
	for status, hosts := range map[int]string{
		200: `localhost 127.0.0.1:9 [::1]:9 any.example ANY.example.:81 one.example:8000 star.example:1 a.tunnel.example [2001:db8::5]:80 public.example`,
		421: `other.example localhost.other.example 127.0.0.1.other.example one.example:8001 one.example tunnel.example mytunnel.example sub.any.example`,
	} {
		for host := range strings.FieldsSeq(hosts) {
			if got := s.post(callWho, "Host", host); got.status != status {
				t.Errorf("%s: status %d, want %d", host, got.status, status)
			}
		}
	}
	start(t).post(callWho, "Host", "any.example").want(421, "PROXMOX_MCP_ALLOWED_HOSTS")
}

func TestTheOriginCheck(t *testing.T) {
	s := start(t, func(o *Options) {
		o.AllowedOrigins = []string{"https://app.example:443/", "http://dev.example:*"}
		o.PublicURL = "https://public.example"
	})
	for status, origins := range map[int]string{
		200: s.base + " https://app.example http://dev.example:5173 https://public.example",
		403: "null https://other.example http://app.example https://app.example:8443 https://app.example.other.example http://127.0.0.1:1",
	} {
		for origin := range strings.FieldsSeq(origins) {
			if got := s.post(callWho, "Origin", origin); got.status != status {
				t.Errorf("%s: status %d, want %d", origin, got.status, status)
			}
		}
	}
}

func TestAStarTurnsTheChecksOffButOpensNoCORS(t *testing.T) {
	s := start(t, func(o *Options) { o.AllowedHosts = []string{"*"} })
	s.post(callWho, "Host", "other.example", "Origin", "https://page.example").want(200).wantHeader("Access-Control-Allow-Origin", "")
}

func TestCORS(t *testing.T) {
	s := start(t, func(o *Options) { o.AllowedOrigins, o.OAuth.Enabled = []string{"https://app.example"}, true })
	preflight := func(path, origin string) reply {
		return s.send(http.MethodOptions, path, "", "Origin", origin, "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,mcp-method")
	}
	for _, path := range []string{"/mcp", "/token"} {
		preflight(path, "https://app.example").want(204).
			wantHeader("Access-Control-Allow-Origin", "https://app.example").wantHeader("Access-Control-Allow-Headers", "authorization,mcp-method")
		preflight(path, "https://other.example").want(403).wantHeader("Access-Control-Allow-Origin", "")
	}
	s.post(callWho, "Origin", "https://app.example").want(401).wantHeader("Access-Control-Expose-Headers", "Www-Authenticate, Retry-After")
}
