package insight_test

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestFindGuests(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		cluster.OldHTTPServer = cluster.Version == 8
		cluster.AddGuest(sim.VM(300, "web-10", "pve3").With(sim.Settings{"ipconfig0": "ip=192.0.2.77/24,gw=192.0.2.1"})).Status = sim.Stopped
		cluster.Guests[201].Addresses = []string{"2001:db8::5/64", "198.51.100.5/24"}
		client := mcptest.Start(t, cluster)
		for _, test := range []struct {
			args mcptest.Args
			want string
		}{
			{mcptest.Args{"query": 102}, "[102]"},
			{mcptest.Args{"query": "WEB-1"}, "[100]"},
			{mcptest.Args{"query": "web"}, "[100,101,300]"},
			{mcptest.Args{"query": "web-1*, 200"}, "[100,200,300]"},
			{mcptest.Args{"query": "10.20.0.111"}, "[101]"},
			{mcptest.Args{"query": "10.20.0.11"}, "[]"},
			{mcptest.Args{"query": "10.20.0.111/24"}, "[101]"},
			{mcptest.Args{"query": "198.51.100.0/24"}, "[201]"},
			{mcptest.Args{"query": "192.0.2.77"}, "[300]"},
			{mcptest.Args{"query": "192.0.2.1"}, "[]"},
			{mcptest.Args{"query": "127.0.0.1"}, "[]"},
			{mcptest.Args{"query": "bc-24-11-80-00-68"}, "[104]"},
			{mcptest.Args{"query": "BC:24:11:80:00:C8"}, "[200]"},
			{mcptest.Args{"tag": "prod,web", "type": "qemu"}, "[100,101]"},
			{mcptest.Args{"tag": "pro"}, "[]"},
			{mcptest.Args{"pool": "lab", "node": "PVE3.example.com"}, "[103,202]"},
			{mcptest.Args{"status": "stopped"}, "[104,202,300]"},
			{mcptest.Args{"status": "template"}, "[9000]"},
			{mcptest.Args{"sort": "-maxmem", "limit": 2, "offset": 1}, "[103,104]"},
		} {
			client.OK("find_guests", test.args).Want("rows.#.0", test.want).Omits("unchecked")
		}
		client.OK("find_guests", mcptest.Args{"limit": 2}).Want("total", 10).Says(`"next_offset":2`)
		client.OK("find_guests", mcptest.Args{"query": "dns", "fields": "addresses,macs"}).Want("rows", `[[200,["10.20.1.10"],["BC:24:11:80:00:C8"]]]`)
		client.OK("find_guests", mcptest.Args{"group_by": "node", "status": "running"}).Want("total", 6).Want("rows.#.[0,1,4]", `[["pve1",2,3],["pve2",3,11],["pve3",1,8]]`)
		client.Fails("find_guests", mcptest.Args{"node": "pve9"}, "pve1, pve2, pve3")
		client.Fails("find_guests", mcptest.Args{"fields": "colour"}, "addresses")
		client.Fails("find_guests", mcptest.Args{"query": " , "}, "separators")
	})
}

func TestFindGuestsTellsUnknownFromNone(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Node("pve3").Offline = true
	cluster.Guests[100].Agent.Down = true
	cluster.Guests[101].Agent.Results = map[string]any{"network-get-interfaces": map[string]any{"error": map[string]any{"desc": "Command is disabled"}}}
	cluster.Guests[102].Addresses = []string{}
	cluster.Guests[201].Addresses = []string{"2001:db8::5/64", "198.51.100.5/24"}
	client := mcptest.Start(t, cluster)
	client.OK("find_guests", mcptest.Args{"query": "100,101,102,103,201", "fields": "name,addresses"}).
		Want("rows", `[[100,"web-1",["10.20.0.110"]],[101,"web-2",null],[102,"db-1",[]],[103,null,null],[201,"proxy",["198.51.100.5","2001:db8::5"]]]`).
		Says("100 web-1: QEMU guest agent is not running", "Command is disabled", "103: the node is offline")
	client.OK("find_guests", mcptest.Args{"query": "ci-runner"}).Want("total", 0).Says("name and status of 103, 202")
	client.OK("find_guests", mcptest.Args{"status": "running", "pool": "lab"}).Want("total", 0).Says("103, 202")
	client.OK("find_guests", mcptest.Args{"sort": "mem", "fields": "mem"}).Want("rows.8", "[202,null]")
}

func TestFindGuestsNamesTheAgentPrivilegeOfVersion8(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Version = 8
	mcptest.Start(t, cluster, mcptest.AsAuditor()).OK("find_guests", mcptest.Args{"query": "10.20.0.111"}).Want("total", 0).Says("101 web-2", "needs VM.Monitor")
}
