package oauth

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"net/url"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/internal/catalog"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string

	pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageHTML)) })
)

// page is what page.html shows: a consent form, or without one only the problem.
type page struct {
	Style   template.CSS
	Server  string
	Problem string
	Consent *consent
}

type consent struct {
	Request     string
	Client      string
	Provenance  string
	Destination string
	RedirectURI string
	// Local is set where the answer goes to a program on the owner's device, which no address identifies.
	Local       bool
	Levels      []levelChoice
	AskPassword bool
}

type levelChoice struct {
	Level         catalog.Tier
	Title, Detail string
	Chosen        bool
}

func (s *Server) showConsent(w http.ResponseWriter, status int, request authorization, chosen catalog.Tier, problem string) {
	form := &consent{
		Request:     s.seal(purposeConsent, request.query, consentLifetime),
		Client:      request.client.Name,
		Provenance:  request.client.provenance(),
		RedirectURI: request.redirect,
		AskPassword: !s.options.AutoApprove,
	}
	form.Destination, form.Local = destination(request.redirect)
	for _, choice := range []levelChoice{
		{Level: catalog.TierRead, Title: "Read", Detail: "See nodes, guests, storage, tasks and settings. Change nothing."},
		{Level: catalog.TierLifecycle, Title: "Lifecycle", Detail: "Also start, stop, clone, migrate and snapshot guests."},
		{Level: catalog.TierAll, Title: "All", Detail: "Also change settings, roll back and delete. This can destroy data."},
	} {
		if choice.Level <= s.options.MaxLevel {
			choice.Chosen = choice.Level == chosen
			form.Levels = append(form.Levels, choice)
		}
	}
	s.show(w, status, page{Problem: problem, Consent: form})
}

func (s *Server) showFailure(w http.ResponseWriter, err error) {
	s.show(w, http.StatusBadRequest, page{Problem: err.Error()})
}

func (s *Server) show(w http.ResponseWriter, status int, p page) {
	p.Style, p.Server = template.CSS(pageCSS), s.issuer.Host //nolint:gosec // our own embedded file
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
	if err := pageTemplate().Execute(w, p); err != nil {
		s.log.Debug("OAuth page not delivered", "error", err)
	}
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
func destination(uri string) (name string, local bool) {
	u, _ := url.Parse(uri)
	if u.Scheme != "http" && u.Scheme != "https" {
		return u.Scheme + "://" + u.Host, true
	}
	return u.Host, isLoopback(u.Hostname())
}
