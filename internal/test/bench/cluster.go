package main

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

const (
	serveFlag = "serve"
	nodeCount = 32
	// connectionsPath answers with the number of connections accepted so far.
	connectionsPath = "/connections"
)

// cluster is a process that serves prepared bodies. Being a process of its own, it is as far
// from a direct GET as from the server.
type cluster struct {
	URL, Fingerprint, Certificate string

	child  *child
	client *http.Client
	body   bytes.Buffer
}

func startCluster(guests int) (*cluster, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &cluster{}
	if c.child, err = startChild(self, nil, "-"+serveFlag, strconv.Itoa(guests)); err != nil {
		return nil, err
	}
	if err := json.NewDecoder(c.child.out).Decode(c); err != nil {
		c.stop()
		return nil, fmt.Errorf("the cluster did not start: %w", err)
	}
	c.client = clientTrusting([]byte(c.Certificate))
	return c, nil
}

func (c *cluster) stop() { c.child.stop() }

// env holds the server's settings for this cluster, and further ones.
func (c *cluster) env(further ...string) []string {
	return append([]string{
		"PROXMOX_HOST=" + strings.TrimPrefix(c.URL, "https://"),
		"PROXMOX_FINGERPRINT=" + c.Fingerprint,
		"PROXMOX_USER=" + sim.AdminUser,
		"PROXMOX_TOKEN_NAME=" + sim.AdminTokenName,
		"PROXMOX_TOKEN_VALUE=" + sim.AdminTokenSecret,
	}, further...)
}

// get is the direct GET: one request on a kept connection, read into a buffer that the next one reuses.
func (c *cluster) get(path string) ([]byte, error) {
	c.body.Reset()
	status, err := fetch(c.client, c.URL+path, &c.body)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("GET %s: status %d", path, status)
	}
	return c.body.Bytes(), err
}

func (c *cluster) connections() (int, error) {
	count, err := c.get(connectionsPath)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(count))
}

func clientTrusting(certificate []byte) *http.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	return &http.Client{Transport: &http.Transport{DisableCompression: true, TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}}
}

//nolint:gosec,noctx // The address is the benchmark's own loopback server.
func fetch(client *http.Client, address string, body *bytes.Buffer) (status int, err error) {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "PVEAPIToken="+sim.AdminTokenID+"="+sim.AdminTokenSecret)
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	_, err = body.ReadFrom(response.Body)
	return response.StatusCode, err
}

// serveCluster says on its output how to reach it, and serves until its input ends.
func serveCluster(guests int) error {
	options := sim.Large(nodeCount, guests)
	options.NoRequestLog = true
	for _, guest := range options.Guests {
		options.Storage("local").AddBackup(guest, time.Now().Add(-5*time.Hour))
	}
	simulator, err := sim.New(options).Start()
	if err != nil {
		return err
	}
	defer simulator.Close()

	replies := &prepared{origin: simulator.URL, client: clientTrusting(simulator.CertPEM)}
	front := httptest.NewUnstartedServer(replies)
	front.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			replies.connections.Add(1)
		}
	}
	front.StartTLS()
	defer front.Close()
	der := front.Certificate().Raw
	if err := json.NewEncoder(os.Stdout).Encode(cluster{
		URL:         front.URL,
		Fingerprint: strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(der)), " ", ":"),
		Certificate: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
	}); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

// prepared asks the simulator once for each address and repeats its reply from then on,
// so that the simulator's own work is in no figure.
type prepared struct {
	origin      string
	client      *http.Client
	replies     sync.Map
	connections atomic.Int64
}

type preparedReply struct {
	status int
	body   bytes.Buffer
}

func (p *prepared) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method != http.MethodGet:
		http.Error(w, "only reads are prepared", http.StatusNotImplemented)
		return
	case r.RequestURI == connectionsPath:
		_, _ = fmt.Fprint(w, p.connections.Load())
		return
	}
	reply, err := p.replyTo(r.RequestURI)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", "application/json;charset=UTF-8")
	w.Header().Set("Content-Length", strconv.Itoa(reply.body.Len()))
	w.WriteHeader(reply.status)
	_, _ = w.Write(reply.body.Bytes()) // A client that has gone reports that itself.
}

func (p *prepared) replyTo(target string) (reply *preparedReply, err error) {
	if known, ok := p.replies.Load(target); ok {
		return known.(*preparedReply), nil
	}
	reply = &preparedReply{}
	if reply.status, err = fetch(p.client, p.origin+target, &reply.body); err == nil {
		p.replies.Store(target, reply)
	}
	return reply, err
}
