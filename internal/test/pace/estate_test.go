package pace

import (
	"path"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestAnAnswerAbout150GuestsTakesAtMost15Seconds(t *testing.T) {
	t.Parallel()
	for _, question := range EstateQuestions() {
		onSlowLink(t, func() sim.Options { return sim.LivedIn(3, 150) }, func(t *testing.T, client *mcptest.Client) {
			c := measure(t, client, question.Tool, gjson.Parse(question.Arguments).Value().(map[string]any))
			c.Omits("unchecked")
			atMost(t, "round trips of "+question.Tool, c.trips, int(15*time.Second/roundTrip))
			read := map[string]int{}
			for _, request := range c.requests {
				if strings.HasSuffix(request.Operation, "{vmid}/config") || strings.HasSuffix(request.Operation, "{vmid}/pending") {
					guest := path.Dir(request.Path)
					read[guest]++
					atMost(t, "reads of the settings of "+guest+" by "+question.Tool, read[guest], 1)
				}
			}
		})
	}
}

func TestWhatTheTimeLeavesOutIsNamedWithAWayToNarrowIt(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"get_inventory", "check_security", "check_settings", "find_waste"} {
		slow := func() sim.Options {
			cluster := sim.LivedIn(3, 600)
			cluster.Delays.Request = 4 * time.Second
			return cluster
		}
		onSlowLink(t, slow, func(t *testing.T, client *mcptest.Client) {
			c := measure(t, client, tool, nil)
			c.Says("more: the call ran out of time", "narrow it with node").Omits(`"status":"ok"`)
			atMost(t, "seconds of "+tool, int(time.Duration(c.trips)*roundTrip/time.Second), 55)
		})
	}
}

func TestALongJobOn500GuestsWritesWithin20Seconds(t *testing.T) {
	t.Parallel()
	for _, job := range LongJobs() {
		onSlowLink(t, LargeEstate, func(t *testing.T, client *mcptest.Client) {
			c := measure(t, client, job.Tool, gjson.Parse(job.Arguments).Value().(map[string]any))
			trips := 0
			if c.writes == 0 && job.Tool == "reboot_nodes" {
				trips, c = c.trips, measure(t, client, job.Tool, c.next())
			}
			if c.writes == 0 {
				t.Fatalf("%s wrote nothing: %s", job.Tool, c.Text)
			}
			atMost(t, "round trips to the first write of "+job.Tool, trips+c.tripsToWrite, int(20*time.Second/roundTrip))
		}, fenced)
	}
}
