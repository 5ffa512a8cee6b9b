package client

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-resty/resty/v2"
	"golang.org/x/sync/semaphore"
)

const (
	// DefaultTimeout bounds one request to one address.
	DefaultTimeout = 15 * time.Second
	// MaxConnections bounds the requests in flight to one cluster; more wait their turn. No node gets all of them.
	MaxConnections = 16

	// idleTimeout stays below the 5 s after which Proxmox hangs up, so that no write meets a dying connection.
	idleTimeout = 4 * time.Second
	// failOverTimeout is how long connecting may take while there is another address to try.
	failOverTimeout = 3 * time.Second
	// Proxmox refuses a larger body, and does not answer at all once the request's head reaches 8 KiB.
	maxFormBytes   = 512 << 10
	maxTargetBytes = 7 << 10
)

// Options configure a Client.
type Options struct {
	Dialect *Dialect
	// Addresses all lead to one cluster. The one that answered last is tried first.
	Addresses   []Address
	Credentials Credentials
	Headers     Headers
	TLS         TLSOptions
	// Timeout bounds each request to each address; 0 means DefaultTimeout.
	Timeout time.Duration
	// Observe, if set, is told of every HTTP exchange, logins and retries included. The status is 0 where none came.
	Observe func(method string, status int, took time.Duration)
	// Now tells the age of a ticket or a stall; nil means time.Now.
	Now func() time.Time
	// Dial opens a connection; nil means over TCP.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	dialect   *Dialect
	addresses []Address
	preferred atomic.Int32
	transport *exchanger
	// once never repeats a request, and every write goes through it.
	once, twice *resty.Client
	slots       slots
	budget      *semaphore.Weighted
	session     *session
	stalls      stalls
}

// New checks the options. It makes no request.
func New(options Options) (*Client, error) {
	if len(options.Addresses) == 0 {
		return nil, errors.New("no Proxmox address is set")
	}
	if options.Credentials.TokenID() == "" && options.Credentials.Password == "" {
		return nil, errors.New("neither a Proxmox token nor a password is set")
	}
	return newClient(options)
}

// FetchAPIDescription is APIDescription for a caller that has no credentials.
func FetchAPIDescription(ctx context.Context, dialect *Dialect, address Address, trust TLSOptions) ([]byte, error) {
	client, err := newClient(Options{Dialect: dialect, Addresses: []Address{address}, TLS: trust})
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return client.APIDescription(ctx)
}

func newClient(options Options) (*Client, error) {
	tlsConfig, err := options.TLS.Config()
	if err != nil {
		return nil, err
	}
	timeout := cmp.Or(options.Timeout, DefaultTimeout)
	connectTimeout := timeout
	if len(options.Addresses) > 1 {
		connectTimeout = min(connectTimeout, failOverTimeout)
	}
	if options.Dial == nil {
		options.Dial = (&net.Dialer{Timeout: connectTimeout}).DialContext
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	// HTTP/2 has no reason phrase, which is all that older nodes say about an error.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	// Proxy stays unset: HTTPS_PROXY is meant for the internet, not for a hypervisor's credentials.
	transport := &exchanger{dialect: options.Dialect, timeout: timeout, observe: options.Observe, Transport: &http.Transport{
		Protocols:              &protocols,
		DialContext:            options.Dial,
		TLSClientConfig:        tlsConfig,
		TLSHandshakeTimeout:    connectTimeout,
		MaxConnsPerHost:        MaxConnections,
		MaxIdleConns:           MaxConnections,
		MaxIdleConnsPerHost:    MaxConnections,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxErrorBytes,
		DisableCompression:     true,
	}}
	client := &Client{
		dialect:   options.Dialect,
		addresses: options.Addresses,
		transport: transport,
		once:      newRest(transport, options.Headers, 0),
		twice:     newRest(transport, options.Headers, 1),
		budget:    semaphore.NewWeighted(replyBudgetBytes),
		stalls:    stalls{possible: options.Dialect.MayStall, now: options.Now, least: min(timeout, shortestStall)},
	}
	client.session = newSession(options, client.login)
	return client, nil
}

// Do sends a request and returns its envelope. Every error is an *Error.
//
// A read is retried, and fails over. A write goes to another address only if no connection was made, and
// is repeated only after a 401, which Proxmox sends before it looks at the request.
func (c *Client) Do(ctx context.Context, request Request) (Reply, error) {
	if problem := unfit(request); problem != "" {
		return Reply{}, c.finish(&Error{Kind: KindBadParams, Message: problem}, request)
	}
	room := &room{budget: c.budget}
	defer holdRoom(ctx, room)()
	reply, failure := c.stalls.watch(request.Path, func() (Reply, *Error) {
		return c.sendAuthenticated(ctx, call{
			method: request.Method, root: apiRoot, path: request.Path, params: request.Params, room: room, repeatable: request.Method == http.MethodGet && !request.Writes,
		})
	})
	if failure != nil {
		return Reply{}, c.finish(failure, request)
	}
	return reply, nil
}

func (c *Client) sendAuthenticated(ctx context.Context, call call) (Reply, *Error) {
	for renewed := false; ; renewed = true {
		var failure *Error
		if call.proof, failure = c.session.proof(ctx); failure != nil {
			return Reply{}, failure
		}
		reply, failure := c.send(ctx, call)
		if failure == nil || failure.Kind != KindAuth || renewed || !c.session.replace(call.proof) {
			return reply, failure
		}
	}
}

// APIDescription fetches the script that holds the node's own API schema. It sends no credentials.
func (c *Client) APIDescription(ctx context.Context) ([]byte, error) {
	request := Request{Method: http.MethodGet, Path: c.dialect.DescriptionPath}
	room := &room{budget: c.budget}
	defer holdRoom(ctx, room)()
	reply, failure := c.send(ctx, call{method: request.Method, path: request.Path, room: room, repeatable: true, raw: true})
	if failure != nil {
		return nil, c.finish(failure, request)
	}
	return reply.Data, nil
}

// Secrets returns the headers' values, the token's secret, the password and the tickets, current and recent, for scrubbing.
// The caller must not change the slice.
func (c *Client) Secrets() []string { return c.session.knownSecrets() }

// Conceal adds to Secrets what Proxmox has handed out for one use, until forget is called.
func (c *Client) Conceal(secrets ...string) (forget func()) { return c.session.conceal(secrets) }

// Dialect is that of the cluster's product.
func (c *Client) Dialect() *Dialect { return c.dialect }

// Address returns the host:port that the next request tries first.
func (c *Client) Address() string { return c.addresses[c.preferred.Load()].String() }

// User returns user@realm.
func (c *Client) User() string { return c.session.current().User }

// TokenID returns user@realm!name, or "" for a password login.
func (c *Client) TokenID() string { return c.session.current().TokenID() }

// Close hangs up the idle connections. The client stays usable.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// call is a request that is fit to send.
type call struct {
	method string
	// path is below root, which is below the web interface's.
	root, path string
	params     url.Values
	proof      *proof
	room       *room
	// repeatable marks a call that changes nothing.
	repeatable bool
	// raw asks for the whole body as Reply.Data, in place of an envelope.
	raw bool
	// socket is nil unless the call opens a websocket.
	socket *conversation
}

func hasForm(method string) bool { return method == http.MethodPost || method == http.MethodPut }

// unfit says why a request cannot be sent, or is empty.
func unfit(request Request) string {
	form, target := 0, len(apiRoot)+len(request.Path)
	if size := len(request.Params.Encode()); hasForm(request.Method) {
		form = size
	} else if size > 0 {
		target += len("?") + size
	}
	switch {
	case !isPlainPath(request.Path):
		return "the path has an empty, relative or unescaped part"
	case !hasForm(request.Method) && request.Method != http.MethodGet && request.Method != http.MethodDelete:
		return "Proxmox knows only GET, POST, PUT and DELETE"
	case form > maxFormBytes || target > maxTargetBytes:
		return "the parameters exceed what Proxmox accepts (512 KiB for POST and PUT, 7 KiB for GET and DELETE)"
	}
	return ""
}

// isPlainPath is the last guard against a path that reaches another endpoint than it seems to:
// Proxmox decodes a path before it splits it, and drops empty segments, and a proxy may resolve dots.
func isPlainPath(path string) bool {
	decoded, err := url.PathUnescape(path)
	if err != nil || !strings.HasPrefix(path, "/") ||
		strings.ContainsFunc(path, func(r rune) bool { return r <= ' ' || r == 0x7f || r == '?' || r == '#' }) {
		return false
	}
	for segment := range strings.SplitSeq(decoded[1:], "/") {
		if segment == "" || segment == "." || segment == ".." {
			return false
		}
	}
	return true
}
