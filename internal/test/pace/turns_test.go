package pace

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// padded has a list of the size of one with 15,000 guests, of which three fit the budget.
var padded = crowded(8, func(cluster *sim.Options) {
	cluster.Guests[100].Config["tags"] = strings.Repeat("x", 5<<20)
	cluster.Delays.Task = time.Hour
})

func TestCallsThatWaitLeaveTheListOfGuestsToOthers(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		tool  string
		fault sim.Fault
	}{
		"for a task":         {"reboot_vm", sim.Fault{Path: "/none"}},
		"for a hanging node": {"get_vm_status", sim.Fault{Kind: sim.Stall, Path: "/nodes/pve1/qemu/*/status/current"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			onSlowLink(t, padded, func(t *testing.T, client *mcptest.Client) {
				client.Sim.Inject(c.fault)
				var waiting sync.WaitGroup
				for id := 1000; id < 1004; id++ {
					args := mcptest.Args{"vmid": id}
					if c.tool == "reboot_vm" {
						args["wait"] = true
					}
					waiting.Go(func() { client.Call(c.tool, args).Omits("too busy") })
				}
				time.Sleep(10 * roundTrip)
				call := measure(t, client, "find_guests", mcptest.Args{"query": "1007"})
				call.Says("work-1007")
				atMost(t, "round trips", call.trips, 2)
				waiting.Wait()
			})
		})
	}
}

func TestNoCallKeepsItsTurnWithTheListOfGuests(t *testing.T) {
	t.Parallel()
	onSlowLink(t, padded, func(t *testing.T, client *mcptest.Client) {
		// The list is read once more to explain the missing guest, after the question's own look at it.
		for range 4 {
			client.Fails("stop_vm", mcptest.Args{"vmid": 999, "node": "pve1"}).Omits("too busy")
		}
		client.OK("find_guests", mcptest.Args{"query": "1007"})
	}, agreeing, mcptest.Env("PROXMOX_CONFIRM", "human"))
}
