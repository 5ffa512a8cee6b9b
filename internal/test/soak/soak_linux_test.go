package soak

import (
	"cmp"
	"context"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const (
	// rounds divide a soak; memory is read after each.
	rounds = 10
	// One call in so many plants a fault, and one is canceled.
	faultOneIn, cancelOneIn = 50, 50
	// mostGrowth is the room for the collector's own ups and downs.
	mostGrowth = 6 * mebibyte
	// mostGoroutines is what an idle server may keep: its transport, its session and its signal handler.
	mostGoroutines = 8
)

// mix holds reads, hand-written tools, writes that leave no task behind, a dry run, and calls that are refused.
func mix() []mcp.CallToolParams {
	call := func(name string, args mcptest.Args) mcp.CallToolParams {
		return mcp.CallToolParams{Name: name, Arguments: args}
	}
	return append(slices.Repeat([]mcp.CallToolParams{
		call("list_nodes", nil),
		call("list_vms", nil),
		call("get_vm_status", mcptest.Args{"vmid": "web-1"}),
		call("get_vm_config", mcptest.Args{"vmid": 101}),
		call("read_api", mcptest.Args{"path": "/version"}),
		call("stop_vm", mcptest.Args{"vmid": 100, "node": "pve1", "dry_run": true}),
		call("get_vm_status", mcptest.Args{"vmid": 100, "unknown": true}),
	}, 6),
		call("update_guest_tags", mcptest.Args{"vmid": 104, "add": []string{"soak"}}),
		call("update_guest_tags", mcptest.Args{"vmid": 104, "remove": []string{"soak"}}),
		call("find_guests", mcptest.Args{"query": "web"}),
		call("check_health", nil),
	)
}

// soak is the load on one server, and the count of how its calls ended.
type soak struct {
	*process
	sim                        *sim.Sim
	answered, failed, canceled atomic.Int64
}

func (s *soak) work(random *rand.Rand, left *atomic.Int64) {
	calls := mix()
	faults := []sim.FaultKind{
		sim.Stall, sim.StallInBody, sim.Reset, sim.ResetInBody, sim.ResetAfterEffect, sim.Unreachable, sim.Timeout, sim.BadGateway,
		sim.CutJSON, sim.QuotedNumbers, sim.MissingFields, sim.NullFields, sim.ExpiredTicket, sim.LostQuorum,
	}
	for left.Add(-1) >= 0 && !s.t.Failed() {
		if random.IntN(faultOneIn) == 0 {
			s.sim.Inject(sim.Fault{Kind: faults[random.IntN(len(faults))], Count: 1})
		}
		patience, impatient := time.Minute, random.IntN(cancelOneIn) == 0
		if impatient {
			patience = time.Duration(1+random.IntN(10)) * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(s.t.Context(), patience)
		result, err := s.CallTool(ctx, new(calls[random.IntN(len(calls))]))
		switch {
		case err != nil && impatient && ctx.Err() != nil:
			s.canceled.Add(1)
		case err != nil:
			s.t.Errorf("a call got no answer: %v", err)
		case result.IsError:
			s.failed.Add(1)
		default:
			s.answered.Add(1)
		}
		cancel()
	}
}

// SOAK_CALLS is the number of calls, over both transports.
func TestSoak(t *testing.T) {
	total, err := strconv.Atoi(cmp.Or(os.Getenv("SOAK_CALLS"), "2000"))
	if err != nil {
		t.Fatalf("SOAK_CALLS: %v", err)
	}
	for _, transport := range []string{"stdio", "streamable-http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			options := sim.Demo()
			options.NoRequestLog = true
			cluster := mcptest.Serve(t, options)
			s := &soak{process: launch(t, cluster, transport, "PROXMOX_TIMEOUT=2"), sim: cluster.Sim}
			idle := s.descriptors()
			s.wantFlatMemory(s.run(total / 2))
			t.Logf("%d answered, %d failed or refused, %d canceled", s.answered.Load(), s.failed.Load(), s.canceled.Load())
			if s.answered.Load() < int64(total/4) || s.failed.Load() == 0 || s.canceled.Load() == 0 {
				t.Error("that is not the intended mix")
			}
			s.wantNothingLeft(idle)
		})
	}
}

// run returns the resident memory after each round.
func (s *soak) run(calls int) (resident []int) {
	for round := range rounds {
		var left atomic.Int64
		left.Store(int64(calls / rounds))
		var workers sync.WaitGroup
		for worker := range callsAtOnce {
			workers.Go(func() { s.work(rand.New(rand.NewPCG(uint64(round), uint64(worker))), &left) })
		}
		workers.Wait()
		resident = append(resident, s.memory("VmRSS"))
	}
	return resident
}

func (s *soak) wantFlatMemory(resident []int) {
	early, late := slices.Max(resident[:rounds/2]), slices.Min(resident[rounds-2:])
	s.t.Logf("resident memory: at most %.1f MiB in the first half, %.1f MiB at the end", float64(early)/mebibyte, float64(late)/mebibyte)
	if late > early+mostGrowth {
		s.t.Errorf("memory grows: %d", resident)
	}
	s.wantPeakWithinLimit()
}

func (s *soak) wantNothingLeft(idleDescriptors int) {
	s.await("the descriptors are those of the start", func() bool {
		s.connections.CloseIdleConnections()
		return s.descriptors() <= idleDescriptors
	})
	if log := s.log.String(); strings.Contains(log, "panic") || strings.Contains(log, sim.AdminTokenSecret) {
		s.t.Errorf("the log holds a panic or the token: %s", log)
	}
	descriptors, goroutines := s.descriptors(), s.quit()
	s.t.Logf("%d descriptors and %d goroutines are left", descriptors, goroutines)
	if goroutines == 0 || goroutines > mostGoroutines {
		s.t.Errorf("want 1 to %d goroutines: %s", mostGoroutines, s.log)
	}
}
