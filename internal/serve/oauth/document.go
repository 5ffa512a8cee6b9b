package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/time/rate"
)

const (
	documentTimeout  = 5 * time.Second
	documentLifetime = time.Hour
	maxDocuments     = 200
)

// documents fetches and caches client ID metadata documents. A stranger chooses the URL, and this
// server stands next to a hypervisor, so it dials public addresses only, directly, and follows no redirect.
type documents struct {
	http    *http.Client
	fetches *rate.Limiter

	mu    sync.Mutex
	cache map[string]client // Registered is the time of the fetch
}

func newDocuments(mayDial func(netip.Addr) bool) *documents {
	// Control sees the address after the name is resolved, so a name that changes its answer gains nothing.
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(address); err != nil || !mayDial(target.Addr()) {
			return errors.New("not a public address")
		}
		return nil
	}}
	return &documents{
		http: &http.Client{
			Transport:     &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: maxBodyBytes},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			Timeout:       documentTimeout,
		},
		fetches: rate.NewLimiter(rate.Every(2*time.Second), 10),
		cache:   map[string]client{},
	}
}

// isDocumentURL reports whether a client id is the address of a metadata document.
func isDocumentURL(id string) bool {
	u, err := url.Parse(id)
	return err == nil && strings.HasPrefix(id, "https://") && isRedirectURI(id) &&
		len(u.Path) > 1 && path.Clean(u.Path) == strings.TrimSuffix(u.Path, "/")
}

func (d *documents) find(ctx context.Context, id string, now time.Time) (client, error) {
	d.mu.Lock()
	cached, ok := d.cache[id]
	d.mu.Unlock()
	if ok && now.Sub(cached.Registered) < documentLifetime {
		return cached, nil
	}
	if !d.fetches.AllowN(now, 1) {
		if ok {
			return cached, nil // a flood of other ids must not shut out a client seen before
		}
		return client{}, errors.New("too many documents were asked for in the last minute")
	}
	fetched, err := d.fetch(ctx, id)
	if err != nil {
		return client{}, err
	}
	fetched.Registered = now
	d.mu.Lock()
	defer d.mu.Unlock()
	for other := range d.cache {
		if len(d.cache) < maxDocuments {
			break
		}
		delete(d.cache, other)
	}
	d.cache[id] = fetched
	return fetched, nil
}

func (d *documents) fetch(ctx context.Context, id string) (client, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return client{}, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "proxmox-mcp")
	response, err := d.http.Do(request)
	if err != nil {
		return client{}, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return client{}, fmt.Errorf("the document's server answered %d", response.StatusCode)
	}
	// The authentication method is not read: ChatGPT's document names private_key_jwt, yet it works as a public client.
	var document clientMetadata
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxBodyBytes), &document); err != nil {
		return client{}, errors.New("the document is not client metadata in JSON of at most 16 KiB")
	}
	if document.ClientID != id || document.Name == "" {
		return client{}, errors.New("the document must hold a client_name, and its own URL as client_id")
	}
	if err := checkRedirectURIs(document.RedirectURIs); err != nil {
		return client{}, err
	}
	return client{ID: id, Source: sourceDocument, Name: displayName(document.Name), RedirectURIs: document.RedirectURIs}, nil
}

// isPublic reports whether an address belongs to the open internet.
func isPublic(address netip.Addr) bool {
	address = address.Unmap()
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	if !address.IsGlobalUnicast() || address.IsPrivate() || address.Is6() && !within("2000::/3") {
		return false
	}
	// IANA's special-purpose ranges, among them carrier NAT (Tailscale) and the tunnels that embed an IPv4 address.
	return !slices.ContainsFunc([]string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15",
		"198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
	}, within)
}
