package sim

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// client talks to a simulator over TLS with nothing but net/http.
type client struct {
	*Sim
	t         *testing.T
	server    *Server
	tlsConfig *tls.Config
	http      *http.Client
	header    http.Header
}

// answer is a reply with its envelope decoded, where it has one.
type answer struct {
	Data    any               `json:"data"`
	Total   int               `json:"total"`
	Message string            `json:"message"`
	Errors  map[string]string `json:"errors"`

	status int
	reason string
	body   string
}

// serve is start for a test that runs in parallel.
func serve(t *testing.T, options Options) client {
	t.Helper()
	t.Parallel()
	return start(t, options)
}

// start starts a simulator, with a client that is its Administrator.
func start(t *testing.T, options Options) client {
	t.Helper()
	sim := New(options)
	server, err := sim.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(server.CertPEM)
	c := client{Sim: sim, t: t, server: server, tlsConfig: &tls.Config{RootCAs: roots, ServerName: "localhost", MinVersion: tls.VersionTLS12}}
	c.http = &http.Client{Transport: &http.Transport{TLSClientConfig: c.tlsConfig}}
	return c.withToken(AdminTokenID, AdminTokenSecret)
}

func (c client) withToken(id, secret string) client {
	c.header = http.Header{"Authorization": {"PVEAPIToken=" + id + "=" + secret}}
	return c
}

// open sends a request such as "PUT /pools", with parameters such as "poolid=lab".
func (c client) open(request string, params ...string) (*http.Response, error) {
	method, path, _ := strings.Cut(request, " ")
	form := url.Values{}
	for _, param := range params {
		name, value, _ := strings.Cut(param, "=")
		form.Add(name, value)
	}
	target, body := c.server.URL+apiPrefix+path, form.Encode()
	if method == http.MethodGet || method == http.MethodDelete {
		target, body = target+"?"+body, ""
	}
	r, err := http.NewRequestWithContext(c.t.Context(), method, target, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.Header = c.header.Clone()
	return c.http.Do(r)
}

func (c client) try(request string, params ...string) (answer, error) {
	response, err := c.open(request, params...)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	var a answer
	_ = json.Unmarshal(body, &a) // some replies are not JSON
	a.status, a.reason, a.body = response.StatusCode, response.Status[len("200 "):], string(body)
	return a, err
}

func (c client) send(request string, params ...string) answer {
	c.t.Helper()
	a, err := c.try(request, params...)
	if err != nil {
		c.t.Fatalf("%s: %v", request, err)
	}
	return a
}

// ok returns the data of a request that must succeed.
func (c client) ok(request string, params ...string) any {
	c.t.Helper()
	a := c.send(request, params...)
	if a.status != http.StatusOK {
		c.t.Fatalf("%s %v: %d %s %v", request, params, a.status, a.reason, a.Errors)
	}
	return a.Data
}

func (c client) object(request string, params ...string) object {
	c.t.Helper()
	return c.ok(request, params...).(object)
}

func (c client) rows(request string, params ...string) []object {
	c.t.Helper()
	var rows []object
	for _, row := range c.ok(request, params...).([]any) {
		rows = append(rows, row.(object))
	}
	return rows
}

// refused expects a status, and a reason phrase that holds a text.
func (c client) refused(status int, reason, request string, params ...string) {
	c.t.Helper()
	if a := c.send(request, params...); a.status != status || !strings.Contains(a.reason, reason) {
		c.t.Errorf("%s %v: got %d %s %v, want %d %s", request, params, a.status, a.reason, a.Errors, status, reason)
	}
}

// task expects a request to start a task that ends with an exit status, and returns its log.
func (c client) task(exit, request string, params ...string) string {
	c.t.Helper()
	upid := c.ok(request, params...).(string)
	c.Settle()
	var task Task
	c.View(func(s *State) { task = *s.Task(upid) })
	log := strings.Join(task.lines(), "\n")
	if task.Exit != exit {
		c.t.Fatalf("%s %v: task ended with %q, want %q\n%s", request, params, task.Exit, exit, log)
	}
	return log
}

func rowWith(t *testing.T, rows []object, key string, value any) object {
	t.Helper()
	for _, row := range rows {
		if row[key] == value {
			return row
		}
	}
	t.Fatalf("no row with %s=%v in %v", key, value, rows)
	return nil
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is missing from:\n%s", part, text)
	}
}
