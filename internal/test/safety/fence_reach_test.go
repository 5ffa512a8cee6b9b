package safety

import (
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestHASettingsReachTheGuestsThatAreKeptTogether(t *testing.T) {
	t.Parallel()
	pinned := func() sim.Options {
		o := fencedDemo()
		o.HA.Rules.Add("pin", sim.Settings{"type": "node-affinity", "resources": "vm:101", "nodes": "pve2"})
		return o
	}
	const companion = "guest 102 is protected"
	runFenceCases(t, fencedDemo, protect, "vmid:102", []fenceCase{
		{"POST /cluster/ha/rules rule=pin type=node-affinity resources=vm:101 nodes=pve3 strict=1", companion},
		{"POST /cluster/ha/rules rule=join type=resource-affinity affinity=positive resources=vm:101,vm:103", companion},
		{"POST /cluster/ha/rules rule=part type=resource-affinity affinity=negative resources=vm:101,vm:103", companion},
		{"PUT /cluster/ha/resources/vm:101 failback=1", companion},
		{"PUT /cluster/ha/resources/vm:101 state=started", companion},
		{"PUT /cluster/ha/resources/vm:101 state=stopped", ""},
		{"PUT /cluster/ha/resources/vm:101 comment=mine max_restart=2", ""},
		{"POST /cluster/ha/rules rule=pin type=node-affinity resources=vm:103 nodes=pve1 strict=1", ""},
	})
	runFenceCases(t, pinned, protect, "vmid:102", []fenceCase{
		{"PUT /cluster/ha/rules/pin type=node-affinity nodes=pve3", companion},
		{"DELETE /cluster/ha/rules/pin", companion},
		{"PUT /cluster/ha/rules/pin type=node-affinity comment=mine", ""},
	})
}

func TestAStoragesFoldersDoNotLeadPastAFence(t *testing.T) {
	t.Parallel()
	const stray = "vzdump-qemu-100-2026_01_01-00_00_00.vma.zst"
	runFenceCases(t, fencedDemo, protect, "vmid:100,vmid:200", []fenceCase{
		{"POST /storage storage=side type=dir path=/mnt/pve/backups content=snippets content-dirs=snippets=dump", "content-dirs"},
		{"PUT /storage/local content-dirs=import=images/100", "content-dirs"},
		{"POST /storage storage=side type=nfs server=192.0.2.9 export=/a path=/var/lib/vz/images", "mounted at a path of its own"},
		{"POST /storage storage=side type=dir path=/rpool/data/subvol-200-disk-0/srv", "guest 200"},
		{"POST /storage storage=side type=zfspool pool=rpool/data/subvol-200-disk-0", "guest 200"},
		{"DELETE /nodes/pve1/storage/local/content/local:snippets/" + stray, "guest 100"},
		{"DELETE /nodes/pve1/storage/local/content/local:import/vm-100-disk-0.qcow2", "guest 100"},
		{"DELETE /nodes/pve1/storage/local/content/local:import/vm-104-disk-0.qcow2", ""},
		{"POST /storage storage=side type=nfs server=192.0.2.9 export=/a path=/mnt/pve/side/", ""},
		{"POST /storage storage=side type=dir path=/srv/side content=iso", ""},
	})
}

// A node's list stands in for the settings of its guests, and must be as true.
func TestManyGuestsAreJudgedOnWhatTheirNodeSaysNow(t *testing.T) {
	t.Parallel()
	const all = "POST /nodes/pve1/stopall"
	cluster := sim.Crowded(6)
	cluster.Delays.Statistics = time.Hour
	for id := 2000; id < 2004; id++ {
		cluster.AddGuest(sim.Container(id, "box", "pve1"))
	}
	served := mcptest.Serve(t, cluster)
	under := func(entry string) *mcptest.Client { return served.Connect(t, withSteps(), mcptest.Env(protect, entry)) }
	served.Sim.Update(func(s *sim.State) {
		s.Guests[1005].Config["tags"] = "work;keep"
		delete(s.Guests[1004].Config, "name")
		delete(s.Guests[2002].Config, "hostname")
		s.Guests[2003].Config["hostname"] = "CT2003"
	})
	under("tag:keep").Fails("steps", steps(all), "guest 1005 is protected")
	under("name:CT*").Fails("steps", steps(all), "guest 2003 is protected")
	for _, fault := range []sim.Fault{
		{Kind: sim.NullFields, Fields: []string{"tags"}}, {Kind: sim.NullFields}, {Kind: sim.MissingFields}, {Kind: sim.CutJSON},
		{Kind: sim.Refuse, Reason: "broken"}, {Kind: sim.Canned, Body: `{"data":[]}`},
	} {
		fault.Path = "/nodes/{node}/qemu"
		served.Sim.Inject(fault)
		under("tag:keep").Fails("steps", steps(all), "is refused")
		served.Sim.ClearFaults()
	}
	wantWrites(t, served, 0)
	under("name:VM*,name:CT2002").OK("steps", steps(all))
}

func TestAJobIsRefusedBeforeItsFirstStepForAFenceOnALaterOne(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo(), mcptest.Env(protect, "tag:keep"))
	client.Fails("provision_guest", mcptest.Args{"name": "new", "source": "9000", "tags": "keep", "require_confirm": "YES"}, "would then be protected")
	wantWrites(t, client.Cluster, 0)
}
