package pace

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const roundTrip = 200 * time.Millisecond

var (
	fenced   = mcptest.Env("PROXMOX_PROTECT", "tag:keep")
	unfenced = mcptest.Env("PROXMOX_PROTECT", "")
)

// onSlowLink runs a test against a cluster that takes roundTrip for each request, unless it says otherwise.
func onSlowLink(t *testing.T, build func() sim.Options, test func(*testing.T, *mcptest.Client), options ...mcptest.Option) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		cluster := build()
		if cluster.Delays.Request == 0 {
			cluster.Delays.Request = roundTrip
		}
		// The simulator's last requests must end before the test may.
		t.Cleanup(func() { time.Sleep(time.Hour) })
		test(t, mcptest.ServeOnPipes(t, cluster).Connect(t, options...))
	})
}

func crowded(guests int, changes ...func(*sim.Options)) func() sim.Options {
	return func() sim.Options {
		cluster := sim.Crowded(guests)
		for _, change := range changes {
			change(&cluster)
		}
		return cluster
	}
}

func threeWorkers(cluster *sim.Options) { cluster.Workers = 3 }

// cost is what one call has taken.
type cost struct {
	mcptest.Result
	// trips counts round trips, and tripsToWrite those before the first write was sent.
	trips, tripsToWrite int
	requests            []sim.Request
	writes              int
}

func measure(t *testing.T, client *mcptest.Client, tool string, args mcptest.Args) cost {
	t.Helper()
	client.Sim.ClearRequests()
	began := time.Now()
	c := cost{Result: client.Call(tool, args), requests: client.Sim.Requests()}
	c.trips = int(time.Since(began) / roundTrip)
	if writes := client.Sim.Writes(); len(writes) > 0 {
		c.writes, c.tripsToWrite = len(writes), int(writes[0].Arrived.Sub(began)/roundTrip)
	}
	t.Logf("%s: %d requests in %d round trips; %d writes, the first after %d", tool, len(c.requests), c.trips, c.writes, c.tripsToWrite)
	return c
}

// count counts the requests whose operation ends so.
func (c cost) count(ending string) (n int) {
	for _, request := range c.requests {
		if strings.HasSuffix(request.Operation, ending) {
			n++
		}
	}
	return n
}

func (c cost) next() mcptest.Args {
	args, _ := c.Get("continue").Value().(map[string]any)
	return args
}

func atMost(t *testing.T, what string, got, most int) {
	t.Helper()
	if got > most {
		t.Errorf("%d %s, want at most %d", got, what, most)
	}
}

// finish continues a job to its end, demands a write of every call, and returns the last.
func finish(t *testing.T, client *mcptest.Client, tool string, args mcptest.Args) (last cost, writes int) {
	t.Helper()
	for range 30 {
		last = measure(t, client, tool, args)
		if writes += last.writes; last.Get("state").Str != "in_progress" {
			return last, writes
		}
		if args = last.next(); last.writes == 0 {
			t.Fatalf("a call made no progress: %.500s", last.Text)
		}
	}
	t.Fatal("the job does not end")
	return last, writes
}
