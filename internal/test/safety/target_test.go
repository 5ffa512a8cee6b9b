package safety

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestANumberThatIsNoIDChoosesNoBackup(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	for _, vmid := range []any{0, "0", "00"} {
		client.Fails("restore_guest", mcptest.Args{"vmid": vmid}, "not a guest id")
	}
	wantWrites(t, client.Cluster, 0)
}

func TestADiskThatAnotherGuestUsesIsNoOrphan(t *testing.T) {
	t.Parallel()
	const ofADeletedGuest, ofALivingGuest, orphan = "shared:vm-555-disk-0", "shared:vm-100-disk-5", "shared:vm-556-disk-0"
	cluster := sim.Demo()
	for volid, owner := range map[string]int{ofADeletedGuest: 555, ofALivingGuest: 100, orphan: 556} {
		cluster.Storage("shared").AddVolume(sim.Volume{ID: volid, VMID: owner, Content: "images", Format: "raw", Size: sim.GiB})
	}
	cluster.Guests[103].With(sim.Settings{"scsi1": ofADeletedGuest + ",size=1G", "scsi2": ofALivingGuest + ",size=1G"})
	client := mcptest.Start(t, cluster)
	remove := func(volid string) mcptest.Args { return mcptest.Args{"volid": volid, tool.ArgConfirm: "YES"} }
	client.Fails("delete_volume", remove(ofADeletedGuest), "VM 103 (ci-runner)")
	client.Fails("delete_volume", remove(ofALivingGuest), "VM 103 (ci-runner)")
	client.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/nodes/pve3/qemu/103/pending", Reason: "broken"})
	client.Fails("delete_volume", remove(ofADeletedGuest), "VM 103 (ci-runner)", "cannot be read")
	wantWrites(t, client.Cluster, 0)
	client.Sim.ClearFaults()
	client.OK("delete_volume", remove(orphan))
}

func TestTheUndoOfWriteAPIHoldsHoweverThePathWasWritten(t *testing.T) {
	t.Parallel()
	for _, args := range []mcptest.Args{
		{"path": "/nodes/pve1/qemu/104/config?cores=6&cipassword=hunter2-in-a-query"},
		{"path": "/nodes/{node}/qemu/{vmid}/config", "params": `{"node":"pve1","vmid":104,"cores":6}`},
	} {
		client := mcptest.Start(t, sim.Demo())
		args["method"], args[tool.ArgConfirm] = "PUT", "YES"
		undo := client.OK("write_api", args).Omits("hunter2").Get("undo").Value().(map[string]any)
		client.OK("write_api", undo)
		if cores := client.Sim.Guest(104).Config["cores"]; cores != "4" {
			t.Errorf("the undo %v left %s cores", undo, cores)
		}
	}
}

// Proxmox clears the first sector of an LVM storage's base, and makes a volume group there.
func TestAStorageThatFormatsItsBaseIsHostSetUp(t *testing.T) {
	t.Parallel()
	add := steps("POST /storage storage=san type=lvm vgname=san base=iscsi:0.0.0.scsi-1")
	client := mcptest.Start(t, sim.Demo(), withSteps(), mcptest.Env("PROXMOX_TOOLSETS", "core,storage"))
	client.Fails("steps", add, "host_setup")
	client.Connect(t, withSteps()).Fails("steps", mcptest.Args{"steps": add["steps"]}, "formats that volume")
	client.Connect(t, withSteps(), mcptest.Env(protect, "vmid:100")).Fails("steps", add, "does not tell which guest")
	wantWrites(t, client.Cluster, 0)
}

func TestProtectionCoversWhatAGuestsFirewallUses(t *testing.T) {
	t.Parallel()
	build := func() sim.Options {
		o := sim.Demo()
		shared := &o.Firewalls.Cluster
		for _, name := range []string{"direct", "in-set", "in-group", "in-own-set", "banned"} {
			shared.Aliases = append(shared.Aliases, sim.Settings{"name": name, "cidr": "192.0.2.1"})
		}
		shared.IPSets[0].Entries = append(shared.IPSets[0].Entries, sim.Settings{"cidr": "dc/in-set"})
		shared.IPSets = append(shared.IPSets, &sim.FirewallList{Name: "blacklist", Entries: []sim.Settings{{"cidr": "banned"}}}, &sim.FirewallList{Name: "web"})
		o.Firewalls.Groups[0].Entries[0]["dest"] = "in-group"
		own := o.Firewalls.Guest(100)
		own.Rules = append(own.Rules, sim.Settings{"type": "out", "action": "ACCEPT", "enable": "1", "dest": "dc/Direct"})
		own.IPSets = []*sim.FirewallList{{Name: "ipfilter-net0", Entries: []sim.Settings{{"cidr": "dc/in-own-set"}}}}
		return o
	}
	const stopped, under = "guest 100 is protected", "/cluster/firewall/"
	runFenceCases(t, build, protect, "name:web-1", []fenceCase{
		{"POST " + under + "groups/web type=in action=DROP enable=1", stopped},
		{"PUT " + under + "groups/web/0 enable=0", stopped},
		{"DELETE " + under + "groups/web/0", stopped},
		{"POST " + under + "groups group=other rename=web", stopped},
		{"POST " + under + "ipset name=other rename=monitoring", stopped},
		{"POST " + under + "ipset/monitoring cidr=10.0.0.0/8", stopped},
		{"DELETE " + under + "ipset/monitoring force=1", stopped},
		{"PUT " + under + "ipset/monitoring/192.0.2.50 nomatch=1", stopped},
		{"DELETE " + under + "ipset/monitoring/192.0.2.50", stopped},
		{"POST " + under + "ipset/blacklist cidr=10.0.0.0/8", stopped},
		{"DELETE " + under + "aliases/direct", stopped},
		{"PUT " + under + "aliases/in-set cidr=10.0.0.1", stopped},
		{"PUT " + under + "aliases/in-group cidr=10.0.0.1", stopped},
		{"PUT " + under + "aliases/in-own-set cidr=10.0.0.1", stopped},
		{"PUT " + under + "aliases/banned cidr=10.0.0.1", stopped},
		{"PUT " + under + "aliases/office cidr=10.0.0.1", ""},
		{"POST " + under + "ipset/web cidr=10.0.0.1", ""},
		{"POST " + under + "groups/spare type=in action=DROP", ""},
		{"POST " + under + "groups group=new", ""},
	})
	runFenceCases(t, build, protect, "vmid:101", []fenceCase{{"DELETE " + under + "groups/web/0", ""}})
}

// Proxmox answers a VM's clone before it takes the id, so that two calls can both be given the same one.
func TestEachCloneIsToldItsOwnID(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Delays = sim.Delays{CloneClaim: 300 * time.Millisecond, Task: time.Hour}
	client := mcptest.Start(t, cluster)
	results := make([]mcptest.Result, 3)
	var calls sync.WaitGroup
	for i := range results {
		calls.Go(func() {
			results[i] = client.Call("clone_guest", mcptest.Args{"vmid": 9000, "name": fmt.Sprint("copy-", i)})
		})
	}
	calls.Wait()
	client.Sim.Advance(2 * time.Hour)
	for i, result := range results {
		if made := client.Sim.Guest(int(result.Get("newid").Int())); made == nil || made.Name() != fmt.Sprint("copy-", i) {
			t.Errorf("copy-%d was told of another guest: %s", i, result.Text)
		}
	}
}

// Proxmox gives a pool that exists already the number of copies of the one to be created.
func TestCreatingACephPoolCanChangeAProtectedGuests(t *testing.T) {
	t.Parallel()
	runFenceCases(t, sim.Demo, protect, "vmid:100", []fenceCase{{"POST /nodes/pve1/ceph/pool name=guests size=2", "guest 100 is protected"}})
}

func TestNoUndoDeletesAVolume(t *testing.T) {
	t.Parallel()
	const volid = "local-lvm:vm-104-disk-7"
	cluster := sim.Demo()
	cluster.Storage("local-lvm").AddVolume(sim.Volume{ID: volid, VMID: 104, Node: "pve1", Content: "images", Format: "raw", Size: sim.GiB})
	args := mcptest.Args{"vmid": 104, "params": mcptest.Args{"unused0": volid}, tool.ArgConfirm: "YES"}
	mcptest.Start(t, cluster).OK("update_guest", args).Want("cannot_undo", `["unused0"]`).Omits(`"undo"`)
}
