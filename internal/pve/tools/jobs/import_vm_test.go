package jobs_test

import (
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const mailOnESXi = "esxi:ha-datacenter/datastore 1/Mail Server/Mail Server.vmx"

// withSources adds sim.OVA, and an ESXi host with a Windows VM that is off and a Linux VM that runs.
func withSources(c *sim.Options) {
	c.AddImports()
	esxi := c.AddStorage(sim.Storage{ID: "esxi", Type: "esxi", Content: []string{"import"}})
	esxi.AddForeign(mailOnESXi[len("esxi:"):], "", &sim.ForeignVM{
		Settings: sim.Settings{
			"name": "Mail-Server", "sockets": "2", "memory": "8192", "bios": "ovmf", "ostype": "win11", "scsihw": "pvscsi",
			"boot": "order=scsi0;scsi1;sata0", "sata0": "none,media=cdrom", "serial0": "socket",
		},
		Disks:    map[string]int64{"scsi0": 60 * sim.GiB, "scsi1": 100 * sim.GiB},
		NICs:     map[string]sim.Settings{"net0": {"model": "vmxnet3", "macaddr": "00:50:56:AA:BB:01"}, "net1": {"model": "e1000e", "macaddr": "00:50:56:AA:BB:02"}},
		Warnings: []sim.Settings{{"type": "cdrom-image-ignored", "key": "sata0"}, {"type": "something-new", "key": "tpm"}},
	})
	running := sim.Appliance("wiki")
	running.Running = true
	esxi.AddForeign("ha-datacenter/datastore 1/wiki/wiki.vmx", "", running)
}

func TestAnOVAIsImportedOnce(t *testing.T) {
	mcptest.EachVersion(t, demoWith(withSources), func(t *testing.T, cluster sim.Options) {
		client, call := mcptest.Start(t, cluster, lifecycle()), args{"source": "appliance", "storage": "local-lvm", "vlan": 20, "pool": "lab"}
		client.OK("import_vm", with(call, args{"dry_run": true})).Want("requests.0.params.import-working-storage", "imports")
		client.OK("import_vm", call).Want("[state,vmid,name,source,hardware.memory]", `["succeeded",105,"appliance","`+sim.OVA+`","2048"]`)
		wantGuest(t, client.Sim, 105, sim.Settings{
			"scsi0": "local-lvm:vm-105-disk-0,size=16G", "net0": "bridge=vmbr0,tag=20", "scsihw": "virtio-scsi-single", "cpu": "x86-64-v2-AES", "pool": "lab", "status": "stopped",
		})
		client.OK("import_vm", call).Want("vmid", 105).Says("nothing was changed")
		client.OK("import_vm", args{"source": sim.OVA}).Want("vmid", 105)
		wantWrites(t, client.Sim, 1)
		client.OK("import_vm", args{"source": sim.OVA, "name": "second"}).Want("vmid", 106)
	})
}

func TestAVMOfESXiIsImportedWithItsWarnings(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, demoWith(withSources)(), lifecycle(), mcptest.Env("PROXMOX_WRITE_SCOPE", "vmid:105-110"))
	client.OK("import_vm", args{"source": "mail", "storage": "shared"}).Want("source", mailOnESXi).
		Says("UEFI boot entries", "CD drive sata0 is empty", "Proxmox warns: something-new tpm", "controller pvscsi")
	wantGuest(t, client.Sim, 105, sim.Settings{
		"name": "Mail-Server", "bios": "ovmf", "efidisk0": "efitype=4m", "scsi1": "size=100G", "sockets": "2", "net0": "vmxnet3=00:50:56:AA:BB:01", "net1": "e1000e=00:50:56:AA:BB:02",
	})
	client.Sim.Update(func(s *sim.State) { s.Guests[105].Config["name"] = "renamed" })
	client.OK("import_vm", args{"source": "mail"}).Want("[vmid,name]", `[105,"renamed"]`)
	client.Fails("import_vm", args{"source": "mail", "name": "twin"}, "must not share its MAC addresses")
	client.OK("import_vm", args{"source": mailOnESXi, "name": "mail", "sata": true, "new_macs": true, "cores": 4}).Omits("controller pvscsi")
	wantGuest(t, client.Sim, 106, sim.Settings{"sata1": "size=60G", "sata2": "size=100G", "scsi0": "", "boot": "order=sata1;sata2;sata0", "net0": "BC:24:11", "sockets": ""})
}

func TestImportVMRefusesBeforeItWrites(t *testing.T) {
	t.Parallel()
	ova := func(change func(*sim.ForeignVM)) func(*sim.Options) {
		return func(c *sim.Options) { change(c.Storage("imports").Volumes[0].Foreign) }
	}
	for name, test := range map[string]struct {
		plant func(*sim.Options)
		call  args
		says  string
	}{
		"a source that runs":     {call: args{"source": "wiki"}, says: "is running or suspended"},
		"several fit":            {call: args{"source": "datastore"}, says: "source fits"},
		"none fits":              {call: args{"source": "nothing"}, says: sim.OVA},
		"a bare image":           {call: args{"source": sim.CloudImage}, says: "provision_guest"},
		"a name that is taken":   {call: args{"name": "web-1"}, says: "VM 100 (web-1) on pve1 has that name"},
		"an id that is taken":    {call: args{"vmid": 100}, says: "id 100 belongs to"},
		"a bridge that is not":   {call: args{"bridge": "vmbr7"}, says: "no bridge vmbr7"},
		"a storage for no disks": {call: args{"storage": "backups"}, says: "takes no VM disks"},
		"nowhere to unpack": {plant: func(c *sim.Options) {
			for _, storage := range c.Storages {
				storage.Content = slices.DeleteFunc(storage.Content, func(content string) bool { return content == "images" && storage.ID != "shared" })
			}
		}, says: "add images to the content of imports"},
		"memory in GiB": {plant: ova(func(vm *sim.ForeignVM) { vm.Settings["memory"] = "4" }), says: "give memory"},
		"no disk":       {plant: ova(func(vm *sim.ForeignVM) { vm.Disks = nil }), says: "finds no disk"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := demoWith(withSources)()
			if test.plant != nil {
				test.plant(&cluster)
			}
			client := mcptest.Start(t, cluster)
			client.Fails("import_vm", with(args{"source": "appliance"}, test.call), test.says)
			wantWrites(t, client.Sim, 0)
		})
	}
}

func TestOnlyADiskOfESXiPassesForOne(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, demoWith(withSources)(), lifecycle())
	for _, source := range []string{"local:9000/base-9000-disk-0.vmdk/100/vm-100-disk-0.vmdk", "esxi:../../var/lib/vz/images/100/vm-100-disk-0.vmdk", "local:100/vm-100-disk-0.vmdk"} {
		client.Fails("write_api", args{"method": "POST", "path": "/nodes/pve1/qemu", "params": args{
			"vmid": 105, "scsi0": "shared:0,import-from=esxi:ha-datacenter/datastore 1/wiki/scsi0.vmdk", "scsi1": "shared:0,import-from=" + source,
		}}, "risk level all")
	}
	wantWrites(t, client.Sim, 0)
}

func TestImportVMSurvivesKills(t *testing.T) {
	survivesKills(t, demoWith(withSources), "import_vm", args{"source": "appliance"})
}

func TestAFailedImportSaysWhatIsLeft(t *testing.T) {
	t.Parallel()
	cluster := mcptest.Serve(t, slow(demoWith(withSources)()))
	cluster.Sim.Inject(sim.Fault{Kind: sim.FailTask, Method: "POST", Path: "/nodes/*/qemu", Reason: "cannot import from the OVA"})
	carryOn(t, cluster, "import_vm", args{"source": "appliance"}).Want("state", "failed").Says("cannot import from the OVA", "no guest was left behind")
	wantWrites(t, cluster.Sim, 1)
}
