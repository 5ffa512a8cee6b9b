package http

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/rs/cors"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
)

// guard keeps out web pages that the user happens to visit: by Host against DNS rebinding, and by Origin against plain cross-site requests.
type guard struct {
	hosts, origins []string
}

// newGuard also admits the public URL, if there is one.
func newGuard(hosts, origins []string, publicURL string) guard {
	g := guard{hosts: slices.Clone(hosts), origins: slices.Clone(origins)}
	if public, err := url.Parse(publicURL); err == nil && public.Host != "" {
		g.hosts = append(g.hosts, public.Hostname())
		g.origins = append(g.origins, public.Scheme+"://"+public.Host)
	}
	return g
}

func (g guard) wrap(next http.Handler) http.Handler {
	next = cors.New(cors.Options{
		AllowOriginFunc: g.listsOrigin,
		AllowedMethods:  []string{http.MethodGet, http.MethodPost, http.MethodDelete},
		AllowedHeaders:  []string{"*"},
		ExposedHeaders:  []string{"WWW-Authenticate", "Retry-After"},
		MaxAge:          600,
	}).Handler(next)
	if slices.Contains(g.hosts, "*") {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch origin := r.Header.Get("Origin"); {
		case !g.allowsHost(r.Host):
			refuse(w, http.StatusMisdirectedRequest, "host_not_allowed", "this host name is not in PROXMOX_MCP_ALLOWED_HOSTS")
		case origin != "" && !isSameOrigin(origin, r) && !g.listsOrigin(origin):
			refuse(w, http.StatusForbidden, "origin_not_allowed", "this origin is not in PROXMOX_MCP_ALLOWED_ORIGINS")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// allowsHost always admits loopback names, which no page can rebind. An entry without a port stands for any.
func (g guard) allowsHost(host string) bool {
	name, port := splitHost(host)
	return web.IsLoopback(name) || slices.ContainsFunc(g.hosts, func(entry string) bool {
		wantName, wantPort := splitHost(entry)
		return matchesName(wantName, name) && (wantPort == "" || wantPort == "*" || wantPort == port || wantPort == "443" && port == "")
	})
}

// listsOrigin needs the scheme and the port to match, unless the entry's port is *.
func (g guard) listsOrigin(origin string) bool {
	scheme, name, port := splitOrigin(origin)
	return slices.ContainsFunc(g.origins, func(entry string) bool {
		wantScheme, wantName, wantPort := splitOrigin(entry)
		return entry == "*" || scheme == wantScheme && matchesName(wantName, name) && (wantPort == "*" || wantPort == port)
	})
}

// reachesOut reports whether a name beyond loopback is allowed.
func (g guard) reachesOut() bool {
	return slices.ContainsFunc(g.hosts, func(entry string) bool {
		name, _ := splitHost(entry)
		return !web.IsLoopback(name)
	})
}

// isSameOrigin takes either scheme, since a proxy in front may have ended TLS.
func isSameOrigin(origin string, r *http.Request) bool {
	return strings.EqualFold(origin, "https://"+r.Host) || r.TLS == nil && strings.EqualFold(origin, "http://"+r.Host)
}

// matchesName lets *.example.com stand for the names below example.com.
func matchesName(pattern, name string) bool {
	return pattern == name || strings.HasPrefix(pattern, "*.") && strings.HasSuffix(name, pattern[1:])
}

// splitHost returns a lower-case name without brackets or a final dot, and the port, which may be empty.
func splitHost(host string) (name, port string) {
	name = strings.ToLower(host)
	if _, err := netip.ParseAddr(name); err == nil {
		return name, ""
	}
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "]") {
		name, port = name[:colon], name[colon+1:]
	}
	return strings.TrimSuffix(strings.Trim(name, "[]"), "."), port
}

// splitOrigin leaves the scheme's default port empty, as browsers do.
func splitOrigin(origin string) (scheme, name, port string) {
	scheme, host, _ := strings.Cut(strings.ToLower(strings.TrimSuffix(origin, "/")), "://")
	name, port = splitHost(host)
	if scheme == "https" && port == "443" || scheme == "http" && port == "80" {
		port = ""
	}
	return scheme, name, port
}
