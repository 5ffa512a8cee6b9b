package jobs_test

import (
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// lone is a cluster with one guest, on pve1. Of the other nodes, pve2 has the most memory, and so is the first choice.
func lone(guest *sim.Guest) sim.Options {
	cluster := sim.Empty(3)
	cluster.Node("pve2").Memory *= 2
	cluster.AddGuest(guest)
	return cluster
}

func TestAVMGoesOnlyWhereItsCPUsFit(t *testing.T) {
	t.Parallel()
	for _, status := range []sim.Status{sim.Running, sim.Stopped} {
		vm := sim.VM(100, "wide", "pve1").With(sim.Settings{"sockets": "2", "cores": "6"})
		vm.Status = status
		cluster := lone(vm)
		cluster.Node("pve2").CPUs = 4
		client := mcptest.Start(t, cluster)
		client.OK(drain, drainAll("pve1")).Want("moves.0.target", "pve3")

		client.OK(provision, args{"name": "new", "source": sim.CloudImage, "cores": 12, "vmid": 300}).Want("status", "running")
		client.Fails(provision, args{"name": "other", "source": sim.CloudImage, "cores": 12, "node": "pve2"}, "12 vCPUs")
		client.OK(provision, args{"name": "small", "source": sim.ContainerTemplate, "cores": 12, "node": "pve2"})
	}
}

func TestMappedDevicesHoldOnlyARunningVM(t *testing.T) {
	t.Parallel()
	for key, value := range map[string]string{"usb0": "mapping=stick", "virtiofs0": "share", "hostpci0": "mapping=gpu"} {
		client := mcptest.Start(t, lone(sim.VM(100, "mapped", "pve1").With(sim.Settings{key: value})))
		wantBlocker(t, client.Fails(drain, drainAll("pve1")).Omits("devices of this host"), 100, "mapped device "+key)
		client.Sim.Update(func(s *sim.State) { s.Guests[100].Status = sim.Stopped })
		client.OK(drain, drainAll("pve1")).Want("empty", true)
	}
}

func TestARunningReplicatedVMGoesOnlyToItsReplica(t *testing.T) {
	t.Parallel()
	for name, arrange := range map[string]func(*sim.Options){
		"paused job": func(o *sim.Options) { o.Replications[0].Settings = sim.Settings{"disable": "1"} },
		"full storage": func(o *sim.Options) {
			space := o.Storage("local-lvm").On("pve3")
			space.Used = space.Total - sim.GiB
		},
		"full memory": func(o *sim.Options) { o.Node("pve3").OwnMemory = o.Node("pve3").Memory },
	} {
		cluster := lone(sim.VM(100, "copied", "pve1"))
		cluster.Replications = []*sim.Replication{{Guest: 100, Target: "pve3"}}
		arrange(&cluster)
		client := mcptest.Start(t, cluster)
		if name != "full memory" {
			client.OK(drain, drainAll("pve1")).Want("moves.0.target", "pve3")
			continue
		}
		wantBlocker(t, client.Fails(drain, drainAll("pve1")), 100, "only to a target of its replication")
		wantWrites(t, client.Sim, 0)
	}
}

func TestANodeWithoutTheBridgeIsNoTarget(t *testing.T) {
	t.Parallel()
	stopped := sim.VM(100, "off", "pve1")
	stopped.Status = sim.Stopped
	for _, guest := range []*sim.Guest{stopped, sim.VM(100, "on", "pve1"), sim.Container(100, "ct", "pve1")} {
		cluster := lone(guest)
		cluster.Node("pve2").Interfaces.Remove("vmbr0")
		client := mcptest.Start(t, cluster)
		client.OK(drain, drainAll("pve1")).Want("moves.0.target", "pve3")
		client.OK(provision, args{"name": "new", "source": sim.ContainerTemplate}).Want("status", "running")
	}
}

func TestANodeThatProxmoxSaysHABlocksIsNoTarget(t *testing.T) {
	t.Parallel()
	const blocked = `{"pve2":{"blocking-ha-resources":[{"sid":"vm:777","cause":"resource-affinity"}]},"pve3":{}}`
	for sid, guest := range map[string]*sim.Guest{"vm:100": sim.VM(100, "vm", "pve1"), "ct:100": sim.Container(100, "ct", "pve1")} {
		cluster := lone(guest)
		cluster.HA.Resources.Add(sid, sim.Settings{"state": "started"})
		client := mcptest.Start(t, cluster)
		client.Sim.Inject(sim.Fault{Kind: sim.Canned, Method: "GET", Path: "/nodes/*/*/100/migrate", Body: `{"data":{"running":1,"not_allowed_nodes":` + blocked + `,"not-allowed-nodes":` + blocked + `}}`})
		client.OK(drain, drainAll("pve1")).Want("moves.0.target", "pve3")
	}
}

func TestAnHAContainerThatDoesNotStartAgainIsAProblem(t *testing.T) {
	t.Parallel()
	for _, together := range []bool{false, true} {
		broken := sim.Container(200, "broken", "pve1")
		broken.StartError = "startup for container '200' failed"
		cluster := lone(broken)
		cluster.HA.Resources.Add("ct:200", sim.Settings{"state": "started"})
		if together {
			cluster.AddGuest(sim.VM(100, "first", "pve1"))
			cluster.HA.Resources.Add("vm:100", sim.Settings{"state": "started"})
			cluster.HA.Rules.Add("pair", sim.Settings{"type": "resource-affinity", "affinity": "positive", "resources": "vm:100,ct:200"})
		}
		cluster.Delays.HA = 50 * time.Millisecond
		mcptest.Start(t, cluster).Fails(drain, drainAll("pve1"), "startup for container '200' failed").Want("problems.#.vmid", "[200]").Want("empty", true)
	}
}

func TestAContainerThatStopsOnItsNewNodeIsAProblem(t *testing.T) {
	t.Parallel()
	fragile := sim.Container(200, "fragile", "pve1")
	fragile.DiesAtStart = true
	mcptest.Start(t, lone(fragile)).Fails(drain, drainAll("pve1"), "has stopped again").Want("problems.#.vmid", "[200]")
}

func TestABulkRebootSeesEachGuestBackBeforeTheNext(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Delays.Task = 60 * time.Millisecond
	cluster.Guests[101].Pending = sim.Settings{"cores": "64"}
	client := mcptest.Start(t, cluster)
	var first sim.Status
	client.Sim.Inject(sim.Fault{Path: "/nodes/*/qemu/101/status/reboot", Change: func(s *sim.State) { first = s.Guests[100].Status }})
	client.Fails("bulk_guest_action", args{"action": "reboot", "query": "100,101", "parallel": 1}, "MAX 32 vcpus").Want("guests.#.outcome", `["succeeded","failed"]`)
	client.Sim.View(func(*sim.State) {
		if first != sim.Running {
			t.Errorf("the second reboot began with the first VM %s", first)
		}
	})
}

func TestAGuestOfANodeThatHasJustDiedCanBeRestored(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	client := mcptest.Start(t, cluster)
	client.Sim.Update(func(s *sim.State) { s.Node("pve2").Offline, s.Node("pve2").Died = true, time.Now() })
	for _, guest := range []any{101, "proxy"} {
		result := client.OK("restore_guest", args{"vmid": guest}).Want("state", "succeeded")
		if copied := client.Sim.Guest(int(result.Get("vmid").Int())); copied == nil || copied.Node == "pve2" {
			t.Errorf("the copy is %+v", copied)
		}
	}
}

func TestEveryToolChoosesTheSameStorage(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	client.OK("create_container", args{"vmid": 300, "name": "a", "node": "pve1", "template": sim.ContainerTemplate, "wait": true})
	client.OK(provision, args{"vmid": 301, "name": "b", "node": "pve1", "source": sim.ContainerTemplate})
	for _, id := range []int{300, 301} {
		wantGuest(t, client.Sim, id, sim.Settings{"rootfs": "shared:"})
	}
}
