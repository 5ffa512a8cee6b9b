package jobs_test

import (
	"fmt"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const drain = "drain_node"

func drainAll(node string) args {
	return args{"node": node, "restart_containers": true, "copy_local_disks": true}
}

func addShared(cluster *sim.Options, id int, node string, settings sim.Settings) {
	cluster.AddGuest(sim.VM(id, fmt.Sprint("vm-", id), node).With(sim.Settings{"scsi0": fmt.Sprintf("shared:vm-%d-disk-0,size=8G", id)}).With(settings))
}

func wantBlocker(t *testing.T, result mcptest.Result, id int, phrase string) {
	t.Helper()
	result.Want(fmt.Sprintf("blockers.#(vmid==%d)#|#(reason%%\"*%s*\").vmid", id, phrase), id)
}

func TestDrainEmptiesANodeAndPutsThingsBack(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster, lifecycle())
		before := world(client.Sim)
		// Guests of the first node pass through the second, and must not be sent there again.
		for i, node := range []string{"pve2", "pve1", "pve2"} {
			guests := 3 + i%2
			client.Sim.ClearRequests()
			planned := client.OK(drain, with(drainAll(node), args{"dry_run": true})).Want("requests.#", guests)
			wantWrites(t, client.Sim, 0)
			result := client.OK(drain, drainAll(node)).Want("state", "succeeded").Want("empty", true).Want("moves", planned.Get("moves").Raw).
				Want("put_back.#", guests).Says("ha-manager crm-command node-maintenance enable "+node).Omits("blockers", "unchecked")
			client.OK("find_guests", args{"node": node}).Want("total", 0)
			client.OK(drain, drainAll(node)).Want("moves.#", 0).Want("put_back", result.Get("put_back").Raw)
			for _, back := range result.Get("put_back").Array() {
				client.OK(back.Get("tool").Str, with(back.Get("arguments").Value().(map[string]any), args{"wait": true}))
			}
			if after := world(client.Sim); after != before {
				t.Errorf("after putting back:\n%s\nwant\n%s", after, before)
			}
		}
	})
}

func TestDrainNamesBlockersAndMovesTheRest(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		addShared(&cluster, 301, "pve1", sim.Settings{"hostpci0": "0000:01:00.0"})
		addShared(&cluster, 302, "pve1", sim.Settings{"ide2": sim.InstallerISO + ",media=cdrom"})
		addShared(&cluster, 303, "pve1", sim.Settings{"lock": "backup"})
		addShared(&cluster, 304, "pve1", sim.Settings{"memory": "4000000"})
		addShared(&cluster, 305, "pve1", sim.Settings{"tags": "pinned"})
		addShared(&cluster, 306, "pve1", sim.Settings{"memory": "8192"})
		addShared(&cluster, 307, "pve1", sim.Settings{"hostpci0": "mapping=gpu"})
		cluster.AddGuest(sim.Container(308, "files", "pve1").With(sim.Settings{"mp0": "/srv/media,mp=/media"}))
		client := mcptest.Start(t, cluster, mcptest.Env("PROXMOX_PROTECT", "tag:pinned"))
		client.Sim.Inject(sim.Fault{Kind: sim.FailTask, Path: "/nodes/pve1/qemu/306/migrate", Reason: "migration problems", Log: []string{"ERROR: bridge 'vmbr7' does not exist"}})
		result := client.Fails(drain, args{"node": "PVE1.example.com"}).Want("empty", false).Want("moves.#.vmid", "[100,9000]")
		for id, phrase := range map[int]string{
			104: "copy_local_disks=true", 200: "restart_containers=true", 301: "hostpci0", 302: "eject", 303: "locked (backup)",
			304: "memory to spare", 305: "PROXMOX_PROTECT", 306: "vmbr7", 307: "mapped device", 308: "mp0",
		} {
			wantBlocker(t, result, id, phrase)
			wantGuest(t, client.Sim, id, sim.Settings{"node": "pve1"})
		}
		wantWrites(t, client.Sim, 3)
	})
}

func TestDrainAvoidsNodesThatCannotOrMayNotTakeGuests(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		plant func(*sim.Options)
		call  args
		env   []string
	}{
		"offline":     {plant: func(o *sim.Options) { o.Node("pve3").Offline = true }},
		"maintenance": {plant: func(o *sim.Options) { o.HA.Maintenance = []string{"pve3"} }},
		"targets":     {call: args{"targets": "pve1"}},
		"fenced":      {env: []string{"PROXMOX_WRITE_SCOPE", "node:pve1,node:pve2"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := sim.Demo()
			if cluster.Node("pve3").Memory *= 4; test.plant != nil {
				test.plant(&cluster)
			}
			client := mcptest.Start(t, cluster, mcptest.Env(test.env...))
			client.OK(drain, with(drainAll("pve2"), test.call)).Want("moves.#.target", `["pve1","pve1","pve1"]`).Want("empty", true)
		})
	}
}

func TestDrainRefusesWhatCannotBeDrained(t *testing.T) {
	t.Parallel()
	mcptest.Start(t, sim.Large(1, 2)).Fails(drain, args{"node": "pve1"}, "standalone")
	cluster := sim.Demo()
	cluster.Node("pve3").Offline = true
	client := mcptest.Start(t, cluster)
	client.Fails(drain, args{"node": "pve3"}, "offline")
	client.Fails(drain, args{"node": "pve1", "targets": "pve9"}, "pve1, pve2, pve3")
	wantWrites(t, client.Sim, 0)
	client.OK(drain, with(drainAll("pve1"), args{"running_only": true})).Want("empty", false).Want("moves.#.vmid", "[100,200]")
}

// pin ties guest 102 to nodes: by a group on 8, and by a rule on 9.
func pin(cluster *sim.Options, nodes, strict string, failback bool) {
	on := map[bool]string{true: "1", false: "0"}
	if resource := cluster.HA.Resources.Find("vm:102"); cluster.Version == 8 {
		resource.Settings["group"] = "db"
		cluster.HA.Groups.Add("db", sim.Settings{"nodes": nodes, "restricted": strict, "nofailback": on[!failback]})
	} else {
		resource.Settings["failback"] = on[failback]
		cluster.HA.Rules.Add("db", sim.Settings{"type": "node-affinity", "resources": "vm:102", "nodes": nodes, "strict": strict})
	}
}

func TestDrainKeepsToGroupsAndNodeRules(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		nodes, strict         string
		failback, maintenance bool
		node, blocker         string
	}{
		"member over memory":  {nodes: "pve2,pve1", strict: "0", failback: true, node: "pve1"},
		"strict":              {nodes: "pve2", strict: "1", failback: true, node: "pve2", blocker: "forbids"},
		"would come back":     {nodes: "pve2:2,pve1:1", strict: "0", failback: true, node: "pve2", blocker: "node-maintenance enable pve2"},
		"in maintenance mode": {nodes: "pve2:2,pve1:1", strict: "0", failback: true, maintenance: true, node: "pve1"},
		"without failback":    {nodes: "pve2", strict: "0", node: "pve3"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
				cluster.Node("pve3").Memory *= 4
				if pin(&cluster, test.nodes, test.strict, test.failback); test.maintenance {
					cluster.HA.Maintenance = []string{"pve2"}
				}
				client := mcptest.Start(t, cluster)
				result := client.Call(drain, drainAll("pve2")).Want("empty", test.blocker == "")
				if wantGuest(t, client.Sim, 102, sim.Settings{"node": test.node}); test.blocker != "" {
					wantBlocker(t, result, 102, test.blocker)
				}
			})
		})
	}
}

func TestDrainKeepsGuestsTogetherAndApart(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Node("pve3").Memory *= 4
	for _, sid := range []string{"vm:103", "ct:201"} {
		cluster.HA.Resources.Add(sid, sim.Settings{"state": "started"})
	}
	cluster.HA.Rules.Add("together", sim.Settings{"type": "resource-affinity", "affinity": "positive", "resources": "vm:102,ct:201"})
	cluster.HA.Rules.Add("apart", sim.Settings{"type": "resource-affinity", "affinity": "negative", "resources": "ct:201,vm:103"})
	client := mcptest.Start(t, cluster)
	// Moving the VM would restart the container.
	wantBlocker(t, client.Fails(drain, args{"node": "pve2"}), 102, "together with guest 201")
	client.OK(drain, drainAll("pve2")).Want("empty", true).Want("put_back.#", 3)
	for id, node := range map[int]string{101: "pve3", 102: "pve1", 201: "pve1"} {
		wantGuest(t, client.Sim, id, sim.Settings{"node": node})
	}
	wantWrites(t, client.Sim, 2)
}

func TestDrainSendsAReplicatedGuestToItsReplica(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Replications = append(cluster.Replications, &sim.Replication{Guest: 103, Target: "pve2"})
	client := mcptest.Start(t, cluster)
	client.OK(drain, args{"node": "pve3", "running_only": true})
	wantGuest(t, client.Sim, 103, sim.Settings{"node": "pve2", "status": "running"})
}

func TestAContinuedDrainReportsFailuresAndGoesOn(t *testing.T) {
	t.Parallel()
	cluster := mcptest.Serve(t, slow(sim.Demo()))
	client := cluster.Connect(t, impatient())
	first := client.OK(drain, drainAll("pve2")).Want("continue.guests", "101,102,201")
	// The HA manager's own task then fails.
	cluster.Sim.Update(func(s *sim.State) { s.Guests[102].Config["hostpci0"] = "0000:01:00.0" })
	cluster.Sim.Settle()
	second := client.OK(drain, continuation(t, first)).Want("continue.guests", "101,201")
	wantBlocker(t, second, 102, "local devices")
	carryOn(t, cluster, drain, continuation(t, second)).Want("state", "failed").Want("blockers.#.vmid", "[102]").Want("put_back.#", 2)
	wantWrites(t, cluster.Sim, 3)
}

func TestAMigrationThatFailsAfterTheGuestHasLeftIsReported(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, slow(sim.Demo()), impatient())
	client.Sim.Inject(sim.Fault{Kind: sim.FailTask, Path: "/nodes/pve3/qemu/103/migrate", Reason: "migration problems"})
	next := continuation(t, client.OK(drain, with(drainAll("pve3"), args{"running_only": true})))
	client.Sim.Update(func(s *sim.State) { s.Guests[103].Node, s.Guests[103].Status = "pve1", sim.Stopped })
	client.Sim.Settle()
	client.Fails(drain, next, "migration problems", "check that it runs").Want("problems.#.vmid", "[103]")
}

func TestDrainSaysEmptyOnlyIfItSeesEveryGuest(t *testing.T) {
	t.Parallel()
	for path, sees := range map[string]bool{"/vms": true, "/pool/prod": false} {
		cluster := sim.Demo()
		cluster.Access.Users = append(cluster.Access.Users, &sim.User{ID: "mover@pve"})
		cluster.Access.AddToken("mover@pve!mcp", sim.AdminTokenSecret)
		cluster.Access.DefineRole("Look", "Sys.Audit", "Datastore.Audit")
		cluster.Access.Grant("/", "mover@pve", "Look")
		cluster.Access.Grant(path, "mover@pve", "PVEVMAdmin")
		client := mcptest.Start(t, cluster, mcptest.Env("PROXMOX_USER", "mover@pve"))
		if result := client.Call(drain, drainAll("pve1")); result.Failed == sees || result.Get("empty").Exists() != sees {
			t.Errorf("with rights on %s: %s", path, result.Text)
		}
		wantGuest(t, client.Sim, 100, sim.Settings{"node": "pve3"})
	}
}

func TestDrainSurvivesKills(t *testing.T) {
	t.Parallel()
	survivesKills(t, func() sim.Options {
		cluster := sim.Demo()
		addShared(&cluster, 301, "pve2", sim.Settings{"memory": "24576"})
		cluster.AddGuest(sim.VM(302, "idle", "pve2")).Status = sim.Stopped
		return cluster
	}, drain, drainAll("pve2"))
}

func TestTheWayBackStaysInItsCluster(t *testing.T) {
	t.Parallel()
	lab, office := mcptest.Serve(t, sim.Demo()), mcptest.Serve(t, sim.Demo())
	client := lab.Connect(t, mcptest.WithClusters(t, map[string]*mcptest.Cluster{"lab": lab, "office": office}))
	before := world(office.Sim)
	drainOffice := func() mcptest.Result {
		return client.OK(drain, with(drainAll("pve2"), args{"cluster": "office"})).Want("put_back.#", 3)
	}
	for _, back := range drainOffice().Get("put_back").Array() {
		client.OK(back.Get("tool").Str, with(back.Get("arguments").Value().(map[string]any), args{"wait": true}))
	}
	client.OK(drain, drainOffice().Get("put_back_all").Value().(map[string]any))
	for tool, change := range map[string]args{
		"update_guest":        {"vmid": "web-1", "cores": 3},
		"update_guest_tags":   {"vmid": "web-1", "add": []string{"new"}},
		"update_guest_device": {"vmid": "web-1", "device": "net0", "set": "tag=20"},
		"write_api":           {"method": "PUT", "path": "/nodes/pve1/qemu/100/config", "params": `{"cores":3}`},
	} {
		client.OK(tool, client.OK(tool, with(change, args{"cluster": "office"})).Want("undo.cluster", "office").Get("undo").Value().(map[string]any))
	}
	if after := world(office.Sim); after != before {
		t.Errorf("after putting back:\n%s\nwant\n%s", after, before)
	}
	wantWrites(t, lab.Sim, 0)
}
