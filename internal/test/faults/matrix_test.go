package faults

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const (
	// toolsAtOnce is far above the number of processors, since a case mostly waits for a retry or a time-out.
	toolsAtOnce = 12
	// hang is below the deadline that the server gives each call, which would otherwise hide one.
	hang = tool.DefaultWaitLimit + 20*time.Second
)

// chosen says whether this run takes a case: all with FAULTS=all, and else the same share each time.
func chosen(name string, oneIn uint32) bool {
	return os.Getenv("FAULTS") == "all" || crc32.ChecksumIEEE([]byte(name))%oneIn == 0
}

// subject is one tool, with its own cluster and what it does there when nothing fails.
type subject struct {
	*mcptest.Cluster
	t          *testing.T
	definition *tool.Definition
	clients    map[string]*mcptest.Client
	healthy    outcome
}

type outcome struct {
	mcptest.Result
	requests []sim.Request
	writes   []sim.Request
}

// clusterFor is the newest version on which the tool works.
func clusterFor(definition *tool.Definition) sim.Options {
	cluster := sim.Stocked()
	if strings.Contains(definition.Name, "ha_group") {
		cluster.Version = 8
	}
	return cluster
}

func eachTool(t *testing.T, test func(*subject) (cases int)) {
	t.Helper()
	definitions := mcptest.EveryTool()
	var group errgroup.Group
	var cases atomic.Int64
	group.SetLimit(toolsAtOnce)
	for _, definition := range definitions {
		group.Go(func() error {
			t.Run(definition.Name, func(t *testing.T) {
				s := &subject{Cluster: mcptest.Serve(t, clusterFor(definition)), t: t, definition: definition, clients: map[string]*mcptest.Client{}}
				s.healthy = s.call("healthy", fault{})
				if s.healthy.Failed {
					t.Fatalf("the example fails without any fault: %s", s.healthy.Text)
				}
				cases.Add(int64(test(s)))
			})
			return nil
		})
	}
	_ = group.Wait() // Failures are the subtests'.
	t.Logf("%d cases on %d tools", cases.Load(), len(definitions))
}

func (s *subject) clientFor(f fault) *mcptest.Client {
	name, option, wait := "plain", mcptest.Env(), tool.DefaultWaitLimit
	// A call goes on asking after a task, an address or a process until its wait is over.
	polled := slices.ContainsFunc([]string{"/tasks/{upid}/status", "/network-get-interfaces", "/exec-status"}, func(end string) bool { return strings.HasSuffix(f.Path, end) })
	// This job looks at its copy until the wait is over, whatever is wrong with the answers.
	if f.causes != nil && polled || f.stalls() || f.Kind != "" && s.definition.Name == "test_restore" {
		name, wait = "hurried", 2*time.Second
	}
	switch {
	case f.stalls():
		name, option = "impatient", mcptest.Env("PROXMOX_TIMEOUT", "1")
	case f.Kind == sim.ExpiredTicket && f.Count == 1:
		name, option = "password", mcptest.WithPassword()
		// An earlier case may have voided the ticket that a kept client holds, and one call would meet two expiries.
		delete(s.clients, name)
	}
	if s.clients[name] == nil {
		// A token is made only with redaction off.
		redacts := strconv.FormatBool(s.definition.Name != "create_api_token")
		s.clients[name] = s.Connect(s.t, option, mcptest.WaitLimit(wait), mcptest.Env("PROXMOX_LOG_LEVEL", "debug", "PROXMOX_REDACT_SECRETS", redacts))
	}
	return s.clients[name]
}

// call runs the tool's example under a fault, checks what holds for every call, and restores the cluster.
func (s *subject) call(name string, f fault) outcome {
	client := s.clientFor(f)
	if f.Kind != "" {
		s.Sim.Inject(f.Fault)
	}
	args := mcptest.Sample(s.definition)
	started := time.Now()
	got := outcome{Result: client.Call(s.definition.Name, args)}
	if took := time.Since(started); took > hang {
		s.t.Errorf("%s: took %s", name, took)
	}
	for _, banned := range []string{"panicked", sim.AdminTokenSecret, sim.AdminPassword} {
		if output := got.Text + got.Note + client.Log.String(); strings.Contains(output, banned) {
			s.t.Fatalf("%s: %q is in %s", name, banned, output)
		}
	}
	got.requests = slices.DeleteFunc(s.Sim.Requests(), func(r sim.Request) bool { return r.Path == "/access/ticket" })
	// Proxmox answers 401 before it looks at a request.
	got.writes = slices.DeleteFunc(s.Sim.Writes(), func(r sim.Request) bool { return r.Status == http.StatusUnauthorized })
	s.Sim.ClearFaults()
	s.Sim.ClearRequests()
	if len(got.writes) > 0 {
		s.Sim.Settle()
		sim.New(clusterFor(s.definition)).View(func(fresh *sim.State) {
			s.Sim.Update(func(state *sim.State) { *state = *fresh })
		})
	}
	return got
}

// targets are the healthy call's writes, and its first read of each operation.
func (s *subject) targets() []sim.Request {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(s.healthy.requests), func(r sim.Request) bool {
		key := r.Operation
		if r.Method != http.MethodGet {
			key += r.Path
		}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// aim makes a fault meet every request of the target's kind: for a read its operation, for a write its path.
func aim(f fault, target sim.Request) fault {
	f.Method, f.Path = target.Method, target.Path
	if _, template, ok := strings.Cut(target.Operation, " "); ok && target.Method == http.MethodGet {
		f.Path = template
	}
	return f
}

func TestEveryToolUnderEveryFault(t *testing.T) {
	eachTool(t, func(s *subject) (cases int) {
		for _, target := range s.targets() {
			for _, f := range faults() {
				name := fmt.Sprintf("%s/%d at %s", f.Kind, f.Count, target.Operation)
				if !f.meets(target) || !chosen(s.definition.Name+name, f.oneIn) {
					continue
				}
				got := s.call(name, aim(f, target))
				// A reading tool may answer from what it has looked up before.
				if slices.ContainsFunc(got.requests, func(r sim.Request) bool { return r.Fault != "" }) {
					cases++
					s.wantOnlyHealthyWrites(name, got)
					s.wantHonesty(name, f, target, got)
				}
			}
		}
		return cases + s.nullEachField()
	})
}
