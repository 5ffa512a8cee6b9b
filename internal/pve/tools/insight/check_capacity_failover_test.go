package insight_test

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// highlyAvailable has one VM on each node, from 100 on, each on shared storage and under HA.
func highlyAvailable(nodes int) sim.Options {
	cluster := sim.Empty(nodes)
	cluster.AddStorage(sim.Storage{ID: "shared", Type: "rbd", Shared: true, Content: []string{"images"}, Space: sim.Space{Total: sim.TiB}})
	for i, node := range cluster.Nodes {
		name := []string{"100", "101", "102", "103"}[i]
		cluster.AddGuest(sim.VM(100+i, "app", node.Name).With(sim.Settings{"scsi0": "shared:vm-" + name + "-disk-0,size=8G", "memory": "16384"}))
		cluster.HA.Resources.Add("vm:"+name, sim.Settings{"state": "started"})
	}
	return cluster
}

func TestFailover(t *testing.T) {
	t.Parallel()
	const (
		stranded = "warning ha_stranded pve3"
		fails    = "warning failover pve3"
	)
	// pve3 is made the smallest, so that a look at the largest alone finds nothing.
	localDisk := func(c *sim.Options) { c.Guests[102].Config["scsi0"] = "local-lvm:vm-102-disk-0,size=8G" }
	fewThreads := func(c *sim.Options, settings sim.Settings) {
		c.Node("pve1").CPUs, c.Node("pve2").CPUs = 4, 4
		c.Guests[102].With(settings)
	}
	busy := func(c *sim.Options, nodes ...string) {
		for _, node := range nodes {
			c.Node(node).OwnMemory = 108 * sim.GiB
		}
	}
	for name, test := range map[string]struct {
		plant      func(*sim.Options)
		path, want string
		findings   []string
	}{
		"all under HA": {func(*sim.Options) {}, "[survives,restarts_by_itself]", `["yes","100 app"]`, nil},
		"one of two under HA": {func(c *sim.Options) {
			c.AddGuest(sim.VM(300, "mail", "pve3").With(sim.Settings{"scsi0": "shared:vm-300-disk-0,size=8G"}))
		}, "[loss_of,survives,restarts_by_itself,could_restart_by_hand]", `["pve3","by_hand","102 app","300 mail"]`, nil},
		"ignored by HA":           {func(c *sim.Options) { c.HA.Resources.Find("vm:102").Settings["state"] = "ignored" }, "[loss_of,survives]", `["pve3","by_hand"]`, nil},
		"a local disk without HA": {func(c *sim.Options) { c.AddGuest(sim.VM(300, "mail", "pve3")) }, "[loss_of,survives,tied_to_node]", `["pve3","partly","300 mail"]`, nil},
		"a local disk under HA":   {localDisk, "[survives,tied_to_node]", `["partly","102 app"]`, []string{stranded}},
		"a replicated disk": {func(c *sim.Options) {
			localDisk(c)
			c.Replications = []*sim.Replication{{Guest: 102, Target: "pve1"}}
		}, "survives", "yes", nil},
		"a replica on a node that is full": {func(c *sim.Options) {
			localDisk(c)
			busy(c, "pve1")
			c.Replications = []*sim.Replication{{Guest: 102, Target: "pve1"}}
		}, "[survives,no_room_for]", `["no","102 app"]`, []string{fails}},
		"a shared storage that no other node has": {func(c *sim.Options) {
			c.AddStorage(sim.Storage{ID: "san", Type: "lvm", Shared: true, Nodes: []string{"pve3"}, Content: []string{"images"}, Space: sim.Space{Total: sim.TiB}})
			c.Guests[102].Config["scsi1"] = "san:vm-102-disk-1,size=8G"
		}, "[survives,tied_to_node]", `["partly","102 app"]`, []string{stranded}},
		"more vCPUs than the others have threads": {func(c *sim.Options) { fewThreads(c, sim.Settings{"cores": "6", "sockets": "2", "vcpus": "2"}) },
			"[survives,too_many_vcpus]", `["partly","102 app"]`, []string{stranded}},
		"as many vCPUs as threads": {func(c *sim.Options) { fewThreads(c, sim.Settings{"cores": "4"}) }, "survives", "yes", nil},
		"a strict rule": {func(c *sim.Options) {
			c.HA.Rules.Add("home", sim.Settings{"type": "node-affinity", "resources": "vm:102", "nodes": "pve3:2", "strict": "1"})
		}, "[survives,barred_by_ha_rules]", `["partly","102 app"]`, []string{stranded}},
		"a rule that only prefers": {func(c *sim.Options) {
			c.HA.Rules.Add("home", sim.Settings{"type": "node-affinity", "resources": "vm:102", "nodes": "pve3:2"})
		}, "survives", "yes", nil},
		"kept apart from a guest on each other node": {func(c *sim.Options) {
			c.HA.Rules.Add("apart", sim.Settings{"type": "resource-affinity", "affinity": "negative", "resources": "vm:100,vm:101,vm:102"})
		}, "each_node.rows.#.1", `["partly","partly","partly"]`, []string{"warning ha_stranded pve1", "warning ha_stranded pve2", stranded}},
		"a restricted group": {func(c *sim.Options) {
			c.Version, c.HA.Resources.Find("vm:102").Settings["group"] = 8, "third"
			c.HA.Groups.Add("third", sim.Settings{"nodes": "pve3", "restricted": "1"})
		}, "[survives,barred_by_ha_rules]", `["partly","102 app"]`, []string{stranded}},
		"free in sum, but on no one node": {func(c *sim.Options) { busy(c, "pve1", "pve2") }, "[loss_of,survives,no_room_for]", `["pve3","no","102 app"]`, []string{fails}},
		"room that ZFS gives back": {func(c *sim.Options) {
			c.Node("pve1").ZFSCache, c.Node("pve2").ZFSCache = 105*sim.GiB, 105*sim.GiB
		}, "survives", "yes", nil},
		"a node is down already":        {func(c *sim.Options) { c.Node("pve2").Offline = true }, "survives", "no", []string{"warning failover pve1", fails}},
		"a node without figures":        {func(c *sim.Options) { c.Node("pve2").NoStatistics = true }, "survives", "unknown", nil},
		"a node with most of the votes": {func(c *sim.Options) { c.Node("pve3").Votes = 2 }, "[loss_of,survives]", `["pve3","no"]`, []string{fails}},
		"the last man standing": {func(c *sim.Options) {
			c.Node("pve2").Offline, c.QDevice = true, &sim.QDevice{State: "Connected", LastManStanding: true}
		}, "survives", "yes", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := highlyAvailable(3)
			cluster.Node("pve3").Memory = 96 * sim.GiB
			test.plant(&cluster)
			wantFindings(t, mcptest.Start(t, cluster, mcptest.AsAuditor()).OK("check_capacity", nil).Want("failover."+test.path, test.want), test.findings...)
		})
	}
}

func TestTwoNodesSurviveOnlyWithAConnectedQDevice(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, highlyAvailable(2), mcptest.AsAuditor())
	client.OK("check_capacity", nil).Want("failover.survives", "no").Says("1 of 2 votes")
	client.Sim.Update(func(s *sim.State) { s.QDevice = &sim.QDevice{State: "Connect failed"} })
	client.OK("check_capacity", nil).Want("failover.survives", "no").Says("1 of 3 votes")
	client.Sim.Update(func(s *sim.State) { s.QDevice.State = "Connected" })
	client.OK("check_capacity", nil).Want("status", "ok").Want("failover.survives", "yes").Says("2 of 3 votes")
	client.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/cluster/config/qdevice", Reason: "got timeout"})
	client.OK("check_capacity", nil).Want("status", "unknown").Want("failover.survives", "unknown")
}

func TestNothingRestartsByItselfWhileHAIsDisarmed(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, highlyAvailable(3))
	client.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: "/cluster/ha/status/current", Status: 200, Body: `{"data":[
		{"type":"fencing","armed-state":"disarmed"},{"type":"service","sid":"vm:100","state":"ignore","request_state":"started"}]}`})
	client.OK("check_capacity", nil).Want("failover.survives", "by_hand").Omits("restarts_by_itself")
}
