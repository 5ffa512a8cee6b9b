// Package sim imitates the parts of Proxmox Backup Server that the tools use. It follows the server's source,
// and its tests hold it to recorded replies. Any other operation fails, and says that it is not imitated.
package sim

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	pbsapi "github.com/proxmox-mcp/proxmox-mcp/generated/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/loopback"
)

// Options describe a backup server.
type Options struct {
	State
	// Version is 3 or 4.
	Version int
	// Latency delays each reply, and ManifestTime a list of snapshots for each of its rows. TaskTime is how long a task runs.
	Latency, ManifestTime, TaskTime time.Duration
	// NoRequestLog keeps a long run from growing.
	NoRequestLog bool
}

// Sim is a backup server that listens until it is closed.
type Sim struct {
	// Address is host:port, and Fingerprint that of its certificate.
	Address, Fingerprint string

	operations *catalog.Catalog
	http       *http.Server

	mu       sync.Mutex
	options  Options
	requests []string
	// pending ends the tasks that have been started.
	pending   map[*Task]func()
	intercept func(http.ResponseWriter, *http.Request) bool
}

// Start serves over TLS on a free loopback port.
func Start(options Options) (*Sim, error) {
	certificate, err := loopback.Certificate(options.Host)
	if err != nil {
		return nil, err
	}
	socket, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Sim{
		Address: socket.Addr().String(), Fingerprint: client.Fingerprint(&x509.Certificate{Raw: certificate.Certificate[0]}),
		operations: pbsapi.Catalog(), options: options, pending: map[*Task]func(){},
	}
	s.http = &http.Server{Handler: s, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() {
		_ = s.http.Serve(tls.NewListener(socket, &tls.Config{Certificates: []tls.Certificate{certificate}}))
	}() // ends at Close
	return s, nil
}

// Close stops listening and drops every connection.
func (s *Sim) Close() { _ = s.http.Close() }

// Update reads or changes the server between two requests.
func (s *Sim) Update(change func(*Options)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settle()
	change(&s.options)
}

// Intercept lets a test answer in the server's place, by returning true. Nil ends that.
func (s *Sim) Intercept(answer func(http.ResponseWriter, *http.Request) bool) {
	s.Update(func(*Options) { s.intercept = answer })
}

// Sent lists the requests since the last call of Sent, each as "METHOD /path?params", and forgets them.
func (s *Sim) Sent() (requests []string) {
	s.Update(func(*Options) { requests, s.requests = s.requests, nil })
	return requests
}

// failure is sent as bare text. Any other error has the status 400.
type failure struct {
	status int
	text   string
}

func (f *failure) Error() string { return f.text }

// call is one request, with the server locked.
type call struct {
	*Options
	url.Values
	sim   *Sim
	token string
	// beside holds what the reply has beside its data, and work the time that making it takes.
	beside Row
	work   time.Duration
}

func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm() // What it cannot read is missing, and refused as that.
	var intercept func(http.ResponseWriter, *http.Request) bool
	s.Update(func(o *Options) {
		if intercept = s.intercept; !o.NoRequestLog {
			s.requests = append(s.requests, strings.TrimSuffix(r.Method+" "+strings.TrimPrefix(r.URL.Path, "/api2/json")+"?"+r.Form.Encode(), "?"))
		}
	})
	if intercept == nil || !intercept(w, r) {
		s.Answer(w, r)
	}
}

// Answer is ServeHTTP for a request that has been logged and let through.
func (s *Sim) Answer(w http.ResponseWriter, r *http.Request) {
	var body []byte
	var err error
	var delay time.Duration
	s.Update(func(o *Options) {
		c := &call{Options: o, Values: maps.Clone(r.Form), sim: s, beside: Row{}}
		if c.beside["data"], err = c.dispatch(r); err == nil {
			body, err = json.Marshal(c.beside)
		}
		delay = o.Latency + c.work
	})
	select {
	case <-time.After(delay):
	case <-r.Context().Done():
		Hang(r)
	}
	w.Header().Set("Content-Type", "application/json;charset=UTF-8")
	if err != nil {
		refusal, _ := errors.AsType[*failure](err)
		w.WriteHeader(cmp.Or(refusal, &failure{status: http.StatusBadRequest}).status)
		body = []byte(err.Error())
	}
	_, _ = w.Write(body)
}

// Hang leaves a request unanswered until the client gives up, and then drops the connection.
// A handler that merely returned would send an empty reply, which a client that is leaving may still read.
func Hang(r *http.Request) {
	<-r.Context().Done()
	panic(http.ErrAbortHandler)
}

func (c *call) dispatch(r *http.Request) (any, error) {
	proof, _ := url.PathUnescape(r.Header.Get("Authorization"))
	proof, isToken := strings.CutPrefix(proof, "PBSAPIToken=")
	token, secret, _ := strings.Cut(proof, ":")
	path, inAPI := strings.CutPrefix(r.URL.Path, "/api2/json")
	if c.token = token; inAPI && (!isToken || secret == "" || c.Tokens[token] != secret) {
		return nil, &failure{http.StatusUnauthorized, "authentication failed"}
	}
	id, inPath, found := apispec.Route(c.sim.operations.IDs(), r.Method, path)
	if !inAPI || !found || c.sim.operations.Find(id).In(c.Version) == nil {
		return nil, &failure{http.StatusNotFound, "Path '" + r.URL.Path + "' not found."}
	}
	maps.Copy(c.Values, inPath)
	schema := c.sim.operations.Find(id).In(c.Version)
	// These handlers check the namespace themselves, and let an owner pass.
	ownCheck := strings.HasPrefix(schema.Path, "/admin/datastore/") && !strings.HasSuffix(schema.Path, "/gc")
	if allowed, _ := schema.Permission.Allows(func(path, privilege string) bool { return c.holds(path, privilege) }, token, c.Values); !allowed && !ownCheck {
		return nil, &failure{http.StatusForbidden, "permission check failed"}
	}
	if problems := schema.Check(c.Values); len(problems) > 0 {
		return nil, fmt.Errorf("parameter verification failed - '%s': %s", problems[0].Param, problems[0].Message)
	}
	handle := handlerOf(id)
	if handle == nil {
		return nil, errors.New("the simulated backup server does not imitate this operation")
	}
	return handle(c)
}

func handlerOf(id string) func(*call) (any, error) {
	const store, node = " /admin/datastore/{store}", "GET /nodes/{node}"
	return map[string]func(*call) (any, error){
		"GET /version": func(c *call) (any, error) {
			return Row{"version": map[int]string{3: "3.4", 4: "4.2"}[c.Version], "release": "0", "repoid": strings.Repeat("5f", 20)}, nil
		},
		node + "/identity": func(c *call) (any, error) { return Row{"pbs-instance-id": c.Instance}, nil },
		node + "/status": func(c *call) (any, error) {
			return Row{"uptime": 1234567, "cpu": 0.04, "info": Row{"fingerprint": strings.ToLower(c.sim.Fingerprint)}}, nil
		},
		"GET /access/permissions":     listPermissions,
		"GET /admin/datastore":        listDatastores,
		"GET /config/datastore":       listSettings,
		"GET /status/datastore-usage": listUsage,
		"GET" + store + "/namespace":  listNamespaces,
		"GET" + store + "/groups":     listGroups,
		"GET" + store + "/snapshots":  listSnapshots,
		"GET" + store + "/protected":  getProtection,
		"PUT" + store + "/protected":  setProtection,
		"POST" + store + "/verify":    startVerification,
		"POST" + store + "/gc":        startGC,
		"GET" + store + "/gc":         getGC,
		"GET /admin/gc":               listGC,
		"GET /admin/prune":            func(c *call) (any, error) { return c.jobs(c.Prune), nil },
		"GET /admin/verify":           func(c *call) (any, error) { return c.jobs(c.Verify), nil },
		"GET /admin/sync":             listSyncJobs,
		"GET /config/remote":          listRemotes,
		node + "/tasks":               listTasks,
		node + "/tasks/{upid}/status": getTaskStatus,
		node + "/tasks/{upid}/log":    getTaskLog,
	}[id]
}
