package oauth

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
)

const (
	maxQueryBytes = 8 << 10

	// What seal is used for.
	purposeConsent = "consent"
	purposeBrowser = "browser"

	browserCookie   = "proxmox_mcp_browser"
	browserLifetime = 365 * 24 * time.Hour
)

// authorization is a request whose client and redirect URI are known to belong together.
type authorization struct {
	query    string
	params   url.Values
	client   client
	redirect string
}

// authorize starts the code flow.
func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	request, ok := s.readAuthorization(w, r, r.URL.RawQuery)
	switch {
	case !ok:
	case s.options.AutoApprove && !isBrowser(r):
		s.approve(w, request, catalog.TierRead)
	default:
		s.showConsent(w, http.StatusOK, request, catalog.TierRead, "")
	}
}

// decide takes the consent form.
func (s *Server) decide(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	form, err := readForm(r)
	query, sealed := s.unseal(purposeConsent, form.Get("request"))
	if err != nil || !sealed {
		s.showFailure(w, errors.New("the page has expired; start again from the application"))
		return
	}
	request, ok := s.readAuthorization(w, r, query)
	if !ok {
		return
	}
	if form.Get("decision") != "approve" {
		s.redirectError(w, request, refuse("access_denied", "the owner did not allow access"))
		return
	}
	tier, err := catalog.ParseTier(form.Get("level"))
	if err != nil || tier > s.options.MaxTier {
		s.showConsent(w, http.StatusBadRequest, request, catalog.TierRead, "Choose one of the levels below.")
		return
	}
	if !s.options.AutoApprove {
		if status, problem := s.checkOwner(w, r, form.Get("password")); problem != "" {
			s.log.Warn("OAuth consent refused", "client", request.client.Name, "from", r.RemoteAddr, "why", problem)
			s.showConsent(w, status, request, tier, problem)
			return
		}
	}
	s.approve(w, request, tier)
}

// readAuthorization checks a request, and answers it if it is wrong: by a redirect once that is known to be safe, else with a page.
func (s *Server) readAuthorization(w http.ResponseWriter, r *http.Request, query string) (authorization, bool) {
	request, err := s.identify(r.Context(), query)
	if err != nil {
		s.showFailure(w, err)
		return request, false
	}
	switch err := s.checkAuthorization(request.params); {
	case err == nil:
		return request, true
	case isBrowser(r) && !request.leadsToTrustedPlace():
		s.showFailure(w, err)
	default:
		s.redirectError(w, request, err)
	}
	return request, false
}

func isBrowser(r *http.Request) bool { return strings.Contains(r.Header.Get("Accept"), "text/html") }

// leadsToTrustedPlace says whether a browser may be sent on before the owner has seen where to. Anyone can register
// a client, and a faulty link to this server would then forward to any site (RFC 9700, section 4.11.2).
func (a authorization) leadsToTrustedPlace() bool {
	target, err := url.Parse(a.redirect)
	return a.client.Source == sourceSettings || a.client.Approved || err == nil && target.Scheme == "http" && web.IsLoopback(target.Hostname())
}

func (s *Server) identify(ctx context.Context, query string) (authorization, error) {
	params, err := url.ParseQuery(query)
	if err != nil || len(query) > maxQueryBytes {
		return authorization{}, errors.New("the request is malformed or too long")
	}
	if err := checkSingle(params); err != nil {
		return authorization{}, err
	}
	c, err := s.findClient(ctx, params.Get("client_id"))
	if err != nil {
		return authorization{}, err
	}
	redirect, ok := c.redirectFor(params.Get("redirect_uri"))
	if !ok {
		return authorization{}, errors.New("the redirect URI is not one that the client registered")
	}
	return authorization{query: query, params: params, client: c, redirect: redirect}, nil
}

// checkAuthorization does not read scope: the owner chooses the tier, and the token response tells the client.
func (s *Server) checkAuthorization(params url.Values) error {
	switch params.Get("response_type") {
	case "code":
	case "":
		return refuse("invalid_request", "response_type is missing")
	default:
		return refuse("unsupported_response_type", "response_type must be code")
	}
	challenge, err := base64.RawURLEncoding.DecodeString(params.Get("code_challenge"))
	if err != nil || len(challenge) != 32 || params.Get("code_challenge_method") != "S256" {
		return refuse("invalid_request", "PKCE is required: send a code_challenge with code_challenge_method S256")
	}
	return s.checkResource(params["resource"])
}

// checkOwner returns what is wrong with a password, if anything, and marks the browser that gives the right one.
func (s *Server) checkOwner(w http.ResponseWriter, r *http.Request, password string) (status int, problem string) {
	budget := s.strangerTries
	if cookie, err := r.Cookie(browserCookie); err == nil {
		if _, known := s.unseal(purposeBrowser, cookie.Value); known {
			budget = s.ownerTries
		}
	}
	right := matches(password, hash(s.options.Password))
	if !budget.admit(s.now(), right) {
		w.Header().Set("Retry-After", "60")
		return http.StatusTooManyRequests, "Too many wrong passwords. Wait a minute, then try again."
	}
	if !right {
		return http.StatusForbidden, "That password is wrong."
	}
	http.SetCookie(w, &http.Cookie{
		Name: browserCookie, Value: s.seal(purposeBrowser, "", browserLifetime), MaxAge: int(browserLifetime.Seconds()),
		Path: s.issuer.EscapedPath() + "/authorize", Secure: s.issuer.Scheme == "https", HttpOnly: true, SameSite: http.SameSiteStrictMode,
	})
	return http.StatusOK, ""
}

// tries allows five wrong passwords at once, and then one a minute.
type tries struct {
	mu   sync.Mutex
	left *rate.Limiter
}

func newTries() *tries { return &tries{left: rate.NewLimiter(rate.Every(time.Minute), 5)} }

// admit reports whether a guess may be answered. With no tries left the right password is refused like any other.
func (t *tries) admit(now time.Time, right bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if right {
		return t.left.TokensAt(now) >= 1
	}
	return t.left.AllowN(now, 1)
}

func (s *Server) approve(w http.ResponseWriter, request authorization, tier catalog.Tier) {
	if s.options.AutoApprove && !s.autoApprovals.AllowN(s.now(), 1) {
		s.redirectError(w, request, refuseForNow("too many requests; try again in a minute"))
		return
	}
	issued := s.codes.issue(s.now(), &code{
		client: request.client, redirect: request.redirect, challenge: request.params.Get("code_challenge"), tier: tier,
	})
	s.log.Info("OAuth client approved", "client", request.client.Name, "client_id", request.client.ID, "risk_level", tier.String())
	s.redirect(w, request, url.Values{"code": {issued}})
}

func (s *Server) redirectError(w http.ResponseWriter, request authorization, err error) {
	refused := s.refusalOf(err)
	s.redirect(w, request, url.Values{"error": {refused.Code}, "error_description": {refused.Description}})
}

// redirect answers with 303: after a 307 the browser would post the owner's password to the client.
func (s *Server) redirect(w http.ResponseWriter, request authorization, answer url.Values) {
	answer.Set("iss", s.options.Issuer)
	if state := request.params.Get("state"); state != "" {
		answer.Set("state", state)
	}
	separator := "?"
	if strings.Contains(request.redirect, "?") {
		separator = "&"
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Location", request.redirect+separator+answer.Encode())
	w.WriteHeader(http.StatusSeeOther)
}
