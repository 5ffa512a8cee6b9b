package oauth

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed consent.html
	consentHTML string
	//go:embed page.css
	pageCSS string
)

const (
	levelHTML = `
    <label class="level">
      <input type="radio" name="level" value="${level}"${checked}>
      <span><strong>${title}</strong><small>${detail}</small></span>
    </label>`
	passwordHTML = `
  <label for="password">Owner's password</label>
  <input id="password" type="password" name="password" autocomplete="current-password" aria-describedby="hint" required${focus}>
  <small id="hint">MCP_OAUTH_PASSWORD, or the one this server printed when it started. Not your Proxmox password.</small>`
	problemHTML = `<p class="problem" role="alert">${problem}</p>`
)

// markup is HTML of our own.
type markup string

type holes map[string]any

// fill replaces each ${name} by its value, escaped unless it is markup. That is safe in text and in a quoted attribute that is no URL.
// html/template would add 2 MB to the binary, as its reflection keeps the linker from dropping unused methods.
func fill(layout string, values holes) markup {
	return markup(os.Expand(layout, func(name string) string {
		if ours, ok := values[name].(markup); ok {
			return string(ours)
		}
		return html.EscapeString(fmt.Sprint(values[name]))
	}))
}

func when(condition bool, content markup) markup {
	if condition {
		return content
	}
	return ""
}

func (s *Server) showConsent(w http.ResponseWriter, status int, request authorization, chosen catalog.Tier, problem string) {
	var levels markup
	for _, tier := range catalog.Tiers {
		if name := tier.String(); tier <= s.options.MaxTier {
			title := strings.ToUpper(name[:1]) + name[1:]
			levels += fill(levelHTML, holes{"level": tier, "title": title, "detail": s.options.Grants[tier], "checked": when(tier == chosen, " checked")})
		}
	}
	name, whereabouts := destination(request.redirect)
	s.show(w, status, "Allow access", fill(consentHTML, holes{
		"client":      request.client.Name,
		"provenance":  request.client.provenance(),
		"destination": name,
		"whereabouts": whereabouts,
		"redirect":    request.redirect,
		"request":     s.seal(purposeConsent, request.query, consentLifetime),
		"levels":      levels,
		"password":    when(!s.options.AutoApprove, fill(passwordHTML, holes{"focus": when(problem != "", " autofocus")})),
		"problem":     when(problem != "", fill(problemHTML, holes{"problem": problem})),
	}))
}

func (s *Server) showFailure(w http.ResponseWriter, err error) {
	s.show(w, http.StatusBadRequest, "Cannot connect", "<h1>Cannot connect</h1>"+fill(problemHTML, holes{"problem": "No access was given: " + err.Error() + "."}))
}

func (s *Server) show(w http.ResponseWriter, status int, title string, content markup) {
	styleHash := sha256.Sum256([]byte(pageCSS))
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Cache-Control", "no-store")
	// There is no form-action: Chromium applies it to the redirect that follows the form, too.
	header.Set("Content-Security-Policy", "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; style-src 'sha256-"+
		base64.StdEncoding.EncodeToString(styleHash[:])+"'")
	// With no-referrer the form would be posted with "Origin: null".
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Frame-Options", "DENY")
	header.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	page := fill(pageHTML, holes{"title": title, "style": markup(pageCSS), "server": s.issuer.Host, "content": content})
	_, _ = io.WriteString(w, string(page)) // fails only when the browser has gone
}

// provenance tells the owner who vouches for the client's name.
func (c client) provenance() string {
	switch c.Source {
	case sourceSettings:
		return "Listed in this server's settings"
	case sourceDocument:
		host, _ := destination(c.ID)
		return "Published by " + host
	default:
		return "Chosen by the client, not verified"
	}
}

// destination names the part of a checked URI that decides who receives the answer.
func destination(uri string) (name, whereabouts string) {
	const local = ", a program on this device"
	u, _ := url.Parse(uri)
	if u.Scheme != "http" && u.Scheme != "https" {
		return u.Scheme + "://" + u.Host, local
	}
	if web.IsLoopback(u.Hostname()) {
		return u.Host, local
	}
	return u.Host, ""
}
