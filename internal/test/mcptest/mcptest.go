// Package mcptest drives the whole server as a user does: a real MCP client, over the stdio
// transport, against the simulator.
//
//	client := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_RISK_LEVEL", "lifecycle"))
//	client.OK("start_vm", mcptest.Args{"vmid": 104, "wait": true}).Want("state", "succeeded")
//	client.Sim.Guest(104).Status // the effect
//
// Unless options say otherwise, every toolset is on at tier all, with an administrator's token.
package mcptest

import (
	"context"
	"io"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

// OldProtocol is the last revision of MCP that begins with a handshake.
const OldProtocol = "2025-11-25"

// Cluster is a simulator that listens until the test ends.
type Cluster struct {
	Sim    *sim.Sim
	Server *sim.Server

	// pipes is nil for a simulator on loopback.
	pipes *pipes
}

// Serve starts a simulator.
func Serve(t testing.TB, options sim.Options) *Cluster {
	t.Helper()
	simulated := sim.New(options)
	server, err := simulated.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return &Cluster{Sim: simulated, Server: server}
}

// Env is the environment of a server with every tool on, and an administrator's token for this cluster.
func (c *Cluster) Env() map[string]string {
	return map[string]string{
		"PROXMOX_HOST":        c.Server.Address,
		"PROXMOX_FINGERPRINT": c.Server.Fingerprint,
		"PROXMOX_USER":        sim.AdminUser,
		"PROXMOX_TOKEN_NAME":  sim.AdminTokenName,
		"PROXMOX_TOKEN_VALUE": sim.AdminTokenSecret,
		"PROXMOX_RISK_LEVEL":  "all",
		"PROXMOX_TOOLSETS":    "everything",
	}
}

type setup struct {
	env      map[string]string
	app      app.Options
	client   mcp.ClientOptions
	protocol string
}

// Option changes how the server is set up, or how the client behaves.
type Option func(*setup)

// Env sets variables, given as names and values in turn. An empty value unsets one.
func Env(pairs ...string) Option {
	return func(s *setup) {
		for i := 0; i < len(pairs); i += 2 {
			s.env[pairs[i]] = pairs[i+1]
		}
		maps.DeleteFunc(s.env, func(_, value string) bool { return value == "" })
	}
}

// AsAuditor logs in with a token that has the role PVEAuditor.
func AsAuditor() Option {
	return Env("PROXMOX_USER", sim.AuditorUser, "PROXMOX_TOKEN_NAME", sim.AuditorTokenName, "PROXMOX_TOKEN_VALUE", sim.AuditorTokenSecret)
}

// WithPassword logs in with the administrator's password.
func WithPassword() Option {
	return Env("PROXMOX_TOKEN_NAME", "", "PROXMOX_TOKEN_VALUE", "", "PROXMOX_PASSWORD", sim.AdminPassword)
}

// WaitLimit shortens the time for which a call follows a task.
func WaitLimit(limit time.Duration) Option { return func(s *setup) { s.app.WaitLimit = limit } }

// Tools adds tools that are not generated.
func Tools(tools ...tool.Definition) Option { return func(s *setup) { s.app.Tools = tools } }

// Protocol makes the client speak this revision of MCP instead of the newest.
func Protocol(revision string) Option { return func(s *setup) { s.protocol = revision } }

// Answering gives the client a person, who says yes or no to each question.
func Answering(person func(question string) bool) Option {
	return func(s *setup) {
		s.client.ElicitationHandler = func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			if person(request.Params.Message) {
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, nil
			}
			return &mcp.ElicitResult{Action: "decline"}, nil
		}
	}
}

// ClientOptions lets a test change any option of the client.
func ClientOptions(change func(*mcp.ClientOptions)) Option {
	return func(s *setup) { change(&s.client) }
}

// Start serves a cluster and connects a client to a new server for it.
func Start(t testing.TB, cluster sim.Options, options ...Option) *Client {
	t.Helper()
	return Serve(t, cluster).Connect(t, options...)
}

// NewApp builds a server for this cluster, and returns it with its log. It is closed when the test ends.
func (c *Cluster) NewApp(t testing.TB, options ...Option) (*app.App, *Log) {
	t.Helper()
	log := &Log{}
	s := c.setUp(options)
	s.app.Version, s.app.Stderr = "test", log
	settings, err := config.Load(config.Sources{Env: s.env})
	if err != nil {
		t.Fatalf("settings: %v", err)
	}
	if c.pipes != nil {
		settings.Clusters[0].Client.Dial = c.pipes.dial
	}
	server, err := app.New(settings, s.app)
	if err != nil {
		t.Fatalf("start-up: %v", err)
	}
	t.Cleanup(server.Close)
	return server, log
}

func (c *Cluster) setUp(options []Option) *setup {
	s := &setup{env: c.Env()}
	for _, option := range options {
		option(s)
	}
	return s
}

// Connect starts a new server for this cluster, and connects a client to it.
func (c *Cluster) Connect(t testing.TB, options ...Option) *Client {
	t.Helper()
	server, log := c.NewApp(t, options...)
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	var serving sync.WaitGroup
	serving.Go(func() {
		_ = server.Server.ServeStdio(context.Background(), serverIn, serverOut) // It ends with the client.
		_ = serverOut.Close()
	})
	s := c.setUp(options)
	client := mcp.NewClient(&mcp.Implementation{Name: "mcptest", Version: "1"}, &s.client)
	session, err := client.Connect(t.Context(), &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, &mcp.ClientSessionOptions{ProtocolVersion: s.protocol})
	if err != nil {
		t.Fatalf("connect: %v", err)
	}
	t.Cleanup(func() {
		_ = session.Close()
		serving.Wait()
	})
	return &Client{Cluster: c, App: server, Session: session, Log: log, t: t}
}

// Log is what a server wrote to stderr.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// EachVersion runs a test in parallel on Proxmox VE 8 and 9, with the cluster that build makes.
func EachVersion(t *testing.T, build func() sim.Options, test func(t *testing.T, cluster sim.Options)) {
	t.Helper()
	for name, version := range map[string]int{"pve8": 8, "pve9": 9} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := build()
			cluster.Version = version
			test(t, cluster)
		})
	}
}
