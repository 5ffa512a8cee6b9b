package http

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

func TestUnsafeSettingsStopStartUp(t *testing.T) {
	for want, changes := range map[string][]func(*Options){
		"PROXMOX_MCP_ALLOWED_HOSTS": {func(o *Options) { o.Host = "0.0.0.0" }, func(o *Options) { o.Host = "[::]" }},
		"MCP_PUBLIC_URL":            {func(o *Options) { o.Host, o.AllowedHosts, o.OAuth.Enabled = "0.0.0.0", []string{"*"}, true }},
		"https://":                  {func(o *Options) { o.PublicURL, o.OAuth.Enabled = "http://mcp.example", true }},
		"TLS certificate":           {func(o *Options) { o.TLSCertFile, o.TLSKeyFile = "missing.pem", "missing.key" }},
		"PROXMOX_MCP_PATH": {
			func(o *Options) { o.Path = "/token" }, func(o *Options) { o.Path = "/{x" },
			func(o *Options) { o.Path = "/a/../b" }, func(o *Options) { o.Path = "/a//b" },
		},
	} {
		for i, change := range changes {
			options := testOptions(io.Discard)
			change(&options)
			if _, err := Listen(options); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s, case %d: %v", want, i, err)
			}
		}
	}
}

func TestAnOpenServerWarnsWhenOthersCanReachIt(t *testing.T) {
	tunnel := func(o *Options) { o.AllowedHosts = []string{"mcp.example"} }
	for name, c := range map[string]struct {
		change func(*Options)
		warns  bool
	}{
		"loopback":     {func(o *Options) { o.AllowedHosts = []string{"localhost:*", "[::1]"} }, false},
		"a tunnel":     {tunnel, true},
		"any host":     {func(o *Options) { o.AllowedHosts = []string{"*"} }, true},
		"a public URL": {func(o *Options) { o.PublicURL = "https://mcp.example" }, true},
		"with a token": {func(o *Options) { tunnel(o); o.Tokens = []BearerToken{{Token: "t", Tier: catalog.TierRead}} }, false},
	} {
		if log := start(t, c.change).logged(); strings.Contains(log, "no authentication") != c.warns {
			t.Errorf("%s: %s", name, log)
		}
	}
}

func TestThePathIsASetting(t *testing.T) {
	s := start(t, func(o *Options) { o.Path = "/lab/tools" })
	s.send(http.MethodPost, "/lab/tools", callWho).want(200, "anonymous at all")
	s.send(http.MethodPost, "/lab/tools/", callWho).want(200)
	s.post(callWho).want(404)
	s.get("/lab/tools").want(405)
	start(t, func(o *Options) { o.Path = "/" }).send(http.MethodPost, "/", callWho).want(200)
}

func TestTheKindOfAnswer(t *testing.T) {
	const plain, stream = "application/json", "text/event-stream"
	withProgress := strings.Replace(callWho, `"name"`, `"_meta":{"progressToken":0},"name"`, 1)
	byDefault, streaming := start(t), start(t, func(o *Options) { o.JSONResponse = false })
	for _, c := range []struct {
		site               *site
		body, accept, want string
	}{
		{byDefault, callWho, "*/*", plain},
		{byDefault, callWho, "", plain},
		{byDefault, callWho, stream, stream},
		{byDefault, withProgress, plain + ", " + stream, stream},
		{byDefault, "[" + withProgress + "]", "*/*", stream},
		{byDefault, withProgress, plain, plain},
		{streaming, callWho, "*/*", stream},
		{streaming, callWho, plain, plain},
	} {
		c.site.post(c.body, "Accept", c.accept).want(200, "anonymous").wantHeader("Content-Type", c.want).wantHeader("Mcp-Session-Id", "")
	}
}

func TestBadBodiesAreRefused(t *testing.T) {
	s := start(t)
	s.post(callWho + strings.Repeat(" ", 4096)).want(413)
	s.post("["+strings.Repeat(callWho+",", maxBatchMessages)+callWho+"]").want(413, "more than 32 messages")
	s.post(callWho, "Content-Type", "text/plain").want(415)
	s.post(callWho, "X-Padding", strings.Repeat("x", 2*maxHeaderBytes)).want(431)
	for _, body := range []string{"", "{", "[]", "null", "[1]"} {
		s.post(body).want(400)
	}
	s.post(callWho).want(200)
}

func TestCallsInFlightAreLimited(t *testing.T) {
	s := start(t)
	var held sync.WaitGroup
	hold := func() {
		held.Go(func() { s.post(callHold).want(200, "finished") })
		<-s.holding
	}
	hold()
	hold()
	hold()
	batch := "[" + callWho + "," + callHold + "]"
	for _, body := range []string{batch, strings.Replace(batch, `"id":1`, `"id":1,"id":1`, 1)} {
		s.post(body).want(429)
	}
	s.post(batch + "x").want(400)
	s.post(callWho).want(200)
	hold()
	s.post(callWho).want(429).wantHeader("Retry-After", "1")
	s.get("/healthz").want(200)
	s.release()
	held.Wait()
	s.post(batch).want(200, "anonymous", "finished")
}

func TestACallKeepsItsPlaceAfterItsClientHasGone(t *testing.T) {
	s := start(t, func(o *Options) { o.MaxCalls = 1 })
	ctx, hangUp := context.WithCancel(t.Context())
	go func() { <-s.holding; hangUp() }()
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.base+"/mcp", strings.NewReader(callHold))
	request.Header.Set("Content-Type", "application/json")
	if response, err := s.client.Do(request); err == nil {
		_ = response.Body.Close()
		t.Fatalf("the call answered %s", response.Status)
	}
	for range 5 {
		time.Sleep(10 * time.Millisecond)
		s.post(callWho).want(429)
	}
}

func TestStoppingLetsRunningCallsFinish(t *testing.T) {
	s := start(t)
	var running sync.WaitGroup
	running.Go(func() { s.post(callHold).want(200, "finished") })
	<-s.holding
	stopped := make(chan error, 1)
	go func() { stopped <- s.stop() }()
	for deadline := time.Now().Add(10 * time.Second); s.get("/healthz").status != 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("new requests are still taken")
		}
	}
	if len(stopped) > 0 {
		t.Error("the server stopped before the call had finished")
	}
	s.release()
	running.Wait()
}

func TestProbes(t *testing.T) {
	var looks atomic.Int32
	s := start(t, func(o *Options) {
		o.HealthToken, o.Tokens = "watch", []BearerToken{{Token: "call", Tier: catalog.TierRead}}
		o.Ready = func(context.Context) error { looks.Add(1); return errors.New("Proxmox is down") }
		o.MetricsHandler = http.HandlerFunc(serveAlive)
	})
	s.get("/healthz", "Host", "pod.example").want(200)
	var probes sync.WaitGroup
	for range 20 {
		probes.Go(func() { s.get("/readyz", "Host", "pod.example").want(503, `"reason":"Proxmox is down"`) })
	}
	probes.Wait()
	if looks.Load() != 1 {
		t.Errorf("20 probes made %d requests", looks.Load())
	}
	for _, path := range []string{"/health", "/metrics"} {
		s.get(path).want(401)
		s.get(path, "Authorization", "Bearer call").want(401)
		s.get(path, "Authorization", "Bearer watch", "Host", "pod.example").want(200)
	}
	s.who("watch").want(401)

	open := start(t)
	open.get("/readyz").want(200, "ready")
	open.get("/health").want(200)
	open.get("/metrics").want(404)
}

func TestReadinessRecovers(t *testing.T) {
	probe := &readiness{check: func(ctx context.Context) error { return ctx.Err() }, failure: errors.New("down"), checked: time.Now().Add(-readinessLifetime)}
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	if err := probe.latest(gone); err != nil {
		t.Error(err)
	}
}

// writeCertificate saves the loopback certificate of package httptest, and returns a client that trusts it.
func writeCertificate(t *testing.T) (certFile, keyFile string, client *http.Client) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	if err := errors.Join(err,
		os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), 0o600),
		os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	return certFile, keyFile, donor.Client()
}

func TestTLS(t *testing.T) {
	certFile, keyFile, client := writeCertificate(t)
	s := start(t, func(o *Options) { o.TLSCertFile, o.TLSKeyFile = certFile, keyFile })
	s.client = client
	if !strings.HasPrefix(s.base, "https://") {
		t.Errorf("URL %s", s.base)
	}
	s.post(callWho, "Origin", s.base).want(200, "anonymous")
	s.post(callWho, "Origin", strings.Replace(s.base, "https", "http", 1)).want(403)
}

func TestARenewedCertificateIsPickedUp(t *testing.T) {
	certFile, keyFile, _ := writeCertificate(t)
	expired := &tls.Certificate{}
	cert := &certificate{certFile: certFile, keyFile: keyFile, current: expired, log: slog.New(slog.DiscardHandler)}
	renewed, _ := cert.get(nil)
	cert.keyFile, cert.read = "missing.key", time.Time{}
	if kept, _ := cert.get(nil); renewed == expired || kept != renewed {
		t.Error("want the renewed certificate, also while its files cannot be read")
	}
}
