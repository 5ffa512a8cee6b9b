package pace

import (
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestAJobThatMeetsTheWriteRateAtOnceIsDoneOnceThoughContinuedTwice(t *testing.T) {
	t.Parallel()
	reboot := mcptest.Args{"action": "reboot", "tag": "work"}
	onSlowLink(t, crowded(3), func(t *testing.T, client *mcptest.Client) {
		// The earlier job uses up the rate, and its tasks must not pass for the later one's.
		measure(t, client, "bulk_guest_action", reboot).Want("counts.succeeded", 3)
		held := measure(t, client, "bulk_guest_action", reboot)
		held.Want("counts.waiting", 3).Says("PROXMOX_MAX_WRITES_PER_MINUTE")
		for _, want := range []int{3, 0} {
			time.Sleep(time.Minute)
			if call := measure(t, client, "bulk_guest_action", held.next()); call.Want("counts.succeeded", 3).Failed || call.writes != want {
				t.Errorf("%d reboots, want %d", call.writes, want)
			}
		}
	}, mcptest.Env("PROXMOX_MAX_WRITES_PER_MINUTE", "3"))
}

func TestTheWriteRateHoldsAJobUpAndDoesNotFailIt(t *testing.T) {
	t.Parallel()
	for tool, args := range map[string]mcptest.Args{
		"provision_guest": {"name": "new", "source": sim.CloudImage, "ip": "192.0.2.99/24"},
		"restore_guest":   {"vmid": "100"},
	} {
		onSlowLink(t, sim.Demo, func(t *testing.T, client *mcptest.Client) {
			client.OK("start_vm", mcptest.Args{"vmid": 104})
			call := measure(t, client, tool, args)
			call.Want("state", "in_progress").Says("PROXMOX_MAX_WRITES_PER_MINUTE")
			for calls := 0; calls < 4 && call.Get("state").Str == "in_progress"; calls++ {
				time.Sleep(time.Minute)
				call = measure(t, client, tool, call.next())
			}
			if call.Want("state", "succeeded").Want("vmid", 105); client.Sim.Guest(106) != nil {
				t.Errorf("%s has made a second guest", tool)
			}
		}, mcptest.Env("PROXMOX_MAX_WRITES_PER_MINUTE", "1"))
	}
}
