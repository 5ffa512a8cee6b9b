package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// ticketRenewal is half of a ticket's life.
	ticketRenewal = time.Hour
	// keptSecrets bounds the past tickets that are still scrubbed; it covers far more than their life.
	keptSecrets = 16
)

// proof is what a request shows Proxmox: a token or a ticket, never both.
type proof struct {
	token        string
	ticket, csrf string
	// renewAt is wall-clock time, because the monotonic clock stands still while a laptop sleeps.
	renewAt time.Time
}

func (p *proof) addTo(dialect *Dialect, header http.Header, method string) {
	if p.token != "" {
		header.Set("Authorization", dialect.TokenScheme+"="+escapeHeader(p.token))
		return
	}
	header.Set("Cookie", dialect.Cookie+"="+escapeHeader(p.ticket))
	if method != http.MethodGet {
		header.Set("CSRFPreventionToken", p.csrf)
	}
}

// escapeHeader protects a value that Proxmox percent-decodes, and ends at a blank or a semicolon.
func escapeHeader(value string) string {
	var escaped strings.Builder
	for _, b := range []byte(value) {
		if b <= ' ' || b > '~' || b == '%' || b == ';' {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

// session holds the credentials and the proof made from them.
type session struct {
	login  func(context.Context, Credentials) (*proof, *Error)
	reload func() (Credentials, error)
	now    func() time.Time
	logins singleflight.Group
	// lasting are the secrets that never change: the values of the access proxy's headers.
	lasting    []string
	secretMark string

	mu          sync.Mutex
	credentials Credentials
	held        *proof
	secrets     []string
	// concealed are the secrets of the websockets that are in use.
	concealed []string
}

func newSession(options Options, login func(context.Context, Credentials) (*proof, *Error)) *session {
	s := &session{login: login, reload: options.Credentials.Reload, now: options.Now, lasting: options.Headers.Secrets(), secretMark: options.Dialect.SecretMark}
	s.adopt(options.Credentials)
	return s
}

// adopt and remember need the lock.
func (s *session) adopt(credentials Credentials) {
	s.credentials, s.held = credentials, nil
	if id := credentials.TokenID(); id != "" {
		s.held = &proof{token: id + s.secretMark + credentials.TokenSecret}
	}
	s.remember()
}

// remember builds a new slice, so that one handed out never changes.
func (s *session) remember(fresh ...string) {
	var secrets []string
	for _, secret := range slices.Concat(s.lasting, []string{s.credentials.TokenSecret, s.credentials.Password}, fresh, s.secrets) {
		if secret != "" && len(secrets) < len(s.lasting)+keptSecrets && !slices.Contains(secrets, secret) {
			secrets = append(secrets, secret)
		}
	}
	s.secrets = slices.Clip(secrets)
}

func (s *session) knownSecrets() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.concealed) == 0 {
		return s.secrets
	}
	return slices.Concat(s.concealed, s.secrets)
}

func (s *session) conceal(secrets []string) (forget func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.concealed = append(s.concealed, secrets...)
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, secret := range secrets {
			at := slices.Index(s.concealed, secret)
			s.concealed = slices.Delete(s.concealed, at, at+1)
		}
	})
}

func (s *session) current() Credentials {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.credentials
}

func (s *session) usable() *proof {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held != nil && s.held.token == "" && s.now().After(s.held.renewAt) {
		return nil
	}
	return s.held
}

// proof logs in if it must, once for all callers who wait.
func (s *session) proof(ctx context.Context) (*proof, *Error) {
	if held := s.usable(); held != nil {
		return held, nil
	}
	type outcome struct {
		proof   *proof
		failure *Error
	}
	select {
	case <-ctx.Done():
		return nil, interrupted(ctx)
	case result := <-s.logins.DoChan("", func() (any, error) {
		// One caller who gives up must not fail the others.
		proof, failure := s.renew(context.WithoutCancel(ctx))
		return outcome{proof, failure}, nil
	}):
		shared := result.Val.(outcome)
		return shared.proof, shared.failure
	}
}

func (s *session) renew(ctx context.Context) (*proof, *Error) {
	for reloaded := false; ; reloaded = true {
		if held := s.usable(); held != nil {
			return held, nil
		}
		fresh, failure := s.login(ctx, s.current())
		s.mu.Lock()
		if failure == nil {
			fresh.renewAt = s.now().Round(0).Add(ticketRenewal)
			s.held = fresh
			s.remember(fresh.ticket, fresh.csrf)
		}
		again := failure != nil && failure.Kind == KindAuth && !reloaded && s.reread()
		s.mu.Unlock()
		if !again {
			return fresh, failure
		}
	}
}

// replace drops a proof that Proxmox refused, and reports whether another can be had.
func (s *session) replace(refused *proof) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.held != refused:
		return true
	case refused.token != "":
		return s.reread()
	}
	s.held = nil
	s.reread()
	return true
}

// reread needs the lock, and reports whether the credentials changed. A file that cannot be read just now
// changes nothing: the caller reports the 401, and the next one reads it again.
func (s *session) reread() bool {
	if s.reload == nil {
		return false
	}
	fresh, err := s.reload()
	old := s.credentials
	if err != nil || fresh.String() == old.String() && fresh.TokenSecret == old.TokenSecret && fresh.Password == old.Password {
		return false
	}
	s.adopt(fresh)
	return true
}

func (c *Client) login(ctx context.Context, credentials Credentials) (*proof, *Error) {
	form := url.Values{"username": {credentials.User}, "password": {credentials.Password}}
	room := &room{budget: c.budget}
	defer room.Release()
	reply, failure := c.send(ctx, call{method: http.MethodPost, root: apiRoot, path: "/access/ticket", params: form, room: room, repeatable: true})
	if failure != nil {
		return nil, failure
	}
	granted, _ := Decode[struct {
		Ticket  Text `json:"ticket"`
		CSRF    Text `json:"CSRFPreventionToken"`
		NeedTFA Bool `json:"NeedTFA"`
	}](reply.Data)
	switch {
	case bool(granted.NeedTFA) || strings.Contains(string(granted.Ticket), ":!tfa!"):
		return nil, &Error{Kind: KindSecondFactor, Address: c.Address()}
	case granted.Ticket == "":
		return nil, &Error{Kind: KindBadReply, Address: c.Address(), Message: "the answer to the login holds no ticket"}
	}
	return &proof{ticket: string(granted.Ticket), csrf: string(granted.CSRF)}, nil
}
