package safety

import (
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/fence"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// fencedDemo adds to the demo cluster what the cases below need. The package pvesim lists its guests.
func fencedDemo() sim.Options {
	o := sim.Demo()
	o.Pools = append(o.Pools, &sim.Pool{ID: "lab/inner"})
	nested := sim.VM(300, "nested", "pve3").With(sim.Settings{"tags": "prod"})
	nested.Pool = "lab/inner"
	o.AddGuest(nested).AddSnapshot("was-prod", time.Now())
	o.Storage("backups").AddBackup(nested, time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC))
	nested.Config["tags"] = "dev"
	o.BackupJobs.Add("lab-job", sim.Settings{"vmid": "103", "schedule": "03:00", "storage": "backups"})
	o.HA.Resources.Add("vm:101", sim.Settings{"state": "started"})
	o.HA.Resources.Add("vm:103", sim.Settings{"state": "started", "group": "lab"})
	o.HA.Groups.Add("lab", sim.Settings{"nodes": "pve3"})
	o.HA.Groups.Add("wide", sim.Settings{"nodes": "pve1:2,pve3"})
	o.HA.Rules.Add("together", sim.Settings{"type": "resource-affinity", "affinity": "positive", "resources": "vm:101,vm:102"})
	return o
}

// fenceCase is a request, and a phrase of its refusal; without one it must be sent.
type fenceCase struct{ request, refusal string }

// runFenceCases gives each request that passes a cluster of its own, since it changes that.
func runFenceCases(t *testing.T, build func() sim.Options, setting, entries string, cases []fenceCase, options ...mcptest.Option) {
	t.Helper()
	t.Run(setting+"="+entries, func(t *testing.T) {
		t.Parallel()
		var client *mcptest.Client
		for _, c := range cases {
			if client == nil {
				client = mcptest.Start(t, build(), append([]mcptest.Option{withSteps(), mcptest.Env(setting, entries)}, options...)...)
			}
			result := client.Call("steps", steps(strings.Replace(c.request, "BACKUP300", backupOf(client.Sim, 300), 1)))
			sent := len(client.Sim.Writes()) > 0
			if sent != (c.refusal == "") || !strings.Contains(result.Text, c.refusal) {
				t.Errorf("%s: sent is %v, want the refusal %q, got %s", c.request, sent, c.refusal, result.Text)
			}
			if sent {
				client = nil
			}
		}
	})
}

func backupOf(simulated *sim.Sim, id int) string {
	for _, volume := range simulated.Volumes("backups") {
		if volume.VMID == id {
			return volume.ID
		}
	}
	return ""
}

func TestWriteScope(t *testing.T) {
	t.Parallel()
	const out, notAGuest = "outside PROXMOX_WRITE_SCOPE", "not about a guest"
	runFenceCases(t, fencedDemo, scope, "pool:lab", []fenceCase{
		{"POST /nodes/pve1/qemu/100/status/stop", "guest 100 is " + out},
		{"POST /nodes/pve1/qemu/104/status/start", ""},
		{"POST /nodes/pve3/qemu/300/status/stop", ""},
		{"POST /nodes/pve1/qemu/9000/clone newid=500", "guest 500 would then be " + out},
		{"POST /nodes/pve1/qemu/100/clone newid=500 pool=lab", "guest 100 is no template"},
		{"POST /nodes/pve1/qemu/9000/clone newid=500 pool=lab", ""},
		{"POST /nodes/pve1/qemu vmid=500", out},
		{"POST /nodes/pve1/qemu vmid=100 force=1 pool=lab archive=BACKUP300", "guest 100 is " + out},
		{"POST /nodes/pve1/qemu vmid=500 pool=lab archive=backups:backup/vzdump-qemu-100-2026_01_01-00_00_00.vma.zst", "guest 100"},
		{"POST /nodes/pve1/qemu vmid=500 pool=lab scsi0=local-lvm:8 ide2=" + sim.InstallerISO + ",media=cdrom", ""},
		{"POST /nodes/pve1/lxc vmid=500 pool=lab ostemplate=" + sim.ContainerTemplate, ""},
		{"PUT /nodes/pve1/qemu/104/config scsi1=shared:vm-100-disk-0", "guest 100"},
		{"PUT /nodes/pve1/qemu/104/config unused0=volume=local:100/other.raw", "guest 100"},
		{"PUT /nodes/pve1/qemu/104/config cdrom=shared:vm-100-disk-0", "guest 100"},
		{"POST /nodes/pve1/qemu/104/config scsi1=local-lvm:0,import-from=shared:vm-100-disk-0", "guest 100"},
		{"PUT /nodes/pve1/qemu/104/config scsi1=san:0.0.1.scsi-3600", "does not tell which guest"},
		{"PUT /nodes/pve3/lxc/202/config mp0=shared:vm-201-disk-0,mp=/a", "guest 201"},
		{"POST /nodes/pve1/qemu/104/config scsi1=local-lvm:0,import-from=shared:base-9000-disk-0", ""},
		{"PUT /nodes/pve1/qemu/104/config scsi1=shared:base-9000-disk-0/vm-104-disk-1", ""},
		{"POST /nodes/pve1/qemu/104/move_disk disk=scsi0 target-vmid=100", "guest 100"},
		{"DELETE /nodes/pve1/storage/shared/content/vm-100-disk-0", "guest 100"},
		{"DELETE /nodes/pve1/storage/shared/content/shared:base-104-disk-0/vm-100-disk-0", "guest 100"},
		{"DELETE /nodes/pve1/storage/backups/content/backups:backup/ct/200/2026-01-01T00:00:00Z", "guest 200"},
		{"DELETE /nodes/pve1/storage/local/content/" + sim.InstallerISO, notAGuest},
		{"DELETE /nodes/pve1/storage/backups/content/BACKUP300", ""},
		{"DELETE /nodes/pve1/storage/backups/prunebackups", out},
		{"DELETE /nodes/pve1/storage/backups/prunebackups vmid=104", ""},
		{"POST /nodes/pve1/vzdump vmid=104,100", "guest 100"},
		{"POST /nodes/pve1/vzdump all=1", "guest 100"},
		{"POST /nodes/pve1/vzdump exclude=100", "guest 200"},
		{"POST /nodes/pve1/vzdump pool=prod", "guest 100"},
		{"POST /nodes/pve1/vzdump vmid=104 stop=1", "guest 100"},
		{"POST /nodes/pve1/vzdump all=1 exclude=100,200,9000", ""},
		{"POST /nodes/pve1/vzdump pool=lab", ""},
		{"DELETE /cluster/backup/backup-nightly", "guest 100"},
		{"PUT /cluster/backup/backup-nightly vmid=103", "guest 100"},
		{"PUT /cluster/backup/lab-job all=1", "guest 100"},
		{"PUT /cluster/backup/lab-job vmid=103,104", ""},
		{"POST /nodes/pve1/stopall", "guest 100"},
		{"POST /nodes/pve3/stopall", ""},
		{"POST /cluster/bulk-action/guest/shutdown vms=103 vms=101", "guest 101"},
		{"POST /cluster/bulk-action/guest/start", "guest 100"},
		{"POST /nodes/pve3/status command=reboot", notAGuest},
		{"POST /pools poolid=new", notAGuest},
		{"PUT /pools poolid=lab vms=100 allow-move=1", "guest 100 is " + out},
		{"PUT /pools/lab vms=104 delete=1", "guest 104 would then be"},
		{"PUT /pools poolid=lab/inner vms=104 allow-move=1", ""},
		{"PUT /cluster/ha/resources/vm:102 state=stopped", "guest 102"},
		{"POST /cluster/ha/resources sid=200", "guest 200"},
		{"DELETE /cluster/ha/rules/together", "guest 101"},
		{"POST /cluster/replication id=100-0 target=pve2 type=local", "guest 100"},
		{"DELETE /nodes/pve1/tasks/UPID:pve1:00001000:00002000:66000000:qmigrate:100:root@pam:", "guest 100"},
		{"DELETE /nodes/pve1/tasks/UPID:pve1:00001000:00002000:66000000:cephcreateosd:104:root@pam:", notAGuest},
		{"DELETE /nodes/pve1/tasks/UPID:pve1:00001000:00002000:66000000:vzdump:104:root@pam:", ""},
		{"GET /nodes/pve1/qemu/100/agent/file-read file=/etc/hostname", "guest 100"},
	})
	runFenceCases(t, fencedDemo, scope, "tag:DEV,name:scratch-*", []fenceCase{
		{"PUT /nodes/pve1/qemu/100/config tags=dev", "guest 100 is " + out},
		{"PUT /nodes/pve1/qemu/100/config name=scratch-1", "guest 100 is " + out},
		{"PUT /nodes/pve1/qemu/104/config tags=other", "would then be"},
		{"PUT /nodes/pve1/qemu/104/config delete=tags", "would then be"},
		{"PUT /nodes/pve3/lxc/202/config delete=tags hostname=scratch-2", ""},
		{"POST /nodes/pve3/qemu/300/snapshot/was-prod/rollback", "would then be"},
		{"POST /nodes/pve3/qemu/300/clone newid=500 snapname=was-prod", "would then be"},
		{"POST /nodes/pve3/qemu vmid=500 archive=BACKUP300", "would then be"},
		{"POST /nodes/pve3/qemu vmid=500 archive=BACKUP300 tags=dev", ""},
		{"POST /nodes/pve1/qemu/104/clone newid=500", ""},
	})
	runFenceCases(t, fencedDemo, scope, "node:pve3,vmid:500-599", []fenceCase{
		{"POST /nodes/pve3/qemu/300/migrate target=pve1", "would then be"},
		{"POST /nodes/pve3/migrateall target=pve1", "would then be"},
		{"POST /cluster/ha/resources/vm:103/relocate node=pve1", "would then be"},
		{"POST /cluster/ha/rules rule=pin type=node-affinity resources=vm:103 nodes=pve3,pve2:5", "would then be"},
		{"POST /cluster/ha/rules rule=pin type=node-affinity resources=vm:103 nodes=pve3", ""},
		{"POST /nodes/pve3/qemu/100/status/stop", "guest 100"},
		{"POST /nodes/pve1/qemu/9000/clone newid=600", "guest 600"},
		{"POST /nodes/pve1/qemu/9000/clone newid=600 target=pve3", ""},
		{"POST /nodes/pve1/qemu/9000/clone newid=599", ""},
	})
	version8 := func() sim.Options {
		o := fencedDemo()
		o.Version = 8
		return o
	}
	runFenceCases(t, version8, scope, "node:pve3", []fenceCase{
		{"PUT /cluster/ha/groups/lab nodes=pve2", "guest 103 would then be"},
		{"PUT /cluster/ha/resources/vm:103 group=wide", "guest 103 would then be"},
		{"PUT /cluster/ha/groups/lab comment=mine", ""},
		{"POST /cluster/ha/resources/vm:103/migrate node=pve3", ""},
	})
}

func TestProtect(t *testing.T) {
	t.Parallel()
	const protected = "protected by PROXMOX_PROTECT"
	runFenceCases(t, fencedDemo, protect, "tag:prod", []fenceCase{
		{"DELETE /nodes/pve1/lxc/200", "guest 200 is " + protected + " (tag:prod)"},
		{"PUT /nodes/pve1/qemu/100/config delete=tags", protected},
		{"PUT /nodes/pve1/qemu/104/config tags=a;Prod", "would then be " + protected},
		{"POST /nodes/pve1/qemu/100/clone newid=500", protected},
		{"POST /nodes/pve1/status command=reboot", protected},
		{"POST /nodes/PVE1/status command=reboot", protected},
		{"POST /nodes/localhost/status command=reboot", "lists no node localhost"},
		{"PUT /nodes/pve2/network", protected},
		{"DELETE /storage/shared", protected},
		{"PUT /storage/shared disable=1", protected},
		{"PUT /storage/shared disable=0 content=iso", protected},
		{"PUT /storage/shared delete=disable,nodes", protected},
		{"PUT /storage/shared disable=0", ""},
		{"PUT /storage/shared delete=disable", ""},
		{"PUT /cluster/ceph/flags pause=1", protected},
		{"DELETE /nodes/pve1/tasks/UPID:pve1:00001000:00002000:66000000:vzdump::root@pam:", protected},
		{"POST /nodes/pve3/status command=reboot", ""},
		{"POST /pools poolid=new", ""},
	})
	runFenceCases(t, fencedDemo, protect, "node:pve2", []fenceCase{
		{"PUT /nodes/Pve2/time timezone=UTC", "the node pve2 is " + protected},
		{"POST /nodes/PVE2/qemu vmid=500", protected},
		{"POST /nodes/localhost/qemu/101/status/stop", protected},
		{"POST /nodes/pve1/qemu/104/migrate target=pve2", protected},
		{"POST /nodes/pve1/qemu/104/migrate target=pve3", ""},
	})
	runFenceCases(t, fencedDemo, protect, "vmid:102", []fenceCase{
		{"POST /cluster/ha/resources sid=vm:0102", "102"},
		{"POST /nodes/pve2/qemu/101/migrate target=pve1 online=1", "guest 102"},
	})
	runFenceCases(t, fencedDemo, protect, "name:win-*", []fenceCase{
		{"POST /nodes/pve1/qemu/104/status/start", protected},
		{"POST /nodes/pve3/qemu/103/status/stop", ""},
	}, mcptest.Env(scope, "pool:lab"))
}

func TestFactsThatCannotBeReadRefuseTheWrite(t *testing.T) {
	t.Parallel()
	const unknown = "cannot be checked"
	// blind may do anything to any guest, and see only the guest 104.
	blind := func() sim.Options {
		o := fencedDemo()
		o.Access.AddToken("blind@pve!mcp", sim.AuditorTokenSecret)
		o.Access.DefineRole("Power", "VM.PowerMgmt", "Sys.PowerMgmt", "VM.Backup", "Datastore.AllocateSpace")
		o.Access.Grant("/", "blind@pve", "Power")
		o.Access.Grant("/vms/104", "blind@pve", "PVEVMAdmin")
		return o
	}
	asBlind := mcptest.Env("PROXMOX_USER", "blind@pve", "PROXMOX_TOKEN_VALUE", sim.AuditorTokenSecret)
	runFenceCases(t, blind, protect, "tag:prod", []fenceCase{
		{"POST /nodes/pve1/qemu/100/status/stop", "guest 100 exists, but"},
		{"POST /nodes/pve2/stopall", "lack VM.Audit on /vms"},
		{"POST /nodes/pve1/vzdump pool=prod", "lack Pool.Audit"},
		{"DELETE /nodes/pve1/storage/backups/prunebackups", "lack Datastore.Allocate"},
		{"POST /nodes/pve1/qemu/104/status/start", ""},
	}, asBlind)
	runFenceCases(t, blind, protect, "pool:lab", []fenceCase{{"POST /nodes/pve1/qemu/104/status/start", "lack Pool.Audit"}}, asBlind)

	nodeDown := func() sim.Options {
		o := fencedDemo()
		o.Node("pve2").Offline = true
		return o
	}
	runFenceCases(t, nodeDown, protect, "tag:other", []fenceCase{{"PUT /cluster/ha/resources/vm:102 state=stopped", unknown}})
	runFenceCases(t, nodeDown, protect, "pool:lab", []fenceCase{{"PUT /cluster/ha/resources/vm:102 state=stopped", ""}})

	cluster := mcptest.Serve(t, sim.Demo())
	for path, entry := range map[string]string{"/cluster/resources": "pool:prod", "/nodes/{node}/qemu/{vmid}/config": "tag:prod"} {
		client := cluster.Connect(t, mcptest.Env(protect, entry))
		for _, fault := range []sim.Fault{
			{Kind: sim.Refuse, Reason: "broken"}, {Kind: sim.CutJSON}, {Kind: sim.MissingFields}, {Kind: sim.NullFields},
			{Kind: sim.Canned, Body: `{"data":null}`}, {Kind: sim.Canned, Body: `{"data":[]}`},
		} {
			fault.Path = path
			client.Sim.Inject(fault)
			client.Fails("stop_vm", mcptest.Args{"vmid": 100, "node": "pve1"}, unknown)
			client.Sim.ClearFaults()
		}
	}
	wantWrites(t, cluster, 0)
}

func TestFencesSeeAChangeBeforeTheStatisticsDo(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Delays.Statistics = time.Hour
	owner := mcptest.Start(t, cluster, withSteps())
	fenced := owner.Connect(t, mcptest.Env(protect, "tag:prod"))
	fenced.OK("start_vm", mcptest.Args{"vmid": 104})
	owner.OK("steps", steps("PUT /nodes/pve1/qemu/104/config tags=prod", "POST /nodes/pve1/qemu vmid=500 tags=prod"))
	fenced.Fails("stop_vm", mcptest.Args{"vmid": 104}, "protected")
	fenced.Fails("start_vm", mcptest.Args{"vmid": 500}, "protected")
}

func TestLaterStepsAreJudgedOnTheGuestThatEarlierOnesMake(t *testing.T) {
	t.Parallel()
	const clone = "POST /nodes/pve1/qemu/9000/clone newid=500 name=scratch-1"
	for _, dryRun := range []bool{true, false} {
		cluster := sim.Demo()
		cluster.Delays.Statistics = time.Hour
		client := mcptest.Start(t, cluster, withSteps(), mcptest.Env(scope, "name:scratch-*", protect, "pool:prod,tag:prod"))
		args := steps(clone, "PUT /nodes/pve1/qemu/500/config cores=4 tags=dev", "POST /nodes/pve1/qemu/500/status/start")
		args["dry_run"] = dryRun
		client.OK("steps", args)
		if made := client.Sim.Guest(500); (made == nil) != dryRun || made != nil && made.Status != sim.Running {
			t.Errorf("with dry_run=%v the guest is %+v", dryRun, made)
		}
		args["steps"] = []string{strings.Replace(clone, "500", "501", 1), "PUT /nodes/pve1/qemu/501/config name=kept"}
		client.Fails("steps", args, "guest 501 would then be outside")
	}
}

func TestAWorkflowCanAskWhichGuestsAreFenced(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo(), mcptest.Env(scope, "tag:dev", protect, "vmid:202"))
	fenced := client.App.Runtime.Gates()[0].Open(gate.Terms{}).Fenced(t.Context(), 100, 103, 104, 202)
	if len(fenced) != 2 || fenced[100] == nil || fenced[202] == nil {
		t.Errorf("got %v, want 100 and 202", fenced)
	}
}

func TestAFenceOnIDsCostsNoRequest(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo(), mcptest.Env(scope, "vmid:100-199", protect, "vmid:102"))
	client.OK("start_vm", mcptest.Args{"vmid": 104, "node": "pve1"})
	if sent := client.Sent(); len(sent) != 1 {
		t.Errorf("sent %q", sent)
	}
}

func TestEntriesThatCouldNeverMatchAreRejected(t *testing.T) {
	t.Parallel()
	for _, entry := range []string{"100", "tags:prod", "vmid:", "vmid:299-200", "vmid:1o0", "vmid:5", "tag:", "tag:a b", "name:db?", "node:localhost", "node:pve1.lan", "pool:lab*", "pool:/lab"} {
		if _, err := fence.Parse(nil, []string{entry}); err == nil || !strings.Contains(err.Error(), protect) {
			t.Errorf("%s: got %v", entry, err)
		}
	}
}
